package pubsub

import (
	"cmp"
	"fmt"
	"time"

	"salmon/engine"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

const never = "never"

var subscriptionKind = &kind.Kind{
	Name: "pubsub-subscription", Doc: "A subscription to a Pub/Sub topic, which is pulled from or pushes to a URL.",
	Example: "- kind: pubsub-subscription\n  name: events-worker\n  topic: events\n  ack-deadline: 60\n",
	Notes: []string{
		"It is created never to expire, where gcloud's would go after 31 idle days.",
		"One whose topic was deleted has the topic _deleted-topic_, which only a replacement mends.",
		"With push-auth-service-account, you also need roles/iam.serviceAccountUser on that account.",
	},
	Roles: []string{"roles/pubsub.editor"},
	API:   api, Command: "pubsub subscriptions", Collection: "subscriptions", Scope: kind.OfProject,
	CheckName: checkName, OutlivesAPI: true,
	Owner:  kind.Owner{Mark: kind.InLabels},
	Delete: kind.Delete{Loses: "its backlog"},
	Fields: []kind.Field{
		{Key: "topic", Path: "topic", Type: kind.RefTo("pubsub-topic"), Change: kind.Fixed, Required: true,
			Relation: kind.On, Dangling: "_deleted-topic_",
			Doc: "The topic whose messages it gets."},
		{Key: "message-filter", Path: "filter", Type: kind.FreeText, Change: kind.Fixed, Reset: kind.ResetTo(),
			Doc: "Which messages it gets."},
		{Key: "enable-message-ordering", Path: "enableMessageOrdering", Type: kind.Boolean, Change: kind.Fixed,
			Absent: "false",
			Doc:    "Messages with one ordering key come in order."},
		{Key: "ack-deadline", Path: "ackDeadlineSeconds", Type: kind.Duration(10*time.Second, 10*time.Minute),
			Change: kind.Live, Absent: "10s", CreateFlags: deadlineFlag,
			UpdateFlags: kind.AtUpdate(deadlineFlag),
			Doc:         "How long a subscriber has before a message is sent again."},
		{Key: "message-retention-duration", Path: "messageRetentionDuration", Change: kind.Live, Absent: "7d",
			Type:  kind.Duration(10*time.Minute, 31*kind.Day),
			Reset: kind.NotReset,
			Doc:   "How long a message waits to be acknowledged."},
		{Key: "expiration-period", Path: "expirationPolicy.ttl",
			Type: kind.Duration(kind.Day, 36500*kind.Day, never), Change: kind.Live, Absent: never,
			Initial: never,
			Doc:     "How long it may be idle before GCP deletes it."},
		{Key: "enable-exactly-once-delivery", Path: "enableExactlyOnceDelivery", Type: kind.Boolean,
			Change: kind.Live, Absent: "false",
			Doc: "A message that was acknowledged is never sent again. Only for pulling."},

		{Key: "push-endpoint", Path: "pushConfig.pushEndpoint", Type: endpoint, Change: kind.Live,
			Absent: kind.None, CreateFlags: kind.FlagsOrNone("--push-endpoint"), UpdateFlags: pushFlags,
			Doc: "The URL to which it pushes; none to be pulled from."},
		{Key: "push-auth-service-account", Path: "pushConfig.oidcToken.serviceAccountEmail", Change: kind.Live,
			Type: keys.AccountOr(kind.None), Absent: kind.None,
			CreateFlags: kind.FlagsOrNone("--push-auth-service-account"), UpdateFlags: pushFlags,
			Doc: "The account whose token goes with each push."},
		{Key: "push-auth-token-audience", Path: "pushConfig.oidcToken.audience", Type: kind.FreeText,
			Change: kind.Live, UpdateFlags: pushFlags, Reset: kind.ResetTo(),
			Doc: "That token's audience, if not the endpoint."},

		{Key: "dead-letter-topic", Path: "deadLetterPolicy.deadLetterTopic", Type: topicOrNone,
			Change: kind.Live, Absent: kind.None, CreateFlags: kind.FlagsOrNone("--dead-letter-topic"),
			UpdateFlags: deadLetterFlags,
			Doc: "Where a message goes that could not be delivered. " +
				"Pub/Sub's service agent must be let publish there."},
		{Key: "max-delivery-attempts", Path: "deadLetterPolicy.maxDeliveryAttempts", Type: kind.Number(5, 100),
			Change: kind.Live, UpdateFlags: deadLetterFlags, Reset: kind.ResetTo("5").If(hasDeadLetters),
			Doc: "How often it is tried before that."},

		{Key: "min-retry-delay", Path: "retryPolicy.minimumBackoff", Type: kind.Duration(0, 10*time.Minute),
			Change: kind.Live, UpdateFlags: retryFlags, Reset: resetRetryDelay("10s"),
			Doc: "The first pause before a message is sent again."},
		{Key: "max-retry-delay", Path: "retryPolicy.maximumBackoff", Type: kind.Duration(0, 10*time.Minute),
			Change: kind.Live, UpdateFlags: retryFlags, Reset: resetRetryDelay("10m"),
			Doc: "The longest such pause."},
		kind.LabelsField,
	},
	Outputs:   []kind.Output{{Name: "name", Known: kind.Declared.Path, Doc: "Its whole path."}},
	AlsoReads: []string{"detached", "state"},
	Reserved:  []string{"topic-project", "dead-letter-topic-project"},
	Unsaid: []string{
		"retainAckedMessages", "bigqueryConfig", "cloudStorageConfig", "pushConfig.noWrapper", "messageTransforms",
	},
	Locator: kind.Listed{Complete: true}, Behavior: subscription{},
}

var endpoint = kind.Matching("URL, or none", `none|https://\S+`, "write one that starts with https://")

var topicOrNone = func() kind.Type {
	t := kind.RefTo("pubsub-topic")
	parse := t.Parse
	t.Name += ", or none"
	t.Parse = func(d kind.Declared, text string) (string, error) {
		if text == kind.None {
			return text, nil
		}
		return parse(d, text)
	}
	return t
}()

func deadlineFlag(_ kind.Observed, v kind.Value) []string {
	return []string{fmt.Sprintf("--ack-deadline=%.0f", v.Duration().Seconds())}
}

// pushFlags restates the whole push configuration, which gcloud replaces.
func pushFlags(o kind.Observed, _ kind.Change) []string {
	if !isSet(kind.Expected(o, "push-endpoint")) {
		return []string{"--push-endpoint="}
	}
	flags := kind.ExpectedFlags(o, "push-endpoint")
	if isSet(kind.Expected(o, "push-auth-service-account")) {
		flags = append(flags, kind.ExpectedFlags(o, "push-auth-service-account", "push-auth-token-audience")...)
	}
	if unwrapped := o.Get("pushConfig.noWrapper"); unwrapped.Get("writeMetadata").Bool() {
		flags = append(flags, "--push-no-wrapper", "--push-no-wrapper-write-metadata")
	} else if unwrapped.Exists() {
		flags = append(flags, "--push-no-wrapper")
	}
	return flags
}

func deadLetterFlags(o kind.Observed, _ kind.Change) []string {
	if !isSet(kind.Expected(o, "dead-letter-topic")) {
		return []string{"--clear-dead-letter-policy"}
	}
	return kind.ExpectedFlags(o, "dead-letter-topic", "max-delivery-attempts")
}

func retryFlags(o kind.Observed, _ kind.Change) []string {
	if flags := kind.ExpectedFlags(o, "min-retry-delay", "max-retry-delay"); len(flags) > 0 {
		return flags
	}
	return []string{"--clear-retry-policy"}
}

// resetRetryDelay gives what GCP fills in beside the other delay. With neither, there is no retry policy.
func resetRetryDelay(usual string) kind.Reset {
	return func(o kind.Observed) (kind.Value, bool) {
		if o.LeavesOut("min-retry-delay", "max-retry-delay") {
			return kind.Value{}, true
		}
		return kind.One(usual), true
	}
}

func hasDeadLetters(o kind.Observed) bool { return isSet(kind.Expected(o, "dead-letter-topic")) }

func isSet(v kind.Value) bool { return !v.Empty() && v.Text() != kind.None }

type subscription struct{ madeByPeople }

func (subscription) Validate(d kind.Declared) (flaws []kind.Flaw) {
	has := func(key string) bool { return d.Waits(key) || isSet(d.Value(key)) }
	for _, pair := range [][2]string{
		{"push-auth-service-account", "push-endpoint"}, {"push-auth-token-audience", "push-auth-service-account"},
		{"max-delivery-attempts", "dead-letter-topic"},
	} {
		if has(pair[0]) && !has(pair[1]) {
			flaws = append(flaws, kind.Flaw{Key: pair[0], Message: pair[0] + " does not work alone: add " + pair[1]})
		}
	}
	idle, retained := d.Value("expiration-period").Duration(), d.Value("message-retention-duration").Duration()
	switch {
	case d.IsTrue("enable-exactly-once-delivery") && has("push-endpoint"):
		return append(flaws, kind.Exclusive(d, "push-endpoint", "enable-exactly-once-delivery")...)
	case idle > 0 && idle < cmp.Or(retained, 7*kind.Day):
		return append(flaws, kind.Flaw{Key: "expiration-period",
			Message: "expiration-period cannot be shorter than message-retention-duration, " +
				"which is 7d unless declared"})
	case has("max-retry-delay") && d.Value("min-retry-delay").Duration() > d.Value("max-retry-delay").Duration():
		return append(flaws,
			kind.Flaw{Key: "min-retry-delay", Message: "min-retry-delay is longer than max-retry-delay"})
	}
	return flaws
}

func (subscription) State(o kind.Observed) kind.State {
	switch {
	case o.Get("detached").Bool() && !o.Changes().Has("topic"): // Another topic takes a replacement anyway.
		return kind.State{Verdict: engine.Refused, Reason: "detached", Dead: true,
			Message: "it is detached from its topic, and gets no messages"}
	case o.Get("state").Str == "RESOURCE_ERROR":
		return kind.State{Verdict: engine.Refused, Reason: "bad-state", Mendable: true,
			Message: "it cannot deliver to its table or bucket: see why at " +
				kind.ConsoleLink(o, "cloudpubsub", "subscription", "detail", o.Name())}
	}
	return kind.Steady
}
