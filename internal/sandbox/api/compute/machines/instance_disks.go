package machines

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"salmon/internal/sandbox/api/compute/gce"
	"salmon/internal/sandbox/core"
)

type attachedDisk struct {
	Kind             string           `json:"kind,omitempty"`
	Type             string           `json:"type"`
	Mode             string           `json:"mode"`
	Source           string           `json:"source,omitempty"`
	DeviceName       string           `json:"deviceName,omitempty"`
	Index            int              `json:"index"`
	Boot             bool             `json:"boot"`
	AutoDelete       bool             `json:"autoDelete"`
	Licenses         []string         `json:"licenses,omitempty"`
	Interface        string           `json:"interface,omitempty"`
	DiskSizeGB       core.Int64String `json:"diskSizeGb,omitempty"`
	InitializeParams *diskParams      `json:"initializeParams,omitempty"`
	Unknown          core.Unknown     `json:",embed"`
}

// diskParams is input only: it describes a disk to be created with its instance.
type diskParams struct {
	DiskName       string            `json:"diskName,omitempty"`
	Description    *string           `json:"description,omitempty"`
	DiskSizeGB     core.Int64String  `json:"diskSizeGb,omitempty"`
	DiskType       string            `json:"diskType,omitempty"`
	SourceImage    string            `json:"sourceImage,omitempty"`
	SourceSnapshot string            `json:"sourceSnapshot,omitempty"`
	ReplicaZones   []string          `json:"replicaZones,omitempty"`
	Labels         map[string]string `json:"labels,omitempty"`
	withPolicies
	performance
	Unknown core.Unknown `json:",embed"`
}

func (vm *Instance) hasLocalSSD() bool {
	return slices.ContainsFunc(vm.Disks, func(d attachedDisk) bool { return d.Type == "SCRATCH" })
}

// completeDisks checks a new instance's disks, and gives those that are to be created.
func (s *API) completeDisks(vm *Instance) ([]*Disk, error) {
	if len(vm.Disks) == 0 || !vm.Disks[0].Boot {
		return nil, gce.Invalid("resource.disks", "", "The first disk must be a boot disk.")
	}
	var created []*Disk
	sent := vm.Disks
	vm.Disks = nil
	for _, attached := range sent {
		d, err := s.completeAttachment(vm, &attached)
		if err != nil {
			return nil, err
		}
		if d != nil && !s.Store.Has(d.Path()) {
			created = append(created, d)
		}
		vm.Disks = append(vm.Disks, attached)
	}
	return created, nil
}

// completeAttachment checks vm's next disk and gives it, new or existing. A local SSD is no disk.
func (s *API) completeAttachment(vm *Instance, attached *attachedDisk) (d *Disk, err error) {
	params := core.OrDefault(attached.InitializeParams, diskParams{})
	attached.Kind, attached.InitializeParams = "compute#attachedDisk", nil
	attached.Type, attached.Mode = cmp.Or(attached.Type, "PERSISTENT"), cmp.Or(attached.Mode, "READ_WRITE")
	attached.Interface, attached.Index = cmp.Or(attached.Interface, "SCSI"), 0
	for _, other := range vm.Disks {
		attached.Index = max(attached.Index, other.Index+1)
	}
	switch {
	case attached.Type == "SCRATCH":
		attached.DeviceName, attached.DiskSizeGB = cmp.Or(attached.DeviceName,
			fmt.Sprintf("local-ssd-%d", attached.Index-1)), 375
		return nil, nil
	case attached.Source != "":
		d, err = s.attachableDisk(vm, attached)
	default:
		d, err = s.newDiskFor(vm, attached.Index, params)
	}
	if err != nil {
		return nil, err
	}
	attached.Source, attached.Licenses, attached.DiskSizeGB = d.SelfLink, d.Licenses, d.SizeGB
	attached.DeviceName = cmp.Or(attached.DeviceName, fmt.Sprintf("persistent-disk-%d", attached.Index))
	if slices.ContainsFunc(vm.Disks, func(other attachedDisk) bool {
		return other.DeviceName == attached.DeviceName || other.Source == attached.Source
	}) {
		return nil, gce.Invalid("resource.disks", attached.DeviceName,
			"The disk or its device name is already in use on this instance.")
	}
	return d, vm.checkDisk(d, attached.Boot)
}

