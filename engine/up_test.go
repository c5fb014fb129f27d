package engine_test

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
)

type ends = map[engine.ID]string

// bubble runs a test on a fake clock.
func bubble(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

func many(count int, change func(*thing)) (things []*thing) {
	for i := range count {
		things = append(things, node(engine.ID(fmt.Sprintf("n%03d", i))).with(change))
	}
	return things
}

func TestOrder(t *testing.T) {
	bubble(t, "check reads once and writes nothing", func(t *testing.T) {
		w := newWorld(map[string]string{"a": good, "c": drifted})
		results := w.engine().Check(t.Context(), graph(t, node("c", "b"), node("b", "a"), node("a")))
		assert.Equal(t, ends{"a": "ok", "b": "missing", "c": "differs"}, endings(results))
		assert.Equal(t, engine.ID("a"), results[0].ID)
		assert.Equal(t, 1, w.reads)
		assert.Empty(t, w.calls)
	})
	bubble(t, "a slow node holds up only what needs it", func(t *testing.T) {
		w := newWorld(nil)
		w.slow = map[string]time.Duration{"create slow": 10 * time.Minute}
		w.engine().Up(t.Context(),
			graph(t, node("slow"), node("after-slow", "slow"), node("a"), node("b", "a"), node("c", "b")))
		assert.Equal(t, []string{"create b", "create c", "create after-slow"}, w.calls[2:])
	})
	bubble(t, "a failure blocks only what needs it", func(t *testing.T) {
		w := newWorld(map[string]string{"c": good})
		w.failing(errFinal, map[string]int{"create a": -1})
		results := w.engine().Up(t.Context(), graph(t, node("a"), node("b", "a"), node("c", "b"), node("other")))
		assert.Equal(t, ends{"a": "missing failed", "b": "missing blocked", "c": "ok blocked", "other": "ok changed"},
			endings(results))
		assert.ElementsMatch(t, []string{"create a", "create other"}, w.calls, "a final failure is not tried again")
		assert.Equal(t, "create failed: no permission", results[0].Plan.Message)
		assert.Contains(t, results[0].Plan.Reasons, engine.Reason("denied"))
	})
	bubble(t, "an unread node gets no step", func(t *testing.T) {
		w := newWorld(nil)
		w.failing(errPassing, map[string]int{"list": -1})
		results := w.engine().Up(t.Context(), graph(t, node("a"), node("b", "a")))
		assert.Equal(t, ends{"a": "unknown failed", "b": "unknown blocked"}, endings(results))
		assert.Empty(t, w.calls)
		assert.Equal(t, 8, w.reads)
	})
	bubble(t, "an observed node is never written", func(t *testing.T) {
		w := newWorld(map[string]string{"b": drifted})
		results := w.engine().Up(t.Context(),
			graph(t, node("a").lifecycle(engine.Observe), node("b").lifecycle(engine.Observe)))
		assert.Equal(t, ends{"a": "missing failed", "b": "refused failed"}, endings(results))
		assert.Empty(t, w.calls)
	})
}

func TestMerging(t *testing.T) {
	merging := func(n *thing) { n.merge = true }
	bubble(t, "like steps share calls and their verification", func(t *testing.T) {
		w := newWorld(nil)
		w.engine().Up(t.Context(), graph(t, many(250, merging)...))
		assert.Len(t, w.things, 250)
		assert.Len(t, w.calls, 3)
		assert.LessOrEqual(t, w.reads, 3)
	})
	bubble(t, "one bad name fails alone", func(t *testing.T) {
		w := newWorld(nil)
		w.failing(errFinal, map[string]int{"create n001": -1})
		results := w.engine().Up(t.Context(), graph(t, many(3, merging)...))
		assert.Equal(t, ends{"n000": "ok changed", "n001": "missing failed", "n002": "ok changed"}, endings(results))
		assert.Equal(t, []string{"create n000 n001 n002", "create n001"}, w.calls)
	})
	bubble(t, "throttling does not multiply the calls", func(t *testing.T) {
		w := newWorld(nil)
		w.fail = func(call string) error {
			if call != "list" && len(w.calls) == 1 {
				return errPassing
			}
			return nil
		}
		w.engine().Up(t.Context(), graph(t, many(50, merging)...))
		assert.Len(t, w.things, 50)
		assert.LessOrEqual(t, len(w.calls), 3)
	})
	bubble(t, "jobs bounds the calls at once", func(t *testing.T) {
		w := newWorld(nil)
		e := w.engine()
		e.Jobs, e.Timeout = 3, 10*time.Second
		e.Up(t.Context(), graph(t, many(40, func(*thing) {})...))
		assert.Len(t, w.things, 40, "time in the queue is not the node's")
		assert.Equal(t, 3, w.busiest)
	})
	bubble(t, "steps with one lock never overlap", func(t *testing.T) {
		w := newWorld(nil)
		w.engine().Up(t.Context(), graph(t, many(5, func(n *thing) { n.lock = "policy" })...))
		running := 0
		for _, event := range w.events {
			if step, ok := event.(engine.StepEvent); ok && step.Done {
				running--
			} else if ok {
				running++
				require.Equal(t, 1, running)
			}
		}
		assert.Len(t, w.things, 5)
	})
}

func TestRetries(t *testing.T) {
	up := func(t *testing.T, w *world, n *thing) engine.Result {
		return w.engine().Up(t.Context(), graph(t, n))[0]
	}
	bubble(t, "a passing failure is read about, and tried again", func(t *testing.T) {
		w := newWorld(map[string]string{"a": drifted})
		w.failing(errPassing, map[string]int{"fix a": 2})
		assert.Equal(t, engine.Changed, up(t, w, node("a")).Outcome)
		assert.Equal(t, []string{"stop a", "fix a", "fix a", "fix a", "start a"}, w.calls)
	})
	bubble(t, "retries are bounded", func(t *testing.T) {
		w := newWorld(nil)
		w.failing(errPassing, map[string]int{"create a": -1})
		assert.Equal(t, engine.Failed, up(t, w, node("a")).Outcome)
		assert.Len(t, w.calls, 12)
	})
	bubble(t, "a write that landed is not repeated", func(t *testing.T) {
		w := newWorld(nil)
		w.fail = func(call string) error {
			if call == "list" {
				return nil
			}
			w.things["a"] = good
			return errPassing
		}
		assert.Equal(t, engine.Changed, up(t, w, node("a")).Outcome)
		assert.Len(t, w.calls, 1)
	})
	bubble(t, "a lag is waited out only by a node that expects it", func(t *testing.T) {
		w := newWorld(nil)
		w.failing(errFinal, map[string]int{"create a": 5, "list": 2})
		assert.Equal(t, engine.Changed,
			up(t, w, node("a").with(func(n *thing) { n.meta.Outwaits = []engine.Reason{"denied"} })).Outcome)
	})
	bubble(t, "no lag is waited out on the way down", func(t *testing.T) {
		w := newWorld(map[string]string{"a": good})
		w.failing(errFinal, map[string]int{"list": -1})
		patient := node("a").with(func(n *thing) { n.meta.Outwaits = []engine.Reason{"denied"} })
		assert.Equal(t, ends{"a": "unknown failed"}, endings(w.engine().Down(t.Context(), graph(t, patient))))
		assert.Equal(t, 1, w.reads)
	})
	bubble(t, "steps that do not help are not repeated", func(t *testing.T) {
		w := newWorld(map[string]string{"a": off})
		e := w.engine()
		e.Observe = func(engine.Event) { w.set("a", off) }
		r := e.Up(t.Context(), graph(t, node("a")))[0]
		assert.Contains(t, r.Plan.Reasons, engine.Reason("not-converged"))
		assert.Equal(t, []string{"start a"}, w.calls)
	})
	bubble(t, "a settling node is waited for", func(t *testing.T) {
		w := newWorld(map[string]string{"a": changing})
		time.AfterFunc(10*time.Minute, func() { w.set("a", off) })
		assert.Equal(t, engine.Changed, up(t, w, node("a")).Outcome)
	})
	bubble(t, "waits and calls meet the timeout", func(t *testing.T) {
		w := newWorld(map[string]string{"a": changing})
		w.slow = map[string]time.Duration{"create b": 100 * time.Hour}
		e, began := w.engine(), time.Now()
		e.Timeout = time.Minute
		for _, r := range e.Up(t.Context(), graph(t, node("a"), node("b"))) {
			assert.Contains(t, r.Plan.Reasons, engine.Reason("timed-out"), r.ID)
		}
		assert.Less(t, time.Since(began), 65*time.Second)
	})
	bubble(t, "an old read is not acted on", func(t *testing.T) {
		w := newWorld(map[string]string{"b": drifted})
		w.slow = map[string]time.Duration{"create a": time.Minute}
		time.AfterFunc(30*time.Second, func() { w.set("b", foreign) })
		lock := func(n *thing) { n.lock = "one" }
		results := w.engine().Up(t.Context(),
			graph(t, node("a").with(lock), node("first"), node("b", "first").with(lock)))
		assert.Equal(t, "refused failed", endings(results)["b"])
		assert.NotContains(t, w.calls, "stop b")
	})
}

func TestRollout(t *testing.T) {
	copies := func(limit int, states ...string) (*world, []*thing) {
		w, things := newWorld(nil),
			many(len(states), func(n *thing) { n.meta.Rollout = engine.Rollout{Group: "web", Limit: limit} })
		for i, n := range things {
			w.things[string(n.meta.ID)] = states[i]
		}
		return w, things
	}
	for _, test := range []struct {
		limit  int
		states []string
	}{
		{1, []string{drifted, drifted, drifted}},
		{2, []string{drifted, drifted, drifted, drifted, drifted}},
		{1, []string{drifted, drifted, halfway}},
		{2, []string{drifted, drifted, drifted, halfway}},
	} {
		bubble(t, fmt.Sprint(test), func(t *testing.T) {
			w, things := copies(test.limit, test.states...)
			for _, r := range w.engine().Up(t.Context(), graph(t, things...)) {
				assert.Equal(t, engine.Changed, r.Outcome, r.Plan.Message)
			}
			assert.Equal(t, test.limit, w.maxDown)
		})
	}
	bubble(t, "after a failure the rest are left alone, in the next run too", func(t *testing.T) {
		w, things := copies(1, drifted, drifted, drifted)
		w.failing(errFinal, map[string]int{"start n000": -1, "start n001": -1, "start n002": -1})
		for range 2 {
			var outcomes []engine.Outcome
			for _, r := range w.engine().Up(t.Context(), graph(t, things...)) {
				outcomes = append(outcomes, r.Outcome)
			}
			assert.ElementsMatch(t, []engine.Outcome{engine.Failed, engine.Blocked, engine.Blocked}, outcomes)
		}
		assert.Equal(t, 1, w.maxDown)
	})
	bubble(t, "a copy that stays down takes one slot", func(t *testing.T) {
		w, things := copies(2, off, drifted, drifted, drifted)
		w.failing(errFinal, map[string]int{"start n000": -1})
		results := w.engine().Up(t.Context(), graph(t, things...))
		assert.Equal(t,
			ends{"n000": "differs failed", "n001": "ok changed", "n002": "ok changed", "n003": "ok changed"},
			endings(results))
		assert.Equal(t, 2, w.maxDown)
	})
}

func TestOutputs(t *testing.T) {
	user := node("user").with(func(n *thing) { n.meta.Inputs = []engine.Output{{Node: "a", Name: "ip"}} })
	bubble(t, "they are known after up, and filled in during it", func(t *testing.T) {
		w := newWorld(nil)
		results := w.engine().Check(t.Context(), graph(t, user, node("a")))
		assert.Equal(t, ends{"a": "missing", "user": "missing"}, endings(results))
		assert.Contains(t, results[1].Plan.Reasons, engine.Reason("output-pending"))
		w.engine().Up(t.Context(), graph(t, user, node("a")))
		w.engine().Down(t.Context(), graph(t, user, node("a")))
		assert.Equal(t, []string{"create a", "create user ip-of-a", "delete user ip-of-a", "delete a"}, w.calls)
	})
	bubble(t, "those of a node that will be stopped are not trusted", func(t *testing.T) {
		w := newWorld(map[string]string{"a": drifted, "user": good})
		assert.Equal(t, "differs", endings(w.engine().Check(t.Context(), graph(t, user, node("a"))))["user"])
	})
	bubble(t, "one that stays absent blocks", func(t *testing.T) {
		w := newWorld(map[string]string{"a": good})
		source := node("a").with(func(n *thing) { n.meta.Outputs = []string{"ip", "never"} })
		results := w.engine().Up(t.Context(),
			graph(t, source,
				node("user").with(func(n *thing) { n.meta.Inputs = []engine.Output{{Node: "a", Name: "never"}} })))
		assert.Equal(t, "refused blocked", endings(results)["user"])
		assert.Empty(t, w.calls)
	})
}

func TestStopping(t *testing.T) {
	bubble(t, "Stop lets a stopped node start again, and starts no other", func(t *testing.T) {
		w := newWorld(map[string]string{"a": drifted})
		w.failing(errPassing, map[string]int{"start a": 1})
		e, stop := w.engine(), make(chan struct{})
		e.Stop = stop
		time.AfterFunc(1500*time.Millisecond, func() { close(stop) })
		assert.Equal(t, ends{"a": "ok changed", "b": "missing blocked"},
			endings(e.Up(t.Context(), graph(t, node("a"), node("b", "a")))))
		assert.Equal(t, []string{"stop a", "fix a", "start a", "start a"}, w.calls)
	})
	bubble(t, "the context ends calls at once", func(t *testing.T) {
		w := newWorld(map[string]string{"a": drifted})
		ctx, cancel := context.WithTimeout(t.Context(), 1500*time.Millisecond)
		defer cancel()
		began := time.Now()
		r := w.engine().Up(ctx, graph(t, node("a")))[0]
		assert.Equal(t, engine.Failed, r.Outcome)
		assert.Equal(t, 1500*time.Millisecond, time.Since(began))
		assert.Zero(t, w.running)
	})
}

type panicking struct{ *thing }

func (panicking) Plan(engine.Snapshot) engine.Plan { panic("a bug") }

func TestAPanicIsOneNodesFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, err := engine.NewGraph(panicking{node("a")}, node("b"))
		require.NoError(t, err)
		assert.Equal(t, ends{"a": "unknown failed", "b": "ok changed"},
			endings(newWorld(nil).engine().Up(t.Context(), g)))
	})
}
