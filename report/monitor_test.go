package report_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/report"
)

func TestMonitor(t *testing.T) {
	m := report.NewMonitor(report.Options{Stack: "shop"})
	ask := func(method, path string) *httptest.ResponseRecorder {
		reply := httptest.NewRecorder()
		m.ServeHTTP(reply, httptest.NewRequest(method, path, nil))
		return reply
	}
	get := func(path string) *httptest.ResponseRecorder { return ask(http.MethodGet, path) }
	status := func(path string) string { return gjson.Get(get("/status").Body.String(), path).String() }

	require.Equal(t, http.StatusOK, get("/healthz").Code)
	require.Equal(t, http.StatusServiceUnavailable, get("/readyz").Code, "before the first pass")
	require.Equal(t, http.StatusMethodNotAllowed, ask(http.MethodPost, "/status").Code)
	require.Equal(t, http.StatusNotFound, get("/").Code)

	m.Observe(engine.ReadEvent{Query: engine.Query{Backend: "gcloud"}, Done: true, Elapsed: 1500 * time.Millisecond})
	m.Observe(fixed(missing("a")))
	m.Observe(ok("instance/b"))
	m.Observe(engine.PassEvent{Good: true})
	require.Equal(t, http.StatusOK, get("/readyz").Code)
	require.NotEmpty(t, status("last_good_pass"))

	m.Observe(ended(judged("instance/b", engine.Unknown, "denied"), engine.Failed))
	m.Observe(engine.PassEvent{})
	m.Error(errors.New("line 3 is bad"))
	require.Equal(t, http.StatusServiceUnavailable, get("/readyz").Code)
	require.JSONEq(t, `{"ok":1,"unknown":1}`, status("verdicts"))
	require.Equal(t, "denied", status(`nodes.#(node=="instance/b").message`))
	require.Equal(t, "line 3 is bad", status("recipe_error"))
	for _, line := range []string{
		`salmon_nodes{verdict="ok"} 1`, `salmon_nodes{verdict="unknown"} 1`, `salmon_nodes{verdict="refused"} 0`,
		"salmon_repairs_total 1", "salmon_failures_total 1", "salmon_recipe_valid 0",
		`salmon_call_duration_seconds_sum{backend="gcloud",result="ok",type="read"} 1.5`,
	} {
		require.Contains(t, get("/metrics").Body.String(), "\n"+line+"\n")
	}

	m.Observe(engine.ReloadEvent{Left: []engine.ID{"instance/b"}})
	require.JSONEq(t, `["instance/a"]`, status("nodes.#.node"))
	require.Empty(t, status("recipe_error"))
	require.Contains(t, get("/metrics").Body.String(), `salmon_nodes{verdict="unknown"} 0`)
}

func TestReadinessGoesStale(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := report.NewMonitor(report.Options{Interval: time.Minute})
		readyAfterPass := func(events ...engine.Event) bool {
			time.Sleep(time.Minute)
			for _, event := range events {
				m.Observe(event)
			}
			reply := httptest.NewRecorder()
			m.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/readyz", nil))
			return reply.Code == http.StatusOK
		}
		a, b, pass := ok("instance/a"), ok("instance/b"), engine.PassEvent{Good: true}
		require.True(t, readyAfterPass(a, b, pass))
		require.True(t, readyAfterPass(a, pass))
		require.True(t, readyAfterPass(a, pass))
		require.False(t, readyAfterPass(a, pass), "passes end, and b is in none")
		require.True(t, readyAfterPass(a, b, pass))
		require.False(t, readyAfterPass(a, engine.WaitEvent{Node: b.ID}, pass))
		require.True(t, readyAfterPass(a, b, pass))
		time.Sleep(2 * time.Minute)
		require.False(t, readyAfterPass(), "no pass ends")
	})
}
