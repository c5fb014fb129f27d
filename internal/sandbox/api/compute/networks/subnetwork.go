package networks

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"salmon/internal/sandbox/api/compute/gce"
	"salmon/internal/sandbox/core"
)

type Subnetwork struct {
	gce.Header
	Network                 string           `json:"network"`
	IPCidrRange             string           `json:"ipCidrRange"`
	GatewayAddress          string           `json:"gatewayAddress,omitempty"`
	PrivateIPGoogleAccess   bool             `json:"privateIpGoogleAccess"`
	PrivateIPv6GoogleAccess string           `json:"privateIpv6GoogleAccess,omitempty"`
	SecondaryIPRanges       []SecondaryRange `json:"secondaryIpRanges,omitempty"`
	Purpose                 string           `json:"purpose,omitempty"`
	Role                    string           `json:"role,omitempty"`
	State                   string           `json:"state,omitempty"`
	StackType               string           `json:"stackType,omitempty"`
	IPv6AccessType          string           `json:"ipv6AccessType,omitempty"`
	InternalIPv6Prefix      string           `json:"internalIpv6Prefix,omitempty"`
	ExternalIPv6Prefix      string           `json:"externalIpv6Prefix,omitempty"`
	EnableFlowLogs          *bool            `json:"enableFlowLogs,omitempty"`
	LogConfig               *flowLogs        `json:"logConfig,omitempty"`
	Fingerprint             string           `json:"fingerprint,omitempty"`

	handedOut int
}

// A SecondaryRange is in use while something uses the key of its subnet's path, "#" and its name.
type SecondaryRange struct {
	RangeName             string `json:"rangeName"`
	IPCidrRange           string `json:"ipCidrRange"`
	ReservedInternalRange string `json:"reservedInternalRange,omitempty"`
}

func (sub *Subnetwork) Uses() []string { return []string{core.Relative(sub.Network)} }

func (sub *Subnetwork) Derive(*core.Store) {
	sub.Fingerprint = gce.Fingerprint(sub.ID, sub.Ranges(), sub.PrivateIPGoogleAccess, sub.Role)
}

func (sub *Subnetwork) Ranges() []string {
	ranges := []string{sub.IPCidrRange}
	for _, secondary := range sub.SecondaryIPRanges {
		ranges = append(ranges, secondary.IPCidrRange)
	}
	return ranges
}

func (sub *Subnetwork) isForProxies() bool {
	return sub.Purpose == "REGIONAL_MANAGED_PROXY" || sub.Purpose == "GLOBAL_MANAGED_PROXY"
}

func (sub *Subnetwork) AddDefaults() {
	sub.Purpose = cmp.Or(sub.Purpose, "PRIVATE")
	sub.PrivateIPv6GoogleAccess = cmp.Or(sub.PrivateIPv6GoogleAccess, "DISABLE_GOOGLE_ACCESS")
	if primary, err := netip.ParsePrefix(sub.IPCidrRange); err == nil {
		sub.GatewayAddress = primary.Addr().Next().String()
	}
	if sub.isForProxies() {
		sub.State = "READY"
	} else {
		sub.StackType = cmp.Or(sub.StackType, "IPV4_ONLY")
	}
}

func (s *API) serveSubnetworks() {
	subnets := gce.Collection[Subnetwork]{
		Name: "subnetworks", Kind: "subnetwork", Scopes: []string{gce.Regional}, Insert: s.insertSubnet,
		Loaded: func(sub *Subnetwork) {
			for _, a := range core.UsersOfType[Address](s.Store, sub.Path()) {
				s.placeInNetwork(a)
			}
		},
	}.Serve(s.Base)
	subnets.Action("patch", s.patchSubnet)
	subnets.Action("expandIpCidrRange", s.expandSubnet)
	subnets.Action("setPrivateIpGoogleAccess", func(r *core.Request, sub *Subnetwork) (gce.Change, error) {
		var sent Subnetwork
		return gce.Change{Finish: func() { sub.PrivateIPGoogleAccess = sent.PrivateIPGoogleAccess }}, r.Decode(&sent)
	})
}

func (s *API) insertSubnet(sub *Subnetwork) (gce.Change, error) {
	n, err := s.ownNetwork(&sub.Header, sub.Network)
	if err != nil {
		return gce.Change{}, err
	}
	sub.Network = n.SelfLink
	sub.AddDefaults()
	if n.isAuto() && Overlap(sub.IPCidrRange, autoModeRanges) {
		return gce.Change{}, overlapsAutoRanges(sub.IPCidrRange)
	}
	return gce.Change{},
		core.FirstError(s.CheckRanges(sub), s.checkPurpose(sub), s.completeIPv6(sub), sub.completeFlowLogs())
}

