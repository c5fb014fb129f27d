package driver

import (
	"cmp"
	"fmt"
	"slices"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes"
	"salmon/nodes/gcp/internal/kind"
)

const inUseReason = "in-use"

// listingRoles are enough to list every kind, and the APIs that are on.
var listingRoles = []string{"roles/iam.securityReviewer", "roles/serviceusage.serviceUsageViewer"}

// inUse objects to deleting a resource that something else uses, or may use unseen.
func (s *situation) inUse(purpose kind.Purpose) kind.Objection {
	if at := s.kind.Delete.UsersAt; at != "" && purpose == kind.ForReplace {
		return inUseBy(kind.LinksIn(s, at))
	} else if at != "" {
		return inUseBy(kind.Undeclared(s.stack, kind.LinksIn(s, at)))
	}
	var paths, unseen []string
	for _, k := range s.stack.userKinds[s.kind] {
		// Where GCP would refuse the delete, looking first only saves what goes before it.
		guarded := s.kind.Delete.Guarded && !usesLoosely(k, s.kind)
		switch {
		case purpose == kind.ForPrune && !escapesPrune(k):
			continue
		case purpose == kind.ForReplace && !pins(k, s.kind):
			continue
		case purpose != kind.ForReplace && guarded && !s.stack.hasAttachments[s.meta.ID]:
			continue
		}
		index := s.indexOf(k)
		if !guarded {
			unseen = append(unseen, index.denied...)
		}
		for _, u := range index.naming(s.node) {
			if s.isInTheWay(u, purpose) {
				paths = append(paths, u.path)
			}
		}
	}
	if len(paths) > 0 {
		return inUseBy(kind.Set(paths...).Items)
	}
	return s.cannotSee("what uses it", unseen)
}

// isInTheWay allows for the run's own nodes, which go first in a down.
func (s *situation) isInTheWay(u use, purpose kind.Purpose) bool {
	guarded := s.kind.Delete.Guarded && !u.loose
	switch {
	case u.relation >= kind.PartOf || u.maker.Answers:
		return false
	case purpose == kind.ForReplace:
		return !u.loose
	case guarded && (u.maker.Name != "" || isVersioned(u.kind) || s.stack.byPath[u.path] != nil):
		return false // It may well be gone by then, and GCP refuses if it is not.
	case s.willLetGo(u.path) || s.snapshot.Removed[u.shortID()+engine.ID(u.suffix)]:
		return false
	}
	return !s.outlasts(s.nodeOf(u.found)) && !s.isDeclaredOtherwise(u.found)
}

// willLetGo reports whether a declared user no longer uses the resource once it is as declared.
func (s *situation) willLetGo(user string) bool {
	declared := s.stack.byPath[user]
	if !s.snapshot.AfterUp || !s.snapshot.Dry || declared == nil || declared.Absent() {
		return false
	}
	after := kind.Set(s.of(declared).referencesAfterUp(declared)...)
	return len(kind.Set(append(s.links().Provides, s.path)...).Minus(after)) == len(s.links().Provides)+1
}

// referencesAfterUp returns what a resource will use once it is as its node declares.
func (s *situation) referencesAfterUp(declared *node) []string {
	if declared.meta.Lifecycle == engine.Observe || declared.Absent() {
		return s.liveReferences(s.asFound())
	}
	after, found := *s, s.asFound()
	after.node, after.claim = declared, nil
	after.dropIgnored()
	after.fillUndeclared()
	for key, v := range after.values {
		if s.kind.Field(key).Type.Form == nodes.FormMap {
			v = kind.Value{Pairs: kind.Change{Live: found.values[key], Declared: v}.Applied()}
		}
		found.values[key] = v
	}
	return s.liveReferences(found)
}

// nodeOf takes one of the stack's versions for the declared node whose delete removes it.
func (s *situation) nodeOf(f found) *node {
	if !isVersioned(f.kind) || f.claim.Owner != s.stack.name {
		return f.node
	}
	return cmp.Or(nodeBehind(f.kind.Locator.NodeOf(s.stack.nodeAt(f.kind, f.place, ""), f.path)), f.node)
}

// isDeclaredOtherwise reports whether a node that needs this one is the resource under another spelling,
// as a grant is whose member has a project's id where GCP has the number.
func (s *situation) isDeclaredOtherwise(f found) bool {
	return f.kind.Nameless && slices.ContainsFunc(s.stack.byKind[f.kind.Name], func(d kind.Declared) bool {
		n := nodeBehind(d)
		return slices.Contains(n.meta.Needs, s.meta.ID) && s.of(n).live.Raw == f.raw
	})
}

// outlasts reports whether a down waits for the user, or for its parent, and goes on only once that is gone.
func (s *situation) outlasts(user *node) bool {
	declared := s.stack.byPath[user.path]
	if declared != nil && s.stack.needs(declared.meta.ID, s.meta.ID, map[engine.ID]bool{}) {
		return true
	}
	return user.parent != nil && s.outlasts(user.parent)
}

func (st *stack) needs(id, target engine.ID, seen map[engine.ID]bool) bool {
	n := st.byID[id]
	if n == nil || seen[id] {
		return false
	}
	seen[id] = true
	leadsThere := func(need engine.ID) bool { return need == target || st.needs(need, target, seen) }
	return slices.ContainsFunc(n.meta.Needs, leadsThere)
}

// hasKeyTo reports whether a kind has a key, other than its parent's, that can name the target and is as wanted.
func hasKeyTo(k, target *kind.Kind, wanted func(kind.Field) bool) bool {
	return slices.ContainsFunc(k.Fields, func(f kind.Field) bool {
		return f.Key != k.Parent && slices.Contains(f.Type.Refers, target.Name) && wanted(f)
	})
}

// mayUse reports whether a resource of the kind can be in the way of the target's delete.
func mayUse(k, target *kind.Kind) bool { return pins(k, target) || usesLoosely(k, target) }

// pins is mayUse for a replacement too.
func pins(k, target *kind.Kind) bool {
	return slices.Contains(k.AlsoUses, target.Name) ||
		hasKeyTo(k, target, func(f kind.Field) bool { return f.Relation < kind.PartOf && !f.Loose })
}

func usesLoosely(k, target *kind.Kind) bool {
	return hasKeyTo(k, target, func(f kind.Field) bool { return f.Relation < kind.PartOf && f.Loose })
}

func inUseBy(users []string) kind.Objection {
	if len(users) == 0 {
		return kind.Objection{}
	}
	return kind.Objection{Reason: inUseReason, Message: kind.SomeOf(users) + " uses it: take that down first"}
}

// cannotSee objects to a delete whose guard was denied the lists of some kinds.
func (s *situation) cannotSee(what string, kindNames []string) kind.Objection {
	if len(kindNames) == 0 || s.Permitted(decl.DeleteUnchecked) {
		return kind.Objection{}
	}
	return kind.Objection{Reason: "cannot-check", Message: fmt.Sprintf(
		"salmon cannot see %s, since you may not list the kind %s: get %s and %s or, to delete it all the same, "+
			"pass --may %s", what, kind.SomeOf(kind.Set(kindNames...).Items), listingRoles[0], listingRoles[1],
		decl.DeleteUnchecked)}
}
