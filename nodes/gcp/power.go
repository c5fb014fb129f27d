package gcp

import (
	"strings"

	"salmon/internal/decl"
)

// A power is whether a machine should run.
type power string

const (
	powerRunning power = "running"
	powerStopped power = "stopped"
	powerAny     power = "any"
)

// powerField is judged by its kind's own plan, which knows the states between on and off.
var powerField = field{
	key: "power", value: powerType, change: live, initial: string(powerRunning), createFlags: noFlags,
	read: func(*situation) (value, error) { return value{}, nil },
	same: func(*situation, value, value) bool { return true },
	doc:  "Whether it should run; any leaves it as it is found. on and off work too.",
}

var powerType = func() valueType {
	t := oneOf(string(powerRunning), string(powerStopped), string(powerAny), "on", "off")
	t.parse = func(_ *node, text string) (string, error) {
		switch strings.ToLower(text) {
		case "on", "true":
			return string(powerRunning), nil
		case "off", "false", "terminated":
			return string(powerStopped), nil
		}
		return decl.Choice(text, []string{string(powerRunning), string(powerStopped), string(powerAny)})
	}
	return t
}()

func (n *node) power() power {
	if declared := n.text("power"); declared != "" {
		return power(declared)
	}
	return powerRunning
}

// powerChange is the diff of a machine that has to be started or stopped.
func (s *situation) powerChange(status string) change {
	return change{field: s.kind.field("power"), live: one(strings.ToLower(status)), declared: one(string(s.power()))}
}
