package driver

import (
	"cmp"
	"fmt"
	"slices"

	"salmon/nodes/gcp/internal/kind"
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
		if !n.Absent() {
			spare(n.references(), fmt.Sprintf("%s still refers to it", n.meta.ID))
		}
	}
	left := p.inOrder()
	for _, v := range p.surveys {
		for _, k := range p.kinds {
			usable := slices.DeleteFunc(slices.Clone(left), func(n *node) bool {
				return !refersTo(k, n.kind) || n.kind == p.parentOf(k)
			})
			if len(usable) == 0 || escapesPrune(k) {
				continue
			}
			for _, s := range v.find(k) {
				if p.left[s.path] != nil || s.maker().Answers {
					continue
				}
				uses := s.liveReferences(s.asFound())
				if declared := p.byPath[s.path]; declared != nil && p.AfterUp {
					uses = s.referencesAfterUp(declared)
				}
				if s.parent != nil && p.left[s.parent.path] != nil {
					p.uses[p.left[s.parent.path]] = append(p.uses[p.left[s.parent.path]], uses...)
				} else {
					spare(uses, fmt.Sprintf("%s in %s uses it", s.shortID(), s.place.LocationOrGlobal()))
				}
			}
			if why, ok := v.whyUnlisted(k); ok {
				for _, n := range usable {
					n.unchecked = cmp.Or(n.unchecked, fmt.Sprintf("a %s could be using it, and %s", k.Name, why))
				}
			}
		}
	}
	p.takeAlong()
}

// escapesPrune reports whether prune's search finds only some of a kind, so that each delete looks for the others.
func escapesPrune(k *kind.Kind) bool { return k.Parent == "" && k.Owner.Mark == nil }

// takeAlong lets what has no mark go unnamed with what it goes with. If that stays, the engine keeps both.
func (p *pruning) takeAlong() {
	for _, n := range p.left {
		if with := n.goesWith(); with != nil && p.left[with.path] != nil {
			n.onlyIfNamed = ""
		}
	}
}
