package networks

import (
	"cmp"
	"path"

	"salmon/internal/sandbox/api/compute/gce"
	"salmon/internal/sandbox/core"
)

type Network struct {
	gce.Header
	AutoCreateSubnetworks *bool         `json:"autoCreateSubnetworks,omitempty"`
	Subnetworks           []string      `json:"subnetworks,omitempty"`
	RoutingConfig         routingConfig `json:"routingConfig"`
	SelfLinkWithID        string        `json:"selfLinkWithId,omitempty"`
	Peerings              []peering     `json:"peerings,omitempty"`
	MTU                   int           `json:"mtu,omitempty"`
	EnforcementOrder      string        `json:"networkFirewallPolicyEnforcementOrder,omitempty"`
}

type routingConfig struct {
	BestPathSelection string       `json:"bgpBestPathSelectionMode,omitempty"`
	RoutingMode       string       `json:"routingMode,omitempty"`
	Unknown           core.Unknown `json:",embed"`
}

// autoModeRanges is where an auto-mode network's own subnets come from.
const autoModeRanges = "10.128.0.0/9"

func (n *Network) isAuto() bool { return n.AutoCreateSubnetworks != nil && *n.AutoCreateSubnetworks }

func (n *Network) Derive(st *core.Store) {
	n.Subnetworks = nil
	for _, subnet := range core.UsersOfType[Subnetwork](st, n.Path()) {
		n.Subnetworks = append(n.Subnetworks, subnet.SelfLink)
	}
}

func (s *API) serveNetworks() {
	networks := gce.Collection[Network]{
		Name: "networks", Kind: "network", Scopes: []string{gce.Global},
		Insert: s.insertNetwork, Remove: s.removeNetwork,
	}.Serve(s.Base)
	networks.Action("patch", s.patchNetwork)
	networks.Action("addPeering", s.addPeering)
	networks.Action("updatePeering", s.updatePeering)
	networks.Action("removePeering", s.removePeering)
	networks.Action("switchToCustomMode", func(_ *core.Request, n *Network) (gce.Change, error) {
		return gce.Change{Finish: func() { n.AutoCreateSubnetworks = new(false) }}, nil
	})
}

func (s *API) insertNetwork(n *Network) (gce.Change, error) {
	if n.AutoCreateSubnetworks == nil {
		return gce.Change{}, gce.BadRequest("Creation of legacy mode networks is deprecated. Please create a subnet " +
			"mode network instead by removing the IPv4Range field and adding the autoCreateSubnetworks field to your " +
			"network insert request.")
	}
	n.addDefaults()
	return gce.Change{Begin: func() { s.addAutoSubnets(n); s.addDefaultRoute(n) }}, n.check()
}

func (n *Network) addDefaults() {
	n.RoutingConfig.RoutingMode = cmp.Or(n.RoutingConfig.RoutingMode, "REGIONAL")
	n.RoutingConfig.BestPathSelection = cmp.Or(n.RoutingConfig.BestPathSelection, "LEGACY")
	n.SelfLinkWithID = n.LinkWithID()
	n.EnforcementOrder = cmp.Or(n.EnforcementOrder, "AFTER_CLASSIC_FIREWALL")
}

func (n *Network) check() error {
	if n.MTU != 0 && (n.MTU < 1300 || n.MTU > 8896) {
		return gce.Invalid("resource.mtu", n.MTU, "Must be between 1300 and 8896.")
	}
	return gce.CheckEnum("resource.routingConfig.routingMode", n.RoutingConfig.RoutingMode, "REGIONAL", "GLOBAL")
}

func (s *API) addAutoSubnets(n *Network) {
	if !n.isAuto() {
		return
	}
	for _, region := range core.Regions {
		subnet := &Subnetwork{Network: n.SelfLink, IPCidrRange: region.AutoRange}
		s.Stamp(&subnet.Header, "subnetwork", "projects/"+n.Project()+"/regions/"+region.Name+"/subnetworks/"+n.Name)
		subnet.AddDefaults()
		if !s.Store.Has(subnet.Path()) {
			s.Store.Put(subnet.Path(), subnet)
		}
	}
}

func (s *API) patchNetwork(r *core.Request, n *Network) (gce.Change, error) {
	next, err := core.Patched(n, r.Body)
	if err != nil {
		return gce.Change{}, err
	}
	next.Peerings = n.Peerings
	next.addDefaults()
	if next.isAuto() != n.isAuto() {
		return gce.Change{},
			gce.Invalid("resource.autoCreateSubnetworks", next.isAuto(), "This field cannot be changed by a patch.")
	}
	return gce.Replacing(s.Base, n, next),
		core.FirstError(next.check(), gce.CheckSameDescription(&n.Header, &next.Header))
}

// removeNetwork takes an auto-mode network's own subnets with it.
func (s *API) removeNetwork(n *Network) (gce.Change, error) {
	blocked := func(kind, at, by string) error {
		return gce.Failed("RESOURCE_IN_USE_BY_ANOTHER_RESOURCE", gce.InUse(kind, at, by).Message)
	}
	if len(n.Peerings) > 0 {
		return gce.Change{}, blocked("network", n.Path(), PeeringPath(n.Path(), n.Peerings[0].Name))
	}
	users := s.Store.UsersOf(n.Path())
	for _, at := range users {
		if !n.isAuto() || core.Find[Subnetwork](s.Store, at) == nil || path.Base(at) != n.Name {
			return gce.Change{}, blocked("network", n.Path(), at)
		}
		if inSubnet := s.Store.UsersOf(at); len(inSubnet) > 0 {
			return gce.Change{}, blocked("subnetwork", at, inSubnet[0])
		}
	}
	return gce.Change{Begin: func() {
		for _, at := range users {
			s.Store.Remove(at)
		}
		s.Store.Remove(defaultRoutePath(n.Path()))
	}}, nil
}

// ownNetwork gives the network that a resource names, which must be in its
// project. With no link it is the default one.
func (s *API) ownNetwork(owner *gce.Header, link string) (*Network, error) {
	n, err := gce.ReferTo[Network](s.Base, owner.Project(), "resource.network", cmp.Or(link, gce.DefaultNetwork))
	if err == nil && n.Project() != owner.Project() {
		return nil, gce.CrossProject("resource.network", link)
	}
	return n, err
}

// AddDefaultNetwork gives a new project its network, subnets and firewall rules.
func (s *API) AddDefaultNetwork(p *core.Project) {
	n := &Network{AutoCreateSubnetworks: new(true),
		Header: gce.Header{Description: new("Default network for the project")}}
	s.Stamp(&n.Header, "network", "projects/"+p.ID+"/global/networks/default")
	n.addDefaults()
	s.Store.Put(n.Path(), n)
	s.addAutoSubnets(n)
	s.addDefaultFirewalls(n)
	s.addDefaultRoute(n)

	s.Store.BuiltIn[n.Path()] = true
	for _, at := range s.Store.UsersOf(n.Path()) {
		s.Store.BuiltIn[at] = true
	}
}
