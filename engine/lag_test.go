package engine_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
)

var (
	errUnknownYet = &engine.Failure{Reason: "odd", Message: "any words", MayBeLag: true}
	errThrottled  = &engine.Failure{Class: engine.Passing, Reason: engine.RateLimited, Message: "too fast"}
)

func slowToShow(n *thing) { n.lags = true }

// failingFor makes the calls with a prefix fail for a time from now.
func (w *world) failingFor(d time.Duration, err error, prefix string) {
	until := time.Now().Add(d)
	w.fail = func(call string) error {
		if strings.HasPrefix(call, prefix) && time.Now().Before(until) {
			return err
		}
		return nil
	}
}

func (w *world) count(call string) int {
	return len(slices.DeleteFunc(w.log(), func(other string) bool { return other != call }))
}

func TestLag(t *testing.T) {
	account := node("account").with(slowToShow)
	chain := func(t *testing.T) *engine.Graph { return graph(t, account, node("b", "account"), node("c", "b")) }
	bubble(t, "is waited out by what needs the write, directly or not, and told", func(t *testing.T) {
		w := newWorld(nil)
		w.failingFor(4*time.Minute, errUnknownYet, "create c")
		assert.Equal(t, "ok changed", endings(w.engine().Up(t.Context(), chain(t)))["c"])
		assert.Contains(t, w.events,
			engine.WaitEvent{Node: "c", Why: "it waits for account to be known everywhere: create failed: any words"})
	})
	bubble(t, "counts from the write", func(t *testing.T) {
		w, began := newWorld(nil), time.Now()
		w.slow = map[string]time.Duration{"create b": 4 * time.Minute}
		w.failingFor(time.Hour, errUnknownYet, "create c")
		r := w.engine().Up(t.Context(), chain(t))[2]
		assert.Equal(t, "create failed: any words; waiting for account to be known everywhere did not help", r.Plan.Message)
		assert.InDelta(t, 5.2, time.Since(began).Minutes(), 0.3)
	})
	bubble(t, "ends with the refusal when the node's time is short", func(t *testing.T) {
		w := newWorld(nil)
		w.failingFor(time.Hour, errUnknownYet, "create c")
		e := w.engine()
		e.Timeout = time.Minute
		assert.Contains(t, e.Up(t.Context(), chain(t))[2].Plan.Reasons, engine.Reason("odd"))
	})
	bubble(t, "is no excuse without a write, without an edge, or for what lasts", func(t *testing.T) {
		for _, c := range []struct {
			there map[string]string
			c     *thing
			err   error
		}{
			{map[string]string{"account": good}, node("c", "account"), errUnknownYet},
			{nil, node("c"), errUnknownYet},
			{nil, node("c", "account"), errFinal},
		} {
			w := newWorld(c.there)
			w.failingFor(time.Hour, c.err, "create c")
			assert.Equal(t, "missing failed", endings(w.engine().Up(t.Context(), graph(t, account, c.c)))["c"])
			assert.Equal(t, 1, w.count("create c"))
		}
	})
	bubble(t, "is waited out by a read", func(t *testing.T) {
		w, other := newWorld(nil), newWorld(nil)
		other.failingFor(2*time.Minute, errUnknownYet, "list")
		e := w.engine()
		e.Backends["other"] = other
		g := graph(t, account, node("c", "account").with(func(n *thing) { n.backend = "other" }))
		assert.Equal(t, "ok changed", endings(e.Up(t.Context(), g))["c"])
	})
	grant := func(id engine.ID) *thing {
		return node(id, "key").with(slowToShow).with(func(n *thing) {
			n.meta.Serves = func(id engine.ID) bool { return id == "key" }
		})
	}
	bubble(t, "of a grant is waited out by what uses its resource", func(t *testing.T) {
		w := allGood("key")
		w.failingFor(time.Minute, errUnknownYet, "create topic")
		results := w.engine().Up(t.Context(), graph(t, node("key"), grant("grant"), node("topic", "key")))
		assert.Equal(t, "ok changed", endings(results)["topic"])
	})
	bubble(t, "is not kept up by grants that fail", func(t *testing.T) {
		w, began := allGood("key"), time.Now()
		w.failingFor(time.Hour, errUnknownYet, "create")
		w.engine().Up(t.Context(), graph(t, node("key"), grant("one"), grant("two"), node("topic", "key")))
		assert.Less(t, time.Since(began), 15*time.Second)
	})
	for name, lag := range map[string]time.Duration{"ok changed": 2 * time.Minute, "differs failed": time.Hour} {
		bubble(t, "leaves no machine off: "+name, func(t *testing.T) {
			w := newWorld(map[string]string{"vm": drifted})
			w.failingFor(lag, errUnknownYet, "fix vm")
			e := w.engine()
			e.Observe = func(event engine.Event) {
				if _, waits := event.(engine.WaitEvent); waits {
					assert.Equal(t, drifted, w.state("vm"))
				}
			}
			g, err := engine.NewGraph(account, restartable{node("vm", "account")})
			require.NoError(t, err)
			assert.Equal(t, name, endings(e.Up(t.Context(), g))["vm"])
			assert.Contains(t, []string{good, drifted}, w.state("vm"))
			assert.InDelta(t, 4.5, w.count("stop vm"), 1.5)
		})
	}
}

// staleFor has reads lack what is created, for a time from now.
type staleFor struct {
	*world
	until time.Time
}

func (w staleFor) Read(ctx context.Context, q engine.Query) engine.Listing {
	if time.Now().Before(w.until) {
		return engine.Listing{}
	}
	return w.world.Read(ctx, q)
}

