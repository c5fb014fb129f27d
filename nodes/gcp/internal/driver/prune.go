package driver

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"salmon/engine"
	"salmon/nodes"
	"salmon/nodes/gcp/internal/kind"
)

// Leftovers returns what the stack owns and the declared graph lacks, as a graph to take down.
func (r *Registry) Leftovers(
	ctx context.Context, e engine.Engine, declared *engine.Graph, top nodes.Stack, everywhere bool,
) (*engine.Graph, error) {
	seen, problems := r.newStack(top)
	if len(problems) > 0 {
		return nil, problems
	}
	// What a selection leaves out is declared all the same.
	whole, err := declared.Select(engine.Up, nil, nil)
	if err != nil {
		return nil, err
	}
	recipe := readRecipe(whole, seen.place)
	seen.surveyed = recipe.locations
	var p *pruning
	err = untilRead(ctx, e, seen, func(root *situation) {
		p = &pruning{Registry: r, declaration: recipe, everywhere: everywhere, left: map[string]*node{},
			uses: map[*node][]string{}}
		for _, project := range slices.Sorted(maps.Keys(recipe.locations)) {
			p.surveys = append(p.surveys, newSurvey(root, project))
		}
		p.findCurrent(root)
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
	st, _ := r.newStack(top)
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

func readRecipe(g *engine.Graph, top kind.Place) declaration {
	d := declaration{byPath: map[string]*node{}, locations: map[string][]string{}}
	note := func(p kind.Place) {
		if known := d.locations[p.Project]; p.Project != "" && !slices.Contains(known, p.Location()) {
			d.locations[p.Project] = append(known, p.Location())
		}
	}
	note(top)
	for _, other := range g.Nodes() {
		if r, ok := other.(resource); ok {
			for _, n := range r.node.inEachZone() {
				note(n.place)
				d.nodes, d.byPath[n.path] = append(d.nodes, n), n
			}
		}
	}
	return d
}

// covers reports whether the recipe names a resource's location. A zone counts for its region,
// and a region for its zones where a kind can be in either.
func (d declaration) covers(n *node) bool {
	// Compute lists zones and regions apart.
	eitherPlace := cmp.Or(n.parent, n).kind.Scope == kind.ZonalOrRegional && n.kind.API != kind.ComputeAPI
	return n.place.Region == "" || slices.ContainsFunc(d.locations[n.place.Project], func(location string) bool {
		at := n.place.At(location)
		return at.Region == n.place.Region &&
			(n.place.Zone == "" || at.Zone == n.place.Zone || at.Zone == "" && eitherPlace)
	})
}

// A pruning is the search for leftovers, made on one snapshot.
type pruning struct {
	*Registry
	declaration
	everywhere bool
	surveys    []*survey
	// left holds the leftovers by path.
	left map[string]*node
	// current holds the paths of the versions that declared nodes stand for.
	current []string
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

func (p *pruning) add(s *situation) {
	n := s.asFound()
	n.leftover, n.onlyIfNamed = true, s.kind.OnlyIfNamed
	if s.Claim().Kept {
		n.meta.Lifecycle = engine.Keep
	}
	if !p.everywhere && !p.covers(n) {
		n.spared = fmt.Sprintf("it is in %s, where the recipe has nothing: to delete it, pass --everywhere",
			n.place.Location())
	}
	p.left[n.path], p.uses[n] = n, s.liveReferences(n)
}

func (p *pruning) findCurrent(root *situation) {
	for _, n := range p.nodes {
		if versioned, is := n.kind.Behavior.(kind.Versioned); is {
			p.current = append(p.current, versioned.Current(root.beside(n))...)
		}
	}
}

func (p *pruning) findMarked() {
	for _, v := range p.surveys {
		for _, k := range p.kinds {
			if k.Mark == nil || k.NeverPruned {
				continue
			}
			for _, s := range v.find(k) {
				if p.byPath[s.path] == nil && !slices.Contains(p.current, s.path) && s.Claim().Owner == s.stack.name &&
					s.maker().Name == "" {
					p.add(s)
				}
			}
		}
	}
}

// findUnmarked finds what belongs to the stack by what it lives in or goes with.
func (p *pruning) findUnmarked() {
	for _, v := range p.surveys {
		for _, k := range p.kinds {
			if k.Mark != nil || k.NeverPruned || k.Parent == "" && !isCompanion(k) || !p.mayOwnSomeOf(k) {
				continue
			}
			for _, s := range v.find(k) {
				if p.byPath[s.path] == nil && s.maker().Name == "" && p.ownsThrough(s) {
					p.add(s)
				}
			}
		}
	}
}

// mayOwnSomeOf spares a stack the reads of a kind for which it has nothing to live in or go with.
func (p *pruning) mayOwnSomeOf(k *kind.Kind) bool {
	holds := func(n *node) bool { return refersTo(k, n.kind) }
	return slices.ContainsFunc(p.nodes, holds) ||
		(k.Parent == "" || k.HoldsParent) && slices.ContainsFunc(p.inOrder(), holds)
}

func (p *pruning) ownsThrough(s *situation) bool {
	holder := s.parent
	if holder == nil {
		holder = s.asFound().goesWith()
	}
	switch {
	case holder == nil:
		return false
	case p.left[holder.path] != nil:
		return s.parent == nil || s.kind.HoldsParent // any other child goes in its parent's delete
	case p.byPath[holder.path] == nil:
		return false
	}
	found := s.of(holder)
	found.node = p.byPath[holder.path] // for its standing permission to adopt
	return found.Exists() && found.mayChange()
}

// graphIn puts the leftovers in a stack of their own, so that each is read again by location before it is called gone.
func (p *pruning) graphIn(st *stack) (*engine.Graph, error) {
	st.recipe = p.byPath
	var made []engine.Node
	left := p.inOrder()
	for _, k := range p.kinds {
		ofKind := slices.DeleteFunc(slices.Clone(left), func(n *node) bool { return n.kind != k })
		for _, n := range ofKind {
			if n.stack = st; n.parent != nil && p.byPath[n.parent.path] != nil {
				n.parent = p.byPath[n.parent.path]
			} else if n.parent != nil {
				n.parent = st.nodeAt(n.parent.kind, n.parent.place, n.parent.name)
			}
			st.add(n)
			made = append(made, resource{n})
		}
		st.assignIDs(ofKind)
	}
	st.link()
	known := p.byAnyName()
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
		for _, k := range p.kinds {
			if why, ok := v.unlisted[k]; ok && why.mayExist(k) && e.Observe != nil {
				e.Observe(engine.NoticeEvent{Message: fmt.Sprintf(
					"the kind %s is skipped in %s, since %s: whatever it could be using is spared", k.Name, v.project,
					why.cause(k))})
			}
		}
	}
	return nil
}

func isCompanion(k *kind.Kind) bool {
	_, is := k.Behavior.(kind.Companion)
	return is
}

// goesWith returns the resource with which prune deletes this one, or nil.
func (n *node) goesWith() *node {
	if companion, is := n.kind.Behavior.(kind.Companion); is {
		return nodeBehind(companion.GoesWith(n))
	}
	return nil
}
