package iam

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/rpc"
)

// PolicyOf gives the policy of the resource at a path. It starts empty, and is deleted with the resource.
func (s *API) PolicyOf(at string) *rpc.Policy {
	if s.policies[at] == nil {
		s.policies[at] = &rpc.Policy{}
		s.policies[at].Set(nil)
	}
	return s.policies[at]
}

// ServePolicies serves :getIamPolicy and :setIamPolicy for the stored resources at a pattern such as
// "/NAME/v1/projects/{project}/topics/{name}". Call it before routing the pattern's own GET.
func (s *API) ServePolicies(pattern string) {
	onResource := func(answer func(*core.Request, string) (any, error)) core.Handler {
		return func(r *core.Request) (any, error) {
			if !s.Store.Has(r.Path()) {
				return nil, rpc.NotFound("Resource '%s' was not found", r.Path())
			}
			return answer(r, r.Path())
		}
	}
	s.Route("POST "+pattern+":testIamPermissions", rpc.GrantAll)
	s.Route("GET "+pattern+":getIamPolicy", onResource(s.AnswerGetPolicy))
	s.Route("POST "+pattern+":getIamPolicy", onResource(s.AnswerGetPolicy))
	s.Route("POST "+pattern+":setIamPolicy", onResource(s.AnswerSetPolicy))
}

// AnswerGetPolicy answers a getIamPolicy. Each API has its own place for the version that the client knows.
func (s *API) AnswerGetPolicy(r *core.Request, at string) (any, error) {
	version, _ := strconv.Atoi(cmp.Or( // With none it is 0.
		gjson.GetBytes(r.Body, "options.requestedPolicyVersion").String(),
		r.Query.Get("options.requestedPolicyVersion"), r.Query.Get("optionsRequestedPolicyVersion")))
	return s.PolicyOf(at).InVersion(version), nil
}

// AnswerSetPolicy answers a setIamPolicy.
func (s *API) AnswerSetPolicy(r *core.Request, at string) (any, error) {
	var sent struct {
		Policy     rpc.Policy `json:"policy"`
		UpdateMask string     `json:"updateMask"`
	}
	if err := r.Decode(&sent); err != nil {
		return nil, err
	}
	policy, err := s.SetPolicy(at, sent.Policy)
	if err == nil && strings.Contains(sent.UpdateMask, "audit") {
		policy.AuditConfigs = sent.Policy.AuditConfigs
	}
	return policy, err
}

// SetPolicy checks the bindings that were sent for the resource at a path, and stores them.
func (s *API) SetPolicy(at string, sent rpc.Policy) (*rpc.Policy, error) {
	policy := s.PolicyOf(at)
	if err := policy.CheckEtag(sent.Etag); err != nil {
		return nil, err
	}
	for _, b := range sent.Bindings {
		if err := s.checkBinding(policy, b, sent.Version); err != nil {
			return nil, err
		}
		for i, member := range b.Members {
			b.Members[i] = rpc.CanonicalMember(member)
			if err := s.checkMember(at, b.Members[i]); err != nil {
				return nil, err
			}
		}
	}
	if sent.Etag != "" && sent.Version < 3 && policy.Version == 3 {
		return nil, rpc.InvalidArgument(
			"Specified policy version (%d) cannot be less than the existing policy version (3).", sent.Version)
	}
	s.spreadGrants(at, sent.Bindings)
	policy.Set(sent.Bindings)
	return policy, nil
}

func (s *API) checkBinding(current *rpc.Policy, b rpc.Binding, version int) error {
	custom := core.Find[role](s.Store, b.Role)
	isNew := !slices.ContainsFunc(current.Bindings, func(old rpc.Binding) bool { return old.Role == b.Role })
	switch {
	case !validRole.MatchString(b.Role):
		return rpc.InvalidArgument("Role %s is not supported for this resource.", b.Role)
	case custom != nil && (custom.Deleted || s.IsSpreading(b.Role)) && isNew:
		return rpc.InvalidArgument("Role (%s) does not exist in the resource's hierarchy.", b.Role)
	case b.Condition == nil:
		return nil
	case version < 3:
		return rpc.InvalidArgument(
			"Specified policy version (%d) must be at least 3 based on the policy's contents.", version)
	case b.Condition.Title == "" || b.Condition.Expression == "":
		return rpc.InvalidArgument("A condition needs a title and an expression.")
	case slices.Contains([]string{"roles/owner", "roles/editor", "roles/viewer"}, b.Role):
		return rpc.InvalidArgument("Conditions can't be set on basic roles.")
	}
	return nil
}

// Grants reports whether the policy of a resource, or of its project, gives a member a permission: by one
// of the predefined roles that have it, or by a custom role. Conditions are assumed to be true.
func (s *API) Grants(at, member, permission string, predefined ...string) bool {
	for _, holder := range []string{at, "projects/" + core.SegmentAfter(at, "projects")} {
		for _, b := range s.PolicyOf(holder).Bindings {
			custom := core.Find[role](s.Store, b.Role)
			known := slices.Contains(b.Members, member) && !s.IsSpreading(grantKey(holder, b.Role, member))
			if known && (slices.Contains(predefined, b.Role) ||
				custom != nil && !custom.Deleted && slices.Contains(custom.Permissions, permission)) {
				return true
			}
		}
	}
	return false
}

var (
	validRole = regexp.MustCompile(`^(roles/(owner|editor|viewer|browser|[a-zA-Z0-9]+(\.[a-zA-Z0-9]+)+)|` +
		`(projects|organizations)/[^/]+/roles/[\w.]+)$`)
	validMember = regexp.MustCompile(`^((deleted:)?(user|group|serviceAccount):\S+[@\[]\S+|` +
		`(domain|project(Owner|Editor|Viewer)):\S+|principal(Set)?://\S+)$`)
)

func (s *API) checkMember(at, member string) error {
	project := core.SegmentAfter(at, "projects")
	email, isAccount := strings.CutPrefix(member, "serviceAccount:")
	if project == "_" && s.KnownProject(projectOfAccount(email)) != nil {
		project = projectOfAccount(email) // A bucket's path names no project.
	}
	switch {
	case (member == "allUsers" || member == "allAuthenticatedUsers") && at != "projects/"+project:
		return nil
	case !validMember.MatchString(member):
		return rpc.InvalidArgument(
			"The member %s is of an unknown type. Please set a valid type prefix for the member.", member)
	case isAccount && !s.PolicyOf(at).HasMember(member) && !s.AccountIsKnown(project, email):
		return rpc.InvalidArgument("Service account %s does not exist.", email)
	case !s.PolicyOf(at).HasMember(member):
		return s.checkPoolOf(member)
	}
	return nil
}
