package compute

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

const (
	firstInterface = "networkInterfaces.0."

	doesNotFit engine.Reason = "does-not-fit"
)

// interfaceFlags name the first interface, unless gcloud would take that one anyway.
func interfaceFlags(o kind.Observed, more ...string) []string {
	if name := o.Get(firstInterface + "name").Str; name != "nic0" {
		return append(kind.OptionalFlag("--network-interface", name), more...)
	}
	return more
}

// reservedIn returns the address that a key names, by its name or by its IP, or nil.
func reservedIn(o kind.Observed, key string) kind.Declared {
	if reserved := kind.RefersTo(o, key); reserved != nil || o.Text(key) == kind.None || o.Text(key) == ephemeral {
		return reserved
	}
	return o.Stack().Of("address", keys.Reservation(o, o.Value(key)).Text())
}

// ipIn returns the IP that a key stands for: the commands that change an interface take no address by name.
func ipIn(o kind.Observed, key string) string {
	if reserved := kind.RefersTo(o, key); reserved != nil {
		// One that is still to be made has none, and the plan is made again once it has.
		return cmp.Or(o.Of(reserved).Get("address").Str, kind.KnownAfterUp)
	}
	return o.Text(key)
}

// isNotFree objects to what a key names if that does not exist, or another resource holds it.
func isNotFree(o kind.Observed, target kind.Declared, key string) kind.Objection {
	if target == nil {
		return kind.Objection{}
	}
	if kind.IsAbsent(o, target) {
		return kind.Objection{Reason: "not-found",
			Message: fmt.Sprintf("%s does not exist: declare it, or mend %s", target.Path(), key)}
	}
	if others := kind.OtherUsers(o, o.Of(target)); len(others) > 0 {
		return kind.Objection{Reason: "in-use",
			Message: fmt.Sprintf("%s uses %s: free it first, or mend %s", kind.SomeOf(others), target.Path(), key)}
	}
	return kind.Objection{}
}

// cannotHaveAddress keeps an instance from giving up its external address for one that it cannot have.
func cannotHaveAddress(o kind.Observed) kind.Objection {
	switch reserved := reservedIn(o, "address"); {
	case o.Text("address") == kind.None, o.Text("address") == ephemeral:
		return kind.Objection{}
	case reserved == nil:
		return kind.Objection{Reason: "not-found",
			Message: "that IP is not reserved in " + o.Place().Region + ": name an address that is"}
	case reserved.Place().Region != o.Place().Region || !kind.Expected(o.Of(reserved), "subnet").Empty():
		return kind.Objection{Reason: doesNotFit,
			Message: reserved.Path() + " is no external address in " + o.Place().Region + ": name one that is"}
	default:
		return isNotFree(o, reserved, "address")
	}
}

// changeExternalIP takes two steps, since GCP does not change the IP of an access config.
func changeExternalIP(o kind.Observed, dropsConnections bool) (calls []kind.Call) {
	held := o.Get(firstInterface + "accessConfigs.0")
	name := kind.OptionalFlag("--access-config-name", held.Get("name").Str)
	if held.Exists() {
		call := o.Call("delete-access-config", interfaceFlags(o, name...)...)
		call.Disruptive = dropsConnections
		calls = append(calls, call)
	}
	if o.Text("address") == kind.None {
		return calls
	}
	flags := slices.Clone(name)
	if o.Text("address") != ephemeral {
		flags = append(flags, "--address="+ipIn(o, "address"))
	}
	if reserved := reservedIn(o, "address"); reserved != nil {
		// It must be the address's, whatever the project's default.
		flags = append(flags,
			kind.OptionalFlag("--network-tier", kind.Expected(o.Of(reserved), "network-tier").Text())...)
	}
	return append(calls, o.Call("add-access-config", interfaceFlags(o, append(flags, ptrFlags(held)...)...)...))
}

// ptrFlags restate the reverse DNS record of an access config.
func ptrFlags(held gjson.Result) []string {
	if domain := held.Get("publicPtrDomainName").Str; domain != "" {
		return []string{"--public-ptr", "--public-ptr-domain=" + domain}
	}
	return nil
}

