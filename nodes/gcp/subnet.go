package gcp

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/nodes/gcp/gcloud"
)

var subnet = kind{
	name: "subnet", doc: "A range of addresses in one region of a network.",
	example: "- kind: subnet\n  name: shop-eu\n  network: shop\n  range: 10.0.0.0/24\n  secondary-ranges: {pods: 10.4.0.0/14}\n",
	notes: []string{
		"Secondary ranges that the recipe does not name, such as those that GKE adds, are left alone.",
		"A subnet for managed proxies is created with the role ACTIVE, of which a network has one per region.",
	},
	roles: []string{"roles/compute.networkAdmin"},
	api:   computeAPI, command: "compute networks subnets", collection: "subnetworks", scope: regional,
	mark: inDescription, merges: []string{"delete"},
	fields: []field{
		{key: "network", path: "network", value: refTo("network"), change: fixed, required: true, doc: "The network that it is in."},
		{key: "range", path: "ipCidrRange", value: cidr, change: live, required: true, whyNot: rangeOnlyGrows, mend: expandRange,
			doc: "Its primary range. It can only grow."},
		{key: "secondary-ranges", flag: "secondary-range", path: "secondaryIpRanges", value: secondaryRanges, change: live, mend: mendSecondaryRanges,
			aliases: []alias{{name: "secondary-range"}}, export: withoutKeys("gke-"), doc: "More ranges, by name. null removes one."},
		{key: "enable-private-ip-google-access", path: "privateIpGoogleAccess", value: boolean, change: live, absent: "false",
			doc: "Lets machines with no external address reach Google's APIs."},
		{key: "purpose", path: "purpose", value: subnetPurpose, change: fixed, absent: "PRIVATE", createFlags: purposeFlags,
			whyFixed: whyPurposeIsFixed, doc: "What it is for."},
		descriptionField(atCreate),
	},
	alsoReads:    []string{"role"},
	reserved:     []string{"role"},
	validate:     validateSubnet,
	whyNotCreate: subnetDoesNotFit,
	whyNotReplace: func(s *situation) objection {
		return inUseBy(slices.Concat(s.usersAmong("instance", "networkInterfaces.#.subnetwork"), s.usersAmong("address", "subnetwork")))
	},
	madeByOthers: func(s *situation) string { return cmp.Or(gkeEndpointSubnet(s), madeByAutoMode(s)) },
	preflight:    subnetCannotBeMade,
}

var secondaryRanges = func() valueType {
	t := mapOf(checkResourceName, cidr)
	t.readWhole = pairsIn("rangeName", "ipCidrRange")
	return t
}()

var subnetPurpose = enum(
	map[string]string{"PRIVATE_RFC_1918": "PRIVATE", "INTERNAL_HTTPS_LOAD_BALANCER": "REGIONAL_MANAGED_PROXY"},
	"PRIVATE", "REGIONAL_MANAGED_PROXY", "GLOBAL_MANAGED_PROXY", "PRIVATE_SERVICE_CONNECT", "PRIVATE_NAT", "PEER_MIGRATION")

func whyPurposeIsFixed(s *situation, c change) string {
	if c.live.text() == "PEER_MIGRATION" && c.declared.text() == "PRIVATE" {
		return byHand("gcloud compute networks subnets update --purpose=PRIVATE does")(s, c)
	}
	return ""
}

var gkeEndpointSubnet = madeByGKE(`^gk[e3]-.*-pe-subnet$`)

func forProxies(purpose string) bool { return strings.HasSuffix(purpose, "_MANAGED_PROXY") }

func purposeFlags(_ *situation, purpose value) []string {
	if forProxies(purpose.text()) {
		return []string{"--purpose=" + purpose.text(), "--role=ACTIVE"}
	}
	return []string{"--purpose=" + purpose.text()}
}

// prefix returns a value of the type cidr. No value is the invalid prefix, which overlaps nothing.
func (v value) prefix() netip.Prefix {
	prefix, _ := netip.ParsePrefix(v.text())
	return prefix
}

func rangeOnlyGrows(_ *situation, c change) string {
	if from, to := c.live.prefix(), c.declared.prefix(); to.Bits() > from.Bits() || !to.Contains(from.Addr()) {
		return "a range can only grow, to one that holds it: declare the live one, or take the subnet down first"
	}
	return ""
}

func expandRange(s *situation, c change) []engine.Step {
	return []engine.Step{s.step("expand-ip-range", "--prefix-length="+strconv.Itoa(c.declared.prefix().Bits()))}
}

// mendSecondaryRanges removes a range before it adds it anew: GCP changes none in place, and removes none in use.
func mendSecondaryRanges(s *situation, c change) (steps []engine.Step) {
	gone := slices.Clone(c.declared.unset)
	for _, name := range c.declared.keys() {
		if _, exists := c.live.pairs[name]; exists {
			gone = append(gone, name)
		}
	}
	if len(gone) > 0 {
		steps = append(steps, s.step("update", "--remove-secondary-ranges="+strings.Join(gone, ",")))
	}
	if len(c.declared.pairs) > 0 {
		steps = append(steps, s.step("update", "--add-secondary-ranges="+joinPairs(c.declared.pairs)))
	}
	return steps
}

// autoModeRanges is where an auto-mode network makes its own subnets.
var autoModeRanges = netip.MustParsePrefix("10.128.0.0/9")

const overlapsAutoMode = "range: it overlaps 10.128.0.0/9, which an auto-mode network keeps for itself: choose a range outside that"

func validateSubnet(n *node) []flaw {
	primary := n.values["range"].prefix()
	if primary.IsValid() && (!primary.Addr().Is4() || primary.Bits() > 29) {
		return []flaw{{"range", "range: a subnet takes an IPv4 range of /29 or larger: write one such as 10.0.0.0/24"}}
	}
	if network := n.refersTo("network"); network != nil && network.text("subnet-mode") == "auto" &&
		n.name != network.name && primary.Overlaps(autoModeRanges) {
		return []flaw{{"range", overlapsAutoMode}}
	}
	return n.sameProject("network")
}

func subnetDoesNotFit(s *situation) objection {
	network := s.refersTo("network")
	if network == nil {
		return objection{}
	}
	if s.values["range"].prefix().Overlaps(autoModeRanges) && network.text("subnet-mode") != "custom" &&
		s.of(network).live.Get("autoCreateSubnetworks").Bool() {
		return objection{"range-overlaps", overlapsAutoMode}
	}
	if !forProxies(s.text("purpose")) {
		return objection{}
	}
	for path, item := range s.list(s.query()) {
		other := gjson.Parse(item)
		purpose, _ := subnetPurpose.fromJSON(other.Get("purpose").Str) // a choice is always read
		if path != s.path && s.stack.nodeOf("subnet", path) != nil && s.stack.nodeOf("subnet", path).region == s.region &&
			purpose == s.text("purpose") && other.Get("role").Str == "ACTIVE" && gcloud.ResourcePath(other.Get("network").Str) == network.path {
			return objection{"proxy-subnet-exists", fmt.Sprintf(
				"%s is the network's ACTIVE proxy subnet in this region, and there can be one: declare that one, or delete it", path)}
		}
	}
	return objection{}
}

func madeByAutoMode(s *situation) string {
	network := s.stack.nodeOf("network", s.liveValue("network").text())
	if network != nil && s.liveValue("range").prefix().Overlaps(autoModeRanges) && strings.HasPrefix(s.name, network.name) &&
		s.of(network).live.Get("autoCreateSubnetworks").Bool() {
		return "an auto-mode network"
	}
	return ""
}
