package compute

import (
	"cmp"
	"regexp"
	"strings"

	"salmon/internal/sandbox/core"
)

// A managed certificate stays PROVISIONING, since no authority can reach its domains. Keys are not parsed.
type certificate struct {
	Header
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
	collection[certificate]{
		name: "sslCertificates", kind: "sslCertificate", scopes: []string{regional, global},
		insert: func(c *certificate) (change, error) {
			c.Type, c.ExpireTime = cmp.Or(c.Type, "SELF_MANAGED"), formatTime(s.Clock.Now().AddDate(0, 0, 90))
			if c.Type == "MANAGED" {
				return change{}, c.completeManaged()
			}
			return change{}, c.completeSelfManaged()
		},
	}.serve(s)
}

var validDomain = regexp.MustCompile(`^(?i)([a-z0-9]([-a-z0-9]*[a-z0-9])?\.)+[a-z][-a-z0-9]*\.?$`)

func (c *certificate) completeManaged() error {
	const field = "resource.managed.domains"
	switch {
	case c.Region != "":
		return invalid("resource.type", c.Type, "Managed certificates cannot be regional.")
	case c.Managed == nil || len(c.Managed.Domains) == 0 || len(c.Managed.Domains) > 100:
		return invalid(field, "", "Between 1 and 100 domains must be specified.")
	}
	c.Managed.Status, c.Managed.DomainStatus = "PROVISIONING", map[string]string{}
	for _, domain := range c.Managed.Domains {
		if !validDomain.MatchString(domain) {
			return invalid(field, domain, "Invalid domain name. Wildcard domains are not supported.")
		}
		c.Managed.DomainStatus[strings.TrimSuffix(domain, ".")] = "PROVISIONING"
	}
	return checkUnique(field, c.Managed.Domains)
}

func (c *certificate) completeSelfManaged() error {
	sent := *core.OrDefault(c.SelfManaged, c.keyPair)
	if sent.Certificate == "" || sent.PrivateKey == "" {
		return invalid("resource.certificate", "", "A self-managed certificate needs a certificate and a private key.")
	}
	c.keyPair, c.SelfManaged = keyPair{Certificate: sent.Certificate}, &keyPair{Certificate: sent.Certificate}
	return checkEnum("resource.type", c.Type, "SELF_MANAGED")
}
