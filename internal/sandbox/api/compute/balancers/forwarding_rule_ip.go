package balancers

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"salmon/internal/sandbox/api/compute/gce"
	"salmon/internal/sandbox/api/compute/networks"
	"salmon/internal/sandbox/core"
)

const ruleIPField = "resource.IPAddress"

// placeRule gives a load balancer's rule its network and its IP.
func (s *API) placeRule(f *forwardingRule) error {
	reserved, err := s.addressNamedBy(f)
	if err != nil {
		return err
	}
	switch {
	case f.Scheme == "INTERNAL_SELF_MANAGED": // A mesh's IP is matched by its proxies, and belongs to nobody.
		f.IPAddress, f.Network = cmp.Or(f.IPAddress, "0.0.0.0"), cmp.Or(f.Network, gce.DefaultNetwork)
		return s.CompleteLink(&f.Header, "resource.network", &f.Network, "networks")
	case strings.HasPrefix(f.Scheme, "INTERNAL"):
		err = s.placeInternalRule(f, reserved)
	default:
		err = s.placeExternalRule(f)
	}
	if err != nil {
		return err
	}
	return core.FirstError(s.checkSharedIP(f), s.holdProxySubnet(f))
}

// addressNamedBy replaces a rule's address URL with the address's IP, and returns that address.
func (s *API) addressNamedBy(f *forwardingRule) (*networks.Address, error) {
	if _, err := netip.ParseAddr(f.IPAddress); err == nil || f.IPAddress == "" {
		return nil, nil
	}
	reserved, err := gce.ReferTo[networks.Address](s.Base, f.Project(), ruleIPField, f.IPAddress)
	if err == nil {
		f.IPAddress = reserved.Address
	}
	return reserved, err
}

func (s *API) placeExternalRule(f *forwardingRule) error {
	if f.Network != "" && (f.Region == "" || f.Scheme == "EXTERNAL") {
		return gce.Invalid("resource.network", f.Network, "This field is not used for this load balancing scheme.")
	}
	if f.IPAddress == "" {
		f.IPAddress = s.FreeExternalIPOf(f.IPVersion)
		return nil
	}
	switch reserved := s.Reservation(f.ipKey()); {
	case reserved == nil || reserved.Project() != f.Project() || reserved.Location() != f.Location():
		return gce.Invalid(ruleIPField, f.IPAddress,
			"Specified IP address is not allocated to the project or does not belong to the specified scope.")
	case cmp.Or(reserved.NetworkTier, "PREMIUM") != f.NetworkTier:
		return gce.Invalid(ruleIPField, f.IPAddress,
			"The network tier of the address is not that of the forwarding rule.")
	}
	return nil
}

func (s *API) placeInternalRule(f *forwardingRule, reserved *networks.Address) error {
	if reserved != nil {
		f.Subnetwork = cmp.Or(f.Subnetwork, reserved.Subnetwork)
	}
	subnet, err := s.ResolveSubnet(f.Project(), cmp.Or(f.Location(), gce.RegionOfLink(f.Subnetwork)), f.Network,
		f.Subnetwork)
	if err != nil {
		return err
	}
	f.Network, f.Subnetwork = subnet.Network, subnet.SelfLink
	if f.IPAddress == "" {
		f.IPAddress, err = s.FreeInternalIP(subnet)
		return err
	}
	return networks.CheckIPInSubnet(ruleIPField, f.IPAddress, subnet)
}

// checkSharedIP lets rules share a reserved IP if their ports or protocols differ.
func (s *API) checkSharedIP(f *forwardingRule) error {
	reserved := s.Reservation(f.ipKey())
	shareable := reserved != nil &&
		(reserved.AddressType != "INTERNAL" || reserved.Purpose == "SHARED_LOADBALANCER_VIP")
	for _, user := range s.Store.UsersOf(f.ipKey()) {
		if other := core.Find[forwardingRule](s.Store, user); other == nil || !shareable || f.competesWith(other) {
			return gce.Invalid(ruleIPField, f.IPAddress,
				"Specified IP address is in-use and would result in a conflict.")
		}
	}
	return nil
}

func (f *forwardingRule) competesWith(other *forwardingRule) bool {
	return f.IPProtocol == other.IPProtocol && slices.ContainsFunc(f.portRanges(), func(own portRange) bool {
		return slices.ContainsFunc(other.portRanges(), func(theirs portRange) bool {
			return own.first <= theirs.last && theirs.first <= own.last
		})
	})
}

func (s *API) holdProxySubnet(f *forwardingRule) error {
	if f.Region == "" || !strings.HasSuffix(f.Scheme, "_MANAGED") {
		return nil
	}
	f.Network = cmp.Or(f.Network, gce.DefaultNetwork)
	if err := s.CompleteLink(&f.Header, "resource.network", &f.Network, "networks"); err != nil {
		return err
	}
	for _, subnet := range core.UsersOfType[networks.Subnetwork](s.Store, core.Relative(f.Network)) {
		if subnet.Purpose == "REGIONAL_MANAGED_PROXY" && subnet.Role == "ACTIVE" && subnet.Location() == f.Location() &&
			!s.ComingOrGoing(subnet.Path()) {
			f.proxySubnet = subnet.Path()
			return nil
		}
	}
	return gce.Invalid("resource.target", f.Target,
		"An active proxy-only subnetwork is required in the same region and VPC as the forwarding rule.")
}
