package engine_test

import (
	"runtime"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
)

// serve watches until the test ends, and returns the channel for reloads.
func serve(t *testing.T, e engine.Engine, g *engine.Graph) chan<- *engine.Graph {
	stop, ended, reloads := make(chan struct{}), make(chan struct{}), make(chan *engine.Graph)
	e.Stop = stop
	go func() {
		e.Serve(t.Context(), g, engine.Watch{Reloads: reloads})
		close(ended)
	}()
	t.Cleanup(func() { close(stop); <-ended })
	return reloads
}

// news returns the results of a node that a user would be shown.
func (w *world) news(id engine.ID) (told []engine.Result) {
	w.do(func() {
		for _, event := range w.events {
			if r, ok := event.(engine.Result); ok && r.ID == id && !r.Repeat {
				told = append(told, r)
			}
		}
	})
	return told
}

func TestServe(t *testing.T) {
	bubble(t, "a quiet stack is read once a pass, and told once", func(t *testing.T) {
		w := newWorld(map[string]string{"a": good, "b": good, "c": foreign})
		serve(t, w.engine(), graph(t, node("a"), node("b", "a"), node("c")))
		time.Sleep(100 * time.Minute)
		w.do(func() { assert.InDelta(t, 100, w.reads, 5) })
		assert.Len(t, w.news("a"), 1)
		assert.Len(t, w.news("c"), 1)
		w.set("c", good)
		time.Sleep(2 * time.Minute)
		assert.Len(t, w.news("c"), 2)
	})
	bubble(t, "a slow node delays no other, and is not started twice", func(t *testing.T) {
		w := newWorld(map[string]string{"a": good})
		w.slow = map[string]time.Duration{"create slow": 30 * time.Minute}
		serve(t, w.engine(), graph(t, node("slow"), node("after", "slow"), node("a")))
		time.Sleep(5 * time.Minute)
		w.set("a", off)
		time.Sleep(70 * time.Second)
		assert.Equal(t, good, w.state("a"))
		time.Sleep(30 * time.Minute)
		assert.Equal(t, []string{"create slow", "start a", "create after"}, w.log())
	})
	bubble(t, "a failing node backs off, and success resets that", func(t *testing.T) {
		w := newWorld(nil)
		w.failing(errFinal, map[string]int{"create a": 8, "start a": 1})
		e := w.engine()
		var pauses []time.Duration
		e.Observe = func(event engine.Event) {
			if r, ok := event.(engine.Result); ok && r.ID == "a" && r.Outcome == engine.Failed {
				w.do(func() { pauses = append(pauses, time.Until(r.RetryAt)/time.Second) })
			}
		}
		serve(t, e, graph(t, node("a"), node("b", "a")))
		time.Sleep(10 * time.Minute)
		assert.Len(t, w.log(), 7, "passes between the retries leave it alone")
		time.Sleep(6 * time.Minute)
		assert.Equal(t, good, w.state("b"), "what it blocked follows at once")
		w.set("a", off)
		time.Sleep(2 * time.Minute)
		w.do(func() { assert.Equal(t, []time.Duration{5, 10, 20, 40, 80, 160, 300, 300, 5}, pauses) })
	})
	bubble(t, "a deadline gets a pass of its own", func(t *testing.T) {
		w := allGood("a")
		serve(t, w.engine(), graph(t, node("a").with(func(n *thing) { n.recheck = time.Now().Add(20 * time.Second) })))
		time.Sleep(25 * time.Second)
		w.do(func() { assert.Equal(t, 2, w.reads) })
	})
	bubble(t, "a node that is changed back is fought over", func(t *testing.T) {
		w := newWorld(nil)
		serve(t, w.engine(), graph(t, node("a")))
		for range 120 {
			time.Sleep(30 * time.Second)
			w.do(func() {
				if w.running == 0 {
					w.things["a"] = off
				}
			})
		}
		told := w.news("a")
		assert.True(t, slices.Contains(told[len(told)-1].Plan.Reasons, "fought-over"))
		assert.Less(t, len(w.log()), 20, "of 60 passes")
	})
	bubble(t, "a reload leaves what has left, and drops what the old recipe had not begun", func(t *testing.T) {
		w := allGood("old")
		w.slow = map[string]time.Duration{"create slow": time.Minute}
		reloads := serve(t, w.engine(), graph(t, node("old"), node("slow"), node("dropped", "slow")))
		time.Sleep(10 * time.Second)
		reloads <- graph(t, node("slow"), node("new", "slow"))
		time.Sleep(55 * time.Second)
		assert.Equal(t, []string{"create slow", "create new"}, w.log())
		assert.Equal(t, good, w.state("old"))
		w.do(func() { assert.Contains(t, w.events, engine.ReloadEvent{Left: []engine.ID{"old", "dropped"}}) })
	})
	bubble(t, "a dry run only watches", func(t *testing.T) {
		w := newWorld(map[string]string{"a": drifted})
		e := w.engine()
		e.DryRun = true
		serve(t, e, graph(t, node("a")))
		time.Sleep(10 * time.Minute)
		assert.Empty(t, w.log())
		assert.Len(t, w.news("a"), 1)
	})
}

func TestServeStaysFlat(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(map[string]string{"c": foreign})
		w.failing(errFinal, map[string]int{"create d": -1})
		e, passes := w.engine(), 0
		e.Observe = func(event engine.Event) {
			if _, ok := event.(engine.PassEvent); ok {
				w.do(func() { passes++; w.calls = nil })
			}
		}
		g := graph(t, node("a").with(func(n *thing) { n.lock = "l" }), node("b", "a"), node("c"), node("d"))
		reloads := serve(t, e, g)
		measureAfter := func(count int) (goroutines int, heap uint64) {
			for done, round := 0, 0; done < count; round++ {
				w.set("a", drifted)
				if time.Sleep(10 * time.Minute); round%10 == 0 {
					reloads <- g
				}
				w.do(func() { done = passes })
			}
			// The least of several looks, since a pass may be under way.
			goroutines = runtime.NumGoroutine()
			for range 10 {
				time.Sleep(7 * time.Second)
				synctest.Wait()
				goroutines = min(goroutines, runtime.NumGoroutine())
			}
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			return goroutines, stats.HeapAlloc
		}
		goroutines, heap := measureAfter(500)
		laterGoroutines, laterHeap := measureAfter(10_500)
		require.LessOrEqual(t, laterGoroutines, goroutines+2, "the runtime starts a few of its own")
		assert.Less(t, laterHeap, heap+200_000, "20 bytes a pass")
	})
}
