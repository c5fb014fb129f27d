//go:build unix

package command_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
	"salmon/nodes"
	"salmon/nodes/command"
)

func ready(sort string, target nodes.Value) nodes.Keys {
	return nodes.Keys{"check": nodes.Text("true"), "ready": nodes.Map(nodes.Keys{sort: target})}
}

func TestProbes(t *testing.T) {
	t.Setenv("SALMON_SANDBOX", "http://127.0.0.1:1")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, "/sick", http.StatusFound)
		case "/sick":
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	defer server.Close()
	closed := httptest.NewServer(nil)
	closed.Close()

	for _, c := range []struct {
		sort, target string
		verdict      engine.Verdict
		message      string
	}{
		{"tcp", server.Listener.Addr().String(), engine.OK, "^$"},
		{"tcp", closed.Listener.Addr().String(), engine.Settling, "takes no connection: connection refused$"},
		{"http", server.URL, engine.OK, "^$"},
		{"http", server.URL + "/moved", engine.OK, "^$"},
		{"http", server.URL + "/sick", engine.Settling, "answers with status 503$"},
		{"http", "http://me:s3cret@" + closed.Listener.Addr().String(), engine.Settling, "me:xxxxx@.* does not answer"},
		// Were it sent, this would reach the test's own server, and fail.
		{"http", "http://0.0.0.0:" + server.URL[len("http://127.0.0.1:"):] + "/sick", engine.OK,
			"its probe is not sent"},
		{"command", "test -e here", engine.OK, "^$"},
		{"command", "sh -c 'echo cold >&2; exit 3'", engine.Settling, "sh exited with status 3: cold$"},
	} {
		graph, dir := graphOf(t, ready(c.sort, nodes.Text(c.target)))
		require.NoError(t, os.WriteFile(filepath.Join(dir, "here"), nil, 0o600))
		plan := runner.Check(t.Context(), graph)[0].Plan
		assert.Equal(t, c.verdict, plan.Verdict, c.target)
		assert.Regexp(t, c.message, plan.Message)
	}
}

func TestBadProbesAndWindows(t *testing.T) {
	for want, keys := range map[string]nodes.Keys{
		"ready: it is one value: write one of": {"ready": nodes.Text("80")},
		`"ping" is not known`:                  ready("ping", nodes.Text("a")),
		"tcp: it is not a valid address":       ready("tcp", nodes.Text("10.0.0.1")),
		"from 1 to 65535":                      ready("tcp", nodes.Text("70000")),
		"http: it is not a valid URL":          ready("http", nodes.Text("/healthz")),
		"there is no shell":                    ready("command", nodes.Text("a | b")),
		"use self under ready alone":           {"env": nodes.Map(nodes.Keys{"A": nodes.OutputOf("self", "ip")})},
		"change-window: it has no time zone":   {"change-window": nodes.Text("Sat,Sun 02:00-06:00")},
		"change-window: it has no span":        {"change-window": nodes.List()},
	} {
		_, err := command.New(nodes.Stack{}, spec(keys))
		assert.ErrorContains(t, err, want)
	}
	made, err := command.New(nodes.Stack{}, spec(ready("tcp", nodes.Text("80"))))
	require.NoError(t, err)
	_, err = engine.NewGraph(made...)
	assert.ErrorContains(t, err, "ready: it has no output ip or")
}
