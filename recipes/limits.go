package recipes

import (
	"fmt"

	"salmon/nodes"
)

const (
	maxBytes = 16 << 20
	maxDepth = 64
	// maxIncludes counts a file as often as it is included.
	maxIncludes = 10_000
	// maxWeight limits the size to which aliases, variables and copies can expand a short recipe.
	maxWeight = 512 << 20
	// valueWeight is about what a value takes in memory, without its text.
	valueWeight = 128
)

var (
	errTooLarge = fmt.Errorf("it is larger than %d MiB, the most that salmon reads", maxBytes>>20)
	errTooDeep  = fmt.Errorf("it nests more than %d levels deep: flatten it", maxDepth)
	errTooHeavy = fmt.Errorf("the recipe expands to more than %d MiB: "+
		"use fewer aliases or copies, or move long text to metadata-from-file", maxWeight>>20)
)

// weigh returns the size that a value would have if no part of it were shared.
func weigh(v nodes.Value) int {
	weight := valueWeight + weighParts(v.Parts)
	for _, item := range v.Items {
		weight += weigh(item)
	}
	for name, entry := range v.Keys {
		weight += len(name) + weigh(entry)
	}
	return weight
}

func weighParts(parts []nodes.Part) (weight int) {
	for _, part := range parts {
		weight += len(part.Text)
		if isOutput(part) {
			weight += valueWeight + len(part.Output.Node) + len(part.Output.Name)
		}
	}
	return weight
}

// height returns how many levels a value has.
func height(v nodes.Value) int {
	below := 0
	for _, item := range v.Items {
		below = max(below, height(item))
	}
	for _, entry := range v.Keys {
		below = max(below, height(entry))
	}
	return below + 1
}
