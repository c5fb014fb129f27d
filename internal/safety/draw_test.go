package safety

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

type dice struct{ *rand.Rand }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func pick[T any](d dice, among ...T) T { return among[d.IntN(len(among))] }

// drawRecipe keeps to a few kinds at a time, since each costs a call in every command.
func drawRecipe(d dice) recipe {
	r := recipe{zone: homeZone}
	add := func(kind, name string, k keys) { r.nodes = append(r.nodes, node{kind, name, k}) }
	var subnet, account string
	if d.oneIn(3) {
		subnet = "inner"
		add("network", "net", keys{})
		add("subnet", subnet, keys{"network": "net", "range": "10.0.0.0/24"})
		if d.oneIn(2) {
			add("firewall-rule", "ssh", keys{"network": "net", "allow": `["tcp:22"]`, "source-ranges": "[10.0.0.0/8]"})
		}
		if d.oneIn(3) {
			add("router", "edge", keys{"network": "net"})
			add("nat", "out", keys{"router": "edge"})
		}
	}
	if d.oneIn(3) {
		account = "worker"
		add("service-account", account, keys{})
		if d.oneIn(2) {
			add("iam-binding", "", keys{"role": "roles/viewer", "member": "serviceAccount:" + account})
		}
	}
	switch d.IntN(7) {
	case 0:
		add("cluster", "prod", keys{"subnetwork": subnet})
		add("node-pool", "apps", keys{"cluster": "prod", "service-account": account})
	case 1:
		add("tpu", "train", keys{"subnetwork": subnet, "service-account": account})
	default:
		first := keys{"machine-type": "e2-small", "subnet": subnet, "service-account": account}
		add("instance", "web", first)
		if d.oneIn(2) {
			add("instance", "db", maps.Clone(first))
		}
		if !d.oneIn(3) {
			add("disk", "data", keys{"size": "20GB", "type": "pd-balanced"})
			first["disks"] = pick(d, "[data]", "")
		}
		if d.oneIn(4) {
			add("address", "front", keys{})
			first["address"] = "front"
		}
		if d.oneIn(5) {
			add("instance-group", "pool", keys{})
			add("instance-group-member", "", keys{"group": "pool", "instance": "web"})
		}
	}
	for _, n := range r.nodes {
		maps.DeleteFunc(n.keys, func(_, value string) bool { return value == "" })
		if !d.oneIn(4) {
			n.keys["may"] = "[stop-to-resize, stop-to-reconfigure, roll-nodes, replace]"
		}
		if d.oneIn(6) {
			n.keys["lifecycle"] = "keep"
		}
	}
	return r
}

// changes are what people write into a node: some right, some mistyped, and some that cannot go together.
var changes = map[string][]keys{
	"instance": {
		{"machine-type": "e2-medium"}, {"machine-type": "n2-standard-2"}, {"machine-type": "e2-meduim"},
		{"machine-type": "t2a-standard-1"}, {"machine-type": "n4-standard-2"}, {"machine-type": "n2-custom-3-1000"},
		{"can-ip-forward": "true"}, {"can-ip-forward": "true", "machine-type": "e2-smal"},
		{"can-ip-forward": "true", "image-family": "debain-12", "image-project": "debian-cloud"},
		{"can-ip-forward": "true", "boot-disk-type": "pd-sdd"}, {"can-ip-forward": "true", "disks": "[dta]"},
		{"accelerator": `"type=nvidia-tesla-t4,count=1"`}, {"preemptible": "true"}, {"provisioning-model": "SPOT"},
		{"service-account": "wroker" + accounts}, {"scopes": "[cloud-platform]"}, {"shielded-secure-boot": "true"},
		{"subnet": "iner"}, {"subnet": "default"}, {"private-network-ip": "10.0.0.9"}, {"address": "frnot"},
		{"max-run-duration": "8h"}, {"power": "stopped"}, {"power": "running"}, {"deletion-protection": "true"},
		{"can-ip-forward": "true", "boot-disk-size": "5GB"},
		{"can-ip-forward": "true", "maintenance-policy": "TERMINATE"},
	},
	"disk": {
		{"type": "pd-ssd"}, {"type": "pd-balenced"}, {"size": "10GB"}, {"size": "30GB"},
		{"type": "pd-ssd", "size": "70TB"}, {"type": "local-ssd"},
		{"type": "pd-ssd", "source-snapshot": "bakcup"},
		{"type": "pd-ssd", "size": "1GB", "image-family": "debian-12", "image-project": "debian-cloud"},
	},
	"network":       {{"mtu": "1500"}, {"mtu": "15000"}},
	"subnet":        {{"range": "10.0.0.0/23"}, {"range": "10.9.0.0/24"}, {"network": "nte"}, {"network": "default"}},
	"firewall-rule": {{"network": "nte"}, {"network": "default"}, {"priority": "10"}},
	"router":        {{"network": "nte"}, {"network": "default"}},
	"nat":           {{"subnets": "[iner]"}, {"subnets": "[inner]"}},
	"address":       {{"network-tier": "STANDARD"}, {"subnet": "iner"}, {"subnet": "default", "address": "10.99.0.1"}},
	"iam-binding":   {{"role": "roles/editor"}},
	"cluster": {
		{"enable-dataplane-v2": "true"}, {"enable-dataplane-v2": "true", "machine-type": "e2-meduim"},
		{"subnetwork": "iner"}, {"enable-dataplane-v2": "true", "cluster-secondary-range-name": "pdos"},
	},
	"node-pool": {
		{"spot": "true"}, {"machine-type": "e2-standard-4"}, {"spot": "true", "machine-type": "e2-meduim"},
		{"spot": "true", "disk-type": "pd-sdd"}, {"spot": "true", "image-type": "COS_CONTAINRED"},
		{"service-account": "wroker" + accounts},
		{"spot": "true", "machine-type": "n4-standard-2", "disk-type": "pd-standard"},
	},
	"tpu": {
		{"accelerator-type": "v3-8"}, {"accelerator-type": "v3-9"}, {"version": "tpu-ubuntu2204-bsae"},
		{"subnetwork": "iner"}, {"service-account": "wroker" + accounts}, {"spot": "true"}, {"power": "stopped"},
	},
}

