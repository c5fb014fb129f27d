package balancers

import (
	"cmp"

	"github.com/go-json-experiment/json/jsontext"

	"salmon/internal/sandbox/api/compute/gce"
	"salmon/internal/sandbox/core"
)

// These two are here for proxies and backend services to name.

type sslPolicy struct {
	gce.Header
	Profile       string `json:"profile"`
	MinTLSVersion string `json:"minTlsVersion"`
	Fingerprint   string `json:"fingerprint,omitempty"`
}

type securityPolicy struct {
	gce.Header
	gce.Labelled
	Type        string         `json:"type"`
	Rules       jsontext.Value `json:"rules,omitempty"`
	Fingerprint string         `json:"fingerprint,omitempty"`
}

const allowAllRules = `[{"kind":"compute#securityPolicyRule","action":"allow","description":"default rule",` +
	`"match":{"config":{"srcIpRanges":["*"]},"versionedExpr":"SRC_IPS_V1"},"preview":false,"priority":2147483647}]`

func (p *sslPolicy) Derive(*core.Store) {
	p.Fingerprint = ""
	p.Fingerprint = gce.Fingerprint(p)
}

func (p *securityPolicy) Derive(*core.Store) {
	p.DeriveLabelFingerprint()
	p.Fingerprint = gce.Fingerprint(p.ID, p.Description, p.Rules)
}

func (s *API) serveEdgePolicies() {
	gce.Collection[sslPolicy]{
		Name: "sslPolicies", Kind: "sslPolicy", Scopes: []string{gce.Regional, gce.Global},
		Complete: func(p, _ *sslPolicy) error {
			p.Profile, p.MinTLSVersion = cmp.Or(p.Profile, "COMPATIBLE"), cmp.Or(p.MinTLSVersion, "TLS_1_0")
			return gce.CheckEnum("resource.profile", p.Profile, "COMPATIBLE", "MODERN", "RESTRICTED", "CUSTOM")
		},
	}.Serve(s.Base)
	gce.Collection[securityPolicy]{
		Name: "securityPolicies", Kind: "securityPolicy", Scopes: []string{gce.Regional, gce.Global},
		Complete: func(p, _ *securityPolicy) error {
			if p.Type = cmp.Or(p.Type, "CLOUD_ARMOR"); p.Rules == nil {
				p.Rules = jsontext.Value(allowAllRules)
			}
			return p.CheckLabels()
		},
	}.Serve(s.Base).Action("setLabels", func(r *core.Request, p *securityPolicy) (gce.Change, error) {
		return p.SetLabels(r)
	})
}
