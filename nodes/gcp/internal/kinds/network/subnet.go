package network

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/nodes/gcp/gcloud"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

var subnetKind = &kind.Kind{
	Name: "subnet", Doc: "A range of addresses in one region of a network.",
	Example: `- kind: subnet
  name: shop-eu
  network: shop
  range: 10.0.0.0/24
  secondary-ranges: {pods: 10.4.0.0/14}
`,
	Notes: []string{
		"Secondary ranges that the recipe does not name, such as those that GKE adds, are left alone.",
		"A subnet for managed proxies is created with the role ACTIVE, of which a network has one per region.",
	},
	Roles: []string{"roles/compute.networkAdmin"},
	API:   kind.ComputeAPI, Command: "compute networks subnets", Collection: "subnetworks", Scope: kind.Regional,
	Merges: []string{"delete"},
	Owner:  kind.Owner{Mark: kind.InDescription},
	Delete: kind.Delete{Data: kind.NoData, Guarded: true},
	Fields: slices.Concat([]kind.Field{
		{Key: "network", Path: "network", Type: kind.RefTo("network"), Change: kind.Fixed, Required: true,
			Relation: kind.On,
			Doc:      "The network that it is in."},
		{Key: "range", Path: "ipCidrRange", Type: kind.CIDR, Change: kind.Live, Required: true,
			WhyNot: rangeOnlyGrows, Mend: expandRange,
			Doc: "Its primary range. It can only grow."},
		{Key: "secondary-ranges", Flag: "secondary-range", Path: "secondaryIpRanges", Type: secondaryRanges,
			Change: kind.Live, Mend: mendSecondaryRanges, Aliases: []kind.Alias{{Name: "secondary-range"}},
			Export: kind.WithoutKeys("gke-"),
			Doc:    "More ranges, by name. Others than these and GKE's are strays; null removes one."},
		{Key: "enable-private-ip-google-access", Path: "privateIpGoogleAccess", Type: kind.Boolean,
			Change: kind.Live, Absent: "false", Reset: kind.ResetTo("false").If(hasNoPrivateCluster),
			Doc: "Lets machines with no external address reach Google's APIs."},
		{Key: "purpose", Path: "purpose", Type: subnetPurpose, Change: kind.Fixed, Absent: "PRIVATE",
			CreateFlags: purposeFlags, InPlace: endMigration,
			Doc: "What it is for."},
		kind.DescriptionField(kind.AtCreate),
	}, kind.Added(flowLogFields...), kind.Added(
		kind.Field{Key: "stack-type", Path: "stackType", Type: kind.OneOf("IPV4_ONLY", "IPV4_IPV6"), Change: kind.Live,
			Group: "ipv6", Absent: "IPV4_ONLY",
			Doc: "Whether it has IPv6 too."},
		kind.Field{Key: "ipv6-access-type", Path: "ipv6AccessType", Type: kind.OneOf("EXTERNAL", "INTERNAL"),
			Change: kind.Live, Group: "ipv6",
			WhyFixed: accessTypeIsSetOnce, UpdateFlags: kind.Restated("stack-type", "ipv6-access-type"),
			Reset: kind.ResetElsewhere,
			Doc:   "Whether the internet can reach its IPv6 range. It is set once."},
		kind.Field{Key: "role", Type: kind.OneOf("ACTIVE"), Doc: "Says what a subnet for managed proxies is anyway."},
	)),
	AlsoReads: []string{"role"},
	Reserved:  []string{"role"},
	Shared:    true,
	Unsaid: []string{
		"privateIpv6GoogleAccess=DISABLE_GOOGLE_ACCESS", "logConfig.metadataFields", "logConfig.filterExpr=true",
		"reservedInternalRange", "role=ACTIVE",
	},
	Locator: kind.Compute{}, Behavior: subnet{},
}

type subnet struct{ kind.Default }

func (subnet) Links(d kind.Declared) kind.Links {
	if d.Text("purpose") != "REGIONAL_MANAGED_PROXY" {
		return kind.Links{}
	}
	return kind.Links{Provides: []string{keys.ProxySubnetName(d.Text("network"), d.Place().Region)}}
}

