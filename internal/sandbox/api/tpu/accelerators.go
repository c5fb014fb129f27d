package tpu

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"salmon/internal/sandbox/rpc"
)

type Accelerator struct {
	Type     string `json:"type,omitempty"`
	Topology string `json:"topology,omitempty"`
}

// A generation is a generation of TPU. An accelerator type is its prefix and a number of cores.
type generation struct {
	name         string
	prefix       string
	coresPerChip int
	dimensions   int
	// oneHost is the most chips that a lone worker has. In a pod each has four.
	oneHost int
}

var generations = []generation{
	{"V2", "v2", 2, 2, 4},
	{"V3", "v3", 2, 2, 4},
	{"V4", "v4", 2, 3, 4},
	{"V5LITE_POD", "v5litepod", 1, 2, 8},
	{"V5P", "v5p", 2, 3, 4},
	{"V6E", "v6e", 1, 2, 8},
	{"V6EA", "v6ea", 1, 2, 8},
	{"TPU7X", "tpu7x", 2, 3, 4},
}

const maxTPUChips = 8960

// A podSlice is the hardware of one node.
type podSlice struct {
	family   generation
	chips    int
	topology string
}

func (t podSlice) acceleratorType() string {
	return fmt.Sprintf("%s-%d", t.family.prefix, t.chips*t.family.coresPerChip)
}

func (t podSlice) workers() int {
	if t.chips <= t.family.oneHost {
		return 1
	}
	return t.chips / 4
}

// slice gives the hardware that a node asks for, in either of the two ways.
func (n *Node) slice() (podSlice, error) {
	switch {
	case n.AcceleratorType != "" && n.AcceleratorConfig.Topology != "":
		return podSlice{}, rpc.InvalidArgument("Only one of accelerator_type and accelerator_config can be specified.")
	case n.AcceleratorType != "":
		return sliceOfType(n.AcceleratorType)
	default:
		return sliceOfTopology(n.AcceleratorConfig)
	}
}

func sliceOfType(acceleratorType string) (podSlice, error) {
	prefix, count, _ := strings.Cut(acceleratorType, "-")
	cores, _ := strconv.Atoi(count)
	if i := slices.IndexFunc(generations, func(f generation) bool { return f.prefix == prefix }); i >= 0 {
		family := generations[i]
		slice, err := sliceOfTopology(Accelerator{family.name, family.usualTopology(cores / family.coresPerChip)})
		if err == nil && slice.acceleratorType() == acceleratorType {
			return slice, nil
		}
	}
	return podSlice{}, rpc.InvalidArgument("Accelerator type %q is not supported.", acceleratorType)
}

// usualTopology doubles each side in turn, as in 2x2x1, 2x2x2, 2x2x4, 2x4x4.
func (f generation) usualTopology(chips int) string {
	sides := slices.Repeat([]int{1}, f.dimensions)
	for i := 0; chips > 1; i, chips = i+1, chips/2 {
		sides[i%f.dimensions] *= 2
	}
	if sides[f.dimensions-1] > 1 {
		slices.Sort(sides)
	}
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(sides), "[]"), " ", "x")
}

func sliceOfTopology(config Accelerator) (podSlice, error) {
	unsupported := rpc.InvalidArgument("Accelerator type %q with topology %q is not supported.", config.Type,
		config.Topology)
	i := slices.IndexFunc(generations, func(f generation) bool { return f.name == config.Type })
	sides := strings.Split(config.Topology, "x")
	if i < 0 || len(sides) != generations[i].dimensions {
		return podSlice{}, unsupported
	}
	slice := podSlice{generations[i], 1, config.Topology}
	for _, side := range sides {
		length, err := strconv.Atoi(side)
		if err != nil || length < 1 || length > maxTPUChips/slice.chips {
			return podSlice{}, unsupported
		}
		slice.chips *= length
	}
	if loneChip := slice.chips == 1 && slice.family.coresPerChip == 1; slice.chips%4 != 0 && !loneChip {
		return podSlice{}, unsupported
	}
	return slice, nil
}
