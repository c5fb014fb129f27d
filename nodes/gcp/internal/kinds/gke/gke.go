package gke

import (
	"cmp"
	"strings"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kind"
)

// stateOf returns the state of a cluster or a pool.
func stateOf(o kind.Observed) kind.State {
	state := o.Kind().States.Of(o)
	said := "it is " + state.Status.State
	if words := cmp.Or(o.Get("statusMessage").Str, o.Get("conditions.0.message").Str); words != "" {
		said += ": " + strings.TrimRight(words, ". ")
	}
	switch state.Status.State {
	case "RUNNING_WITH_ERROR", "DEGRADED":
		state.Verdict, state.Reason, state.Message = engine.OK, "degraded", said
	case "ERROR":
		state.Verdict, state.Reason = engine.Refused, "in-error"
		state.Message = said + "; fix the cause, then take it down and bring it up again"
	}
	state.Unavailable = state.Verdict != engine.OK
	return state
}

var zones = kind.SetOf(kind.Scalar("zone", kind.ParseZone))

func checkNodeLocations(d kind.Declared) []kind.FieldError {
	const key = "node-locations"
	if d.Has(key) && !d.Value(key).Waits() && d.Value(key).Empty() {
		return kind.Invalid(key, key+": nodes need a zone: name one, or remove the key")
	}
	for _, zone := range d.Value(key).Items {
		if kind.RegionOf(zone) != d.Place().Region {
			return kind.Invalid(key, key+": "+zone+" is not in the cluster's region: name zones of "+d.Place().Region)
		}
	}
	return nil
}
