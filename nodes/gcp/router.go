package gcp

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes"
	"salmon/nodes/gcp/gcloud"
)

var router = kind{
	name: "router", doc: "A Cloud Router, in which NATs live.",
	example: "- kind: router\n  name: shop\n  network: shop\n",
	roles:   []string{"roles/compute.networkAdmin"},
	api:     computeAPI, command: "compute routers", collection: "routers", scope: regional,
	mark: inDescription, loses: "its NATs",
	fields: []field{
		{key: "network", path: "network", value: refTo("network"), change: fixed, required: true, doc: "The network that it is on."},
		descriptionField(atCreate),
	},
	alsoReads: []string{"nats"},
	// A leftover's NATs have no nodes to say this for them.
	serves: func(n, other *node) bool {
		return n.leftover && other.region == n.region && other.mayBeOn(n.text("network"))
	},
	validate:      func(n *node) []flaw { return n.sameProject("network") },
	lock:          func(n *node) string { return "the router " + n.path },
	whyNotReplace: func(s *situation) objection { return s.childrenPermit("nat", natNames(s)) },
}

func natNames(router *situation) (names []string) {
	for _, name := range router.live.Get("nats.#.name").Array() {
		names = append(names, name.Str)
	}
	return names
}

var nat = kind{
	name: "nat", doc: "A way out to the internet for machines with no external address. It is where its router is.",
	example: "- kind: nat\n  name: shop\n  router: shop\n",
	notes:   []string{"It belongs to the stack that owns its router. It is created with automatic IPs, for all subnets, unless declared otherwise."},
	roles:   []string{"roles/compute.networkAdmin"},
	api:     computeAPI, command: "compute routers nats", collection: "nats", scope: ofParent, parent: "router",
	fields: []field{
		{key: "router", value: refTo("router"), change: fixed, required: true, doc: "The router that it lives in."},
		{key: "nat-external-ip-pool", path: "natIps", value: setOf(refTo("address")), change: live, createFlags: noFlags,
			updateFlags: func(s *situation, _ change) []string { return []string{natIPsFlag(s)} },
			doc:         "The addresses that traffic leaves from; [] for automatic ones."},
		{key: "subnets", path: "subnetworks.#.name", value: setOf(refTo("subnet")), change: live, read: readNATSubnets, createFlags: noFlags,
			updateFlags: func(s *situation, _ change) []string { return []string{natSubnetsFlag(s)} },
			aliases:     []alias{{"nat-custom-subnet-ip-ranges", wholeSubnets}},
			doc:         "The subnets that it serves, with all their ranges; [] for every subnet in its region."},
	},
	reserved: []string{"auto-allocate-nat-external-ips", "nat-all-subnet-ip-ranges", "nat-primary-subnet-ip-ranges"},
	serves: func(n, other *node) bool {
		subnets, in := n.values["subnets"], other.subnetwork()
		return other.region == n.region && (!n.parent.declared() || other.mayBeOn(n.parent.text("network"))) &&
			(subnets.empty() || in == nil || includes(nil, subnets, one(in.path)))
	},
	query: func(n *node) engine.Query { return n.parent.query() },
	find:  func(s *situation) (gjson.Result, error) { return named(s.of(s.parent).live.Get("nats"), s.name) },
	where: func(n *node) []string { return append([]string{"--router=" + n.parent.name}, n.flags()...) },
	// gcloud writes the router's whole list of NATs.
	lock:   func(n *node) string { return n.parent.kind.lock(n.parent) },
	create: func(s *situation) []engine.Step { return []engine.Step{s.createStep(natIPsFlag(s), natSubnetsFlag(s))} },
	survey: everyChild, namesIn: natNames,
	onlyIfNamed: "it has no mark of its own, and may have been added by hand",
}

// named returns the item of a JSON list that has the name. An absent list has none.
func named(list gjson.Result, name string) (gjson.Result, error) {
	if list.Exists() && !list.IsArray() {
		return gjson.Result{}, errors.New("it is not a list")
	}
	for _, item := range list.Array() {
		switch item.Get("name").Str {
		case name:
			return item, nil
		case "":
			return gjson.Result{}, errors.New("an item has no name")
		}
	}
	return gjson.Result{}, nil
}

// readNATSubnets tells a subnet that is served in part, as without its pods' range, from one that is served whole.
func readNATSubnets(s *situation) (value, error) {
	if s.live.Get("sourceSubnetworkIpRangesToNat").Str == "ALL_SUBNETWORKS_ALL_PRIMARY_IP_RANGES" {
		return one("(only primary ranges)"), nil
	}
	if !s.live.Get("subnetworks").Exists() {
		return value{}, nil
	}
	items, err := readEach(s.live.Get("subnetworks"), func(subnet gjson.Result) (string, error) {
		path := gcloud.ResourcePath(subnet.Get("name").Str)
		if ranges := subnet.Get("sourceIpRangesToNat"); ranges.Exists() && !ranges.Get(`#(=="ALL_IP_RANGES")`).Exists() {
			path += " (in part)"
		}
		return path, nil
	})
	return set(items...), err
}

func natIPsFlag(s *situation) string {
	if f := s.kind.field("nat-external-ip-pool"); !s.values[f.key].empty() {
		return f.flags(s.node, s.values[f.key])[0]
	}
	return "--auto-allocate-nat-external-ips"
}

func natSubnetsFlag(s *situation) string {
	if f := s.kind.field("subnets"); !s.values[f.key].empty() {
		return "--nat-custom-subnet-ip-ranges=" + strings.Join(f.value.shown(s.node, s.values[f.key]), ":ALL,") + ":ALL"
	}
	return "--nat-all-subnet-ip-ranges"
}

func wholeSubnets(v nodes.Value) (nodes.Value, error) {
	var names []string
	err := decl.Each(v, func(text string) error {
		name, ranges, _ := strings.Cut(text, ":")
		if names = append(names, name); ranges != "" && !strings.EqualFold(ranges, "ALL") {
			return fmt.Errorf("%q names one range, and a nat serves whole subnets: write %s", text, name)
		}
		return nil
	})
	return nodes.List(names...), err
}
