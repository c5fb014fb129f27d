package sandbox

import (
	"fmt"
	"maps"
	"slices"
)

// Managed groups can be read through the API, but only GKE makes them.
type instanceGroupManager struct {
	header
	BaseInstanceName string         `json:"baseInstanceName"`
	InstanceTemplate string         `json:"instanceTemplate,omitempty"`
	InstanceGroup    string         `json:"instanceGroup"`
	TargetSize       int            `json:"targetSize"`
	Status           managerStatus  `json:"status"`
	CurrentActions   map[string]int `json:"currentActions,omitempty"`
}

type managerStatus struct {
	IsStable bool          `json:"isStable"`
	Unknown  unknownFields `json:"-"`
}

func (m *instanceGroupManager) uses() []string { return []string{relative(m.InstanceGroup)} }

func (s *Server) serveManagedGroups() {
	collection[instanceGroupManager]{name: "instanceGroupManagers", kind: "instanceGroupManager", scopes: []string{zonal}}.serve(s)
}

// A managedGroup describes a manager, its group, and the VMs in it.
type managedGroup struct {
	Project, Zone, Name string
	BaseInstanceName    string
	Size                int
	MachineType         string
	Subnet              *subnetwork
	ExternalIP          bool
	Labels, Metadata    map[string]string
	Tags                []string
}

// putManagedGroup creates or resizes a managed group, at once, and gives its
// manager's URL. The VMs that stay are left as they are.
func (s *Server) putManagedGroup(spec managedGroup) (string, error) {
	zone := "projects/" + spec.Project + "/zones/" + spec.Zone
	manager := find[instanceGroupManager](&s.store, zone+"/instanceGroupManagers/"+spec.Name)
	if manager == nil {
		group := &instanceGroup{Network: spec.Subnet.Network, Subnetwork: spec.Subnet.SelfLink}
		group.Description = new("This instance group is controlled by Instance Group Manager '" + spec.Name + "'.")
		s.stamp(&group.header, "instanceGroup", zone+"/instanceGroups/"+spec.Name)
		s.store.put(group.path(), group)

		manager = &instanceGroupManager{
			BaseInstanceName: spec.BaseInstanceName, InstanceGroup: group.SelfLink, Status: managerStatus{IsStable: true},
			InstanceTemplate: computeURL("projects/" + spec.Project + "/regions/" + regionOf(spec.Zone) + "/instanceTemplates/" + spec.BaseInstanceName),
		}
		s.stamp(&manager.header, "instanceGroupManager", zone+"/instanceGroupManagers/"+spec.Name)
		s.store.put(manager.path(), manager)
	}
	manager.TargetSize, manager.CurrentActions = spec.Size, map[string]int{"none": spec.Size}

	members := usersOfType[instance](&s.store, membershipKey(relative(manager.InstanceGroup)))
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

func (s *Server) addManagedInstance(spec managedGroup, manager *instanceGroupManager) error {
	family := "cos-stable"
	if architectureOf(spec.MachineType) == "ARM64" {
		family = "cos-arm64-stable"
	}
	vm := &instance{
		labelled:          labelled{Labels: maps.Clone(spec.Labels)},
		Tags:              tags{Items: slices.Clone(spec.Tags)},
		MachineType:       manager.Zone + "/machineTypes/" + spec.MachineType,
		NetworkInterfaces: []networkInterface{{Subnetwork: spec.Subnet.SelfLink}},
		Disks: []attachedDisk{{Boot: true, AutoDelete: true, InitializeParams: &diskParams{
			SourceImage: "projects/cos-cloud/global/images/family/" + family, Labels: maps.Clone(spec.Labels),
		}}},
		groups: []string{relative(manager.InstanceGroup)},
	}
	if spec.ExternalIP {
		vm.NetworkInterfaces[0].AccessConfigs = []accessConfig{{}}
	}
	createdBy := "projects/" + s.project(spec.Project).number + "/zones/" + spec.Zone + "/instanceGroupManagers/" + spec.Name
	vm.Metadata.Items = []keyValue{{"created-by", createdBy}, {"instance-template", relative(manager.InstanceTemplate)}}
	for _, key := range slices.Sorted(maps.Keys(spec.Metadata)) {
		vm.Metadata.Items = append(vm.Metadata.Items, keyValue{key, spec.Metadata[key]})
	}
	s.stamp(&vm.header, "instance", fmt.Sprintf("%s/instances/%s-%04x", relative(manager.Zone), spec.BaseInstanceName, s.newID()%0x10000))
	vm.addDefaults()

	disks, err := s.completeDisks(vm)
	if err = firstError(err, s.completeInterfaces(vm)); err != nil {
		return err
	}
	s.store.put(disks[0].path(), disks[0])
	s.store.put(vm.path(), vm)
	s.setRunning(vm)
	return nil
}

// removeManagedGroup deletes a manager, its group, and their VMs, at once.
func (s *Server) removeManagedGroup(project, zone, name string) {
	scope := "projects/" + project + "/zones/" + zone
	for _, vm := range usersOfType[instance](&s.store, membershipKey(scope+"/instanceGroups/"+name)) {
		s.destroyInstance(vm)
	}
	s.store.remove(scope + "/instanceGroupManagers/" + name)
	s.store.remove(scope + "/instanceGroups/" + name)
}
