package sandbox

import (
	"net/http"
	"slices"
)

type instanceGroup struct {
	header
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

func (g *instanceGroup) derive(st *store) {
	members := st.usersOf(membershipKey(g.path()))
	g.Size, g.Fingerprint = len(members), fingerprint(g.NamedPorts)
	if len(members) > 0 {
		nic := find[instance](st, members[0]).firstInterface()
		g.Network, g.Subnetwork = nic.Network, nic.Subnetwork
	}
}

func (vm *instance) firstInterface() networkInterface {
	if len(vm.NetworkInterfaces) == 0 {
		return networkInterface{}
	}
	return vm.NetworkInterfaces[0]
}

func (s *Server) serveInstanceGroups() {
	groups := collection[instanceGroup]{
		name: "instanceGroups", kind: "instanceGroup", scopes: []string{zonal},
		insert: s.insertGroup, remove: s.removeGroup,
	}.serve(s)
	groups.action("setNamedPorts", setNamedPorts)
	groups.action("addInstances", s.addToGroup)
	groups.action("removeInstances", s.removeFromGroup)
	s.routeIn("POST", zonal, "/instanceGroups/{name}/listInstances", func(r *request) (any, error) {
		g, err := groups.target(r)
		if err != nil {
			return nil, err
		}
		return s.listMembers(r, g)
	})
}

func (s *Server) insertGroup(g *instanceGroup) (change, error) {
	g.Description = orDefault(g.Description, "")
	if g.Network != "" {
		n, err := referTo[network](s, g.project(), "resource.network", g.Network)
		if err != nil {
			return change{}, err
		}
		g.Network = n.SelfLink
	}
	return change{}, checkNamedPorts(g.NamedPorts)
}

func (s *Server) removeGroup(g *instanceGroup) (change, error) {
	return change{finish: func() {
		for _, vm := range usersOfType[instance](&s.store, membershipKey(g.path())) {
			s.leaveGroup(vm, g)
		}
	}}, s.checkUnused("instance_group", g.path())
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

func setNamedPorts(r *request, g *instanceGroup) (change, error) {
	var sent instanceGroup
	if err := r.decode(&sent); err != nil {
		return change{}, err
	}
	if sent.Fingerprint != "" && sent.Fingerprint != g.Fingerprint {
		return change{}, staleFingerprint("Invalid fingerprint.")
	}
	return change{begin: func() { g.NamedPorts = sent.NamedPorts }}, checkNamedPorts(sent.NamedPorts)
}

// instancesSentTo gives the instances that a request adds to a group, or removes from it.
func (s *Server) instancesSentTo(r *request, g *instanceGroup) ([]*instance, error) {
	const field = "resource.instances"
	var sent struct {
		Instances []groupMember `json:"instances"`
	}
	if err := firstError(r.decode(&sent), s.checkUnused("instance_group", g.path())); err != nil {
		return nil, err
	}
	var vms []*instance
	for _, member := range sent.Instances {
		vm, err := referTo[instance](s, g.project(), field, member.Instance)
		if err != nil {
			return nil, err
		}
		if vm.Zone != g.Zone {
			return nil, invalid(field, member.Instance, "The instance must be in the same project and zone as the group.")
		}
		vms = append(vms, vm)
	}
	return vms, nil
}

func (s *Server) addToGroup(r *request, g *instanceGroup) (change, error) {
	vms, err := s.instancesSentTo(r, g)
	subnet := g.Subnetwork
	for i, vm := range vms {
		if i == 0 && g.Size == 0 {
			subnet = vm.firstInterface().Subnetwork
		}
		if slices.Contains(vm.groups, g.path()) {
			return change{}, computeError(http.StatusBadRequest, "memberAlreadyExists", "The resource '%s' is already a member of '%s'.", vm.path(), g.path())
		}
		if own := vm.firstInterface().Subnetwork; own != subnet {
			return change{}, computeError(http.StatusBadRequest, "wrongSubnetwork",
				"The resource '%s' is expected to be in the subnetwork '%s' but is in the subnetwork '%s'.", vm.path(), relative(subnet), relative(own))
		}
	}
	return change{begin: func() {
		for _, vm := range vms {
			vm.groups = append(vm.groups, g.path())
			s.store.reindex(vm.path())
		}
	}}, err
}

func (s *Server) removeFromGroup(r *request, g *instanceGroup) (change, error) {
	vms, err := s.instancesSentTo(r, g)
	for _, vm := range vms {
		if !slices.Contains(vm.groups, g.path()) {
			return change{}, computeError(http.StatusBadRequest, "memberNotFound", "The resource '%s' is not a member of '%s'.", vm.path(), g.path())
		}
	}
	return change{begin: func() {
		for _, vm := range vms {
			s.leaveGroup(vm, g)
		}
	}}, err
}

func (s *Server) leaveGroup(vm *instance, g *instanceGroup) {
	vm.groups = slices.DeleteFunc(vm.groups, func(at string) bool { return at == g.path() })
	s.store.reindex(vm.path())
}

func (s *Server) listMembers(r *request, g *instanceGroup) (any, error) {
	var sent struct {
		InstanceState string `json:"instanceState"`
	}
	if err := r.decode(&sent); err != nil {
		return nil, err
	}
	members := slices.DeleteFunc(slices.Clone(s.store.usersOf(membershipKey(g.path()))), func(at string) bool {
		return sent.InstanceState == "RUNNING" && find[instance](&s.store, at).Status != "RUNNING"
	})
	return listOf(r, "instanceGroupsListInstances", members, func(at string) resource {
		return groupMember{computeURL(at), find[instance](&s.store, at).Status, g.NamedPorts}
	})
}
