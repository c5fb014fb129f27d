package recipes

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes"
)

// link makes the graph of the nodes that have an identity, and places its problems in the recipe.
func link(built []engine.Node, specs, lost []nodes.Spec, problems *problems) *engine.Graph {
	var members []engine.Node
	var declared []nodes.Spec
	seen := make(map[engine.ID]bool, len(built))
	for i, node := range built {
		switch {
		case node == nil:
			lost = append(lost, specs[i])
		case seen[node.Meta().ID] && len(problems.list) > 0: // its constructor has told of the duplicate
		default:
			seen[node.Meta().ID] = true
			members, declared = append(members, node), append(declared, specs[i])
		}
	}
	graph, err := engine.NewGraph(members...)
	absent := absenteesOf(lost)
	var found nodes.Problems
	for _, err := range unjoin(err) {
		fault, ok := errors.AsType[*engine.GraphError](err)
		if !ok {
			problems.addf(nodes.Pos{}, "%v", err)
		} else if fault.Ref == "" || !absent.mayBe(fault.Ref) {
			found = append(found, nodes.Problem{Pos: placeOf(fault, declared[fault.Index]), Message: fault.Error()})
		}
	}
	problems.addForNodes(found)
	return graph
}

func unjoin(err error) []error {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		return joined.Unwrap()
	} else if err != nil {
		return []error{err}
	}
	return nil
}

// absentees holds what is known of the nodes that a problem kept out of the graph:
// their kind or, failing that, their name. An edge to one of them is no second problem.
type absentees struct{ kinds, names map[string]bool }

func absenteesOf(lost []nodes.Spec) absentees {
	a := absentees{kinds: map[string]bool{}, names: map[string]bool{}}
	for _, spec := range lost {
		if spec.Kind != "" {
			a.kinds[spec.Kind] = true
		} else {
			a.names[keyOf(spec, "name").String()] = true
		}
	}
	return a
}

func (a absentees) mayBe(ref string) bool {
	kind, name, _ := strings.Cut(ref, "/")
	withoutOutput, _, _ := strings.Cut(name, ".")
	return a.kinds[kind] || name != "" && (a.names[name] || a.names[withoutOutput])
}

// keyOf returns the value of a key, however the spec spells it.
func keyOf(spec nodes.Spec, name string) nodes.Value {
	for _, typed := range decl.Names(spec.Keys) {
		if decl.Fold(typed) == name {
			return spec.Keys[typed]
		}
	}
	return nodes.Value{}
}

// placeOf finds the item under needs, or the output, that a graph error is about.
func placeOf(fault *engine.GraphError, spec nodes.Spec) nodes.Pos {
	if fault.Ref == "" {
		return spec.Pos
	}
	names := func(v nodes.Value) bool {
		return slices.ContainsFunc(splitCommas(v.String()), func(word string) bool { return string(decl.ID(word)) == fault.Ref })
	}
	takes := func(v nodes.Value) bool {
		return slices.ContainsFunc(v.Parts, func(part nodes.Part) bool { return isOutput(part) && part.Output.String() == fault.Ref })
	}
	return cmp.Or(find(keyOf(spec, "needs"), names), find(nodes.Map(spec.Keys), takes), spec.Pos)
}

// find returns the position of the first scalar within v that matches, or the zero Pos.
func find(v nodes.Value, matches func(nodes.Value) bool) nodes.Pos {
	if v.Shape == nodes.Scalar && matches(v) {
		return v.Pos
	}
	inner := v.Items
	for _, name := range decl.Names(v.Keys) {
		inner = append(inner, v.Keys[name])
	}
	for _, item := range inner {
		if pos := find(item, matches); pos != (nodes.Pos{}) {
			return pos
		}
	}
	return nodes.Pos{}
}
