package driver

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes/gcp/internal/kind"
)

// A pruning is the search for undeclared resources, made on one snapshot.
type pruning struct {
	*Registry
	declaration
	Search
	discoveries []*discovery
	// left holds the undeclared resources by path.
	left    map[string]*node
	entries []strayEntry
	// unread says where strays could not be looked for.
	unread []string
	// current holds the paths of the versions that declared nodes mean.
	current []string
	// uses holds what each of left refers to, itself or through the children that are deleted with it.
	uses map[*node][]string
}

func (p *pruning) inOrder() []*node {
	var left []*node
	for _, path := range slices.Sorted(maps.Keys(p.left)) {
		left = append(left, p.left[path])
	}
	return left
}

// add records an undeclared resource. holder is the declared resource on or in which it is a stray, or nil.
func (p *pruning) add(s, holder *observed) *node {
	n := s.asFound()
	n.undeclared, n.onlyIfNamed, n.exact = true, s.kind.Owner.OnlyIfNamed, s.stack.exact
	if holder != nil {
		n.stray, n.exact = true, holder.exact
	} else if s.Ownership().Kept {
		n.meta.Lifecycle = engine.Keep
	}
	if !p.Everywhere && !p.covers(n) {
		n.spared = fmt.Sprintf("it is in %s, where the recipe has nothing: to delete it, pass --everywhere",
			n.place.Location())
	}
	n.onlyIfNamed = cmp.Or(n.onlyIfNamed, p.hasMoved(n))
	p.left[n.path], p.uses[n] = n, s.liveReferences(n)
	return n
}

// findStrays finds what is on and in the declared resources, just as their plans do.
func (p *pruning) findStrays(root *observed) {
	for _, n := range p.nodes {
		if n.Absent() || !n.mayHoldStrays() {
			continue
		}
		s := root.beside(n).apart()
		if s.observe(); isPermanent(*s.failed) {
			continue // the search of its kind reports that
		}
		if s.Exists() {
			p.addWithin(s)
		}
		root.Fail(*s.failed)
	}
}

func (p *pruning) addWithin(s *observed) {
	w := s.straysWithin()
	for _, child := range w.children {
		if child.kind.Owner.Mark == nil {
			p.add(child, s)
		}
	}
	for _, g := range w.grants {
		if p.AfterUp && g.OnlyIfNamed == "" {
			continue
		}
		// Two nodes may be responsible for one grant, and it is enough that either is exact.
		if known := p.left[g.Path()]; known == nil || !known.exact {
			n := p.add(g.found, s)
			n.onlyIfNamed = cmp.Or(g.OnlyIfNamed, n.onlyIfNamed)
		}
	}
	if p.AfterUp {
		return
	}
	for _, note := range w.unread {
		p.unread = append(p.unread, fmt.Sprintf("%s: %s", s.meta.ID, note))
	}
	p.entries = append(p.entries, w.entries...)
}

// hasMoved says why deleting an undeclared resource would complete a replacement that nobody has permitted.
func (p *pruning) hasMoved(left *node) string {
	if p.Everywhere || left.parent != nil || left.kind.Delete.Loses == "" {
		return ""
	}
	for _, n := range p.sameName[kindAndName{left.kind, left.name}] {
		if n.Project() == left.Project() && !slices.Contains(n.may, decl.Replace) {
			return fmt.Sprintf("the recipe has moved it from %s to %s, and deleting it here loses %s",
				left.place.Location(), n.place.Location(), left.kind.Delete.Loses)
		}
	}
	return ""
}

func (p *pruning) findCurrent(root *observed) {
	for _, n := range p.nodes {
		if versioned, is := n.kind.Behavior.(kind.Versioned); is {
			p.current = append(p.current, versioned.Current(root.beside(n))...)
		}
	}
}

func (p *pruning) findMarked() {
	for _, v := range p.discoveries {
		for _, k := range p.kinds {
			if k.Owner.Mark == nil || k.Owner.NeverPruned {
				continue
			}
			for _, s := range v.find(k) {
				if p.byPath[s.path] == nil && !slices.Contains(p.current, s.path) && s.Ownership().Owner == s.stack.name &&
					s.manager().Name == "" && !p.isIgnored(s) && !s.isPinnedBy(p.nodes) {
					p.add(s, nil)
				}
			}
		}
	}
}

func (p *pruning) isIgnored(s *observed) bool {
	return s.parent != nil && p.byPath[s.parent.path] != nil && p.byPath[s.parent.path].Ignores(s.kind.Name+"."+s.name)
}

// findUnmarked finds unmarked resources that the stack owns through an undeclared parent, or through what they go with.
func (p *pruning) findUnmarked() {
	for _, v := range p.discoveries {
		for _, k := range p.kinds {
			if k.Owner.Mark != nil || k.Owner.NeverPruned || k.Path.Parent == "" && !goesWithAnother(k) ||
				!p.mayOwnSomeOf(k) {
				continue
			}
			for _, s := range v.find(k) {
				if p.byPath[s.path] == nil && s.manager().Name == "" && p.ownsThrough(s) {
					p.add(s, nil)
				}
			}
		}
	}
}

// mayOwnSomeOf avoids reading a kind if the stack has nothing that its resources could be in or go with.
func (p *pruning) mayOwnSomeOf(k *kind.Kind) bool {
	holds := func(n *node) bool { return refersTo(k, n.kind) }
	return !isFoundByItsHolder(k) && slices.ContainsFunc(p.nodes, holds) ||
		(k.Path.Parent == "" || k.Delete.HoldsParent) && slices.ContainsFunc(p.inOrder(), holds)
}

func (p *pruning) ownsThrough(s *observed) bool {
	holder := s.parent
	if holder == nil {
		holder = s.asFound().goesWith()
	}
	switch {
	case holder == nil:
		return false
	case p.left[holder.path] != nil:
		return s.parent == nil || s.kind.Delete.HoldsParent // any other child goes in its parent's delete
	case p.byPath[holder.path] == nil || isFoundByItsHolder(s.kind):
		return false
	}
	found := s.of(holder)
	found.node = p.byPath[holder.path] // for its may: [adopt]
	return found.Exists() && found.mayChange()
}

// isFoundByItsHolder reports whether a kind's resources are strays of the declared resource that they are in or on.
func isFoundByItsHolder(k *kind.Kind) bool {
	_, areGrants := k.Locator.(kind.PolicyReader)
	return k.Path.Parent != "" || areGrants
}

func goesWithAnother(k *kind.Kind) bool { return k.Owner.GoesWith != nil }

// goesWith returns the resource with which prune deletes this one, or nil.
func (n *node) goesWith() *node {
	if !goesWithAnother(n.kind) {
		return nil
	}
	return nodeBehind(n.kind.Owner.GoesWith(n))
}
