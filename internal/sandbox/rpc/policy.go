package rpc

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"salmon/internal/sandbox/core"
)

// A Policy is the IAM policy of a resource.
type Policy struct {
	Version      int            `json:"version"`
	Etag         string         `json:"etag"`
	Bindings     []Binding      `json:"bindings,omitempty"`
	AuditConfigs jsontext.Value `json:"auditConfigs,omitempty"`
}

type Binding struct {
	Role      string     `json:"role"`
	Members   []string   `json:"members"`
	Condition *Condition `json:"condition,omitempty"`
}

type Condition struct {
	Expression  string `json:"expression"`
	Title       string `json:"title"`
	Description string `json:"description,omitempty"`
}

// Set stores bindings as IAM does: merged, sorted, and without empty ones.
func (p *Policy) Set(bindings []Binding) {
	p.Version, p.Bindings = 1, nil
	for _, b := range bindings {
		if len(b.Members) == 0 {
			continue
		}
		i := slices.IndexFunc(p.Bindings, func(other Binding) bool {
			return other.Role == b.Role && bytes.Equal(core.Encode(other.Condition), core.Encode(b.Condition))
		})
		if i < 0 {
			i, p.Bindings = len(p.Bindings), append(p.Bindings, Binding{Role: b.Role, Condition: b.Condition})
		}
		p.Bindings[i].Members = slices.Compact(
			slices.Sorted(slices.Values(append(p.Bindings[i].Members, b.Members...))))
		if b.Condition != nil {
			p.Version = 3
		}
	}
	slices.SortStableFunc(p.Bindings, func(a, b Binding) int { return strings.Compare(a.Role, b.Role) })
	sum := sha256.Sum256([]byte(p.Etag))
	p.Etag = base64.StdEncoding.EncodeToString(sum[:8])
}

func (p *Policy) HasMember(member string) bool {
	return slices.ContainsFunc(p.Bindings, func(b Binding) bool { return slices.Contains(b.Members, member) })
}

// CanonicalMember puts an email address or a domain in lower case. Other members are case-sensitive.
func CanonicalMember(member string) string {
	kind, name, _ := strings.Cut(member, ":")
	if slices.Contains([]string{"user", "group", "serviceAccount", "domain"}, kind) {
		return kind + ":" + strings.ToLower(name)
	}
	return member
}

// MarkDeleted renames a member to deleted:…, so a new account with the same email does not get its roles.
func (p *Policy) MarkDeleted(member, uniqueID string) {
	if !p.HasMember(member) {
		return
	}
	for _, b := range p.Bindings {
		if i := slices.Index(b.Members, member); i >= 0 {
			b.Members[i] = "deleted:" + member + "?uid=" + uniqueID
		}
	}
	p.Set(p.Bindings)
}

// InVersion gives the policy as a client sees it. One that knows no conditions is shown conditional
// bindings under altered roles.
func (p *Policy) InVersion(version int) Policy {
	shown := *p
	if version >= shown.Version {
		return shown
	}
	shown.Version, shown.Bindings = 1, slices.Clone(shown.Bindings)
	for i, b := range shown.Bindings {
		if b.Condition != nil {
			shown.Bindings[i] = Binding{
				Role: b.Role + "_withcond_" + core.HexDigest(b.Condition, 20), Members: b.Members,
			}
		}
	}
	return shown
}

// CheckEtag refuses a policy that was read before the last write.
func (p *Policy) CheckEtag(sent string) error {
	// Clients send the etag back in either alphabet of base64.
	if sent != "" && strings.NewReplacer("-", "+", "_", "/").Replace(sent) != p.Etag {
		return core.NewError(http.StatusConflict, "ABORTED",
			"There were concurrent policy changes. Please retry the whole read-modify-write with exponential backoff.")
	}
	return nil
}

// GrantAll answers a testIamPermissions: the caller has every permission that it asks about.
func GrantAll(r *core.Request) (any, error) {
	var asked struct {
		Permissions []string `json:"permissions,omitempty"`
	}
	return &asked, r.Decode(&asked)
}
