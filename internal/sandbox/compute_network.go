package sandbox

import (
	"cmp"
	"net/http"
	"path"
	"slices"
)

type network struct {
	header
	AutoCreateSubnetworks *bool         `json:"autoCreateSubnetworks,omitempty"`
	Subnetworks           []string      `json:"subnetworks,omitempty"`
	RoutingConfig         routingConfig `json:"routingConfig"`
	MTU                   int           `json:"mtu,omitempty"`
	EnforcementOrder      string        `json:"networkFirewallPolicyEnforcementOrder,omitempty"`
}

type routingConfig struct {
	RoutingMode string        `json:"routingMode,omitempty"`
	Unknown     unknownFields `json:"-"`
}

// autoModeRanges is where an auto-mode network's own subnets come from.
const autoModeRanges = "10.128.0.0/9"

func (n *network) isAuto() bool { return n.AutoCreateSubnetworks != nil && *n.AutoCreateSubnetworks }

func (n *network) derive(st *store) {
	n.Subnetworks = nil
	for _, subnet := range usersOfType[subnetwork](st, n.path()) {
		n.Subnetworks = append(n.Subnetworks, subnet.SelfLink)
	}
}

func (s *Server) serveNetworks() {
	networks := collection[network]{
		name: "networks", kind: "network", scopes: []string{global},
		insert: s.insertNetwork, remove: s.removeNetwork,
	}.serve(s)
	networks.action("patch", s.patchNetwork)
	networks.action("switchToCustomMode", func(_ *request, n *network) (change, error) {
		return change{finish: func() { n.AutoCreateSubnetworks = new(false) }}, nil
	})
}

func (s *Server) insertNetwork(n *network) (change, error) {
	if n.AutoCreateSubnetworks == nil {
		return change{}, badRequest("Creation of legacy mode networks is deprecated. Please create a subnet mode network instead " +
			"by removing the IPv4Range field and adding the autoCreateSubnetworks field to your network insert request.")
	}
	n.addDefaults()
	return change{begin: func() { s.addAutoSubnets(n) }}, n.check()
}

func (n *network) addDefaults() {
	n.RoutingConfig.RoutingMode = cmp.Or(n.RoutingConfig.RoutingMode, "REGIONAL")
	n.EnforcementOrder = cmp.Or(n.EnforcementOrder, "AFTER_CLASSIC_FIREWALL")
}

func (n *network) check() error {
	if n.MTU != 0 && (n.MTU < 1300 || n.MTU > 8896) {
		return invalid("resource.mtu", n.MTU, "Must be between 1300 and 8896.")
	}
	return checkEnum("resource.routingConfig.routingMode", n.RoutingConfig.RoutingMode, "REGIONAL", "GLOBAL")
}

func checkEnum(field, value string, allowed ...string) error {
	if !slices.Contains(allowed, value) {
		return invalid(field, value, "Must be one of %v.", allowed)
	}
	return nil
}

func (s *Server) addAutoSubnets(n *network) {
	if !n.isAuto() {
		return
	}
	for _, region := range regions {
		subnet := &subnetwork{Network: n.SelfLink, IPCidrRange: region.autoRange}
		s.stamp(&subnet.header, "subnetwork", "projects/"+n.project()+"/regions/"+region.name+"/subnetworks/"+n.Name)
		subnet.addDefaults()
		if !s.store.has(subnet.path()) {
			s.store.put(subnet.path(), subnet)
		}
	}
}

func (s *Server) patchNetwork(r *request, n *network) (change, error) {
	next, err := patched(n, r.body)
	if err != nil {
		return change{}, err
	}
	next.addDefaults()
	if next.isAuto() != n.isAuto() {
		return change{}, invalid("resource.autoCreateSubnetworks", next.isAuto(), "This field cannot be changed by a patch.")
	}
	return replacing(s, n, next), firstError(next.check(), checkSameDescription(&n.header, &next.header))
}

// removeNetwork takes an auto-mode network's own subnets with it.
func (s *Server) removeNetwork(n *network) (change, error) {
	blocked := func(kind, at, by string) error {
		return &operationFailure{http.StatusBadRequest, "RESOURCE_IN_USE_BY_ANOTHER_RESOURCE", inUse(kind, at, by).Message}
	}
	users := s.store.usersOf(n.path())
	for _, at := range users {
		if !n.isAuto() || find[subnetwork](&s.store, at) == nil || path.Base(at) != n.Name {
			return change{}, blocked("network", n.path(), at)
		}
		if inSubnet := s.store.usersOf(at); len(inSubnet) > 0 {
			return change{}, blocked("subnetwork", at, inSubnet[0])
		}
	}
	return change{begin: func() {
		for _, at := range users {
			s.store.remove(at)
		}
	}}, nil
}

// ownNetwork gives the network that a resource names, which must be in its
// project. With no link it is the default one.
func (s *Server) ownNetwork(owner *header, link string) (*network, error) {
	n, err := referTo[network](s, owner.project(), "resource.network", cmp.Or(link, "global/networks/default"))
	if err == nil && n.project() != owner.project() {
		return nil, crossProject("resource.network", link)
	}
	return n, err
}

// addDefaultNetwork gives a new project its network, subnets and firewall rules.
func (s *Server) addDefaultNetwork(p *project) {
	n := &network{AutoCreateSubnetworks: new(true), header: header{Description: new("Default network for the project")}}
	s.stamp(&n.header, "network", "projects/"+p.id+"/global/networks/default")
	n.addDefaults()
	s.store.put(n.path(), n)
	s.addAutoSubnets(n)
	s.addDefaultFirewalls(n)

	s.store.builtIn[n.path()] = true
	for _, at := range s.store.usersOf(n.path()) {
		s.store.builtIn[at] = true
	}
}
