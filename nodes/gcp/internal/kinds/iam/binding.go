package iam

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes"
	"salmon/nodes/gcp/gcloud"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

var bindingKind = &kind.Kind{
	Name: "iam-binding", Doc: "That a member has a role on the project, or on one resource. It needs no name.",
	Example: "- kind: iam-binding\n  role: roles/logging.logWriter\n  member: serviceAccount:shop-app\n",
	Notes: []string{
		"Other members, and bindings with another condition's title or with none, are left alone. " +
			"On the stack's own resource, or for its own account, they are strays.",
		"down removes it only if the stack owns the resource, or the account, pool or custom role that it names, " +
			"or with adopt. With absent it is removed from anything but another stack's resource.",
		"On another stack's resource it is added only for an account or a pool of this stack, or with adopt.",
		"A condition with the same title and another text takes replace, " +
			"which adds the new grant and then removes the old.",
		"gcloud sets no condition on a repository, topic, subscription, job or subnet. " +
			"A bucket's needs uniform access.",
		"If IAM does not know a service agent of Google's yet, salmon has its API create it. " +
			"Except for Cloud Storage's, that needs gcloud's beta component.",
		"One on a resource takes a role that can get and set that resource's policy, such as roles/pubsub.admin, " +
			"roles/run.admin or, for any kind, roles/iam.securityAdmin.",
	},
	Roles: []string{"roles/resourcemanager.projectIamAdmin"},
	API:   "cloudresourcemanager.googleapis.com", Command: "projects", Collection: "bindings", Scope: kind.OfProject,
	Owner:  kind.Owner{Rule: whoseGrant, GoesWith: accountGranted, OnlyIfNamed: kind.MayBeByHand},
	Delete: kind.Delete{Data: kind.NoData},
	Fields: append([]kind.Field{
		{Key: "role", Path: "role", Type: role, Loose: true, Change: kind.Fixed, Required: true, Same: sameRole,
			Doc: "The role, such as roles/logging.logWriter, or a custom-role's name."},
		{Key: "member", Path: "member", Type: member, Change: kind.Fixed,
			Relation: kind.Mentions, Same: sameMember,
			Doc: "Who has it: user:EMAIL, group:EMAIL, serviceAccount:EMAIL or serviceAccount:NAME, and so on."},
		{Key: "members", Type: kind.SetOf(kind.FreeText), Added: true,
			Doc: "In place of member: all the people, groups and domains that have the role there. Any other is a stray."},
		{Key: "condition", Path: "conditions", Type: condition, Added: true, Change: kind.Live,
			Mend: replaceCondition, WhyNot: unlessReplacing,
			Doc: "When it holds. The title tells it from the member's other grants of the role."},
	}, resourceFields()...),
	AlsoReads: []string{"always"},
	Reserved:  []string{"condition", "condition-from-file", "all"},
	CheckName: func(string) error { return nil },
	Nameless:  true, OutlivesAPI: true,
	Lags:    true,
	Locator: bindingLocator{}, Behavior: binding{},
}

// takesNoCondition are the kinds whose commands have no flag for one. A repository's has, and then loses it.
var takesNoCondition = []string{"pubsub-topic", "pubsub-subscription", "run-job", "subnet"}

type binding struct{ kind.Default }

// Prepare writes out what the identity has settled.
func (binding) Prepare(d kind.Draft) {
	g := grantOf(d)
	respell := func(key, text string) {
		v := d.Written()[key]
		v.Parts = nodes.Text(text).Parts
		d.Written()[key] = v
	}
	if g.member == allMembers {
		// Its members' own nodes parse and compare the rest.
		delete(d.Written(), "condition")
		delete(d.Written(), "extra-args")
		list := d.Written()["members"]
		if list.Shape == nodes.Listed || list.Shape == nodes.Scalar {
			d.Written()["members"] = nodes.List()
		}
	} else {
		respell("member", g.member)
	}
	if g.on != nil {
		respell(g.on.Kind().Name, g.on.Path())
	}
}

func (binding) Validate(d kind.Declared) []kind.Flaw {
	on := "project"
	if resource := keys.BoundResource(d); resource != nil {
		on = resource.Kind().Name
	}
	switch {
	case on == "project" && slices.Contains(keys.Everyone, d.Text("member")):
		return []kind.Flaw{{Key: "member", Message: fmt.Sprintf(
			"member: %q is no member of a project: write user:EMAIL or the like, or name a resource such as a bucket",
			d.Text("member"))}}
	case on != "bucket" && projectRole.MatchString(d.Text("member")):
		return []kind.Flaw{{Key: "member", Message: "member: only a bucket takes a project's role as a member: name a group"}}
	case !d.Has("condition"):
	case slices.Contains(takesNoCondition, on) || on == "artifact-repository":
		return []kind.Flaw{{Key: "condition", Message: "gcloud cannot keep a condition on a " + on + ": remove it"}}
	case slices.Contains([]string{"roles/owner", "roles/editor", "roles/viewer"}, d.Text("role")):
		return []kind.Flaw{{Key: "condition", Message: "a basic role takes no condition: choose a narrower role"}}
	}
	return nil
}

