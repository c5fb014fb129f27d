package gcp

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/internal/decl"
	"salmon/nodes"
)

var address = kind{
	name: "address", doc: "A reserved IP address or, if global, also a range.",
	example: "- kind: address\n  name: shop-web\n",
	notes:   []string{"A released external address may never be had again, so prune deletes an address only when it is named."},
	roles:   []string{"roles/compute.networkAdmin"},
	api:     computeAPI, command: "compute addresses", collection: "addresses", scope: regional,
	mark: inDescription, merges: []string{"create", "delete"}, loses: "the IP",
	fields: []field{
		{key: "global", value: boolean, absent: "false", export: isGlobal, doc: "Makes it global instead of regional."},
		{key: "subnet", path: "subnetwork", value: refTo("subnet"), change: fixed, doc: "Makes it an internal address in this subnet."},
		{key: "address", flag: "addresses", path: "address", value: ipAddress, change: fixed, aliases: []alias{{name: "addresses"}},
			doc: "The IP itself, or where the range starts; else GCP picks one."},
		{key: "network-tier", path: "networkTier", value: networkTier, change: fixed, absent: "PREMIUM", doc: "The tier of an external address."},
		{key: "purpose", path: "purpose", change: fixed, doc: "What an internal address is for. A global one takes VPC_PEERING or PRIVATE_SERVICE_CONNECT.",
			value: oneOf("VPC_PEERING", "PRIVATE_SERVICE_CONNECT", "GCE_ENDPOINT", "SHARED_LOADBALANCER_VIP",
				"IPSEC_INTERCONNECT", "DNS_RESOLVER", "NAT_AUTO", "SERVERLESS"), export: exportPurpose},
		{key: "prefix-length", path: "prefixLength", value: number(8, 30), change: fixed, export: onlyOfARange,
			doc: "The size of a range, as for VPC_PEERING."},
		{key: "network", path: "network", value: refTo("network"), change: fixed, doc: "The network of a global internal address."},
		descriptionField(atCreate),
	},
	outputs:   []output{{name: "ip", path: "address", doc: "The IP."}},
	alsoReads: []string{"status", "users"},
	identify:  locateAddress,
	validate:  validateAddress,
	knownAs:   func(n *node) []string { return []string{n.ipName(n.text("address"))} },
	where: func(n *node) []string {
		if n.region == "" {
			return append(n.flags(), "--global")
		}
		return n.flags()
	},
	state: func(s *situation) state {
		return s.stateBy("status", []string{"RESERVED", "IN_USE"}, []string{"RESERVING"})
	},
	onlyIfNamed:   "a released IP may never be had again",
	preflight:     addressCannotBeMade,
	whyNotCreate:  cannotBeAskedFor("purpose", "DNS_RESOLVER", "NAT_AUTO", "SERVERLESS"),
	whyNotDelete:  usedByOthers,
	whyNotReplace: usedAtAll,
	madeByOthers: func(s *situation) string {
		if s.live.Get("purpose").Str == "NAT_AUTO" {
			return "Cloud NAT"
		}
		if s.live.Get("purpose").Str == "SERVERLESS" && s.readClaim().owner == "" {
			return "Cloud Run"
		}
		return madeByGKE(gkeEndpointName)(s)
	},
}

var networkTier = enum(
	map[string]string{"FIXED_STANDARD": "STANDARD", "STANDARD_OVERRIDES_FIXED_STANDARD": "STANDARD"}, "PREMIUM", "STANDARD")

func isRegionalRange(purpose string) bool {
	return purpose == "IPSEC_INTERCONNECT" || purpose == "SERVERLESS"
}

// onlyOfARange leaves out the length that GCP gives every IPv6 address.
func onlyOfARange(s *situation, length value) value {
	if purpose := s.liveValue("purpose").text(); purpose != "VPC_PEERING" && !isRegionalRange(purpose) {
		return value{}
	}
	return length
}

// gkeEndpointName is what GKE calls the address and the forwarding rule by which nodes reach their control plane.
const gkeEndpointName = `^gk[e3]-.*-pe$`

func usedByOthers(s *situation) objection { return inUseBy(s.undeclared(s.linksIn("users"))) }

func usedAtAll(s *situation) objection { return inUseBy(s.linksIn("users")) }

func locateAddress(n *node, keys nodes.Keys, r *decl.Report) {
	if isGlobal, _ := decl.Scalar(keys, "global", r, decl.Bool); isGlobal {
		n.place = n.within(global)
		n.path = n.kind.pathOf(n.place, n.name)
	}
}

func isGlobal(s *situation, _ value) value {
	if s.region == "" {
		return one("true")
	}
	return value{}
}

func exportPurpose(_ *situation, purpose value) value {
	if purpose.text() == "GCE_ENDPOINT" { // GCP's word for an ordinary internal address
		return value{}
	}
	return purpose
}

func validateAddress(n *node) []flaw {
	switch isGlobal := n.region == ""; {
	case isGlobal && n.has("subnet"):
		return []flaw{{"subnet", "a global address is in no subnet: remove subnet, or global"}}
	case !isGlobal && isRegionalRange(n.text("purpose")):
	case !isGlobal && (n.has("network") || n.has("prefix-length")):
		return []flaw{{"network", "network and prefix-length are for a global address: add global: true, or use subnet for an internal one"}}
	case isGlobal && n.has("purpose") != n.has("network"):
		return []flaw{{"purpose", "a global internal address takes both purpose and network: add the other"}}
	case (n.text("purpose") == "VPC_PEERING") != n.has("prefix-length"):
		return []flaw{{"purpose", "purpose: VPC_PEERING and prefix-length go together: add the other"}}
	}
	return checkSubnet(n)
}

// ipName is how an IP is known among a stack's nodes.
func (p place) ipName(ip string) string { return p.project + " " + p.region + " " + ip }

// reservedAddress is the type of an IP, or of the address that reserves it, or of one of the words.
func reservedAddress(words ...string) valueType {
	ref := refTo("address")
	t := ref
	t.name, t.fromJSON = strings.Join(append([]string{"address or IP"}, words...), ", or "), parseIP
	t.parse = func(n *node, text string) (string, error) {
		if word := strings.ToLower(text); slices.Contains(words, word) {
			return word, nil
		}
		if strings.Trim(text, "0123456789.") == "" || strings.Contains(text, ":") && !strings.Contains(text, "/") {
			return parseIP(text)
		}
		return ref.parse(n, text)
	}
	return t
}

// sameIP compares a live IP with a reservedAddress, since GCP gives back only the IP.
func sameIP(s *situation, live, declared value) bool {
	if reserved := s.stack.nodeOf("address", declared.text()); reserved != nil {
		return !live.empty() && s.of(reserved).live.Get("address").Str == live.text()
	}
	return live.text() == declared.text()
}

// reservation returns the address that reserves an IP beside the node, or no value.
func reservation(s *situation, ip value) value {
	items := s.list(kindsByName["address"].listQuery(s.project, global, nil))
	for _, path := range slices.Sorted(maps.Keys(items)) {
		if at := s.stack.nodeOf("address", path); at != nil && at.region == s.region && gjson.Get(items[path], "address").Str == ip.text() {
			return one(path)
		}
	}
	return value{}
}
