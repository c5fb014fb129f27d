package main

import (
	"net/netip"
	"os"
	"regexp"
	"strings"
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
	return "# A trial of salmon " + where + "\n\n" + outcome + "\n"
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
