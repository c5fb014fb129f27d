package recipes

import (
	"fmt"

	"salmon/nodes"
)

const (
	mostBytes = 16 << 20
	mostDepth = 64
	// mostIncludes counts a file as often as it is included.
	mostIncludes = 10_000
	// mostWeight bounds what aliases, variables and copies can make of a short recipe.
	mostWeight = 512 << 20
	// valueWeight is about what a value takes in memory, without its text.
	valueWeight = 128
)

var (
	errTooLarge = fmt.Errorf("it is larger than %d MiB, the most that salmon reads", mostBytes>>20)
	errTooDeep  = fmt.Errorf("it nests more than %d levels deep: flatten it", mostDepth)
	errTooHeavy = fmt.Errorf("the recipe expands to more than %d MiB: "+
		"use fewer aliases or copies, or move long text to metadata-from-file", mostWeight>>20)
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
