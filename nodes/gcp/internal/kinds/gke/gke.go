package gke

import (
	"cmp"
	"strings"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kind"
)

const containerAPI = "container.googleapis.com"

// clusterLock is shared by a cluster and its pools: GKE runs one operation on them at a time.
func clusterLock(cluster kind.Declared) string { return "the cluster " + cluster.Path() }

// operated is what the behaviors of a cluster and a pool have in common.
type operated struct{ kind.Default }

func (operated) State(o kind.Observed) kind.State {
	status := o.Get("status").Str
	said := "it is " + status
	if words := cmp.Or(o.Get("statusMessage").Str, o.Get("conditions.0.message").Str); words != "" {
		said += ": " + strings.TrimRight(words, ". ")
	}
	switch status {
	case "RUNNING_WITH_ERROR", "DEGRADED":
		return kind.State{Verdict: engine.OK, Reason: "degraded", Message: said}
	case "ERROR":
		return kind.State{Verdict: engine.Refused, Reason: "in-error",
			Message: said + "; mend the cause, then take it down and bring it up again"}
	}
	return kind.StateBy(o, "status", []string{"RUNNING"}, []string{"PROVISIONING", "RECONCILING", "STOPPING"})
}

func (b operated) Status(o kind.Observed) kind.Status {
	return kind.Status{Status: engine.Status{State: o.Get("status").Str}, Unavailable: b.State(o).Verdict != engine.OK}
}

var zones = kind.SetOf(kind.Scalar("zone", kind.ParseZone))

func checkNodeLocations(d kind.Declared) []kind.Flaw {
	const key = "node-locations"
	if d.Has(key) && !d.Waits(key) && d.Value(key).Empty() {
		return []kind.Flaw{{Key: key, Message: key + ": nodes need a zone: name one, or remove the key"}}
	}
	for _, zone := range d.Value(key).Items {
		if kind.RegionOf(zone) != d.Place().Region {
			return []kind.Flaw{{Key: key,
				Message: key + ": " + zone + " is not in the cluster's region: name zones of " + d.Place().Region}}
		}
	}
	return nil
}
