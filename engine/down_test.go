package engine_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
)

func allGood(names ...string) *world {
	w := newWorld(nil)
	for _, name := range names {
		w.things[name] = good
	}
	return w
}

func TestDown(t *testing.T) {
	chain := []*thing{node("net"), node("subnet", "net"), node("vm", "subnet")}
	bubble(t, "dependents go first", func(t *testing.T) {
		w := allGood("net", "subnet", "vm")
		e := w.engine()
		e.DryRun = true
		assert.Equal(t, ends{"net": "differs", "subnet": "differs", "vm": "differs"},
			endings(e.Down(t.Context(), graph(t, chain...))))
		w.engine().Down(t.Context(), graph(t, chain...))
		assert.Equal(t, []string{"delete vm", "delete subnet", "delete net"}, w.calls)
	})
	bubble(t, "a node is read while the one before it is verified", func(t *testing.T) {
		w, other := allGood("vm"), allGood("subnet")
		w.slow = map[string]time.Duration{"delete vm": time.Minute}
		e, began := w.engine(), time.Now()
		e.Backends["other"] = other
		e.Down(t.Context(), graph(t, node("subnet").with(elsewhere), node("vm", "subnet")))
		assert.Empty(t, other.things)
		assert.Equal(t, 3, other.reads, "for the whole plan, before its delete, and to verify it")
		assert.Equal(t, time.Minute+4*callTime, time.Since(began))
	})
	bubble(t, "what stays blocks what it needs, through what is gone, and the preview says so", func(t *testing.T) {
		w := newWorld(map[string]string{"net": good, "vm": foreign})
		assert.Equal(t, ends{"net": "differs blocked", "subnet": "ok unchanged", "vm": "refused failed"},
			endings(w.engine().Down(t.Context(), graph(t, chain...))))
		e := w.engine()
		e.DryRun = true
		assert.Equal(t, "refused", endings(e.Down(t.Context(), graph(t, chain...)))["net"])
		assert.Empty(t, w.calls)
	})
	bubble(t, "keep leaves what it needs and what serves it", func(t *testing.T) {
		w := allGood("net", "vm", "rule", "other")
		rule := node("rule", "net").with(func(n *thing) {
			n.meta.Serves = func(id engine.ID) bool { return id == "vm" }
		})
		results := w.engine().Down(t.Context(),
			graph(t, node("net"), node("vm", "net").lifecycle(engine.Keep), rule, node("other", "net")))
		assert.Equal(t, ends{"net": "ok kept", "vm": "ok kept", "rule": "ok kept", "other": "ok changed"},
			endings(results))
	})
	bubble(t, "protect stops all, unless it is excluded", func(t *testing.T) {
		w := allGood("net", "vm", "other")
		g := graph(t, node("net"), node("vm", "net").lifecycle(engine.Protect), node("other"))
		assert.Equal(t, ends{"net": "ok kept", "vm": "refused failed", "other": "differs blocked"},
			endings(w.engine().Down(t.Context(), g)))
		assert.Empty(t, w.calls)
		g, err := g.Select(engine.Down, nil, []string{"vm"})
		require.NoError(t, err)
		assert.Equal(t, ends{"net": "ok kept", "other": "ok changed"}, endings(w.engine().Down(t.Context(), g)))
	})
	bubble(t, "what another node uses without an edge goes after it", func(t *testing.T) {
		w := allGood("disk", "vm", "member", "stuck")
		w.fail = func(call string) error {
			if call == "delete disk" && w.things["vm"] != "" || call == "delete stuck" {
				return &engine.Failure{Class: engine.InUse, Message: "in use"}
			}
			return nil
		}
		results := w.engine().Down(t.Context(), graph(t, node("disk"), node("stuck"), node("vm"), node("member", "vm")))
		assert.Equal(t,
			ends{"disk": "ok changed", "vm": "ok changed", "member": "ok changed", "stuck": "differs failed"},
			endings(results))
		assert.LessOrEqual(t, len(w.calls), 7)
	})
	bubble(t, "only what was confirmed goes", func(t *testing.T) {
		w := newWorld(map[string]string{"a": good, "b": foreign})
		e, g := w.engine(), graph(t, node("a", "b"), node("b"))
		e.Confirm = func([]engine.Result) bool { return false }
		e.Down(t.Context(), g)
		assert.Empty(t, w.calls)
		e.Confirm = func([]engine.Result) bool { w.set("b", good); return true }
		assert.Equal(t, ends{"a": "ok changed", "b": "differs blocked"}, endings(e.Down(t.Context(), g)))
	})
}
