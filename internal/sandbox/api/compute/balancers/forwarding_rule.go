package balancers

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"salmon/internal/sandbox/api/compute/gce"
	"salmon/internal/sandbox/api/compute/networks"
	"salmon/internal/sandbox/core"
)

// A forwardingRule is the front of a load balancer, or a Private Service Connect endpoint.
type forwardingRule struct {
	gce.Header
	gce.Labelled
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

	// proxySubnet is the proxy-only subnet that a regional managed rule keeps from being deleted.
	proxySubnet string
}

func (f *forwardingRule) ipKey() string {
	if f.Network == "" || strings.HasPrefix(f.Scheme, "EXTERNAL") {
		return networks.ExternalIPKey(f.IPAddress)
	}
	return networks.InternalIPKey(f.Network, f.IPAddress)
}

func (f *forwardingRule) Uses() []string {
	if f.isEndpoint() {
		return []string{f.ipKey(), core.Relative(f.Network), consumerKey(f.Target)}
	}
	return append(gce.Relatives(f.Network, f.Subnetwork, f.Target, f.BackendService, f.proxySubnet), f.ipKey())
}

func (f *forwardingRule) Derive(*core.Store) {
	f.DeriveLabelFingerprint()
	f.Fingerprint = gce.Fingerprint(f.ID, f.Target, f.AllowGlobalAccess, f.AllowPSCGlobalAccess)
}

func (s *API) serveForwardingRules() {
	rules := gce.Collection[forwardingRule]{
		Name: "forwardingRules", Kind: "forwardingRule", Scopes: []string{gce.Regional, gce.Global},
		Insert: s.insertForwardingRule,
	}.Serve(s.Base)
	rules.Action("setLabels", func(r *core.Request, f *forwardingRule) (gce.Change, error) { return f.SetLabels(r) })
	rules.Action("setTarget", s.setTarget)
	rules.Action("patch", patchForwardingRule)
}

func (s *API) insertForwardingRule(f *forwardingRule) (gce.Change, error) {
	f.IPProtocol, f.NetworkTier = cmp.Or(f.IPProtocol, "TCP"), cmp.Or(f.NetworkTier, "PREMIUM")
	f.SelfLinkWithID = f.LinkWithID()
	if f.isEndpoint() {
		return s.insertEndpoint(f)
	}
	f.Scheme, f.Labels = cmp.Or(f.Scheme, "EXTERNAL"), nil // Only setLabels sets them.
	if f.ServiceLabel != "" {
		f.ServiceName = fmt.Sprintf("%s.%s.il4.%s.lb.%s.internal", f.ServiceLabel, f.Name, f.Location(), f.Project())
	}
	if err := core.FirstError(f.checkScheme(), s.completeRuleTarget(f), f.completePorts()); err != nil {
		return gce.Change{}, err
	}
	return gce.Change{}, s.placeRule(f)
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
		return gce.Invalid("resource.allowGlobalAccess", true, "Global access is only for internal forwarding rules.")
	}
	return core.FirstError(gce.CheckEnum("resource.loadBalancingScheme", f.Scheme, schemes...),
		gce.CheckEnum("resource.networkTier", f.NetworkTier, tiers...))
}

func (f *forwardingRule) isProxied() bool {
	return slices.Contains(proxyCollections, gce.CollectionOf(f.Target))
}

