package driver

import (
	"cmp"
	"fmt"
	"slices"

	"salmon/engine"
)

// byAnyName holds the leftovers under every name by which something can refer to them.
func (p *pruning) byAnyName() map[string]*node {
	known := map[string]*node{}
	for _, n := range p.left {
		for _, name := range append(n.links().Provides, n.path) {
			known[name] = n
		}
	}
	return known
}

// spareWhatIsUsed judges by the whole recipe, and by all that the projects hold.
func (p *pruning) spareWhatIsUsed() {
	known := p.byAnyName()
	spare := func(names []string, why string) {
		for _, name := range names {
			if n := known[name]; n != nil {
				n.spared = cmp.Or(n.spared, why)
			}
		}
	}
	for _, n := range p.nodes {
		spare(n.references(), fmt.Sprintf("%s still refers to it", n.meta.ID))
	}
	left := p.inOrder()
	for _, v := range p.surveys {
		for _, k := range p.kinds {
			usable := slices.DeleteFunc(slices.Clone(left), func(n *node) bool {
				return !refersTo(k, n.kind) || n.kind == p.parentOf(k)
			})
			if len(usable) == 0 || k.Parent == "" && k.Owner.Mark == nil {
				continue
			}
			for _, s := range v.find(k) {
				if p.left[s.path] != nil || s.maker().Answers {
					continue
				}
				uses := s.liveReferences(s.asFound())
				if s.parent != nil && p.left[s.parent.path] != nil {
					p.uses[p.left[s.parent.path]] = append(p.uses[p.left[s.parent.path]], uses...)
				} else {
					spare(uses, fmt.Sprintf("%s in %s uses it", s.shortID(), s.place.LocationOrGlobal()))
				}
			}
			if why, ok := v.whyUnlisted(k); ok {
				for _, n := range usable {
					n.spared = cmp.Or(n.spared, fmt.Sprintf("a %s could be using it, and %s", k.Name, why))
				}
			}
		}
	}
	p.takeAlong(known)
}

// takeAlong lets what has no mark go unnamed, if what it goes with is sure to go.
func (p *pruning) takeAlong(known map[string]*node) {
	stays := map[*node]bool{}
	var stay func(*node)
	stay = func(n *node) {
		if n != nil && !stays[n] {
			stays[n] = true
			for _, name := range p.uses[n] {
				stay(known[name])
			}
		}
	}
	for _, n := range p.left {
		if !isCompanion(n.kind) && (n.spared != "" || n.meta.Lifecycle == engine.Keep) {
			stay(n)
		}
	}
	for _, n := range p.left {
		if with := n.goesWith(); with != nil && p.left[with.path] != nil && !stays[p.left[with.path]] {
			n.onlyIfNamed = ""
		}
	}
}
