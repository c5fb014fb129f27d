package lb

import (
	"cmp"
	"slices"
	"strings"

	"salmon/internal/decl"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

var urlMapField = byURL(kind.Field{
	Key: "url-map", Path: "urlMap", Type: kind.RefTo("url-map"), Change: kind.Live, Required: true,
	Relation: kind.InFront,
	Doc:      "The map that routes its requests.",
})

var httpProxyKind = &kind.Kind{
	Name: "target-http-proxy", Doc: "What ends a load balancer's HTTP connections. " + globalOrRegional,
	Example: `- kind: target-http-proxy
  name: web
  url-map: web
`,
	Roles: roles,
	API:   kind.ComputeAPI, Command: "compute target-http-proxies", Collection: "targetHttpProxies",
	Scope:   kind.GlobalOrRegional,
	Merges:  []string{"delete"},
	Owner:   kind.Owner{Mark: kind.InDescription},
	Delete:  kind.Delete{Data: kind.NoData, Guarded: true},
	Fields:  []kind.Field{urlMapField, kind.DescriptionField(kind.AtCreate)},
	Outputs: selfLink,
	Unsaid:  []string{"httpKeepAliveTimeoutSec=610", "proxyBind"},
	Locator: kind.Compute{}, Behavior: httpProxy{},
}

type httpProxy struct{ part }

func (httpProxy) Validate(d kind.Declared) []kind.Flaw { return sameScope(d, "url-map") }

var httpsProxyKind = &kind.Kind{
	Name: "target-https-proxy", Doc: "What ends a load balancer's HTTPS connections. " + globalOrRegional,
	Example: `- kind: target-https-proxy
  name: web
  url-map: web
  ssl-certificates: [web]
`,
	Notes: []string{"Dropping its last certificate that is ACTIVE takes may: [replace]."},
	Roles: roles,
	API:   kind.ComputeAPI, Command: "compute target-https-proxies", Collection: "targetHttpsProxies",
	Scope:  kind.GlobalOrRegional,
	Merges: []string{"delete"},
	Owner:  kind.Owner{Mark: kind.InDescription},
	Delete: kind.Delete{Data: kind.NoData, Guarded: true},
	Fields: []kind.Field{
		urlMapField,
		byURL(kind.Field{Key: "ssl-certificates", Path: "sslCertificates", Change: kind.Live,
			Type:        kind.ListOf(kind.RefTo("ssl-certificate")),
			UpdateFlags: urlsOr("--ssl-certificates", "--clear-ssl-certificates"), WhyNot: leavesNoCertificate,
			Reset: kind.ResetTo(),
			Doc:   "Its certificates. The first is for clients that name no host."}),
		{Key: "certificate-map", Path: "certificateMap", Type: nameOrNone("certificate map"), Change: kind.Live,
			Absent: kind.None, Group: "map", CreateFlags: kind.FlagsOrNone("--certificate-map"),
			UpdateFlags: kind.AtUpdate(kind.FlagsOrNone("--certificate-map", "--clear-certificate-map")),
			WhyNot:      leavesNoCertificate,
			Doc:         "A map of Certificate Manager's, which overrules ssl-certificates, or none."},
		{Key: "ssl-policy", Path: "sslPolicy", Type: nameOrNone("SSL policy"), Change: kind.Live,
			Absent: kind.None, CreateFlags: sslPolicyFlags(),
			UpdateFlags: kind.AtUpdate(sslPolicyFlags("--clear-ssl-policy")),
			Doc:         "The policy that limits TLS versions and ciphers, or none."},
		{Key: "quic-override", Path: "quicOverride", Type: kind.OneOf("NONE", "ENABLE", "DISABLE"),
			Change: kind.Live, Absent: "NONE",
			Doc: "Whether it offers HTTP/3. NONE leaves that to Google."},
		kind.DescriptionField(kind.AtCreate),
	},
	Outputs: selfLink,
	Unsaid: []string{
		"httpKeepAliveTimeoutSec=610", "proxyBind", "serverTlsPolicy", "authorizationPolicy",
		"tlsEarlyData=DISABLED",
	},
	Locator: kind.Compute{}, Behavior: httpsProxy{},
}

type httpsProxy struct{ part }

func (httpsProxy) Validate(d kind.Declared) []kind.Flaw {
	if d.Value("ssl-certificates").Empty() && cmp.Or(d.Text("certificate-map"), kind.None) == kind.None &&
		!d.Waits("ssl-certificates") && !d.Waits("certificate-map") && len(d.ExtraArgs()) == 0 {
		return []kind.Flaw{{Key: "url-map", Message: "it has no certificate: add ssl-certificates or certificate-map"}}
	}
	return sameScope(d, "url-map", "ssl-certificates")
}

// Update sets a new map before it touches the certificates, and clears an old one after.
func (httpsProxy) Update(o kind.Observed, all kind.Changes) kind.Decision {
	first, last := all.OfKeys("certificate-map"), all.Without("certificate-map")
	if o.Text("certificate-map") == kind.None {
		first, last = last, first
	}
	return kind.Mend(all, append(kind.UpdateCalls(o, first), kind.UpdateCalls(o, last)...)...)
}

func sslPolicyFlags(ifNone ...string) func(kind.Observed, kind.Value) []string {
	return func(o kind.Observed, v kind.Value) []string {
		if v.Text() == kind.None {
			return ifNone
		}
		beside := strings.TrimSuffix(o.Path(), o.Kind().Collection+"/"+o.Name())
		return []string{"--ssl-policy=" + keys.URLs(beside+"sslPolicies/"+v.Text())}
	}
}

func leavesNoCertificate(o kind.Observed, _ kind.Change) string {
	served := func(value func(string) kind.Value) bool {
		return cmp.Or(value("certificate-map").Text(), kind.None) != kind.None ||
			slices.ContainsFunc(value("ssl-certificates").Items, func(path string) bool { return serves(o, path) })
	}
	if o.Permitted(decl.Replace) || !served(o.Live) ||
		served(func(key string) kind.Value { return kind.Expected(o, key) }) {
		return ""
	}
	return "that leaves it with no certificate that is ACTIVE: list the old one too until a new one is or, " +
		"to accept the gap, " + kind.HowToPermit(decl.Replace)
}
