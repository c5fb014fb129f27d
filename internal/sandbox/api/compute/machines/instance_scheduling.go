package machines

import (
	"bytes"
	"cmp"
	"time"

	"github.com/tidwall/gjson"

	"salmon/internal/sandbox/api/compute/gce"
	"salmon/internal/sandbox/core"
)

type scheduling struct {
	OnHostMaintenance string       `json:"onHostMaintenance,omitempty"`
	AutomaticRestart  *bool        `json:"automaticRestart,omitempty"`
	Preemptible       bool         `json:"preemptible"`
	ProvisioningModel string       `json:"provisioningModel,omitempty"`
	TerminationAction string       `json:"instanceTerminationAction,omitempty"`
	MaxRunDuration    *runDuration `json:"maxRunDuration,omitempty"`
	TerminationTime   string       `json:"terminationTime,omitempty"`
	OnStop            stopAction   `json:"onInstanceStopAction,omitzero"`
	Unknown           core.Unknown `json:",embed"`
}

type runDuration struct {
	Seconds core.Int64String `json:"seconds"`
	Nanos   int              `json:"nanos"`
}

type stopAction struct {
	DiscardLocalSSD bool `json:"discardLocalSsd"`
}

type resourceStatus struct {
	Scheduling schedulingStatus `json:"scheduling,omitzero"`
	Unknown    core.Unknown     `json:",embed"`
}

type schedulingStatus struct {
	TerminationTimestamp string       `json:"terminationTimestamp,omitempty"`
	Unknown              core.Unknown `json:",embed"`
}

const (
	shortestRun = 30 * time.Second
	longestRun  = 120 * 24 * time.Hour
	// A run is counted from this long before the lastStartTimestamp.
	bootTime = 5 * time.Second
)

func (sched *scheduling) hasLimit() bool {
	return sched.MaxRunDuration != nil || sched.TerminationTime != ""
}

func (sched *scheduling) addDefaults() {
	if sched.ProvisioningModel == "SPOT" {
		sched.Preemptible = true
		sched.TerminationAction = cmp.Or(sched.TerminationAction, "STOP")
	}
	if sched.Preemptible {
		sched.OnHostMaintenance = cmp.Or(sched.OnHostMaintenance, "TERMINATE")
	} else {
		sched.OnHostMaintenance = cmp.Or(sched.OnHostMaintenance, "MIGRATE")
		sched.ProvisioningModel = cmp.Or(sched.ProvisioningModel, "STANDARD")
	}
	sched.AutomaticRestart = core.OrDefault(sched.AutomaticRestart, !sched.Preemptible)
}

func (sched *scheduling) check() error {
	const field = "resource.scheduling."
	duration := sched.MaxRunDuration
	switch {
	case sched.Preemptible && (*core.OrDefault(sched.AutomaticRestart, false) || sched.OnHostMaintenance == "MIGRATE"):
		return gce.Invalid(field+"preemptible", true,
			"Scheduling must have preemptible be false when AutomaticRestart is true or OnHostMaintenance is MIGRATE.")
	case sched.Preemptible && sched.ProvisioningModel == "STANDARD":
		return gce.Invalid(field+"provisioningModel", "STANDARD",
			"For preemptible, only allowed provisioning_model value is SPOT.")
	case sched.Preemptible && sched.ProvisioningModel != "SPOT" && sched.hasLimit():
		return gce.Invalid(field+"preemptible", true,
			"A max run duration or a termination time is not supported for preemptible VMs. Use Spot VMs instead.")
	case sched.ProvisioningModel == "FLEX_START" && (!sched.hasLimit() || sched.OnHostMaintenance != "TERMINATE"):
		return gce.Invalid(field+"provisioningModel", "FLEX_START",
			"A Flex-start VM needs a max run duration or a termination time, and onHostMaintenance TERMINATE.")
	case duration != nil && sched.TerminationTime != "":
		return gce.Invalid(field+"terminationTime", sched.TerminationTime,
			"Max run duration and termination time cannot both be set.")
	case duration != nil &&
		(float64(duration.Seconds) < shortestRun.Seconds() || float64(duration.Seconds) > longestRun.Seconds()):
		return gce.Invalid(field+"maxRunDuration", duration.Seconds, "Must be between 30 seconds and 120 days.")
	case sched.hasLimit() && sched.TerminationAction == "":
		return gce.Invalid(field+"instanceTerminationAction", "",
			"A termination action is required with a max run duration or a termination time.")
	case !sched.hasLimit() && sched.TerminationAction != "" && sched.ProvisioningModel != "SPOT":
		return gce.Invalid(field+"instanceTerminationAction", sched.TerminationAction,
			"A termination action needs the Spot provisioning model, a max run duration or a termination time.")
	}
	return core.FirstError(
		gce.CheckEnum(field+"onHostMaintenance", cmp.Or(sched.OnHostMaintenance, "MIGRATE"), "MIGRATE", "TERMINATE"),
		gce.CheckEnum(field+"instanceTerminationAction", cmp.Or(sched.TerminationAction, "STOP"), "STOP", "DELETE"))
}

