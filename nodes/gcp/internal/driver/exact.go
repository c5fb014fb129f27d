package driver

import (
	"cmp"
	"slices"

	"salmon/internal/decl"
	"salmon/nodes"
	"salmon/nodes/gcp/internal/kind"
)

// removesStrays reports whether an up removes the stray grants and entries of the resource.
func (s *situation) removesStrays() bool { return s.exact || s.Permitted(decl.Reviewed) }

// fillUndeclared gives the values of a resource that exists what exact, or a reviewed prune, takes the recipe to say.
func (s *situation) fillUndeclared() {
	if !s.removesStrays() || !s.mayChange() || s.kind.Owner.Rule != nil || isVersioned(s.kind) {
		return
	}
	n := s.editable()
	for i := range s.kind.Fields {
		f := &s.kind.Fields[i]
		if v, resets := s.resetOf(f); resets {
			n.values[f.Key] = v
		} else if strays := s.strayEntries(f); len(strays) > 0 {
			n.values[f.Key] = s.without(f, strays...)
		}
	}
	s.node = n
}

// resetOf returns GCP's default for a key that is left out, if exact is to put that back.
func (s *situation) resetOf(f *kind.Field) (kind.Value, bool) {
	if !s.exact || !isCompared(f) || f.Type.Form == nodes.FormMap || f.Key == s.kind.Parent || f.Key == s.kind.Qualifier ||
		!s.isLeftOut(f) {
		return kind.Value{}, false
	}
	// What import would not write is at its default, in whatever spelling.
	if live, err := s.exportField(f); err == nil && f.Reset == nil && (live.Empty() || isUsual(f, live)) {
		return kind.Value{}, false
	}
	if f.Reset != nil {
		return f.Reset(s)
	}
	usual := cmp.Or(f.Initial, f.Absent)
	return kind.One(usual), usual != ""
}

// isLeftOut reports whether the recipe says nothing of a key: not by itself, by its flag, or under ignore.
func (s *situation) isLeftOut(f *kind.Field) bool {
	return !s.Has(f.Key) && !s.Ignores(f.Key) && !slices.ContainsFunc(s.extraArgs, func(arg string) bool {
		return slices.Contains(flagNamesOf(f), plainFlagName(arg))
	})
}
