package driver

import (
	"fmt"
	"slices"
	"strings"

	"salmon/engine"
	"salmon/nodes/gcp/gcloud"
	"salmon/nodes/gcp/internal/kind"
)

// owns reports whether the stack answers for what is on and in the resource.
func (s *situation) owns() bool { return s.kind.Owner.Mark != nil && s.Exists() && s.mayChange() }

// mayHoldStrays spares prune the reads of the nodes that cannot.
func (n *node) mayHoldStrays() bool {
	reader, grants := n.stack.policyReader()
	return n.kind == grants || reader != nil && reader.HasGrants(n.kind) || len(n.stack.childrenOf(n.kind)) > 0 ||
		slices.ContainsFunc(n.kind.Fields, func(f kind.Field) bool { return f.Access || hasOwnEntries(&f) })
}

// within is what a declared resource has, and the recipe lacks.
type within struct {
	children []*situation
	grants   []strayGrant
	entries  []strayEntry
	// unread says what could not be looked at.
	unread []string
}

type strayGrant struct {
	kind.Grant
	found *situation
}

func (s *situation) straysWithin() (w within) {
	if s.owns() && !isVersioned(s.kind) {
		w.entries = s.allStrayEntries()
		for _, k := range s.stack.childrenOf(s.kind) {
			if !k.Owner.NeverPruned && !s.Ignores(k.Name) {
				w.look(s, "its list of the kind "+k.Name, k.Name, func(s *situation) {
					w.children = append(w.children, s.strayChildren(k)...)
				})
			}
		}
	}
	reader, grants := s.stack.policyReader()
	if reader == nil || s.Ignores(kind.Grants) || s.meta.Lifecycle == engine.Observe ||
		s.kind.Owner.Mark != nil && !s.owns() {
		return w
	}
	for _, policy := range reader.Policies(s) {
		w.look(s, policy.Of, kind.Grants, func(s *situation) {
			w.grants = append(w.grants, s.strayGrants(grants, policy)...)
		})
	}
	return w
}

// look lets the verdict stand if a read is refused for a lasting cause. Any other failure makes it unknown.
func (w *within) look(s *situation, what, ignore string, read func(*situation)) {
	apart := s.apart()
	if read(apart); !isLasting(*apart.failed) {
		s.Fail(*apart.failed)
		return
	}
	fix := "get " + listingRoles[0]
	switch reasonOf(*apart.failed) {
	case gcloud.NotFound:
		return // nothing is on or in what does not exist
	case gcloud.APIDisabled:
		fix = "enable the API for it"
	}
	w.unread = append(w.unread, fmt.Sprintf("%s could not be read, so strays there go unseen: %s, or add ignore: [%s]",
		what, fix, ignore))
}

func isLasting(err error) bool {
	return slices.Contains([]engine.Reason{kind.Denied, gcloud.NotFound, gcloud.APIDisabled, gcloud.ForbiddenByPolicy},
		reasonOf(err))
}

func (s *situation) strayChildren(k *kind.Kind) []*situation {
	isDeclared := s.declaredAmong(k, s.path)
	return slices.DeleteFunc(s.children(k), func(child *situation) bool {
		if k.Owner.Mark != nil {
			return !child.isStray() &&
				(!k.Owner.Admits || child.InRecipe() || child.Claim().Owner != "" || s.Ignores(k.Name+"."+child.name))
		}
		return isDeclared(child) || child.maker().Name != "" || child.isKeptOnParent() ||
			s.Ignores(k.Name+"."+child.name)
	})
}

func (s *situation) strayGrants(k *kind.Kind, policy kind.Policy) (strays []strayGrant) {
	isDeclared := s.declaredAmong(k, policy.Holder)
	for _, g := range policy.Grants(s.beside(s.stack.nodeAt(k, s.place, ""))) {
		if s.stack.Declares(g.Path()) || s.standsFor(g.Name()) {
			continue
		}
		found := s.of(nodeBehind(g.Declared))
		if !found.Exists() || isDeclared(found) {
			continue
		}
		entry := kind.Grants + "." + found.Live("role").Text() + "/" + found.Live("member").Text()
		// A binding with members says more than its resource's ignore.
		holder := s.stack.byPath[policy.Holder]
		if !s.Ignores(entry) && (holder == nil || s.kind == k || !holder.Ignores(entry)) {
			strays = append(strays, strayGrant{g, found})
		}
	}
	return strays
}

// standsFor reports whether one of the resource's own keys answers for a grant.
func (s *situation) standsFor(grant string) bool {
	return slices.ContainsFunc(s.kind.Fields, func(f kind.Field) bool {
		return f.Grant != "" && strings.HasSuffix(grant, "/"+f.Grant) && !s.isLeftOut(&f)
	})
}

// declaredAmong tells whether what was found in or on a holder is a node, also one that GCP spells otherwise.
func (s *situation) declaredAmong(k *kind.Kind, holder string) func(*situation) bool {
	var printed map[string]bool
	return func(found *situation) bool {
		if found.InRecipe() {
			return true
		}
		if printed == nil {
			printed = map[string]bool{}
			for _, n := range s.stack.held[heldKey{k, holder}] {
				// One whose identity waits for an output may be any of its name.
				printed[s.of(n).live.Raw], printed[n.name] = true, printed[n.name] || n.Waits(k.Qualifier)
			}
		}
		return printed[found.live.Raw] || printed[found.name]
	}
}

// withStrays adds to the plan of a resource that stays what it has and the recipe lacks.
func (s *situation) withStrays(plan engine.Plan) engine.Plan {
	// What this run has just made has nothing of the sort, and its policy may not be readable yet.
	if plan.Verdict == engine.Unknown || plan.Replaces && plan.Verdict == engine.Differs || s.Memo() == created {
		return plan
	}
	w := s.straysWithin()
	plan = s.withExposures(plan, w)
	for _, child := range w.children {
		plan.Strays = append(plan.Strays, child.asStray())
	}
	for _, e := range w.entries {
		plan.Strays = append(plan.Strays, s.entryAsStray(e))
	}
	for _, g := range w.grants {
		stray := g.found.asStray()
		if s.removesStrays() && g.OnlyIfNamed == "" {
			if g.Public != "" && plan.Verdict == engine.Differs {
				continue // its holder's own steps remove it
			}
			stray.Removal = s.removalOf(g, stray.Node)
		}
		plan.Strays = append(plan.Strays, stray)
	}
	if len(w.unread) > 0 {
		plan = withNote(plan, kind.Objection{Reason: "strays-unread", Message: kind.Sentence(w.unread...)})
	}
	return plan
}

func (s *situation) removalOf(g strayGrant, id engine.ID) engine.Node {
	n := g.found.asFound()
	n.meta.ID, n.leftover, n.stray = id, true, true
	n.meta.Serves = func(id engine.ID) bool {
		return n.stack.byID[id] != nil && g.Public == "" && g.Serves(n.stack.byID[id])
	}
	return resource{n}
}
