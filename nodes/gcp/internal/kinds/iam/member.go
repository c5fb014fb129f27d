package iam

import (
	"fmt"
	"regexp"
	"strings"

	"salmon/internal/decl"
	"salmon/nodes"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

var rolePattern = regexp.MustCompile(`^((projects/[-.:a-z0-9]+|organizations/\d+)/)?roles/[A-Za-z][_.A-Za-z0-9]*$`)

var role = kind.Scalar("role", func(text string) (string, error) {
	if !strings.Contains(text, "/") {
		text = "roles/" + text
	}
	if !rolePattern.MatchString(text) {
		return "", fmt.Errorf("%q is no role: write one such as roles/logging.logWriter or projects/PROJECT/roles/NAME",
			text)
	}
	return text, nil
})

var (
	memberTypes   = []string{"user", "group", "serviceAccount", "domain", "principal", "principalSet"}
	memberPattern = regexp.MustCompile(`^[!-~]+$`)
)

var member = kind.Type{Name: "member", Form: nodes.FormText, Refers: []string{"service-account"},
	Parse: func(d kind.Declared, text string) (string, error) {
		sort, who, typed := strings.Cut(text, ":")
		if !typed && (keys.CheckAccountName(text) == nil || strings.HasSuffix(text, ".gserviceaccount.com")) {
			sort, who = "serviceAccount", text
		}
		sort, err := decl.Choice(sort, memberTypes)
		switch who = strings.TrimSpace(who); {
		case err != nil || !memberPattern.MatchString(who):
			return "", fmt.Errorf(
				"%q is no member of a project: write user:EMAIL, group:EMAIL, serviceAccount:EMAIL or domain:NAME",
				text)
		case strings.HasPrefix(sort, "principal") || strings.Contains(who, ".svc.id.goog["):
		case sort == "serviceAccount":
			who, err = keys.ParseAccount(d, who)
		default:
			who = strings.ToLower(who)
		}
		return sort + ":" + who, err
	}}

// isRole folds case only for Google's own roles, no two of which differ by that alone.
func isRole(r kind.Reader, live, declared kind.Value) bool {
	if strings.HasPrefix(declared.Text(), "roles/") {
		return strings.EqualFold(live.Text(), declared.Text())
	}
	return kind.ProvenSame(r, live.Text(), declared.Text())
}

// isMember folds the case of an address, which IAM keeps as it was registered. Other identities are case-sensitive.
func isMember(r kind.Reader, live, declared kind.Value) bool {
	if who := declared.Text(); strings.HasPrefix(who, "principal") || strings.Contains(who, ".svc.id.goog[") {
		return kind.ProvenSame(r, live.Text(), who)
	}
	return strings.EqualFold(live.Text(), declared.Text())
}

func sameRole(o kind.Observed, live, declared kind.Value) bool   { return isRole(o, live, declared) }
func sameMember(o kind.Observed, live, declared kind.Value) bool { return isMember(o, live, declared) }
