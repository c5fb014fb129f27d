package gcp

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes"
)

const knownAfterUp = "(known after up)"

// A change is one key that is not as declared. Of a map, declared holds only the entries that differ.
type change struct {
	field          *field
	live, declared value
	// whyFixed says why it needs a replacement, if its class does not.
	whyFixed string
}

type changes []change

func (c change) class() class {
	if c.whyFixed != "" {
		return fixed
	}
	return c.field.change
}

func (cs changes) ofClass(wanted class) changes {
	return slices.DeleteFunc(slices.Clone(cs), func(c change) bool { return c.class() != wanted })
}

func (cs changes) ofKeys(keys ...string) changes {
	return slices.DeleteFunc(slices.Clone(cs), func(c change) bool { return !slices.Contains(keys, c.field.key) })
}

func (cs changes) without(keys ...string) changes {
	return slices.DeleteFunc(slices.Clone(cs), func(c change) bool { return slices.Contains(keys, c.field.key) })
}

func (cs changes) has(keys ...string) bool { return len(cs.ofKeys(keys...)) > 0 }

// compare returns the declared keys that the resource does not match, in the order of its table.
func (s *situation) compare() (all changes) {
	for i := range s.kind.fields {
		f := &s.kind.fields[i]
		declared, managed := s.values[f.key]
		_, pending := s.pending[f.key]
		isMap := f.value.form == nodes.FormMap
		if f.change == option || f.change == atCreate || f.key == s.kind.parent || pending && !isMap || !managed && f.key != s.kind.mark.key {
			continue
		}
		c := change{field: f, live: s.liveValue(f.key), declared: declared}
		if f.key == s.kind.mark.key {
			c.declared = s.withMark(c, managed)
		}
		if isMap {
			c.declared = unmet(c.live, c.declared)
		}
		if c.holds(s) {
			continue
		}
		if f.whyFixed != nil {
			c.whyFixed = f.whyFixed(s, c)
		}
		all = append(all, c)
	}
	return all
}

func (c change) holds(s *situation) bool {
	switch {
	case c.field.same != nil:
		return c.field.same(s, c.live, c.declared)
	case c.field.value.form == nodes.FormMap:
		return c.declared.empty()
	}
	return sameItems(s, c.live, c.declared)
}

func sameItems(s *situation, live, declared value) bool {
	return slices.Equal(live.items, declared.items) || includes(s, live, declared) && includes(s, declared, live)
}

// unmet returns the entries of a declared map that the live one does not match.
func unmet(live, declared value) (rest value) {
	for key, wanted := range declared.pairs {
		if has, ok := live.pairs[key]; !ok || has != wanted {
			if rest.pairs == nil {
				rest.pairs = map[string]string{}
			}
			rest.pairs[key] = wanted
		}
	}
	for _, key := range declared.unset {
		if _, ok := live.pairs[key]; ok {
			rest.unset = append(rest.unset, key)
		}
	}
	return rest
}

// includes is the same of a list to which GCP or people may add.
func includes(_ *situation, live, declared value) bool { return len(declared.minus(live)) == 0 }

func (s *situation) diffs(cs changes) (diffs []engine.Diff) {
	for _, c := range cs {
		t := &c.field.value
		if t.form != nodes.FormMap {
			show := func(v value) string { return cmp.Or(strings.Join(t.shown(s.node, v), ","), "(none)") }
			diffs = append(diffs, engine.Diff{Key: c.field.key, Live: show(c.live), Declared: show(c.declared)})
			continue
		}
		for _, key := range append(c.declared.keys(), c.declared.unset...) {
			diffs = append(diffs, engine.Diff{Key: c.field.key + "." + key,
				Live: t.showEntry(c.live, key, "(another value)"), Declared: t.showEntry(c.declared, key, "(hidden)")})
		}
	}
	return diffs
}

func (t *valueType) showEntry(v value, key, hidden string) string {
	switch text, ok := v.pairs[key]; {
	case !ok:
		return "(none)"
	case t.secret:
		return hidden
	default:
		return cmp.Or(text, `""`)
	}
}

// pendingDiffs shows the keys, and the entries of maps, that wait for an output.
func (s *situation) pendingDiffs() (diffs []engine.Diff) {
	for _, key := range decl.Names(s.pending) {
		f := s.kind.field(key)
		var live value
		if s.live.Exists() && f.change != option && f.change != atCreate {
			live = s.liveValue(key)
		}
		if f.value.form != nodes.FormMap || s.pending[key].Shape != nodes.Mapped {
			diffs = append(diffs, engine.Diff{Key: key, Live: cmp.Or(strings.Join(f.value.shown(s.node, live), ","), "(none)"), Declared: knownAfterUp})
			continue
		}
		for _, name := range decl.Names(s.pending[key].Keys) {
			if len(decl.Inputs(s.pending[key].Keys[name])) > 0 {
				diffs = append(diffs, engine.Diff{Key: key + "." + name, Live: f.value.showEntry(live, name, "(hidden)"), Declared: knownAfterUp})
			}
		}
	}
	return diffs
}

func (cs changes) reasons() (reasons []engine.Reason) {
	for _, c := range cs {
		if reason := cmp.Or(c.field.reason, engine.Reason(c.field.key+"-differs")); !slices.Contains(reasons, reason) {
			reasons = append(reasons, reason)
		}
	}
	return reasons
}

// describe gives the live and the declared value of each change, in one clause.
func (s *situation) describe(cs changes) string { return describeDiffs(s.diffs(cs)) }

func describeDiffs(diffs []engine.Diff) string {
	var clauses []string
	for _, d := range diffs {
		clauses = append(clauses, fmt.Sprintf("%s is %s, declared %s", d.Key, d.Live, d.Declared))
	}
	return sentence(clauses...)
}

// sentence joins the clauses that are not empty.
func sentence(clauses ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(clauses), func(clause string) bool { return clause == "" }), "; ")
}
