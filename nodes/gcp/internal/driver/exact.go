package driver

import (
	"cmp"
	"slices"
	"strings"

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
	resets := s.exact && !s.inherits()
	madeSo := resets && s.isMadeAsDeclared()
	s.node = s.editable()
	for i := range s.kind.Fields {
		f := &s.kind.Fields[i]
		if resets && (!madeSo || !isImmutable(f)) {
			if v, differs := s.resetOf(f); differs {
				s.values[f.Key] = v
			}
		}
		if strays := s.strayEntries(f); len(strays) > 0 {
			s.values[f.Key] = s.without(f, strays...)
		}
	}
}

func (s *situation) inherits() bool {
	heir, is := s.kind.Behavior.(kind.Heir)
	return is && heir.Inherits(s)
}

// isMadeAsDeclared reports whether the resource was created with no fixed key that the recipe has since lost.
// What it has in the others is then GCP's default, whatever the table says: a project may have defaults of its own.
func (s *situation) isMadeAsDeclared() bool {
	made := s.Claim().Made
	if s.kind.Owner.Mark == nil || made == "" {
		return false
	}
	_, declared := s.asCreated().hashesOfKeys()
	return made == kind.None || len(kind.Set(splitHashes(made, hashLength)...).Minus(kind.Set(declared...))) == 0
}

// isImmutable reports whether not even a person can change a key.
func isImmutable(f *kind.Field) bool {
	return f.Change == kind.Fixed && f.InPlace == nil && f.WhyFixed == nil
}

// isResettable reports whether a key is one that a recipe may leave out, and that exact then asks the table about.
func isResettable(k *kind.Kind, f *kind.Field) bool {
	return isCompared(f) && !f.Required && !f.Implied && f.Type.Form != nodes.FormMap && f.Key != k.Parent &&
		f.Key != k.Qualifier && k.Owner.Rule == nil && !isVersioned(k)
}

// resetOf returns GCP's default for a key that is left out, if the resource has another value.
func (s *situation) resetOf(f *kind.Field) (kind.Value, bool) {
	if !isResettable(s.kind, f) || !s.isLeftOut(f) {
		return kind.Value{}, false
	}
	v := kind.One(cmp.Or(f.Initial, f.Absent))
	known := !v.Empty()
	if f.Reset != nil {
		v, known = f.Reset(s)
	}
	if !known {
		return v, false
	}
	// What import would not write is at the usual default, in whatever spelling.
	if written, err := s.exportField(f); err == nil && written.Empty() && (f.Reset == nil || v.Empty()) {
		return v, false
	}
	// Only a list can be empty by choice. Any other key with no value does not apply to the resource.
	live := s.Live(f.Key)
	return v, (!live.Empty() || f.Type.Form == nodes.FormList) && !live.Equal(v) &&
		!kind.Change{Field: f, Live: live, Declared: v}.Holds(s)
}

// exactNote names the keys of a kind that exact does not reset.
func exactNote(k *kind.Kind) string {
	var left []string
	for i := range k.Fields {
		if f := &k.Fields[i]; isResettable(k, f) && f.IsNotReset() {
			left = append(left, f.Key)
		}
	}
	if len(left) == 0 {
		return ""
	}
	return "exact does not reset " + strings.Join(left, ", ") + "."
}

func (s *situation) LeavesOut(keys ...string) bool {
	written := s.beside(cmp.Or(s.asDeclared, s.node))
	return !slices.ContainsFunc(keys, func(key string) bool {
		return !written.isLeftOut(cmp.Or(s.kind.Field(key), &kind.Field{Key: key}))
	})
}

// isLeftOut reports whether the recipe says nothing of a key: not by itself, by its flag, or under ignore.
func (s *situation) isLeftOut(f *kind.Field) bool {
	return !s.Has(f.Key) && !s.Ignores(f.Key) && !slices.ContainsFunc(s.extraArgs, func(arg string) bool {
		return slices.Contains(flagNamesOf(f), plainFlagName(arg))
	})
}
