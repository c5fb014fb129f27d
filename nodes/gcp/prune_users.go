package gcp

import (
	"cmp"
	"fmt"
	"slices"

	"salmon/engine"
	"salmon/nodes/gcp/gcloud"
)

// byName holds the leftovers under every name by which something can refer to them.
func (p *pruning) byName() map[string]*node {
	known := map[string]*node{}
	for _, n := range p.left {
		for _, name := range append(n.otherNames(), n.path) {
			known[name] = n
		}
	}
	return known
}

// spareWhatIsUsed judges by the whole recipe, and by all that the projects hold.
func (p *pruning) spareWhatIsUsed() {
	known := p.byName()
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
		for _, k := range kinds {
			usable := slices.DeleteFunc(slices.Clone(left), func(n *node) bool { return !k.refersToKind(n.kind) || n.kind == k.parentKind() })
			if len(usable) == 0 || k.parent == "" && k.mark.key == "" {
				continue
			}
			for _, s := range v.find(k) {
				// A cluster answers for what GKE made, and a network for its own subnets.
				if maker := s.maker(); p.left[s.path] != nil || s.parent == nil && (maker == "GKE" || maker == "an auto-mode network") {
					continue
				}
				uses := s.liveReferences(s.asFound())
				if s.parent != nil && p.left[s.parent.path] != nil {
					p.uses[p.left[s.parent.path]] = append(p.uses[p.left[s.parent.path]], uses...)
				} else {
					spare(uses, fmt.Sprintf("%s in %s uses it", s.shortID(), s.locationOrGlobal()))
				}
			}
			if why, ok := v.whyUnlisted(k); ok {
				for _, n := range usable {
					n.spared = cmp.Or(n.spared, fmt.Sprintf("a %s could be using it, and %s", k.name, why))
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
		if n.kind.goesWith == nil && (n.spared != "" || n.meta.Lifecycle == engine.Keep) {
			stay(n)
		}
	}
	for _, n := range p.left {
		if n.kind.goesWith == nil {
			continue
		}
		if with := n.kind.goesWith(n); with != nil && p.left[with.path] != nil && !stays[p.left[with.path]] {
			n.onlyIfNamed = ""
		}
	}
}

// liveReferences returns all that a resource uses, given the node of its live keys.
func (s *situation) liveReferences(found *node) []string {
	names := found.references()
	for _, path := range s.kind.alsoUses {
		for _, link := range s.live.Get(path).Array() {
			if _, err := parseIP(link.Str); err == nil {
				names = append(names, s.ipName(link.Str))
			} else {
				names = append(names, gcloud.ResourcePath(link.Str))
			}
		}
	}
	return names
}

// whyUnlisted says why resources of the kind may exist unseen. A child is unseen where its parent is.
func (v *survey) whyUnlisted(k *kind) (string, bool) {
	for ; k != nil; k = k.parentKind() {
		if why, ok := v.unlisted[k]; ok && why.mayExist(k) {
			return why.cause(k), true
		}
	}
	return "", false
}
