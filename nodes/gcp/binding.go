package gcp

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes"
)

var iamBinding = kind{
	name: "iam-binding", doc: "That a member has a role on the project. It needs no name.",
	example: "- kind: iam-binding\n  role: roles/logging.logWriter\n  member: serviceAccount:shop-app\n",
	notes: []string{
		"Other members, and bindings with a condition, are left alone.",
		"down removes it only if the member is a service account that the stack owns, or with adopt.",
	},
	roles: []string{"roles/resourcemanager.projectIamAdmin"},
	api:   "cloudresourcemanager.googleapis.com", command: "projects", collection: "bindings", scope: ofProject,
	fields: []field{
		{key: "role", path: "role", value: role, change: fixed, required: true, same: sameRole,
			doc: "The role, such as roles/logging.logWriter."},
		{key: "member", path: "member", value: member, change: fixed, required: true,
			same: sameMember, doc: "Who has it: user:EMAIL, group:EMAIL, serviceAccount:EMAIL or serviceAccount:NAME, and so on."},
	},
	reserved:  []string{"condition", "condition-from-file", "all"},
	checkName: func(string) error { return nil },
	nameless:  true, identify: nameAfterRoleAndMember,
	serves: func(n, other *node) bool {
		email := strings.TrimPrefix(n.text("member"), accountMember)
		return other.text("service-account") == email || other.kind.name == "service-account" && emailOf(other) == email
	},
	query:       func(n *node) engine.Query { return policyQuery(n.project) },
	find:        findBinding,
	lock:        func(n *node) string { return "the IAM policy of " + n.project },
	create:      func(s *situation) []engine.Step { return []engine.Step{bindingStep(s, "add", s.extraArgs...)} },
	delete:      func(s *situation) []engine.Step { return []engine.Step{disruptive(bindingStep(s, "remove"))} },
	whyStays:    bindingIsNotOurs,
	survey:      bindingsOfAccounts,
	goesWith:    func(n *node) *node { return n.stack.accountOf(strings.TrimPrefix(n.text("member"), accountMember)) },
	outlivesAPI: true,
	onlyIfNamed: "it has no mark of its own, and may have been added by hand",
}

const accountMember = "serviceAccount:"

var rolePattern = regexp.MustCompile(`^((projects/[-.:a-z0-9]+|organizations/\d+)/)?roles/[A-Za-z][_.A-Za-z0-9]*$`)

var role = scalar("role", func(text string) (string, error) {
	if !strings.Contains(text, "/") {
		text = "roles/" + text
	}
	if !rolePattern.MatchString(text) {
		return "", fmt.Errorf("%q is no role: write one such as roles/logging.logWriter or projects/PROJECT/roles/NAME", text)
	}
	return text, nil
})

var (
	memberTypes   = []string{"user", "group", "serviceAccount", "domain", "principal", "principalSet"}
	memberPattern = regexp.MustCompile(`^[!-~]+$`)
)

var member = valueType{name: "member", form: nodes.FormText, refers: "service-account", parse: func(n *node, text string) (string, error) {
	sort, who, typed := strings.Cut(text, ":")
	if !typed && (checkAccountName(text) == nil || strings.HasSuffix(text, ".gserviceaccount.com")) {
		sort, who = "serviceAccount", text
	}
	sort, err := decl.Choice(sort, memberTypes)
	switch who = strings.TrimSpace(who); {
	case err != nil || !memberPattern.MatchString(who):
		return "", fmt.Errorf("%q is no member of a project: write user:EMAIL, group:EMAIL, serviceAccount:EMAIL or domain:NAME", text)
	case strings.HasPrefix(sort, "principal") || strings.Contains(who, ".svc.id.goog["):
	case sort == "serviceAccount":
		who, err = parseAccount(n, who)
	default:
		who = strings.ToLower(who)
	}
	return sort + ":" + who, err
}}

