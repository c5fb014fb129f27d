package recipes

import (
	"cmp"
	"errors"
	"strings"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes"
)

// link makes the graph of the nodes that have an identity, and places its problems in the recipe.
// The added nodes have no spec.
func link(built, added []engine.Node, x *expansion, problems *problems) *engine.Graph {
	var members []engine.Node
	var declared []nodes.Spec
	lost := x.lost
	seen := make(map[engine.ID]bool, len(built))
	for i, node := range built {
		switch {
		case node == nil:
			lost = append(lost, x.specs[i])
		case seen[node.Meta().ID] && len(problems.list) > 0: // its constructor has told of the duplicate
		default:
			seen[node.Meta().ID] = true
			members, declared = append(members, node), append(declared, x.specs[i])
		}
	}
	members = append(members, added...)
	graph, err := engine.NewGraph(members...)
	excused := placeFaults(err, declared, droppedNodesOf(lost), problems)
	if len(excused) > 0 && len(problems.list) == 0 { // so what is lost is only left out
		for _, ref := range excused {
			members = append(members, leftOutNode{id: engine.ID(ref)})
		}
		graph, err = engine.NewGraph(members...)
		placeFaults(err, declared, droppedNodes{}, problems)
	}
	return graph
}

// placeFaults adds the faults of a graph as problems, and returns the references that may be to a dropped node.
func placeFaults(err error, declared []nodes.Spec, absent droppedNodes, problems *problems) (excused []string) {
	var found nodes.Problems
	var places map[string]nodes.Pos
	placed := -1 // a node's errors come together
	for _, err := range unjoin(err) {
		switch fault, ok := errors.AsType[*engine.GraphError](err); {
		case ok && fault.Index >= len(declared) && len(found)+len(excused) > 0: // it repeats its spec's own
		case !ok || fault.Index >= len(declared):
			problems.addf(nodes.Pos{}, "%v", err)
		case fault.Ref != "" && absent.mayBe(fault.Ref):
			excused = append(excused, fault.Ref)
		default:
			spec := declared[fault.Index]
			if fault.Index != placed {
				places, placed = placesOf(spec), fault.Index
			}
			found = append(found, nodes.Problem{Pos: cmp.Or(places[fault.Ref], spec.Pos), Message: fault.Error()})
		}
	}
	problems.addForNodes(found)
	return excused
}

func unjoin(err error) []error {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		return joined.Unwrap()
	} else if err != nil {
		return []error{err}
	}
	return nil
}

// droppedNodes holds what is known of the nodes that a problem kept out of the graph: their kind or, failing that,
// their name. An edge to one of them is not reported as a second problem.
type droppedNodes struct{ kinds, names map[string]bool }

func droppedNodesOf(lost []nodes.Spec) droppedNodes {
	a := droppedNodes{kinds: map[string]bool{}, names: map[string]bool{}}
	for _, spec := range lost {
		if spec.Kind != "" {
			a.kinds[spec.Kind] = true
		} else {
			a.names[keyOf(spec, "name").String()] = true
		}
	}
	return a
}

func (a droppedNodes) mayBe(ref string) bool {
	kind, name, _ := strings.Cut(ref, "/")
	withoutOutput, _, _ := strings.Cut(name, ".")
	return a.kinds[kind] || a.kinds[anyKind] || name != "" && (a.names[name] || a.names[withoutOutput])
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

// placesOf finds where a spec first names each need and each output.
func placesOf(spec nodes.Spec) map[string]nodes.Pos {
	places := map[string]nodes.Pos{}
	note := func(ref string, v nodes.Value) { places[ref] = cmp.Or(places[ref], v.Pos) }
	eachScalar(keyOf(spec, "needs"), func(v nodes.Value) {
		for _, word := range splitCommas(v.String()) {
			note(string(decl.ID(word)), v)
		}
	})
	eachScalar(nodes.Map(spec.Keys), func(v nodes.Value) {
		for _, input := range decl.Inputs(v) {
			note(input.String(), v)
		}
	})
	return places
}

func eachScalar(v nodes.Value, use func(nodes.Value)) {
	if v.Shape == nodes.Scalar {
		use(v)
	}
	for _, item := range v.Items {
		eachScalar(item, use)
	}
	for _, name := range decl.Names(v.Keys) {
		eachScalar(v.Keys[name], use)
	}
}
