package kindtest

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/internal/sandbox"
	"salmon/internal/sandbox/sandboxtest"
	"salmon/nodes/gcp"
	"salmon/nodes/gcp/internal/kind"
)

// A watchedSandbox is a backend that notes every query, so that all can be asked again after a write.
// That is quick, since gcloud is only run if the sandbox now answers one of its requests differently.
type watchedSandbox struct {
	t        *testing.T
	mu       sync.Mutex
	box      *sandboxtest.Sandbox
	backends map[string]engine.Backend
	// known is shared among the sandboxes of one recording. current has what holds until the next write.
	known   map[string]*knownQuery
	current map[string]engine.Listing
}

type knownQuery struct {
	engine.Query
	requests []sandbox.Request
	// listings are by the sandbox's replies to the requests.
	listings map[string]engine.Listing
}

func newWatchedSandbox(t *testing.T, prepare func(*World), known map[string]*knownQuery) *watchedSandbox {
	box := sandboxtest.New(t, sandbox.Options{})
	if prepare != nil {
		prepare(&World{Sandbox: box, T: t})
	}
	return &watchedSandbox{
		t: t, box: box, backends: gcp.Backends(box.CLI()), known: known, current: map[string]engine.Listing{},
	}
}

// BackendsOf uses one backend in place of all that the kinds have.
func BackendsOf(b engine.Backend) map[string]engine.Backend {
	all := gcp.Backends(nil)
	for name := range all {
		all[name] = b
	}
	return all
}

func (w *watchedSandbox) Run(ctx context.Context, b engine.Batch) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	clear(w.current)
	return w.backends[b.Step.Backend].Run(ctx, b)
}

func (w *watchedSandbox) Read(_ context.Context, q engine.Query) engine.Listing {
	w.mu.Lock()
	defer w.mu.Unlock()
	whole := engine.Listing{Items: map[string]string{}}
	for name, plain := range PlainQueries(q) {
		if w.known[name] == nil {
			if plain.Backend == kind.GcloudBackend {
				plain.Argv = append(plain.Argv, "--format=json")
			}
			w.known[name] = &knownQuery{Query: plain, listings: map[string]engine.Listing{}}
		}
		part := w.answer(name)
		if part.Err != nil {
			return part
		}
		maps.Copy(whole.Items, part.Items)
	}
	return whole
}

// answers returns the listings of all known queries.
func (w *watchedSandbox) answers() map[string]engine.Listing {
	w.mu.Lock()
	defer w.mu.Unlock()
	for name := range w.known {
		w.answer(name)
	}
	return maps.Clone(w.current)
}

func (w *watchedSandbox) answer(name string) engine.Listing {
	listing, ok := w.current[name]
	q := w.known[name]
	if !ok && len(q.requests) > 0 {
		listing, ok = q.listings[w.replies(q.requests)]
	}
	if !ok {
		w.box.Server.ClearRequests()
		listing = w.backends[q.Backend].Read(w.t.Context(), q.Query)
		q.requests = w.box.Requests()
		q.listings[w.replies(q.requests)] = listing
	}
	w.current[name] = listing
	return listing
}

func (w *watchedSandbox) replies(requests []sandbox.Request) string {
	var all strings.Builder
	for _, r := range requests {
		reply, err := w.box.Do(r.Method, r.Path+"?"+r.Query, r.Body)
		if all.WriteString(reply); err != nil {
			all.WriteString(err.Error())
		}
	}
	return all.String()
}

// asJSON makes an item compact. One that is no JSON, as a file may be, becomes a string.
func asJSON(item string) json.RawMessage {
	if !gjson.Valid(item) {
		return gjson.AppendJSONString(nil, item)
	}
	return json.RawMessage(gjson.Get(item, "@ugly").Raw)
}

func failureIn(t *testing.T, listing engine.Listing) *engine.Failure {
	failure, ok := errors.AsType[*engine.Failure](listing.Err)
	require.True(t, ok, listing.Err)
	return failure
}
