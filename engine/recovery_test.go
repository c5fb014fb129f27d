package engine_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
)

// An edited thing has its plans changed.
type edited struct {
	*thing
	edit func(*engine.Plan, engine.Snapshot)
}

func (n edited) Plan(s engine.Snapshot) engine.Plan {
	plan := n.thing.Plan(s)
	n.edit(&plan, s)
	return plan
}

func graphOf(t *testing.T, nodes ...engine.Node) *engine.Graph {
	t.Helper()
	g, err := engine.NewGraph(nodes...)
	require.NoError(t, err)
	return g
}

func (n *thing) step(action string) []engine.Step {
	return []engine.Step{{Backend: n.backend, Action: action, Command: []string{action}, Name: string(n.meta.ID)}}
}

// recoverable offers a recovery only in the plan that stops it.
func recoverable(n *thing) engine.Node {
	return edited{n, func(plan *engine.Plan, _ engine.Snapshot) {
		if plan.TakesTurn {
			plan.Recover = n.step("restart")
		}
	}}
}

func TestRecovery(t *testing.T) {
	for name, c := range map[string]struct {
		fails   string
		err     error
		slow    string
		lands   bool
		restart bool
	}{
		"a step fails for good":       {fails: "fix a", err: errFinal, restart: true},
		"its retries end":             {fails: "fix a", err: errPassing, restart: true},
		"its time ends":               {slow: "fix a", restart: true},
		"the stop fails, and lands":   {fails: "stop a", err: errFinal, lands: true, restart: true},
		"the stop fails, and is void": {fails: "stop a", err: errFinal},
	} {
		bubble(t, name, func(t *testing.T) {
			w := newWorld(map[string]string{"a": drifted})
			w.slow = map[string]time.Duration{c.slow: 2 * time.Hour}
			w.fail = func(call string) error {
				if call != c.fails {
					return nil
				}
				if c.lands {
					w.things["a"] = halfway
				}
				return c.err
			}
			r := w.engine().Up(t.Context(), graphOf(t, recoverable(node("a"))))[0]
			assert.Equal(t, engine.Failed, r.Outcome)
			assert.Equal(t, drifted, w.state("a"))
			assert.Equal(t, c.restart, w.calls[len(w.calls)-1] == "restart a")
			assert.Equal(t, c.restart, strings.Contains(r.Plan.Message, "started again"), r.Plan.Message)
		})
	}
	bubble(t, "not for a verification that cannot be read", func(t *testing.T) {
		w := newWorld(map[string]string{"a": drifted})
		w.fail = func(call string) error {
			if call == "list" && w.things["a"] == good {
				return errFinal
			}
			return nil
		}
		r := w.engine().Up(t.Context(), graphOf(t, recoverable(node("a"))))[0]
		assert.Equal(t, []string{"stop a", "fix a", "start a"}, w.calls)
		assert.NotContains(t, r.Plan.Message, "out of service")
	})
	bubble(t, "after Stop, and through throttling", func(t *testing.T) {
		w := newWorld(map[string]string{"a": drifted})
		w.failing(errPassing, map[string]int{"fix a": -1, "restart a": 3})
		stopAfter(w.engine(), 2500*time.Millisecond).Up(t.Context(), graphOf(t, recoverable(node("a"))))
		assert.Equal(t, drifted, w.state("a"))
	})
	bubble(t, "that fails is told, and Serve tries it again", func(t *testing.T) {
		w := newWorld(map[string]string{"a": drifted})
		w.failing(errFinal, map[string]int{"fix a": -1, "restart a": 1})
		serve(t, w.engine(), graphOf(t, recoverable(node("a"))))
		time.Sleep(time.Hour)
		assert.Contains(t, w.news("a")[0].Plan.Message, "left out of service, since restart failed")
		assert.Equal(t, []string{"stop a", "fix a", "restart a", "fix a", "restart a"}, w.log())
	})
	bubble(t, "under Serve is the end of stops, for its copies too", func(t *testing.T) {
		w := newWorld(map[string]string{"a": drifted, "b": drifted})
		w.failing(errFinal, map[string]int{"fix a": -1, "fix b": -1})
		serve(t, w.engine(),
			graphOf(t, recoverable(node("a").with(oneAtATime)), recoverable(node("b").with(oneAtATime))))
		time.Sleep(time.Hour)
		assert.Len(t, w.log(), 3)
	})
}

func TestSafeguards(t *testing.T) {
	guarded := func(n *thing) engine.Node {
		return edited{n, func(plan *engine.Plan, s engine.Snapshot) {
			if s.Listing(n.list()).Items[string(n.meta.ID)] == foreign {
				plan.Safeguards = n.step("guard")
			} else {
				*plan = engine.Plan{Verdict: engine.Refused, Steps: n.step("delete")}
			}
		}}
	}
	bubble(t, "run once, also behind a refused need, and never when only looking", func(t *testing.T) {
		w := newWorld(map[string]string{"a": foreign, "b": foreign, "c": foreign})
		g := graphOf(t, guarded(node("a")), guarded(node("b", "a")), guarded(node("c").lifecycle(engine.Observe)))
		assert.Equal(t, node("a").step("guard"), w.engine().Check(t.Context(), g)[0].Plan.Steps)
		w.engine().Down(t.Context(), g)
		assert.Empty(t, w.calls)
		for range 2 {
			results := w.engine().Up(t.Context(), g)
			assert.Equal(t, ends{"a": "refused failed", "b": "refused blocked", "c": "refused failed"},
				endings(results))
			assert.Equal(t, []string{"guard a", "guard b"}, w.calls)
		}
	})
}

type finder struct {
	*thing
	world    *world
	searches *int
}

func (finder) StrayScope() string { return "things" }

func (n finder) FindStrays(engine.Snapshot) []engine.Stray {
	n.world.do(func() { *n.searches++ })
	return []engine.Stray{{Node: "old", Location: "here"}}
}

func TestStrays(t *testing.T) {
	bubble(t, "are looked for once in a scope", func(t *testing.T) {
		w, searches := allGood("a", "b"), 0
		var strays []engine.Stray
		for _, r := range w.engine().Down(t.Context(),
			graphOf(t, finder{node("a"), w, &searches}, finder{node("b"), w, &searches})) {
			strays = append(strays, r.Plan.Strays...)
		}
		assert.Equal(t, []engine.Stray{{Node: "old", Location: "here"}}, strays)
		assert.Equal(t, 1, searches)
	})
}
