package tpu

import (
	"slices"
	"strings"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

const (
	tpuReady   = "READY"
	tpuStopped = "STOPPED"
)

func (tpu) State(o kind.Observed) kind.State {
	status := o.Get("state").Str
	if status == "PREEMPTED" || status == "TERMINATED" {
		return kind.State{Verdict: engine.Refused, Dead: true, Reason: engine.Reason(strings.ToLower(status)),
			Message: "it is " + status + ", so it cannot start again and still holds quota"}
	}
	st := kind.StateBy(o, "state", []string{tpuReady, tpuStopped},
		[]string{"CREATING", "STARTING", "STOPPING", "RESTARTING", "REIMAGING", "REPAIRING", "DELETING", "HIDING",
			"HIDDEN", "UNHIDING", "UNKNOWN"})
	st.Deletable = status == "REPAIRING" || status == "HIDDEN" // these can last for hours
	if health := o.Get("health").Str; st.Verdict == engine.OK && health != "" && health != "HEALTHY" &&
		health != "HEALTH_UNSPECIFIED" {
		st.Reason, st.Message = "unhealthy", kind.Sentence("its health is "+health, o.Get("healthDescription").Str)
	}
	return st
}

func (tpu) Create(o kind.Observed) kind.Decision {
	create := o.CreateCall("create", keys.ImpliedNetworkFlags(o)...)
	if o.Has("boot-disk-kms-key") || needsAlpha(o) {
		create = kind.OnTrack("alpha", create)
	}
	calls := []kind.Call{create}
	if keys.PowerOf(o) == keys.PowerStopped {
		calls = append(calls, kind.Disruptive(o.Call("stop")))
	}
	return keys.ByHours(o, kind.Do(calls...).Unless(cannotStop(o), lacksDataDisk(o), lacksGoogleAccess(o)))
}

// Update decides for a TPU that rests and has its fixed keys. One update serves every key but the disks.
func (tpu) Update(o kind.Observed, all kind.Changes) kind.Decision {
	if objection := cannotStop(o); objection.Message != "" {
		return kind.RefuseFor(all, nil, objection)
	}
	if all.Has("internal-ips") {
		if objection := lacksGoogleAccess(o); objection.Message != "" {
			return kind.Refuse(all, all.OfKeys("internal-ips"), objection.Message)
		}
	}
	var calls []kind.Call
	for _, c := range all.OfKeys("data-disks") {
		if why := whyDataDisksStay(o, c); why != "" {
			return kind.Refuse(all, kind.Changes{c}, why)
		}
		calls = mendDataDisks(o, c)
	}
	takesTurn := slices.ContainsFunc(calls, func(call kind.Call) bool { return call.Disruptive })
	if others := all.Without("data-disks"); len(others) > 0 {
		update := kind.UpdateCall(o, others)
		for _, c := range all.OfKeys("metadata") {
			update = kind.WithSecrets(update, "--update-metadata", c.Declared.Pairs)
		}
		calls = append(calls, update)
	}
	switch status := o.Get("state").Str; {
	case status == tpuStopped && keys.PowerOf(o) == keys.PowerRunning:
		all, calls = append(all, keys.PowerChange(o, status)), append(calls, o.Call("start"))
	case status == tpuReady && keys.PowerOf(o) == keys.PowerStopped:
		all, calls = append(all, keys.PowerChange(o, string(keys.PowerRunning))),
			append(calls, kind.Disruptive(o.Call("stop")))
	}
	return keys.ByHours(o, kind.Decision{Changes: all, Calls: calls, TakesTurn: takesTurn})
}

// cannotStop objects to asking for the stop of a slice, which GCP cannot stop, and so would bill day and night.
func cannotStop(o kind.Observed) kind.Objection {
	key := keys.HoursField.Key
	if o.Text("power") == string(keys.PowerStopped) {
		key = "power"
	}
	if !o.Has(key) || !isSlice(o) {
		return kind.Objection{}
	}
	return kind.Objection{Reason: "cannot-stop", Message: "GCP cannot stop a TPU that has several workers: remove " +
		key + ", and take it down when it is not needed"}
}

// isSlice reports whether a TPU has several workers. One worker has up to 8 cores: 4 chips of two, or 8 of one.
func isSlice(o kind.Observed) bool {
	const coresOfAWorker = 8
	if o.Exists() {
		return o.Get("networkEndpoints.#").Int() > 1
	}
	if !o.Has("topology") {
		_, cores, _ := strings.Cut(o.Text("accelerator-type"), "-")
		return kind.One(cores).Number() > coresOfAWorker
	}
	cores := 2
	if generation := o.Text("type"); generation == "v5litepod" || generation == "v6e" {
		cores = 1
	}
	for side := range strings.SplitSeq(o.Text("topology"), "x") {
		cores *= kind.One(side).Number()
	}
	return cores > coresOfAWorker
}

func whyDataDisksStay(o kind.Observed, c kind.Change) string {
	if objection := lacksDataDisk(o); objection.Message != "" {
		return objection.Message
	}
	keepsRunning := o.Get("state").Str == tpuReady && keys.PowerOf(o) != keys.PowerStopped
	if keepsRunning && len(c.Live.Minus(c.Declared)) > 0 && !o.Permitted(decl.StopToReconfigure) &&
		!o.Permitted(decl.Replace) {
		return "that takes a disk away from what runs on it: " + kind.HowToPermit(decl.StopToReconfigure)
	}
	return ""
}

// mendDataDisks takes a call for each disk. gcloud finds one to detach only by the very text that the TPU holds.
func mendDataDisks(o kind.Observed, c kind.Change) (calls []kind.Call) {
	for _, disk := range o.Get("dataDisks").Array() {
		held, _ := dataDisks.ReadValue(disk) // the comparison has told of any error
		if !kind.Includes(o, c.Declared, held) {
			calls = append(calls,
				kind.Disruptive(kind.OnTrack("alpha", o.Call("detach-disk", "--disk="+disk.Get("sourceDisk").Str))))
		}
	}
	for _, disk := range c.Declared.Minus(c.Live) {
		calls = append(calls,
			kind.OnTrack("alpha",
				o.Call("attach-disk", "--disk="+kind.SubKeyOf(disk, "source"), "--mode="+kind.SubKeyOf(disk, "mode"))))
	}
	return calls
}
