package driver

import (
	"maps"
	"slices"
	"strings"

	"salmon/internal/decl"
	"salmon/nodes"
	"salmon/nodes/gcp/internal/kind"
)

// CreateCall leaves a secret with CreateFlags of its own to the kind's Create.
func (s *situation) CreateCall(verb string, more ...string) kind.Call {
	var flags []string
	var secrets []kind.Secret
	for i := range s.kind.Fields {
		if f := &s.kind.Fields[i]; !f.Type.Secret {
			flags = append(flags, s.createFlags(f)...)
		} else if v := s.secretOf(f); f.CreateFlags == nil && len(v.Items)+len(v.Pairs) > 0 {
			secrets = append(secrets, f.Secret(v))
		}
	}
	call := s.Call(verb, slices.Concat(flags, more, s.extraArgs)...)
	call.Secrets = secrets
	return call
}

// secretOf includes what waits for an output, so that a plan can name its keys.
func (s *situation) secretOf(f *kind.Field) kind.Value {
	pending, waits := s.deferred[f.Key]
	if !waits {
		return s.values[f.Key]
	}
	if f.Type.Form != nodes.FormMap {
		return kind.One(kind.KnownAfterUp)
	}
	pairs := map[string]string{}
	maps.Copy(pairs, s.values[f.Key].Pairs)
	for name, entry := range pending.Keys {
		if entry.Shape == nodes.Scalar {
			pairs[name] = entry.String()
		}
	}
	return kind.Value{Pairs: pairs}
}

func (s *situation) CreateFlags(keys ...string) (flags []string) {
	for _, key := range keys {
		if f := s.kind.Field(key); !f.Type.Secret {
			flags = append(flags, s.createFlags(f)...)
		}
	}
	return flags
}

func (s *situation) createFlags(f *kind.Field) []string {
	v, declared := s.values[f.Key]
	if pending, ok := s.deferred[f.Key]; ok {
		// The engine runs no step of a node that lacks an input: this is for show.
		return []string{f.FlagName() + "=" + showPending(pending)}
	}
	switch {
	case f == markField(s.kind):
		v = s.withMark(kind.Change{Field: f, Declared: v}, true)
	case f.Change == kind.Option || f.Key == s.kind.Parent, !declared && f.Initial == "":
		return nil
	case !declared:
		v = kind.One(f.Initial)
	}
	if f.CreateFlags != nil {
		return f.CreateFlags(s, v)
	}
	if len(v.Items)+len(v.Pairs) == 0 ||
		f.Type.Form == nodes.FormBoolean && v.Text() == "false" && f.Absent == "false" {
		return nil
	}
	return f.Flags(s.node, v)
}

func showPending(v nodes.Value) string {
	var parts []string
	for _, item := range v.Items {
		parts = append(parts, showPending(item))
	}
	for _, key := range decl.Names(v.Keys) {
		parts = append(parts, key+"="+showPending(v.Keys[key]))
	}
	return v.String() + strings.Join(parts, ",")
}
