package main

import (
	"cmp"
	"fmt"
	"net/netip"
	"os"
	"regexp"
	"slices"
	"strings"

	"salmon/nodes/gcp/gcloud"
)

func (t *trial) summary(err error) string {
	where := "on Google Cloud"
	if os.Getenv("SALMON_SANDBOX") != "" {
		where = "in the sandbox"
	}
	outcome := "Every stage went as expected."
	if err != nil {
		outcome = "- " + strings.ReplaceAll(err.Error(), "\n", "\n- ")
	}
	parts := slices.Concat([]string{"# A trial of salmon " + where, outcome}, t.notes,
		[]string{"## Errors whose words salmon did not know", t.unknownWordings()})
	return strings.Join(parts, "\n\n") + "\n"
}

// failedCall matches the line that -v prints for a call that has failed: gcloud's command, and the error.
var failedCall = regexp.MustCompile(`(?m)^(?:ran|read) .*?(gcloud(?: [a-z][-a-z]*)+) .* # [^ ]+, failed: (.*)$`)

func (t *trial) unknownWordings() string {
	var lines []string
	for _, call := range failedCall.FindAllStringSubmatch(t.log.String(), -1) {
		if words, known := gcloud.Wording(call[2]); !known {
			// Two that differ only in what the report leaves out are one.
			lines = append(lines, t.anonymous(fmt.Sprintf("- `%s`: %s", call[1], words)))
		}
	}
	slices.Sort(lines)
	return cmp.Or(strings.Join(slices.Compact(lines), "\n"), "There were none.")
}

var (
	email      = regexp.MustCompile(`[-+.\w]+(@|%40)[-\w]+(\.[-\w]+)+`)
	principal  = regexp.MustCompile(`principal(Set)?://\S+`)
	token      = regexp.MustCompile(`ya29\.[-.\w]+`)
	longNumber = regexp.MustCompile(`\d{9,}`)
	ipAddress  = regexp.MustCompile(`\d+\.\d+\.\d+\.\d+`)
)

// anonymous takes out what could tell whose project it was. gcloud's errors name accounts, and projects by number.
func (t *trial) anonymous(text string) string {
	text = email.ReplaceAllString(principal.ReplaceAllString(text, "PRINCIPAL"), "EMAIL")
	text = token.ReplaceAllString(text, "TOKEN")
	for part := range strings.SplitSeq(t.project, ":") { // as in example.com:shop
		if part != "" {
			text = strings.ReplaceAll(text, part, "PROJECT")
		}
	}
	if home, err := os.UserHomeDir(); err == nil && len(home) > 1 {
		text = strings.ReplaceAll(text, home, "~")
	}
	return ipAddress.ReplaceAllStringFunc(longNumber.ReplaceAllString(text, "NUMBER"), func(found string) string {
		if ip, err := netip.ParseAddr(found); err == nil && ip.IsGlobalUnicast() && !ip.IsPrivate() {
			return "IP"
		}
		return found
	})
}
