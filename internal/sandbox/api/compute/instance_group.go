package compute

import (
	"net/http"
	"slices"

	"salmon/internal/sandbox/core"
)

type instanceGroup struct {
	Header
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

type groupMember struct {
	Instance   string      `json:"instance"`
	Status     string      `json:"status,omitempty"`
	NamedPorts []namedPort `json:"namedPorts,omitempty"`
}

// membershipKey is used by a group's members. Unlike its path, it does not hold up the group's deletion.
func membershipKey(group string) string { return "member of " + group }

func (g *instanceGroup) Derive(st *core.Store) {
	members := st.UsersOf(membershipKey(g.Path()))
	g.Size, g.Fingerprint = len(members), fingerprint(g.NamedPorts)
	if len(members) > 0 {
		nic := core.Find[instance](st, members[0]).firstInterface()
		g.Network, g.Subnetwork = nic.Network, nic.Subnetwork
	}
}

func (vm *instance) firstInterface() networkInterface {
	if len(vm.NetworkInterfaces) == 0 {
		return networkInterface{}
	}
	return vm.NetworkInterfaces[0]
}

func (s *API) serveInstanceGroups() {
	groups := collection[instanceGroup]{
		name: "instanceGroups", kind: "instanceGroup", scopes: []string{zonal, regional},
		insert: s.insertGroup, remove: s.removeGroup,
	}.serve(s)
	groups.action("setNamedPorts", setNamedPorts)
	groups.action("addInstances", s.addToGroup)
	groups.action("removeInstances", s.removeFromGroup)
	groups.read("POST", "listInstances", s.listMembers)
}

func (s *API) insertGroup(g *instanceGroup) (change, error) {
	if g.Region != "" {
		return change{}, badRequest("A regional instance group can be made only by its manager.")
	}
	g.Description = core.OrDefault(g.Description, "")
	if g.Network != "" {
		n, err := referTo[network](s, g.Project(), "resource.network", g.Network)
		if err != nil {
			return change{}, err
		}
		g.Network = n.SelfLink
	}
	return change{}, checkNamedPorts(g.NamedPorts)
}

func (s *API) removeGroup(g *instanceGroup) (change, error) {
	return change{finish: func() {
		for _, vm := range core.UsersOfType[instance](s.Store, membershipKey(g.Path())) {
			s.leaveGroup(vm, g)
		}
	}}, s.checkUnused("instance_group", g.Path())
}

func checkNamedPorts(ports []namedPort) error {
	for _, port := range ports {
		if port.Port < 1 || port.Port > 65535 {
			return invalid("resource.namedPorts.port", port.Port, "Must be between 1 and 65535.")
		}
		if err := checkName("resource.namedPorts.name", port.Name); err != nil {
			return err
		}
	}
	return nil
}

func setNamedPorts(r *core.Request, g *instanceGroup) (change, error) {
	var sent instanceGroup
	if err := r.Decode(&sent); err != nil {
		return change{}, err
	}
	if sent.Fingerprint != "" && sent.Fingerprint != g.Fingerprint {
		return change{}, staleFingerprint("Invalid fingerprint.")
	}
	return change{begin: func() { g.NamedPorts = sent.NamedPorts }}, checkNamedPorts(sent.NamedPorts)
}

// instancesSentTo gives the instances that a request adds to a group, or removes from it.
func (s *API) instancesSentTo(r *core.Request, g *instanceGroup) ([]*instance, error) {
	const field = "resource.instances"
	var sent struct {
		Instances []groupMember `json:"instances"`
	}
	if err := r.Decode(&sent); err != nil {
		return nil, err
	}
	if managers := core.UsersOfType[InstanceGroupManager](s.Store, g.Path()); len(managers) > 0 {
		return nil, inUse("instance_group", g.Path(), managers[0].Path())
	}
	var vms []*instance
	for _, member := range sent.Instances {
		vm, err := referTo[instance](s, g.Project(), field, member.Instance)
		if err != nil {
			return nil, err
		}
		if vm.Zone != g.Zone {
			return nil,
				invalid(field, member.Instance, "The instance must be in the same project and zone as the group.")
		}
		vms = append(vms, vm)
	}
	return vms, nil
}

func (s *API) addToGroup(r *core.Request, g *instanceGroup) (change, error) {
	vms, err := s.instancesSentTo(r, g)
	subnet := g.Subnetwork
	for i, vm := range vms {
		if i == 0 && g.Size == 0 {
			subnet = vm.firstInterface().Subnetwork
		}
		if slices.Contains(vm.groups, g.Path()) {
			return change{}, core.ReasonError(http.StatusBadRequest, "memberAlreadyExists",
				"The resource '%s' is already a member of '%s'.", vm.Path(), g.Path())
		}
		if own := vm.firstInterface().Subnetwork; own != subnet {
			return change{}, core.ReasonError(http.StatusBadRequest, "wrongSubnetwork",
				"The resource '%s' is expected to be in the subnetwork '%s' but is in the subnetwork '%s'.", vm.Path(),
				core.Relative(subnet), core.Relative(own))
		}
	}
	return change{begin: func() {
		for _, vm := range vms {
			vm.groups = append(vm.groups, g.Path())
			s.Store.Reindex(vm.Path())
		}
	}}, err
}

func (s *API) removeFromGroup(r *core.Request, g *instanceGroup) (change, error) {
	vms, err := s.instancesSentTo(r, g)
	for _, vm := range vms {
		if !slices.Contains(vm.groups, g.Path()) {
			return change{}, core.ReasonError(http.StatusBadRequest, "memberNotFound",
				"The resource '%s' is not a member of '%s'.", vm.Path(), g.Path())
		}
	}
	return change{begin: func() {
		for _, vm := range vms {
			s.leaveGroup(vm, g)
		}
	}}, err
}

func (s *API) leaveGroup(vm *instance, g *instanceGroup) {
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
	members := slices.DeleteFunc(slices.Clone(s.Store.UsersOf(membershipKey(g.Path()))), func(at string) bool {
		return sent.InstanceState == "RUNNING" && core.Find[instance](s.Store, at).Status != "RUNNING"
	})
	return listOf(r, "instanceGroupsListInstances", members, func(at string) core.Resource {
		return groupMember{URL(at), core.Find[instance](s.Store, at).Status, g.NamedPorts}
	})
}
