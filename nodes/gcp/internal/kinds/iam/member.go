package iam

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

var rolePattern = regexp.MustCompile(`^((projects/[-.:a-z0-9]+|organizations/\d+)/)?roles/[A-Za-z][_.A-Za-z0-9]*$`)

var role = kind.Type{Name: "role", Form: nodes.FormText, Refers: []string{"custom-role"}, Parse: parseRole}

// parseRole takes a bare name for a custom role that the recipe declares, or else for one of Google's.
func parseRole(d kind.Declared, text string) (string, error) {
	if declared := d.Stack().Named("custom-role", strings.TrimPrefix(text, "custom-role/")); len(declared) == 1 {
		return declared[0].Path(), nil
	}
	if !strings.Contains(text, "/") {
		text = "roles/" + text
	}
	if !rolePattern.MatchString(text) {
		return "", fmt.Errorf("%q is no role: write one such as roles/logging.logWriter or projects/PROJECT/roles/NAME",
			text)
	}
	return text, nil
}

var (
	memberTypes = []string{
		"user", "group", "serviceAccount", "domain", "principal", "principalSet", "projectOwner", "projectEditor",
		"projectViewer",
	}
	memberPattern = regexp.MustCompile(`^[!-~]+$`)
)

var member = kind.Type{
	Name: "member", Form: nodes.FormText, Refers: []string{"service-account", "workload-identity-pool"},
	Parse: parseMember,
	Targets: func(d kind.Declared, who string) []string {
		if pool := poolOf(d.Stack(), who); pool != nil {
			return []string{pool.Path()}
		}
		return []string{who}
	},
}

func parseMember(d kind.Declared, text string) (string, error) {
	if public, err := decl.Choice(text, keys.Everyone); err == nil {
		return public, nil
	}
	sort, who, typed := strings.Cut(text, ":")
	if !typed && (keys.CheckAccountName(text) == nil || strings.HasSuffix(text, ".gserviceaccount.com")) {
		sort, who = "serviceAccount", text
	}
	sort, err := decl.Choice(sort, memberTypes)
	switch who = strings.TrimSpace(who); {
	case err != nil || !memberPattern.MatchString(who):
		return "", fmt.Errorf(
			"%q is no member of a project: write user:EMAIL, group:EMAIL, serviceAccount:EMAIL or domain:NAME", text)
	case strings.HasPrefix(sort, "principal") || strings.Contains(who, ".svc.id.goog[") || numberOf.MatchString(who):
	case sort == "serviceAccount":
		who, err = keys.ParseAccount(d, who)
	default:
		who = strings.ToLower(who)
	}
	return sort + ":" + who, err
}

func accountOf(st kind.Stack, who string) kind.Declared {
	if email, isAccount := strings.CutPrefix(who, keys.AccountMember); isAccount {
		return keys.AccountOf(st, email)
	}
	return nil
}

var inPool = regexp.MustCompile(
	`^(principal(?:Set)?://iam\.googleapis\.com/projects/)([^/]+)(/locations/global/workloadIdentityPools/([^/]+)/.*)$`)

// poolOf returns the pool that an identity is in. A project's number is taken to be that of a declared pool's project.
func poolOf(st kind.Stack, who string) kind.Declared {
	parts := inPool.FindStringSubmatch(who)
	if parts == nil {
		return nil
	}
	if declared := st.Named("workload-identity-pool", parts[4]); len(declared) == 1 && kind.IsProjectNumber(parts[2]) {
		return declared[0]
	}
	return st.At("workload-identity-pool", kind.Place{Project: numberOf.ReplaceAllString(parts[2], "$1")}, parts[4])
}

var inWorkloadPool = regexp.MustCompile(`[:/](([-.:a-z0-9]+)\.svc\.id\.goog)[\[/]`)

// clustersOf returns the declared clusters that use a pod's pool, which exists only once one of them does.
func clustersOf(st kind.Stack, who string) (clusters []engine.ID) {
	parts := inWorkloadPool.FindStringSubmatch(who)
	if parts == nil {
		return nil
	}
	for _, cluster := range st.All("cluster") {
		if cluster.Text("workload-pool") == parts[1] || cluster.IsTrue("autopilot") && cluster.Project() == parts[2] {
			clusters = append(clusters, cluster.ID())
		}
	}
	return clusters
}

// A member is part of a binding's identity, which must be known before anything is read.
// So a project's number stands in it as {PROJECT}, and in a pool's path the id does too.
var numberOf = regexp.MustCompile(`\{([-.:a-z0-9]+)\}`)

// withoutOutputs puts that spelling in the place of the outputs that hold a project's number.
func withoutOutputs(d kind.Declared, v nodes.Value) nodes.Value {
	v.Parts = slices.Clone(v.Parts)
	for i, part := range v.Parts {
		if project, isNumber := strings.CutPrefix(string(part.Output.Node), "project-number/"); isNumber {
			v.Parts[i] = nodes.Part{Text: "{" + project + "}"}
		}
		for _, pool := range d.Stack().All("workload-identity-pool") {
			if part.Output == (engine.Output{Node: pool.ID(), Name: "name"}) {
				v.Parts[i] = nodes.Part{Text: pool.Path()}
			}
		}
		for _, project := range d.Stack().All("project") {
			if part.Output == (engine.Output{Node: project.ID(), Name: "number"}) {
				v.Parts[i] = nodes.Part{Text: "{" + project.Name() + "}"}
			}
		}
	}
	return v
}

// asIAMTakes reads the projects' numbers that a member needs.
func asIAMTakes(r kind.Reader, who string) string {
	if parts := inPool.FindStringSubmatch(who); parts != nil && kind.CheckProject(parts[2]) == nil {
		who = parts[1] + "{" + parts[2] + "}" + parts[3]
	}
	return numberOf.ReplaceAllStringFunc(who, func(marked string) string {
		project := r.List(kind.ProjectQuery(strings.Trim(marked, "{}")))
		return cmp.Or(gjson.Get(project[""], "projectNumber").String(), marked)
	})
}

// isRole folds case only for Google's own roles, no two of which differ by that alone.
func isRole(r kind.Reader, live, declared kind.Value) bool {
	if strings.HasPrefix(declared.Text(), "roles/") {
		return strings.EqualFold(live.Text(), declared.Text())
	}
	return kind.ProvenSame(r, live.Text(), declared.Text())
}

// isMember folds the case of an address, which IAM keeps as it was registered. Other identities are case-sensitive.
func isMember(r kind.Reader, live, declared kind.Value) bool {
	if numberOf.MatchString(declared.Text()) {
		declared = kind.One(asIAMTakes(r, declared.Text()))
	}
	if who := declared.Text(); strings.HasPrefix(who, "principal") || strings.Contains(who, ".svc.id.goog[") {
		return kind.ProvenSame(r, live.Text(), who)
	}
	return strings.EqualFold(live.Text(), declared.Text())
}

func sameRole(o kind.Observed, live, declared kind.Value) bool   { return isRole(o, live, declared) }
func sameMember(o kind.Observed, live, declared kind.Value) bool { return isMember(o, live, declared) }