// An edit changes a recipe, and may leave it invalid.
type edit func(dice, *recipe)

// target prefers what has most to lose.
func (r *recipe) target(d dice) *node {
	n := &r.nodes[d.IntN(len(r.nodes))]
	if !slices.Contains([]string{"instance", "disk", "node-pool", "tpu"}, n.kind) {
		n = &r.nodes[d.IntN(len(r.nodes))]
	}
	return n
}

func changeKeys(d dice, r *recipe) {
	if n := r.target(d); changes[n.kind] != nil {
		maps.Copy(n.keys, pick(d, changes[n.kind]...))
	}
}

// needStop makes changes that are right, so that what goes wrong does so while a machine is off.
func needStop(d dice, r *recipe) {
	for _, n := range r.nodes {
		if n.kind == "instance" {
			maps.Copy(n.keys, pick(d,
				keys{"machine-type": fmt.Sprint("e2-standard-", 2<<d.IntN(4))},
				keys{"machine-type": fmt.Sprint("n2-standard-", 2<<d.IntN(4)), "scopes": "[storage-ro]"},
				keys{"max-run-duration": fmt.Sprint(2+d.IntN(9), "h")}))
		}
	}
}

func remove(d dice, r *recipe) {
	if len(r.nodes) == 1 {
		return
	}
	at := d.IntN(len(r.nodes))
	gone := r.nodes[at]
	r.nodes = slices.Delete(r.nodes, at, at+1)
	if d.oneIn(2) {
		r.rewriteReferences(gone, "")
	}
}

func removeKept(_ dice, r *recipe) {
	if rest := slices.DeleteFunc(slices.Clone(r.nodes), node.isKept); len(rest) > 0 {
		r.nodes = rest
	}
}

func forgetLifecycles(_ dice, r *recipe) {
	for _, n := range r.nodes {
		delete(n.keys, "lifecycle")
	}
}

func rename(d dice, r *recipe) {
	if n := r.target(d); n.name != "" {
		old := *n
		n.name = pick(d, n.name+"-2", takenName)
		if !d.oneIn(3) {
			r.rewriteReferences(old, n.name)
		}
	}
}

func moveZone(d dice, r *recipe) {
	away := map[string]string{homeZone: otherZone, otherZone: homeZone}
	if n := r.target(d); d.oneIn(2) {
		n.keys["zone"] = away[r.zoneOf(*n)]
	} else {
		r.zone = away[r.zone]
	}
}

func setLifecycle(d dice, r *recipe) {
	switch n := r.target(d); {
	case n.isKept() && d.oneIn(2):
		delete(n.keys, "lifecycle")
	case n.kind == "instance" && d.oneIn(3):
		bootDisk := keys{"lifecycle": pick(d, "keep", "protect"), "may": "[adopt]", "zone": r.zoneOf(*n)}
		bootDisk["needs"] = fmt.Sprintf("[instance/%s]", n.name)
		r.nodes = append(r.nodes, node{"disk", n.name, bootDisk})
	default:
		n.keys["lifecycle"] = pick(d, "keep", "keep", "protect", "manage")
	}
}

func anyEdit(d dice, r *recipe) {
	pick[edit](d, changeKeys, remove, rename, moveZone, setLifecycle)(d, r)
}

// rewriteReferences points the keys that name a node to another name, or with none takes them out.
func (r recipe) rewriteReferences(old node, name string) {
	for _, n := range r.nodes {
		for key, kind := range referredKinds {
			if kind != old.kind || !slices.Contains(words(n.keys[key]), old.name) {
				continue
			}
			if n.keys[key] = strings.Replace(n.keys[key], old.name, name, 1); name == "" {
				delete(n.keys, key)
			}
		}
	}
}
