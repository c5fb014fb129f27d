package compute

import (
	"bytes"
	"cmp"
	"net/netip"

	"salmon/internal/sandbox/core"
)

// A forwardingRule that is created here is a Private Service Connect endpoint.
// Its attachment is in a producer's project, and is taken to exist.
type forwardingRule struct {
	Header
	labelled
	IPAddress            string           `json:"IPAddress"`
	Target               string           `json:"target,omitempty"`
	Network              string           `json:"network,omitempty"`
	Subnetwork           string           `json:"subnetwork,omitempty"`
	NetworkTier          string           `json:"networkTier,omitempty"`
	LoadBalancingScheme  string           `json:"loadBalancingScheme,omitempty"`
	Ports                []string         `json:"ports,omitempty"`
	PortRange            string           `json:"portRange,omitempty"`
	AllowPSCGlobalAccess bool             `json:"allowPscGlobalAccess"`
	PSCConnectionID      core.Int64String `json:"pscConnectionId,omitempty"`
	PSCConnectionStatus  string           `json:"pscConnectionStatus,omitempty"`
	Fingerprint          string           `json:"fingerprint,omitempty"`
}

func (f *forwardingRule) Uses() []string {
	if f.Network == "" {
		return []string{ExternalIPKey(f.IPAddress)}
	}
	return []string{core.Relative(f.Network), InternalIPKey(f.Network, f.IPAddress)}
}

func (f *forwardingRule) Derive(*core.Store) {
	f.deriveLabelFingerprint()
	f.Fingerprint = fingerprint(f.ID, f.AllowPSCGlobalAccess)
}

func (s *API) serveForwardingRules() {
	rules := collection[forwardingRule]{
		name: "forwardingRules", kind: "forwardingRule", scopes: []string{regional, global}, insert: s.insertEndpoint,
	}.serve(s)
	rules.action("setLabels", func(r *core.Request, f *forwardingRule) (change, error) { return f.setLabels(r) })
	rules.action("patch", patchEndpoint)
}

func (s *API) insertEndpoint(f *forwardingRule) (change, error) {
	switch {
	case core.SegmentAfter(f.Target, "serviceAttachments") == "":
		return change{}, core.NotImitated("forwarding rules other than endpoints for a service attachment")
	case core.SegmentAfter(f.Target, "regions") != f.Location():
		return change{}, invalid("resource.target", f.Target, "The service attachment must be in the same region as the forwarding rule.")
	case f.LoadBalancingScheme != "":
		return change{}, invalid("resource.loadBalancingScheme", f.LoadBalancingScheme, "Must be empty for a Private Service Connect forwarding rule.")
	case len(f.Ports) > 0 || f.PortRange != "":
		return change{}, invalid("resource.ports", f.Ports, "Ports cannot be set on a Private Service Connect forwarding rule.")
	case len(f.Labels) > 0:
		return change{}, invalid("resource.labels", "", "Invalid field set in Private Service Connect Forwarding Rule. This field should not be set.")
	}
	n, err := referTo[network](s, f.Project(), "resource.network", cmp.Or(f.Network, "global/networks/default"))
	if err != nil {
		return change{}, err
	}
	if !s.mayUseNetworksOf(f.Project(), n.Project()) {
		return change{}, crossProject("resource.network", f.Network)
	}
	reserved, err := s.endpointAddress(f, n)
	if err != nil {
		return change{}, err
	}
	f.IPAddress, f.Network, f.Subnetwork, f.NetworkTier = reserved.Address, n.SelfLink, "", "PREMIUM"
	f.Target = URL(s.ByProjectID(resolve(f.Project(), f.Target)))
	f.PSCConnectionID, f.PSCConnectionStatus = core.Int64String(s.NewID()), "PENDING"
	return change{finish: func() { f.PSCConnectionStatus = "ACCEPTED" }}, nil
}

// endpointAddress gives the reserved address that an endpoint names, by URL or by IP.
func (s *API) endpointAddress(f *forwardingRule, n *network) (*address, error) {
	const field = "resource.IPAddress"
	reserved := s.reservation(InternalIPKey(n.Path(), f.IPAddress))
	if _, err := netip.ParseAddr(f.IPAddress); err != nil {
		if reserved, err = referTo[address](s, f.Project(), field, f.IPAddress); err != nil {
			return nil, err
		}
	}
	if reserved == nil || core.Relative(reserved.within) != n.Path() || reserved.Location() != f.Location() {
		return nil, invalid(field, f.IPAddress, "Must be a reserved internal address in the forwarding rule's network and region.")
	}
	if s.ipInUse(reserved.ipKey()) {
		return nil, invalid(field, f.IPAddress, "Specified IP address is in-use and would result in a conflict.")
	}
	return reserved, nil
}

func patchEndpoint(r *core.Request, f *forwardingRule) (change, error) {
	next, err := core.Patched(f, r.Body)
	if err != nil {
		return change{}, err
	}
	if next.Fingerprint != f.Fingerprint {
		return change{}, staleFingerprint("Invalid fingerprint.")
	}
	rest := *next
	rest.AllowPSCGlobalAccess = f.AllowPSCGlobalAccess
	if !bytes.Equal(core.Encode(rest), core.Encode(f)) {
		return change{}, invalid("resource", f.Name, "Only allowPscGlobalAccess can be patched on a Private Service Connect forwarding rule.")
	}
	return change{finish: func() { f.AllowPSCGlobalAccess = next.AllowPSCGlobalAccess }}, nil
}
