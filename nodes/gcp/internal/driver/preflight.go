package driver

import (
	"cmp"
	"fmt"
	"slices"

	"salmon/nodes/gcp/internal/kind"
)

// preflight reads what the calls after a stop or a delete rely on, so that a slip in a name costs nothing.
func (s *situation) preflight(u kind.Upheaval) kind.Objection {
	var o kind.Objection
	if s.supposing {
		return o
	}
	for i := range s.kind.Fields {
		f := &s.kind.Fields[i]
		if len(f.Type.Refers) == 0 || f.Key == s.kind.Parent || !u.Touches(f.Key) {
			continue
		}
		for _, item := range textsOf(s.values[f.Key]) {
			o = cmp.Or(o, s.lacksTargetOf(f, item, u))
		}
	}
	return cmp.Or(o, s.kind.Behavior.Preflight(s, u))
}

// lacksTargetOf judges what an item names. What the recipe declares is there by the time the node's turn comes.
func (s *situation) lacksTargetOf(f *kind.Field, item string, u kind.Upheaval) kind.Objection {
	if f.Type.Lacks != nil {
		return f.Type.Lacks(s, f.Key, item)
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
				"mend the name, or declare it")
		}
		others := kind.OtherUsers(s, found)
		if f.Exclusive && len(others) > 0 && (u.Anew || !slices.Contains(s.Live(f.Key).Items, item)) {
			return kind.Objection{Reason: "in-use",
				Message: fmt.Sprintf("%s: %s uses %s: name another", f.Key, kind.SomeOf(others), target.path)}
		}
	}
	return kind.Objection{}
}
