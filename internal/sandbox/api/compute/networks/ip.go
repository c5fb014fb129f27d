package networks

import (
	"encoding/binary"
	"fmt"
	"net/netip"

	"salmon/internal/sandbox/api/compute/gce"
	"salmon/internal/sandbox/core"
)

// Who holds an IP is kept in the store's index of users, under these keys.

func ExternalIPKey(ip string) string          { return "ip " + ip }
func InternalIPKey(network, ip string) string { return "ip " + ip + " in " + core.Relative(network) }

// reservationKey is used by the address resource that reserves an IP.
func reservationKey(ipKey string) string { return "reservation of " + ipKey }

func (s *API) IPInUse(key string) bool { return len(s.Store.UsersOf(key)) > 0 }

// Reservation gives the address resource that reserves an IP, or nil.
func (s *API) Reservation(ipKey string) *Address {
	if users := s.Store.UsersOf(reservationKey(ipKey)); len(users) > 0 {
		return core.Find[Address](s.Store, users[0])
	}
	return nil
}

func (s *API) ipTaken(key string) bool { return s.IPInUse(key) || s.Reservation(key) != nil }

// FreeExternalIP never gives the same IP twice. They come from ranges set aside for documentation and then for
// benchmarks, which are not routed.
func (s *API) FreeExternalIP() string {
	for {
		s.externalIPs++
		n := s.externalIPs
		ip := addToIP(netip.MustParseAddr("203.0.113.0"), n)
		if n > 254 {
			ip = addToIP(netip.MustParseAddr("198.18.0.0"), n-254)
		}
		if !s.ipTaken(ExternalIPKey(ip.String())) {
			return ip.String()
		}
	}
}

// FreeExternalIPOf takes IPV4, IPV6 or nothing.
func (s *API) FreeExternalIPOf(version string) string {
	if version != "IPV6" {
		return s.FreeExternalIP()
	}
	s.externalIPs++
	return fmt.Sprintf("2001:db8:0:%x::", s.externalIPs)
}

// FreeInternalIP goes round a subnet, leaving out the two addresses at each end as GCP does.
func (s *API) FreeInternalIP(subnet *Subnetwork) (string, error) {
	if primary, err := netip.ParsePrefix(subnet.IPCidrRange); err == nil && primary.Addr().Is4() {
		usable := sizeOf(primary) - 4
		for range usable {
			ip := addToIP(primary.Addr(), 2+subnet.handedOut%usable).String()
			subnet.handedOut++
			if !s.ipTaken(InternalIPKey(subnet.Network, ip)) {
				return ip, nil
			}
		}
	}
	return "", gce.Failed("IP_SPACE_EXHAUSTED",
		fmt.Sprintf("IP space of '%s' is exhausted.", subnet.Path()))
}

func CheckIPInSubnet(field, text string, subnet *Subnetwork) error {
	ip, err := netip.ParseAddr(text)
	if err != nil {
		return gce.Invalid(field, text, "Must be a valid IP address.")
	}
	primary, _ := netip.ParsePrefix(subnet.IPCidrRange) // One that is not valid contains nothing.
	if !primary.Contains(ip) || !ip.Is4() {
		return gce.Invalid(field, text, "Requested internal IP address is outside the subnetwork CIDR range.")
	}
	if ip.Less(addToIP(primary.Addr(), 2)) || addToIP(primary.Addr(), sizeOf(primary)-3).Less(ip) {
		return gce.Invalid(field, text, "Requested internal IP address is reserved by the subnetwork.")
	}
	return nil
}

func IPAlreadyUsed(ip string) error {
	return gce.Failed("IP_IN_USE_BY_ANOTHER_RESOURCE", "IP '"+ip+
		"' is already being used by another resource.")
}

func sizeOf(prefix netip.Prefix) int { return 1 << (32 - prefix.Bits()) }

func addToIP(ip netip.Addr, n int) netip.Addr {
	bytes := ip.As4()
	binary.BigEndian.PutUint32(bytes[:], binary.BigEndian.Uint32(bytes[:])+uint32(n))
	return netip.AddrFrom4(bytes)
}

func Overlap(a, b string) bool {
	first, _ := netip.ParsePrefix(a) // One that is not valid overlaps nothing.
	second, _ := netip.ParsePrefix(b)
	return first.Overlaps(second)
}
