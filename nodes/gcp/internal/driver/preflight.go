package driver

import (
	"cmp"
	"fmt"
	"slices"

	"salmon/nodes/gcp/internal/kind"
)

// preflight checks what the calls after a stop or a delete rely on, so that a typo in a name causes no downtime.
func (s *observed) preflight(dis kind.Disruption) kind.Refusal {
	var r kind.Refusal
	if s.supposing {
		return r
	}
	for i := range s.kind.Fields {
		f := &s.kind.Fields[i]
		if len(f.Type.Refers) == 0 || f.Key == s.kind.Path.Parent || !dis.Touches(f.Key) {
			continue
		}
		for _, item := range textsOf(s.values[f.Key]) {
			r = cmp.Or(r, s.lacksTargetOf(f, item, dis))
		}
	}
	return cmp.Or(r, s.kind.Behavior.Preflight(s, dis))
}

// lacksTargetOf checks the resources that an item names. Declared ones will exist by the time this node runs.
func (s *observed) lacksTargetOf(f *kind.Field, item string, dis kind.Disruption) kind.Refusal {
	if f.Type.Missing != nil {
		return f.Type.Missing(s, f.Key, item)
	}
	for _, path := range f.Type.Names(s, item) {
		target := nodeBehind(f.Type.Target(s.stack, path))
		if target == nil {
			continue
		}
		found := s.of(target)
		if !target.InRecipe() && !found.Exists() {
			var beside []string
			for key := range s.Peek(found.Query()).Items {
				beside = append(beside, kind.BaseName(key))
			}
			return kind.NotOffered(f.Key, target.path+" does not exist", target.name, beside,
				"fix the name, or declare it")
		}
		others := kind.OtherUsers(s, found)
		if f.Exclusive && len(others) > 0 && (dis.Anew || !slices.Contains(s.Live(f.Key).Items, item)) {
			return kind.Refusal{Reason: "in-use",
				Message: fmt.Sprintf("%s: %s uses %s: name another", f.Key, kind.SomeOf(others), target.path)}
		}
	}
	return kind.Refusal{}
}
