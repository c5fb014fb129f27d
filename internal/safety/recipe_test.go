package safety

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

const (
	stack     = "shop"
	project   = "demo-project"
	region    = "europe-west1"
	homeZone  = region + "-b"
	otherZone = region + "-c"

	inProject = "projects/" + project
	accounts  = "@" + project + ".iam.gserviceaccount.com"
)

// keys hold their values as YAML.
type keys map[string]string

type node struct {
	kind, name string
	keys       keys
}

func (n node) permits(permission string) bool {
	return slices.Contains(words(n.keys["may"]), permission)
}

func (n node) isProtected() bool { return n.keys["lifecycle"] == "protect" }

func (n node) isKept() bool { return n.keys["lifecycle"] == "keep" || n.isProtected() }

func words(value string) []string {
	return strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune("[], :", r) })
}

// referredKinds says what the keys that name a resource refer to.
var referredKinds = map[string]string{
	"network": "network", "subnet": "subnet", "subnetwork": "subnet", "router": "router", "address": "address",
	"disks": "disk", "group": "instance-group", "instance": "instance", "cluster": "cluster",
	"service-account": "service-account", "member": "service-account",
}

var parentKeys = map[string]string{"nat": "router", "instance-group-member": "group", "node-pool": "cluster"}

type recipe struct {
	zone  string
	nodes []node
}

func (r recipe) clone() recipe {
	r.nodes = slices.Clone(r.nodes)
	for i := range r.nodes {
		r.nodes[i].keys = maps.Clone(r.nodes[i].keys)
	}
	return r
}

func (r recipe) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "stack: %s\nproject: %s\nzone: %s\nnodes:\n", stack, project, r.zone)
	for _, n := range r.nodes {
		fmt.Fprintf(&text, "  - {kind: %s", n.kind)
		if n.name != "" {
			fmt.Fprintf(&text, ", name: %s", n.name)
		}
		for _, key := range slices.Sorted(maps.Keys(n.keys)) {
			fmt.Fprintf(&text, ", %s: %s", key, n.keys[key])
		}
		text.WriteString("}\n")
	}
	return text.String()
}

func (r recipe) zoneOf(n node) string {
	if zone := n.keys["zone"]; zone != "" {
		return zone
	}
	if key, isChild := parentKeys[n.kind]; isChild {
		for _, parent := range r.nodes {
			if parent.kind == referredKinds[key] && parent.name == n.keys[key] {
				return r.zoneOf(parent)
			}
		}
	}
	return r.zone
}

// pathOf is the key of a node's resource in a [cloud].
func (r recipe) pathOf(n node) string {
	zone := r.zoneOf(n)
	switch n.kind {
	case "nat":
		return pathIn(zone, "router", n.keys["router"]) + "/nats/" + n.name
	case "node-pool":
		return pathIn(zone, "cluster", n.keys["cluster"]) + "/nodePools/" + n.name
	case "instance-group-member":
		return pathIn(zone, "instance-group", n.keys["group"]) + "/members/" + n.keys["instance"]
	case "iam-binding":
		return bindingPath(n.keys["role"], n.keys["member"]+accounts)
	}
	return pathIn(zone, n.kind, n.name)
}

func pathIn(zone, kind, name string) string {
	return inProject + map[string]string{
		"network":         "/global/networks/" + name,
		"firewall-rule":   "/global/firewalls/" + name,
		"subnet":          "/regions/" + region + "/subnetworks/" + name,
		"address":         "/regions/" + region + "/addresses/" + name,
		"router":          "/regions/" + region + "/routers/" + name,
		"disk":            "/zones/" + zone + "/disks/" + name,
		"instance":        "/zones/" + zone + "/instances/" + name,
		"instance-group":  "/zones/" + zone + "/instanceGroups/" + name,
		"cluster":         "/locations/" + zone + "/clusters/" + name,
		"tpu":             "/locations/" + zone + "/nodes/" + name,
		"service-account": "/serviceAccounts/" + name + accounts,
	}[kind]
}

func bindingPath(role, member string) string { return inProject + "/bindings/" + role + "/" + member }

func (r recipe) declared(path string) (node, bool) {
	for _, n := range r.nodes {
		if r.pathOf(n) == path {
			return n, true
		}
	}
	return node{}, false
}

func (r recipe) refersTo(path string) bool {
	for _, n := range r.nodes {
		for key, kind := range referredKinds {
			for _, name := range words(n.keys[key]) {
				if pathIn(r.zoneOf(n), kind, name) == path {
					return true
				}
			}
		}
	}
	return false
}
