package compute

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"salmon/internal/sandbox/core"
)

type instance struct {
	Header
	labelled
	withPolicies
	Hostname               string               `json:"hostname,omitempty"`
	MinCPUPlatform         string               `json:"minCpuPlatform,omitempty"`
	Reservation            *reservationAffinity `json:"reservationAffinity,omitempty"`
	Tags                   tags                 `json:"tags"`
	MachineType            string               `json:"machineType"`
	Status                 string               `json:"status"`
	CanIPForward           bool                 `json:"canIpForward"`
	NetworkInterfaces      []networkInterface   `json:"networkInterfaces,omitempty"`
	Disks                  []attachedDisk       `json:"disks,omitempty"`
	Metadata               metadata             `json:"metadata"`
	ServiceAccounts        []instanceAccount    `json:"serviceAccounts,omitempty"`
	GuestAccelerators      []GPUs               `json:"guestAccelerators,omitempty"`
	Scheduling             scheduling           `json:"scheduling"`
	CPUPlatform            string               `json:"cpuPlatform,omitempty"`
	StartRestricted        bool                 `json:"startRestricted"`
	DeletionProtection     bool                 `json:"deletionProtection"`
	ShieldedInstanceConfig *shieldedConfig      `json:"shieldedInstanceConfig,omitempty"`
	Fingerprint            string               `json:"fingerprint,omitempty"`
	LastStartTimestamp     string               `json:"lastStartTimestamp,omitempty"`
	LastStopTimestamp      string               `json:"lastStopTimestamp,omitempty"`
	LastSuspendedTimestamp string               `json:"lastSuspendedTimestamp,omitempty"`
	ResourceStatus         resourceStatus       `json:"resourceStatus,omitzero"`
	// Params is input only.
	Params jsontext.Value `json:"params,omitempty"`

	// groups are the paths of the instance groups it is in. Kept here, they go when it does.
	groups []string
	// version is the one of its managed group that it was made from.
	version versionID
}

// A reservationAffinity's reservations are taken to exist.
type reservationAffinity struct {
	Type   string   `json:"consumeReservationType,omitempty"`
	Key    string   `json:"key,omitempty"`
	Values []string `json:"values,omitempty"`
}

type GPUs struct {
	Type  string `json:"acceleratorType"`
	Count int    `json:"acceleratorCount"`
}

type shieldedConfig struct {
	SecureBoot          bool  `json:"enableSecureBoot"`
	VTPM                *bool `json:"enableVtpm,omitempty"`
	IntegrityMonitoring *bool `json:"enableIntegrityMonitoring,omitempty"`
}

func (vm *instance) Uses() []string {
	used := relatives(vm.ResourcePolicies...)
	for _, nic := range vm.NetworkInterfaces {
		used = append(used, nic.Uses()...)
	}
	for _, attached := range vm.Disks {
		used = append(used, core.Relative(attached.Source))
	}
	for _, group := range vm.groups {
		used = append(used, membershipKey(group))
	}
	return used
}

func (vm *instance) Derive(st *core.Store) {
	vm.deriveLabelFingerprint()
	vm.Tags.Fingerprint = fingerprint(vm.Tags.Items)
	vm.Metadata.Kind, vm.Metadata.Fingerprint = "compute#metadata", fingerprint(vm.Metadata.Items)
	vm.Fingerprint = fingerprint(vm.ID, vm.Status, vm.MachineType, vm.LabelFingerprint, vm.Tags.Fingerprint,
		vm.Metadata.Fingerprint)
	for i, attached := range vm.Disks {
		if d := core.Find[Disk](st, core.Relative(attached.Source)); d != nil {
			vm.Disks[i].DiskSizeGB = d.SizeGB
		}
	}
}

func (s *API) serveInstances() {
	instances := collection[instance]{
		name: "instances", kind: "instance", scopes: []string{zonal},
		insert: s.insertInstance, remove: s.removeInstance, loaded: s.watchDeadline, request: s.withSource,
	}.serve(s)
	instances.action("start", s.startInstance)
	instances.action("stop", s.stopInstance)
	instances.action("suspend", s.suspendInstance)
	instances.action("resume", s.resumeInstance)
	instances.action("setMachineType", s.setMachineType)
	instances.action("updateShieldedInstanceConfig", updateShieldedConfig)
	instances.action("updateNetworkInterface", s.updateInterface)
	instances.action("setServiceAccount", s.setServiceAccount)
	instances.action("setScheduling", s.setScheduling)
	instances.action("setLabels", func(r *core.Request, vm *instance) (change, error) { return vm.setLabels(r) })
	instances.action("setMetadata", setMetadata)
	instances.action("setMinCpuPlatform", setMinCPUPlatform)
	instances.action("update", updateInstance)
	instances.action("addResourcePolicies", func(r *core.Request, vm *instance) (change, error) {
		return s.addPolicies(r, &vm.Header, &vm.withPolicies)
	})
	instances.action("removeResourcePolicies", func(r *core.Request, vm *instance) (change, error) {
		return s.removePolicies(r, &vm.Header, &vm.withPolicies)
	})
	instances.action("setTags", setTags)
	instances.action("setDeletionProtection", setDeletionProtection)
	instances.action("attachDisk", s.attachDisk)
	instances.action("detachDisk", s.detachDisk)
	instances.action("setDiskAutoDelete", setDiskAutoDelete)
	instances.action("addAccessConfig", s.addAccessConfig)
	instances.action("deleteAccessConfig", s.deleteAccessConfig)
}

