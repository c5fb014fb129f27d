package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
)

func TestGraphTellsEveryProblem(t *testing.T) {
	takes := func(id engine.ID, name string) func(*thing) {
		return func(n *thing) { n.meta.Inputs = []engine.Output{{Node: id, Name: name}} }
	}
	_, err := engine.NewGraph(node("vm/a", "vm/b"), node("vm/b", "vm/a"), node("vm/a"), node("vm/c", "vm/aa", "vm/*"),
		node("vm/d").with(takes("vm/a", "port")), node("vm/e").with(takes("a", "ip")))
	assert.EqualError(t, err, `vm/a: it is declared twice: remove one, or give it another name
vm/c: it needs "vm/aa", which matches no node: did you mean "vm/a"?
vm/d: vm/a has no output "port": it has ip
vm/e: it takes an output of "a", which matches no node: did you mean "vm/a"?
vm/a: it is in a cycle, vm/a -> vm/b -> vm/a: remove one of these edges`)
}

func TestSelect(t *testing.T) {
	g := graph(t, node("net/a"), node("vm/web-1", "net/a"), node("vm/web-2", "net/a"),
		node("member/g/web-1", "vm/web-1"),
		node("vm/db@p/zone-a"), node("vm/db@p/zone-b"))
	for _, test := range []struct {
		goal             engine.Goal
		include, exclude []string
		want             []engine.ID
	}{
		{engine.Up, []string{"vm/web-*"}, nil, []engine.ID{"net/a", "vm/web-1", "vm/web-2"}},
		{engine.Down, []string{"vm/web-1"}, nil, []engine.ID{"vm/web-1", "member/g/web-1"}},
		{engine.Up, []string{"member/*"}, nil, []engine.ID{"net/a", "vm/web-1", "member/g/web-1"}},
		{engine.Up, []string{"vm/db"}, nil, []engine.ID{"vm/db@p/zone-a", "vm/db@p/zone-b"}},
		{engine.Up, nil, []string{"vm/web-1", "*zone-?"}, []engine.ID{"net/a", "vm/web-2"}},
	} {
		selection, err := g.Select(test.goal, test.include, test.exclude)
		require.NoError(t, err)
		var got []engine.ID
		for _, n := range selection.Nodes() {
			got = append(got, n.Meta().ID)
		}
		assert.Equal(t, test.want, got)
	}
	_, err := g.Select(engine.Up, nil, []string{"vm/wbe-1"})
	assert.ErrorContains(t, err, `did you mean "vm/web-1"?`)
}
