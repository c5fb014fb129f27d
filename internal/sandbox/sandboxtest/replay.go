package sandboxtest

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"salmon/engine"
	"salmon/nodes/gcp/gcloud"
)

// Backend is CLI, but it replays reads. What gcloud prints depends only on how it is called and on the replies
// that it gets. So a read that has succeeded before sends the same requests again, and if the replies are the same
// too, gcloud is not run. The sandbox cannot tell: it gets each request once, and its faults apply.
// Only a batch that gcloud has put in another order reaches it twice.
func (s *Sandbox) Backend() engine.Backend { return backend{s, s.CLI()} }

type backend struct {
	*Sandbox
	cli *gcloud.CLI
}

func (b backend) Run(ctx context.Context, batch engine.Batch) error {
	b.ran.Add(1)
	return b.cli.Run(ctx, batch)
}

// A sequel is what gcloud did next: it sent a request, or it printed the items.
type sequel struct {
	Request *request
	Items   map[string]string
}

func (b backend) Read(ctx context.Context, q engine.Query) engine.Listing {
	history := b.describe(q)
	var earlier []exchange
	for next, ok := b.recall(history); ok && ctx.Err() == nil; next, ok = b.recall(history) {
		if next.Request == nil {
			b.replayed.Add(1)
			return engine.Listing{Items: next.Items}
		}
		e := exchange{*next.Request, next.Request.send(ctx, b.handler)}
		earlier, history = append(earlier, e), b.extend(history, e)
	}

	b.ran.Add(1)
	token, read := rand.Text(), &read{handler: b.handler, earlier: earlier}
	b.reads.Store("Bearer "+token, read)
	defer b.reads.Delete("Bearer " + token)
	q.Env = append(slices.Clip(q.Env), "CLOUDSDK_AUTH_ACCESS_TOKEN="+token)
	listing := b.cli.Read(ctx, q)

	read.mu.Lock()
	defer read.mu.Unlock()
	// A call that sent nothing has read something other than the sandbox. One that left a replayed request unasked
	// cannot be replayed: gcloud orders some batches at random.
	if listing.Err == nil && len(earlier)+len(read.later) > 0 && len(read.earlier) == 0 {
		for _, e := range read.later {
			b.remember(history, sequel{Request: &e.Request})
			history = b.extend(history, e)
		}
		b.remember(history, sequel{Items: listing.Items})
	}
	return listing
}

// intercept hands each request to the read that it belongs to.
func (s *Sandbox) intercept(handler http.Handler) http.Handler {
	s.handler = handler
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if read, ok := s.reads.Load(r.Header.Get("Authorization")); ok {
			read.(http.Handler).ServeHTTP(w, r)
		} else {
			handler.ServeHTTP(w, r)
		}
	})
}

// describe begins a history, which is a hash of all that gcloud has been told so far.
func (b backend) describe(q engine.Query) string {
	settings := slices.DeleteFunc(slices.Clone(b.cli.Env),
		func(entry string) bool { return !strings.HasPrefix(entry, "CLOUDSDK_") })
	properties, _ := os.ReadFile(filepath.Join(b.config, "configurations", "config_default"))
	return b.extend("", exchange{Request: request{Body: fmt.Sprint(q.Key(), settings, string(properties))}})
}

func (b backend) extend(history string, e exchange) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(history+b.portable(fmt.Sprintf("%#v", e)))))
}

// portable leaves out what differs from one sandbox to the next.
func (b backend) portable(text string) string {
	return strings.NewReplacer(b.URL(), anyURL, b.config, "").Replace(text)
}

const anyURL = "http://the.sandbox"

// sequels is the folder in which go test builds. All its test binaries share it, and go test removes it at the end.
// Nothing is replayed by a binary that is run by hand, or when a way to start gcloud is being tested.
func sequels() (dir string, ok bool) {
	dir = filepath.Dir(filepath.Dir(os.Args[0]))
	return dir, start() == gcloud.Auto && strings.HasPrefix(filepath.Base(dir), "go-build")
}

// recall takes a file that is still being written for none.
func (b backend) recall(history string) (next sequel, ok bool) {
	dir, ok := sequels()
	text, _ := os.ReadFile(filepath.Join(dir, history))
	ok = ok && json.Unmarshal([]byte(strings.ReplaceAll(string(text), anyURL, b.URL())), &next) == nil
	return next, ok
}

// remember leaves a sequel that another test has saved as it is.
func (b backend) remember(history string, next sequel) {
	if dir, ok := sequels(); ok {
		text, _ := json.Marshal(next)
		if file, err := os.OpenFile(filepath.Join(dir, history), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
			_, _ = file.WriteString(b.portable(string(text)))
			file.Close()
		}
	}
}
