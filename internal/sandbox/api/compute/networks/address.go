package networks

import (
	"cmp"
	"net/netip"
	"slices"

	"salmon/internal/sandbox/api/compute/gce"
	"salmon/internal/sandbox/core"
)

type Address struct {
	gce.Header
	gce.Labelled
	Address      string   `json:"address,omitempty"`
	PrefixLength int      `json:"prefixLength,omitempty"`
	Status       string   `json:"status"`
	Users        []string `json:"users,omitempty"`
	NetworkTier  string   `json:"networkTier,omitempty"`
	AddressType  string   `json:"addressType,omitempty"`
	IPVersion    string   `json:"ipVersion,omitempty"`
	Purpose      string   `json:"purpose,omitempty"`
	Subnetwork   string   `json:"subnetwork,omitempty"`
	Network      string   `json:"network,omitempty"`

	// within is the network of an internal address, which a regional one does not report.
	within string
}

func (a *Address) IPKey() string {
	if a.AddressType == "INTERNAL" {
		return InternalIPKey(a.within, a.Address)
	}
	return ExternalIPKey(a.Address)
}

func (a *Address) Uses() []string {
	return []string{reservationKey(a.IPKey()), core.Relative(a.Subnetwork), core.Relative(a.Network)}
}

func (a *Address) Derive(st *core.Store) {
	a.DeriveLabelFingerprint()
	a.Users = gce.URLs(slices.Concat(st.UsersOf(a.IPKey()), st.UsersOf(a.Path())))
	switch {
	case a.Status == "RESERVING":
	case len(a.Users) > 0:
		a.Status = "IN_USE"
	default:
		a.Status = "RESERVED"
	}
}

func (s *API) serveAddresses() {
	gce.Collection[Address]{
		Name: "addresses", Kind: "address", Scopes: []string{gce.Regional, gce.Global},
		Insert: s.insertAddress, Remove: removeAddress, Loaded: s.placeInNetwork,
	}.Serve(s.Base).Action("setLabels", func(r *core.Request, a *Address) (gce.Change, error) { return a.SetLabels(r) })
}

// placeInNetwork finds a loaded address's network, if its subnet is there to tell.
func (s *API) placeInNetwork(a *Address) {
	a.within = a.Network
	if subnet := core.Find[Subnetwork](s.Store, core.Relative(a.Subnetwork)); subnet != nil {
		a.within = subnet.Network
	}
	s.Store.Put(a.Path(), a)
}

func (s *API) insertAddress(a *Address) (gce.Change, error) {
	a.Description = core.OrDefault(a.Description, "")
	a.AddressType, a.NetworkTier = cmp.Or(a.AddressType, "EXTERNAL"), cmp.Or(a.NetworkTier, "PREMIUM")
	a.Status = "RESERVING"
	reserve, tiers := s.reserveExternal, []string{"PREMIUM"}
	switch {
	case a.AddressType == "INTERNAL" && a.Region != "":
		reserve = s.reserveInSubnet
	case a.AddressType == "INTERNAL":
		reserve = s.reserveInNetwork
	case a.Region != "":
		tiers = append(tiers, "STANDARD")
	}
	return gce.Change{Finish: func() { a.Status = "RESERVED" }}, core.FirstError(
		gce.CheckEnum("resource.addressType", a.AddressType, "EXTERNAL", "INTERNAL"),
		gce.CheckEnum("resource.networkTier", a.NetworkTier, tiers...), a.CheckLabels(), reserve(a))
}

// reserveExternal takes a literal IP only to promote a VM's ephemeral one: users cannot choose an external IP.
func (s *API) reserveExternal(a *Address) error {
	if a.IPVersion == "IPV6" && a.Region != "" {
		return s.reserveIPv6Range(a)
	}
	if a.Subnetwork != "" || a.Network != "" || a.Purpose != "" || a.PrefixLength != 0 {
		return gce.Invalid("resource.addressType", a.AddressType,
			"A network, subnetwork, purpose or prefix length needs an internal address.")
	}
	if a.Address == "" {
		a.Address = s.FreeExternalIPOf(a.IPVersion)
		return nil
	}
	users := s.Store.UsersOf(a.IPKey())
	vm := slices.IndexFunc(users, func(at string) bool { return gce.CollectionOf(at) == "instances" })
	if vm < 0 || core.SegmentAfter(users[vm], "projects") != a.Project() ||
		gce.RegionOfLink(users[vm]) != a.Location() {
		return gce.Invalid("resource.address", a.Address,
			"Specified IP address is not allocated to the project or does not belong to the specified scope.")
	}
	return s.checkUnreserved(a)
}