// destination returns the network and the subnet that the first interface should be in.
// There is no subnet if only a new network is declared.
func destination(o kind.Observed) (network string, subnet kind.Declared) {
	network = kind.Expected(o, "network").Text()
	if subnet = keys.Subnetwork(o); subnet != nil && !o.Has("network") {
		return kind.Expected(o.Of(subnet), "network").Text(), subnet
	}
	if subnet == nil && kind.SameItem(network, o.Live("network").Text()) {
		subnet = o.Stack().Of("subnet", o.Live("subnet").Text())
	}
	return network, subnet
}

// whyInterfaceStays keeps an instance from being stopped or cut off for a change that GCP would refuse.
func whyInterfaceStays(o kind.Observed, all kind.Changes) (objection kind.Objection) {
	if all.Has("address") {
		objection = cannotHaveAddress(o)
	}
	if !all.Has(interfaceKeys...) {
		return objection
	}
	for _, key := range interfaceKeys {
		objection = cmp.Or(objection, isNotFree(o, kind.RefersTo(o, key), key))
	}
	return cmp.Or(objection, cannotMove(o, all))
}

func cannotMove(o kind.Observed, all kind.Changes) kind.Objection {
	network, subnet := destination(o)
	if subnet == nil && all.Has("network") &&
		cmp.Or(kind.Expected(o.Of(kind.RefersTo(o, "network")), "subnet-mode").Text(), "custom") == "custom" {
		return kind.Objection{Reason: doesNotFit, Message: network + " makes no subnets of its own: declare subnet too"}
	}
	if keys.Subnetwork(o) != nil && o.Has("network") {
		if its := kind.Expected(o.Of(subnet), "network").Text(); its != "" && !kind.SameItem(its, network) {
			return kind.Objection{Reason: doesNotFit,
				Message: fmt.Sprintf("%s is in %s: declare that network, or another subnet", subnet.Path(), its)}
		}
	}
	if all.Has("network", "subnet") && aliasRanges(o) != "" {
		return kind.Objection{Reason: doesNotFit, Message: "its alias IP ranges cannot move with it: " +
			"move it with gcloud compute instances network-interfaces update, and give --aliases for the new subnet"}
	}
	for _, member := range membershipsInTheWay(o, all) {
		// Its own node puts it back, which GCP allows only once the other members have moved too.
		alone := len(o.List(member.Query())) == 1
		if !o.Permitted(decl.Replace) && (!alone || !member.InRecipe()) || !member.Claim().Ours {
			return kind.Objection{Reason: "in-use",
				Message: fmt.Sprintf("it cannot move while it is in %s: take it out first, with "+
					"gcloud compute instance-groups unmanaged remove-instances %s", member.Parent().Path(),
					member.Parent().Name())}
		}
	}
	return kind.Objection{}
}

// membershipsInTheWay returns its places in instance groups, if it is to move: GCP moves no member.
func membershipsInTheWay(o kind.Observed, all kind.Changes) (members []kind.Observed) {
	if !all.Has("network", "subnet") {
		return nil
	}
	groups := o.Stack().At("instance-group", o.Place(), "").Query()
	for _, path := range slices.Sorted(maps.Keys(o.List(groups))) {
		if group := o.Stack().Of("instance-group", path); group != nil && group.Place() == o.Place() {
			if member := o.Of(o.Stack().Child(group, "instance-group-member", o.Name())); member.Exists() {
				members = append(members, member)
			}
		}
	}
	return members
}

func aliasRanges(o kind.Observed) string {
	var ranges []string
	for _, alias := range o.Get(firstInterface + "aliasIpRanges").Array() {
		ranges = append(ranges,
			strings.TrimPrefix(alias.Get("subnetworkRangeName").Str+":"+alias.Get("ipCidrRange").Str, ":"))
	}
	return strings.Join(ranges, ";")
}

// updateInterface restates the alias ranges, which gcloud would clear.
func updateInterface(o kind.Observed) kind.Call {
	network, subnet := destination(o)
	flags := kind.OptionalFlag("--network", network)
	if subnet != nil {
		flags = append(flags, "--subnetwork="+subnet.Path())
	}
	flags = slices.Concat(flags, kind.OptionalFlag("--private-network-ip", ipIn(o, "private-network-ip")),
		kind.OptionalFlag("--aliases", aliasRanges(o)))
	return o.Call("network-interfaces update", interfaceFlags(o, flags...)...)
}
