package compute

import (
	"fmt"

	"salmon/internal/sandbox/core"
)

const unknownPlatform = "Unknown CPU Platform"

func (vm *instance) isStopped() bool { return vm.Status == "TERMINATED" || vm.Status == "STOPPED" }

func (s *API) startInstance(_ *core.Request, vm *instance) (change, error) {
	switch {
	case vm.Status == "RUNNING":
		return change{}, nil
	case !vm.isStopped():
		return change{}, notReady(vm.Path())
	}
	return s.starting(vm), s.checkTerminationTime(vm.Scheduling)
}

func (s *API) resumeInstance(_ *core.Request, vm *instance) (change, error) {
	if vm.Status != "SUSPENDED" {
		return change{}, notReady(vm.Path())
	}
	return s.starting(vm), s.checkTerminationTime(vm.Scheduling)
}

func (s *API) starting(vm *instance) change {
	return change{begin: func() { vm.Status = "STAGING" }, finish: func() { s.setRunning(vm) }}
}

func (s *API) setRunning(vm *instance) {
	vm.Status, vm.CPUPlatform, vm.LastStartTimestamp = "RUNNING", "Intel Broadwell", s.timestamp()
	s.assignEphemeralIPs(vm)
	s.watchDeadline(vm)
}

func (s *API) stopInstance(r *core.Request, vm *instance) (change, error) {
	switch {
	case vm.isStopped():
		return change{}, nil
	case vm.Status != "RUNNING" && vm.Status != "SUSPENDED":
		return change{}, notReady(vm.Path())
	}
	return s.stopping(vm), checkLocalSSDChoice(r, vm)
}

func (s *API) stopping(vm *instance) change {
	return change{
		begin:  func() { vm.Status = "STOPPING" },
		finish: func() { vm.LastStopTimestamp = s.timestamp(); s.setHalted(vm, "TERMINATED") },
	}
}

func (s *API) suspendInstance(r *core.Request, vm *instance) (change, error) {
	if vm.Status != "RUNNING" {
		return change{}, notReady(vm.Path())
	}
	return change{
		begin:  func() { vm.Status = "SUSPENDING" },
		finish: func() { vm.LastSuspendedTimestamp = s.timestamp(); s.setHalted(vm, "SUSPENDED") },
	}, checkLocalSSDChoice(r, vm)
}

func (s *API) setHalted(vm *instance, status string) {
	vm.Status, vm.CPUPlatform = status, unknownPlatform
	vm.ResourceStatus.Scheduling.TerminationTimestamp = ""
	s.releaseEphemeralIPs(vm)
}

func checkLocalSSDChoice(r *core.Request, vm *instance) error {
	if vm.hasLocalSSD() && !r.Query.Has("discardLocalSsd") {
		return badRequest("VM has a Local SSD attached but an undefined value for `discard-local-ssd`. " +
			"If using gcloud, please add `--discard-local-ssd=false` or `--discard-local-ssd=true` to your command.")
	}
	return nil
}

// terminate is GCP ending a run, at a deadline or by preemption.
func (s *API) terminate(vm *instance) {
	verb, ending := "stop", s.stopping(vm)
	if vm.Scheduling.TerminationAction == "DELETE" {
		verb, ending.finish = "delete", func() { s.destroyInstance(vm) }
	}
	s.carryOut(vm.Path(), verb, ending, s.Clock.Now().Add(s.Options.OperationTime))
}

// Preempt takes a running Spot or preemptible instance away, as GCP may.
func (s *API) Preempt(path string) error {
	defer s.Lock()()
	vm := core.Find[instance](s.Store, core.Relative(path))
	if vm == nil || vm.Status != "RUNNING" || !vm.Scheduling.Preemptible {
		return fmt.Errorf("%s is not a running Spot or preemptible instance", path)
	}
	s.terminate(vm)
	return nil
}
