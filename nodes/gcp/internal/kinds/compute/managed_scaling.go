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
	mostReplicas  = "max-num-replicas"
)

var scalingKeys = []string{mostReplicas, "min-num-replicas", "target-cpu-utilization", "cool-down-period", "mode"}

var autoscalingFields = []kind.Field{
	scalingField(mostReplicas, "maxNumReplicas", kind.OrNone(kind.Number(0, 4000)), kind.None,
		"Turns autoscaling on, with at most so many VMs; none turns it off."),
	scalingField("min-num-replicas", "minNumReplicas", kind.Number(0, 4000), "1", "The fewest VMs under autoscaling."),
	scalingField("target-cpu-utilization", "cpuUtilization.utilizationTarget", kind.Fraction, "0.6",
		"The load at which VMs are added."),
	scalingField("cool-down-period", "coolDownPeriodSec", seconds(86400), "60",
		"How long a new VM's load is left out of that."),
	scalingField("mode", "mode",
		kind.Enum(map[string]string{"ONLY_UP": "only-scale-out"}, "on", "off", "only-scale-out"), "on",
		"Which way the autoscaler may go."),
}

// scalingField is one of the keys that one call sets together.
func scalingField(key, path string, t kind.Type, usual, doc string) kind.Field {
	absent := ""
	if key == mostReplicas {
		absent = usual
	}
	return kind.Field{
		Key: key, Path: scalingPolicy + "." + path, Type: t, Change: kind.Live, Absent: absent,
		CreateFlags: kind.NoFlags, Doc: doc, Reset: kind.ResetTo(usual).If(isAutoscaled),
		Mend: func(o kind.Observed, _ kind.Change) []kind.Call {
			switch {
			case o.Changes().OfKeys(scalingKeys...)[0].Field.Key != key:
				return nil
			case isAutoscaled(o):
				return []kind.Call{setAutoscaling(o)}
			}
			return []kind.Call{o.Call("stop-autoscaling")}
		},
	}
}

func isAutoscaled(o kind.Observed) bool {
	return cmp.Or(kind.Expected(o, mostReplicas).Text(), kind.None) != kind.None
}

func doesNotScale(o kind.Observed) kind.Objection {
	if !o.Has(mostReplicas) || o.Has("mode") || o.Live("mode").Text() != "off" {
		return kind.Objection{}
	}
	return kind.Objection{Reason: kind.SwitchedOff,
		Message: "its autoscaler has mode: off: declare that if it is meant, or mode: on to undo it"}
}

// setAutoscaling restates what is held, since gcloud builds the policy anew.
func setAutoscaling(o kind.Observed) kind.Call {
	return o.Call("set-autoscaling", kind.Restated(scalingKeys...)(o, kind.Change{})...)
}

// whyScalingStays guards the settings that set-autoscaling would drop.
func whyScalingStays(o kind.Observed, all kind.Changes) string {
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

func checkScaling(d kind.Declared) []kind.Flaw {
	most := d.Text(mostReplicas)
	i := slices.IndexFunc(scalingKeys[1:], d.Has)
	switch {
	case i >= 0 && (!d.Has(mostReplicas) || most == kind.None):
		return []kind.Flaw{{Key: scalingKeys[i+1],
			Message: scalingKeys[i+1] + " is for autoscaling: add " + mostReplicas + " with a number"}}
	case most != "" && d.Value("min-num-replicas").Number() > d.Value(mostReplicas).Number():
		return []kind.Flaw{{Key: "min-num-replicas",
			Message: "min-num-replicas is above " + mostReplicas + ": lower it"}}
	}
	return nil
}

// readGroupSize says 0, which GCP may leave out.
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
	return kind.One(cmp.Or(o.Text("min-num-replicas"), "1")), !sizesItself(o)
}

func firstSizeFlags(o kind.Observed, size kind.Value) []string {
	if !o.Has("size") && o.Text("min-num-replicas") != "" {
		size = o.Value("min-num-replicas")
	}
	return []string{"--size=" + size.Text()}
}

func resizeGroup(o kind.Observed, c kind.Change) []kind.Call {
	call := o.Call("resize", "--size="+c.Declared.Text())
	call.Disruptive = c.Declared.Number() < c.Live.Number()
	return []kind.Call{call}
}
