package routing

import (
	"fmt"
	"slices"
	"strings"

	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
	"salmon/nodes/gcp/internal/kinds"
)

var routeKind = kinds.MustLoad("route", kind.Kind{
	Fields: []kind.Field{
		{Key: "next-hop-gateway", Type: gateway},
		{Key: "next-hop-address", Export: unlessAnotherHop},
		{Key: "next-hop-instance", Flags: hopFlag("--next-hop-instance")},
		{Key: "next-hop-ilb", Type: ruleOrIP, Flags: hopFlag("--next-hop-ilb")},
	},
	Rules:    []kind.Rule{validateRoute},
	Behavior: route{},
})

var hopKeys = []string{"next-hop-gateway", "next-hop-address", "next-hop-instance", "next-hop-ilb"}

var gateway = func() kind.Type {
	t := kind.OneOf("default-internet-gateway")
	return t.ReadBy(func(link string) (string, error) { return kind.BaseName(link), nil })
}()

var ruleOrIP = func() kind.Type {
	t, rule := kind.RefTo("forwarding-rule"), kind.RefTo("forwarding-rule")
	t.Name = "forwarding-rule or IP"
	t = t.ParsedBy(func(d kind.Declared, text string) (string, error) {
		if ip, err := kind.ParseIP(text); err == nil {
			return ip, nil
		}
		// Such a rule is regional, though a route is not.
		if named := d.Stack().Named("forwarding-rule", text); len(named) == 1 {
			return named[0].Path(), nil
		}
		path, err := rule.ParseText(d, text)
		if err == nil && !strings.Contains(path, "/regions/") {
			err = fmt.Errorf("it is not clear where %q is: write regions/REGION/forwardingRules/NAME, or its IP", text)
		}
		return path, err
	})
	return t.ReadBy(func(text string) (string, error) {
		if ip, err := kind.ParseIP(text); err == nil {
			return ip, nil
		}
		return rule.ReadText(text)
	})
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

func validateRoute(d kind.Values) []kind.FieldError {
	if !slices.ContainsFunc(hopKeys, d.Has) && !d.Options().PassesAny("--next-hop") {
		return kind.Invalid("name", "it has no next hop: add one of "+strings.Join(hopKeys, ", "))
	}
	return nil
}

// Links keeps the route while machines on its network may need it, as for a NAT.
func (route) Links(d kind.Declared) kind.Links {
	return kind.Links{Serves: func(other kind.Declared) bool { return keys.MayBeOn(other, d.Value("network").Text()) }}
}
