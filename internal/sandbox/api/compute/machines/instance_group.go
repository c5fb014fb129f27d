package machines

import (
	"net/http"
	"slices"

	"salmon/internal/sandbox/api/compute/gce"
	"salmon/internal/sandbox/api/compute/networks"
	"salmon/internal/sandbox/core"
)

type instanceGroup struct {
	gce.Header
	NamedPorts  []namedPort `json:"namedPorts,omitempty"`
	Network     string      `json:"network,omitempty"`
	Subnetwork  string      `json:"subnetwork,omitempty"`
	Fingerprint string      `json:"fingerprint,omitempty"`
	Size        int         `json:"size"`
}

type namedPort struct {
	Name string `json:"name"`
	Port int    `json:"port"`
}

type GroupMember struct {
	Instance   string      `json:"instance"`
	Status     string      `json:"status,omitempty"`
	NamedPorts []namedPort `json:"namedPorts,omitempty"`
}

// MembershipKey is used by a group's members. Unlike using its path, that does not block the group's deletion.
func MembershipKey(group string) string { return "member of " + group }

func (g *instanceGroup) Derive(st *core.Store) {
	members := st.UsersOf(MembershipKey(g.Path()))
	g.Size, g.Fingerprint = len(members), gce.Fingerprint(g.NamedPorts)
	if len(members) > 0 {
		nic := core.Find[Instance](st, members[0]).FirstInterface()
		g.Network, g.Subnetwork = nic.Network, nic.Subnetwork
	}
}

func (vm *Instance) FirstInterface() NetworkInterface {
	if len(vm.NetworkInterfaces) == 0 {
		return NetworkInterface{}
	}
	return vm.NetworkInterfaces[0]
}

func (s *API) serveInstanceGroups() {
	groups := gce.Collection[instanceGroup]{
		Name: "instanceGroups", Kind: "instanceGroup", Scopes: []string{gce.Zonal, gce.Regional},
		Insert: s.insertGroup, Remove: s.removeGroup,
	}.Serve(s.Base)
	groups.Action("setNamedPorts", setNamedPorts)
	groups.Action("addInstances", s.addToGroup)
	groups.Action("removeInstances", s.removeFromGroup)
	groups.Read("POST", "listInstances", s.listMembers)
}

func (s *API) insertGroup(g *instanceGroup) (gce.Change, error) {
	if g.Region != "" {
		return gce.Change{}, gce.BadRequest("A regional instance group can be made only by its manager.")
	}
	g.Description = core.OrDefault(g.Description, "")
	if g.Network != "" {
		n, err := gce.ReferTo[networks.Network](s.Base, g.Project(), "resource.network", g.Network)
		if err != nil {
			return gce.Change{}, err
		}
		g.Network = n.SelfLink
	}
	return gce.Change{}, checkNamedPorts(g.NamedPorts)
}

func (s *API) removeGroup(g *instanceGroup) (gce.Change, error) {
	return gce.Change{Finish: func() {
		for _, vm := range core.UsersOfType[Instance](s.Store, MembershipKey(g.Path())) {
			s.leaveGroup(vm, g)
		}
	}}, s.CheckUnused("instance_group", g.Path())
}

func checkNamedPorts(ports []namedPort) error {
	for _, port := range ports {
		if port.Port < 1 || port.Port > 65535 {
			return gce.Invalid("resource.namedPorts.port", port.Port, "Must be between 1 and 65535.")
		}
		if err := gce.CheckName("resource.namedPorts.name", port.Name); err != nil {
			return err
		}
	}
	return nil
}

func setNamedPorts(r *core.Request, g *instanceGroup) (gce.Change, error) {
	var sent instanceGroup
	if err := r.Decode(&sent); err != nil {
		return gce.Change{}, err
	}
	if sent.Fingerprint != "" && sent.Fingerprint != g.Fingerprint {
		return gce.Change{}, gce.StaleFingerprint("Invalid fingerprint.")
	}
	return gce.Change{Begin: func() { g.NamedPorts = sent.NamedPorts }}, checkNamedPorts(sent.NamedPorts)
}

