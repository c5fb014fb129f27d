package scheduler

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

var jobKind = &kind.Kind{
	Name: "scheduler-job", Doc: "A Cloud Scheduler job: on a schedule, it calls a URL or publishes to a topic.",
	Example: `- kind: scheduler-job
  name: nightly
  schedule: 0 3 * * *
  uri: https://example.com/tasks/nightly
`,
	Notes: []string{
		"Changing between uri and topic takes a replacement. A job that is to be paused is enabled for a moment first.",
		"To find jobs, import, prune and the delete of an account or a topic make a call for each region there is.",
	},
	Roles: []string{"roles/cloudscheduler.admin", "roles/iam.serviceAccountUser"},
	API:   "cloudscheduler.googleapis.com", Command: "scheduler jobs", Collection: "jobs", Scope: kind.Regional,
	OnlyByLocation: true,
	CheckName:      kind.CheckBy("job name", `\w[-\w]{0,499}`, "use letters, digits, hyphens and underscores"),
	Owner:          kind.Owner{Mark: kind.InDescription},
	Delete:         kind.Delete{Data: kind.NoData},
	Fields: []kind.Field{
		kind.LocationField("Its region, as gcloud calls it."),
		{Key: "schedule", Path: "schedule", Type: schedule, Change: kind.Live, Required: true,
			Doc: "When it runs, as a cron line."},
		{Key: "time-zone", Path: "timeZone", Change: kind.Live, Absent: "Etc/UTC",
			Type: kind.Matching("time zone", `\w[-+/\w]*`, "write one such as Europe/Berlin"),
			Doc:  "The zone of that schedule."},
		{Key: "uri", Path: "httpTarget.uri", Type: uri, Change: kind.Live, WhyFixed: otherTarget,
			UpdateFlags: uriFlags,
			Reset:       kind.ResetElsewhere,
			Doc:         "The URL that it calls."},
		{Key: "http-method", Path: "httpTarget.httpMethod",
			Type: kind.OneOf("post", "get", "head", "put", "delete"), Change: kind.Live,
			Export: kind.Unless("post"),
			Reset:  kind.ResetTo("post"),
			Doc:    "The method of that call; else post."},
		{Key: "headers", Path: "httpTarget.headers", Type: headers, Change: kind.Live, UpdateFlags: headersFlags,
			Export: withoutGooglesHeaders,
			Doc:    "Its headers. Others than these are strays; null removes one."},
		{Key: "oidc-service-account-email", Path: "httpTarget.oidcToken.serviceAccountEmail", Change: kind.Live,
			Type: keys.AccountOr(kind.None), Absent: kind.None, Loose: true, UpdateFlags: tokenFlags,
			CreateFlags: kind.FlagsOrNone("--oidc-service-account-email"),
			Doc:         "The account whose identity token goes with the call, as Cloud Run takes it."},
		{Key: "oidc-token-audience", Path: "httpTarget.oidcToken.audience", Type: kind.FreeText,
			Change: kind.Live, Same: sameAudience, UpdateFlags: tokenFlags, Export: ownAudience,
			Reset: kind.ResetTo(),
			Doc:   "That token's audience, if not the URL."},
		{Key: "oauth-service-account-email", Path: "httpTarget.oauthToken.serviceAccountEmail",
			Change: kind.Live, Type: keys.AccountOr(kind.None), Absent: kind.None, Loose: true,
			UpdateFlags: tokenFlags, CreateFlags: kind.FlagsOrNone("--oauth-service-account-email"),
			Doc: "The account whose access token goes with a call to one of Google's APIs."},
		{Key: "attempt-deadline", Path: "attemptDeadline", Type: kind.Duration(15*time.Second, 30*time.Minute),
			Change: kind.Live, Export: kind.Unless("3m"), Reset: kind.ResetTo("3m"),
			Doc: "How long a call may take."},
		{Key: "topic", Path: "pubsubTarget.topicName", Type: kind.RefTo("pubsub-topic"), Change: kind.Live,
			Loose: true, WhyFixed: otherTarget, CreateFlags: topicFlag, UpdateFlags: kind.AtUpdate(topicFlag),
			Reset: kind.ResetElsewhere,
			Doc:   "The topic to which it publishes, in place of a uri."},
		{Key: "message-body", Path: "httpTarget.body", Type: body, Change: kind.Live, Read: readBody,
			Reset: kind.ResetTo().Unless("topic"),
			Doc:   "The body of the call, or the message."},
		{Key: "max-retry-attempts", Path: "retryConfig.retryCount", Type: kind.Number(0, 5), Change: kind.Live,
			Absent: "0",
			Doc:    "How often a run that fails is tried again."},
		kind.DescriptionField(kind.Live),
		{Key: "paused", Path: "state", Type: kind.Boolean, Change: kind.Live, Absent: "false", Read: readPaused,
			Off: "true", CreateFlags: kind.NoFlags, Mend: mendPaused,
			Doc: "It does not run."},
	},
	Reserved: []string{"message-body-from-file"},
	Unsaid: []string{
		"pubsubTarget.attributes", "retryConfig.maxRetryDuration=0s", "retryConfig.minBackoffDuration=5s",
		"retryConfig.maxBackoffDuration=3600s", "retryConfig.maxDoublings=5",
	},
	Locator: locator{kind.ByLocation{
		Located:   kind.Located{Listed: kind.Listed{LocationFlag: "--location", Complete: true}},
		Locations: "scheduler locations",
	}},
	Behavior: job{},
}

