package iam

import (
	"net/http"
	"slices"
	"strings"

	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/rpc"
)

func grantKey(at, role, member string) string { return at + " " + role + " " + member }

// spreadGrants starts the lag of each grant that a policy gains.
func (s *API) spreadGrants(at string, next []rpc.Binding) {
	for _, b := range next {
		for _, member := range b.Members {
			if !slices.ContainsFunc(s.PolicyOf(at).Bindings, func(old rpc.Binding) bool {
				return old.Role == b.Role && slices.Contains(old.Members, member)
			}) {
				s.Spread(grantKey(at, b.Role, member))
			}
		}
	}
}

// AwaitsKeyGrant reports whether a service agent has been given a role on a Cloud KMS key, or on its ring, that its
// API does not know of yet. An agent is named by its domain, such as gcp-sa-pubsub.
// A key with no grant is taken to work.
func (s *API) AwaitsKeyGrant(key, agent string) bool {
	ring, _, _ := strings.Cut(key, "/cryptoKeys/")
	for _, at := range []string{key, ring} {
		policy := s.policies[at]
		if policy != nil && slices.ContainsFunc(policy.Bindings, func(b rpc.Binding) bool {
			return slices.ContainsFunc(b.Members, func(member string) bool {
				return strings.HasSuffix(member, "@"+agent+accountDomain) && s.IsSpreading(grantKey(at, b.Role, member))
			})
		}) {
			return true
		}
	}
	return false
}

// CheckKey refuses the use of a key as Cloud KMS does, whose error most APIs pass on.
func (s *API) CheckKey(key, agent string) error {
	if s.AwaitsKeyGrant(key, agent) {
		return rpc.NotNow("Permission 'cloudkms.cryptoKeyVersions.useToEncrypt' denied on resource '%s' "+
			"(or it may not exist).", key)
	}
	return nil
}

// accountDenied is how IAM answers for an account that is absent, or that it does not know everywhere yet.
func accountDenied(permission string) error {
	return core.NewError(http.StatusForbidden, "PERMISSION_DENIED",
		"Permission 'iam.serviceAccounts.%s' denied on resource (or it may not exist).", permission)
}
