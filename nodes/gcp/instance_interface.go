package gcp

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"salmon/engine"
	"salmon/internal/decl"
)

const (
	firstInterface = "networkInterfaces.0."

	doesNotFit engine.Reason = "does-not-fit"
)

// interfaceFlags name the first interface, unless gcloud would take that one anyway.
func interfaceFlags(s *situation, more ...string) []string {
	if name := s.live.Get(firstInterface + "name").Str; name != "nic0" {
		return append(optionalFlag("--network-interface", name), more...)
	}
	return more
}

// reservedIn returns the address that a key names, by its name or by its IP, or nil.
func reservedIn(s *situation, key string) *node {
	if reserved := s.refersTo(key); reserved != nil || s.text(key) == none {
		return reserved
	}
	return s.stack.nodeOf("address", reservation(s, s.values[key]).text())
}

// ipIn returns the IP that a key stands for: the commands that change an interface take no address by name.
func ipIn(s *situation, key string) string {
	if reserved := s.refersTo(key); reserved != nil {
		// One that is still to be made has none, and the plan is made again once it has.
		return cmp.Or(s.of(reserved).live.Get("address").Str, knownAfterUp)
	}
	return s.text(key)
}

// isNotFree objects to what a key names if that does not exist, or another resource holds it.
func isNotFree(s *situation, target *node, key string) objection {
	if target == nil {
		return objection{}
	}
	if s.isAbsent(target) {
		return objection{"not-found", fmt.Sprintf("%s does not exist: declare it, or mend %s", target.path, key)}
	}
	if others := set(s.of(target).linksIn("users")...).minus(one(s.path)); len(others) > 0 {
		return objection{"in-use", fmt.Sprintf("%s uses %s: free it first, or mend %s", someOf(others), target.path, key)}
	}
	return objection{}
}

// cannotHaveAddress keeps an instance from giving up its external address for one that it cannot have.
func cannotHaveAddress(s *situation) objection {
	switch reserved := reservedIn(s, "address"); {
	case s.text("address") == none:
		return objection{}
	case reserved == nil:
		return objection{"not-found", "that IP is not reserved in " + s.region + ": name an address that is"}
	case reserved.region != s.region || !s.of(reserved).expected("subnet").empty():
		return objection{doesNotFit, reserved.path + " is no external address in " + s.region + ": name one that is"}
	default:
		return isNotFree(s, reserved, "address")
	}
}

// changeExternalIP takes two steps, since GCP does not change the IP of an access config.
func changeExternalIP(s *situation, dropsConnections bool) (steps []engine.Step) {
	held := s.live.Get(firstInterface + "accessConfigs.0")
	name := optionalFlag("--access-config-name", held.Get("name").Str)
	if held.Exists() {
		step := s.step("delete-access-config", interfaceFlags(s, name...)...)
		step.Disruptive = dropsConnections
		steps = append(steps, step)
	}
	if s.text("address") == none {
		return steps
	}
	flags := append(slices.Clone(name), "--address="+ipIn(s, "address"))
	if reserved := reservedIn(s, "address"); reserved != nil {
		// It must be the address's, whatever the project's default.
		flags = append(flags, optionalFlag("--network-tier", s.of(reserved).expected("network-tier").text())...)
	}
	return append(steps, s.step("add-access-config", interfaceFlags(s, flags...)...))
}

// destination returns the network and the subnet that the first interface should be in.
// There is no subnet if only a new network is declared.
func destination(s *situation) (network string, subnet *node) {
	network = s.expected("network").text()
	if subnet = s.subnetwork(); subnet != nil && !s.has("network") {
		return s.of(subnet).expected("network").text(), subnet
	}
	if subnet == nil && sameItem(network, s.liveValue("network").text()) {
		subnet = s.stack.nodeOf("subnet", s.liveValue("subnet").text())
	}
	return network, subnet
}

// whyInterfaceStays keeps an instance from being stopped or cut off for a change that GCP would refuse.
func whyInterfaceStays(s *situation, all changes) (o objection) {
	if all.has("address") {
		o = cannotHaveAddress(s)
	}
	if !all.has(interfaceKeys...) {
		return o
	}
	for _, key := range interfaceKeys {
		o = cmp.Or(o, isNotFree(s, s.refersTo(key), key))
	}
	return cmp.Or(o, cannotMove(s, all))
}

func cannotMove(s *situation, all changes) objection {
	network, subnet := destination(s)
	if subnet == nil && all.has("network") &&
		cmp.Or(s.of(s.refersTo("network")).expected("subnet-mode").text(), "custom") == "custom" {
		return objection{doesNotFit, network + " makes no subnets of its own: declare subnet too"}
	}
	if s.subnetwork() != nil && s.has("network") {
		if its := s.of(subnet).expected("network").text(); its != "" && !sameItem(its, network) {
			return objection{doesNotFit, fmt.Sprintf("%s is in %s: declare that network, or another subnet", subnet.path, its)}
		}
	}
	if all.has("network", "subnet") && aliasRanges(s) != "" {
		return objection{doesNotFit, "its alias IP ranges cannot move with it: " +
			"move it with gcloud compute instances network-interfaces update, and give --aliases for the new subnet"}
	}
	for _, member := range membershipsInTheWay(s, all) {
		// Its own node puts it back, which GCP allows only once the other members have moved too.
		alone := len(s.list(member.query())) == 1
		if !s.permitted(decl.Replace) && (!alone || !member.declared()) || !member.claim.ours {
			return objection{"in-use", fmt.Sprintf("it cannot move while it is in %s: take it out first, with "+
				"gcloud compute instance-groups unmanaged remove-instances %s", member.parent.path, member.parent.name)}
		}
	}
	return objection{}
}

// membershipsInTheWay returns its places in instance groups, if it is to move: GCP moves no member.
func membershipsInTheWay(s *situation, all changes) (members []*situation) {
	if !all.has("network", "subnet") {
		return nil
	}
	groups := kindsByName["instance-group"]
	for _, path := range slices.Sorted(maps.Keys(s.list(groups.listQuery(s.project, zonal, []string{s.zone})))) {
		if group := s.stack.nodeOf(groups.name, path); group != nil {
			if member := s.of(s.stack.childOf(group, kindsByName["instance-group-member"], s.name)); member.live.Exists() {
				member.claim = member.readClaim()
				members = append(members, member)
			}
		}
	}
	return members
}

func aliasRanges(s *situation) string {
	var ranges []string
	for _, alias := range s.live.Get(firstInterface + "aliasIpRanges").Array() {
		ranges = append(ranges, strings.TrimPrefix(alias.Get("subnetworkRangeName").Str+":"+alias.Get("ipCidrRange").Str, ":"))
	}
	return strings.Join(ranges, ";")
}

// updateInterface restates the alias ranges, which gcloud would clear.
func updateInterface(s *situation) engine.Step {
	network, subnet := destination(s)
	flags := optionalFlag("--network", network)
	if subnet != nil {
		flags = append(flags, "--subnetwork="+subnet.path)
	}
	flags = slices.Concat(flags, optionalFlag("--private-network-ip", ipIn(s, "private-network-ip")),
		optionalFlag("--aliases", aliasRanges(s)))
	return s.step("network-interfaces update", interfaceFlags(s, flags...)...)
}
