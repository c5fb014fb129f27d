package networks

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"salmon/internal/sandbox/api/compute/gce"
	"salmon/internal/sandbox/core"
)

type firewall struct {
	gce.Header
	Network               string            `json:"network"`
	Priority              *int              `json:"priority,omitempty"`
	SourceRanges          []string          `json:"sourceRanges,omitempty"`
	DestinationRanges     []string          `json:"destinationRanges,omitempty"`
	SourceTags            []string          `json:"sourceTags,omitempty"`
	TargetTags            []string          `json:"targetTags,omitempty"`
	SourceServiceAccounts []string          `json:"sourceServiceAccounts,omitempty"`
	TargetServiceAccounts []string          `json:"targetServiceAccounts,omitempty"`
	Allowed               []portRule        `json:"allowed,omitempty"`
	Denied                []portRule        `json:"denied,omitempty"`
	Direction             string            `json:"direction"`
	LogConfig             firewallLogConfig `json:"logConfig"`
	Disabled              bool              `json:"disabled"`
}

type portRule struct {
	Protocol string   `json:"IPProtocol"`
	Ports    []string `json:"ports,omitempty"`
}

type firewallLogConfig struct {
	Enable  bool         `json:"enable"`
	Unknown core.Unknown `json:",embed"`
}

func (f *firewall) Uses() []string { return []string{core.Relative(f.Network)} }

func (s *API) serveFirewalls() {
	gce.Collection[firewall]{
		Name: "firewalls", Kind: "firewall", Scopes: []string{gce.Global}, Insert: s.insertFirewall,
	}.
		Serve(s.Base).Action("patch", s.patchFirewall)
}

func (s *API) insertFirewall(f *firewall) (gce.Change, error) {
	n, err := s.ownNetwork(&f.Header, f.Network)
	if err != nil {
		return gce.Change{}, err
	}
	f.Network = n.SelfLink
	f.addDefaults()
	return gce.Change{}, f.check()
}

func (s *API) patchFirewall(r *core.Request, f *firewall) (gce.Change, error) {
	next, err := core.Patched(f, r.Body)
	if err != nil {
		return gce.Change{}, err
	}
	next.addDefaults()
	switch {
	case gce.Resolve(f.Project(), next.Network) != core.Relative(f.Network):
		return gce.Change{},
			gce.Invalid("resource.network", next.Network, "The network of a firewall rule cannot be changed.")
	case next.Direction != f.Direction:
		return gce.Change{},
			gce.Invalid("resource.direction", next.Direction, "Firewall direction cannot be changed once created.")
	case len(f.Allowed) > 0 && len(next.Denied) > 0 || len(f.Denied) > 0 && len(next.Allowed) > 0:
		return gce.Change{},
			gce.Invalid("resource", f.Name, "The action of a firewall rule cannot be changed between allow and deny.")
	}
	next.Network = f.Network
	return gce.Replacing(s.Base, f, next), next.check()
}

// addDefaults opens a rule that names no source or destination to the whole internet, as GCP does.
func (f *firewall) addDefaults() {
	f.Description = core.OrDefault(f.Description, "")
	f.Priority = core.OrDefault(f.Priority, 1000)
	f.Direction = cmp.Or(f.Direction, "INGRESS")
	if f.Direction == "INGRESS" && len(f.SourceRanges)+len(f.SourceTags)+len(f.SourceServiceAccounts) == 0 {
		f.SourceRanges = []string{"0.0.0.0/0"}
	}
	if f.Direction == "EGRESS" && len(f.DestinationRanges) == 0 {
		f.DestinationRanges = []string{"0.0.0.0/0"}
	}
}

func (f *firewall) check() error {
	tags := slices.Concat(f.SourceTags, f.TargetTags)
	switch {
	case (len(f.Allowed) == 0) == (len(f.Denied) == 0):
		return gce.Invalid("resource", f.Name, "Exactly one of 'allowed' and 'denied' must be specified.")
	case *f.Priority < 0 || *f.Priority > 65535:
		return gce.Invalid("resource.priority", *f.Priority, "Must be between 0 and 65535.")
	case len(tags) > 0 && len(f.SourceServiceAccounts)+len(f.TargetServiceAccounts) > 0:
		return gce.Invalid("resource", f.Name,
			"Service accounts cannot be used at the same time as source or target tags.")
	case f.Direction == "EGRESS" && len(f.SourceTags)+len(f.SourceServiceAccounts) > 0:
		return gce.Invalid("resource.direction", f.Direction,
			"Source tags and source service accounts cannot be set on an egress rule.")
	}
	checks := []error{
		gce.CheckEnum("resource.direction", f.Direction, "INGRESS", "EGRESS"),
		checkFirewallRanges(slices.Concat(f.SourceRanges, f.DestinationRanges)),
	}
	for _, tag := range tags {
		checks = append(checks, gce.CheckName("resource.tags", tag))
	}
	for _, rule := range slices.Concat(f.Allowed, f.Denied) {
		checks = append(checks, rule.check())
	}
	return core.FirstError(checks...)
}

func checkFirewallRanges(ranges []string) error {
	for _, text := range ranges {
		_, notPrefix := netip.ParsePrefix(text)
		if _, notAddress := netip.ParseAddr(text); notPrefix != nil && notAddress != nil {
			return gce.Invalid("resource.ranges", text, "Must be a CIDR address range.")
		}
		if strings.Contains(text, ":") != strings.Contains(ranges[0], ":") {
			return gce.Invalid("resource.ranges", text, "IPv4 and IPv6 ranges cannot be mixed in one rule.")
		}
	}
	return nil
}

func (rule portRule) check() error {
	protocol := strings.ToLower(rule.Protocol)
	takesPorts := slices.Contains([]string{"tcp", "udp", "sctp", "6", "17", "132"}, protocol)
	_, notNumber := strconv.ParseUint(protocol, 10, 8)
	if !takesPorts && notNumber != nil && !slices.Contains([]string{"all", "icmp", "esp", "ah", "ipip"}, protocol) {
		return gce.Invalid("resource.allowed.IPProtocol", rule.Protocol,
			"Must be one of the well known protocol strings, or an IP protocol number.")
	}
	for _, ports := range rule.Ports {
		from, to, isRange := strings.Cut(ports, "-")
		if !isRange {
			to = from
		}
		low, lowErr := strconv.ParseUint(from, 10, 16)
		high, highErr := strconv.ParseUint(to, 10, 16)
		if !takesPorts || lowErr != nil || highErr != nil || low > high {
			return gce.Invalid("resource.allowed.ports", ports,
				"Must be a port or a range of ports, of TCP, UDP or SCTP.")
		}
	}
	return nil
}

func (s *API) addDefaultFirewalls(n *Network) {
	all := []string{"0-65535"}
	for _, rule := range []struct {
		name, source string
		allowed      []portRule
	}{
		{"icmp", "0.0.0.0/0", []portRule{{"icmp", nil}}},
		{"internal", autoModeRanges, []portRule{{"tcp", all}, {"udp", all}, {"icmp", nil}}},
		{"rdp", "0.0.0.0/0", []portRule{{"tcp", []string{"3389"}}}},
		{"ssh", "0.0.0.0/0", []portRule{{"tcp", []string{"22"}}}},
	} {
		f := &firewall{Network: n.SelfLink, Priority: new(65534), SourceRanges: []string{rule.source},
			Allowed: rule.allowed}
		s.Stamp(&f.Header, "firewall", "projects/"+n.Project()+"/global/firewalls/default-allow-"+rule.name)
		f.addDefaults()
		s.Store.Put(f.Path(), f)
	}
}
