package iam

import (
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

// A bindingLocator finds bindings in their project's one policy. A binding's name is its role and its member.
type bindingLocator struct{ kind.Listed }

func (bindingLocator) List(d kind.Declared, _ kind.Where) engine.Query {
	return kind.NewQuery("projects get-iam-policy", "", []string{"bindings", "etag"}, d.Project())
}

func (bindingLocator) Identify(d kind.Draft) kind.Ref {
	keys, r := d.Written(), d.Report()
	var parts []string
	for _, f := range d.Kind().Fields {
		if _, declared := keys[f.Key]; !declared {
			r.Addf(nodes.Pos{}, "it has no %s: add that key (%s)", f.Key, f.Doc)
		}
		part, _ := decl.Scalar(keys, f.Key, r, func(text string) (string, error) {
			return f.Type.Parse(d, strings.TrimSpace(text))
		})
		parts = append(parts, part)
	}
	return kind.Ref{Place: d.Place(), Name: strings.Join(parts, "/")}
}

func (bindingLocator) Observe(r kind.Reader) (gjson.Result, error) {
	role, member := roleAndMember(r.Name())
	grants, err := grantsIn(r.List(r.Query()))
	for _, grant := range grants {
		if isRole(r, kind.One(grant.Get("role").Str), role) && isMember(r, kind.One(grant.Get("member").Str), member) {
			return grant, nil
		}
	}
	return gjson.Result{}, err
}

// Survey finds the roles of the project's own service accounts. People's roles are seldom a recipe's business.
func (bindingLocator) Survey(r kind.Reader, _ []string) (found []kind.Declared) {
	grants, err := grantsIn(r.List(r.Query()))
	if err != nil {
		r.Fail(kind.Unreadable("the IAM policy", err))
	}
	for _, grant := range grants {
		email, isAccount := strings.CutPrefix(grant.Get("member").Str, keys.AccountMember)
		if account := keys.AccountOf(r.Stack(), email); isAccount && account != nil &&
			account.Project() == r.Project() {
			found = append(found,
				r.Stack().At(r.Kind().Name, r.Place(), grant.Get("role").Str+"/"+grant.Get("member").Str))
		}
	}
	return found
}

// grantsIn returns what a policy grants with no condition, each as an object with a role and a member.
func grantsIn(items map[string]string) (grants []gjson.Result, err error) {
	policy := gjson.Parse(items[""])
	if bindings := policy.Get("bindings"); len(items) > 0 &&
		(!policy.Get("etag").Exists() || bindings.Exists() && !bindings.IsArray()) {
		return nil, errors.New("it is no IAM policy")
	}
	for _, binding := range policy.Get("bindings").Array() {
		if binding.Get("role").Type != gjson.String {
			return nil, errors.New("a binding has no role")
		}
		for _, member := range binding.Get("members").Array() {
			if !binding.Get("condition").Exists() {
				grants = append(grants, gjson.Parse(`{"role":`+binding.Get("role").Raw+`,"member":`+member.Raw+`}`))
			}
		}
	}
	return grants, nil
}

// roleAndMember splits a binding's name, which is all that a node has if it was only found.
func roleAndMember(name string) (role, member kind.Value) {
	owner, rest, _ := strings.Cut("/"+name, "/roles/")
	id, who, _ := strings.Cut(rest, "/")
	return kind.One((owner + "/roles/" + id)[1:]), kind.One(who)
}
