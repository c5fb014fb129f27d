package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
)

// part is a node in its first need, which takes it along.
func part(id engine.ID, needs ...engine.ID) *thing {
	return node(id, needs...).with(func(n *thing) { n.meta.Within, n.meta.GoesWith = needs[:1], needs[0] })
}

func front(id, target engine.ID) *thing {
	return node(id, target).with(func(n *thing) { n.meta.Fronts = []engine.ID{target} })
}

func selected(t *testing.T, g *engine.Graph, goal engine.Goal, include, exclude []string) *engine.Graph {
	t.Helper()
	selection, err := g.Select(goal, include, exclude)
	require.NoError(t, err)
	return selection
}

func TestADownIsPlannedWhole(t *testing.T) {
	stack := func(db *thing) []*thing {
		return []*thing{
			node("account"), db, part("db/grant", "db", "account"), front("proxy", "db"), front("rule", "proxy"),
			node("app", "db"), node("other"),
		}
	}
	filled := func(db string) *world {
		w := allGood("account", "db/grant", "proxy", "rule", "app", "other")
		w.set("db", db)
		return w
	}
	bubble(t, "what is refused keeps what is in and in front of it", func(t *testing.T) {
		w := filled(foreign)
		results := w.engine().Down(t.Context(), graph(t, stack(node("db"))...))
		assert.ElementsMatch(t, []string{"delete app", "delete other"}, w.calls)
		assert.Equal(t, ends{
			"db": "refused failed", "db/grant": "differs blocked", "account": "differs blocked",
			"proxy": "differs blocked", "rule": "differs blocked", "app": "ok changed", "other": "ok changed",
		}, endings(results))
		assert.Contains(t, results[0].Plan.Message, "as long as db does")
	})
	bubble(t, "what is refused for its data keeps all that needs it", func(t *testing.T) {
		w := filled(full)
		w.engine().Down(t.Context(), graph(t, stack(node("db"))...))
		assert.Equal(t, []string{"delete other"}, w.calls)
	})
	bubble(t, "what cannot be read keeps them too", func(t *testing.T) {
		w, closed := filled(good), allGood("db")
		closed.failing(errFinal, map[string]int{"list": -1})
		e := w.engine()
		e.Backends["other"] = closed
		e.Down(t.Context(), graph(t, stack(node("db").with(elsewhere))...))
		assert.ElementsMatch(t, []string{"delete app", "delete other"}, w.calls)
	})
	bubble(t, "what is kept keeps them, unless they alone are named", func(t *testing.T) {
		w, g := filled(good), graph(t, stack(node("db").lifecycle(engine.Keep))...)
		for _, r := range w.engine().Down(t.Context(), g) {
			assert.True(t, r.Good(), r.ID)
		}
		assert.ElementsMatch(t, []string{"delete app", "delete other"}, w.calls)
		w.engine().Down(t.Context(), selected(t, g, engine.Down, []string{"proxy"}, nil))
		assert.Equal(t, []string{"delete rule", "delete proxy"}, w.calls[2:])
	})
	bubble(t, "what is only needed keeps its parts if it holds data, or may", func(t *testing.T) {
		for state, want := range map[string]string{good: "changed", full: "kept", "": "blocked"} {
			w, db := filled(state), node("db")
			e := w.engine()
			if state == "" {
				closed := allGood("db")
				closed.failing(errFinal, map[string]int{"list": -1})
				e.Backends["other"], db = closed, db.with(elsewhere)
			}
			g := graph(t, db, part("db/grant", "db"), node("app", "db").lifecycle(engine.Keep))
			assert.Contains(t, endings(e.Down(t.Context(), g))["db/grant"], want, state)
		}
	})
	bubble(t, "a part goes with its holder, before what it needs", func(t *testing.T) {
		w := allGood("account", "db", "db/grant")
		results := w.engine().Down(t.Context(), graph(t, stack(node("db"))[:3]...))
		assert.Equal(t, []string{"delete db", "delete account"}, w.calls)
		assert.Equal(t, ends{"account": "ok changed", "db": "ok changed", "db/grant": "ok changed"}, endings(results))
	})
	bubble(t, "and stays if that delete fails", func(t *testing.T) {
		w := allGood("account", "db", "db/grant")
		w.failing(errFinal, map[string]int{"delete db": -1})
		assert.Equal(t, ends{"account": "differs blocked", "db": "differs failed", "db/grant": "differs blocked"},
			endings(w.engine().Down(t.Context(), graph(t, stack(node("db"))[:3]...))))
		assert.Equal(t, good, w.state("db/grant"))
	})
	bubble(t, "it goes by itself if what it needs must go before its holder", func(t *testing.T) {
		w := allGood("db", "app", "db/grant")
		w.engine().Down(t.Context(), graph(t, node("db"), node("app", "db"), part("db/grant", "db", "app")))
		assert.Equal(t, []string{"delete db/grant", "delete app", "delete db"}, w.calls)
	})
}

func TestAReplacementIsPlannedWithWhatFollows(t *testing.T) {
	stack := []*thing{node("account"), node("db"), part("db/grant", "db", "account"), node("app", "db")}
	filled := func() *world {
		w := allGood("account", "db/grant", "app")
		w.set("db", broken)
		return w
	}
	bubble(t, "check shows that its parts are made again", func(t *testing.T) {
		assert.Equal(t, ends{"account": "ok", "db": "differs", "db/grant": "missing", "app": "ok"},
			endings(filled().engine().Check(t.Context(), graph(t, stack...))))
	})
	bubble(t, "they join the selection", func(t *testing.T) {
		w := filled()
		results := w.engine().Up(t.Context(), selected(t, graph(t, stack...), engine.Up, []string{"db"}, nil))
		assert.Equal(t, []string{"delete db", "create db", "create db/grant"}, w.calls)
		assert.Equal(t, ends{"account": "ok unchanged", "db": "ok changed", "db/grant": "ok changed"}, endings(results))
	})
	bubble(t, "and what they need is not replaced unasked", func(t *testing.T) {
		w := filled()
		w.set("account", broken)
		results := w.engine().Up(t.Context(), selected(t, graph(t, stack...), engine.Up, []string{"db"}, nil))
		assert.Empty(t, w.calls)
		assert.Contains(t, results[0].Plan.Message, "name it too")
	})
	bubble(t, "it is refused if one is excluded", func(t *testing.T) {
		w := filled()
		results := w.engine().Up(t.Context(), selected(t, graph(t, stack...), engine.Up, nil, []string{"db/grant"}))
		assert.Empty(t, w.calls)
		assert.Contains(t, results[1].Plan.Message, "db/grant would go with it")
	})
	bubble(t, "or is kept", func(t *testing.T) {
		w := filled()
		w.engine().Up(t.Context(), graph(t, node("db"), part("db/grant", "db").lifecycle(engine.Keep)))
		assert.Empty(t, w.calls)
	})
	bubble(t, "or could not be made again", func(t *testing.T) {
		w := filled()
		w.set("account", foreign)
		assert.Equal(t, "refused", endings(w.engine().Check(t.Context(), graph(t, stack...)))["db"])
		w.engine().Up(t.Context(), graph(t, stack...))
		assert.Empty(t, w.calls)
	})
}
