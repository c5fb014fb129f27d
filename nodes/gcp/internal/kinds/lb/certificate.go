package lb

import (
	"strings"

	"salmon/nodes/gcp/internal/kind"
	"salmon/nodes/gcp/internal/kinds"
)

var certificateKind = kinds.MustLoad("ssl-certificate", kind.Kind{
	Fields: []kind.Field{
		{Key: "domains", Type: kind.SetOf(domain), Check: func(kind.Observed, kind.Change) kind.Obstacle {
			return kind.Obstacle{
				Replace: "a certificate's domains cannot change, " +
					"and a second certificate on the proxy leaves no gap"}
		}},
	},
	Rules: []kind.Rule{validateCertificate},
})

var checkDomain = kind.CheckBy("domain", `([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?\.)+[a-z][-a-z0-9]{0,62}`,
	"write one such as www.example.com, with no wildcard")

var domain = kind.Normalised("domain", func(text string) (string, error) {
	text = strings.TrimSuffix(strings.ToLower(text), ".")
	return text, checkDomain(text)
})

func validateCertificate(d kind.Values) []kind.FieldError {
	switch count := len(d.Value("domains").Items); {
	case d.Place().Region != "":
		return kind.Invalid("region", "a managed certificate is global: remove region")
	case count > 100 || count == 0 && !d.Value("domains").Waits():
		return kind.Invalid("domains", "domains: a certificate has from 1 to 100")
	}
	return nil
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