func TestStaleLists(t *testing.T) {
	up := func(t *testing.T, w *world, stale time.Duration, n *thing) string {
		e := w.engine()
		e.Backends = map[string]engine.Backend{"fake": staleFor{w, time.Now().Add(stale)}}
		return endings(e.Up(t.Context(), graph(t, n)))["a"]
	}
	bubble(t, "get the lag's time if they are known to be slow", func(t *testing.T) {
		w := newWorld(nil)
		assert.Equal(t, "ok changed", up(t, w, 4*time.Minute, node("a").with(slowToShow)))
		assert.Equal(t, []string{"create a"}, w.log())
		assert.Equal(t, "missing failed", up(t, newWorld(nil), 6*time.Minute, node("a").with(slowToShow)))
		assert.Equal(t, "missing failed", up(t, newWorld(nil), 2*time.Minute, node("a")))
	})
	bubble(t, "may lack what an earlier run has made", func(t *testing.T) {
		w := allGood("a")
		w.failingFor(time.Hour, &engine.Failure{Class: engine.Raced, Message: "it exists"}, "create")
		assert.Equal(t, "ok changed", up(t, w, 4*time.Minute, node("a").with(slowToShow)))
		assert.Equal(t, "missing failed", up(t, w, time.Hour, node("a").with(slowToShow)))
	})
}

// A labelled repeats a harmless step before each create.
type labelled struct{ *thing }

func (n labelled) Plan(s engine.Snapshot) engine.Plan {
	plan := n.thing.Plan(s)
	plan.Steps = append([]engine.Step{{Backend: "fake", Action: "label", Name: string(n.meta.ID)}}, plan.Steps...)
	return plan
}

func TestANodeWaitsForItsOwnWriteOnce(t *testing.T) {
	for ending, lag := range map[string]time.Duration{"ok changed": 4 * time.Minute, "missing failed": time.Hour} {
		bubble(t, ending, func(t *testing.T) {
			w, began := newWorld(nil), time.Now()
			w.failingFor(lag, errUnknownYet, "create")
			g, err := engine.NewGraph(labelled{node("a").with(slowToShow)})
			require.NoError(t, err)
			assert.Equal(t, ends{"a": ending}, endings(w.engine().Up(t.Context(), g)))
			assert.Less(t, time.Since(began), 6*time.Minute)
		})
	}
}

// A restartable can be started again as it was.
type restartable struct{ *thing }

func (n restartable) Plan(s engine.Snapshot) engine.Plan {
	plan := n.thing.Plan(s)
	plan.Recover = []engine.Step{{Backend: "fake", Action: "restart", Name: string(n.meta.ID)}}
	return plan
}

func TestThrottling(t *testing.T) {
	for _, call := range []string{"create", "list"} {
		bubble(t, "may use the node's time: "+call, func(t *testing.T) {
			w := newWorld(nil)
			w.failingFor(50*time.Minute, errThrottled, call)
			assert.Equal(t, ends{"a": "ok changed"}, endings(w.engine().Up(t.Context(), graph(t, node("a")))))
		})
	}
	bubble(t, "is waited out for a minute by a check", func(t *testing.T) {
		w := allGood("a")
		w.failingFor(time.Minute, errThrottled, "list")
		assert.Equal(t, ends{"a": "ok"}, endings(w.engine().Check(t.Context(), graph(t, node("a")))))
	})
	bubble(t, "does not keep a machine off for that time", func(t *testing.T) {
		w, began := newWorld(map[string]string{"vm": drifted}), time.Now()
		w.failingFor(time.Hour, errThrottled, "fix")
		g, err := engine.NewGraph(restartable{node("vm")})
		require.NoError(t, err)
		w.engine().Up(t.Context(), g)
		assert.Equal(t, drifted, w.state("vm"))
		assert.Less(t, time.Since(began), 3*time.Minute)
	})
}

func TestAWriteGetsAMinuteToShow(t *testing.T) {
	bubble(t, "and is not repeated", func(t *testing.T) {
		w, began := newWorld(map[string]string{"a": off}), time.Now()
		e := w.engine()
		e.Observe = func(engine.Event) {
			if time.Since(began) < time.Minute {
				w.set("a", off)
			} else {
				w.set("a", good)
			}
		}
		assert.Equal(t, ends{"a": "ok changed"}, endings(e.Up(t.Context(), graph(t, node("a")))))
		assert.Equal(t, []string{"start a"}, w.log())
	})
}

func TestAfter(t *testing.T) {
	follower := node("b").with(func(n *thing) { n.meta.After = []engine.ID{"a"} })
	bubble(t, "orders and selects an up, and blocks nothing", func(t *testing.T) {
		w := newWorld(nil)
		w.failing(errFinal, map[string]int{"create a": 1})
		w.slow = map[string]time.Duration{"create a": time.Minute}
		g, err := graph(t, follower, node("a")).Select(engine.Up, []string{"b"}, nil)
		require.NoError(t, err)
		e := w.engine()
		time.AfterFunc(30*time.Second, func() { assert.Equal(t, []string{"create a"}, w.log()) })
		assert.Equal(t, ends{"a": "missing failed", "b": "ok changed"}, endings(e.Up(t.Context(), g)))
	})
	bubble(t, "takes nothing along in a down", func(t *testing.T) {
		g, err := graph(t, follower, node("a")).Select(engine.Down, []string{"a"}, nil)
		require.NoError(t, err)
		assert.Equal(t, ends{"a": "ok changed"}, endings(allGood("a", "b").engine().Down(t.Context(), g)))
	})
	assert.Empty(t, graph(t, follower, node("a", "c"), node("c", "b")).Needs("b"), "it gives way to a cycle")
}
