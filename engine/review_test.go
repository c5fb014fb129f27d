package engine_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"salmon/engine"
)

func TestReview(t *testing.T) {
	without := func(w *world, action string) engine.Engine {
		e := w.engine()
		e.Review = func(p engine.Proposal) string {
			if slices.ContainsFunc(p.Plan.Steps, func(s engine.Step) bool { return s.Action == action }) {
				return "no " + action
			}
			return ""
		}
		return e
	}
	bubble(t, "one refusal holds back every write", func(t *testing.T) {
		w := newWorld(map[string]string{"b": drifted, "c": good})
		results := without(w, "stop").Up(t.Context(), graph(t, node("a"), node("b", "a"), node("c")))
		assert.Equal(t, ends{"a": "missing blocked", "b": "differs blocked", "c": "ok unchanged"}, endings(results))
		assert.Equal(t, "no stop", results[1].Plan.Message)
		assert.Empty(t, w.calls)
	})
	bubble(t, "so does a node that cannot be read", func(t *testing.T) {
		w := newWorld(nil)
		without(w, "stop").Up(t.Context(), graph(t, node("a"), node("b").with(func(n *thing) { n.backend = "none" })))
		assert.Empty(t, w.calls)
	})
	bubble(t, "it holds after a later read", func(t *testing.T) {
		w := newWorld(map[string]string{"a": changing})
		time.AfterFunc(time.Minute, func() { w.set("a", drifted) })
		results := without(w, "stop").Up(t.Context(), graph(t, node("a"), node("b")))
		assert.Equal(t, ends{"a": "differs blocked", "b": "ok changed"}, endings(results))
		assert.Equal(t, []string{"create b"}, w.calls)
	})
}
