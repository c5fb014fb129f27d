package gcp

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"salmon/engine"
	"salmon/nodes"
)

// Leftovers returns what the stack owns and the declared graph lacks, as a graph for [engine.Engine.Down].
// It looks in the projects that the stack and its nodes name. It fails if a read does, unless the
// kind's API is off or the caller may not list it: that is told to the engine's observer.
//
// Down leaves a leftover that was created as kept, one that anything which stays may use, and unless
// everywhere is set one outside the recipe's locations. It leaves an address, and a child with no mark
// of its own, unless that is granted the permission "named".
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
	var p *pruning
	err = untilRead(ctx, e, seen, func(root *situation) {
		p = &pruning{declaration: recipe, everywhere: everywhere, left: map[string]*node{}, uses: map[*node][]string{}}
		for _, project := range slices.Sorted(maps.Keys(recipe.locations)) {
			p.surveys = append(p.surveys, newSurvey(root, project, recipe.locations[project]))
		}
		p.findMarked()
		p.findUnmarked()
		p.spareWhatIsUsed()
	})
	if err == nil {
		err = p.tellUnlisted(e)
	}
	if err != nil {
		return nil, fmt.Errorf("nothing is pruned, since not everything could be read: %w", err)
	}
	st, _ := newStack(top)
	return p.graphIn(st)
}

// A declaration is what prune must know of a recipe.
type declaration struct {
	nodes []*node
	// byPath holds the same nodes.
	byPath map[string]*node
	// locations are the zones and regions, by project.
	locations map[string][]string
}

func readRecipe(g *engine.Graph, top place) declaration {
	d := declaration{byPath: map[string]*node{}, locations: map[string][]string{}}
	note := func(p place) {
		if known := d.locations[p.project]; p.project != "" && !slices.Contains(known, p.location()) {
			d.locations[p.project] = append(known, p.location())
		}
	}
	note(top)
	for _, other := range g.Nodes() {
		if n, ok := other.(*node); ok {
			note(n.place)
			d.nodes, d.byPath[n.path] = append(d.nodes, n), n
		}
	}
	return d
}

// covers reports whether the recipe names a resource's location. A zone counts for its region,
// and a region for its zones where a kind can be in either.
func (d declaration) covers(n *node) bool {
	return n.region == "" || slices.ContainsFunc(d.locations[n.project], func(location string) bool {
		at := n.at(location)
		return at.region == n.region && (n.zone == "" || at.zone == n.zone || at.zone == "" && n.kind.api != computeAPI)
	})
}

// A pruning is the search for leftovers, made on one snapshot.
type pruning struct {
	declaration
	everywhere bool
	surveys    []*survey
	// left holds the leftovers by path.
	left map[string]*node
	// uses holds what a leftover refers to, itself or through the children that go with it.
	uses map[*node][]string
}

func (p *pruning) inOrder() []*node {
	var left []*node
	for _, path := range slices.Sorted(maps.Keys(p.left)) {
		left = append(left, p.left[path])
	}
	return left
}

func (p *pruning) add(s *situation) *node {
	n := s.asFound()
	n.leftover, n.onlyIfNamed = true, s.kind.onlyIfNamed
	if s.readClaim().kept {
		n.meta.Lifecycle = engine.Keep
	}
	if !p.everywhere && !p.covers(n) {
		n.spared = fmt.Sprintf("it is in %s, where the recipe has nothing: to delete it, pass --everywhere", n.location())
	}
	p.left[n.path], p.uses[n] = n, s.liveReferences(n)
	return n
}

func (p *pruning) findMarked() {
	for _, v := range p.surveys {
		for _, k := range kinds {
			if k.mark.key == "" {
				continue
			}
			for _, s := range v.find(k) {
				if p.byPath[s.path] == nil && s.readClaim().owner == s.stack.name && s.maker() == "" {
					p.add(s)
				}
			}
		}
	}
}

