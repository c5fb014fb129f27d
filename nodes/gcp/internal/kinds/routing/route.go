package routing

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

var routeKind = &kind.Kind{
	Name: "route", Doc: "A static route of a network.",
	Example: `- kind: route
  name: shop-out
  network: shop
  destination-range: 0.0.0.0/0
  next-hop-instance: gateway
  priority: 800
`,
	Notes: []string{
		"A replacement deletes it first. To change a route with no gap, add another and prune the old one.",
	},
	Roles: roles,
	API:   kind.ComputeAPI, Command: "compute routes", Collection: "routes", Scope: kind.Global,
	Merges: []string{"delete"},
	Owner:  kind.Owner{Mark: kind.InDescription},
	Delete: kind.Delete{Data: kind.NoData},
	Fields: []kind.Field{
		{Key: "network", Path: "network", Type: kind.RefTo("network"), Change: kind.Fixed, Required: true,
			Relation: kind.On,
			Doc:      "The network that it is in."},
		{Key: "destination-range", Path: "destRange", Type: kind.CIDR, Change: kind.Fixed, Required: true,
			Doc: "The packets that it is for."},
		{Key: "next-hop-gateway", Path: "nextHopGateway", Type: gateway, Change: kind.Fixed,
			Reset: kind.ResetElsewhere,
			Doc:   "Sends them to the internet."},
		{Key: "next-hop-address", Path: "nextHopIp", Type: kind.IPAddress, Change: kind.Fixed,
			Reset:  kind.ResetElsewhere,
			Export: unlessAnotherHop,
			Doc:    "Sends them to the instance that has this internal IP."},
		{Key: "next-hop-instance", Path: "nextHopInstance", Type: kind.RefTo("instance"), Change: kind.Fixed,
			Loose: true, Relation: kind.InFront, CreateFlags: hopFlag("--next-hop-instance"),
			Reset: kind.ResetElsewhere,
			Doc:   "Sends them to an instance, which needs can-ip-forward."},
		{Key: "next-hop-ilb", Path: "nextHopIlb", Type: ruleOrIP, Change: kind.Fixed,
			CreateFlags: hopFlag("--next-hop-ilb"),
			Reset:       kind.ResetElsewhere,
			Doc:         "Sends them to an internal passthrough load balancer."},
		{Key: "priority", Path: "priority", Type: kind.Number(0, math.MaxUint16), Change: kind.Fixed,
			Absent: "1000",
			Doc:    "Among equally narrow routes, the lowest wins."},
		{Key: "tags", Path: "tags", Type: kind.SetOf(kind.ResourceName), Change: kind.Fixed, Implied: true,
			Doc: "Limits it to the instances with one of these tags."},
		kind.DescriptionField(kind.AtCreate),
	},
	AlsoReads: []string{"nextHopNetwork", "nextHopPeering", "nextHopHub"},
	Unsaid:    []string{"nextHopVpnTunnel"},
	Locator:   kind.Compute{}, Behavior: route{},
}

var hopKeys = []string{"next-hop-gateway", "next-hop-address", "next-hop-instance", "next-hop-ilb"}

var gateway = func() kind.Type {
	t := kind.OneOf("default-internet-gateway")
	t.FromJSON = func(link string) (string, error) { return kind.BaseName(link), nil }
	return t
}()

var ruleOrIP = func() kind.Type {
	t, rule := kind.RefTo("forwarding-rule"), kind.RefTo("forwarding-rule")
	t.Name = "forwarding-rule or IP"
	t.Parse = func(d kind.Declared, text string) (string, error) {
		if ip, err := kind.ParseIP(text); err == nil {
			return ip, nil
		}
		// Such a rule is regional, though a route is not.
		if named := d.Stack().Named("forwarding-rule", text); len(named) == 1 {
			return named[0].Path(), nil
		}
		path, err := rule.Parse(d, text)
		if err == nil && !strings.Contains(path, "/regions/") {
			err = fmt.Errorf("it is not clear where %q is: write regions/REGION/forwardingRules/NAME, or its IP", text)
		}
		return path, err
	}
	t.FromJSON = func(text string) (string, error) {
		if ip, err := kind.ParseIP(text); err == nil {
			return ip, nil
		}
		return rule.FromJSON(text)
	}
	return t
}()

func hopFlag(flag string) func(kind.Observed, kind.Value) []string {
	return func(_ kind.Observed, v kind.Value) []string {
		if strings.Contains(v.Text(), "/") {
			return []string{flag + "=" + keys.URLs(v.Text())}
		}
		return []string{flag + "=" + v.Text()}
	}
}

// unlessAnotherHop leaves out an IP that GCP has filled in beside the hop that was asked for.
func unlessAnotherHop(o kind.Observed, ip kind.Value) kind.Value {
	if o.Get("nextHopIlb").Exists() || o.Get("nextHopInstance").Exists() {
		return kind.Value{}
	}
	return ip
}

type route struct{ kind.Default }

func (route) Validate(d kind.Declared) []kind.Flaw {
	if !slices.ContainsFunc(hopKeys, d.Has) && len(d.ExtraArgs()) == 0 {
		return []kind.Flaw{{Key: "name", Message: "it has no next hop: add one of " + strings.Join(hopKeys, ", ")}}
	}
	return append(kind.Exclusive(d, hopKeys...), kind.SameProject(d, "network")...)
}

// Links keeps a way out for the machines that stay, as a NAT does.
func (route) Links(d kind.Declared) kind.Links {
	return kind.Links{Serves: func(other kind.Declared) bool { return keys.MayBeOn(other, d.Text("network")) }}
}

var gkeRouteName = regexp.MustCompile(`^gke-`)

func (route) MadeBy(o kind.Observed) kind.Maker {
	if o.Get("nextHopNetwork").Exists() || o.Get("nextHopPeering").Exists() || o.Get("nextHopHub").Exists() ||
		strings.HasPrefix(o.Name(), "default-route-") && o.Claim().Owner == "" {
		return kind.Maker{Name: "its network", Answers: true}
	}
	return keys.MadeByGKE(o, gkeRouteName)
}
