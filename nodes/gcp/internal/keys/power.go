package keys

import (
	"strings"

	"salmon/internal/decl"
	"salmon/nodes/gcp/internal/kind"
)

// A Power is whether a machine should run.
type Power string

const (
	PowerRunning Power = "running"
	PowerStopped Power = "stopped"
	PowerAny     Power = "any"
)

// PowerField is judged by its kind's own plan, which knows the states between on and off.
var PowerField = kind.Field{
	Key: "power", Type: powerType, Change: kind.Live, CreateDefault: string(PowerRunning), NoCreateFlag: true,
	Read:  func(kind.Observed) (kind.Value, error) { return kind.Value{}, nil },
	Same:  func(kind.Observed, kind.Value, kind.Value) bool { return true },
	Reset: kind.ResetElsewhere,
	Doc:   "Whether it should run; any leaves it as it is found. on and off work too.",
}

var powerType = func() kind.Type {
	t := kind.OneOf(string(PowerRunning), string(PowerStopped), string(PowerAny), "on", "off")
	return t.ParsedBy(func(_ kind.Declared, text string) (string, error) {
		switch strings.ToLower(text) {
		case "on", "true":
			return string(PowerRunning), nil
		case "off", "false", "terminated":
			return string(PowerStopped), nil
		}
		return decl.Choice(text, []string{string(PowerRunning), string(PowerStopped), string(PowerAny)})
	})
}()

// PowerOf is what the machine should be at this moment.
func PowerOf(o kind.Observed) Power {
	if declared := o.Value("power").Text(); declared != "" {
		return Power(declared)
	}
	if spans := hoursOf(o); len(spans) > 0 && !spans.At(o.Run().Now).Holds(o.Run().Now) {
		return PowerStopped
	}
	return PowerRunning
}

// PowerChange is the diff of a machine that has to be started or stopped.
func PowerChange(o kind.Observed, status string) kind.Change {
	return kind.Change{Field: o.Kind().Field("power"), Live: kind.One(strings.ToLower(status)),
		Declared: kind.One(string(PowerOf(o)))}
}
