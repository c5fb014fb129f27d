package pubsub

import (
	"cmp"
	"math"
	"net/http"
	"path"
	"strings"
	"time"

	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/rpc"
)

const deletedTopic = "_deleted-topic_"

type subscription struct {
	rpc.Header
	Topic          string            `json:"topic"`
	State          string            `json:"state,omitempty"`
	AckDeadline    int               `json:"ackDeadlineSeconds"`
	Retention      string            `json:"messageRetentionDuration"`
	TopicRetention string            `json:"topicMessageRetentionDuration,omitempty"`
	RetainAcked    bool              `json:"retainAckedMessages,omitempty"`
	Ordered        bool              `json:"enableMessageOrdering,omitempty"`
	ExactlyOnce    bool              `json:"enableExactlyOnceDelivery,omitempty"`
	Filter         string            `json:"filter,omitempty"`
	Push           pushConfig        `json:"pushConfig"`
	Expiration     *expirationPolicy `json:"expirationPolicy,omitempty"`
	DeadLetter     *deadLetterPolicy `json:"deadLetterPolicy,omitempty"`
	Retry          *retryPolicy      `json:"retryPolicy,omitempty"`
}

type pushConfig struct {
	Endpoint string `json:"pushEndpoint,omitempty"`
	Token    *struct {
		Account  string `json:"serviceAccountEmail"`
		Audience string `json:"audience,omitempty"`
	} `json:"oidcToken,omitempty"`
	Unknown core.Unknown `json:",embed"`
}

// An expirationPolicy without a TTL means never.
type expirationPolicy struct {
	TTL string `json:"ttl,omitempty"`
}

type deadLetterPolicy struct {
	Topic    string `json:"deadLetterTopic"`
	Attempts int    `json:"maxDeliveryAttempts"`
}

type retryPolicy struct {
	Least string `json:"minimumBackoff"`
	Most  string `json:"maximumBackoff"`
}

func (sub *subscription) Uses() []string { return []string{sub.Topic} }

func (sub *subscription) Derive(store *core.Store) {
	if t := core.Find[topic](store, sub.Topic); t != nil {
		sub.TopicRetention = t.Retention
	}
}

// orphanSubscriptions follows the delete of a topic. A new topic of that name does not get them back.
func (s api) orphanSubscriptions(at string) {
	for _, sub := range core.UsersOfType[subscription](s.Store, at) {
		sub.Topic, sub.TopicRetention = deletedTopic, ""
		s.Store.Reindex(sub.Name)
	}
}

func (s api) checkTopic(name string) error {
	if core.Find[topic](s.Store, s.ByProjectID(name)) == nil {
		return rpc.NotFound(missing, path.Base(name))
	}
	return nil
}

func (s api) completeSubscription(next, current *subscription) error {
	if current == nil {
		next.Topic = s.ByProjectID(next.Topic)
		if err := core.FirstError(checkName(next.Name), s.checkTopic(next.Topic)); err != nil {
			return err
		}
	}
	next.State, next.AckDeadline = "ACTIVE", cmp.Or(next.AckDeadline, 10)
	next.Retention = cmp.Or(next.Retention, "604800s")
	next.Expiration = core.OrDefault(next.Expiration, expirationPolicy{"2678400s"})
	switch ttl := rpc.Duration(next.Expiration.TTL); {
	case next.AckDeadline < 10 || next.AckDeadline > 600:
		return rpc.InvalidArgument("Invalid ack deadline given (ack_deadline=%d). "+
			"The ack deadline must be between 10 and 600 seconds.", next.AckDeadline)
	case ttl >= rpc.Day && ttl < rpc.Duration(next.Retention):
		return rpc.InvalidArgument("The subscription's message retention duration cannot be greater than its " +
			"expiration period, since messages cannot be retained past subscription expiration.")
	case len(next.Filter) > 256:
		return rpc.InvalidArgument("The filter expression can be at most 256 bytes long.")
	}
	return core.FirstError(checkRetention(next.Retention),
		rpc.CheckDuration("expiration_policy.ttl", next.Expiration.TTL, rpc.Day, math.MaxInt64),
		s.checkPush(next), s.completeDeadLetter(next, current), next.Retry.complete())
}

func (s api) checkPush(sub *subscription) error {
	switch push := sub.Push; {
	case push.Endpoint == "":
		return nil
	case !strings.HasPrefix(push.Endpoint, "https://"):
		return rpc.InvalidArgument("Invalid push endpoint given (endpoint=%s).", push.Endpoint)
	case sub.ExactlyOnce:
		return rpc.InvalidArgument("A subscription cannot have push config or bigquery config set " +
			"when exactly once delivery is enabled.")
	case push.Token != nil && !s.iam.AccountIsKnown(core.SegmentAfter(sub.Name, "projects"), push.Token.Account):
		return core.NewError(http.StatusForbidden, "PERMISSION_DENIED", "Principal initiating the request does not "+
			"have iam.serviceAccounts.actAs permission on the requested push authentication service account.")
	}
	return nil
}

func (s api) completeDeadLetter(next, current *subscription) error {
	policy := next.DeadLetter
	if policy == nil || *policy == (deadLetterPolicy{}) {
		next.DeadLetter = nil
		return nil
	}
	if policy.Attempts = cmp.Or(policy.Attempts, 5); policy.Attempts < 5 || policy.Attempts > 100 {
		return rpc.InvalidArgument("The value for max_delivery_attempts must be between 5 and 100.")
	}
	if current != nil && current.DeadLetter != nil && current.DeadLetter.Topic == policy.Topic {
		return nil
	}
	return s.checkTopic(policy.Topic)
}

func (p *retryPolicy) complete() error {
	if p == nil {
		return nil
	}
	p.Least, p.Most = cmp.Or(p.Least, "10s"), cmp.Or(p.Most, "600s")
	return core.FirstError(
		rpc.CheckDuration("maximum_backoff", p.Most, 0, 10*time.Minute),
		rpc.CheckDuration("minimum_backoff", p.Least, 0, rpc.Duration(p.Most)))
}
