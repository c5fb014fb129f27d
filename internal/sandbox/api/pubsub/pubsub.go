// Package pubsub imitates pubsub.googleapis.com: topics, subscriptions and their IAM policies. No message moves.
package pubsub

import (
	"path"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"salmon/internal/sandbox/api/iam"
	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/rpc"
)

const (
	topics        = "/pubsub/v1/projects/{project}/topics"
	subscriptions = "/pubsub/v1/projects/{project}/subscriptions"

	missing = "Resource not found (resource=%s)."
	taken   = "Resource already exists in the project (resource=%s)."
)

type api struct {
	*core.Server
	iam *iam.API
}

type topic struct {
	rpc.Header
	Retention string `json:"messageRetentionDuration,omitempty"`
}

func New(server *core.Server, policies *iam.API) {
	s := api{server, policies}
	s.Register(core.Service{
		Name: "pubsub", Title: "Cloud Pub/Sub API",
		Enums: core.Enums{"state": {1: "ACTIVE", "RESOURCE_ERROR"}, "encoding": {1: "JSON", "BINARY"}},
	})
	policies.ServePolicies(topics + "/{name}")
	policies.ServePolicies(subscriptions + "/{name}")
	(&rpc.Collection[topic]{
		Pattern: topics, Wrapper: "topic", ID: validID, Missing: missing, Taken: taken, Complete: s.completeTopic,
	}).Serve(server)
	(&rpc.Collection[subscription]{
		Pattern: subscriptions, Wrapper: "subscription", ID: validID, Missing: missing, Taken: taken,
		Fixed: []string{"topic", "filter", "enableMessageOrdering"}, Complete: s.completeSubscription,
	}).Serve(server)
	s.Store.OnRemove = append(s.Store.OnRemove, s.orphanSubscriptions)
}

var validID = regexp.MustCompile(`^[a-zA-Z][-\w.~+%]{2,254}$`)

func checkName(name string) error {
	if strings.HasPrefix(path.Base(name), "goog") {
		return rpc.InvalidArgument("Invalid resource name given (name=%s).", name)
	}
	return nil
}

func checkRetention(retention string) error {
	return rpc.CheckDuration("message_retention_duration", retention, 10*time.Minute, 31*rpc.Day)
}

func (s api) completeTopic(t, _ *topic) error {
	if s.iam.AwaitsKeyGrant(gjson.GetBytes(core.Encode(t), "kmsKeyName").Str, "gcp-sa-pubsub") {
		return rpc.NotNow("Cloud Pub/Sub did not have the necessary permissions configured to support this " +
			"operation. Please verify that the service account was granted the Cloud KMS CryptoKey " +
			"Encrypter/Decrypter role.")
	}
	return core.FirstError(checkName(t.Name), checkRetention(t.Retention))
}
