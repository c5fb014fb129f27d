package compute

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"salmon/nodes/gcp/internal/kind"
)

const (
	scalingPolicy = "autoscaler.autoscalingPolicy"
	maxReplicas   = "max-num-replicas"
)

var scalingKeys = []string{maxReplicas, "min-num-replicas", "target-cpu-utilization", "cool-down-period", "mode"}

// scalingField is one of the keys that one call sets together.
func scalingField(f kind.Field, usual string) kind.Field {
	f.NoCreateFlag, f.Reset = true, kind.ResetTo(usual).If(isAutoscaled)
	f.Update = func(o kind.Observed, _ kind.Change) []kind.Call {
		switch {
		case o.Changes().OfKeys(scalingKeys...)[0].Field.Key != f.Key:
			return nil
		case isAutoscaled(o):
			return []kind.Call{setAutoscaling(o)}
		}
		return []kind.Call{o.Call("stop-autoscaling")}
	}
	return f
}

func isAutoscaled(o kind.Observed) bool {
	return cmp.Or(kind.Expected(o, maxReplicas).Text(), kind.None) != kind.None
}

func doesNotScale(o kind.Observed) kind.Refusal {
	if !o.Has(maxReplicas) || o.Has("mode") || o.Live("mode").Text() != "off" {
		return kind.Refusal{}
	}
	return kind.Refusal{Reason: kind.SwitchedOff,
		Message: "its autoscaler has mode: off: declare that if it is meant, or mode: on to undo it"}
}

// setAutoscaling sends the live settings too, since gcloud builds the policy from scratch.
func setAutoscaling(o kind.Observed) kind.Call {
	return o.Call("set-autoscaling", kind.ExpectedFlags(o, scalingKeys...)...)
}

// whyScalingCannotChange names the live settings that set-autoscaling would drop.
func whyScalingCannotChange(o kind.Observed, all kind.Changes) string {
	if !all.Has(scalingKeys...) || !isAutoscaled(o) {
		return ""
	}
	known := []string{"maxNumReplicas", "minNumReplicas", "cpuUtilization", "coolDownPeriodSec", "mode"}
	others := kind.Set(kind.TextsAt(o.Get(scalingPolicy), "@keys")...).Minus(kind.Set(append(known, "")...))
	if method := o.Get(scalingPolicy + ".cpuUtilization.predictiveMethod").Str; method != "" && method != "NONE" {
		others = append(others, "predictiveMethod")
	}
	if len(others) == 0 {
		return ""
	}
	return "its autoscaler has settings that a change would drop (" + strings.Join(others, ", ") +
		"): change it with gcloud compute instance-groups managed update-autoscaling"
}

func checkScaling(d kind.Declared) []kind.FieldError {
	maximum := d.Value(maxReplicas).Text()
	i := slices.IndexFunc(scalingKeys[1:], d.Has)
	switch {
	case i >= 0 && (!d.Has(maxReplicas) || maximum == kind.None):
		return kind.Invalid(scalingKeys[i+1], scalingKeys[i+1]+" is for autoscaling: add "+maxReplicas+" with a number")
	case maximum != "" && d.Value("min-num-replicas").Number() > d.Value(maxReplicas).Number():
		return kind.Invalid("min-num-replicas", "min-num-replicas is above "+maxReplicas+": lower it")
	}
	return nil
}

// readGroupSize returns 0 when GCP omits the size.
func readGroupSize(o kind.Observed) (kind.Value, error) {
	return kind.One(strconv.FormatInt(o.Get("targetSize").Int(), 10)), nil
}

func sizesItself(o kind.Observed) bool {
	return isAutoscaled(o) && kind.Expected(o, "mode").Text() != "off"
}

func sameGroupSize(o kind.Observed, live, declared kind.Value) bool {
	return sizesItself(o) || live.Text() == declared.Text()
}

func unlessAutoscaled(o kind.Observed, size kind.Value) kind.Value {
	if sizesItself(o) {
		return kind.Value{}
	}
	return size
}

func resetGroupSize(o kind.Observed) (kind.Value, bool) {
	return kind.One(cmp.Or(o.Value("min-num-replicas").Text(), "1")), !sizesItself(o)
}

func firstSizeFlags(o kind.Observed, size kind.Value) []string {
	if !o.Has("size") && o.Value("min-num-replicas").Text() != "" {
		size = o.Value("min-num-replicas")
	}
	return []string{"--size=" + size.Text()}
}

func resizeGroup(o kind.Observed, c kind.Change) []kind.Call {
	call := o.Call("resize", "--size="+c.Declared.Text())
	call.Disruptive = c.Declared.Number() < c.Live.Number()
	return []kind.Call{call}
}
