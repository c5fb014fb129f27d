package iam

import (
	"path"
	"regexp"
	"strings"

	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/regular"
	"salmon/internal/sandbox/rpc"
)

const noEntity = "Requested entity was not found."

// AddPoolHooks adds what the overlay of workload identity pools and their providers cannot say.
func (s *API) AddPoolHooks(all regular.Collections) {
	pools := all.Of("iam", "projects.locations.workloadIdentityPools")
	providers := all.Of("iam", "projects.locations.workloadIdentityPools.providers")
	pools.Handle("listAttestationRules", func(*regular.Call) (any, error) {
		return struct{}{}, nil // None can be set here.
	})
	pools.Complete = checkPoolOrProvider
	providers.Complete = func(next, current *regular.Resource) error {
		if pool := pools.Find(path.Dir(path.Dir(next.Path()))); pool != nil && isDeleted(pool) {
			return rpc.NotFound(noEntity)
		}
		return core.FirstError(checkProvider(next), checkPoolOrProvider(next, current))
	}
	for _, c := range []*regular.Collection{pools, providers} {
		c.Written = func(call *regular.Call, r *regular.Resource) {
			if call.Name == "create" {
				s.Spread(r.Name())
			}
		}
		s.deleteSoftly(c)
	}
}

func isDeleted(r *regular.Resource) bool { return r.Str("state") == "DELETED" }

// deleteSoftly keeps what was deleted for 30 days, during which its id is taken and it can be undeleted.
func (s *API) deleteSoftly(c *regular.Collection) {
	c.Listed = func(call *regular.Call, r *regular.Resource) bool { return !isDeleted(r) || showsDeleted(call.Request) }
	c.Handle("delete", func(call *regular.Call) (any, error) {
		r := call.Found
		if isDeleted(r) {
			return nil, rpc.NotFound(noEntity)
		}
		return c.Write(call, r, func() {
			due := s.Clock.Now().Add(30 * rpc.Day)
			r.Set("state", "DELETED")
			r.Set("expireTime", rpc.Time(due))
			s.Clock.At(due, func() {
				if r.Str("expireTime") == rpc.Time(due) {
					c.Remove(call.Path())
				}
			})
		})
	})
	c.Handle("undelete", func(call *regular.Call) (any, error) {
		r := call.Found
		if !isDeleted(r) {
			return nil, rpc.NotNow("%s is not deleted.", r.Name())
		}
		return c.Write(call, r, func() {
			s.Spread(r.Name())
			r.Set("state", "ACTIVE")
			r.Clear("expireTime")
		})
	})
}

func checkPoolOrProvider(next, current *regular.Resource) error {
	switch {
	case current != nil && isDeleted(current):
		return rpc.NotNow("%s is deleted, and cannot be updated.", next.Name())
	case strings.HasPrefix(path.Base(next.Name()), "gcp-"):
		return rpc.InvalidArgument("The prefix gcp- is reserved for use by Google.")
	}
	return nil
}

var validAttribute = regexp.MustCompile(`^(google\.(subject|groups)|attribute\.[a-z0-9_]{1,100})$`)

func checkProvider(p *regular.Resource) error {
	mapping := p.Get("attributeMapping").Map()
	for attribute := range mapping {
		if !validAttribute.MatchString(attribute) {
			return rpc.InvalidArgument("Invalid attribute mapping key %q.", attribute)
		}
	}
	switch issuer := p.Str("oidc.issuerUri"); {
	case !p.Has("oidc") && !p.Has("aws") && !p.Has("saml"):
		return rpc.InvalidArgument("A provider needs one of oidc, aws and saml.")
	case !p.Has("oidc"):
	case !strings.HasPrefix(issuer, "https://"):
		return rpc.InvalidArgument("Invalid OIDC issuer URI. The scheme must be https.")
	case mapping["google.subject"].Str == "":
		return rpc.InvalidArgument("The attribute mapping must include a mapping for google.subject.")
	case !p.Has("attributeCondition") && strings.HasPrefix(issuer, "https://token.actions.githubusercontent.com"):
		return rpc.InvalidArgument("The attribute condition must reference one of the provider's claims.")
	}
	return nil
}

var poolOfMember = regexp.MustCompile(
	`^principal(?:Set)?://iam\.googleapis\.com/(projects/([^/]+)/locations/global/workloadIdentityPools/[-a-z0-9]+)/`)

// checkPoolOf refuses a member of a pool that is not there. Pools of unknown projects are assumed to exist.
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
