package network

import (
	"fmt"

	"salmon/engine"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

var addressKind = &kind.Kind{
	Name: "address", Doc: "A reserved IP address or, if global, also a range.",
	Example: "- kind: address\n  name: shop-web\n",
	Notes: []string{
		"A released external address may never be had again, so prune deletes an address only when it is named.",
		"Give a VPC_PEERING range its address. GCP otherwise picks any free one, which may be what a subnet or " +
			"a cluster that does not exist yet declares. needs: [subnet/*] lets the subnets go first."},
	Roles: []string{"roles/compute.networkAdmin"},
	API:   kind.ComputeAPI, Command: "compute addresses", Collection: "addresses", Scope: kind.RegionalOrGlobal,
	Merges: []string{"create", "delete"},
	Owner:  kind.Owner{Mark: kind.InDescription, OnlyIfNamed: "a released IP may never be had again"},
	Delete: kind.Delete{Loses: "the IP", Data: kind.NoData, UsersAt: "users"},
	Fields: append([]kind.Field{
		keys.GlobalField,
		{Key: "subnet", Path: "subnetwork", Type: kind.RefTo("subnet"), Change: kind.Fixed, Reset: kind.ResetTo(),
			Doc: "Makes it an internal address in this subnet."},
		{Key: "address", Flag: "addresses", Path: "address", Type: kind.IPAddress, Change: kind.Fixed,
			Aliases: []kind.Alias{{Name: "addresses"}}, Reset: kind.NotReset,
			Doc: "The IP itself, or where the range starts; else GCP picks one."},
		{Key: "network-tier", Path: "networkTier", Type: keys.NetworkTier, Change: kind.Fixed, Absent: "PREMIUM",
			Doc: "The tier of an external address."},
		{Key: "purpose", Path: "purpose", Change: kind.Fixed,
			Type: kind.OneOf("VPC_PEERING", "PRIVATE_SERVICE_CONNECT", "GCE_ENDPOINT", "SHARED_LOADBALANCER_VIP",
				"IPSEC_INTERCONNECT", "DNS_RESOLVER", "NAT_AUTO", "SERVERLESS"),
			Export: exportPurpose,
			Reset:  kind.ResetTo(),
			Doc:    "What an internal address is for. A global one takes VPC_PEERING or PRIVATE_SERVICE_CONNECT."},
		{Key: "prefix-length", Path: "prefixLength", Type: kind.Number(8, 30), Change: kind.Fixed,
			Export: onlyOfARange,
			Reset:  kind.ResetElsewhere,
			Doc:    "The size of a range, as for VPC_PEERING."},
		{Key: "network", Path: "network", Type: kind.RefTo("network"), Change: kind.Fixed, Reset: kind.ResetElsewhere,
			Doc: "The network of a global internal address."},
		kind.DescriptionField(kind.AtCreate),
	}, kind.Added(
		kind.Field{Key: "ip-version", Path: "ipVersion", Type: kind.OneOf("IPV4", "IPV6"), Change: kind.Fixed,
			Absent: "IPV4", CreateFlags: versionFlags, Reset: kind.ResetTo("IPV4").Unless("address"),
			Doc: "The sort of IP. A regional IPv6 address takes its range from subnet."},
		kind.Field{Key: "endpoint-type", Path: "ipv6EndpointType", Type: kind.OneOf("VM", "NETLB"), Change: kind.Fixed,
			Reset: kind.ResetElsewhere,
			Doc:   "What a regional external IPv6 address is for."},
	)...),
	Outputs:   []kind.Output{{Name: "ip", Path: "address", Doc: "The IP."}},
	AlsoReads: []string{"status"},
	Unsaid: []string{
		"labels",
	},
	Locator: kind.Compute{}, Behavior: address{},
}

type address struct{ kind.Default }

func (address) Validate(d kind.Declared) []kind.Flaw {
	switch isGlobal := d.Place().Region == ""; {
	case isGlobal && d.Has("subnet"):
		return []kind.Flaw{{Key: "subnet", Message: "a global address is in no subnet: remove subnet, or global"}}
	case !isGlobal && isRegionalRange(d.Text("purpose")):
	case !isGlobal && (d.Has("network") || d.Has("prefix-length")):
		return []kind.Flaw{{Key: "network",
			Message: "network and prefix-length are for a global address: add global: true, " +
				"or use subnet for an internal one"}}
	case isGlobal && d.Has("purpose") != d.Has("network"):
		return []kind.Flaw{{Key: "purpose",
			Message: "a global internal address takes both purpose and network: add the other"}}
	case (d.Text("purpose") == "VPC_PEERING") != d.Has("prefix-length"):
		return []kind.Flaw{{Key: "purpose",
			Message: "purpose: VPC_PEERING and prefix-length go together: add the other"}}
	}
	return keys.CheckSubnet(d)
}

func (address) Links(d kind.Declared) kind.Links {
	return kind.Links{Provides: []string{keys.IPName(d.Place(), d.Text("address"))}}
}

func (address) State(o kind.Observed) kind.State {
	return kind.StateBy(o, "status", []string{"RESERVED", "IN_USE"}, []string{"RESERVING"})
}

func (a address) Create(o kind.Observed) kind.Decision {
	return a.Default.Create(o).Unless(kind.CannotBeAskedFor(o, "purpose", "DNS_RESOLVER", "NAT_AUTO", "SERVERLESS"))
}

func (address) Preflight(o kind.Observed, _ kind.Upheaval) kind.Objection {
	c := keys.ClaimedIP(o, "address")
	if subnet := keys.Subnetwork(o); subnet != nil {
		return c.NotFreeIn(o, o.Of(subnet))
	}
	if c.IP.IsValid() && !o.Has("purpose") && keys.HolderOf(o, "accessConfigs.0.natIP", c.IP, "") == "" {
		return c.Objection(
			fmt.Sprintf("GCP reserves a given external IP only while an instance of the project has it, "+
				"and none has %s: remove address, and take the IP that it gives", c.IP))
	}
	return kind.Objection{}
}

func (address) MadeBy(o kind.Observed) kind.Maker {
	switch purpose := o.Get("purpose").Str; {
	case purpose == "NAT_AUTO":
		return kind.Maker{Name: "Cloud NAT"}
	case purpose == "SERVERLESS" && o.Claim().Owner == "":
		return kind.Maker{Name: "Cloud Run"}
	}
	return keys.MadeByGKE(o, keys.GKEEndpointName)
}

func (address) Status(o kind.Observed) kind.Status {
	return kind.Status{Status: engine.Status{State: o.Get("status").Str}}
}

func isRegionalRange(purpose string) bool {
	return purpose == "IPSEC_INTERCONNECT" || purpose == "SERVERLESS"
}

// onlyOfARange leaves out the length that GCP gives every IPv6 address.
func onlyOfARange(o kind.Observed, length kind.Value) kind.Value {
	if purpose := o.Live("purpose").Text(); purpose != "VPC_PEERING" && !isRegionalRange(purpose) {
		return kind.Value{}
	}
	return length
}

func exportPurpose(_ kind.Observed, purpose kind.Value) kind.Value {
	if purpose.Text() == "GCE_ENDPOINT" { // GCP's word for an ordinary internal address
		return kind.Value{}
	}
	return purpose
}

// versionFlags leaves the version out beside an IP, since gcloud takes only one of them.
func versionFlags(o kind.Observed, version kind.Value) []string {
	if o.Has("address") {
		return nil
	}
	return []string{"--ip-version=" + version.Text()}
}
