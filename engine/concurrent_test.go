package engine_test

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"salmon/engine"
)

func TestTwoRuns(t *testing.T) {
	copies := func(t *testing.T) (*world, *engine.Graph) {
		w := newWorld(map[string]string{"d": drifted, "b": drifted, "c": drifted, "a": drifted})
		var all []*thing
		for _, id := range []engine.ID{"d", "b", "c", "a"} {
			all = append(all, node(id).with(oneAtATime))
		}
		return w, graph(t, all...)
	}
	bubble(t, "take copies in the graph's order", func(t *testing.T) {
		w, g := copies(t)
		w.engine().Up(t.Context(), g)
		stops := slices.DeleteFunc(w.log(), func(call string) bool { return !strings.HasPrefix(call, "stop") })
		assert.Equal(t, []string{"stop d", "stop b", "stop c", "stop a"}, stops)
	})
	for lag := time.Duration(0); lag < 12*time.Second; lag += 700 * time.Millisecond {
		bubble(t, "never have two down, at a lag of "+lag.String(), func(t *testing.T) {
			w, g := copies(t)
			w.slow = map[string]time.Duration{}
			for _, name := range []string{"a", "b", "c", "d"} {
				w.slow["start "+name] = 3 * time.Second
			}
			var runs sync.WaitGroup
			runs.Go(func() { w.engine().Up(t.Context(), g) })
			time.Sleep(lag)
			w.engine().Up(t.Context(), g)
			runs.Wait()
			assert.Equal(t, 1, w.maxDown, w.calls)
		})
	}
}

func TestTheLastRead(t *testing.T) {
	bubble(t, "fails what was changed again", func(t *testing.T) {
		w := newWorld(nil)
		time.AfterFunc(time.Minute, func() { w.set("a", drifted) })
		results := withSlowWorld(w.engine()).Up(t.Context(),
			graph(t, node("a"), node("b"), node("slow").with(elsewhere)))
		assert.Equal(t, ends{"a": "differs failed", "b": "ok changed", "slow": "ok changed"}, endings(results))
		assert.Contains(t, results[0].Plan.Reasons, engine.Reason("changed-again"))
	})
	bubble(t, "is the verification of the last write, where that covers it", func(t *testing.T) {
		w := newWorld(nil)
		w.engine().Up(t.Context(), graph(t, node("a"), node("b", "a")))
		assert.Equal(t, 3, w.reads)
	})
}

// hanging is a world in which some reads never answer.
type hanging struct {
	*world
	hangs atomic.Int32
}

func (h *hanging) Read(ctx context.Context, q engine.Query) engine.Listing {
	if h.hangs.Add(-1) < 0 {
		return h.world.Read(ctx, q)
	}
	<-ctx.Done()
	return engine.Listing{Err: ctx.Err()}
}

func TestAReadThatHangs(t *testing.T) {
	start := func(hangs int32) (*hanging, engine.Engine) {
		h := &hanging{world: allGood("a")}
		h.hangs.Store(hangs)
		return h, engine.Engine{Backends: map[string]engine.Backend{"fake": h}}
	}
	bubble(t, "is tried three times", func(t *testing.T) {
		for hangs, want := range map[int32]string{2: "ok", 3: "unknown"} {
			_, e := start(hangs)
			assert.Equal(t, ends{"a": want}, endings(e.Check(t.Context(), graph(t, node("a")))))
		}
	})
	bubble(t, "is told from one that is only slow", func(t *testing.T) {
		h, e := start(0)
		h.slow = map[string]time.Duration{"list": 8 * time.Minute}
		assert.Equal(t, ends{"a": "ok"}, endings(e.Check(t.Context(), graph(t, node("a")))))
	})
	bubble(t, "holds Serve up by a multiple of its usual time", func(t *testing.T) {
		h, e := start(0)
		serve(t, e, graph(t, node("a")))
		time.Sleep(10 * time.Second)
		h.hangs.Store(1)
		h.set("a", off)
		time.Sleep(85 * time.Second)
		assert.Equal(t, good, h.state("a"))
	})
}
