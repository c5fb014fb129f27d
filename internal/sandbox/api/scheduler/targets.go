package scheduler

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"salmon/internal/sandbox/api/iam"
	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/regular"
	"salmon/internal/sandbox/rpc"
)

const oidc, oauth = "httpTarget.oidcToken", "httpTarget.oauthToken"

func (s hooks) completeTarget(job, current *regular.Resource) error {
	switch http, pubsub, appEngine := job.Has("httpTarget"), job.Has("pubsubTarget"), job.Has("appEngineHttpTarget"); {
	case http && !pubsub && !appEngine:
		job.Default("attemptDeadline", "180s")
		return core.FirstError(
			rpc.CheckDuration("attempt_deadline", job.Str("attemptDeadline"), 15*time.Second, 30*time.Minute),
			completeHTTP(job), s.completeToken(job, current))
	case pubsub && !http && !appEngine:
		job.Clear("attemptDeadline")
		return checkMessage(job)
	case appEngine && !http && !pubsub:
		return nil
	}
	return rpc.InvalidArgument("Job.target must be set to exactly one target.")
}

func projectOf(job *regular.Resource) string { return core.SegmentAfter(job.Name(), "projects") }

func checkMessage(job *regular.Resource) error {
	switch {
	case !strings.HasPrefix(job.Str("pubsubTarget.topicName"), "projects/"+projectOf(job)+"/topics/"):
		return rpc.InvalidArgument("The topic must be in the same project as the job.")
	case !job.Has("pubsubTarget.data") && !job.Has("pubsubTarget.attributes"):
		return rpc.InvalidArgument("A Pub/Sub message must contain either non-empty data, or at least one attribute.")
	}
	return nil
}

func completeHTTP(job *regular.Resource) error {
	address, err := url.Parse(job.Str("httpTarget.uri"))
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return rpc.InvalidArgument("HttpTarget.uri must begin with 'http://' or 'https://'.")
	}
	if address.Path == "" {
		address.Path = "/"
		job.Set("httpTarget.uri", address.String())
	}
	job.Default("httpTarget.headers.User-Agent", "Google-Cloud-Scheduler")
	if job.Has("httpTarget.body") {
		job.Default("httpTarget.headers.Content-Type", "application/octet-stream")
		if !slices.Contains([]string{"POST", "PUT", "PATCH"}, job.Str("httpTarget.httpMethod")) {
			return rpc.InvalidArgument("A request body is allowed only if the HTTP method is POST, PUT or PATCH.")
		}
	}
	return nil
}

func (s hooks) completeToken(job, current *regular.Resource) error {
	// The two tokens are one union field, so an update that sets one clears the other.
	for _, old := range []string{oidc, oauth} {
		if current != nil && current.Has(old) && job.Has(oidc) && job.Has(oauth) {
			job.Clear(old)
		}
	}
	switch address, err := url.Parse(job.Str("httpTarget.uri")); {
	case job.Has(oidc) && job.Has(oauth):
		return rpc.InvalidArgument("Only one of oauth_token and oidc_token can be set.")
	case job.Has(oidc):
		job.Default(oidc+".audience", job.Str("httpTarget.uri"))
		return s.checkAccount(job, oidc)
	case !job.Has(oauth):
		return nil
	case err != nil || !strings.HasSuffix(address.Hostname(), ".googleapis.com"):
		return rpc.InvalidArgument("An OAuth token can only be sent to a host under googleapis.com.")
	}
	job.Default(oauth+".scope", iam.OAuthScope+"cloud-platform")
	return s.checkAccount(job, oauth)
}

func (s hooks) checkAccount(job *regular.Resource, token string) error {
	email := job.Str(token + ".serviceAccountEmail")
	if s.AccountIsKnown(projectOf(job), email) {
		return nil
	}
	return core.NewError(http.StatusForbidden, "PERMISSION_DENIED", "The principal (user or service account) lacks "+
		"IAM permission %q for the resource %q (or the resource may not exist).", "iam.serviceAccounts.actAs", email)
}
