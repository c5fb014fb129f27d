package iam

import (
	"strings"

	"salmon/internal/decl"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

var bindingKind = &kind.Kind{
	Name: "iam-binding", Doc: "That a member has a role on the project. It needs no name.",
	Example: `- kind: iam-binding
  role: roles/logging.logWriter
  member: serviceAccount:shop-app
`,
	Notes: []string{
		"Other members, and bindings with a condition, are left alone.",
		"down removes it only if the member is a service account that the stack owns, or with adopt.",
	},
	Roles: []string{"roles/resourcemanager.projectIamAdmin"},
	API:   "cloudresourcemanager.googleapis.com", Command: "projects", Collection: "bindings", Scope: kind.OfProject,
	Fields: []kind.Field{
		{Key: "role", Path: "role", Type: role, Change: kind.Fixed, Required: true, Same: sameRole,
			Doc: "The role, such as roles/logging.logWriter."},
		{Key: "member", Path: "member", Type: member, Loose: true, Change: kind.Fixed, Required: true,
			Same: sameMember,
			Doc:  "Who has it: user:EMAIL, group:EMAIL, serviceAccount:EMAIL or serviceAccount:NAME, and so on."},
	},
	Reserved:  []string{"condition", "condition-from-file", "all"},
	CheckName: func(string) error { return nil },
	Nameless:  true, OutlivesAPI: true,
	OnlyIfNamed: "it has no mark of its own, and may have been added by hand",
	Locator:     bindingLocator{}, Behavior: binding{},
}

type binding struct{ kind.Default }

func (binding) Links(d kind.Declared) kind.Links {
	email := strings.TrimPrefix(d.Text("member"), keys.AccountMember)
	return kind.Links{Lock: "the IAM policy of " + d.Project(), Serves: func(other kind.Declared) bool {
		return other.Text("service-account") == email ||
			other.Kind().Name == "service-account" && keys.EmailOf(other) == email
	}}
}

func (binding) GoesWith(d kind.Declared) kind.Declared {
	return keys.AccountOf(d.Stack(), strings.TrimPrefix(d.Text("member"), keys.AccountMember))
}

func (binding) Create(o kind.Observed) kind.Decision {
	return kind.Do(bindingCall(o, "add", o.ExtraArgs()...))
}

func (binding) Delete(o kind.Observed, _ kind.Purpose) kind.Decision {
	return kind.Decision{Stays: bindingIsNotOurs(o), Calls: []kind.Call{kind.Disruptive(bindingCall(o, "remove"))}}
}

func bindingCall(o kind.Observed, verb string, more ...string) kind.Call {
	who, role := o.Text("member"), o.Text("role")
	if o.Exists() {
		who, role = o.Get("member").Str, o.Get("role").Str
	}
	return kind.NewCall("projects", verb+"-iam-policy-binding", o.Project(),
		append([]string{"--member=" + who, "--role=" + role, "--condition=None"}, more...)...)
}

func bindingIsNotOurs(o kind.Observed) string {
	if o.Permitted(decl.Adopt) {
		return ""
	}
	if account := keys.AccountOf(o.Stack(), strings.TrimPrefix(o.Text("member"), keys.AccountMember)); account != nil &&
		strings.HasPrefix(o.Text("member"), keys.AccountMember) &&
		(account.InRecipe() || account.Project() == o.Project()) {
		if owner := o.Of(account); owner.Exists() && owner.Claim().Ours {
			return ""
		}
	}
	return "its member is no service account of this stack, so the binding may be somebody else's: add may: " +
		"[adopt] to have it removed"
}
