package kind

import (
	"cmp"
	"maps"
	"slices"

	"salmon/engine"
	"salmon/nodes"
)

// KnownAfterUp is shown for a value that waits for an output.
const KnownAfterUp = "(known after up)"

// A Change is one key that is not as declared. For a map, Declared holds only the entries that differ.
type Change struct {
	Field          *Field
	Live, Declared Value
	Obstacle
}

// An Obstacle keeps a change from being made the way its key's class says. The zero value is no obstacle.
type Obstacle struct {
	// Forbid says why the change is refused.
	Forbid string
	// Replace says why the change requires a replacement.
	Replace string
	// InPlace is a gcloud command that would change this fixed key in place, but that salmon does not run. Such a
	// change alone never causes a replacement.
	InPlace string
}

type Changes []Change

func (c Change) Class() Class {
	if c.Replace != "" {
		return Fixed
	}
	return c.Field.Change
}

func (cs Changes) OfClass(wanted Class) Changes {
	return slices.DeleteFunc(slices.Clone(cs), func(c Change) bool { return c.Class() != wanted })
}

func (cs Changes) OfKeys(keys ...string) Changes {
	return slices.DeleteFunc(slices.Clone(cs), func(c Change) bool { return !slices.Contains(keys, c.Field.Key) })
}

func (cs Changes) Without(keys ...string) Changes {
	return slices.DeleteFunc(slices.Clone(cs), func(c Change) bool { return slices.Contains(keys, c.Field.Key) })
}

func (cs Changes) Has(keys ...string) bool { return len(cs.OfKeys(keys...)) > 0 }

func (c Change) Holds(o Observed) bool {
	switch {
	case c.Field.Same != nil:
		return c.Field.Same(o, c.Live, c.Declared)
	case c.Field.Type.Form == nodes.FormMap:
		return c.Declared.Empty()
	}
	if c.Field.Type.Ordered {
		return slices.Equal(c.Live.Items, c.Declared.Items)
	}
	return SameItems(o, c.Live, c.Declared)
}

func SameItems(o Observed, live, declared Value) bool {
	return slices.Equal(live.Items, declared.Items) || Includes(o, live, declared) && Includes(o, declared, live)
}

// Includes is the [Field.Same] of a list to which GCP or people may add.
func Includes(_ Observed, live, declared Value) bool { return len(declared.Minus(live)) == 0 }

func (cs Changes) Reasons() (reasons []engine.Reason) {
	for _, c := range cs {
		if reason := cmp.Or(c.Field.Reason, engine.Reason(c.Field.Key+"-differs")); !slices.Contains(reasons, reason) {
			reasons = append(reasons, reason)
		}
	}
	return reasons
}

// Applied returns the whole map that a change leads to, for the flags that replace a map.
func Applied(live map[string]string, c Change) string {
	c.Live.Pairs = live
	return JoinPairs(c.Applied())
}

// Applied returns the live map with the change made.
func (c Change) Applied() map[string]string {
	pairs := map[string]string{}
	maps.Copy(pairs, c.Live.Pairs)
	maps.Copy(pairs, c.Declared.Pairs)
	for _, key := range c.Declared.Unset {
		delete(pairs, key)
	}
	return pairs
}
