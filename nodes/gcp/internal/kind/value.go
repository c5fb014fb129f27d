package kind

import (
	"maps"
	"slices"
	"strings"

	"salmon/nodes"
)

// A Value is a key's value in normalised form, whether it was declared or read.
type Value struct {
	// Items is a scalar, a sorted set, or a list.
	Items []string
	// Pairs is a map, and Unset the keys that it must not have.
	Pairs map[string]string
	Unset []string
	// Pending is the key as it is written, if it takes an output that is not known yet. The rest is then partial.
	Pending *nodes.Value
	// Unknown names the parts of a live value that its type cannot hold. The driver refuses to write over those.
	Unknown []string
}

// One returns a scalar. "" gives the empty value.
func One(text string) Value {
	if text == "" {
		return Value{}
	}
	return Value{Items: []string{text}}
}

func Set(items ...string) Value {
	return Value{Items: slices.Compact(slices.Sorted(slices.Values(items)))}
}

func (v Value) Text() string { return strings.Join(v.Items, ",") }

func (v Value) Empty() bool { return len(v.Items)+len(v.Pairs)+len(v.Unset) == 0 }

func (v Value) Equal(other Value) bool {
	return slices.Equal(v.Items, other.Items) && maps.Equal(v.Pairs, other.Pairs) && slices.Equal(v.Unset, other.Unset)
}

// Minus returns the items that other lacks.
func (v Value) Minus(other Value) []string {
	held := func(item string) bool { return slices.Contains(other.Items, item) }
	return slices.DeleteFunc(slices.Clone(v.Items), held)
}

func (v Value) Keys() []string { return slices.Sorted(maps.Keys(v.Pairs)) }

// IsOn reports whether it is something other than false, none or empty.
func (v Value) IsOn() bool { return !v.Empty() && v.Text() != "false" && v.Text() != None }

func (v Value) IsTrue() bool { return v.Text() == "true" }

// Waits reports whether the key takes an output that is not known yet.
func (v Value) Waits() bool { return v.Pending != nil }
