package gcp

import (
	"fmt"
	"strings"

	"salmon/nodes"
	"salmon/nodes/gcp/gcloud"
)

// refTo is the type of a resource's name, path or URL. It is spelled as its path.
func refTo(kindName string) valueType {
	return valueType{
		name: kindName, form: nodes.FormText, refers: kindName,
		parse: func(n *node, text string) (string, error) {
			target, err := n.resolve(kindsByName[kindName], text)
			if err != nil {
				return "", err
			}
			return target.path, nil
		},
		fromJSON: func(link string) (string, error) { return gcloud.ResourcePath(link), nil },
		show: func(n *node, path string) string {
			if k := kindsByName[kindName]; path == k.pathOf(n.within(k.scope), baseName(path)) {
				return baseName(path)
			}
			return path
		},
	}
}

// resolve finds what a reference of n means. A bare name is beside n, or in its Shared VPC host if it is declared there.
func (n *node) resolve(k *kind, text string) (*node, error) {
	if strings.Contains(text, "/") {
		return n.resolvePath(k, text)
	}
	if err := checkResourceName(text); err != nil {
		return nil, err
	}
	here := n.within(k.scope)
	if here.project == "" || k.scope != global && here.region == "" || k.scope == zonal && here.zone == "" {
		return nil, fmt.Errorf("it is not clear where %q is: write its whole path, or set the project and the zone or region", text)
	}
	target := n.stack.nodeAt(k, here, text)
	if target.declared() {
		return target, nil
	}
	for _, other := range n.stack.byName[kindAndName{k, text}] {
		if other.project == n.sharedVPCHost() && other.location() == here.location() && (k.name == "network" || k.name == "subnet") {
			return other, nil
		}
	}
	// Far likelier a slip than a second resource of that name which the recipe does not mention.
	for _, other := range n.stack.byName[kindAndName{k, text}] {
		if other.project == here.project {
			return nil, fmt.Errorf("%s is in %s, and this node needs one in %s: move either, or write %s if you mean that one",
				other.meta.ID, other.locationOrGlobal(), here.locationOrGlobal(), target.path)
		}
	}
	return target, nil
}

func (n *node) resolvePath(k *kind, text string) (*node, error) {
	if id, isID := strings.CutPrefix(text, k.name+"/"); isID && !strings.Contains(id, "/") {
		return n.resolve(k, id)
	}
	p, name, ok := k.splitPath(text, n.project)
	// A node takes its project from its parent, so that one must be named by id.
	byNumber := isProjectNumber(p.project) && (n.kind.parent == "" || n.parent != nil) && n.kind.name != "kubeconfig"
	sound := ok && (projectPattern.MatchString(p.project) || byNumber) && checkResourceName(name) == nil &&
		(p.region == "" || regionPattern.MatchString(p.region)) && p.fits(k)
	if !sound {
		return nil, fmt.Errorf("%q is no path of a %s: write its name, or a path such as %s",
			text, k.name, k.pathOf(place{"PROJECT", "REGION", "ZONE"}.within(k.scope), "NAME"))
	}
	return n.stack.nodeAt(k, p, name), nil
}

// fits reports whether a resource of the kind can be at the place. Kinds that locate themselves have several scopes.
func (p place) fits(k *kind) bool {
	return k.identify != nil || p == p.within(k.scope) && (k.scope != zonal || p.zone != "") && (k.scope != regional || p.region != "")
}

// refersTo returns the node that a declared key names, or nil.
func (n *node) refersTo(key string) *node {
	f := n.kind.field(key)
	if f == nil || f.value.refers == "" {
		return nil
	}
	return n.stack.nodeOf(f.value.refers, n.text(key))
}

// subnetwork returns the subnet that the node names, under either of gcloud's words for it, or nil.
func (n *node) subnetwork() *node {
	if subnet := n.refersTo("subnet"); subnet != nil {
		return subnet
	}
	return n.refersTo("subnetwork")
}

// mayBeOn reports whether the node is a machine that could be on the network, as far as the recipe shows.
func (n *node) mayBeOn(network string) bool {
	if n.kind.name == "node-pool" {
		return !n.parent.declared() || n.parent.mayBeOn(network)
	}
	if n.kind.name != "instance" && n.kind.name != "cluster" && n.kind.name != "tpu" {
		return false
	}
	switch subnet := n.subnetwork(); {
	case n.text("network") != "":
		return n.text("network") == network
	case subnet != nil:
		return !subnet.declared() || subnet.text("network") == network
	}
	return network == kindsByName["network"].pathOf(place{project: n.project}, "default")
}

// sameProject is the flaw of a reference that leaves the node's project, where GCP does not allow that.
func (n *node) sameProject(key string) []flaw {
	if target := n.refersTo(key); target != nil && target.project != n.project && !isProjectNumber(target.project) {
		return []flaw{{key, fmt.Sprintf("%s: %s is in another project: set project: %s on this node", key, target.path, target.project)}}
	}
	return nil
}

// checkSubnet is the flaw of a node whose subnet is in another region.
func checkSubnet(n *node) []flaw {
	subnet, key := n.subnetwork(), "subnet"
	if n.kind.field(key) == nil {
		key = "subnetwork"
	}
	if subnet != nil && subnet.region != n.region {
		return []flaw{{key, fmt.Sprintf("%s: it is in %s, and this node in %s: use one region", key, subnet.region, n.locationOrGlobal())}}
	}
	return nil
}

// exclusive is the flaw of a node that has more than one of the keys.
func (n *node) exclusive(keys ...string) []flaw {
	first := ""
	for _, key := range keys {
		if n.has(key) && first != "" {
			return []flaw{{key, fmt.Sprintf("%s and %s exclude each other: keep one", first, key)}}
		} else if n.has(key) {
			first = key
		}
	}
	return nil
}
