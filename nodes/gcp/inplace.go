package gcp

import (
	"slices"

	"salmon/engine"
	"salmon/internal/decl"
)

// replaceStandsIn reports whether the node may be replaced for one of the changes. Whoever permits
// that permits the lesser downtime of making the whole edit in place.
func (s *situation) replaceStandsIn(all changes) bool {
	return s.permitted(decl.Replace) && slices.ContainsFunc(all, func(c change) bool { return c.field.orReplace })
}

// granted returns the situation with more permissions.
func (s *situation) granted(permissions ...string) *situation {
	n, wider := *s.node, *s
	n.may, wider.node = slices.Concat(n.may, permissions), &n
	return &wider
}

// refuseFor is refuse with the objection's reason too.
func (s *situation) refuseFor(all, cause changes, o objection) engine.Plan {
	plan := s.refuse(all, cause, o.message)
	plan.Reasons = append(plan.Reasons, o.reason)
	return plan
}

// byHand is the whyFixed of a key that gcloud can change in a way that salmon does not take.
func byHand(how string) func(*situation, change) string {
	return func(*situation, change) string { return "salmon does not change that in place, but " + how }
}

// cannotBeAskedFor objects to creating a resource with a value that GCP returns and gcloud does not take.
func cannotBeAskedFor(key string, values ...string) func(*situation) objection {
	return func(s *situation) objection {
		if !slices.Contains(values, s.text(key)) {
			return objection{}
		}
		return objection{"not-creatable", "gcloud cannot create one whose " + key + " is " + s.text(key) + ": declare another"}
	}
}

// isAbsent reports whether a resource neither exists nor will by the time that the node's turn comes.
func (s *situation) isAbsent(other *node) bool {
	return other != nil && !other.declared() && !s.of(other).live.Exists()
}
