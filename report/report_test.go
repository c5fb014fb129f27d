package report_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"salmon/engine"
	"salmon/report"
)

var (
	check = report.Options{Command: "check", Stack: "shop", DryRun: true}
	up    = report.Options{Command: "up", Stack: "shop"}
	down  = report.Options{Command: "down", Stack: "shop", Goal: engine.Down}
)

// hostile would retitle and clear a terminal, and reverse what follows.
const hostile = "a\x1b]0;title\x07\x1b[2J\r\u009b31m\u202e\xffz"

func requireHarmless(t *testing.T, text string) {
	t.Helper()
	for _, raw := range []string{"\x1b", "\x07", "\r", "\u009b", "\u202e", "\xff"} {
		require.NotContains(t, text, raw)
	}
}

func step(action, name string, flags ...string) engine.Step {
	return engine.Step{
		Backend: "gcloud", Action: action, Command: []string{"gcloud", "compute", "instances", action},
		Name: name, Flags: flags, Merge: action != "set-machine-type",
	}
}

func ok(id engine.ID) engine.Result {
	return engine.Result{ID: id, Plan: engine.Plan{Verdict: engine.OK}}
}

func missing(name string, flags ...string) engine.Result {
	return engine.Result{ID: engine.ID("instance/" + name), Plan: engine.Plan{
		Verdict: engine.Missing, Message: "it does not exist", Restated: "it does not exist",
		Steps: []engine.Step{step("create", name, flags...)},
	}}
}

func resized(name string) engine.Result {
	return engine.Result{ID: engine.ID("instance/" + name), Plan: engine.Plan{
		Verdict: engine.Differs, Reasons: []engine.Reason{"machine-type-differs"}, TakesTurn: true,
		Message:  "machine-type is e2-small, declared e2-medium",
		Restated: "machine-type is e2-small, declared e2-medium",
		Diffs:    []engine.Diff{{Key: "machine-type", Live: "e2-small", Declared: "e2-medium"}},
		Steps: []engine.Step{
			step("stop", name), step("set-machine-type", name, "--machine-type=e2-medium"), step("start", name),
		},
	}}
}

func judged(id engine.ID, verdict engine.Verdict, message string) engine.Result {
	return engine.Result{ID: id, Plan: engine.Plan{Verdict: verdict, Message: message}}
}

// fixed is what up makes of a result of check.
func fixed(r engine.Result) engine.Result {
	return engine.Result{ID: r.ID, Outcome: engine.Changed, Found: r.Plan, Ran: r.Plan.Steps,
		Plan: engine.Plan{Verdict: engine.OK}}
}

func ended(r engine.Result, outcome engine.Outcome) engine.Result {
	r.Outcome = outcome
	return r
}

func copies(n int, of func(name string) engine.Result) (results []engine.Result) {
	for i := range n {
		results = append(results, of(fmt.Sprintf("web-%d", i+1)))
	}
	return results
}

// textOf reports a pass that takes two seconds.
func textOf(t *testing.T, options report.Options, events []engine.Event, results ...engine.Result) string {
	var out strings.Builder
	synctest.Test(t, func(*testing.T) {
		text := report.NewText(&out, options)
		for _, event := range events {
			text.Observe(event)
		}
		time.Sleep(2 * time.Second)
		text.Finish(results)
	})
	return out.String()
}

// stub is a node that only has a place in a graph.
type stub struct {
	engine.Node
	meta engine.Meta
}

func (s stub) Meta() engine.Meta { return s.meta }

// graphOf takes each node as its id, followed by those that it needs.
func graphOf(t *testing.T, lists ...[]engine.ID) *engine.Graph {
	t.Helper()
	var nodes []engine.Node
	for _, ids := range lists {
		nodes = append(nodes, stub{meta: engine.Meta{ID: ids[0], Needs: ids[1:]}})
	}
	g, err := engine.NewGraph(nodes...)
	require.NoError(t, err)
	return g
}
