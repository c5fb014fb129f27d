package machines

import (
	"fmt"

	"salmon/internal/sandbox/api/compute/gce"
	"salmon/internal/sandbox/core"
)

const unknownPlatform = "Unknown CPU Platform"

func (vm *Instance) isStopped() bool { return vm.Status == "TERMINATED" || vm.Status == "STOPPED" }

func (s *API) startInstance(_ *core.Request, vm *Instance) (gce.Change, error) {
	switch {
	case vm.Status == "RUNNING":
		return gce.Change{}, nil
	case !vm.isStopped():
		return gce.Change{}, gce.NotReady(vm.Path())
	}
	return s.starting(vm), s.checkTerminationTime(vm.Scheduling)
}

func (s *API) resumeInstance(_ *core.Request, vm *Instance) (gce.Change, error) {
	if vm.Status != "SUSPENDED" {
		return gce.Change{}, gce.NotReady(vm.Path())
	}
	return s.starting(vm), s.checkTerminationTime(vm.Scheduling)
}

func (s *API) starting(vm *Instance) gce.Change {
	return gce.Change{Begin: func() { vm.Status = "STAGING" }, Finish: func() { s.setRunning(vm) }}
}

func (s *API) setRunning(vm *Instance) {
	vm.Status, vm.CPUPlatform, vm.LastStartTimestamp = "RUNNING", "Intel Broadwell", s.Timestamp()
	s.assignEphemeralIPs(vm)
	s.watchDeadline(vm)
}

func (s *API) stopInstance(r *core.Request, vm *Instance) (gce.Change, error) {
	switch {
	case vm.isStopped():
		return gce.Change{}, nil
	case vm.Status != "RUNNING" && vm.Status != "SUSPENDED":
		return gce.Change{}, gce.NotReady(vm.Path())
	}
	return s.stopping(vm), checkLocalSSDChoice(r, vm)
}

func (s *API) stopping(vm *Instance) gce.Change {
	return gce.Change{
		Begin:  func() { vm.Status = "STOPPING" },
		Finish: func() { vm.LastStopTimestamp = s.Timestamp(); s.setHalted(vm, "TERMINATED") },
	}
}

func (s *API) suspendInstance(r *core.Request, vm *Instance) (gce.Change, error) {
	if vm.Status != "RUNNING" {
		return gce.Change{}, gce.NotReady(vm.Path())
	}
	return gce.Change{
		Begin:  func() { vm.Status = "SUSPENDING" },
		Finish: func() { vm.LastSuspendedTimestamp = s.Timestamp(); s.setHalted(vm, "SUSPENDED") },
	}, checkLocalSSDChoice(r, vm)
}

func (s *API) setHalted(vm *Instance, status string) {
	vm.Status, vm.CPUPlatform = status, unknownPlatform
	vm.ResourceStatus.Scheduling.TerminationTimestamp = ""
	s.releaseEphemeralIPs(vm)
}

func checkLocalSSDChoice(r *core.Request, vm *Instance) error {
	if vm.hasLocalSSD() && !r.Query.Has("discardLocalSsd") {
		return gce.BadRequest("VM has a Local SSD attached but an undefined value for `discard-local-ssd`. " +
			"If using gcloud, please add `--discard-local-ssd=false` or `--discard-local-ssd=true` to your command.")
	}
	return nil
}

// terminate is GCP ending a run, at a deadline or by preemption.
func (s *API) terminate(vm *Instance) {
	verb, ending := "stop", s.stopping(vm)
	if vm.Scheduling.TerminationAction == "DELETE" {
		verb, ending.Finish = "delete", func() { s.destroyInstance(vm) }
	}
	s.CarryOut(vm.Path(), verb, ending, s.Clock.Now().Add(s.Options.OperationTime))
}

// Preempt takes a running Spot or preemptible instance away, as GCP may.
func (s *API) Preempt(path string) error {
	defer s.Lock()()
	vm := core.Find[Instance](s.Store, core.Relative(path))
	if vm == nil || vm.Status != "RUNNING" || !vm.Scheduling.Preemptible {
		return fmt.Errorf("%s is not a running Spot or preemptible instance", path)
	}
	s.terminate(vm)
	return nil
}
