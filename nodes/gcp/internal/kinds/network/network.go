package network

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"salmon/nodes/gcp/internal/kind"
)

var networkKind = &kind.Kind{
	Name: "network", Doc: "A VPC network.",
	Example: "- kind: network\n  name: shop\n",
	Roles:   []string{"roles/compute.networkAdmin"},
	API:     kind.ComputeAPI, Command: "compute networks", Collection: "networks", Scope: kind.Global,
	Merges: []string{"delete"},
	Owner:  kind.Owner{Mark: kind.InDescription},
	Delete: kind.Delete{Data: kind.NoData, Guarded: true},
	Fields: []kind.Field{
		{Key: "subnet-mode", Path: "autoCreateSubnetworks", Type: kind.OneOf("custom", "auto", "legacy"),
			Change: kind.Live, Initial: "custom", Read: readSubnetMode, WhyFixed: whySubnetModeIsFixed,
			InPlace: convertLegacy,
			Group:   "mode",
			UpdateFlags: func(kind.Observed, kind.Change) []string {
				return []string{"--switch-to-custom-subnet-mode"}
			},
			Doc: "Whether GCP makes a subnet in every region. Only auto changes to custom, for good, " +
				"and its subnets stay: declare or delete them before a down."},
		{Key: "mtu", Path: "mtu", Type: kind.Number(1300, 8896), Change: kind.Fixed, Absent: "1460",
			InPlace: func(o kind.Observed, c kind.Change) string {
				return o.Call("update", "--mtu="+c.Declared.Text()).String() +
					", once every instance on it is stopped"
			},
			Doc: "The largest packet, in bytes. The network is never replaced for this alone."},
		{Key: "bgp-routing-mode", Path: "routingConfig.routingMode", Type: kind.OneOf("regional", "global"),
			Change: kind.Live, Absent: "regional",
			Doc: "How far routes learned by BGP reach."},
		kind.DescriptionField(kind.AtCreate),
	},
	AlsoReads: []string{"peerings", "subnetworks"},
	Reserved:  []string{"range"},
	Shared:    true,
	Unsaid: []string{
		"enableUlaInternalIpv6", "networkFirewallPolicyEnforcementOrder=AFTER_CLASSIC_FIREWALL",
		"routingConfig.bgpBestPathSelectionMode=LEGACY", "networkProfile",
	},
	Locator: kind.Compute{}, Behavior: network{},
}

type network struct{ kind.Default }

func (n network) Create(o kind.Observed) kind.Decision {
	return n.Default.Create(o).Unless(kind.CannotBeAskedFor(o, "subnet-mode", "legacy"))
}

func (n network) Delete(o kind.Observed, purpose kind.Purpose) kind.Decision {
	return n.Default.Delete(o, purpose).Unless(holdsForeignSubnets(o))
}

func readSubnetMode(o kind.Observed) (kind.Value, error) {
	switch o.Get("autoCreateSubnetworks").Type {
	case gjson.True:
		return kind.One("auto"), nil
	case gjson.False:
		return kind.One("custom"), nil
	case gjson.Null:
		return kind.One("legacy"), nil
	default:
		return kind.Value{}, errors.New("it is neither true nor false")
	}
}

func whySubnetModeIsFixed(_ kind.Observed, c kind.Change) string {
	if c.Declared.Text() != "custom" || c.Live.Text() == "legacy" {
		return "a network's mode changes only from auto to custom"
	}
	return ""
}

func convertLegacy(o kind.Observed, c kind.Change) string {
	if c.Declared.Text() != "custom" {
		return ""
	}
	return o.Call("update", "--switch-to-custom-subnet-mode").String() + ", if it is used in one region only"
}

// customSubnets leaves out those that an auto-mode network made, which have its name and go with it.
func customSubnets(o kind.Observed) []string {
	auto := o.Live("subnet-mode").Text() == "auto"
	return slices.DeleteFunc(kind.LinksIn(o, "subnetworks"), func(path string) bool {
		return auto && kind.BaseName(path) == o.Name()
	})
}

func holdsForeignSubnets(o kind.Observed) kind.Objection {
	if others := kind.Undeclared(o.Stack(), customSubnets(o)); len(others) > 0 {
		return kind.Objection{Reason: "has-children", Message: fmt.Sprintf(
			"it holds %s, which the recipe does not declare: delete that first, with salmon prune if the stack made it",
			kind.SomeOf(others))}
	}
	return kind.Objection{}
}
