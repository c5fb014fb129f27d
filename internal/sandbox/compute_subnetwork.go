package sandbox

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
)

type subnetwork struct {
	header
	Network                 string           `json:"network"`
	IPCidrRange             string           `json:"ipCidrRange"`
	GatewayAddress          string           `json:"gatewayAddress,omitempty"`
	PrivateIPGoogleAccess   bool             `json:"privateIpGoogleAccess"`
	PrivateIPv6GoogleAccess string           `json:"privateIpv6GoogleAccess,omitempty"`
	SecondaryIPRanges       []secondaryRange `json:"secondaryIpRanges,omitempty"`
	Purpose                 string           `json:"purpose,omitempty"`
	Role                    string           `json:"role,omitempty"`
	State                   string           `json:"state,omitempty"`
	StackType               string           `json:"stackType,omitempty"`
	Fingerprint             string           `json:"fingerprint,omitempty"`

	handedOut int
}

// A secondaryRange is held by using its subnet's path, "#" and its name.
type secondaryRange struct {
	RangeName             string `json:"rangeName"`
	IPCidrRange           string `json:"ipCidrRange"`
	ReservedInternalRange string `json:"reservedInternalRange,omitempty"`
}

func (sub *subnetwork) uses() []string { return []string{relative(sub.Network)} }

func (sub *subnetwork) derive(*store) {
	sub.Fingerprint = fingerprint(sub.ID, sub.ranges(), sub.PrivateIPGoogleAccess, sub.Role)
}

func (sub *subnetwork) ranges() []string {
	ranges := []string{sub.IPCidrRange}
	for _, secondary := range sub.SecondaryIPRanges {
		ranges = append(ranges, secondary.IPCidrRange)
	}
	return ranges
}

func (sub *subnetwork) isForProxies() bool {
	return sub.Purpose == "REGIONAL_MANAGED_PROXY" || sub.Purpose == "GLOBAL_MANAGED_PROXY"
}

