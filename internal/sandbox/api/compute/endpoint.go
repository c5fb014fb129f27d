package compute

import (
	"cmp"

	"salmon/internal/sandbox/core"
)

// A Private Service Connect endpoint is a forwarding rule to a service attachment, or to Google's APIs.
// An attachment that the sandbox lacks is taken to be in a producer's project, and to accept.

func (f *forwardingRule) isEndpoint() bool {
	return collectionOf(f.Target) == "serviceAttachments" || f.isForGoogleAPIs()
}

func (f *forwardingRule) isForGoogleAPIs() bool {
	return f.Target == "all-apis" || f.Target == "vpc-sc"
}

// consumerKey is used by an attachment's endpoints. Unlike its path, it does not hold up its deletion.
func consumerKey(attachment string) string { return "consumer of " + core.Relative(attachment) }

func (s *API) insertEndpoint(f *forwardingRule) (change, error) {
	if err := f.checkEndpoint(); err != nil {
		return change{}, err
	}
	n, err := referTo[network](s, f.Project(), "resource.network", cmp.Or(f.Network, defaultNetwork))
	if err != nil {
		return change{}, err
	}
	if !s.mayUseNetworksOf(f.Project(), n.Project()) {
		return change{}, crossProject("resource.network", f.Network)
	}
	f.Network, f.Subnetwork = n.SelfLink, ""
	if !f.isForGoogleAPIs() {
		f.Target = URL(s.ByProjectID(resolve(f.Project(), f.Target)))
		f.AllowPSCGlobalAccess = core.OrDefault(f.AllowPSCGlobalAccess, false)
	}
	f.PSCConnectionID, f.PSCConnectionStatus = core.Int64String(s.NewID()), "PENDING"
	return change{finish: func() {
		if attachment := linked[serviceAttachment](s.Store, f.Target); attachment != nil {
			s.admitConsumers(attachment)
		} else {
			f.PSCConnectionStatus = "ACCEPTED"
		}
	}}, s.completeEndpointIP(f)
}

func (f *forwardingRule) checkEndpoint() error {
	const rule = "a Private Service Connect forwarding rule"
	switch {
	case regionOfLink(f.Target) != f.Location():
		return invalid("resource.target", f.Target,
			"The service attachment must be in the same region as the forwarding rule.")
	case f.Scheme != "":
		return invalid("resource.loadBalancingScheme", f.Scheme, "Must be empty for %s.", rule)
	case len(f.Ports) > 0 || f.PortRange != "":
		return invalid("resource.ports", f.Ports, "Ports cannot be set on %s.", rule)
	case len(f.Labels) > 0:
		return invalid("resource.labels", "",
			"Invalid field set in Private Service Connect Forwarding Rule. This field should not be set.")
	}
	return nil
}

// completeEndpointIP takes a reserved address, named by URL or by IP.
func (s *API) completeEndpointIP(f *forwardingRule) error {
	named, err := s.addressNamedBy(f)
	switch reserved := s.reservation(f.ipKey()); {
	case err != nil:
		return err
	case reserved == nil || named != nil && named != reserved || reserved.Location() != f.Location():
		return invalid(ruleIPField, f.IPAddress,
			"Must be a reserved internal address in the forwarding rule's network and region.")
	case s.ipInUse(f.ipKey()):
		return invalid(ruleIPField, f.IPAddress, "Specified IP address is in-use and would result in a conflict.")
	}
	return nil
}
