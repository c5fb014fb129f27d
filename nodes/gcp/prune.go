package gcp

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"salmon/engine"
	"salmon/nodes"
)

// Leftovers returns what carries the stack's mark and is not in the declared graph, as a graph
// for [engine.Engine.Down]. It looks in the projects and locations that the stack and its nodes
// name or, with everywhere, in all locations of those projects. It fails if any read does.
//
// Down leaves a leftover that was created as kept, one that a declared node still refers to,
// and an address that is not granted the permission "named".
func Leftovers(ctx context.Context, e engine.Engine, declared *engine.Graph, top nodes.Stack, everywhere bool) (*engine.Graph, error) {
	seen, problems := newStack(top)
	if len(problems) > 0 {
		return nil, problems
	}
	// What a selection leaves out is declared all the same.
	whole, err := declared.Select(engine.Up, nil, nil)
	if err != nil {
		return nil, err
	}
	recipe := readRecipe(whole, seen.place)
	var left []*node
	err = untilRead(ctx, e, seen, func(root *situation) {
		left = nil
		var surveys []*survey
		for _, project := range slices.Sorted(maps.Keys(recipe.locations)) {
			locations := set(recipe.locations[project]...).items
			if everywhere {
				locations = nil
			}
			v := newSurvey(root, project, locations)
			surveys, left = append(surveys, v), append(left, recipe.leftoversIn(v)...)
		}
		for _, v := range surveys {
			left = append(left, recipe.bindingsOf(left, v)...)
		}
	})
	if err != nil {
		return nil, fmt.Errorf("nothing is pruned, since not everything could be read: %w", err)
	}

	// A stack of their own, so that each is read again by location before it is called gone.
	st, _ := newStack(top)
	var made []engine.Node
	for _, k := range kinds {
		ofKind := slices.DeleteFunc(slices.Clone(left), func(n *node) bool { return n.kind != k })
		for _, n := range ofKind {
			n.moveTo(st)
			n.namedBy = recipe.namerOf(n)
			made = append(made, n)
		}
		st.assignIDs(ofKind)
	}
	st.link()
	return engine.NewGraph(made...)
}

// A declaration is what prune must know of a recipe.
type declaration struct {
	paths map[string]bool
	// namers holds, for each thing that a key refers to, a node that does.
	namers map[string]engine.ID
	// locations are by project. "" stands for what is global.
	locations map[string][]string
}

func readRecipe(g *engine.Graph, top place) declaration {
	d := declaration{paths: map[string]bool{}, namers: map[string]engine.ID{}, locations: map[string][]string{}}
	note := func(p place) {
		if p.project != "" && !slices.Contains(d.locations[p.project], p.location()) {
			d.locations[p.project] = append(d.locations[p.project], p.location())
		}
	}
	note(top)
	for _, other := range g.Nodes() {
		n, ok := other.(*node)
		if !ok {
			continue
		}
		note(n.place)
		d.paths[n.path] = true
		for _, name := range n.references() {
			d.namers[name] = n.meta.ID
		}
	}
	return d
}

func (d declaration) namerOf(n *node) engine.ID {
	for _, name := range append(n.otherNames(), n.path) {
		if id := d.namers[name]; id != "" {
			return id
		}
	}
	return ""
}

func (d declaration) leftoversIn(v *survey) (left []*node) {
	for _, k := range kinds {
		if k.mark.key == "" {
			continue
		}
		for _, s := range v.find(k) {
			switch runsAs := k.field("service-account"); {
			case s.maker() != "":
			case s.readClaim().owner == s.stack.name && !d.paths[s.path]:
				left = append(left, s.asLeftover())
			case runsAs != nil:
				// GCP would delete an account that a machine runs as.
				d.namers[s.liveValue(runsAs.key).text()] = s.shortID()
			}
		}
	}
	return left
}

// bindingsOf finds the bindings of the accounts that will go. They have no mark of their own.
func (d declaration) bindingsOf(left []*node, v *survey) (bindings []*node) {
	members := map[string]bool{}
	for _, n := range left {
		if n.kind.name == "service-account" && n.project == v.project && d.namerOf(n) == "" {
			members[accountMember+emailOf(n)] = true
		}
	}
	if len(members) == 0 {
		return nil
	}
	for _, s := range v.find(kindsByName["iam-binding"]) {
		if members[s.liveValue("member").text()] && !d.paths[s.path] {
			bindings = append(bindings, s.asLeftover())
		}
	}
	return bindings
}

// asLeftover returns a node whose keys are the live ones, from which its edges follow.
func (s *situation) asLeftover() *node {
	n := &node{kind: s.kind, name: s.name, place: s.place, path: s.path, parent: s.parent, leftover: true, values: map[string]value{}}
	for _, f := range s.kind.fields {
		if f.key == s.kind.parent {
			n.values[f.key] = one(s.parent.path)
		} else if v, err := s.readField(&f); err == nil && f.path != "" && !f.value.secret {
			n.values[f.key] = v
		}
	}
	if s.readClaim().kept {
		n.meta.Lifecycle = engine.Keep
	}
	return n
}

func (n *node) moveTo(st *stack) {
	n.stack = st
	if n.parent != nil {
		n.parent = st.nodeAt(n.parent.kind, n.parent.place, n.parent.name)
	}
	st.add(n)
}
