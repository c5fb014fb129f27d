package property

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kindtest"
)

// A world is where a story plays. With real backends, they answer and the cloud in memory only follows them.
type world struct {
	mu    sync.Mutex
	cloud *cloud
	real  map[string]engine.Backend
	// asked are the queries that went to the real backends.
	asked map[string]engine.Query
	// lag, if set, keeps what is new unknown for a while.
	lag *lag
	// err says what the test itself could not do.
	err error
}

func newWorld(r *recording, backends map[string]engine.Backend) *world {
	return &world{
		cloud: &cloud{recording: r, resources: map[engine.ID]resource{}, listings: map[string]engine.Listing{}},
		real:  backends, asked: map[string]engine.Query{},
	}
}

func (w *world) fail(err error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.err = errors.Join(w.err, err)
	return err
}

func (w *world) read(ctx context.Context, q engine.Query) engine.Listing {
	w.mu.Lock()
	if w.real != nil {
		maps.Copy(w.asked, kindtest.PlainQueries(q))
		w.mu.Unlock()
		return w.real[q.Backend].Read(ctx, q)
	}
	listing, err := w.cloud.read(q)
	listing = w.lag.stale(q, listing)
	w.mu.Unlock()
	if err != nil {
		return engine.Listing{Err: w.fail(err)}
	}
	return listing
}

// write is never cut off, so that it is known whether it has landed.
func (w *world) write(step write) (event, error) {
	var err error
	if w.real != nil {
		err = w.real[step.Backend].Run(context.Background(), engine.Batch{Step: step.Step, Names: []string{step.Name}})
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.real == nil {
		err = cmp.Or(w.cloud.rejection(step), w.lag.refusal(step))
	}
	if err != nil {
		return event{}, err
	}
	e := w.cloud.apply(step)
	w.lag.note(e)
	return e, nil
}

// disagreements holds the cloud in memory to the real one, in the lists that some writes may have changed.
func (w *world) disagreements(events []event) (found []string) {
	touched := map[string]engine.Query{}
	for _, e := range events {
		for _, r := range append(e.lost, w.cloud.resources[e.id]) {
			for name, q := range w.asked {
				if r.Version != nil && (r.Makes[name] != nil || r.Adds[name] != nil) {
					touched[name] = q
				}
			}
		}
	}
	for name, q := range touched {
		inMemory, _ := w.cloud.read(q) // the recording has it
		q.Argv = append(slices.Clip(q.Argv), "--format=json")
		if got, want := gistOf(inMemory), gistOf(w.real[q.Backend].Read(context.Background(), q)); got != want {
			found = append(found, fmt.Sprintf("%s has %s in memory, and %s in the sandbox", name, got, want))
		}
	}
	return found
}

var ownersAndRoles = regexp.MustCompile(`salmon-(stack|keep)[-\w]*(=|": ?")\w+|"roles/[\w.]+`)

// gistOf is what the judge relies on: what exists, whose it is, and what is granted.
func gistOf(listing engine.Listing) string {
	gist := map[string][]string{}
	for key := range maps.Keys(listing.Items) {
		if gjson.Get(listing.Items[key], "deleted").Bool() {
			continue // GCP goes on listing a deleted role.
		}
		gist[key] = ownersAndRoles.FindAllString(strings.ReplaceAll(listing.Items[key], `": "`, `":"`), -1)
		slices.Sort(gist[key])
	}
	return fmt.Sprint(gist)
}