// checkDisk refuses a disk that an instance's machine type cannot use, or boot from.
func (vm *Instance) checkDisk(d *Disk, boot bool) error {
	parts := Hardware{MachineType: vm.MachineType}
	if d.Type != "" {
		parts.DiskTypes = []string{d.Type}
	}
	if boot {
		parts.Architecture = d.Architecture
	}
	return parts.Check()
}

func (s *API) attachableDisk(vm *Instance, attached *attachedDisk) (*Disk, error) {
	const field = "resource.disks.source"
	d, err := gce.ReferTo[Disk](s.Base, vm.Project(), field, attached.Source)
	if err != nil {
		return nil, err
	}
	if d.Zone != vm.Zone && !slices.Contains(d.ReplicaZones, vm.Zone) {
		return nil,
			gce.Invalid(field, attached.Source, "The disk must be in the same project and zone as the instance.")
	}
	for _, holder := range core.UsersOfType[Instance](s.Store, d.Path()) {
		writes := func(other attachedDisk) bool {
			return core.Relative(other.Source) == d.Path() && other.Mode != "READ_ONLY"
		}
		if attached.Mode != "READ_ONLY" || slices.ContainsFunc(holder.Disks, writes) {
			return nil, gce.InUse("disk", d.Path(), holder.Path())
		}
	}
	return d, nil
}

func (s *API) newDiskFor(vm *Instance, index int, params *diskParams) (*Disk, error) {
	name := vm.Name
	if index > 0 {
		name = fmt.Sprintf("%s-%d", vm.Name, index)
	}
	d := &Disk{
		Header: gce.Header{Description: params.Description}, Labelled: gce.Labelled{Labels: params.Labels},
		Status: "READY",
		SizeGB: params.DiskSizeGB, Type: cmp.Or(params.DiskType, DiskTypesFor(vm.MachineType)[0]),
		SourceImage: params.SourceImage, SourceSnapshot: params.SourceSnapshot, ReplicaZones: params.ReplicaZones,
		withPolicies: params.withPolicies, performance: params.performance,
	}
	scope := core.Relative(vm.Zone)
	if len(d.ReplicaZones) > 0 {
		scope = "projects/" + vm.Project() + "/regions/" + core.RegionOf(vm.Location())
	}
	for i, policy := range d.ResourcePolicies {
		if !strings.Contains(policy, "/") { // As a template has them.
			d.ResourcePolicies[i] = "regions/" + core.RegionOf(vm.Location()) + "/resourcePolicies/" + policy
		}
	}
	s.Stamp(&d.Header, "disk", scope+"/disks/"+cmp.Or(params.DiskName, name))
	if s.Store.Has(d.Path()) {
		return nil, gce.AlreadyExists(d.Path())
	}
	return d, core.FirstError(gce.CheckName("resource.disks.initializeParams.diskName", d.Name), s.completeDisk(d))
}

func (s *API) attachDisk(r *core.Request, vm *Instance) (gce.Change, error) {
	var attached attachedDisk
	if err := r.Decode(&attached); err != nil {
		return gce.Change{}, err
	}
	if attached.Source == "" || attached.Type == "SCRATCH" {
		return gce.Change{},
			gce.Invalid("resource.source", attached.Source, "Only an existing persistent disk can be attached.")
	}
	_, err := s.completeAttachment(vm, &attached)
	return gce.Change{Begin: func() { vm.Disks = append(vm.Disks, attached); s.Store.Reindex(vm.Path()) }}, err
}

func deviceNamedBy(r *core.Request, vm *Instance) (int, error) {
	name := r.Query.Get("deviceName")
	i := slices.IndexFunc(vm.Disks, func(d attachedDisk) bool { return d.DeviceName == name })
	if i < 0 {
		return 0, gce.Invalid("deviceName", name, "No attached disk found with device name '%s'", name)
	}
	return i, nil
}

func (s *API) detachDisk(r *core.Request, vm *Instance) (gce.Change, error) {
	i, err := deviceNamedBy(r, vm)
	if err == nil && vm.Disks[i].Boot {
		err = vm.checkStopped("boot disk")
	}
	return gce.Change{Begin: func() { vm.Disks = slices.Delete(vm.Disks, i, i+1); s.Store.Reindex(vm.Path()) }}, err
}

func setDiskAutoDelete(r *core.Request, vm *Instance) (gce.Change, error) {
	i, err := deviceNamedBy(r, vm)
	return gce.Change{Begin: func() {
		vm.Disks[i].AutoDelete = strings.EqualFold(r.Query.Get("autoDelete"), "true")
	}}, err
}
