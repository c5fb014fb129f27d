package recipes

import (
	"io/fs"

	"salmon/engine"
	"salmon/nodes"
)

// A leftOutNode stands for a node whose when is false, so that a need on it is dropped.
type leftOutNode struct {
	engine.Node
	id engine.ID
}

func (n leftOutNode) Meta() engine.Meta { return engine.Meta{ID: n.id, LeftOut: true} }

// identifyLeftOut asks the constructors for the ids of what is left out, which only they know.
// A spec that has none here, as when its name looks up what this environment lacks, counts for any id of its kind.
func identifyLeftOut(stack nodes.Stack, x *expansion, f *filler) (standIns []engine.Node) {
	if len(x.leftOut) == 0 {
		return nil
	}
	stack.ReadFile = func(string) ([]byte, error) { return nil, fs.ErrNotExist }
	built, more := construct(stack, x.leftOut, f.muted())
	for i, node := range append(built, more...) {
		if node == nil {
			x.lost = append(x.lost, x.leftOut[i])
		} else {
			standIns = append(standIns, leftOutNode{id: node.Meta().ID})
		}
	}
	return standIns
}
