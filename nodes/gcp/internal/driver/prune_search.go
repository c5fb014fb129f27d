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
	n.leftover, n.onlyIfNamed = true, s.kind.Owner.OnlyIfNamed
	if s.Claim().Kept {
		n.meta.Lifecycle = engine.Keep
	}
	if !p.everywhere && !p.covers(n) {
		n.spared = fmt.Sprintf("it is in %s, where the recipe has nothing: to delete it, pass --everywhere",
			n.place.Location())
	}
	n.onlyIfNamed = cmp.Or(n.onlyIfNamed, p.hasMoved(n))
	p.left[n.path], p.uses[n] = n, s.liveReferences(n)
}

// hasMoved says why deleting a leftover would be the second half of a replacement that nobody has permitted.
func (p *pruning) hasMoved(left *node) string {
	if p.everywhere || left.parent != nil || left.kind.Delete.Loses == "" {
		return ""
	}
	for _, n := range p.namesakes[kindAndName{left.kind, left.name}] {
		if n.Project() == left.Project() && !slices.Contains(n.may, decl.Replace) {
			return fmt.Sprintf("the recipe has moved it from %s to %s, and deleting it here loses %s",
				left.place.Location(), n.place.Location(), left.kind.Delete.Loses)
		}
	}
	return ""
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
			if k.Owner.Mark == nil || k.Owner.NeverPruned {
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
			if k.Owner.Mark != nil || k.Owner.NeverPruned || k.Parent == "" && !isCompanion(k) || !p.mayOwnSomeOf(k) {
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
		(k.Parent == "" || k.Delete.HoldsParent) && slices.ContainsFunc(p.inOrder(), holds)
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
		return s.parent == nil || s.kind.Delete.HoldsParent // any other child goes in its parent's delete
	case p.byPath[holder.path] == nil:
		return false
	}
	found := s.of(holder)
	found.node = p.byPath[holder.path] // for its standing permission to adopt
	return found.Exists() && found.mayChange()
}

func isCompanion(k *kind.Kind) bool { return k.Owner.GoesWith != nil }

// goesWith returns the resource with which prune deletes this one, or nil.
func (n *node) goesWith() *node {
	if !isCompanion(n.kind) {
		return nil
	}
	return nodeBehind(n.kind.Owner.GoesWith(n))
}