var schedule = kind.Normalised("cron line", func(text string) (string, error) {
	fields := strings.Fields(text)
	if len(fields) < 2 || len(fields) != 5 && strings.Trim(fields[0], "*/,-0123456789") == "" {
		return "", fmt.Errorf("%q is no schedule: write minute, hour, day, month and weekday, as in 0 3 * * *", text)
	}
	return strings.Join(fields, " "), nil
})

var bareHost = regexp.MustCompile(`^(https?://[^/?]+)(\?|$)`)

// uri has the slash that GCP adds to a bare host.
var uri = func() kind.Type {
	check := kind.CheckBy("URL", `https?://\S+`, "write one that starts with https://")
	return kind.Normalised("URL", func(text string) (string, error) {
		return bareHost.ReplaceAllString(text, "$1/$2"), check(text)
	})
}()

var body = func() kind.Type {
	t := kind.SecretText
	t.Mixed = true
	return t
}()

var headers = func() kind.Type {
	t := kind.MapOf(kind.CheckBy("header name", `\w[-\w]*`, "write one such as Content-Type"), kind.FreeText)
	t.Secret, t.Mixed = true, true
	return t
}()

// topicFlag has the whole path: gcloud looks for a bare name in its configured project alone.
func topicFlag(_ kind.Observed, topic kind.Value) []string {
	return []string{"--topic=" + topic.Text()}
}

func readBody(o kind.Observed) (kind.Value, error) {
	return kind.FromBase64(o.Get("httpTarget.body").Str + o.Get("pubsubTarget.data").Str)
}

func readPaused(o kind.Observed) (kind.Value, error) {
	return kind.One(strconv.FormatBool(o.Get("state").Str == "PAUSED")), nil
}

func otherTarget(_ kind.Observed, c kind.Change) string {
	if c.Live.Empty() {
		return "a job cannot change between calling a URL and publishing to a topic"
	}
	return ""
}

func sameAudience(_ kind.Observed, live, declared kind.Value) bool {
	return strings.TrimSuffix(live.Text(), "/") == strings.TrimSuffix(declared.Text(), "/")
}

// ownAudience is none if the live one is only GCP's copy of the URL.
func ownAudience(o kind.Observed, audience kind.Value) kind.Value {
	if sameAudience(o, audience, o.Live("uri")) {
		return kind.Value{}
	}
	return audience
}

type locator struct{ kind.ByLocation }

// Call adds the sort of target to the verbs that take one.
func (l locator) Call(d kind.Declared, verb string) kind.Call {
	call := l.ByLocation.Call(d, verb)
	if verb == "create" || verb == "update" {
		if call.Holder = "http"; d.Has("topic") {
			call.Holder = "pubsub"
		}
	}
	return call
}

// withoutGooglesHeaders leaves out those that the API's reference says it sets.
func withoutGooglesHeaders(o kind.Observed, v kind.Value) kind.Value {
	added := []string{"User-Agent", "Host", "Content-Length", "X-Google-", "X-AppEngine-", "X-CloudScheduler"}
	if v.Pairs["Content-Type"] == "application/octet-stream" {
		added = append(added, "Content-Type")
	}
	return kind.WithoutKeys(added...)(o, v)
}
