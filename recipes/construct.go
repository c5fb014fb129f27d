package recipes

import (
	"errors"
	"slices"
	"strings"

	"salmon/engine"
	"salmon/nodes"
	"salmon/nodes/command"
)

// Kinds describes every kind that a recipe may hold.
func Kinds() []nodes.Kind { return []nodes.Kind{command.Kind()} }

type constructor func(nodes.Stack, ...nodes.Spec) ([]engine.Node, error)

// construct returns a node for each spec, or nil for one that has no identity.
func construct(stack nodes.Stack, top nodes.Keys, specs []nodes.Spec, problems *problems) []engine.Node {
	built := make([]engine.Node, len(specs))
	run := func(construct constructor, takes func(kind string) bool) {
		var share []nodes.Spec
		var places []int
		for i, spec := range specs {
			if takes(spec.Kind) {
				share, places = append(share, spec), append(places, i)
			}
		}
		made, err := construct(stack, share...)
		for i, node := range made {
			built[places[i]] = node
		}
		addConstructorError(err, top, problems)
	}
	commandKind := command.Kind().Name
	run(command.New, func(kind string) bool { return kind == commandKind })
	return built
}

func addConstructorError(err error, top nodes.Keys, problems *problems) {
	found, ok := errors.AsType[nodes.Problems](err)
	if !ok && err != nil {
		problems.addf(nodes.Pos{}, "%v", err)
	}
	var ofNodes nodes.Problems
	for _, problem := range found {
		if key, _, _ := strings.Cut(problem.Message, ": "); problem.Pos == (nodes.Pos{}) && slices.Contains(settings, key) {
			problems.addf(top[key].Pos, "%s", problem.Message)
		} else {
			ofNodes = append(ofNodes, problem)
		}
	}
	problems.addForNodes(ofNodes)
}
