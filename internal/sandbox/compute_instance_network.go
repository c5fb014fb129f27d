package sandbox

import (
	"cmp"
	"fmt"
	"slices"
)

type networkInterface struct {
	Kind          string         `json:"kind,omitempty"`
	Network       string         `json:"network"`
	Subnetwork    string         `json:"subnetwork,omitempty"`
	NetworkIP     string         `json:"networkIP,omitempty"`
	Name          string         `json:"name"`
	AccessConfigs []accessConfig `json:"accessConfigs,omitempty"`
	Fingerprint   string         `json:"fingerprint,omitempty"`
	StackType     string         `json:"stackType,omitempty"`
	Unknown       unknownFields  `json:"-"`
}

type accessConfig struct {
	Kind        string        `json:"kind,omitempty"`
	Type        string        `json:"type"`
	Name        string        `json:"name"`
	NatIP       string        `json:"natIP,omitempty"`
	NetworkTier string        `json:"networkTier,omitempty"`
	Unknown     unknownFields `json:"-"`
}

func (nic *networkInterface) uses() []string {
	used := []string{relative(cmp.Or(nic.Subnetwork, nic.Network)), internalIPKey(nic.Network, nic.NetworkIP)}
	for _, access := range nic.AccessConfigs {
		if access.NatIP != "" {
			used = append(used, externalIPKey(access.NatIP))
		}
	}
	return used
}

func (s *Server) completeInterfaces(vm *instance) error {
	if len(vm.NetworkInterfaces) == 0 {
		return invalid("resource.networkInterfaces", "", "At least one network interface is required.")
	}
	for i := range vm.NetworkInterfaces {
		vm.NetworkInterfaces[i].Name = fmt.Sprintf("nic%d", i)
		if err := s.completeInterface(vm, &vm.NetworkInterfaces[i]); err != nil {
			return err
		}
	}
	return nil
}

func (s *Server) completeInterface(vm *instance, nic *networkInterface) error {
	subnet, err := s.resolveSubnet(vm.project(), regionOf(vm.location()), nic.Network, nic.Subnetwork)
	if err != nil {
		return err
	}
	nic.Kind, nic.Network, nic.Subnetwork = "compute#networkInterface", subnet.Network, subnet.SelfLink
	nic.StackType, nic.Fingerprint = cmp.Or(nic.StackType, "IPV4_ONLY"), fingerprint(vm.ID, nic.Name)
	for i := range nic.AccessConfigs {
		if err := s.completeAccessConfig(vm, &nic.AccessConfigs[i]); err != nil {
			return err
		}
	}
	nic.NetworkIP, err = s.internalIPFor(vm, subnet, nic.NetworkIP)
	return err
}

// internalIPFor takes an IP, the URL of an address, or nothing.
func (s *Server) internalIPFor(vm *instance, subnet *subnetwork, ip string) (string, error) {
	const field = "resource.networkInterfaces[0].networkIP"
	if ip == "" {
		return s.freeInternalIP(subnet)
	}
	if segmentAfter(ip, "addresses") != "" {
		reserved, err := referTo[address](s, vm.project(), field, ip)
		if err != nil {
			return "", err
		}
		ip = reserved.Address
	}
	if users := s.store.usersOf(internalIPKey(subnet.Network, ip)); len(users) > 0 && users[0] != vm.path() {
		return "", ipAlreadyUsed(ip)
	}
	return ip, checkIPInSubnet(field, ip, subnet)
}

func (s *Server) completeAccessConfig(vm *instance, access *accessConfig) error {
	const field = "resource.networkInterfaces[0].accessConfigs[0].natIP"
	access.Kind, access.Type = "compute#accessConfig", "ONE_TO_ONE_NAT"
	access.Name, access.NetworkTier = cmp.Or(access.Name, "external-nat"), cmp.Or(access.NetworkTier, "PREMIUM")
	if access.NatIP == "" {
		return nil
	}
	switch reserved := s.reservation(externalIPKey(access.NatIP)); {
	case reserved == nil || reserved.project() != vm.project() || reserved.location() != regionOf(vm.location()):
		return invalid(field, access.NatIP, "The specified external IP address '%s' was not found in region '%s'.", access.NatIP, regionOf(vm.location()))
	case s.ipInUse(reserved.ipKey()) || s.ipInUse(reserved.path()):
		return invalid(field, access.NatIP, "The specified external IP address is already in use.")
	case cmp.Or(reserved.NetworkTier, "PREMIUM") != access.NetworkTier:
		return invalid(field, access.NatIP, "The network tier of the address, %s, is not that of the access config.", reserved.NetworkTier)
	}
	return nil
}

