package compute

import (
	"strings"
	"time"

	"salmon/engine"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

// Uses covers the boot disk and every interface, where the fields show only the first.
func (instance) Uses(o kind.Observed) (names []string) {
	for _, path := range []string{"network", "subnetwork", "networkIP", "accessConfigs.0.natIP"} {
		for _, link := range o.Get("networkInterfaces.#." + path).Array() {
			names = append(names, keys.NameOfIPOrLink(o.Place(), link.Str))
		}
	}
	return append(names, kind.LinksIn(o, "disks.#.source")...)
}

func (instance) MadeBy(o kind.Observed) kind.Maker {
	switch {
	case hasGKELabel(o):
		return keys.GKE
	case strings.Contains(o.Live("metadata").Pairs["created-by"], "/instanceGroupManagers/"):
		return kind.Maker{Name: "a managed instance group", Answers: true}
	}
	return kind.Maker{}
}

func (instance) Status(o kind.Observed) kind.Status {
	status := kind.Status{Unavailable: instanceIsDown(o) || lacksOwedAddress(o), Status: engine.Status{
		State: o.Get("status").Str, Size: kind.BaseName(o.Get("machineType").Str),
		Link: kind.ConsoleLink(o, "compute/instancesDetail/zones", o.Place().Zone, "instances", o.Name()),
	}}
	if statusOf(o) != statusRunning {
		status.Off = !status.Unavailable
		return status
	}
	status.Off = keys.PowerOf(o) == keys.PowerStopped
	status.Since, status.Deadline = o.Get("lastStartTimestamp").Time(), o.Get("scheduling.terminationTime").Time()
	if seconds := o.Get("scheduling.maxRunDuration.seconds").Int(); seconds > 0 && !status.Since.IsZero() {
		status.Deadline = status.Since.Add(time.Duration(seconds) * time.Second)
	}
	return status
}

// instanceIsDown reports whether it should be serving and is not. One that has run out its time is meant to be off.
func instanceIsDown(o kind.Observed) bool {
	switch {
	case statusOf(o) == statusRunning || keys.PowerOf(o) == keys.PowerStopped || o.Goal() == engine.Down:
		return false
	case keys.PowerOf(o) == keys.PowerAny: // it may be off by its own choice, or because a change to it failed
		return owesStart(o) || len(o.Changes().OfClass(kind.Stopped)) > 0
	}
	return statusOf(o) != statusTerminated || owesStart(o) || !judgeRunLimit(o).passed(o.Now())
}

func ipLapses(d kind.Declared) string {
	if d.Has("address") || d.Has("network-interface") {
		return ""
	}
	return keys.IPLapses(d, "declare an address node, and name it under that instance's address")
}
