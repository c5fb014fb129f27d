package gcp

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/nodes"
)

var serviceAccount = kind{
	name: "service-account", doc: "An account for machines and programs to run as.",
	example: "- kind: service-account\n  name: shop-app\n  display-name: The shop\n",
	notes:   []string{"Other nodes may name it by its name alone."},
	roles:   []string{"roles/iam.serviceAccountAdmin"},
	api:     "iam.googleapis.com", command: "iam service-accounts", collection: "serviceAccounts", scope: ofProject,
	mark: inDescription, loses: "its keys, and the roles granted to it",
	fields: []field{
		{key: "display-name", path: "displayName", value: freeText, change: live, mend: updateAccount, doc: "A name for people."},
		func() field { f := descriptionField(live); f.mend = updateAccount; return f }(),
	},
	outputs:     []output{{name: "email", known: emailOf, doc: "Its email address."}},
	alsoReads:   []string{"disabled"},
	checkName:   checkAccountName,
	knownAs:     func(n *node) []string { return []string{emailOf(n), accountMember + emailOf(n)} },
	query:       accountsQuery,
	outlivesAPI: true,
	listedAs:    func(s *situation, email string) *node { return s.stack.accountOf(email) },
	// Only the list can show that it is absent: describe answers 403.
	find: func(s *situation) (gjson.Result, error) { return gjson.Parse(s.list(s.query())[emailOf(s.node)]), nil },
	state: func(s *situation) state {
		if s.live.Get("disabled").Bool() {
			return state{verdict: engine.OK, reason: "account-disabled", message: "it is disabled: gcloud iam service-accounts enable undoes that"}
		}
		return steady
	},
	delete: func(s *situation) []engine.Step { return []engine.Step{disruptive(byEmail(s, "delete"))} },
	survey: func(v *survey, k *kind) (found []*node) {
		for _, email := range slices.Sorted(maps.Keys(v.list(accountsQuery(&node{kind: k, place: v.place})))) {
			if n := v.stack.accountOf(email); n != nil && n.project == v.project {
				found = append(found, n)
			}
		}
		return found
	},
}

var checkAccountName = checkBy("account name", `[a-z][-a-z0-9]{4,28}[a-z0-9]`, "use 6 to 30 lower-case letters, digits and hyphens, starting with a letter")

func accountsQuery(n *node) engine.Query {
	return newQuery("iam service-accounts list", "email", n.kind.projection(), "--project="+n.project)
}

func byEmail(s *situation, verb string, flags ...string) engine.Step {
	step := s.step(verb, flags...)
	step.Name = emailOf(s.node)
	return step
}

func updateAccount(s *situation, c change) []engine.Step {
	return []engine.Step{byEmail(s, "update", c.field.flags(s.node, c.declared)...)}
}

const accountDomain = ".iam.gserviceaccount.com"

func emailOf(n *node) string { return emailIn(n.project, n.name) }

func emailIn(project, name string) string {
	if domain, id, scoped := strings.Cut(project, ":"); scoped {
		project = id + "." + domain
	}
	return name + "@" + project + accountDomain
}

// accountOf returns the node of an account that a project's user made, or nil for another email.
func (st *stack) accountOf(email string) *node {
	name, host, _ := strings.Cut(email, "@")
	project, ok := strings.CutSuffix(host, accountDomain)
	if id, domain, scoped := strings.Cut(project, "."); scoped {
		project = domain + ":" + id
	}
	if !ok || checkAccountName(name) != nil || checkProject(project) != nil {
		return nil
	}
	return st.nodeAt(kindsByName["service-account"], place{project: project}, name)
}

var emailPattern = regexp.MustCompile(`^[a-z0-9][-+._a-z0-9]*@[a-z0-9][-.a-z0-9]*$`)

// account is the type of a service account: its email, or the name of one that is declared or in the node's project.
var account = valueType{name: "service account", form: nodes.FormText, refers: "service-account", parse: parseAccount,
	fromJSON: func(email string) (string, error) { return strings.ToLower(email), nil }}

func parseAccount(n *node, text string) (string, error) {
	name := baseName(strings.ToLower(text))
	if emailPattern.MatchString(name) {
		return name, nil
	}
	if checkAccountName(name) != nil {
		return "", fmt.Errorf("%q is no service account: write its email, or its name of 6 to 30 characters", text)
	}
	if declared := n.stack.byName[kindAndName{kindsByName["service-account"], name}]; len(declared) == 1 {
		return emailOf(declared[0]), nil
	}
	return emailIn(n.project, name), nil
}

// defaultAccount is the project's own Compute account, whose email holds a number that no recipe knows.
const defaultAccount = "default"

// accountOr is account with words of its own, such as default.
func accountOr(words ...string) valueType {
	t := account
	t.name += ", or " + strings.Join(words, " or ")
	t.parse = func(n *node, text string) (string, error) {
		if word := strings.ToLower(text); slices.Contains(words, word) {
			return word, nil
		}
		return parseAccount(n, text)
	}
	return t
}

func isDefaultAccount(email string) bool {
	return email == defaultAccount || strings.HasSuffix(email, "-compute@developer.gserviceaccount.com")
}

func sameAccount(_ *situation, live, declared value) bool {
	return live.text() == declared.text() || declared.text() == defaultAccount && isDefaultAccount(live.text())
}

// exportAccount leaves the default account out.
func exportAccount(_ *situation, v value) value {
	if isDefaultAccount(v.text()) {
		return value{}
	}
	return v
}
