package keys

import (
	"cmp"
	"fmt"
	"slices"

	"salmon/nodes/gcp/gcloud"
	"salmon/nodes/gcp/internal/kind"
)

// GoogleAccess is the key of a subnet that lets machines with no external address reach Google.
const GoogleAccess = "enable-private-ip-google-access"

// ImpliedNetworkFlags names the network of a subnet that is declared alone,
// for which gcloud would take the default network.
func ImpliedNetworkFlags(o kind.Observed) []string {
	subnet := Subnetwork(o)
	if subnet == nil || o.Has("network") {
		return nil
	}
	network := subnet.Value("network")
	if network.Empty() {
		network = kind.Expected(o.Of(subnet), "network")
	}
	if network.Empty() {
		return nil
	}
	return o.Kind().Field("network").Flags(o, network)
}

// ResetNetwork is the Reset of a network that follows from the key subnetwork, if there is one.
func ResetNetwork(o kind.Observed) (kind.Value, bool) {
	return kind.One(DefaultNetwork(o).Path()), o.LeavesOut("subnetwork")
}

// DefaultNetwork is where a machine is that names no network and no subnet.
func DefaultNetwork(d kind.Declared) kind.Declared {
	return d.Stack().At("network", d.Place().Within(kind.Global), "default")
}

// SubnetAfter returns the subnet that an instance's first interface will be in, or why it could be in none.
func SubnetAfter(o kind.Observed, u kind.Upheaval) (kind.Observed, kind.Objection) {
	network, subnet := kind.RefersTo(o, "network"), Subnetwork(o)
	if subnet == nil && !u.Touches("network") {
		subnet = o.Stack().Of("subnet", o.Live("subnet").Text())
	}
	if subnet != nil {
		found := o.Of(subnet)
		if in := kind.Expected(found, "network").Text(); network != nil && in != "" && in != network.Path() {
			return nil, kind.Objection{Reason: incompatible,
				Message: fmt.Sprintf("subnet: %s is in %s: declare that network, or another subnet", subnet.Path(), in)}
		}
		return found, kind.Objection{}
	}
	if o.Has("subnet") || o.Has("network") && network == nil {
		return nil, kind.Objection{} // it waits for an output
	}
	network = cmp.Or(network, DefaultNetwork(o))
	switch found := o.Of(network); {
	case !network.InRecipe() && !found.Exists():
		return nil, kind.Objection{Reason: gcloud.NotFound,
			Message: "network: " + network.Path() + " does not exist: declare network or subnet"}
	case cmp.Or(kind.Expected(found, "subnet-mode").Text(), "custom") == "custom":
		return nil, kind.Objection{
			Reason: incompatible, Message: "network: " + network.Path() + " has custom subnets: declare subnet too",
		}
	}
	return o.Of(o.Stack().At("subnet", kind.Place{Project: network.Project(), Region: o.Place().Region},
		network.Name())), kind.Objection{}
}

// Subnetwork returns the subnet that the node names, under either of gcloud's words for it, or nil.
func Subnetwork(d kind.Declared) kind.Declared {
	if subnet := kind.RefersTo(d, "subnet"); subnet != nil {
		return subnet
	}
	return kind.RefersTo(d, "subnetwork")
}

// MayBeOn reports whether the node is a machine that could be on the network, as far as the recipe shows.
func MayBeOn(d kind.Declared, network string) bool {
	if d.Kind().Name == "node-pool" {
		return !d.Parent().InRecipe() || MayBeOn(d.Parent(), network)
	}
	if !slices.Contains([]string{"instance", "instance-template", "cluster", "tpu", "queued-resource"}, d.Kind().Name) {
		return false
	}
	switch subnet := Subnetwork(d); {
	case d.Has("network-interface"):
		return true
	case d.Text("network") != "":
		return d.Text("network") == network
	case subnet != nil:
		return !subnet.InRecipe() || subnet.Text("network") == network
	}
	return network == d.Stack().Kind("network").PathOf(kind.Place{Project: d.Project()}, "default")
}

// CheckSubnet is the flaw of a node whose subnet is in another region.
func CheckSubnet(d kind.Declared) []kind.Flaw {
	subnet, key := Subnetwork(d), "subnet"
	if d.Kind().Field(key) == nil {
		key = "subnetwork"
	}
	if subnet != nil && subnet.Place().Region != d.Place().Region {
		return []kind.Flaw{{Key: key,
			Message: fmt.Sprintf("%s: it is in %s, and this node in %s: use one region", key, subnet.Place().Region,
				d.Place().LocationOrGlobal())}}
	}
	return nil
}
