package kind

import (
	"reflect"
)

// A Reset gives the value that a resource has if it is created without a key. False leaves the key as it is.
// It sees the keys before its own in the table as they will be reset.
type Reset func(Observed) (Value, bool)

// NotReset is the Reset of a key that guards data, that cannot go back, or whose value GCP chooses.
func NotReset(Observed) (Value, bool) { return Value{}, false }

// ResetElsewhere is the Reset of a key that another key displaces or takes along, or that the kind's plan sees to.
func ResetElsewhere(Observed) (Value, bool) { return Value{}, false }

// ResetTo is the Reset of a key whose default is always the same. With no item, that is none.
func ResetTo(items ...string) Reset {
	return func(Observed) (Value, bool) { return Set(items...), true }
}

// ResetToName is the Reset of a key whose default is the resource's own name.
func ResetToName(o Observed) (Value, bool) { return One(o.Name()), true }

// If leaves the key as it is unless the condition holds.
func (r Reset) If(holds func(Observed) bool) Reset {
	return func(o Observed) (Value, bool) {
		if !holds(o) {
			return Value{}, false
		}
		return r(o)
	}
}

// While is for a key that counts only while a switch is on.
func (r Reset) While(key string) Reset {
	return r.If(func(o Observed) bool { return Expected(o, key).Text() == "true" })
}

// Unless is for a key that follows from others, if the recipe has any of those.
func (r Reset) Unless(keys ...string) Reset {
	return r.If(func(o Observed) bool { return o.LeavesOut(keys...) })
}

// IsNotReset reports whether the key's Reset is [NotReset].
func (f *Field) IsNotReset() bool {
	return reflect.ValueOf(f.Reset).Pointer() == reflect.ValueOf(NotReset).Pointer()
}

// An Heir is the behavior of a kind whose resources can take their settings from another, in place of the defaults.
type Heir interface {
	// Inherits reports whether this one does. None of its keys is reset then.
	Inherits(Observed) bool
}