func overlapsAutoRanges(cidr string) error {
	return gce.Invalid("resource.ipCidrRange", cidr,
		"Extended subnetworks in auto subnet mode networks cannot overlap with %s.", autoModeRanges)
}

var forbiddenRanges = []string{"0.0.0.0/8", "127.0.0.0/8", "169.254.0.0/16", "224.0.0.0/4"}

func (s *API) CheckRanges(sub *Subnetwork) error {
	ranges := sub.Ranges()
	for i, cidr := range ranges {
		field := "resource.ipCidrRange"
		if i > 0 {
			field = fmt.Sprintf("resource.secondaryIpRanges[%d].ipCidrRange", i-1)
		}
		overlaps := func(other string) bool { return Overlap(cidr, other) }
		switch prefix, err := netip.ParsePrefix(cidr); {
		case err != nil || !prefix.Addr().Is4() || prefix != prefix.Masked():
			return gce.Invalid(field, cidr, "Must be a CIDR address range.")
		case prefix.Bits() < 4 || prefix.Bits() > 29:
			return gce.Invalid(field, cidr, "The prefix length must be from 4 to 29.")
		case slices.ContainsFunc(forbiddenRanges, overlaps):
			return gce.Invalid(field, cidr, "Overlaps with a restricted range.")
		case slices.ContainsFunc(ranges[:i], overlaps):
			return rangeConflict(cidr, sub)
		}
		for _, other := range core.UsersOfType[Subnetwork](s.Store, core.Relative(sub.Network)) {
			if other.Path() != sub.Path() && slices.ContainsFunc(other.Ranges(), overlaps) {
				return rangeConflict(cidr, other)
			}
		}
		for _, reserved := range core.UsersOfType[Address](s.Store, core.Relative(sub.Network)) {
			if reserved.Purpose == "VPC_PEERING" && overlaps(reserved.prefix().String()) {
				return gce.Invalid(field, cidr, "%s conflicts with reserved IP range '%s'.", cidr, reserved.prefix())
			}
		}
	}
	names := map[string]bool{}
	for _, secondary := range sub.SecondaryIPRanges {
		if names[secondary.RangeName] || !gce.ValidName.MatchString(secondary.RangeName) {
			return gce.Invalid("resource.secondaryIpRanges", secondary.RangeName,
				"Range names must be unique and comply with RFC1035.")
		}
		names[secondary.RangeName] = true
	}
	return nil
}

func rangeConflict(cidr string, with *Subnetwork) error {
	return gce.BadRequest("Invalid IPCidrRange: %s conflicts with existing subnetwork '%s' in region '%s'.", cidr,
		with.Name, with.Location())
}

func (s *API) checkPurpose(sub *Subnetwork) error {
	if !sub.isForProxies() {
		if sub.Role != "" {
			return gce.Invalid("resource.role", sub.Role, "Role can be set only for a proxy-only subnetwork.")
		}
		return gce.CheckEnum("resource.purpose", sub.Purpose, "PRIVATE", "PRIVATE_RFC_1918", "PRIVATE_SERVICE_CONNECT",
			"PRIVATE_NAT", "PEER_MIGRATION")
	}
	if sub.PrivateIPGoogleAccess || len(sub.SecondaryIPRanges) > 0 {
		return gce.Invalid("resource.purpose", sub.Purpose,
			"A proxy-only subnetwork can have neither secondary ranges nor Private Google Access.")
	}
	for _, other := range core.UsersOfType[Subnetwork](s.Store, core.Relative(sub.Network)) {
		if other.Path() != sub.Path() && other.Region == sub.Region && other.Purpose == sub.Purpose &&
			other.Role == "ACTIVE" && sub.Role == "ACTIVE" {
			return gce.Invalid("resource.role", sub.Role,
				"There is already an active subnetwork '%s' with this purpose in the region.", other.Name)
		}
	}
	return gce.CheckEnum("resource.role", sub.Role, "ACTIVE", "BACKUP")
}

func (s *API) patchSubnet(r *core.Request, sub *Subnetwork) (gce.Change, error) {
	var sent Subnetwork
	next, err := core.Patched(sub, r.Body)
	switch err = core.FirstError(err, r.Decode(&sent)); {
	case err != nil:
		return gce.Change{}, err
	case sent.Fingerprint != sub.Fingerprint:
		return gce.Change{}, gce.StaleFingerprint("Invalid fingerprint.")
	case next.IPCidrRange != sub.IPCidrRange || core.Relative(next.Network) != core.Relative(sub.Network):
		return gce.Change{},
			gce.Invalid("resource", sub.Name, "The network and the primary range cannot be changed by a patch.")
	}
	next.Network, next.handedOut = sub.Network, sub.handedOut
	if sent.EnableFlowLogs == nil && sent.LogConfig != nil {
		next.EnableFlowLogs = nil
	}
	next.AddDefaults()
	return gce.Replacing(s.Base, sub, next), core.FirstError(s.completeIPv6(next), next.completeFlowLogs(),
		gce.CheckSameDescription(&sub.Header, &next.Header), s.checkRemovedRanges(sub, next), s.CheckRanges(next),
		s.checkPurpose(next))
}

