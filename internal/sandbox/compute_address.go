package sandbox

import (
	"cmp"
	"net/netip"
	"slices"
)

type address struct {
	header
	labelled
	Address      string   `json:"address,omitempty"`
	PrefixLength int      `json:"prefixLength,omitempty"`
	Status       string   `json:"status"`
	Users        []string `json:"users,omitempty"`
	NetworkTier  string   `json:"networkTier,omitempty"`
	AddressType  string   `json:"addressType,omitempty"`
	Purpose      string   `json:"purpose,omitempty"`
	Subnetwork   string   `json:"subnetwork,omitempty"`
	Network      string   `json:"network,omitempty"`

	// within is the network of an internal address, which a regional one does not report.
	within string
}

func (a *address) ipKey() string {
	if a.AddressType == "INTERNAL" {
		return internalIPKey(a.within, a.Address)
	}
	return externalIPKey(a.Address)
}

func (a *address) uses() []string {
	return []string{reservationKey(a.ipKey()), relative(a.Subnetwork), relative(a.Network)}
}

func (a *address) derive(st *store) {
	a.deriveLabelFingerprint()
	a.Users = computeURLs(slices.Concat(st.usersOf(a.ipKey()), st.usersOf(a.path())))
	switch {
	case a.Status == "RESERVING":
	case len(a.Users) > 0:
		a.Status = "IN_USE"
	default:
		a.Status = "RESERVED"
	}
}

func (s *Server) serveAddresses() {
	collection[address]{
		name: "addresses", kind: "address", scopes: []string{regional, global},
		insert: s.insertAddress, remove: removeAddress, loaded: s.placeInNetwork,
	}.serve(s).action("setLabels", func(r *request, a *address) (change, error) { return a.setLabels(r) })
}

// placeInNetwork finds a loaded address's network, if its subnet is there to tell.
func (s *Server) placeInNetwork(a *address) {
	a.within = a.Network
	if subnet := find[subnetwork](&s.store, relative(a.Subnetwork)); subnet != nil {
		a.within = subnet.Network
	}
	s.store.put(a.path(), a)
}

func (s *Server) insertAddress(a *address) (change, error) {
	a.Description = orDefault(a.Description, "")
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
	return change{finish: func() { a.Status = "RESERVED" }}, firstError(
		checkEnum("resource.addressType", a.AddressType, "EXTERNAL", "INTERNAL"),
		checkEnum("resource.networkTier", a.NetworkTier, tiers...), a.checkLabels(), reserve(a))
}

// reserveExternal takes a literal only to promote a VM's ephemeral IP: nobody picks their own.
func (s *Server) reserveExternal(a *address) error {
	if a.Subnetwork != "" || a.Network != "" || a.Purpose != "" || a.PrefixLength != 0 {
		return invalid("resource.addressType", a.AddressType, "A network, subnetwork, purpose or prefix length needs an internal address.")
	}
	if a.Address == "" {
		a.Address = s.freeExternalIP()
		return nil
	}
	holders := usersOfType[instance](&s.store, a.ipKey())
	if len(holders) == 0 || holders[0].project() != a.project() || regionOf(holders[0].location()) != a.location() {
		return invalid("resource.address", a.Address, "Specified IP address is not allocated to the project or does not belong to the specified scope.")
	}
	return s.checkUnreserved(a)
}

func (s *Server) reserveInSubnet(a *address) error {
	subnet, err := s.resolveSubnet(a.project(), a.location(), "", a.Subnetwork)
	if err != nil {
		return err
	}
	a.Subnetwork, a.within, a.Purpose = subnet.SelfLink, subnet.Network, cmp.Or(a.Purpose, "GCE_ENDPOINT")
	if a.Address == "" {
		a.Address, err = s.freeInternalIP(subnet)
		return err
	}
	return firstError(checkIPInSubnet("resource.address", a.Address, subnet), s.checkUnreserved(a))
}

func (s *Server) checkUnreserved(a *address) error {
	if s.reservation(a.ipKey()) != nil {
		return invalid("resource.address", a.Address, "Specified IP address is already reserved.")
	}
	return nil
}

// reserveInNetwork reserves a range for peering, or one IP for Private Service
// Connect, outside all of the network's subnets.
func (s *Server) reserveInNetwork(a *address) error {
	n, err := s.ownNetwork(&a.header, a.Network)
	switch err = firstError(checkEnum("resource.purpose", a.Purpose, "VPC_PEERING", "PRIVATE_SERVICE_CONNECT"), err); {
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
		return !slices.ContainsFunc(taken, func(other string) bool { return overlap(a.prefix().String(), other) })
	}
	if a.Address == "" {
		for a.Address = "10.0.0.0"; !free(); {
			a.Address = addToIP(a.prefix().Addr(), sizeOf(a.prefix())).String()
		}
	}
	if prefix := a.prefix(); !prefix.IsValid() || prefix != prefix.Masked() || !free() {
		return invalid("resource.address", a.Address, "Must be the start of a range that overlaps no other in the network.")
	}
	return nil
}

func (a *address) prefix() netip.Prefix {
	ip, _ := netip.ParseAddr(a.Address) // One that is not valid gives a prefix that is not.
	return netip.PrefixFrom(ip, cmp.Or(a.PrefixLength, 32))
}

func (s *Server) rangesIn(n *network) []string {
	var ranges []string
	for _, subnet := range usersOfType[subnetwork](&s.store, n.path()) {
		ranges = append(ranges, subnet.ranges()...)
	}
	for _, reserved := range usersOfType[address](&s.store, n.path()) {
		ranges = append(ranges, reserved.prefix().String())
	}
	return ranges
}

func removeAddress(a *address) (change, error) {
	if len(a.Users) > 0 {
		return change{}, inUse("address", a.path(), relative(a.Users[0]))
	}
	return change{}, nil
}