func (s *Server) assignEphemeralIPs(vm *instance) {
	s.changeAccessConfigs(vm, func(access *accessConfig) {
		if access.NatIP == "" {
			access.NatIP = s.freeExternalIP()
		}
	})
}

func (s *Server) releaseEphemeralIPs(vm *instance) {
	s.changeAccessConfigs(vm, func(access *accessConfig) {
		if s.reservation(externalIPKey(access.NatIP)) == nil {
			access.NatIP = ""
		}
	})
}

func (s *Server) changeAccessConfigs(vm *instance, apply func(*accessConfig)) {
	for _, nic := range vm.NetworkInterfaces {
		for i := range nic.AccessConfigs {
			apply(&nic.AccessConfigs[i])
		}
	}
	s.store.reindex(vm.path())
}

func interfaceNamedBy(r *request, vm *instance) (*networkInterface, error) {
	name := r.query.Get("networkInterface")
	i := slices.IndexFunc(vm.NetworkInterfaces, func(nic networkInterface) bool { return nic.Name == name })
	if i < 0 {
		return nil, invalid("networkInterface", name, "The instance has no such network interface.")
	}
	return &vm.NetworkInterfaces[i], nil
}

func (s *Server) addAccessConfig(r *request, vm *instance) (change, error) {
	var sent accessConfig
	nic, err := interfaceNamedBy(r, vm)
	if err = firstError(err, r.decode(&sent)); err != nil {
		return change{}, err
	}
	if len(nic.AccessConfigs) > 0 {
		return change{}, badRequest("At most one access config is currently supported.")
	}
	return change{begin: func() {
		if sent.NatIP == "" && vm.Status == "RUNNING" {
			sent.NatIP = s.freeExternalIP()
		}
		nic.AccessConfigs = []accessConfig{sent}
		s.store.reindex(vm.path())
	}}, s.completeAccessConfig(vm, &sent)
}

func (s *Server) deleteAccessConfig(r *request, vm *instance) (change, error) {
	nic, err := interfaceNamedBy(r, vm)
	if err != nil {
		return change{}, err
	}
	if name := r.query.Get("accessConfig"); len(nic.AccessConfigs) == 0 || nic.AccessConfigs[0].Name != name {
		return change{}, invalid("accessConfig", name, "The network interface has no such access config.")
	}
	return change{begin: func() { nic.AccessConfigs = nil; s.store.reindex(vm.path()) }}, nil
}

// updateInterface moves a stopped instance to another network, subnet or internal IP.
func (s *Server) updateInterface(r *request, vm *instance) (change, error) {
	var sent networkInterface
	nic, err := interfaceNamedBy(r, vm)
	if err = firstError(err, r.decode(&sent)); err != nil {
		return change{}, err
	}
	if sent.Fingerprint != nic.Fingerprint {
		return change{}, staleFingerprint("Invalid fingerprint.")
	}
	if sent.Network == "" && sent.Subnetwork == "" {
		sent.Subnetwork = nic.Subnetwork
	}
	subnet, err := s.resolveSubnet(vm.project(), regionOf(vm.location()), sent.Network, sent.Subnetwork)
	if err != nil {
		return change{}, err
	}
	next := *nic
	next.StackType = cmp.Or(sent.StackType, nic.StackType)
	if moves := subnet.path() != relative(nic.Subnetwork); moves || cmp.Or(sent.NetworkIP, nic.NetworkIP) != nic.NetworkIP {
		if err := vm.checkStopped("network interface"); err != nil {
			return change{}, err
		}
		if moves && len(vm.groups) > 0 {
			return change{}, badRequest("The instance '%s' cannot move to another network while it is in '%s'.",
				vm.path(), vm.groups[0])
		}
		next.Network, next.Subnetwork = subnet.Network, subnet.SelfLink
		next.NetworkIP, err = s.internalIPFor(vm, subnet, sent.NetworkIP)
	}
	next.Fingerprint = fingerprint(nic.Fingerprint)
	return change{finish: func() {
		next.AccessConfigs = nic.AccessConfigs
		*nic = next
		s.store.reindex(vm.path())
	}}, err
}
