package redact

import (
	"net/url"
	"regexp"
	"strings"
)

var (
	anyURL   = regexp.MustCompile(`[a-zA-Z][-+.a-zA-Z0-9]*://[^\s"<>]+`)
	userinfo = regexp.MustCompile(`^([^:]+://)[^/?#]*@`)
	// credentialName matches the names under which services take a credential in a query.
	credentialName = regexp.MustCompile(`(?i)token|secret|passw|credential|signature|auth|api.?key|access.?key|` +
		`session|(^|[-_.])(key|pwd|pass|sig|code|jwt|hmac|sas)$`)
	// randomText is what a generated credential looks like, under any name.
	randomText = regexp.MustCompile(`^[-_.~+/=a-zA-Z0-9]{20,}$`)
)

// WithoutCredentials takes the userinfo, and the query parameters that look like tokens, out of each URL in a text.
// It returns the credentials too.
func WithoutCredentials(text string) (rest string, credentials []string) {
	if !strings.Contains(text, "://") {
		return text, nil
	}
	rest = anyURL.ReplaceAllStringFunc(text, func(link string) string {
		if found := userinfo.FindStringSubmatch(link); found != nil {
			credentials = append(credentials, found[0][len(found[1]):len(found[0])-1])
			link = found[1] + link[len(found[0]):]
		}
		beforeFragment, _, _ := strings.Cut(link, "#")
		address, query, _ := strings.Cut(beforeFragment, "?")
		var kept []string
		before := len(credentials)
		for parameter := range strings.SplitSeq(query, "&") {
			if value, is := credentialIn(parameter); is {
				credentials = append(credentials, value)
			} else {
				kept = append(kept, parameter)
			}
		}
		if len(credentials) == before {
			return link
		}
		return strings.TrimSuffix(address+"?"+strings.Join(kept, "&"), "?") + link[len(beforeFragment):]
	})
	return rest, credentials
}

func credentialIn(parameter string) (value string, is bool) {
	name, value, named := strings.Cut(parameter, "=")
	if !named {
		name, value = "", parameter
	}
	plain, _ := url.QueryUnescape(strings.ReplaceAll(value, "+", "%2B"))
	isRandom := randomText.MatchString(plain) && strings.ContainsAny(plain, "0123456789") &&
		strings.Trim(plain, "-_./0123456789") != ""
	return value, value != "" && credentialName.MatchString(name) || isRandom
}