// checkTerminationTime applies when the time is set, and at every start.
func (s *API) checkTerminationTime(sched scheduling) error {
	if sched.TerminationTime == "" {
		return nil
	}
	due, err := time.Parse(time.RFC3339, sched.TerminationTime)
	if left := due.Sub(s.Clock.Now()); err != nil || left < shortestRun || left > longestRun {
		return gce.Invalid("resource.scheduling.terminationTime", sched.TerminationTime,
			"Must be between 30 seconds and 120 days in the future.")
	}
	return nil
}

// setScheduling keeps the fields that were not sent. While an instance runs,
// only its maintenance and restart policies can change, and under a run limit nothing can.
func (s *API) setScheduling(r *core.Request, vm *Instance) (gce.Change, error) {
	sched, err := core.Patched(&vm.Scheduling, r.Body)
	if err != nil {
		return gce.Change{}, err
	}
	if sched.Preemptible && !gjson.GetBytes(r.Body, "provisioningModel").Exists() && !vm.Scheduling.Preemptible {
		sched.ProvisioningModel = ""
	}
	sched.addDefaults()
	next := *vm
	next.Scheduling = *sched
	checks := []error{next.checkHardware()}
	if vm.Scheduling.hasLimit() || !bytes.Equal(sched.fixedWhileRunning(), vm.Scheduling.fixedWhileRunning()) {
		checks = append(checks, vm.checkStopped("run limit or provisioning model"))
	}
	if sched.TerminationTime != vm.Scheduling.TerminationTime {
		checks = append(checks, s.checkTerminationTime(*sched))
	}
	return gce.Change{Finish: func() { vm.Scheduling = *sched }}, core.FirstError(checks...)
}

func (sched *scheduling) fixedWhileRunning() []byte {
	rest := *sched
	rest.addDefaults()
	rest.OnHostMaintenance, rest.AutomaticRestart = "", nil
	return core.Encode(rest)
}

// deadline is when the run that last started must end.
func (vm *Instance) deadline() (time.Time, bool) {
	if duration := vm.Scheduling.MaxRunDuration; duration != nil {
		started, err := time.Parse(time.RFC3339, vm.LastStartTimestamp)
		limit := time.Duration(duration.Seconds) * time.Second
		return started.Add(limit - min(bootTime, limit/100)), err == nil
	}
	due, err := time.Parse(time.RFC3339, vm.Scheduling.TerminationTime)
	return due, err == nil
}

// watchDeadline ends the present run when its time is up.
func (s *API) watchDeadline(vm *Instance) {
	due, limited := vm.deadline()
	if !limited || vm.Status != "RUNNING" || due.Before(s.Clock.Now()) {
		return
	}
	vm.ResourceStatus.Scheduling.TerminationTimestamp = gce.FormatTime(due)
	s.Clock.At(due, func() {
		current, stillLimited := vm.deadline()
		if stillLimited && !current.After(due) && vm.Status == "RUNNING" &&
			core.Find[Instance](s.Store, vm.Path()) == vm {
			s.terminate(vm)
		}
	})
}
