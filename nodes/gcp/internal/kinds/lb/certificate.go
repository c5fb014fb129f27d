package lb

import (
	"strings"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kind"
)

var certificateKind = &kind.Kind{
	Name: "ssl-certificate", Doc: "A certificate that Google obtains and renews, for a global load balancer.",
	Example: `- kind: ssl-certificate
  name: web
  domains: [www.example.com]
`,
	Notes: []string{
		"It is ok while it is PROVISIONING: it turns ACTIVE only once a proxy has it and DNS leads there.",
		"To change domains with no gap, declare a second certificate and list both on the proxy. " +
			"Drop the old one when the new one is ACTIVE.",
	},
	Roles: roles,
	API:   kind.ComputeAPI, Command: "compute ssl-certificates", Collection: "sslCertificates",
	// A regional proxy can name a regional certificate, though no recipe can declare one.
	Scope:  kind.GlobalOrRegional,
	Merges: []string{"delete"},
	Owner:  kind.Owner{Mark: kind.InDescription},
	Delete: kind.Delete{Loses: "the certificate, and a new one takes a while", Data: kind.NoData, Guarded: true},
	Fields: []kind.Field{
		{Key: "domains", Path: "managed.domains", Type: kind.SetOf(domain), Change: kind.Fixed, Required: true,
			WhyFixed: func(kind.Observed, kind.Change) string {
				return "a certificate's domains cannot change, and a second certificate on the proxy leaves no gap"
			},
			Doc: "The names that it is for. No wildcards."},
		kind.DescriptionField(kind.AtCreate),
	},
	Outputs:   selfLink,
	AlsoReads: []string{"type"},
	Rejected:  map[string]string{"certificate": onlyManaged, "private-key": onlyManaged},
	Reserved:  []string{"certificate", "private-key"},
	Locator:   kind.Compute{}, Behavior: certificate{},
}

const onlyManaged = "only Google-managed certificates can be declared: " +
	"upload your own with gcloud, and name it on the proxy"

var checkDomain = kind.CheckBy("domain", `([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?\.)+[a-z][-a-z0-9]{0,62}`,
	"write one such as www.example.com, with no wildcard")

var domain = kind.Normalised("domain", func(text string) (string, error) {
	text = strings.TrimSuffix(strings.ToLower(text), ".")
	return text, checkDomain(text)
})

type certificate struct{ part }

func (certificate) Validate(d kind.Declared) []kind.Flaw {
	switch count := len(d.Value("domains").Items); {
	case d.Place().Region != "":
		return []kind.Flaw{{Key: "region", Message: "a managed certificate is global: remove region"}}
	case count > 100 || count == 0 && !d.Waits("domains"):
		return []kind.Flaw{{Key: "domains", Message: "domains: a certificate has from 1 to 100"}}
	}
	return nil
}

func (certificate) State(o kind.Observed) kind.State {
	switch status := o.Get("managed.status").Str; {
	case o.Get("type").Str != "MANAGED":
		return kind.State{Verdict: engine.Refused, Reason: "self-managed",
			Message: "it was uploaded, and only a managed one can be declared: use another name"}
	case status == "PROVISIONING":
		return kind.State{Verdict: engine.OK, Reason: "provisioning",
			Message: "it is PROVISIONING, and serves nothing until its domains lead to a proxy that has it"}
	case status == "PROVISIONING_FAILED" || status == "RENEWAL_FAILED":
		return kind.State{Verdict: engine.OK, Reason: "provisioning",
			Message: "it is " + status + ", and Google goes on trying: see that its domains lead to its proxy"}
	case status == "PROVISIONING_FAILED_PERMANENTLY":
		return kind.State{Verdict: engine.Refused, Reason: "provisioning-failed", Dead: true,
			Message: "Google has given up on it, since its domains do not lead to its proxy"}
	}
	return kind.StateBy(o, "managed.status", []string{"ACTIVE", ""}, nil)
}

func (certificate) Status(o kind.Observed) kind.Status {
	return kind.Status{Status: engine.Status{State: o.Get("managed.status").Str}}
}

// serves reports whether a certificate can be presented to clients now.
func serves(o kind.Observed, path string) bool {
	declared := o.Stack().Of("ssl-certificate", path)
	if declared == nil {
		return true // one of Certificate Manager's
	}
	found := o.Of(declared)
	status := found.Get("managed.status").Str
	return found.Exists() && (found.Get("type").Str != "MANAGED" || status == "ACTIVE" || status == "RENEWAL_FAILED")
}
