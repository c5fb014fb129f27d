package sandbox

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

type attachedDisk struct {
	Kind             string        `json:"kind,omitempty"`
	Type             string        `json:"type"`
	Mode             string        `json:"mode"`
	Source           string        `json:"source,omitempty"`
	DeviceName       string        `json:"deviceName"`
	Index            int           `json:"index"`
	Boot             bool          `json:"boot"`
	AutoDelete       bool          `json:"autoDelete"`
	Licenses         []string      `json:"licenses,omitempty"`
	Interface        string        `json:"interface,omitempty"`
	DiskSizeGB       int64String   `json:"diskSizeGb,omitempty"`
	InitializeParams *diskParams   `json:"initializeParams,omitempty"`
	Unknown          unknownFields `json:"-"`
}

// diskParams is input only: it describes a disk to be created with its instance.
type diskParams struct {
	DiskName       string            `json:"diskName"`
	Description    *string           `json:"description"`
	DiskSizeGB     int64String       `json:"diskSizeGb"`
	DiskType       string            `json:"diskType"`
	SourceImage    string            `json:"sourceImage"`
	SourceSnapshot string            `json:"sourceSnapshot"`
	ReplicaZones   []string          `json:"replicaZones"`
	Labels         map[string]string `json:"labels"`
}

func (vm *instance) hasLocalSSD() bool {
	return slices.ContainsFunc(vm.Disks, func(d attachedDisk) bool { return d.Type == "SCRATCH" })
}

// completeDisks checks a new instance's disks, and gives those that are to be created.
func (s *Server) completeDisks(vm *instance) ([]*disk, error) {
	if len(vm.Disks) == 0 || !vm.Disks[0].Boot {
		return nil, invalid("resource.disks", "", "The first disk must be a boot disk.")
	}
	var created []*disk
	sent := vm.Disks
	vm.Disks = nil
	for _, attached := range sent {
		d, err := s.completeAttachment(vm, &attached)
		if err != nil {
			return nil, err
		}
		if d != nil && !s.store.has(d.path()) {
			created = append(created, d)
		}
		vm.Disks = append(vm.Disks, attached)
	}
	return created, nil
}

// completeAttachment checks vm's next disk and gives it, new or existing. A local SSD is no disk.
func (s *Server) completeAttachment(vm *instance, attached *attachedDisk) (d *disk, err error) {
	params := orDefault(attached.InitializeParams, diskParams{})
	attached.Kind, attached.InitializeParams = "compute#attachedDisk", nil
	attached.Type, attached.Mode = cmp.Or(attached.Type, "PERSISTENT"), cmp.Or(attached.Mode, "READ_WRITE")
	attached.Interface, attached.Index = cmp.Or(attached.Interface, "SCSI"), 0
	for _, other := range vm.Disks {
		attached.Index = max(attached.Index, other.Index+1)
	}
	switch {
	case attached.Type == "SCRATCH":
		attached.DeviceName, attached.DiskSizeGB = cmp.Or(attached.DeviceName, fmt.Sprintf("local-ssd-%d", attached.Index-1)), 375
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
		return nil, invalid("resource.disks", attached.DeviceName, "The disk or its device name is already in use on this instance.")
	}
	return d, vm.checkDisk(d, attached.Boot)
}

// checkDisk refuses a disk that an instance's machine type cannot use, or boot from.
func (vm *instance) checkDisk(d *disk, boot bool) error {
	parts := hardware{MachineType: vm.MachineType}
	if d.Type != "" {
		parts.DiskTypes = []string{d.Type}
	}
	if boot {
		parts.Architecture = d.Architecture
	}
	return parts.check()
}

func (s *Server) attachableDisk(vm *instance, attached *attachedDisk) (*disk, error) {
	const field = "resource.disks.source"
	d, err := referTo[disk](s, vm.project(), field, attached.Source)
	if err != nil {
		return nil, err
	}
	if d.Zone != vm.Zone && !slices.Contains(d.ReplicaZones, vm.Zone) {
		return nil, invalid(field, attached.Source, "The disk must be in the same project and zone as the instance.")
	}
	for _, holder := range usersOfType[instance](&s.store, d.path()) {
		writes := func(other attachedDisk) bool { return relative(other.Source) == d.path() && other.Mode != "READ_ONLY" }
		if attached.Mode != "READ_ONLY" || slices.ContainsFunc(holder.Disks, writes) {
			return nil, inUse("disk", d.path(), holder.path())
		}
	}
	return d, nil
}

func (s *Server) newDiskFor(vm *instance, index int, params *diskParams) (*disk, error) {
	name := vm.Name
	if index > 0 {
		name = fmt.Sprintf("%s-%d", vm.Name, index)
	}
	d := &disk{
		header: header{Description: params.Description}, labelled: labelled{Labels: params.Labels}, Status: "READY",
		SizeGB: params.DiskSizeGB, Type: cmp.Or(params.DiskType, diskTypesFor(vm.MachineType)[0]),
		SourceImage: params.SourceImage, SourceSnapshot: params.SourceSnapshot, ReplicaZones: params.ReplicaZones,
	}
	scope := relative(vm.Zone)
	if len(d.ReplicaZones) > 0 {
		scope = "projects/" + vm.project() + "/regions/" + regionOf(vm.location())
	}
	s.stamp(&d.header, "disk", scope+"/disks/"+cmp.Or(params.DiskName, name))
	if s.store.has(d.path()) {
		return nil, alreadyExists(d.path())
	}
	return d, firstError(checkName("resource.disks.initializeParams.diskName", d.Name), s.completeDisk(d))
}

func (s *Server) attachDisk(r *request, vm *instance) (change, error) {
	var attached attachedDisk
	if err := r.decode(&attached); err != nil {
		return change{}, err
	}
	if attached.Source == "" || attached.Type == "SCRATCH" {
		return change{}, invalid("resource.source", attached.Source, "Only an existing persistent disk can be attached.")
	}
	_, err := s.completeAttachment(vm, &attached)
	return change{begin: func() { vm.Disks = append(vm.Disks, attached); s.store.reindex(vm.path()) }}, err
}

func deviceNamedBy(r *request, vm *instance) (int, error) {
	name := r.query.Get("deviceName")
	i := slices.IndexFunc(vm.Disks, func(d attachedDisk) bool { return d.DeviceName == name })
	if i < 0 {
		return 0, invalid("deviceName", name, "No attached disk found with device name '%s'", name)
	}
	return i, nil
}

func (s *Server) detachDisk(r *request, vm *instance) (change, error) {
	i, err := deviceNamedBy(r, vm)
	if err == nil && vm.Disks[i].Boot {
		err = vm.checkStopped("boot disk")
	}
	return change{begin: func() { vm.Disks = slices.Delete(vm.Disks, i, i+1); s.store.reindex(vm.path()) }}, err
}

func setDiskAutoDelete(r *request, vm *instance) (change, error) {
	i, err := deviceNamedBy(r, vm)
	return change{begin: func() { vm.Disks[i].AutoDelete = strings.EqualFold(r.query.Get("autoDelete"), "true") }}, err
}