// instancesSentTo gives the instances that a request adds to a group, or removes from it.
func (s *API) instancesSentTo(r *core.Request, g *instanceGroup) ([]*Instance, error) {
	const field = "resource.instances"
	var sent struct {
		Instances []GroupMember `json:"instances"`
	}
	if err := r.Decode(&sent); err != nil {
		return nil, err
	}
	if managers := core.UsersOfType[InstanceGroupManager](s.Store, g.Path()); len(managers) > 0 {
		return nil, gce.InUse("instance_group", g.Path(), managers[0].Path())
	}
	var vms []*Instance
	for _, member := range sent.Instances {
		vm, err := gce.ReferTo[Instance](s.Base, g.Project(), field, member.Instance)
		if err != nil {
			return nil, err
		}
		if vm.Zone != g.Zone {
			return nil,
				gce.Invalid(field, member.Instance, "The instance must be in the same project and zone as the group.")
		}
		vms = append(vms, vm)
	}
	return vms, nil
}

func (s *API) addToGroup(r *core.Request, g *instanceGroup) (gce.Change, error) {
	vms, err := s.instancesSentTo(r, g)
	subnet := g.Subnetwork
	for i, vm := range vms {
		if i == 0 && g.Size == 0 {
			subnet = vm.FirstInterface().Subnetwork
		}
		if slices.Contains(vm.groups, g.Path()) {
			return gce.Change{}, core.ReasonError(http.StatusBadRequest, "memberAlreadyExists",
				"The resource '%s' is already a member of '%s'.", vm.Path(), g.Path())
		}
		if own := vm.FirstInterface().Subnetwork; own != subnet {
			return gce.Change{}, core.ReasonError(http.StatusBadRequest, "wrongSubnetwork",
				"The resource '%s' is expected to be in the subnetwork '%s' but is in the subnetwork '%s'.", vm.Path(),
				core.Relative(subnet), core.Relative(own))
		}
	}
	return gce.Change{Begin: func() {
		for _, vm := range vms {
			vm.groups = append(vm.groups, g.Path())
			s.Store.Reindex(vm.Path())
		}
	}}, err
}

func (s *API) removeFromGroup(r *core.Request, g *instanceGroup) (gce.Change, error) {
	vms, err := s.instancesSentTo(r, g)
	for _, vm := range vms {
		if !slices.Contains(vm.groups, g.Path()) {
			return gce.Change{}, core.ReasonError(http.StatusBadRequest, "memberNotFound",
				"The resource '%s' is not a member of '%s'.", vm.Path(), g.Path())
		}
	}
	return gce.Change{Begin: func() {
		for _, vm := range vms {
			s.leaveGroup(vm, g)
		}
	}}, err
}

func (s *API) leaveGroup(vm *Instance, g *instanceGroup) {
	vm.groups = slices.DeleteFunc(vm.groups, func(at string) bool { return at == g.Path() })
	s.Store.Reindex(vm.Path())
}

func (s *API) listMembers(r *core.Request, g *instanceGroup) (any, error) {
	var sent struct {
		InstanceState string `json:"instanceState"`
	}
	if err := r.Decode(&sent); err != nil {
		return nil, err
	}
	members := slices.DeleteFunc(slices.Clone(s.Store.UsersOf(MembershipKey(g.Path()))), func(at string) bool {
		return sent.InstanceState == "RUNNING" && core.Find[Instance](s.Store, at).Status != "RUNNING"
	})
	return gce.ListOf(r, "instanceGroupsListInstances", members, func(at string) core.Resource {
		return GroupMember{gce.URL(at), core.Find[Instance](s.Store, at).Status, g.NamedPorts}
	})
}
