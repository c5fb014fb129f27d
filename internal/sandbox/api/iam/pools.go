package iam

import (
	"net/http"
	"path"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/rpc"
)

const (
	pools     = "/iam/v1/projects/{project}/locations/{location}/workloadIdentityPools"
	providers = pools + "/{pool}/providers"

	noEntity = "Requested entity was not found."
)

// A federation is a workload identity pool, or one of its providers. They live and die alike.
type federation struct {
	rpc.Header
	DisplayName string `json:"displayName,omitempty"`
	Description string `json:"description,omitempty"`
	State       string `json:"state"`
	Disabled    bool   `json:"disabled,omitempty"`
	ExpireTime  string `json:"expireTime,omitempty"`

	// Only a provider has the rest.
	Mapping   map[string]string `json:"attributeMapping,omitempty"`
	Condition string            `json:"attributeCondition,omitempty"`
	OIDC      *oidc             `json:"oidc,omitempty"`
	AWS       jsontext.Value    `json:"aws,omitzero"`
	SAML      jsontext.Value    `json:"saml,omitzero"`
}

type oidc struct {
	Issuer    string       `json:"issuerUri"`
	Audiences []string     `json:"allowedAudiences,omitempty"`
	Unknown   core.Unknown `json:",embed"`
}

var validFederationID = regexp.MustCompile(`^[-a-z0-9]{4,32}$`)

func (s *API) servePools() {
	operations := rpc.ServeOperations(s.Server, pools+"/{target...}")
	s.ServePolicies(pools + "/{name}")
	s.Route("GET "+pools+"/{name}:listAttestationRules", func(r *core.Request) (any, error) {
		if !s.Store.Has(r.Path()) {
			return nil, rpc.NotFound(noEntity)
		}
		return struct{}{}, nil // None can be set here.
	})
	s.serveFederations(operations, "WorkloadIdentityPool", rpc.Collection[federation]{
		Pattern: pools, Complete: completeFederation,
		Parent: func(at string) error {
			if path.Base(at) != "global" {
				return rpc.InvalidArgument("The location of a workload identity pool must be global.")
			}
			return nil
		},
	})
	s.serveFederations(operations, "WorkloadIdentityPoolProvider", rpc.Collection[federation]{
		Pattern: providers, Field: "workloadIdentityPoolProviders", Complete: s.completeProvider,
		Parent: func(at string) error {
			if !s.Store.Has(at) {
				return rpc.NotFound(noEntity)
			}
			return nil
		},
	})
}

func (s *API) serveFederations(operations *rpc.Operations, message string, c rpc.Collection[federation]) {
	c.ByNumber, c.ID, c.Missing, c.Taken = true, validFederationID, noEntity, "Requested entity already exists"
	c.Listed = func(r *core.Request, f *federation) bool { return !f.deleted() || showsDeleted(r) }
	c.Answer = func(r *core.Request, f *federation, commit func()) (any, error) {
		if r.Method == http.MethodDelete {
			if f.deleted() {
				return nil, rpc.NotFound(noEntity)
			}
			commit = func() { s.retire(r.Path(), f) }
		}
		return operations.Run(r, f.Name, nil, func() core.Resource {
			if r.Method == http.MethodPost {
				s.Spread(f.Name)
			}
			commit()
			return rpc.Any("google.iam.v1."+message, f)
		}), nil
	}
	s.Route("POST "+c.Pattern+"/{name}:undelete", c.On(func(r *core.Request, f *federation) (any, error) {
		if !f.deleted() {
			return nil, rpc.NotNow("%s is not deleted.", f.Name)
		}
		return c.Answer(r, f, func() { f.State, f.ExpireTime = "ACTIVE", "" })
	}))
	c.Serve(s.Server)
}

func (f *federation) deleted() bool { return f.State == "DELETED" }

// retire keeps what was deleted for 30 days, in which its id is taken.
func (s *API) retire(at string, f *federation) {
	due := s.Clock.Now().Add(30 * rpc.Day)
	f.State, f.ExpireTime = "DELETED", rpc.Time(due)
	s.Clock.At(due, func() {
		if f.ExpireTime == rpc.Time(due) {
			s.Store.RemoveAll(at + "/providers")
			s.Store.Remove(at)
		}
	})
}

func completeFederation(next, current *federation) error {
	next.State = "ACTIVE"
	switch {
	case current != nil && current.deleted():
		return rpc.NotNow("%s is deleted, and cannot be updated.", next.Name)
	case strings.HasPrefix(path.Base(next.Name), "gcp-"):
		return rpc.InvalidArgument("The prefix gcp- is reserved for use by Google.")
	case len(next.DisplayName) > 32 || len(next.Description) > 256:
		return rpc.InvalidArgument("The display name can be at most 32 characters long, and the description 256.")
	}
	return nil
}

var validAttribute = regexp.MustCompile(`^(google\.(subject|groups)|attribute\.[a-z0-9_]{1,100})$`)

func (s *API) completeProvider(next, current *federation) error {
	for attribute := range next.Mapping {
		if !validAttribute.MatchString(attribute) {
			return rpc.InvalidArgument("Invalid attribute mapping key %q.", attribute)
		}
	}
	switch pool := core.Find[federation](s.Store, s.ByProjectID(path.Dir(path.Dir(next.Name)))); {
	case pool != nil && pool.deleted():
		return rpc.NotFound(noEntity)
	case next.OIDC == nil && next.AWS == nil && next.SAML == nil:
		return rpc.InvalidArgument("A provider needs one of oidc, aws and saml.")
	case next.OIDC == nil:
	case !strings.HasPrefix(next.OIDC.Issuer, "https://"):
		return rpc.InvalidArgument("Invalid OIDC issuer URI. The scheme must be https.")
	case next.Mapping["google.subject"] == "":
		return rpc.InvalidArgument("The attribute mapping must include a mapping for google.subject.")
	case next.Condition == "" && strings.HasPrefix(next.OIDC.Issuer, "https://token.actions.githubusercontent.com"):
		return rpc.InvalidArgument("The attribute condition must reference one of the provider's claims.")
	}
	return completeFederation(next, current)
}

var poolOfMember = regexp.MustCompile(
	`^principal(?:Set)?://iam\.googleapis\.com/(projects/([^/]+)/locations/global/workloadIdentityPools/[-a-z0-9]+)/`)

// checkPoolOf refuses a member of a pool that is not there. One of an unknown project is taken to exist.
func (s *API) checkPoolOf(member string) error {
	match := poolOfMember.FindStringSubmatch(member)
	if match == nil {
		return nil
	}
	if p := s.KnownProject(match[2]); p != nil &&
		(p.Number != match[2] || !s.Store.Has(s.ByProjectID(match[1])) || s.IsSpreading(match[1])) {
		return rpc.InvalidArgument("Identity Pool does not exist (%s). Please check that you specified a valid "+
			"resource name as returned in the `name` attribute in the configuration API.", match[1])
	}
	return nil
}
