// Package decl reads the parts of a declaration that all kinds share.
package decl

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"salmon/internal/suggest"
	"salmon/nodes"
)

// Fold returns the same for machine-type, machine_type, machineType and Machine-Type.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r == '_' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

// A Report collects the problems of one node.
type Report struct {
	// Subject heads each message, as in "instance/web-1".
	Subject string
	// Pos serves the problems that have no position of their own.
	Pos      nodes.Pos
	Problems nodes.Problems
}

// Addf adds a problem.
func (r *Report) Addf(pos nodes.Pos, format string, args ...any) {
	r.Problems = append(r.Problems,
		nodes.Problem{Pos: cmp.Or(pos, r.Pos), Message: r.Subject + ": " + fmt.Sprintf(format, args...)})
}

// Check adds err, if there is one, as a problem with a key's value, and reports whether there was none.
func (r *Report) Check(key string, v nodes.Value, err error) bool {
	if err == nil {
		return true
	}
	pos := cmp.Or(v.Pos, v.KeyPos)
	if inner, ok := errors.AsType[placed](err); ok {
		pos = cmp.Or(inner.pos, pos)
	}
	r.Addf(pos, "%s: %v", key, err)
	return false
}

type placed struct {
	error
	pos nodes.Pos
}

// At ties an error to an item of a list or a map, so that a problem points there.
func At(v nodes.Value, err error) error {
	if _, tied := errors.AsType[placed](err); err == nil || tied {
		return err
	}
	return placed{err, cmp.Or(v.Pos, v.KeyPos)}
}

// Names returns the keys in the order in which they were written.
func Names(keys nodes.Keys) []string {
	return slices.SortedFunc(maps.Keys(keys), func(a, b string) int {
		p, q := keys[a].KeyPos, keys[b].KeyPos
		return cmp.Or(p.Line-q.Line, p.Column-q.Column, strings.Compare(a, b))
	})
}

// A Vocabulary knows the proper spelling of some keys.
type Vocabulary struct {
	names  []string
	proper map[string]string
}

// NewVocabulary returns the vocabulary of the names.
func NewVocabulary(names ...string) Vocabulary {
	v := Vocabulary{names: names, proper: make(map[string]string, len(names))}
	for _, name := range names {
		v.proper[Fold(name)] = name
	}
	return v
}

// Knows reports whether a key is one of the names, in any spelling.
func (v Vocabulary) Knows(typed string) bool { return v.proper[Fold(typed)] != "" }

// Spell returns the keys under their proper names. It reports those that are unknown, with help, or given twice.
func (v Vocabulary) Spell(keys nodes.Keys, help string, r *Report) nodes.Keys {
	spelled := make(nodes.Keys, len(keys))
	for _, typed := range Names(keys) {
		value := keys[typed]
		name, known := v.proper[Fold(typed)]
		_, twice := spelled[name]
		switch {
		case !known:
			r.Addf(value.KeyPos, "unknown key %q: %s", typed, suggest.Or(typed, v.names, help))
		case twice:
			r.Addf(value.KeyPos, "%q is the key %s again: keep one", typed, name)
		default:
			spelled[name] = value
		}
	}
	return spelled
}
