package pubsub_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"salmon/internal/sandbox"
	"salmon/internal/sandbox/apitest"
)

func start(t *testing.T) apitest.Client {
	return apitest.New(t, "/pubsub/v1/projects/demo/", sandbox.Options{})
}

func TestRecordingsReplay(t *testing.T) {
	start(t).Replay(apitest.Recording{Name: "pubsub-topic"})
	// GCP's first read of a new subscription lags, and only some of its replies have that attribute.
	for _, name := range []string{"pubsub-subscription", "pubsub-subscription-push"} {
		start(t).Replay(apitest.Recording{Name: name, Except: `/subscriptions/.* 404$`, Ignore: `x-goog-version`})
	}
}

func TestASubscriptionOutlivesItsTopic(t *testing.T) {
	const onTopic = `{"topic":"projects/demo/topics/events"`
	c := start(t)
	c.Refused("PUT", "subscriptions/all", onTopic+`}`, 404, "resource=events")
	c.OK("PUT", "topics/events", `{"messageRetentionDuration":"600s"}`)
	for settings, want := range map[string]string{
		`"ackDeadlineSeconds":5`:                                             "ack deadline",
		`"expirationPolicy":{"ttl":"86400s"}`:                                "greater than its expiration",
		`"pushConfig":{"pushEndpoint":"http://example.com"}`:                 "push endpoint",
		`"retryPolicy":{"minimumBackoff":"20s","maximumBackoff":"15s"}`:      "minimum_backoff",
		`"deadLetterPolicy":{"deadLetterTopic":"x","maxDeliveryAttempts":2}`: "max_delivery_attempts",
	} {
		c.Refused("PUT", "subscriptions/all", onTopic+","+settings+"}", 400, want)
	}
	c.OK("PUT", "subscriptions/all", onTopic+`,"expirationPolicy":{}}`)
	assert.Equal(t, `["600s",{}]`, c.Field("subscriptions/all", "[topicMessageRetentionDuration,expirationPolicy]"))
	c.Refused("PATCH", "subscriptions/all", `{"subscription":{"filter":"x"},"updateMask":"filter"}`, 400,
		"cannot be updated")

	c.OK("DELETE", "topics/events", "")
	c.OK("PUT", "topics/events", `{}`)
	assert.Equal(t, "_deleted-topic_", c.Field("subscriptions/all", "topic"))
}