func (binding) Links(d kind.Declared) kind.Links {
	if d.Has("members") {
		return kind.Links{}
	}
	email, on := strings.TrimPrefix(d.Text("member"), keys.AccountMember), keys.BoundResource(d)
	links := kind.Links{Lock: "the IAM policy of " + d.Project(), Serves: func(other kind.Declared) bool {
		return other.Text("service-account") == email || on != nil && other.Path() == on.Path() ||
			other.Kind().Name == "service-account" && keys.EmailOf(other) == email
	}}
	if on != nil {
		links.Lock = keys.PolicyLock(on)
	}
	links.After = clustersOf(d.Stack(), d.Text("member"))
	if a, is := agentOf(d.Text("member")); is {
		links.Needs = append(links.Needs, a.apiPath(d))
		if on != nil && on.Kind().Name == "kms-key" {
			links.Opens = on.Path()
		}
	}
	if keys.GrantsSecrets(d) {
		links.Lag = gcloud.SecretDenied
	}
	return links
}

func accountGranted(d kind.Declared) kind.Declared {
	return keys.AccountOf(d.Stack(), strings.TrimPrefix(d.Text("member"), keys.AccountMember))
}

func (binding) Create(o kind.Observed) kind.Decision {
	add := bindingCall(o, "add", o.Text("condition"), o.ExtraArgs()...)
	if a, is := agentOf(o.Text("member")); is {
		return keys.WithAgent(o, a.project, a.api, add)
	}
	return kind.Do(add)
}

func (binding) Delete(o kind.Observed, _ kind.Purpose) kind.Decision {
	var decision kind.Decision
	conditions := o.Live("condition").Items
	if o.Get("always").Bool() {
		conditions = append(conditions, "")
	}
	for _, when := range conditions {
		decision.Calls = append(decision.Calls, kind.Disruptive(bindingCall(o, "remove", when)))
	}
	return decision
}

func unlessReplacing(o kind.Observed, _ kind.Change) string {
	if !o.Permitted(decl.Replace) {
		return "a grant with another text would stay beside the new one: to have it removed, " +
			kind.HowToPermit(decl.Replace)
	}
	return ""
}

// replaceCondition adds first, so that the member is never without the role.
func replaceCondition(o kind.Observed, c kind.Change) (calls []kind.Call) {
	for _, when := range c.Declared.Minus(c.Live) {
		calls = append(calls, bindingCall(o, "add", when))
	}
	for _, when := range c.Live.Minus(c.Declared) {
		calls = append(calls, bindingCall(o, "remove", when))
	}
	return calls
}

func bindingCall(o kind.Observed, verb, when string, more ...string) kind.Call {
	who, role := o.Get("member").Str, o.Get("role").Str
	if !o.Exists() {
		who, role = asIAMTakes(o, o.Text("member")), o.Text("role")
	}
	flags, on := []string{"--member=" + who, "--role=" + role}, grantOf(o).on
	if on == nil || !slices.Contains(takesNoCondition, on.Kind().Name) {
		flags = append(flags, "--condition="+cmp.Or(when, "None"))
	}
	return policyCall(o, on, verb+"-iam-policy-binding", append(flags, more...)...)
}

// policyCall is a call about the policy of a resource, or with none of the node's project.
func policyCall(d, on kind.Declared, verb string, flags ...string) kind.Call {
	if on == nil {
		return kind.NewCall("projects", verb, d.Project(), flags...)
	}
	call := on.Call(verb, flags...)
	call.Merge = false
	return call
}

// whoseGrant is the rule of who may add a grant, and who may change or remove it.
func whoseGrant(o kind.Observed) string {
	switch {
	case o.Permitted(decl.Adopt):
		return ""
	case o.Exists() && !o.Absent():
		return bindingIsNotOurs(o)
	}
	return isOnAnothersResource(o)
}

// isOnAnothersResource lets a stack open another's resource only to an account or a pool of its own.
func isOnAnothersResource(o kind.Observed) string {
	on := grantOf(o).on
	if on == nil || on.Kind().Owner.Mark == nil {
		return ""
	}
	for _, who := range []kind.Declared{accountOf(o.Stack(), o.Text("member")), poolOf(o.Stack(), o.Text("member"))} {
		if who != nil && who.InRecipe() && who.Lifecycle() != engine.Observe && o.Of(who).Claim().Ours {
			return ""
		}
	}
	const wayOut = "grant it from there or, to do it from here, add may: [adopt] to the binding"
	if !on.InRecipe() && kind.IsDenied(o.Peek(on.Query()).Err) {
		return fmt.Sprintf("you may not list the kind %s, so %s could be another stack's: %s", on.Kind().Name, on.Name(),
			wayOut)
	}
	if owner := o.Of(on).Claim().Owner; owner != "" && owner != o.OwnClaim().Owner {
		return fmt.Sprintf("its %s belongs to the stack %q: %s", on.Kind().Name, owner, wayOut)
	}
	return ""
}

func bindingIsNotOurs(o kind.Observed) string {
	for _, holder := range []kind.Declared{
		grantOf(o).on, accountOf(o.Stack(), o.Text("member")), poolOf(o.Stack(), o.Text("member")),
		o.Stack().Of("custom-role", o.Text("role")),
	} {
		if holder == nil || holder.Kind().Owner.Mark == nil ||
			!holder.InRecipe() && (holder.Kind().Name != "service-account" || holder.Project() != o.Project()) {
			continue
		}
		if owner := o.Of(holder); owner.Exists() && owner.Claim().Ours {
			return ""
		}
	}
	return "its member is no service account of this stack, so the binding may be somebody else's: " +
		"add may: [adopt] to have it removed"
}
