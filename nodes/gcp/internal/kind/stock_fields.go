package kind

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/nodes"
)

// LabelsField is the labels of a kind whose update takes --update-labels and --remove-labels.
var LabelsField = Field{
	Key: "labels", Path: "labels", Type: Labels, Change: Live, Doc: "Labels. Others than these stay; null removes one.",
	UpdateFlags: func(_ Observed, c Change) []string {
		return append(OptionalFlag("--update-labels", JoinPairs(c.Declared.Pairs)),
			OptionalFlag("--remove-labels", strings.Join(c.Declared.Unset, ","))...)
	},
}

// AtUpdate makes updateFlags of createFlags.
func AtUpdate(flags func(Observed, Value) []string) func(Observed, Change) []string {
	return func(o Observed, c Change) []string { return flags(o, c.Declared) }
}

// FlagsOrNone spells a key whose value may be none, for which it gives the flags off.
func FlagsOrNone(flag string, off ...string) func(Observed, Value) []string {
	return func(_ Observed, v Value) []string {
		if v.Text() == None {
			return off
		}
		return []string{flag + "=" + v.Text()}
	}
}

// WithoutKeys is the export of a map to which Google adds keys with these prefixes.
func WithoutKeys(prefixes ...string) func(Observed, Value) Value {
	return func(_ Observed, v Value) Value {
		v.Pairs = maps.Clone(v.Pairs)
		maps.DeleteFunc(v.Pairs, func(key, _ string) bool {
			return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
		})
		return v
	}
}

// ByHand is the WhyFixed of a key that has no flag in any update, and that gcloud changes only from a whole file.
func ByHand(how string) func(Observed, Change) string {
	return func(Observed, Change) string { return "salmon does not change that in place, but " + how }
}

// NoFlags is the createFlags of a key that the kind's own steps take care of.
func NoFlags(Observed, Value) []string { return nil }

// DescriptionField holds the mark of a kind whose create takes no labels.
func DescriptionField(change Class) Field {
	return Field{Key: "description", Path: "description", Type: FreeText, Change: change, Reset: ResetTo(),
		Doc: "Free text. The ownership mark is added at its end."}
}

// TrueAt reads a switch that is on if any of the paths is true. Unlike absent, it lets import write
// false, which matters where the switch is created on.
func TrueAt(paths ...string) func(Observed) (Value, error) {
	return func(o Observed) (Value, error) {
		on := false
		for _, path := range paths {
			found := o.Get(path)
			if found.Type != gjson.Null && !found.IsBool() {
				return Value{}, errors.New("it is neither true nor false")
			}
			on = on || found.Bool()
		}
		return One(strconv.FormatBool(on)), nil
	}
}

// WhenTrue converts a flag such as no-address into the value that says the same.
func WhenTrue(meaning nodes.Value) func(nodes.Value) (nodes.Value, error) {
	return func(v nodes.Value) (nodes.Value, error) {
		on, err := Boolean.ParseValue(nil, v)
		if err != nil || on.Text() != "true" {
			return nodes.Value{}, err
		}
		return meaning, nil
	}
}

// OnlyGrows is the whyNot of a size.
func OnlyGrows(_ Observed, c Change) string {
	if c.Declared.Number() < c.Live.Number() {
		return "a disk cannot shrink: declare the live size"
	}
	return ""
}

// Added marks fields that are newer than their kind's first release.
func Added(fields ...Field) []Field {
	for i := range fields {
		fields[i].Added = true
	}
	return fields
}

// AddedTo is Added for all fields but those of some keys.
func AddedTo(first []string, fields []Field) []Field {
	for i := range fields {
		fields[i].Added = !slices.Contains(first, fields[i].Key)
	}
	return fields
}

// NotExported is the Export of a key that another says as well.
func NotExported(Observed, Value) Value { return Value{} }

// Restated is the UpdateFlags of keys that gcloud takes only together: all of them, as declared or else as they are.
func Restated(keys ...string) func(Observed, Change) []string {
	return func(o Observed, _ Change) (flags []string) {
		for _, key := range keys {
			if v := Expected(o, key); !v.Empty() {
				flags = append(flags, o.Kind().Field(key).Flags(o, v)...)
			}
		}
		return flags
	}
}
