package compute

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"salmon/internal/sandbox/core"
)

// A forwardingRule is the front of a load balancer, or a Private Service Connect endpoint.
type forwardingRule struct {
	Header
	labelled
	IPAddress            string           `json:"IPAddress"`
	IPProtocol           string           `json:"IPProtocol,omitempty"`
	IPVersion            string           `json:"ipVersion,omitempty"`
	Target               string           `json:"target,omitempty"`
	BackendService       string           `json:"backendService,omitempty"`
	Network              string           `json:"network,omitempty"`
	Subnetwork           string           `json:"subnetwork,omitempty"`
	NetworkTier          string           `json:"networkTier,omitempty"`
	Scheme               string           `json:"loadBalancingScheme,omitempty"`
	Ports                []string         `json:"ports,omitempty"`
	PortRange            string           `json:"portRange,omitempty"`
	AllPorts             bool             `json:"allPorts,omitempty"`
	AllowGlobalAccess    bool             `json:"allowGlobalAccess,omitempty"`
	ServiceLabel         string           `json:"serviceLabel,omitempty"`
	ServiceName          string           `json:"serviceName,omitempty"`
	AllowPSCGlobalAccess *bool            `json:"allowPscGlobalAccess,omitempty"`
	PSCConnectionID      core.Int64String `json:"pscConnectionId,omitempty"`
	PSCConnectionStatus  string           `json:"pscConnectionStatus,omitempty"`
	SelfLinkWithID       string           `json:"selfLinkWithId,omitempty"`
	Fingerprint          string           `json:"fingerprint,omitempty"`

	// proxySubnet is the proxy-only subnet that a regional managed rule holds.
	proxySubnet string
}

func (f *forwardingRule) ipKey() string {
	if f.Network == "" || strings.HasPrefix(f.Scheme, "EXTERNAL") {
		return ExternalIPKey(f.IPAddress)
	}
	return InternalIPKey(f.Network, f.IPAddress)
}

func (f *forwardingRule) Uses() []string {
	if f.isEndpoint() {
		return []string{f.ipKey(), core.Relative(f.Network), consumerKey(f.Target)}
	}
	return append(relatives(f.Network, f.Subnetwork, f.Target, f.BackendService, f.proxySubnet), f.ipKey())
}

func (f *forwardingRule) Derive(*core.Store) {
	f.deriveLabelFingerprint()
	f.Fingerprint = fingerprint(f.ID, f.Target, f.AllowGlobalAccess, f.AllowPSCGlobalAccess)
}

func (s *API) serveForwardingRules() {
	rules := collection[forwardingRule]{
		name: "forwardingRules", kind: "forwardingRule", scopes: []string{regional, global},
		insert: s.insertForwardingRule,
	}.serve(s)
	rules.action("setLabels", func(r *core.Request, f *forwardingRule) (change, error) { return f.setLabels(r) })
	rules.action("setTarget", s.setTarget)
	rules.action("patch", patchForwardingRule)
}

func (s *API) insertForwardingRule(f *forwardingRule) (change, error) {
	f.IPProtocol, f.NetworkTier = cmp.Or(f.IPProtocol, "TCP"), cmp.Or(f.NetworkTier, "PREMIUM")
	f.SelfLinkWithID = f.linkWithID()
	if f.isEndpoint() {
		return s.insertEndpoint(f)
	}
	f.Scheme, f.Labels = cmp.Or(f.Scheme, "EXTERNAL"), nil // Only setLabels sets them.
	if f.ServiceLabel != "" {
		f.ServiceName = fmt.Sprintf("%s.%s.il4.%s.lb.%s.internal", f.ServiceLabel, f.Name, f.Location(), f.Project())
	}
	if err := core.FirstError(f.checkScheme(), s.completeRuleTarget(f), f.completePorts()); err != nil {
		return change{}, err
	}
	return change{}, s.placeRule(f)
}

func (f *forwardingRule) checkScheme() error {
	schemes, tiers := []string{"EXTERNAL", "EXTERNAL_MANAGED", "INTERNAL_MANAGED"}, []string{"PREMIUM"}
	switch {
	case f.Region == "":
		schemes = append(schemes, "INTERNAL_SELF_MANAGED")
	case strings.HasPrefix(f.Scheme, "EXTERNAL"):
		tiers = append(tiers, "STANDARD")
	default:
		schemes = append(schemes, "INTERNAL")
	}
	if f.AllowGlobalAccess && !strings.HasPrefix(f.Scheme, "INTERNAL") {
		return invalid("resource.allowGlobalAccess", true, "Global access is only for internal forwarding rules.")
	}
	return core.FirstError(checkEnum("resource.loadBalancingScheme", f.Scheme, schemes...),
		checkEnum("resource.networkTier", f.NetworkTier, tiers...))
}

func (f *forwardingRule) isProxied() bool {
	return slices.Contains(proxyCollections, collectionOf(f.Target))
}