func (s *API) insertInstance(vm *instance) (change, error) {
	if err := vm.useMachineType(vm.MachineType); err != nil {
		return change{}, err
	}
	vm.addDefaults()
	newDisks, err := s.completeDisks(vm)
	err = core.FirstError(err, vm.checkLabels(), vm.Tags.check(), vm.Metadata.check(), vm.checkHardware(),
		vm.checkOptions(), s.completePolicies(&vm.Header, vm.ResourcePolicies),
		s.checkTerminationTime(vm.Scheduling), s.completeAccounts(vm, vm.ServiceAccounts), s.completeInterfaces(vm))
	return change{
		begin: func() {
			for _, d := range newDisks {
				s.Store.Put(d.Path(), d)
			}
		},
		finish: func() { s.setRunning(vm) },
	}, err
}

func (vm *instance) addDefaults() {
	vm.Status, vm.CPUPlatform, vm.Params = "PROVISIONING", unknownPlatform, nil
	vm.Scheduling.addDefaults()
	slices.Sort(vm.Tags.Items)
	shielded := core.OrDefault(vm.ShieldedInstanceConfig, shieldedConfig{})
	shielded.VTPM, shielded.IntegrityMonitoring = core.OrDefault(shielded.VTPM, true),
		core.OrDefault(shielded.IntegrityMonitoring, true)
	vm.ShieldedInstanceConfig = shielded
	for i, gpu := range vm.GuestAccelerators {
		vm.GuestAccelerators[i].Type = vm.Zone + "/acceleratorTypes/" +
			cmp.Or(core.SegmentAfter(gpu.Type, "acceleratorTypes"), gpu.Type)
	}
}

func (vm *instance) checkOptions() error {
	reservation := core.OrDefault(vm.Reservation, reservationAffinity{})
	switch {
	case vm.Hostname != "" && (!validDomain.MatchString(vm.Hostname) || vm.Hostname != strings.ToLower(vm.Hostname)):
		return invalid("resource.hostname", vm.Hostname, "Must be a fully qualified DNS name of at least two labels.")
	case (reservation.Type == "SPECIFIC_RESERVATION") != (len(reservation.Values) > 0):
		return invalid("resource.reservationAffinity", reservation.Type,
			"A specific reservation, and no other, needs a name.")
	}
	return nil
}

// checkHardware checks that the machine type, GPUs, local SSDs and scheduling go together.
func (vm *instance) checkHardware() error {
	parts := Hardware{
		Zone: vm.Location(), MachineType: vm.MachineType, GPUs: vm.GuestAccelerators, LocalSSD: vm.hasLocalSSD(),
	}
	switch sched, err := vm.Scheduling, parts.Check(); {
	case err != nil:
		return err
	case len(vm.GuestAccelerators) > 0 && sched.OnHostMaintenance == "MIGRATE":
		return invalid("resource.scheduling.onHostMaintenance", "MIGRATE",
			"Instances with guest accelerators do not support live migration.")
	case seriesOf(vm.MachineType) == "e2" && vm.MinCPUPlatform != "":
		return badRequest("Setting minimum CPU platform is not supported for the selected machine type.")
	case seriesOf(vm.MachineType) == "e2" && sched.OnHostMaintenance == "TERMINATE" && !sched.Preemptible:
		return badRequest("e2 instances do not support onHostMaintenance=TERMINATE unless they are preemptible.")
	case vm.hasLocalSSD() && sched.hasLimit() && sched.TerminationAction == "STOP" && !sched.OnStop.DiscardLocalSSD:
		return invalid("resource.scheduling.onInstanceStopAction.discardLocalSsd", false,
			"Must be true for a VM with Local SSDs that is stopped at the end of its run time.")
	}
	return vm.Scheduling.check()
}

func (s *API) removeInstance(vm *instance) (change, error) {
	if vm.DeletionProtection {
		return change{},
			badRequest("Invalid resource usage: 'Resource cannot be deleted if it's protected against deletion.'.")
	}
	return change{
		begin: func() {
			if vm.Status == "RUNNING" {
				vm.Status = "STOPPING"
			}
		},
		finish: func() { s.destroyInstance(vm) },
	}, nil
}

func (s *API) destroyInstance(vm *instance) {
	s.Store.Remove(vm.Path())
	for _, attached := range vm.Disks {
		if at := core.Relative(attached.Source); attached.AutoDelete && len(s.Store.UsersOf(at)) == 0 {
			s.Store.Remove(at)
		}
	}
}
