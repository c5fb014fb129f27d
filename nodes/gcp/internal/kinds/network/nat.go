package network

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/internal/decl"
	"salmon/nodes"
	"salmon/nodes/gcp/gcloud"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

var natKind = &kind.Kind{
	Name: "nat", Doc: "A way out to the internet for machines with no external address. It is where its router is.",
	Example: `- kind: nat
  name: shop
  router: shop
`,
	Notes: []string{"It belongs to the stack that owns its router. It is created with automatic IPs, " +
		"for all subnets, unless declared otherwise."},
	Roles: []string{"roles/compute.networkAdmin"},
	API:   kind.ComputeAPI, Command: "compute routers nats", Collection: "nats", Scope: kind.OfParent,
	Parent: "router",
	Owner:  kind.Owner{Parent: true, OnlyIfNamed: kind.MayBeByHand},
	Delete: kind.Delete{Data: kind.NoData},
	Fields: append([]kind.Field{
		{Key: "router", Type: kind.RefTo("router"), Change: kind.Fixed, Required: true,
			Doc: "The router that it lives in."},
		{Key: "nat-external-ip-pool", Path: "natIps", Type: kind.SetOf(kind.RefTo("address")), Change: kind.Live,
			CreateFlags: kind.NoFlags,
			UpdateFlags: func(o kind.Observed, _ kind.Change) []string { return []string{natIPsFlag(o)} },
			Aliases:     []kind.Alias{{Name: "auto-allocate-nat-external-ips", Convert: kind.WhenTrue(nodes.List())}},
			Reset:       kind.ResetTo(),
			Doc:         "The addresses that traffic leaves from; [] for automatic ones."},
		{Key: "subnets", Path: "subnetworks.#.name", Type: kind.SetOf(kind.RefTo("subnet")), Change: kind.Live,
			Read: readNATSubnets, CreateFlags: kind.NoFlags,
			UpdateFlags: func(o kind.Observed, _ kind.Change) []string { return []string{natSubnetsFlag(o)} },
			Aliases: []kind.Alias{
				{Name: "nat-custom-subnet-ip-ranges", Convert: wholeSubnets},
				{Name: "nat-all-subnet-ip-ranges", Convert: kind.WhenTrue(nodes.List())},
			},
			Reset: kind.ResetTo(),
			Doc:   "The subnets that it serves, with all their ranges; [] for every subnet in its region."},
	}, kind.Added(
		kind.Field{Key: "min-ports-per-vm", Path: "minPortsPerVm", Type: kind.Number(2, 57344), Change: kind.Live,
			Reset: kind.ResetTo(), UpdateFlags: portsFlags,
			Doc: "The fewest ports that each machine gets."},
		kind.Field{Key: "max-ports-per-vm", Path: "maxPortsPerVm", Type: kind.Number(64, 65536), Change: kind.Live,
			Export: onlyIf(dynamicPorts),
			Reset:  kind.ResetTo(), UpdateFlags: portsFlags,
			Doc: "The most that it may get, with dynamic allocation."},
		kind.Field{Key: dynamicPorts, Path: "enableDynamicPortAllocation", Type: kind.Boolean, Change: kind.Live,
			Absent: "false",
			Doc:    "Gives busy machines more ports. Turning it off drops connections."},
		kind.Field{Key: "enable-endpoint-independent-mapping", Path: "enableEndpointIndependentMapping",
			Type: kind.Boolean, Change: kind.Live, Absent: "false",
			Doc: "Gives a machine's port the same outer port for every destination."},
		kind.Field{Key: "enable-logging", Path: "logConfig.enable", Type: kind.Boolean, Change: kind.Live,
			Absent: "false", Doc: "Logs translations and errors."},
		kind.Field{Key: "log-filter", Path: "logConfig.filter",
			Type: kind.OneOf("ALL", "ERRORS_ONLY", "TRANSLATIONS_ONLY"), Change: kind.Live, Absent: "ALL",
			Export: onlyIf("enable-logging"), Doc: "Which of those are logged."},
	)...),
	Reserved: []string{"nat-primary-subnet-ip-ranges"},
	Rejected: map[string]string{
		"nat-primary-subnet-ip-ranges": "a nat serves whole subnets, with their secondary ranges: remove it",
	},
	AlsoReads: []string{"sourceSubnetworkIpRangesToNat"},
	Unsaid: []string{
		"rules", "drainNatIps", "type=PUBLIC", "udpIdleTimeoutSec=30", "icmpIdleTimeoutSec=30",
		"tcpEstablishedIdleTimeoutSec=1200", "tcpTransitoryIdleTimeoutSec=30", "tcpTimeWaitTimeoutSec=120",
		"autoNetworkTier=PREMIUM",
	},
	Locator: kind.Nested{At: "nats", ParentFlag: "--router"}, Behavior: nat{},
}

const dynamicPorts = "enable-dynamic-port-allocation"

type nat struct{ kind.Default }

func (nat) Validate(d kind.Declared) []kind.Flaw {
	return slices.Concat(needsSwitch(d, dynamicPorts, "max-ports-per-vm"),
		needsSwitch(d, "enable-logging", "log-filter"),
		kind.AtMostOneTrue(d, dynamicPorts, "enable-endpoint-independent-mapping"))
}

func (nat) Links(d kind.Declared) kind.Links {
	return kind.Links{Lock: routerLock(d.Parent()), Serves: func(other kind.Declared) bool {
		subnets, in := d.Value("subnets"), keys.Subnetwork(other)
		return other.Place().Region == d.Place().Region &&
			(!d.Parent().InRecipe() || keys.MayBeOn(other, d.Parent().Text("network"))) &&
			(subnets.Empty() || in == nil || kind.Includes(nil, subnets, kind.One(in.Path())))
	}}
}

func (nat) Create(o kind.Observed) kind.Decision {
	return kind.Do(o.CreateCall("create", natIPsFlag(o), natSubnetsFlag(o)))
}

// readNATSubnets tells a subnet that is served in part, as without its pods' range, from one that is served whole.
func readNATSubnets(o kind.Observed) (kind.Value, error) {
	if o.Get("sourceSubnetworkIpRangesToNat").Str == "ALL_SUBNETWORKS_ALL_PRIMARY_IP_RANGES" {
		return kind.One("(only primary ranges)"), nil
	}
	if !o.Get("subnetworks").Exists() {
		return kind.Value{}, nil
	}
	items, err := kind.ReadEach(o.Get("subnetworks"), func(subnet gjson.Result) (string, error) {
		path := gcloud.ResourcePath(subnet.Get("name").Str)
		if ranges := subnet.Get("sourceIpRangesToNat"); ranges.Exists() &&
			!ranges.Get(`#(=="ALL_IP_RANGES")`).Exists() {
			path += " (in part)"
		}
		return path, nil
	})
	return kind.Set(items...), err
}

func portsFlags(o kind.Observed, c kind.Change) []string {
	if c.Declared.Empty() {
		return []string{"--clear-" + c.Field.Key}
	}
	return c.Field.Flags(o, c.Declared)
}

func natIPsFlag(o kind.Observed) string {
	if f := o.Kind().Field("nat-external-ip-pool"); !o.Value(f.Key).Empty() {
		return f.Flags(o, o.Value(f.Key))[0]
	}
	return "--auto-allocate-nat-external-ips"
}

func natSubnetsFlag(o kind.Observed) string {
	if f := o.Kind().Field("subnets"); !o.Value(f.Key).Empty() {
		return "--nat-custom-subnet-ip-ranges=" + strings.Join(f.Type.Shown(o, o.Value(f.Key)), ":ALL,") + ":ALL"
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
