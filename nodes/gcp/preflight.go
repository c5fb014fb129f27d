package gcp

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"salmon/engine"
)

// An upheaval is what a stop, a roll or a replacement is for.
type upheaval struct {
	changes changes
	// anew says that the resource is created again, so that every declared key counts.
	anew bool
}

func (u upheaval) touches(keys ...string) bool { return u.anew || u.changes.has(keys...) }

// value is what a key will be afterwards. It is no value if only GCP knows.
func (u upheaval) value(s *situation, key string) value {
	switch f := s.kind.field(key); {
	case u.anew && !s.has(key):
		return one(f.initial)
	case u.anew:
		return s.values[key]
	}
	return s.expected(key)
}

// preflight reads what the steps after a stop or a delete rely on, so that a slip in a name costs nothing.
func (s *situation) preflight(u upheaval) objection {
	var o objection
	for i := range s.kind.fields {
		if f := &s.kind.fields[i]; f.value.refers != "" && u.touches(f.key) {
			o = cmp.Or(o, s.lacksTargetOf(f, u))
		}
	}
	if s.kind.preflight != nil {
		o = cmp.Or(o, s.kind.preflight(s, u))
	}
	return o
}

// afterPreflight refuses a plan that would disrupt the resource for a change that cannot succeed.
func (s *situation) afterPreflight(plan engine.Plan, all changes) engine.Plan {
	if len(all) == 0 || !slices.ContainsFunc(plan.Steps, func(step engine.Step) bool { return step.Disruptive }) {
		return plan
	}
	o := s.preflight(upheaval{changes: all})
	if o.message == "" {
		return plan
	}
	return s.refuseFor(all, all, objection{o.reason, "that cannot succeed, so it is left as it is: " + o.message})
}

// lacksTargetOf judges what a key names. What the recipe declares is there by the time the node's turn comes.
func (s *situation) lacksTargetOf(f *field, u upheaval) objection {
	for _, item := range s.values[f.key].items {
		if f.key == "service-account" {
			// The account that it has needs no proof, which would take one more permission.
			if item == s.liveValue(f.key).text() {
				continue
			}
			return s.lacksAccount(f.key, item)
		}
		target := s.stack.nodeOf(f.value.refers, item)
		if target == nil || f.key == s.kind.parent {
			continue
		}
		found := s.of(target)
		if !target.declared() && !found.live.Exists() {
			var beside []string
			for path := range s.list(target.query()) {
				beside = append(beside, baseName(path))
			}
			return notOffered(f.key, target.path+" does not exist", target.name, beside, "mend the name, or declare it")
		}
		if others := set(found.linksIn("users")...).minus(one(s.path)); len(others) > 0 && (u.anew || f.value.refers == "address") {
			return objection{"in-use", fmt.Sprintf("%s: %s uses %s: name another", f.key, someOf(others), target.path)}
		}
	}
	return objection{}
}

func (s *situation) lacksAccount(key, email string) objection {
	target := s.stack.accountOf(email)
	switch {
	case !strings.Contains(email, "@") || target != nil && target.declared():
		return objection{}
	case target == nil && strings.HasSuffix(email, ".gserviceaccount.com") && !isDefaultAccount(email):
		return objection{} // one of Google's own, which no list of a project has
	case target == nil:
		target = s.stack.nodeAt(kindsByName["service-account"], place{project: s.project}, "")
	}
	listed, _ := s.listIfValid(target.query())
	if listed[email] != "" {
		return objection{}
	}
	return notOffered(key, "the account "+email+" does not exist", email, slices.Collect(maps.Keys(listed)), "mend the name, or declare it")
}
