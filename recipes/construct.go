package recipes

import (
	"errors"

	"salmon/engine"
	"salmon/nodes"
	"salmon/nodes/command"
	"salmon/nodes/gcp"
)

type constructor func(nodes.Stack, ...nodes.Spec) ([]engine.Node, error)

// construct returns a node for each spec, or nil for a spec with no identity. It also returns the extra nodes that some
// specs expand to.
func construct(stack nodes.Stack, specs []nodes.Spec, f *filler) (built, more []engine.Node) {
	built = make([]engine.Node, len(specs))
	run := func(construct constructor, takes func(kind string) bool) {
		var share []nodes.Spec
		var places []int
		for i, spec := range specs {
			if takes(spec.Kind) {
				share, places = append(share, spec), append(places, i)
			}
		}
		made, err := construct(stack, share...)
		for i, place := range places {
			built[place] = made[i]
		}
		more = append(more, made[len(places):]...)
		addConstructorError(err, f)
	}
	commandKind := command.Kind().Name
	run(gcp.New, func(kind string) bool { return kind != commandKind })
	run(command.New, func(kind string) bool { return kind == commandKind })
	return built, more
}

func addConstructorError(err error, f *filler) {
	found, ok := errors.AsType[nodes.Problems](err)
	if !ok && err != nil {
		f.addf(nodes.Pos{}, "%v", err)
	}
	var ofNodes nodes.Problems
	for _, problem := range found {
		if !f.addForSetting(problem) {
			ofNodes = append(ofNodes, problem)
		}
	}
	f.addForNodes(ofNodes)
}
