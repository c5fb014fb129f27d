package compute

import (
	"cmp"
	"net/netip"
	"slices"

	"salmon/internal/sandbox/core"
)

type address struct {
	Header
	labelled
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

func (a *address) ipKey() string {
	if a.AddressType == "INTERNAL" {
		return InternalIPKey(a.within, a.Address)
	}
	return ExternalIPKey(a.Address)
}

func (a *address) Uses() []string {
	return []string{reservationKey(a.ipKey()), core.Relative(a.Subnetwork), core.Relative(a.Network)}
}

func (a *address) Derive(st *core.Store) {
	a.deriveLabelFingerprint()
	a.Users = urls(slices.Concat(st.UsersOf(a.ipKey()), st.UsersOf(a.Path())))
	switch {
	case a.Status == "RESERVING":
	case len(a.Users) > 0:
		a.Status = "IN_USE"
	default:
		a.Status = "RESERVED"
	}
}

func (s *API) serveAddresses() {
	collection[address]{
		name: "addresses", kind: "address", scopes: []string{regional, global},
		insert: s.insertAddress, remove: removeAddress, loaded: s.placeInNetwork,
	}.serve(s).action("setLabels", func(r *core.Request, a *address) (change, error) { return a.setLabels(r) })
}

// placeInNetwork finds a loaded address's network, if its subnet is there to tell.
func (s *API) placeInNetwork(a *address) {
	a.within = a.Network
	if subnet := core.Find[Subnetwork](s.Store, core.Relative(a.Subnetwork)); subnet != nil {
		a.within = subnet.Network
	}
	s.Store.Put(a.Path(), a)
}

func (s *API) insertAddress(a *address) (change, error) {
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
	return change{finish: func() { a.Status = "RESERVED" }}, core.FirstError(
		checkEnum("resource.addressType", a.AddressType, "EXTERNAL", "INTERNAL"),
		checkEnum("resource.networkTier", a.NetworkTier, tiers...), a.checkLabels(), reserve(a))
}

// reserveExternal takes a literal only to promote a VM's ephemeral IP: nobody picks their own.
func (s *API) reserveExternal(a *address) error {
	if a.IPVersion == "IPV6" && a.Region != "" {
		return s.reserveIPv6Range(a)
	}
	if a.Subnetwork != "" || a.Network != "" || a.Purpose != "" || a.PrefixLength != 0 {
		return invalid("resource.addressType", a.AddressType,
			"A network, subnetwork, purpose or prefix length needs an internal address.")
	}
	if a.Address == "" {
		a.Address = s.freeExternalIPOf(a.IPVersion)
		return nil
	}
	holders := core.UsersOfType[instance](s.Store, a.ipKey())
	if len(holders) == 0 || holders[0].Project() != a.Project() ||
		core.RegionOf(holders[0].Location()) != a.Location() {
		return invalid("resource.address", a.Address,
			"Specified IP address is not allocated to the project or does not belong to the specified scope.")
	}
	return s.checkUnreserved(a)
}

func (s *API) reserveIPv6Range(a *address) error {
	subnet, err := referTo[Subnetwork](s, a.Project(), "resource.subnetwork", a.Subnetwork)
	if err != nil {
		return err
	}
	if subnet.ExternalIPv6Prefix == "" || a.Unknown["ipv6EndpointType"] == nil {
		return invalid("resource.ipVersion", a.IPVersion,
			"A regional IPv6 address needs an endpoint type, and a subnetwork with an external IPv6 range.")
	}
	a.Subnetwork, a.Address, a.PrefixLength = subnet.SelfLink, s.freeExternalIPOf(a.IPVersion), 96
	return nil
}

func (s *API) reserveInSubnet(a *address) error {
	subnet, err := s.resolveSubnet(a.Project(), a.Location(), "", a.Subnetwork)
	if err != nil {
		return err
	}
	a.Subnetwork, a.within, a.Purpose = subnet.SelfLink, subnet.Network, cmp.Or(a.Purpose, "GCE_ENDPOINT")
	if a.Address == "" {
		a.Address, err = s.FreeInternalIP(subnet)
		return err
	}
	return core.FirstError(checkIPInSubnet("resource.address", a.Address, subnet), s.checkUnreserved(a))
}

func (s *API) checkUnreserved(a *address) error {
	if s.reservation(a.ipKey()) != nil {
		return invalid("resource.address", a.Address, "Specified IP address is already reserved.")
	}
	return nil
}

// reserveInNetwork reserves a range for peering, or one IP for Private Service
// Connect, outside all of the network's subnets.
func (s *API) reserveInNetwork(a *address) error {
	n, err := s.ownNetwork(&a.Header, a.Network)
	switch err = core.FirstError(checkEnum("resource.purpose", a.Purpose, "VPC_PEERING", "PRIVATE_SERVICE_CONNECT"),
		err); {
	case err != nil:
		return err
	case a.Network == "":
		return invalid("resource.network", "", "A global internal address needs a network.")
	case a.Purpose == "VPC_PEERING" && (a.PrefixLength < 8 || a.PrefixLength > 30):
		return invalid("resource.prefixLength", a.PrefixLength, "Must be between 8 and 30.")
	case a.Purpose == "PRIVATE_SERVICE_CONNECT" && (a.Address == "" || a.PrefixLength != 0):
		return invalid("resource.address", a.Address, "A Private Service Connect address must be one given IP.")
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
		return invalid("resource.address", a.Address,
			"Must be the start of a range that overlaps no other in the network.")
	}
	return nil
}

func (a *address) prefix() netip.Prefix {
	ip, _ := netip.ParseAddr(a.Address) // One that is not valid gives a prefix that is not.
	return netip.PrefixFrom(ip, cmp.Or(a.PrefixLength, 32))
}

func (s *API) subnetRangesOf(n *network) []string {
	var ranges []string
	for _, subnet := range core.UsersOfType[Subnetwork](s.Store, n.Path()) {
		ranges = append(ranges, subnet.Ranges()...)
	}
	return ranges
}

func (s *API) rangesIn(n *network) []string {
	ranges := s.subnetRangesOf(n)
	for _, reserved := range core.UsersOfType[address](s.Store, n.Path()) {
		ranges = append(ranges, reserved.prefix().String())
	}
	return ranges
}

func removeAddress(a *address) (change, error) {
	if len(a.Users) > 0 {
		return change{}, inUse("address", a.Path(), core.Relative(a.Users[0]))
	}
	return change{}, nil
}
