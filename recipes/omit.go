package recipes

import (
	"errors"

	"salmon/nodes"
)

// omitted is the shape of ${{ omit }}. It stays in variables and items, so that a look-up can find it,
// and is taken out of a node's keys once they are filled in.
const omitted nodes.Shape = -1

var errNothingToOmit = errors.New("it is omit, which can only be the whole value of a key or of a list's item")

// without returns the value with no entry or item, at any depth, for which drop is true.
func without(v nodes.Value, drop func(nodes.Value) bool) nodes.Value {
	switch v.Shape {
	case nodes.Listed:
		items := make([]nodes.Value, 0, len(v.Items))
		for _, item := range v.Items {
			if !drop(item) {
				items = append(items, without(item, drop))
			}
		}
		v.Items = items
	case nodes.Mapped:
		keys := make(nodes.Keys, len(v.Keys))
		for name, entry := range v.Keys {
			if !drop(entry) {
				keys[name] = without(entry, drop)
			}
		}
		v.Keys = keys
	default:
	}
	return v
}

func isOmitted(v nodes.Value) bool { return v.Shape == omitted }

// filledKeys returns a node's keys filled in, but for those that are omitted.
func (f *filler) filledKeys(keys nodes.Keys, scope *copyScope) nodes.Keys {
	keys, changed := f.keys(keys, scope)
	if changed && f.omits {
		return without(nodes.Map(keys), isOmitted).Keys
	}
	return keys
}
