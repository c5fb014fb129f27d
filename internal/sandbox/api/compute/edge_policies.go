package compute

import (
	"cmp"

	"github.com/go-json-experiment/json/jsontext"

	"salmon/internal/sandbox/core"
)

// These two are here for proxies and backend services to name.

type sslPolicy struct {
	Header
	Profile       string `json:"profile"`
	MinTLSVersion string `json:"minTlsVersion"`
	Fingerprint   string `json:"fingerprint,omitempty"`
}

type securityPolicy struct {
	Header
	labelled
	Type        string         `json:"type"`
	Rules       jsontext.Value `json:"rules,omitempty"`
	Fingerprint string         `json:"fingerprint,omitempty"`
}

const allowAllRules = `[{"kind":"compute#securityPolicyRule","action":"allow","description":"default rule",` +
	`"match":{"config":{"srcIpRanges":["*"]},"versionedExpr":"SRC_IPS_V1"},"preview":false,"priority":2147483647}]`

func (p *sslPolicy) Derive(*core.Store) {
	p.Fingerprint = ""
	p.Fingerprint = fingerprint(p)
}

func (p *securityPolicy) Derive(*core.Store) {
	p.deriveLabelFingerprint()
	p.Fingerprint = fingerprint(p.ID, p.Description, p.Rules)
}

func (s *API) serveEdgePolicies() {
	collection[sslPolicy]{
		name: "sslPolicies", kind: "sslPolicy", scopes: []string{regional, global},
		complete: func(p, _ *sslPolicy) error {
			p.Profile, p.MinTLSVersion = cmp.Or(p.Profile, "COMPATIBLE"), cmp.Or(p.MinTLSVersion, "TLS_1_0")
			return checkEnum("resource.profile", p.Profile, "COMPATIBLE", "MODERN", "RESTRICTED", "CUSTOM")
		},
	}.serve(s)
	collection[securityPolicy]{
		name: "securityPolicies", kind: "securityPolicy", scopes: []string{regional, global},
		complete: func(p, _ *securityPolicy) error {
			if p.Type = cmp.Or(p.Type, "CLOUD_ARMOR"); p.Rules == nil {
				p.Rules = jsontext.Value(allowAllRules)
			}
			return p.checkLabels()
		},
	}.serve(s).action("setLabels", func(r *core.Request, p *securityPolicy) (change, error) { return p.setLabels(r) })
}
