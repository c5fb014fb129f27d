package machines

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"salmon/internal/sandbox/api/compute/gce"
	"salmon/internal/sandbox/api/compute/networks"
	"salmon/internal/sandbox/core"
)

// The managed groups of GKE's node pools are made here, at once and with no template.

// A ManagedGroup describes a manager, its group, and the VMs in it.
type ManagedGroup struct {
	Project, Zone, Name string
	BaseInstanceName    string
	Size                int
	MachineType         string
	Subnet              *networks.Subnetwork
	ExternalIP          bool
	Labels, Metadata    map[string]string
	Tags                []string
}

// PutManagedGroup creates or resizes a managed group, at once, and gives its
// manager's URL. The VMs that stay are left as they are.
func (s *API) PutManagedGroup(spec ManagedGroup) (string, error) {
	zone := "projects/" + spec.Project + "/zones/" + spec.Zone
	manager := core.Find[InstanceGroupManager](s.Store, zone+"/instanceGroupManagers/"+spec.Name)
	if manager == nil {
		group := &instanceGroup{Network: spec.Subnet.Network, Subnetwork: spec.Subnet.SelfLink}
		group.Description = new("This instance group is controlled by Instance Group Manager '" + spec.Name + "'.")
		s.Stamp(&group.Header, "instanceGroup", zone+"/instanceGroups/"+spec.Name)
		s.Store.Put(group.Path(), group)

		manager = &InstanceGroupManager{
			BaseInstanceName: spec.BaseInstanceName, InstanceGroup: group.SelfLink,
			Status: managerStatus{IsStable: true},
			InstanceTemplate: gce.URL("projects/" + spec.Project + "/regions/" + core.RegionOf(spec.Zone) +
				"/instanceTemplates/" + spec.BaseInstanceName),
		}
		s.Stamp(&manager.Header, "instanceGroupManager", zone+"/instanceGroupManagers/"+spec.Name)
		s.Store.Put(manager.Path(), manager)
	}
	manager.TargetSize, manager.CurrentActions = spec.Size, map[string]int{"none": spec.Size}

	members := core.UsersOfType[Instance](s.Store, MembershipKey(core.Relative(manager.InstanceGroup)))
	for _, vm := range members[min(spec.Size, len(members)):] {
		s.destroyInstance(vm)
	}
	for range spec.Size - len(members) {
		if err := s.addManagedInstance(spec, manager); err != nil {
			return manager.SelfLink, err
		}
	}
	return manager.SelfLink, nil
}

func (s *API) addManagedInstance(spec ManagedGroup, manager *InstanceGroupManager) error {
	family := "cos-stable"
	if architectureOf(spec.MachineType) == "ARM64" {
		family = "cos-arm64-stable"
	}
	vm := &Instance{
		Labelled:          gce.Labelled{Labels: maps.Clone(spec.Labels)},
		Tags:              tags{Items: slices.Clone(spec.Tags)},
		MachineType:       manager.Zone + "/machineTypes/" + spec.MachineType,
		NetworkInterfaces: []NetworkInterface{{Subnetwork: spec.Subnet.SelfLink}},
		Disks: []attachedDisk{{Boot: true, AutoDelete: true, InitializeParams: &diskParams{
			SourceImage: "projects/cos-cloud/global/images/family/" + family, Labels: maps.Clone(spec.Labels),
		}}},
		groups: []string{core.Relative(manager.InstanceGroup)},
	}
	if spec.ExternalIP {
		vm.NetworkInterfaces[0].AccessConfigs = []accessConfig{{}}
	}
	createdBy := "projects/" + s.Project(spec.Project).Number + "/zones/" + spec.Zone + "/instanceGroupManagers/" +
		spec.Name
	vm.Metadata.Items = []gce.KeyValue{{Key: "created-by", Value: createdBy},
		{Key: "instance-template", Value: core.Relative(manager.InstanceTemplate)}}
	for _, key := range slices.Sorted(maps.Keys(spec.Metadata)) {
		vm.Metadata.Items = append(vm.Metadata.Items, gce.KeyValue{Key: key, Value: spec.Metadata[key]})
	}
	s.Stamp(&vm.Header, "instance",
		fmt.Sprintf("%s/instances/%s-%04x", core.Relative(manager.Zone), spec.BaseInstanceName, s.NewID()%0x10000))
	vm.addDefaults()

	disks, err := s.completeDisks(vm)
	if err = core.FirstError(err, s.completeInterfaces(vm)); err != nil {
		return err
	}
	s.Store.Put(disks[0].Path(), disks[0])
	s.Store.Put(vm.Path(), vm)
	s.setRunning(vm)
	return nil
}

// RemoveManagedGroup deletes a manager, its group, and their VMs, at once.
func (s *API) RemoveManagedGroup(project, zone, name string) {
	scope := "projects/" + project + "/zones/" + zone
	for _, vm := range core.UsersOfType[Instance](s.Store, MembershipKey(scope+"/instanceGroups/"+name)) {
		s.destroyInstance(vm)
	}
	s.Store.Remove(scope + "/instanceGroupManagers/" + name)
	s.Store.Remove(scope + "/instanceGroups/" + name)
}

// PutEmptyManager stores a manager that has a size but no VMs.
func (s *API) PutEmptyManager(at string, size int) {
	manager := cmp.Or(core.Find[InstanceGroupManager](s.Store, at), &InstanceGroupManager{
		BaseInstanceName: strings.TrimSuffix(path.Base(at), "-grp"),
		InstanceGroup:    gce.URL(strings.Replace(at, "/instanceGroupManagers/", "/instanceGroups/", 1)),
		Status:           managerStatus{IsStable: true},
	})
	manager.TargetSize = size
	s.Stamp(&manager.Header, "instanceGroupManager", at)
	s.Store.Put(at, manager)
	if group := core.Relative(manager.InstanceGroup); !s.Store.Has(group) {
		empty := &instanceGroup{}
		s.Stamp(&empty.Header, "instanceGroup", group)
		s.Store.Put(group, empty)
	}
}

// RetagManagedGroup gives a group's VMs and their boot disks these labels, and the VMs these network tags.
func (s *API) RetagManagedGroup(manager *InstanceGroupManager, labels map[string]string, tags []string) {
	for _, vm := range core.UsersOfType[Instance](s.Store, MembershipKey(core.Relative(manager.InstanceGroup))) {
		vm.Labels, vm.Tags.Items = maps.Clone(labels), slices.Clone(tags)
		for _, attached := range vm.Disks {
			if bootDisk := core.Find[Disk](s.Store, core.Relative(attached.Source)); attached.Boot && bootDisk != nil {
				bootDisk.Labels = maps.Clone(labels)
			}
		}
	}
}