func (s *API) checkRemovedRanges(sub, next *Subnetwork) error {
	adds := slices.ContainsFunc(next.SecondaryIPRanges,
		func(r SecondaryRange) bool { return !slices.Contains(sub.SecondaryIPRanges, r) })
	for _, old := range sub.SecondaryIPRanges {
		if slices.Contains(next.SecondaryIPRanges, old) {
			continue
		}
		if adds {
			return gce.Invalid("resource.secondaryIpRanges", old.RangeName,
				"Existing secondary ranges cannot be modified, "+
					"nor can ranges be added and removed in the same request.")
		}
		if users := s.Store.UsersOf(sub.Path() + "#" + old.RangeName); len(users) > 0 {
			return gce.InUse("subnetwork", sub.Path(), users[0])
		}
	}
	return nil
}

func (s *API) expandSubnet(r *core.Request, sub *Subnetwork) (gce.Change, error) {
	var sent Subnetwork
	if err := r.Decode(&sent); err != nil {
		return gce.Change{}, err
	}
	next := *sub
	next.IPCidrRange = sent.IPCidrRange
	next.AddDefaults()
	old, _ := netip.ParsePrefix(sub.IPCidrRange) // One that is not valid overlaps nothing.
	wider, _ := netip.ParsePrefix(next.IPCidrRange)
	if !wider.Overlaps(old) || wider.Bits() >= old.Bits() {
		return gce.Change{}, gce.Invalid("resource.ipCidrRange", next.IPCidrRange,
			"The new range must be a superset of the old range %s.", sub.IPCidrRange)
	}
	if sub.isForProxies() {
		return gce.Change{}, gce.Invalid("resource.purpose", sub.Purpose, "A proxy-only subnetwork cannot be expanded.")
	}
	return gce.Replacing(s.Base, sub, &next), s.CheckRanges(&next)
}

// ResolveSubnet gives the subnet that a resource in a project and region gets
// when it names a network, a subnet, both or neither.
func (s *API) ResolveSubnet(project, region, networkLink, subnetLink string) (*Subnetwork, error) {
	const field = "resource.networkInterfaces[0].subnetwork"
	if subnetLink == "" {
		n, err := gce.ReferTo[Network](s.Base, project, "resource.networkInterfaces[0].network",
			cmp.Or(networkLink, gce.DefaultNetwork))
		if err != nil {
			return nil, err
		}
		if !n.isAuto() {
			return nil, gce.Invalid(field, "",
				"Network interface must specify a subnet if the network resource is in custom subnet mode.")
		}
		subnetLink = "projects/" + n.Project() + "/regions/" + region + "/subnetworks/" + n.Name
	}
	sub, err := gce.ReferTo[Subnetwork](s.Base, project, field, subnetLink)
	switch {
	case err != nil:
		return nil, err
	case sub.Location() != region:
		return nil,
			gce.Invalid(field, subnetLink, "Scope of the specified subnetwork doesn't match the scope of the resource.")
	case networkLink != "" && s.ByProjectID(gce.Resolve(project, networkLink)) != core.Relative(sub.Network):
		return nil,
			gce.Invalid(field, subnetLink, "Subnetwork does not belong to the network '%s'.",
				gce.Resolve(project, networkLink))
	case !s.MayUseNetworksOf(project, sub.Project()):
		return nil, gce.CrossProject(field, subnetLink)
	case sub.Purpose != "" && sub.Purpose != "PRIVATE" && sub.Purpose != "PRIVATE_RFC_1918":
		return nil, gce.Invalid(field, subnetLink, "Subnetwork must have purpose=PRIVATE.")
	}
	return sub, nil
}

// SubnetNamed resolves a network and a subnet as GKE and TPU take them: names or paths, or nothing.
func (s *API) SubnetNamed(project, location, network, subnet string) (*Subnetwork, error) {
	region := core.RegionOf(location)
	if network != "" && !strings.Contains(network, "/") {
		network = "projects/" + project + "/global/networks/" + network
	}
	if subnet != "" && !strings.Contains(subnet, "/") {
		subnet = "projects/" + project + "/regions/" + region + "/subnetworks/" + subnet
	}
	return s.ResolveSubnet(project, region, network, subnet)
}
