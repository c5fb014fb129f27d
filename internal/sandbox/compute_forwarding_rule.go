package sandbox

import (
	"bytes"
	"cmp"
	"net/netip"
)

// A forwardingRule that is created here is a Private Service Connect endpoint.
// Its attachment is in a producer's project, and is taken to exist.
type forwardingRule struct {
	header
	labelled
	IPAddress            string      `json:"IPAddress"`
	Target               string      `json:"target,omitempty"`
	Network              string      `json:"network,omitempty"`
	Subnetwork           string      `json:"subnetwork,omitempty"`
	NetworkTier          string      `json:"networkTier,omitempty"`
	LoadBalancingScheme  string      `json:"loadBalancingScheme,omitempty"`
	Ports                []string    `json:"ports,omitempty"`
	PortRange            string      `json:"portRange,omitempty"`
	AllowPSCGlobalAccess bool        `json:"allowPscGlobalAccess"`
	PSCConnectionID      int64String `json:"pscConnectionId,omitempty"`
	PSCConnectionStatus  string      `json:"pscConnectionStatus,omitempty"`
	Fingerprint          string      `json:"fingerprint,omitempty"`
}

func (f *forwardingRule) uses() []string {
	if f.Network == "" {
		return []string{externalIPKey(f.IPAddress)}
	}
	return []string{relative(f.Network), internalIPKey(f.Network, f.IPAddress)}
}

func (f *forwardingRule) derive(*store) {
	f.deriveLabelFingerprint()
	f.Fingerprint = fingerprint(f.ID, f.AllowPSCGlobalAccess)
}

func (s *Server) serveForwardingRules() {
	rules := collection[forwardingRule]{
		name: "forwardingRules", kind: "forwardingRule", scopes: []string{regional, global}, insert: s.insertEndpoint,
	}.serve(s)
	rules.action("setLabels", func(r *request, f *forwardingRule) (change, error) { return f.setLabels(r) })
	rules.action("patch", patchEndpoint)
}

func (s *Server) insertEndpoint(f *forwardingRule) (change, error) {
	switch {
	case segmentAfter(f.Target, "serviceAttachments") == "":
		return change{}, notImitated("forwarding rules other than endpoints for a service attachment")
	case segmentAfter(f.Target, "regions") != f.location():
		return change{}, invalid("resource.target", f.Target, "The service attachment must be in the same region as the forwarding rule.")
	case f.LoadBalancingScheme != "":
		return change{}, invalid("resource.loadBalancingScheme", f.LoadBalancingScheme, "Must be empty for a Private Service Connect forwarding rule.")
	case len(f.Ports) > 0 || f.PortRange != "":
		return change{}, invalid("resource.ports", f.Ports, "Ports cannot be set on a Private Service Connect forwarding rule.")
	case len(f.Labels) > 0:
		return change{}, invalid("resource.labels", "", "Invalid field set in Private Service Connect Forwarding Rule. This field should not be set.")
	}
	n, err := referTo[network](s, f.project(), "resource.network", cmp.Or(f.Network, "global/networks/default"))
	if err != nil {
		return change{}, err
	}
	if !s.mayUseNetworksOf(f.project(), n.project()) {
		return change{}, crossProject("resource.network", f.Network)
	}
	reserved, err := s.endpointAddress(f, n)
	if err != nil {
		return change{}, err
	}
	f.IPAddress, f.Network, f.Subnetwork, f.NetworkTier = reserved.Address, n.SelfLink, "", "PREMIUM"
	f.Target = computeURL(s.byProjectID(resolve(f.project(), f.Target)))
	f.PSCConnectionID, f.PSCConnectionStatus = int64String(s.newID()), "PENDING"
	return change{finish: func() { f.PSCConnectionStatus = "ACCEPTED" }}, nil
}

// endpointAddress gives the reserved address that an endpoint names, by URL or by IP.
func (s *Server) endpointAddress(f *forwardingRule, n *network) (*address, error) {
	const field = "resource.IPAddress"
	reserved := s.reservation(internalIPKey(n.path(), f.IPAddress))
	if _, err := netip.ParseAddr(f.IPAddress); err != nil {
		if reserved, err = referTo[address](s, f.project(), field, f.IPAddress); err != nil {
			return nil, err
		}
	}
	if reserved == nil || relative(reserved.within) != n.path() || reserved.location() != f.location() {
		return nil, invalid(field, f.IPAddress, "Must be a reserved internal address in the forwarding rule's network and region.")
	}
	if s.ipInUse(reserved.ipKey()) {
		return nil, invalid(field, f.IPAddress, "Specified IP address is in-use and would result in a conflict.")
	}
	return reserved, nil
}

func patchEndpoint(r *request, f *forwardingRule) (change, error) {
	next, err := patched(f, r.body)
	if err != nil {
		return change{}, err
	}
	if next.Fingerprint != f.Fingerprint {
		return change{}, staleFingerprint("Invalid fingerprint.")
	}
	rest := *next
	rest.AllowPSCGlobalAccess = f.AllowPSCGlobalAccess
	if !bytes.Equal(encode(rest), encode(f)) {
		return change{}, invalid("resource", f.Name, "Only allowPscGlobalAccess can be patched on a Private Service Connect forwarding rule.")
	}
	return change{finish: func() { f.AllowPSCGlobalAccess = next.AllowPSCGlobalAccess }}, nil
}
