package kind

import (
	"fmt"
	"slices"
	"strings"

	"salmon/nodes"
)

// A Rule checks a node's keys against each other, and may first set those that follow from others. It runs again once
// outputs are filled in.
type Rule func(Values) []FieldError

// Together reports a node that has some of the keys and not all.
func Together(d Declared, keys ...string) []FieldError {
	lacking := slices.DeleteFunc(slices.Clone(keys), d.Has)
	if i := slices.IndexFunc(keys, d.Has); i >= 0 && len(lacking) > 0 {
		return []FieldError{{keys[i], keys[i] + " does not work alone: add " + strings.Join(lacking, " and ")}}
	}
	return nil
}

// Exclusive reports a node that has more than one of the keys. A switch counts only if it is on.
func Exclusive(d Declared, keys ...string) []FieldError {
	given := slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
		return !d.Has(key) || d.Kind().Field(key).Type.Form == nodes.FormBoolean && !d.Value(key).IsTrue()
	})
	if len(given) > 1 {
		return []FieldError{{given[1], fmt.Sprintf("%s and %s exclude each other: keep one", given[0], given[1])}}
	}
	return nil
}

// SameProject reports a reference that leaves the node's project, where GCP does not allow that.
func SameProject(d Declared, key string) []FieldError {
	if target := RefersTo(d, key); target != nil && target.Place().Project != d.Place().Project &&
		!IsProjectNumber(target.Place().Project) {
		return Invalid(key, fmt.Sprintf("%s: %s is in another project: set project: %s on this node",
			key, target.Path(), target.Place().Project))
	}
	return nil
}

// SameRegion reports a reference to something global from a regional node, or the reverse, or to another region.
func SameRegion(d Declared, keys ...string) (errs []FieldError) {
	scope := func(d Declared) string {
		if d.Place().Region == "" {
			return "global"
		}
		return "in " + d.Place().Region
	}
	for _, key := range keys {
		t := d.Kind().Field(key).Type
		for _, item := range d.Value(key).Items {
			for _, path := range t.Names(d, item) {
				if target := t.Target(d.Stack(), path); target != nil && scope(target) != scope(d) {
					errs = append(errs, FieldError{key, fmt.Sprintf(
						"%s: %s is %s, and this node is %s: give both the same region, or make both global",
						key, target.Name(), scope(target), scope(d))})
				}
			}
		}
	}
	return errs
}

// IsSet reports whether a key is declared to be on, or may be once its outputs are known.
func IsSet(d Declared, key string) bool {
	return d.Value(key).Waits() || d.Value(key).IsOn()
}

// Needs reports a key that is set without the one that it depends on.
func Needs(d Declared, key, needed string) []FieldError {
	if !IsSet(d, key) || IsSet(d, needed) {
		return nil
	}
	if d.Kind().Field(needed).Type.Form == nodes.FormBoolean {
		needed += ": true"
	}
	return []FieldError{{key, key + " does not work alone: add " + needed}}
}

// AtMost reports a duration that is longer than a declared limit. If the key is left out, its default is checked.
func AtMost(d Declared, key, limit string) []FieldError {
	v := d.Value(key)
	if !d.Has(key) {
		v = One(d.Kind().Field(key).ServerDefault)
	}
	if d.Value(limit).Duration() == 0 || v.Duration() <= d.Value(limit).Duration() {
		return nil
	}
	return []FieldError{{limit, fmt.Sprintf("%s cannot be shorter than %s, which is %s: change one of them",
		limit, key, v.Text())}}
}

// Invalid reports one key.
func Invalid(key, message string) []FieldError { return []FieldError{{key, message}} }

// A FieldError is a broken rule across a node's keys, reported at one of them.
type FieldError struct{ Key, Message string }