func (subnet) Validate(d kind.Declared) []kind.Flaw {
	primary := d.Value("range").Prefix()
	if primary.IsValid() && (!primary.Addr().Is4() || primary.Bits() > 29) {
		return []kind.Flaw{{Key: "range",
			Message: "range: a subnet takes an IPv4 range of /29 or larger: write one such as 10.0.0.0/24"}}
	}
	if network := kind.RefersTo(d, "network"); network != nil && network.Text("subnet-mode") == "auto" &&
		d.Name() != network.Name() && primary.Overlaps(autoModeRanges) {
		return []kind.Flaw{{Key: "range", Message: overlapsAutoMode}}
	}
	if d.Text("stack-type") == "IPV4_IPV6" && !d.Has("ipv6-access-type") ||
		d.Has("ipv6-access-type") && !d.Has("stack-type") {
		return []kind.Flaw{{Key: "stack-type",
			Message: "stack-type: IPV4_IPV6 and ipv6-access-type go together: add the other"}}
	}
	return append(kind.SameProject(d, "network"), needsSwitch(d, flowLogKeys[0], flowLogKeys[1:]...)...)
}

func (subnet) Preflight(o kind.Observed, _ kind.Upheaval) kind.Objection {
	items := o.List(kind.Everywhere(o.Stack(), "subnet", o.Project()))
	for _, path := range slices.Sorted(maps.Keys(items)) {
		other := gjson.Parse(items[path])
		taken := kind.One(other.Get("ipCidrRange").Str).Prefix()
		if path != o.Path() && gcloud.ResourcePath(other.Get("network").Str) == o.Text("network") &&
			taken.Overlaps(o.Value("range").Prefix()) {
			return kind.Objection{Reason: "range-overlaps",
				Message: fmt.Sprintf("range: it overlaps %s of %s: choose a range outside that", taken, path)}
		}
	}
	return kind.Objection{}
}

func (s subnet) Create(o kind.Observed) kind.Decision {
	return s.Default.Create(o).Unless(subnetDoesNotFit(o))
}

func (subnet) MadeBy(o kind.Observed) kind.Maker {
	return cmp.Or(keys.MadeByGKE(o, gkeEndpointSubnet), madeByAutoMode(o))
}

var secondaryRanges = func() kind.Type {
	t := kind.MapOf(kind.CheckResourceName, kind.CIDR)
	t.ReadWhole = kind.PairsIn("rangeName", "ipCidrRange")
	return t
}()

var subnetPurpose = kind.Enum(
	map[string]string{"PRIVATE_RFC_1918": "PRIVATE", "INTERNAL_HTTPS_LOAD_BALANCER": "REGIONAL_MANAGED_PROXY"},
	"PRIVATE", "REGIONAL_MANAGED_PROXY", "GLOBAL_MANAGED_PROXY", "PRIVATE_SERVICE_CONNECT", "PRIVATE_NAT",
	"PEER_MIGRATION")

func endMigration(o kind.Observed, c kind.Change) string {
	if c.Live.Text() == "PEER_MIGRATION" && c.Declared.Text() == "PRIVATE" {
		return o.Call("update", "--purpose=PRIVATE").String()
	}
	return ""
}

var gkeEndpointSubnet = regexp.MustCompile(`^gk[e3]-.*-pe-subnet$`)

func forProxies(purpose string) bool { return strings.HasSuffix(purpose, "_MANAGED_PROXY") }

func purposeFlags(_ kind.Observed, purpose kind.Value) []string {
	if forProxies(purpose.Text()) {
		return []string{"--purpose=" + purpose.Text(), "--role=ACTIVE"}
	}
	return []string{"--purpose=" + purpose.Text()}
}

func rangeOnlyGrows(_ kind.Observed, c kind.Change) string {
	if from, to := c.Live.Prefix(), c.Declared.Prefix(); to.Bits() > from.Bits() || !to.Contains(from.Addr()) {
		return "a range can only grow, to one that holds it: declare the live one, or take the subnet down first"
	}
	return ""
}

func expandRange(o kind.Observed, c kind.Change) []kind.Call {
	return []kind.Call{o.Call("expand-ip-range", "--prefix-length="+strconv.Itoa(c.Declared.Prefix().Bits()))}
}