func (s *API) reserveIPv6Range(a *Address) error {
	subnet, err := gce.ReferTo[Subnetwork](s.Base, a.Project(), "resource.subnetwork", a.Subnetwork)
	if err != nil {
		return err
	}
	if subnet.ExternalIPv6Prefix == "" || a.Unknown["ipv6EndpointType"] == nil {
		return gce.Invalid("resource.ipVersion", a.IPVersion,
			"A regional IPv6 address needs an endpoint type, and a subnetwork with an external IPv6 range.")
	}
	a.Subnetwork, a.Address, a.PrefixLength = subnet.SelfLink, s.FreeExternalIPOf(a.IPVersion), 96
	return nil
}

func (s *API) reserveInSubnet(a *Address) error {
	subnet, err := s.ResolveSubnet(a.Project(), a.Location(), "", a.Subnetwork)
	if err != nil {
		return err
	}
	a.Subnetwork, a.within, a.Purpose = subnet.SelfLink, subnet.Network, cmp.Or(a.Purpose, "GCE_ENDPOINT")
	if a.Address == "" {
		a.Address, err = s.FreeInternalIP(subnet)
		return err
	}
	return core.FirstError(CheckIPInSubnet("resource.address", a.Address, subnet), s.checkUnreserved(a))
}

func (s *API) checkUnreserved(a *Address) error {
	if s.Reservation(a.IPKey()) != nil {
		return gce.Invalid("resource.address", a.Address, "Specified IP address is already reserved.")
	}
	return nil
}

// reserveInNetwork reserves a range for peering, or one IP for Private Service
// Connect, outside all of the network's subnets.
func (s *API) reserveInNetwork(a *Address) error {
	n, err := s.ownNetwork(&a.Header, a.Network)
	switch err = core.FirstError(gce.CheckEnum("resource.purpose", a.Purpose, "VPC_PEERING", "PRIVATE_SERVICE_CONNECT"),
		err); {
	case err != nil:
		return err
	case a.Network == "":
		return gce.Invalid("resource.network", "", "A global internal address needs a network.")
	case a.Purpose == "VPC_PEERING" && (a.PrefixLength < 8 || a.PrefixLength > 30):
		return gce.Invalid("resource.prefixLength", a.PrefixLength, "Must be between 8 and 30.")
	case a.Purpose == "PRIVATE_SERVICE_CONNECT" && (a.Address == "" || a.PrefixLength != 0):
		return gce.Invalid("resource.address", a.Address, "A Private Service Connect address must be one given IP.")
	}
	a.Network, a.within = n.SelfLink, n.SelfLink

	taken := s.rangesIn(n)
	free := func() bool {
		return !slices.ContainsFunc(taken, func(other string) bool { return Overlap(a.prefix().String(), other) })
	}
	if a.Address == "" {
		for a.Address = "10.0.0.0"; !free(); {
			a.Address = addToIP(a.prefix().Addr(), sizeOf(a.prefix())).String()
		}
	}
	if prefix := a.prefix(); !prefix.IsValid() || prefix != prefix.Masked() || !free() {
		return gce.Invalid("resource.address", a.Address,
			"Must be the start of a range that overlaps no other in the network.")
	}
	return nil
}

func (a *Address) prefix() netip.Prefix {
	ip, _ := netip.ParseAddr(a.Address) // An invalid address gives an invalid prefix.
	return netip.PrefixFrom(ip, cmp.Or(a.PrefixLength, 32))
}

func (s *API) subnetRangesOf(n *Network) []string {
	var ranges []string
	for _, subnet := range core.UsersOfType[Subnetwork](s.Store, n.Path()) {
		ranges = append(ranges, subnet.Ranges()...)
	}
	return ranges
}

func (s *API) rangesIn(n *Network) []string {
	ranges := s.subnetRangesOf(n)
	for _, reserved := range core.UsersOfType[Address](s.Store, n.Path()) {
		ranges = append(ranges, reserved.prefix().String())
	}
	return ranges
}

func removeAddress(a *Address) (gce.Change, error) {
	if len(a.Users) > 0 {
		return gce.Change{}, gce.InUse("address", a.Path(), core.Relative(a.Users[0]))
	}
	return gce.Change{}, nil
}