func (s *API) completeRuleTarget(f *forwardingRule) error {
	var err error
	switch {
	case (f.Target == "") == (f.BackendService == ""):
		return gce.Invalid("resource.target", f.Target, "Exactly one of target and backendService must be specified.")
	case f.BackendService != "" && (f.Region == "" || strings.HasSuffix(f.Scheme, "MANAGED")):
		return gce.Invalid("resource.backendService", f.BackendService,
			"Only a passthrough rule leads to a backend service.")
	case f.BackendService != "":
		err = s.CompleteLocalLink(&f.Header, "resource.backendService", &f.BackendService, "backendServices")
	case f.isProxied() && f.Scheme == "EXTERNAL" && f.NetworkTier == "STANDARD":
		err = s.CompleteLink(&f.Header, "resource.target", &f.Target,
			proxyCollections...) // The classic proxy is global.
	case f.isProxied() && f.Scheme != "INTERNAL":
		err = s.CompleteLocalLink(&f.Header, "resource.target", &f.Target, proxyCollections...)
	case gce.CollectionOf(f.Target) == "targetPools" && f.Scheme == "EXTERNAL":
		err = s.CompleteLocalLink(&f.Header, "resource.target", &f.Target, "targetPools")
	case gce.CollectionOf(f.Target) == "targetInstances" || gce.CollectionOf(f.Target) == "targetVpnGateways":
		return core.NotImitated("forwarding rules to %s", gce.CollectionOf(f.Target))
	default:
		return gce.Invalid("resource.target", f.Target, "Unexpected target for the load balancing scheme %s.", f.Scheme)
	}
	services := core.FindEach[backendService](s.Store, gce.Relatives(f.BackendService))
	if p := gce.Linked[proxy](s.Store, f.Target); p != nil {
		services = p.services(s.Store)
	}
	for _, service := range services {
		migrating := f.Region == "" && f.Scheme == "EXTERNAL" && service.Scheme == "EXTERNAL_MANAGED"
		if service.Scheme != f.Scheme && !migrating {
			return gce.Invalid("resource.loadBalancingScheme", f.Scheme,
				"It does not match the scheme %s of the backend service '%s'.", service.Scheme, service.Path())
		}
	}
	return err
}

// A portRange includes both its ends.
type portRange struct{ first, last int }

func parsePorts(text string) portRange {
	from, to, _ := strings.Cut(text, "-")
	first, _ := strconv.Atoi(from) // Text that is not a number gives port 0, which is refused.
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
		return gce.Invalid(field, f.PortRange, "Only one of portRange, ports and allPorts can be specified.")
	case listed && f.BackendService == "":
		return gce.Invalid("resource.ports", f.Ports,
			"Only a rule that leads to a backend service takes ports or allPorts.")
	case len(f.Ports) > 5:
		return gce.Invalid("resource.ports", f.Ports, "At most 5 ports can be specified.")
	case f.Scheme == "INTERNAL" && !listed:
		return gce.Invalid(field, f.PortRange, "An internal forwarding rule needs ports or allPorts.")
	case f.isProxied() && first.first != first.last:
		return gce.Invalid(field, f.PortRange, "A rule that leads to a proxy needs exactly one port.")
	case !listed:
		f.PortRange = fmt.Sprintf("%d-%d", first.first, first.last)
	}
	for _, ports := range ranges {
		if err := core.FirstError(gce.CheckPort(field, ports.first),
			gce.CheckBetween(field, ports.last, ports.first, 65535)); err != nil {
			return err
		}
	}
	return nil
}

func (s *API) setTarget(r *core.Request, f *forwardingRule) (gce.Change, error) {
	var sent forwardingRule
	if err := r.Decode(&sent); err != nil {
		return gce.Change{}, err
	}
	next := *f
	if next.Target = sent.Target; f.isEndpoint() || f.Target == "" || next.isProxied() != f.isProxied() {
		return gce.Change{},
			gce.Invalid("target", sent.Target, "The new target must be of the same type as the old one.")
	}
	return gce.Change{Finish: func() { f.Target = next.Target; s.Store.Reindex(f.Path()) }}, s.completeRuleTarget(&next)
}

func patchForwardingRule(r *core.Request, f *forwardingRule) (gce.Change, error) {
	next, err := core.Patched(f, r.Body)
	if err != nil {
		return gce.Change{}, err
	}
	if next.Fingerprint != f.Fingerprint {
		return gce.Change{}, gce.StaleFingerprint("Invalid fingerprint.")
	}
	rest, patchable := *next, "nothing"
	switch {
	case f.isEndpoint():
		rest.AllowPSCGlobalAccess, patchable = f.AllowPSCGlobalAccess, "only allowPscGlobalAccess"
	case f.Scheme == "INTERNAL":
		rest.AllowGlobalAccess, patchable = f.AllowGlobalAccess, "only allowGlobalAccess"
	}
	if !bytes.Equal(core.Encode(rest), core.Encode(f)) {
		return gce.Change{}, gce.Invalid("resource", f.Name, "On this forwarding rule %s can be patched.", patchable)
	}
	return gce.Change{Finish: func() {
		f.AllowGlobalAccess, f.AllowPSCGlobalAccess = next.AllowGlobalAccess, next.AllowPSCGlobalAccess
	}}, nil
}
