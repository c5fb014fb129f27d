package pubsub_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kindtest"
)

func TestConformanceOfPubSub(t *testing.T) {
	kindtest.Conformance{
		Kinds:   []string{"pubsub-topic", "pubsub-subscription"},
		Prepare: func(w *kindtest.World) { w.MakeAccounts("pusher-one", "pusher-two") },
		Unkeyed: map[string]string{
			"projects/demo-project/topics/events": `{"messageStoragePolicy":{"allowedPersistenceRegions":["europe-west1"]}}`,
			"projects/demo-project/subscriptions/pushed": `{"retainAckedMessages":true,
				"pushConfig":{"noWrapper":{"writeMetadata":true}}}`,
		},
		Follows: map[string]string{
			"pubsub-subscription":                   `topicMessageRetentionDuration`,
			"pubsub-subscription.dead-letter-topic": `deadLetterPolicy`,
		},
		Recipe: `
  - kind: pubsub-topic
    name: events
    message-retention-duration: <1d12h|none>
    topic-encryption-key: ` + kindtest.SomeKMSKey + `<one|two>
    labels: {team: <a|b>}
  - {kind: pubsub-topic, name: dead}
  - kind: pubsub-subscription
    name: pushed
    topic: <events!dead>
    message-filter: attributes.type = "<a!b>"
    enable-message-ordering: <true!false>
    ack-deadline: <60|2m>
    message-retention-duration: <1d|2d>
    expiration-period: <never|30d>
    push-endpoint: https://example.com/<one|two>
    push-auth-service-account: pusher-<one|two>
    push-auth-token-audience: <one|two>
    dead-letter-topic: dead
    max-delivery-attempts: <5|10>
    min-retry-delay: <0|1m30s>
    max-retry-delay: <2m|5m>
    labels: {team: <a|b>}
  - kind: pubsub-subscription
    name: pulled
    topic: events
    expiration-period: <30d|never>
    push-endpoint: <"https://example.com/"|none>
    enable-exactly-once-delivery: <false|true>
    dead-letter-topic: <dead|none>
`,
	}.Run(t)
}

func TestPlansOfSubscriptions(t *testing.T) {
	const onEvents = `"topic":"projects/demo-project/topics/events"`
	for name, c := range map[string]struct {
		keys, live           string
		verdict              engine.Verdict
		reasons, steps, says string
	}{
		"its topic was deleted": {"", `"topic":"_deleted-topic_"`, engine.Refused, "topic-differs", "",
			"_deleted-topic_|replace"},
		"detached": {"", onEvents + `,"detached":true`, engine.Refused, "detached", "", "no messages|revive"},
		"detached, and only observed": {"lifecycle: observe, may: [revive, delete-data]", onEvents + `,"detached":true`,
			engine.Refused, "detached", "", "no messages"},
		"it cannot export": {"", onEvents + `,"state":"RESOURCE_ERROR"`, engine.Refused, "bad-state", "", "deliver"},
		"the rest of a push stays": {"push-endpoint: 'https://new'",
			onEvents + `,"pushConfig":{"pushEndpoint":"https://old",
			"oidcToken":{"serviceAccountEmail":"a@example.com","audience":"x"},"noWrapper":{}}`,
			engine.Differs, "push-endpoint-differs", "update",
			"--push-endpoint=https://new --push-auth-service-account=a@example.com --push-auth-token-audience=x " +
				"--push-no-wrapper"},
		"the other delay stays": {"min-retry-delay: 5s",
			onEvents + `,"retryPolicy":{"minimumBackoff":"1s","maximumBackoff":"60s"}`,
			engine.Differs, "min-retry-delay-differs", "update", "--min-retry-delay=5s --max-retry-delay=1m"},
	} {
		t.Run(name, func(t *testing.T) {
			replies := kindtest.Replies{
				"pubsub subscriptions list": `[{"name":"projects/demo-project/subscriptions/all",
				"labels":{"salmon-stack":"shop"},` + c.live + `}]`}
			plan := replies.Plan(t, "  - {kind: pubsub-subscription, name: all, topic: events, "+c.keys+"}",
				engine.Snapshot{})
			kindtest.RequirePlan(t, plan, c.verdict, c.reasons, c.steps, c.says)
		})
	}
}

func TestSubscriptionsThatDoNotLoad(t *testing.T) {
	for keys, want := range map[string]string{
		"push-auth-service-account: pusher":                              "add push-endpoint",
		"push-endpoint: 'http://example.com'":                            "https://",
		"push-endpoint: 'https://a', enable-exactly-once-delivery: true": "exclude each other",
		"expiration-period: 2d":                                          "cannot be shorter",
		"ack-deadline: 5":                                                "from 10s to 10m",
	} {
		_, err := kindtest.TryLoad("  - {kind: pubsub-subscription, name: all, topic: events, " + keys + "}")
		assert.ErrorContains(t, err, want)
	}
}
