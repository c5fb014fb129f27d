package balancers

import (
	"cmp"

	"salmon/internal/sandbox/api/compute/gce"
	"salmon/internal/sandbox/api/compute/networks"
	"salmon/internal/sandbox/core"
)

// A Private Service Connect endpoint is a forwarding rule to a service attachment, or to Google's APIs. An attachment
// that the sandbox lacks is assumed to be in a producer's project, and to accept the endpoint.

func (f *forwardingRule) isEndpoint() bool {
	return gce.CollectionOf(f.Target) == "serviceAttachments" || f.isForGoogleAPIs()
}

func (f *forwardingRule) isForGoogleAPIs() bool {
	return f.Target == "all-apis" || f.Target == "vpc-sc"
}

// consumerKey is used by an attachment's endpoints. Unlike using its path, that does not block its deletion.
func consumerKey(attachment string) string { return "consumer of " + core.Relative(attachment) }

func (s *API) insertEndpoint(f *forwardingRule) (gce.Change, error) {
	if err := f.checkEndpoint(); err != nil {
		return gce.Change{}, err
	}
	n, err := gce.ReferTo[networks.Network](s.Base, f.Project(), "resource.network",
		cmp.Or(f.Network, gce.DefaultNetwork))
	if err != nil {
		return gce.Change{}, err
	}
	if !s.MayUseNetworksOf(f.Project(), n.Project()) {
		return gce.Change{}, gce.CrossProject("resource.network", f.Network)
	}
	f.Network, f.Subnetwork = n.SelfLink, ""
	if !f.isForGoogleAPIs() {
		f.Target = gce.URL(s.ByProjectID(gce.Resolve(f.Project(), f.Target)))
		f.AllowPSCGlobalAccess = core.OrDefault(f.AllowPSCGlobalAccess, false)
	}
	f.PSCConnectionID, f.PSCConnectionStatus = core.Int64String(s.NewID()), "PENDING"
	return gce.Change{Finish: func() {
		if attachment := gce.Linked[serviceAttachment](s.Store, f.Target); attachment != nil {
			s.admitConsumers(attachment)
		} else {
			f.PSCConnectionStatus = "ACCEPTED"
		}
	}}, s.completeEndpointIP(f)
}

func (f *forwardingRule) checkEndpoint() error {
	const rule = "a Private Service Connect forwarding rule"
	switch {
	case gce.RegionOfLink(f.Target) != f.Location():
		return gce.Invalid("resource.target", f.Target,
			"The service attachment must be in the same region as the forwarding rule.")
	case f.Scheme != "":
		return gce.Invalid("resource.loadBalancingScheme", f.Scheme, "Must be empty for %s.", rule)
	case len(f.Ports) > 0 || f.PortRange != "":
		return gce.Invalid("resource.ports", f.Ports, "Ports cannot be set on %s.", rule)
	case len(f.Labels) > 0:
		return gce.Invalid("resource.labels", "",
			"Invalid field set in Private Service Connect Forwarding Rule. This field should not be set.")
	}
	return nil
}

// completeEndpointIP takes a reserved address, named by URL or by IP.
func (s *API) completeEndpointIP(f *forwardingRule) error {
	named, err := s.addressNamedBy(f)
	switch reserved := s.Reservation(f.ipKey()); {
	case err != nil:
		return err
	case reserved == nil || named != nil && named != reserved || reserved.Location() != f.Location():
		return gce.Invalid(ruleIPField, f.IPAddress,
			"Must be a reserved internal address in the forwarding rule's network and region.")
	case s.IPInUse(f.ipKey()):
		return gce.Invalid(ruleIPField, f.IPAddress, "Specified IP address is in-use and would result in a conflict.")
	}
	return nil
}