// findUnmarked finds what belongs to the stack by what it lives in or goes with.
func (p *pruning) findUnmarked() {
	for _, v := range p.surveys {
		for _, k := range kinds {
			if k.mark.key != "" || k.parent == "" && k.goesWith == nil || !p.mayOwnSomeOf(k) {
				continue
			}
			for _, s := range v.find(k) {
				if p.byPath[s.path] == nil && s.maker() == "" && p.ownsThrough(s) {
					p.add(s)
				}
			}
		}
	}
}

// mayOwnSomeOf spares a stack the reads of a kind for which it has nothing to live in or go with.
func (p *pruning) mayOwnSomeOf(k *kind) bool {
	holds := func(n *node) bool { return k.refersToKind(n.kind) }
	return slices.ContainsFunc(p.nodes, holds) || k.parent == "" && slices.ContainsFunc(p.inOrder(), holds)
}

func (p *pruning) ownsThrough(s *situation) bool {
	holder := s.parent
	if holder == nil {
		holder = s.kind.goesWith(s.asFound())
	}
	switch {
	case holder == nil:
		return false
	case p.left[holder.path] != nil:
		return s.parent == nil // a child goes in its parent's delete
	case p.byPath[holder.path] == nil:
		return false
	}
	found := s.of(holder)
	found.node = p.byPath[holder.path] // for its standing permission to adopt
	return found.live.Exists() && found.readClaim().ours && found.meta.Lifecycle != engine.Observe
}

func (k *kind) refersToKind(other *kind) bool {
	return slices.ContainsFunc(k.fields, func(f field) bool { return f.value.refers == other.name }) || slices.Contains(k.alsoRefers, other.name)
}

// asFound returns a node whose keys are the live ones, from which its edges follow.
func (s *situation) asFound() *node {
	n := &node{kind: s.kind, stack: s.stack, name: s.name, place: s.place, path: s.path, parent: s.parent, values: map[string]value{}}
	for i := range s.kind.fields {
		f := &s.kind.fields[i]
		if f.key == s.kind.parent {
			n.values[f.key] = one(s.parent.path)
		} else if f.path == "" || f.value.secret || f.read != nil && f.value.refers == "" {
			continue
		} else if v, err := s.readField(f); err == nil {
			n.values[f.key] = v
		} else if f.value.refers != "" && !f.required {
			s.fail(unreadable(f.key, err))
		}
	}
	return n
}

// graphIn puts the leftovers in a stack of their own, so that each is read again by location before it is called gone.
func (p *pruning) graphIn(st *stack) (*engine.Graph, error) {
	st.recipe = p.byPath
	var made []engine.Node
	left := p.inOrder()
	for _, k := range kinds {
		ofKind := slices.DeleteFunc(slices.Clone(left), func(n *node) bool { return n.kind != k })
		for _, n := range ofKind {
			if n.stack = st; n.parent != nil && p.byPath[n.parent.path] != nil {
				n.parent = p.byPath[n.parent.path]
			} else if n.parent != nil {
				n.parent = st.nodeAt(n.parent.kind, n.parent.place, n.parent.name)
			}
			st.add(n)
			made = append(made, n)
		}
		st.assignIDs(ofKind)
	}
	st.link()
	known := p.byName()
	for _, n := range left {
		for _, name := range p.uses[n] {
			n.dependOn(known[name])
		}
	}
	return engine.NewGraph(made...)
}

// tellUnlisted names the kinds that were denied. It fails if all were, as with a mistyped project.
func (p *pruning) tellUnlisted(e engine.Engine) error {
	for _, v := range p.surveys {
		if err := v.allDenied(); err != nil {
			return err
		}
		for _, k := range kinds {
			if why, ok := v.unlisted[k]; ok && why.mayExist(k) && e.Observe != nil {
				e.Observe(engine.NoticeEvent{Message: fmt.Sprintf(
					"the kind %s is skipped in %s, since %s: whatever it could be using is spared", k.name, v.project, why.cause(k))})
			}
		}
	}
	return nil
}
