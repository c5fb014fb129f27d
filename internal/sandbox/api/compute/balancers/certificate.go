package balancers

import (
	"cmp"
	"strings"

	"salmon/internal/sandbox/api/compute/gce"
	"salmon/internal/sandbox/core"
)

// A managed certificate stays PROVISIONING, since no authority can reach its domains. Keys are not parsed.
type certificate struct {
	gce.Header
	Type        string          `json:"type"`
	Managed     *managedDomains `json:"managed,omitempty"`
	SelfManaged *keyPair        `json:"selfManaged,omitempty"`
	keyPair
	ExpireTime string `json:"expireTime,omitempty"`
}

type managedDomains struct {
	Domains      []string          `json:"domains"`
	Status       string            `json:"status,omitempty"`
	DomainStatus map[string]string `json:"domainStatus,omitempty"`
}

type keyPair struct {
	Certificate string `json:"certificate,omitempty"`
	PrivateKey  string `json:"privateKey,omitempty"` // Input only.
}

func (s *API) serveCertificates() {
	gce.Collection[certificate]{
		Name: "sslCertificates", Kind: "sslCertificate", Scopes: []string{gce.Regional, gce.Global},
		Insert: func(c *certificate) (gce.Change, error) {
			c.Type, c.ExpireTime = cmp.Or(c.Type, "SELF_MANAGED"), gce.FormatTime(s.Clock.Now().AddDate(0, 0, 90))
			if c.Type == "MANAGED" {
				return gce.Change{}, c.completeManaged()
			}
			return gce.Change{}, c.completeSelfManaged()
		},
	}.Serve(s.Base)
}

func (c *certificate) completeManaged() error {
	const field = "resource.managed.domains"
	switch {
	case c.Region != "":
		return gce.Invalid("resource.type", c.Type, "Managed certificates cannot be regional.")
	case c.Managed == nil || len(c.Managed.Domains) == 0 || len(c.Managed.Domains) > 100:
		return gce.Invalid(field, "", "Between 1 and 100 domains must be specified.")
	}
	c.Managed.Status, c.Managed.DomainStatus = "PROVISIONING", map[string]string{}
	for _, domain := range c.Managed.Domains {
		if !gce.ValidDomain.MatchString(domain) {
			return gce.Invalid(field, domain, "Invalid domain name. Wildcard domains are not supported.")
		}
		c.Managed.DomainStatus[strings.TrimSuffix(domain, ".")] = "PROVISIONING"
	}
	return gce.CheckUnique(field, c.Managed.Domains)
}

func (c *certificate) completeSelfManaged() error {
	sent := *core.OrDefault(c.SelfManaged, c.keyPair)
	if sent.Certificate == "" || sent.PrivateKey == "" {
		return gce.Invalid("resource.certificate", "",
			"A self-managed certificate needs a certificate and a private key.")
	}
	c.keyPair, c.SelfManaged = keyPair{Certificate: sent.Certificate}, &keyPair{Certificate: sent.Certificate}
	return gce.CheckEnum("resource.type", c.Type, "SELF_MANAGED")
}
