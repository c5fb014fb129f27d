package compute

import (
	"net/netip"
	"path"
	"slices"

	"salmon/internal/sandbox/core"
)

// A route does not hold its next hop. Those of subnets and peerings are not listed here.
type route struct {
	Header
	Network     string   `json:"network"`
	Destination string   `json:"destRange"`
	Priority    *int     `json:"priority,omitempty"`
	Tags        []string `json:"tags,omitempty"`
	Gateway     string   `json:"nextHopGateway,omitempty"`
	Instance    string   `json:"nextHopInstance,omitempty"`
	IP          string   `json:"nextHopIp,omitempty"`
	ILB         string   `json:"nextHopIlb,omitempty"`
	VPNTunnel   string   `json:"nextHopVpnTunnel,omitempty"`
}

const internetGateway = "default-internet-gateway"

// Uses leaves out the network of the route that comes and goes with it.
func (rt *route) Uses() []string {
	if rt.Path() == defaultRoutePath(rt.Network) {
		return nil
	}
	return relatives(rt.Network, rt.ILB)
}

func defaultRoutePath(network string) string {
	at := core.Relative(network)
	return path.Dir(path.Dir(at)) + "/routes/default-route-" + core.HexDigest(at, 16)
}

func (s *API) addDefaultRoute(n *network) {
	rt := &route{Network: n.SelfLink, Destination: "0.0.0.0/0", Priority: new(1000)}
	rt.Description = new("Default route to the Internet.")
	rt.Gateway = URL(resolve(n.Project(), "global/gateways/"+internetGateway))
	s.Stamp(&rt.Header, "route", defaultRoutePath(n.SelfLink))
	s.Store.Put(rt.Path(), rt)
	s.Store.BuiltIn[rt.Path()] = true
}

func (s *API) serveRoutes() {
	collection[route]{name: "routes", kind: "route", scopes: []string{global}, insert: s.insertRoute}.serve(s)
}

func (s *API) insertRoute(rt *route) (change, error) {
	const field = "resource.destRange"
	n, err := s.ownNetwork(&rt.Header, rt.Network)
	if err != nil {
		return change{}, err
	}
	destination, err := netip.ParsePrefix(rt.Destination)
	if ip, notIP := netip.ParseAddr(rt.Destination); notIP == nil {
		destination, err = ip.Prefix(ip.BitLen())
	}
	if err != nil || destination != destination.Masked() {
		return change{}, invalid(field, rt.Destination, "Must be a CIDR address range.")
	}
	for _, taken := range s.subnetRangesOf(n) {
		if subnet, err := netip.ParsePrefix(taken); err == nil && subnet.Overlaps(destination) &&
			subnet.Bits() <= destination.Bits() {
			return change{}, invalid(field, rt.Destination,
				"%s hides the address space of the network (%s).", rt.Destination, taken)
		}
	}
	rt.Network, rt.Destination = n.SelfLink, destination.String()
	rt.Description, rt.Priority = core.OrDefault(rt.Description, ""), core.OrDefault(rt.Priority, 1000)
	return change{}, core.FirstError(
		checkBetween("resource.priority", *rt.Priority, 0, 65535), tags{Items: rt.Tags}.check(), s.completeNextHop(rt))
}

func (s *API) completeNextHop(rt *route) error {
	hops := slices.DeleteFunc([]string{rt.Gateway, rt.Instance, rt.IP, rt.ILB, rt.VPNTunnel},
		func(hop string) bool { return hop == "" })
	if len(hops) != 1 {
		return invalid("resource", rt.Name, "Exactly one next hop must be specified.")
	}
	_, notIP := netip.ParseAddr(hops[0])
	switch {
	case rt.Gateway != "":
		rt.Gateway = URL(resolve(rt.Project(), rt.Gateway))
		return checkEnum("resource.nextHopGateway", path.Base(rt.Gateway), internetGateway)
	case rt.Instance != "":
		return s.completeLink(&rt.Header, "resource.nextHopInstance", &rt.Instance, "instances")
	case rt.VPNTunnel != "":
		return core.NotImitated("VPN tunnels")
	case notIP == nil:
		return nil
	case rt.IP != "":
		return invalid("resource.nextHopIp", rt.IP, "Must be a valid IP address.")
	}
	if err := s.completeLink(&rt.Header, "resource.nextHopIlb", &rt.ILB, "forwardingRules"); err != nil {
		return err
	}
	if rule := linked[forwardingRule](s.Store, rt.ILB); rule.Scheme != "INTERNAL" || rule.Network != rt.Network {
		return invalid("resource.nextHopIlb", rt.ILB, "Must be an internal passthrough rule in the route's network.")
	}
	return nil
}