func (sub *subnetwork) addDefaults() {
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

func (s *Server) serveSubnetworks() {
	subnets := collection[subnetwork]{
		name: "subnetworks", kind: "subnetwork", scopes: []string{regional}, insert: s.insertSubnet,
		loaded: func(sub *subnetwork) {
			for _, a := range usersOfType[address](&s.store, sub.path()) {
				s.placeInNetwork(a)
			}
		},
	}.serve(s)
	subnets.action("patch", s.patchSubnet)
	subnets.action("expandIpCidrRange", s.expandSubnet)
	subnets.action("setPrivateIpGoogleAccess", func(r *request, sub *subnetwork) (change, error) {
		var sent subnetwork
		return change{finish: func() { sub.PrivateIPGoogleAccess = sent.PrivateIPGoogleAccess }}, r.decode(&sent)
	})
}

func (s *Server) insertSubnet(sub *subnetwork) (change, error) {
	n, err := s.ownNetwork(&sub.header, sub.Network)
	if err != nil {
		return change{}, err
	}
	sub.Network = n.SelfLink
	sub.addDefaults()
	if n.isAuto() && overlap(sub.IPCidrRange, autoModeRanges) {
		return change{}, overlapsAutoRanges(sub.IPCidrRange)
	}
	return change{}, firstError(s.checkRanges(sub), s.checkPurpose(sub))
}

func overlapsAutoRanges(cidr string) error {
	return invalid("resource.ipCidrRange", cidr, "Extended subnetworks in auto subnet mode networks cannot overlap with %s.", autoModeRanges)
}

var forbiddenRanges = []string{"0.0.0.0/8", "127.0.0.0/8", "169.254.0.0/16", "224.0.0.0/4"}

func (s *Server) checkRanges(sub *subnetwork) error {
	ranges := sub.ranges()
	for i, cidr := range ranges {
		field := "resource.ipCidrRange"
		if i > 0 {
			field = fmt.Sprintf("resource.secondaryIpRanges[%d].ipCidrRange", i-1)
		}
		overlaps := func(other string) bool { return overlap(cidr, other) }
		switch prefix, err := netip.ParsePrefix(cidr); {
		case err != nil || !prefix.Addr().Is4() || prefix != prefix.Masked():
			return invalid(field, cidr, "Must be a CIDR address range.")
		case prefix.Bits() < 4 || prefix.Bits() > 29:
			return invalid(field, cidr, "The prefix length must be from 4 to 29.")
		case slices.ContainsFunc(forbiddenRanges, overlaps):
			return invalid(field, cidr, "Overlaps with a restricted range.")
		case slices.ContainsFunc(ranges[:i], overlaps):
			return rangeConflict(cidr, sub)
		}
		for _, other := range usersOfType[subnetwork](&s.store, relative(sub.Network)) {
			if other.path() != sub.path() && slices.ContainsFunc(other.ranges(), overlaps) {
				return rangeConflict(cidr, other)
			}
		}
	}
	names := map[string]bool{}
	for _, secondary := range sub.SecondaryIPRanges {
		if names[secondary.RangeName] || !validName.MatchString(secondary.RangeName) {
			return invalid("resource.secondaryIpRanges", secondary.RangeName, "Range names must be unique and comply with RFC1035.")
		}
		names[secondary.RangeName] = true
	}
	return nil
}

func rangeConflict(cidr string, with *subnetwork) error {
	return badRequest("Invalid IPCidrRange: %s conflicts with existing subnetwork '%s' in region '%s'.", cidr, with.Name, with.location())
}

func (s *Server) checkPurpose(sub *subnetwork) error {
	if !sub.isForProxies() {
		if sub.Role != "" {
			return invalid("resource.role", sub.Role, "Role can be set only for a proxy-only subnetwork.")
		}
		return checkEnum("resource.purpose", sub.Purpose, "PRIVATE", "PRIVATE_RFC_1918", "PRIVATE_SERVICE_CONNECT", "PRIVATE_NAT", "PEER_MIGRATION")
	}
	if sub.PrivateIPGoogleAccess || len(sub.SecondaryIPRanges) > 0 {
		return invalid("resource.purpose", sub.Purpose, "A proxy-only subnetwork can have neither secondary ranges nor Private Google Access.")
	}
	for _, other := range usersOfType[subnetwork](&s.store, relative(sub.Network)) {
		if other.path() != sub.path() && other.Region == sub.Region && other.Purpose == sub.Purpose && other.Role == "ACTIVE" && sub.Role == "ACTIVE" {
			return invalid("resource.role", sub.Role, "There is already an active subnetwork '%s' with this purpose in the region.", other.Name)
		}
	}
	return checkEnum("resource.role", sub.Role, "ACTIVE", "BACKUP")
}

func (s *Server) patchSubnet(r *request, sub *subnetwork) (change, error) {
	var sent subnetwork
	next, err := patched(sub, r.body)
	switch err = firstError(err, r.decode(&sent)); {
	case err != nil:
		return change{}, err
	case sent.Fingerprint != sub.Fingerprint:
		return change{}, staleFingerprint("Invalid fingerprint.")
	case next.IPCidrRange != sub.IPCidrRange || relative(next.Network) != relative(sub.Network):
		return change{}, invalid("resource", sub.Name, "The network and the primary range cannot be changed by a patch.")
	}
	next.Network, next.handedOut = sub.Network, sub.handedOut
	next.addDefaults()
	return replacing(s, sub, next), firstError(
		checkSameDescription(&sub.header, &next.header), s.checkRemovedRanges(sub, next), s.checkRanges(next), s.checkPurpose(next))
}

func (s *Server) checkRemovedRanges(sub, next *subnetwork) error {
	adds := slices.ContainsFunc(next.SecondaryIPRanges, func(r secondaryRange) bool { return !slices.Contains(sub.SecondaryIPRanges, r) })
	for _, old := range sub.SecondaryIPRanges {
		if slices.Contains(next.SecondaryIPRanges, old) {
			continue
		}
		if adds {
			return invalid("resource.secondaryIpRanges", old.RangeName,
				"Existing secondary ranges cannot be modified, nor can ranges be added and removed in the same request.")
		}
		if users := s.store.usersOf(sub.path() + "#" + old.RangeName); len(users) > 0 {
			return inUse("subnetwork", sub.path(), users[0])
		}
	}
	return nil
}

func (s *Server) expandSubnet(r *request, sub *subnetwork) (change, error) {
	var sent subnetwork
	if err := r.decode(&sent); err != nil {
		return change{}, err
	}
	next := *sub
	next.IPCidrRange = sent.IPCidrRange
	next.addDefaults()
	old, _ := netip.ParsePrefix(sub.IPCidrRange) // One that is not valid overlaps nothing.
	wider, _ := netip.ParsePrefix(next.IPCidrRange)
	if !wider.Overlaps(old) || wider.Bits() >= old.Bits() {
		return change{}, invalid("resource.ipCidrRange", next.IPCidrRange, "The new range must be a superset of the old range %s.", sub.IPCidrRange)
	}
	if sub.isForProxies() {
		return change{}, invalid("resource.purpose", sub.Purpose, "A proxy-only subnetwork cannot be expanded.")
	}
	return replacing(s, sub, &next), s.checkRanges(&next)
}

// resolveSubnet gives the subnet that a resource in a project and region gets
// when it names a network, a subnet, both or neither.
func (s *Server) resolveSubnet(project, region, networkLink, subnetLink string) (*subnetwork, error) {
	const field = "resource.networkInterfaces[0].subnetwork"
	if subnetLink == "" {
		n, err := referTo[network](s, project, "resource.networkInterfaces[0].network", cmp.Or(networkLink, "global/networks/default"))
		if err != nil {
			return nil, err
		}
		if !n.isAuto() {
			return nil, invalid(field, "", "Network interface must specify a subnet if the network resource is in custom subnet mode.")
		}
		subnetLink = "projects/" + n.project() + "/regions/" + region + "/subnetworks/" + n.Name
	}
	sub, err := referTo[subnetwork](s, project, field, subnetLink)
	switch {
	case err != nil:
		return nil, err
	case sub.location() != region:
		return nil, invalid(field, subnetLink, "Scope of the specified subnetwork doesn't match the scope of the resource.")
	case networkLink != "" && s.byProjectID(resolve(project, networkLink)) != relative(sub.Network):
		return nil, invalid(field, subnetLink, "Subnetwork does not belong to the network '%s'.", resolve(project, networkLink))
	case !s.mayUseNetworksOf(project, sub.project()):
		return nil, crossProject(field, subnetLink)
	case sub.Purpose != "" && sub.Purpose != "PRIVATE" && sub.Purpose != "PRIVATE_RFC_1918":
		return nil, invalid(field, subnetLink, "Subnetwork must have purpose=PRIVATE.")
	}
	return sub, nil
}