func (s *API) completeRuleTarget(f *forwardingRule) error {
	var err error
	switch {
	case (f.Target == "") == (f.BackendService == ""):
		return invalid("resource.target", f.Target, "Exactly one of target and backendService must be specified.")
	case f.BackendService != "" && (f.Region == "" || strings.HasSuffix(f.Scheme, "MANAGED")):
		return invalid("resource.backendService", f.BackendService,
			"Only a passthrough rule leads to a backend service.")
	case f.BackendService != "":
		err = s.completeLocalLink(&f.Header, "resource.backendService", &f.BackendService, "backendServices")
	case f.isProxied() && f.Scheme == "EXTERNAL" && f.NetworkTier == "STANDARD":
		err = s.completeLink(&f.Header, "resource.target", &f.Target,
			proxyCollections...) // The classic proxy is global.
	case f.isProxied() && f.Scheme != "INTERNAL":
		err = s.completeLocalLink(&f.Header, "resource.target", &f.Target, proxyCollections...)
	case collectionOf(f.Target) == "targetPools" && f.Scheme == "EXTERNAL":
		err = s.completeLocalLink(&f.Header, "resource.target", &f.Target, "targetPools")
	case collectionOf(f.Target) == "targetInstances" || collectionOf(f.Target) == "targetVpnGateways":
		return core.NotImitated("forwarding rules to %s", collectionOf(f.Target))
	default:
		return invalid("resource.target", f.Target, "Unexpected target for the load balancing scheme %s.", f.Scheme)
	}
	services := core.FindEach[backendService](s.Store, relatives(f.BackendService))
	if p := linked[proxy](s.Store, f.Target); p != nil {
		services = p.services(s.Store)
	}
	for _, service := range services {
		migrating := f.Region == "" && f.Scheme == "EXTERNAL" && service.Scheme == "EXTERNAL_MANAGED"
		if service.Scheme != f.Scheme && !migrating {
			return invalid("resource.loadBalancingScheme", f.Scheme,
				"It does not match the scheme %s of the backend service '%s'.", service.Scheme, service.Path())
		}
	}
	return err
}

// A portRange includes both its ends.
type portRange struct{ first, last int }

func parsePorts(text string) portRange {
	from, to, _ := strings.Cut(text, "-")
	first, _ := strconv.Atoi(from) // What is no number is port 0, which is refused.
	last, _ := strconv.Atoi(cmp.Or(to, from))
	return portRange{first, last}
}

func (f *forwardingRule) portRanges() []portRange {
	if len(f.Ports) == 0 {
		return []portRange{parsePorts(cmp.Or(f.PortRange, "1-65535"))}
	}
	var ranges []portRange
	for _, port := range f.Ports {
		ranges = append(ranges, parsePorts(port))
	}
	return ranges
}

func (f *forwardingRule) completePorts() error {
	const field = "resource.portRange"
	ranges, listed := f.portRanges(), len(f.Ports) > 0 || f.AllPorts
	switch first := ranges[0]; {
	case listed && f.PortRange != "" || f.AllPorts && len(f.Ports) > 0:
		return invalid(field, f.PortRange, "Only one of portRange, ports and allPorts can be specified.")
	case listed && f.BackendService == "":
		return invalid("resource.ports", f.Ports,
			"Only a rule that leads to a backend service takes ports or allPorts.")
	case len(f.Ports) > 5:
		return invalid("resource.ports", f.Ports, "At most 5 ports can be specified.")
	case f.Scheme == "INTERNAL" && !listed:
		return invalid(field, f.PortRange, "An internal forwarding rule needs ports or allPorts.")
	case f.isProxied() && first.first != first.last:
		return invalid(field, f.PortRange, "A rule that leads to a proxy needs exactly one port.")
	case !listed:
		f.PortRange = fmt.Sprintf("%d-%d", first.first, first.last)
	}
	for _, ports := range ranges {
		if err := core.FirstError(checkPort(field, ports.first),
			checkBetween(field, ports.last, ports.first, 65535)); err != nil {
			return err
		}
	}
	return nil
}

func (s *API) setTarget(r *core.Request, f *forwardingRule) (change, error) {
	var sent forwardingRule
	if err := r.Decode(&sent); err != nil {
		return change{}, err
	}
	next := *f
	if next.Target = sent.Target; f.isEndpoint() || f.Target == "" || next.isProxied() != f.isProxied() {
		return change{}, invalid("target", sent.Target, "The new target must be of the same type as the old one.")
	}
	return change{finish: func() { f.Target = next.Target; s.Store.Reindex(f.Path()) }}, s.completeRuleTarget(&next)
}

func patchForwardingRule(r *core.Request, f *forwardingRule) (change, error) {
	next, err := core.Patched(f, r.Body)
	if err != nil {
		return change{}, err
	}
	if next.Fingerprint != f.Fingerprint {
		return change{}, staleFingerprint("Invalid fingerprint.")
	}
	rest, patchable := *next, "nothing"
	switch {
	case f.isEndpoint():
		rest.AllowPSCGlobalAccess, patchable = f.AllowPSCGlobalAccess, "only allowPscGlobalAccess"
	case f.Scheme == "INTERNAL":
		rest.AllowGlobalAccess, patchable = f.AllowGlobalAccess, "only allowGlobalAccess"
	}
	if !bytes.Equal(core.Encode(rest), core.Encode(f)) {
		return change{}, invalid("resource", f.Name, "On this forwarding rule %s can be patched.", patchable)
	}
	return change{finish: func() {
		f.AllowGlobalAccess, f.AllowPSCGlobalAccess = next.AllowGlobalAccess, next.AllowPSCGlobalAccess
	}}, nil
}
