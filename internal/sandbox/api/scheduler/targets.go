package scheduler

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"salmon/internal/sandbox/api/iam"
	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/rpc"
)

type httpTarget struct {
	URI     string            `json:"uri"`
	Method  string            `json:"httpMethod"`
	Headers map[string]string `json:"headers,omitempty"`
	Body    string            `json:"body,omitempty"`
	OIDC    *token            `json:"oidcToken,omitempty"`
	OAuth   *token            `json:"oauthToken,omitempty"`
}

type token struct {
	Account  string `json:"serviceAccountEmail"`
	Audience string `json:"audience,omitempty"`
	Scope    string `json:"scope,omitempty"`
}

type pubsubTarget struct {
	Topic      string            `json:"topicName"`
	Data       string            `json:"data,omitempty"`
	Attributes map[string]string `json:"attributes,omitempty"`
}

func (s api) completeTarget(j *job) error {
	project := core.SegmentAfter(j.Name, "projects")
	switch http, pubsub, appEngine := j.HTTP != nil, j.PubSub != nil, j.AppEngine != nil; {
	case http && !pubsub && !appEngine:
		j.Deadline = cmp.Or(j.Deadline, "180s")
		return core.FirstError(rpc.CheckDuration("attempt_deadline", j.Deadline, 15*time.Second, 30*time.Minute),
			s.completeHTTP(project, j.HTTP))
	case pubsub && !http && !appEngine:
		j.Deadline = ""
		return j.PubSub.check(project)
	case appEngine && !http && !pubsub:
		return nil
	}
	return rpc.InvalidArgument("Job.target must be set to exactly one target.")
}

func (t *pubsubTarget) check(project string) error {
	switch {
	case !strings.HasPrefix(t.Topic, "projects/"+project+"/topics/"):
		return rpc.InvalidArgument("The topic must be in the same project as the job.")
	case t.Data == "" && len(t.Attributes) == 0:
		return rpc.InvalidArgument("A Pub/Sub message must contain either non-empty data, or at least one attribute.")
	}
	return nil
}

// keepNewToken follows an update. The two tokens are one union field, so setting either clears the other.
func (t *httpTarget) keepNewToken(old *httpTarget) {
	switch {
	case t == nil || old == nil || t.OIDC == nil || t.OAuth == nil:
	case old.OIDC != nil:
		t.OIDC = nil
	case old.OAuth != nil:
		t.OAuth = nil
	}
}

func (s api) completeHTTP(project string, t *httpTarget) error {
	address, err := url.Parse(t.URI)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return rpc.InvalidArgument("HttpTarget.uri must begin with 'http://' or 'https://'.")
	}
	if address.Path == "" {
		address.Path = "/"
		t.URI = address.String()
	}
	t.Method = cmp.Or(t.Method, "POST")
	added := map[string]string{"User-Agent": "Google-Cloud-Scheduler"}
	if t.Body != "" {
		added["Content-Type"] = "application/octet-stream"
	}
	t.Headers = core.Merged(added, t.Headers)
	switch {
	case t.Body != "" && !slices.Contains([]string{"POST", "PUT", "PATCH"}, t.Method):
		return rpc.InvalidArgument("A request body is allowed only if the HTTP method is POST, PUT or PATCH.")
	case t.OIDC != nil && t.OAuth != nil:
		return rpc.InvalidArgument("Only one of oauth_token and oidc_token can be set.")
	case t.OIDC != nil:
		t.OIDC.Audience = cmp.Or(t.OIDC.Audience, t.URI)
		return s.checkAccount(project, t.OIDC.Account)
	case t.OAuth != nil && !strings.HasSuffix(address.Hostname(), ".googleapis.com"):
		return rpc.InvalidArgument("An OAuth token can only be sent to a host under googleapis.com.")
	case t.OAuth != nil:
		t.OAuth.Scope = cmp.Or(t.OAuth.Scope, iam.OAuthScope+"cloud-platform")
		return s.checkAccount(project, t.OAuth.Account)
	}
	return nil
}

func (s api) checkAccount(project, email string) error {
	if s.iam.AccountIsKnown(project, email) {
		return nil
	}
	return core.NewError(http.StatusForbidden, "PERMISSION_DENIED", "The principal (user or service account) lacks "+
		"IAM permission %q for the resource %q (or the resource may not exist).", "iam.serviceAccounts.actAs", email)
}
