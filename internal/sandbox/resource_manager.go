package sandbox

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// A policy is a project's IAM policy.
type policy struct {
	Version      int             `json:"version"`
	Etag         string          `json:"etag"`
	Bindings     []binding       `json:"bindings,omitempty"`
	AuditConfigs json.RawMessage `json:"auditConfigs,omitempty"`
}

type binding struct {
	Role      string     `json:"role"`
	Members   []string   `json:"members"`
	Condition *condition `json:"condition,omitempty"`
}

type condition struct {
	Expression  string `json:"expression"`
	Title       string `json:"title"`
	Description string `json:"description,omitempty"`
}

func serveResourceManager(s *Server) {
	const project = "/cloudresourcemanager/v1/projects/{project}"
	s.route("POST "+project+":getIamPolicy", s.getPolicy)
	s.route("POST "+project+":setIamPolicy", s.setPolicy)
	s.route("GET "+project, func(r *request) (any, error) {
		p := s.project(r.vars["project"])
		return map[string]string{"projectId": p.id, "name": p.id, "projectNumber": p.number, "lifecycleState": "ACTIVE"}, nil
	})
}

func firstPolicy(p *project) policy {
	var first policy
	first.set([]binding{
		{Role: "roles/owner", Members: []string{"user:user@example.com"}},
		{Role: "roles/editor", Members: []string{"serviceAccount:" + p.defaultServiceAccount()}},
	})
	return first
}

// set stores bindings as IAM does: merged, sorted, and without empty ones.
func (p *policy) set(bindings []binding) {
	p.Version, p.Bindings = 1, nil
	for _, b := range bindings {
		if len(b.Members) == 0 {
			continue
		}
		i := slices.IndexFunc(p.Bindings, func(other binding) bool {
			return other.Role == b.Role && bytes.Equal(encode(other.Condition), encode(b.Condition))
		})
		if i < 0 {
			i, p.Bindings = len(p.Bindings), append(p.Bindings, binding{Role: b.Role, Condition: b.Condition})
		}
		p.Bindings[i].Members = slices.Compact(slices.Sorted(slices.Values(append(p.Bindings[i].Members, b.Members...))))
		if b.Condition != nil {
			p.Version = 3
		}
	}
	slices.SortStableFunc(p.Bindings, func(a, b binding) int { return strings.Compare(a.Role, b.Role) })
	sum := sha256.Sum256([]byte(p.Etag))
	p.Etag = base64.StdEncoding.EncodeToString(sum[:8])
}

func (p *policy) hasMember(member string) bool {
	return slices.ContainsFunc(p.Bindings, func(b binding) bool { return slices.Contains(b.Members, member) })
}

// markDeleted keeps an account's bindings, under a name that a new account with its email does not have.
func (p *policy) markDeleted(account *serviceAccount) {
	member := "serviceAccount:" + account.Email
	if !p.hasMember(member) {
		return
	}
	for _, b := range p.Bindings {
		if i := slices.Index(b.Members, member); i >= 0 {
			b.Members[i] = "deleted:" + member + "?uid=" + account.UniqueID
		}
	}
	p.set(p.Bindings)
}

func (s *Server) getPolicy(r *request) (any, error) {
	var sent struct {
		Options struct {
			Version int `json:"requestedPolicyVersion"`
		} `json:"options"`
	}
	if err := r.decode(&sent); err != nil {
		return nil, err
	}
	shown := s.project(r.vars["project"]).policy
	if sent.Options.Version >= shown.Version {
		return shown, nil
	}
	// A client that knows no conditions is shown conditional bindings under altered roles.
	shown.Version, shown.Bindings = 1, slices.Clone(shown.Bindings)
	for i, b := range shown.Bindings {
		if b.Condition != nil {
			sum := sha256.Sum256(encode(b.Condition))
			shown.Bindings[i] = binding{Role: b.Role + "_withcond_" + hex.EncodeToString(sum[:10]), Members: b.Members}
		}
	}
	return shown, nil
}

func (s *Server) setPolicy(r *request) (any, error) {
	var sent struct {
		Policy     policy `json:"policy"`
		UpdateMask string `json:"updateMask"`
	}
	if err := r.decode(&sent); err != nil {
		return nil, err
	}
	p := s.project(r.vars["project"])
	// Clients send the etag back in either alphabet of base64.
	if etag := strings.NewReplacer("-", "+", "_", "/").Replace(sent.Policy.Etag); etag != "" && etag != p.policy.Etag {
		return nil, rpcError(http.StatusConflict, "ABORTED",
			"There were concurrent policy changes. Please retry the whole read-modify-write with exponential backoff.")
	}
	for _, b := range sent.Policy.Bindings {
		for i, member := range b.Members {
			b.Members[i] = canonicalMember(member)
		}
		if err := s.checkBinding(p, b, sent.Policy.Version); err != nil {
			return nil, err
		}
	}
	p.policy.set(sent.Policy.Bindings)
	if strings.Contains(sent.UpdateMask, "audit") {
		p.policy.AuditConfigs = sent.Policy.AuditConfigs
	}
	return p.policy, nil
}

// canonicalMember puts an email address or a domain in lower case. Other members are case-sensitive.
func canonicalMember(member string) string {
	kind, name, _ := strings.Cut(member, ":")
	if slices.Contains([]string{"user", "group", "serviceAccount", "domain"}, kind) {
		return kind + ":" + strings.ToLower(name)
	}
	return member
}

var (
	validRole   = regexp.MustCompile(`^(roles/(owner|editor|viewer|browser|[a-zA-Z0-9]+(\.[a-zA-Z0-9]+)+)|(projects|organizations)/[^/]+/roles/[\w.]+)$`)
	validMember = regexp.MustCompile(`^((deleted:)?(user|group|serviceAccount):\S+[@\[]\S+|domain:\S+|principal(Set)?://\S+)$`)
)

func (s *Server) checkBinding(p *project, b binding, version int) error {
	if !validRole.MatchString(b.Role) {
		return invalidArgument("Role %s is not supported for this resource.", b.Role)
	}
	if b.Condition != nil && version < 3 {
		return invalidArgument("Specified policy version (%d) must be at least 3 based on the policy's contents.", version)
	}
	for _, member := range b.Members {
		if !validMember.MatchString(member) {
			return invalidArgument("The member %s is of an unknown type. Please set a valid type prefix for the member.", member)
		}
		if email, ok := strings.CutPrefix(member, "serviceAccount:"); ok && !p.policy.hasMember(member) && !s.accountIsKnown(p.id, email) {
			return invalidArgument("Service account %s does not exist.", email)
		}
	}
	return nil
}
