package lb

import (
	"cmp"
	"slices"
	"strings"

	"salmon/internal/decl"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
	"salmon/nodes/gcp/internal/kinds"
)

var httpsProxyKind = kinds.MustLoad("target-https-proxy", kind.Kind{
	Fields: []kind.Field{
		{Key: "ssl-certificates", Check: leavesNoCertificate},
		{Key: "certificate-map", Check: leavesNoCertificate},
		{Key: "ssl-policy", Flags: sslPolicyFlags, UpdateFlags: updateSSLPolicy},
	},
	Rules:    []kind.Rule{validateHTTPSProxy},
	Behavior: httpsProxy{},
})

type httpsProxy struct{ kind.Default }

func validateHTTPSProxy(d kind.Values) []kind.FieldError {
	if d.Value("ssl-certificates").Empty() && cmp.Or(d.Value("certificate-map").Text(), kind.None) == kind.None &&
		!d.Value("ssl-certificates").Waits() && !d.Value("certificate-map").Waits() &&
		!d.Options().PassesAny("--certificate", "--ssl-certificates", "--server-tls-policy") {
		return kind.Invalid("url-map", "it has no certificate: add ssl-certificates or certificate-map")
	}
	return nil
}

// Update sets a new map before it touches the certificates, and clears an old one after.
func (httpsProxy) Update(o kind.Observed, all kind.Changes) kind.Decision {
	first, last := all.OfKeys("certificate-map"), all.Without("certificate-map")
	if o.Value("certificate-map").Text() == kind.None {
		first, last = last, first
	}
	return kind.Update(all, append(kind.UpdateCalls(o, first), kind.UpdateCalls(o, last)...)...)
}

func sslPolicyFlags(o kind.Observed, v kind.Value) []string {
	if v.Text() == kind.None {
		return nil
	}
	beside := strings.TrimSuffix(o.Path(), o.Kind().Path.Collection+"/"+o.Name())
	return []string{"--ssl-policy=" + keys.URLs(beside+"sslPolicies/"+v.Text())}
}

func updateSSLPolicy(o kind.Observed, c kind.Change) []string {
	if c.Declared.Text() == kind.None {
		return []string{"--clear-ssl-policy"}
	}
	return sslPolicyFlags(o, c.Declared)
}

func leavesNoCertificate(o kind.Observed, _ kind.Change) kind.Obstacle {
	served := func(value func(string) kind.Value) bool {
		return cmp.Or(value("certificate-map").Text(), kind.None) != kind.None ||
			slices.ContainsFunc(value("ssl-certificates").Items, func(path string) bool { return serves(o, path) })
	}
	if kind.Permitted(o, decl.Replace) || !served(o.Live) ||
		served(func(key string) kind.Value { return kind.Expected(o, key) }) {
		return kind.Obstacle{}
	}
	return kind.Obstacle{
		Forbid: "that leaves it with no certificate that is ACTIVE: list the old one too until a new one is or, " +
			"to accept the gap, " + kind.HowToPermit(decl.Replace)}
}
