package gcp

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"slices"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/nodes/gcp/gcloud"
)

const badAddress engine.Reason = "bad-address"

// An ipClaim is the IP that a key asks for, and the address that reserves it, if one does.
type ipClaim struct {
	key      string
	ip       netip.Addr
	reserved *situation
}

// claimedIP resolves a key of the type reservedAddress. The IP is invalid if there is none, or none yet.
func claimedIP(s *situation, key string) ipClaim {
	c, text := ipClaim{key: key}, s.text(key)
	if address := s.stack.nodeOf("address", text); address != nil {
		c.reserved = s.of(address)
		text = c.reserved.expected("address").text()
	}
	c.ip, _ = netip.ParseAddr(text)
	if c.ip.IsValid() && c.reserved == nil {
		c.reserved = reservationOf(s, c.ip)
	}
	return c
}

func reservationOf(s *situation, ip netip.Addr) *situation {
	for _, n := range s.stack.nodes {
		if n.kind.name == "address" && n.ipName(n.text("address")) == s.ipName(ip.String()) {
			return s.of(n)
		}
	}
	if address := s.stack.nodeOf("address", reservation(s, one(ip.String())).text()); address != nil {
		return s.of(address)
	}
	return nil
}

func (c ipClaim) objection(why string) objection { return objection{badAddress, c.key + ": " + why} }

func (c ipClaim) heldByOthers(s *situation) objection {
	if c.reserved == nil {
		return objection{}
	}
	if others := set(c.reserved.linksIn("users")...).minus(one(s.path)); len(others) > 0 {
		return objection{"in-use", fmt.Sprintf("%s: %s uses %s: name another", c.key, someOf(others), c.reserved.path)}
	}
	return objection{}
}

// notFreeIn objects to an internal IP that the subnet cannot give.
func (c ipClaim) notFreeIn(s, subnet *situation) objection {
	if subnet == nil {
		return objection{}
	}
	if c.reserved != nil && c.reserved.path != s.path && s.text(c.key) == c.reserved.path && c.reserved.expected("subnet").text() != subnet.path {
		return c.objection(fmt.Sprintf("%s is no address in %s: reserve one there", c.reserved.path, subnet.path))
	}
	block := subnet.expected("range").prefix()
	if !c.ip.IsValid() || !block.IsValid() {
		return objection{}
	}
	// GCP keeps the first two and the last two.
	if !block.Contains(c.ip.Prev().Prev()) || !block.Contains(c.ip.Next().Next()) {
		return c.objection(fmt.Sprintf("%s is not among the usable IPs of %s, which has %s: write one such as %s",
			c.ip, subnet.path, block, block.Addr().Next().Next()))
	}
	if c.reserved != nil && c.reserved.expected("subnet").text() == subnet.path && c.reserved.path != s.path {
		if s.kind.name == "address" {
			return objection{"in-use", fmt.Sprintf("%s: %s reserves %s: write another IP", c.key, c.reserved.path, c.ip)}
		}
		if o := c.heldByOthers(s); o.message != "" {
			return o
		}
	}
	// An address may reserve the IP that an instance has.
	if holder := holderOf(s, "networkIP", c.ip, subnet.path); holder != "" && s.kind.name != "address" {
		return objection{"in-use", fmt.Sprintf("%s: %s has %s: write another IP", c.key, holder, c.ip)}
	}
	return objection{}
}

// holderOf returns another instance with the IP at a path of one of its interfaces, in the subnet if one is given.
func holderOf(s *situation, path string, ip netip.Addr, subnet string) string {
	items := s.list(newQuery("compute instances list", "selfLink", []string{"networkInterfaces"}, "--project="+s.project))
	for _, instance := range slices.Sorted(maps.Keys(items)) {
		for _, nic := range gjson.Get(items[instance], "networkInterfaces").Array() {
			inSubnet := subnet == "" || gcloud.ResourcePath(nic.Get("subnetwork").Str) == subnet
			if instance != s.path && inSubnet && nic.Get(path).Str == ip.String() {
				return instance
			}
		}
	}
	return ""
}

// addressCannotBeMade is the preflight of an address.
func addressCannotBeMade(s *situation, _ upheaval) objection {
	c := claimedIP(s, "address")
	if subnet := s.subnetwork(); subnet != nil {
		return c.notFreeIn(s, s.of(subnet))
	}
	if c.ip.IsValid() && !s.has("purpose") && holderOf(s, "accessConfigs.0.natIP", c.ip, "") == "" {
		return c.objection(fmt.Sprintf("GCP reserves a given external IP only while an instance of the project has it, "+
			"and none has %s: remove address, and take the IP that it gives", c.ip))
	}
	return objection{}
}

// endpointCannotBeMade is the preflight of a forwarding rule.
func endpointCannotBeMade(s *situation, _ upheaval) objection {
	c := claimedIP(s, "address")
	if c.reserved == nil && c.ip.IsValid() {
		return c.objection(fmt.Sprintf("%s is not reserved in %s: reserve it with a node of the kind address", c.ip, s.region))
	}
	return c.heldByOthers(s)
}

// subnetCannotBeMade is the preflight of a subnet.
func subnetCannotBeMade(s *situation, _ upheaval) objection {
	items := s.list(s.kind.listQuery(s.project, global, nil))
	for _, path := range slices.Sorted(maps.Keys(items)) {
		other := gjson.Parse(items[path])
		taken := one(other.Get("ipCidrRange").Str).prefix()
		if path != s.path && gcloud.ResourcePath(other.Get("network").Str) == s.text("network") && taken.Overlaps(s.values["range"].prefix()) {
			return objection{"range-overlaps", fmt.Sprintf("range: it overlaps %s of %s: choose a range outside that", taken, path)}
		}
	}
	return objection{}
}

// subnetAfter returns the subnet that an instance's first interface will be in, or why it could be in none.
func subnetAfter(s *situation, u upheaval) (*situation, objection) {
	network, subnet := s.refersTo("network"), s.subnetwork()
	if subnet == nil && !u.touches("network") {
		subnet = s.stack.nodeOf("subnet", s.liveValue("subnet").text())
	}
	if subnet != nil {
		found := s.of(subnet)
		if in := found.expected("network").text(); network != nil && in != "" && in != network.path {
			return nil, objection{incompatible, fmt.Sprintf("subnet: %s is in %s: declare that network, or another subnet", subnet.path, in)}
		}
		return found, objection{}
	}
	if s.has("subnet") || s.has("network") && network == nil {
		return nil, objection{} // it waits for an output
	}
	network = cmp.Or(network, s.stack.nodeAt(kindsByName["network"], s.within(global), "default"))
	switch found := s.of(network); {
	case !network.declared() && !found.live.Exists():
		return nil, objection{notFound, "network: " + network.path + " does not exist: declare network or subnet"}
	case cmp.Or(found.expected("subnet-mode").text(), "custom") == "custom":
		return nil, objection{incompatible, "network: " + network.path + " has custom subnets: declare subnet too"}
	}
	return s.of(s.stack.nodeAt(kindsByName["subnet"], place{project: network.project, region: s.region}, network.name)), objection{}
}