func nameAfterRoleAndMember(n *node, keys nodes.Keys, r *decl.Report) {
	var parts []string
	for _, f := range n.kind.fields {
		if _, declared := keys[f.key]; !declared {
			r.Addf(nodes.Pos{}, "it has no %s: add that key (%s)", f.key, f.doc)
		}
		part, _ := decl.Scalar(keys, f.key, r, func(text string) (string, error) { return f.value.parse(n, strings.TrimSpace(text)) })
		parts = append(parts, part)
	}
	n.name = strings.Join(parts, "/")
}

func policyQuery(project string) engine.Query {
	return newQuery("projects get-iam-policy", "", []string{"bindings", "etag"}, project)
}

// grantsIn returns what a policy grants with no condition, each as an object with a role and a member.
func grantsIn(items map[string]string) (grants []gjson.Result, err error) {
	policy := gjson.Parse(items[""])
	if bindings := policy.Get("bindings"); len(items) > 0 && (!policy.Get("etag").Exists() || bindings.Exists() && !bindings.IsArray()) {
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
func roleAndMember(name string) (role, member value) {
	owner, rest, _ := strings.Cut("/"+name, "/roles/")
	id, who, _ := strings.Cut(rest, "/")
	return one((owner + "/roles/" + id)[1:]), one(who)
}

// sameRole folds case only for Google's own roles, no two of which differ by that alone.
func sameRole(s *situation, live, declared value) bool {
	if strings.HasPrefix(declared.text(), "roles/") {
		return strings.EqualFold(live.text(), declared.text())
	}
	return s.provenSame(live.text(), declared.text())
}

// sameMember folds the case of an address, which IAM keeps as it was registered. Other identities are case-sensitive.
func sameMember(s *situation, live, declared value) bool {
	if who := declared.text(); strings.HasPrefix(who, "principal") || strings.Contains(who, ".svc.id.goog[") {
		return s.provenSame(live.text(), who)
	}
	return strings.EqualFold(live.text(), declared.text())
}

func findBinding(s *situation) (gjson.Result, error) {
	role, member := roleAndMember(s.name)
	grants, err := grantsIn(s.list(s.query()))
	for _, grant := range grants {
		if sameRole(s, one(grant.Get("role").Str), role) && sameMember(s, one(grant.Get("member").Str), member) {
			return grant, nil
		}
	}
	return gjson.Result{}, err
}

func bindingStep(s *situation, verb string, more ...string) engine.Step {
	who, role := s.text("member"), s.text("role")
	if s.live.Exists() {
		who, role = s.live.Get("member").Str, s.live.Get("role").Str
	}
	return newStep("projects "+verb+"-iam-policy-binding", s.project,
		append([]string{"--member=" + who, "--role=" + role, "--condition=None"}, more...)...)
}

func bindingIsNotOurs(s *situation) string {
	if s.permitted(decl.Adopt) {
		return ""
	}
	if account := s.stack.accountOf(strings.TrimPrefix(s.text("member"), accountMember)); account != nil && strings.HasPrefix(s.text("member"), accountMember) &&
		(account.declared() || account.project == s.project) {
		if owner := s.of(account); owner.live.Exists() && owner.readClaim().ours {
			return ""
		}
	}
	return "its member is no service account of this stack, so the binding may be somebody else's: add may: [adopt] to have it removed"
}

// bindingsOfAccounts finds the roles of the project's own service accounts. People's roles are seldom a recipe's business.
func bindingsOfAccounts(v *survey, k *kind) (found []*node) {
	grants, err := grantsIn(v.list(policyQuery(v.project)))
	if err != nil {
		v.fail(unreadable("the IAM policy", err))
	}
	for _, grant := range grants {
		email, isAccount := strings.CutPrefix(grant.Get("member").Str, accountMember)
		if account := v.stack.accountOf(email); isAccount && account != nil && account.project == v.project {
			found = append(found, v.stack.nodeAt(k, place{project: v.project}, grant.Get("role").Str+"/"+grant.Get("member").Str))
		}
	}
	return found
}