// mendSecondaryRanges removes a range before it adds it anew: GCP changes none in place, and removes none in use.
func mendSecondaryRanges(o kind.Observed, c kind.Change) (calls []kind.Call) {
	gone := slices.Clone(c.Declared.Unset)
	for _, name := range c.Declared.Keys() {
		if _, exists := c.Live.Pairs[name]; exists {
			gone = append(gone, name)
		}
	}
	if len(gone) > 0 {
		calls = append(calls, o.Call("update", "--remove-secondary-ranges="+strings.Join(gone, ",")))
	}
	if len(c.Declared.Pairs) > 0 {
		calls = append(calls, o.Call("update", "--add-secondary-ranges="+kind.JoinPairs(c.Declared.Pairs)))
	}
	return calls
}

// autoModeRanges is where an auto-mode network makes its own subnets.
var autoModeRanges = netip.MustParsePrefix("10.128.0.0/9")

const overlapsAutoMode = "range: it overlaps 10.128.0.0/9, which an auto-mode network keeps for itself: " +
	"choose a range outside that"

func subnetDoesNotFit(o kind.Observed) kind.Objection {
	network := kind.RefersTo(o, "network")
	if network == nil {
		return kind.Objection{}
	}
	if o.Value("range").Prefix().Overlaps(autoModeRanges) && network.Text("subnet-mode") != "custom" &&
		o.Of(network).Get("autoCreateSubnetworks").Bool() {
		return kind.Objection{Reason: "range-overlaps", Message: overlapsAutoMode}
	}
	if !forProxies(o.Text("purpose")) {
		return kind.Objection{}
	}
	for path, item := range o.List(o.Query()) {
		other := gjson.Parse(item)
		purpose, _ := subnetPurpose.FromJSON(other.Get("purpose").Str) // a choice is always read
		if path != o.Path() && o.Stack().Of("subnet", path) != nil &&
			o.Stack().Of("subnet", path).Place().Region == o.Place().Region &&
			purpose == o.Text("purpose") && other.Get("role").Str == "ACTIVE" &&
			gcloud.ResourcePath(other.Get("network").Str) == network.Path() {
			return kind.Objection{Reason: "proxy-subnet-exists", Message: fmt.Sprintf(
				"%s is the network's ACTIVE proxy subnet in this region, and there can be one: declare that one, "+
					"or delete it", path)}
		}
	}
	return kind.Objection{}
}

func madeByAutoMode(o kind.Observed) kind.Maker {
	network := o.Stack().Of("network", o.Live("network").Text())
	if network != nil && o.Live("range").Prefix().Overlaps(autoModeRanges) &&
		strings.HasPrefix(o.Name(), network.Name()) &&
		o.Of(network).Get("autoCreateSubnetworks").Bool() {
		return kind.Maker{Name: "an auto-mode network", Answers: true}
	}
	return kind.Maker{}
}

func accessTypeIsSetOnce(_ kind.Observed, c kind.Change) string {
	if c.Live.Empty() {
		return ""
	}
	return "a subnet keeps the sort of IPv6 range that it first got"
}

// hasNoPrivateCluster keeps exact from turning off the Private Google Access that GKE turns on for private nodes.
func hasNoPrivateCluster(o kind.Observed) bool {
	const private = "enable-private-nodes"
	if o.Live(keys.GoogleAccess).Text() != "true" {
		return true
	}
	clusters, blank := o.Stack().All("cluster"), o.Stack().At("cluster", o.Place(), "")
	// GKE's API may well be off.
	for key := range o.Peek(kind.Everywhere(o.Stack(), "cluster", o.Project())).Items {
		clusters = append(clusters, blank.Kind().Locator.NodeOf(blank, key))
	}
	return !slices.ContainsFunc(clusters, func(d kind.Declared) bool {
		if d.Place().Region != o.Place().Region || d.InRecipe() && o.Of(d).LeavesOut(private) {
			return false
		}
		cluster := o.Of(d)
		return cluster.Exists() && cluster.Live("subnetwork").Text() == o.Path() &&
			kind.Expected(cluster, private).Text() != "false"
	})
}
