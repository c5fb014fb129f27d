package gcp

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"
)

var network = kind{
	name: "network", doc: "A VPC network.",
	example: "- kind: network\n  name: shop\n",
	roles:   []string{"roles/compute.networkAdmin"},
	api:     computeAPI, command: "compute networks", collection: "networks", scope: global,
	mark: inDescription, merges: []string{"delete"},
	fields: []field{
		{key: "subnet-mode", path: "autoCreateSubnetworks", value: oneOf("custom", "auto", "legacy"), change: live, initial: "custom",
			read: readSubnetMode, whyFixed: whySubnetModeIsFixed, call: "mode",
			updateFlags: func(*situation, change) []string { return []string{"--switch-to-custom-subnet-mode"} },
			doc:         "Whether GCP makes a subnet in every region. Only auto changes to custom, for good, and its subnets stay: declare or delete them before a down."},
		{key: "mtu", path: "mtu", value: number(1300, 8896), change: fixed, absent: "1460",
			whyFixed: byHand("gcloud compute networks update --mtu does, once every instance on it is stopped"), doc: "The largest packet, in bytes."},
		{key: "bgp-routing-mode", path: "routingConfig.routingMode", value: oneOf("regional", "global"), change: live, absent: "regional",
			doc: "How far routes learned by BGP reach."},
		descriptionField(atCreate),
	},
	alsoReads:     []string{"subnetworks"},
	reserved:      []string{"range"},
	whyNotCreate:  cannotBeAskedFor("subnet-mode", "legacy"),
	whyNotDelete:  holdsForeignSubnets,
	whyNotReplace: networkInUse,
}

func readSubnetMode(s *situation) (value, error) {
	switch s.live.Get("autoCreateSubnetworks").Type {
	case gjson.True:
		return one("auto"), nil
	case gjson.False:
		return one("custom"), nil
	case gjson.Null:
		return one("legacy"), nil
	default:
		return value{}, errors.New("it is neither true nor false")
	}
}

func whySubnetModeIsFixed(s *situation, c change) string {
	switch {
	case c.declared.text() != "custom":
		return "a network's mode changes only to custom"
	case c.live.text() == "legacy":
		return byHand("gcloud compute networks update --switch-to-custom-subnet-mode does, within one region")(s, c)
	}
	return ""
}

// customSubnets leaves out those that an auto-mode network made, which have its name and go with it.
func customSubnets(s *situation) []string {
	auto := s.liveValue("subnet-mode").text() == "auto"
	return slices.DeleteFunc(s.linksIn("subnetworks"), func(path string) bool { return auto && baseName(path) == s.name })
}

func holdsForeignSubnets(s *situation) objection {
	if others := s.undeclared(customSubnets(s)); len(others) > 0 {
		return objection{"has-children", fmt.Sprintf(
			"it holds %s, which the recipe does not declare: delete that first, with salmon prune if the stack made it", someOf(others))}
	}
	return objection{}
}

func networkInUse(s *situation) objection {
	return inUseBy(slices.Concat(customSubnets(s), s.usersAmong("firewall-rule", "network"),
		s.usersAmong("router", "network"), s.usersAmong("instance", "networkInterfaces.#.network")))
}
