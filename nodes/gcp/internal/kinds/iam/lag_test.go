package iam_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
	"salmon/nodes/gcp/gcloud"
	"salmon/nodes/gcp/internal/kindtest"
)

func TestAPodsBindingComesAfterTheClustersOfItsPool(t *testing.T) {
	const (
		cluster = "  - {kind: cluster, location: europe-west1, name: "
		recipe  = "  - {kind: iam-binding, role: viewer, member: 'serviceAccount:demo-project.svc.id.goog[shop/app]'}\n" +
			cluster + "pooled, workload-pool: demo-project.svc.id.goog}\n" +
			cluster + "auto, autopilot: true}\n" +
			cluster + "plain}\n" +
			cluster + "later, autopilot: true, needs: ['iam-binding/*']}\n"
	)
	g := kindtest.Load(t, recipe).Graph
	bindings, err := g.Match("iam-binding/*")
	assert.NoError(t, err)
	assert.ElementsMatch(t, []engine.ID{"cluster/pooled", "cluster/auto"}, g.Needs(bindings[0]))
}

func TestOnlyAWriteThatAllowsSomethingLags(t *testing.T) {
	const recipe = "  - {kind: service-account, name: shop-app, display-name: New, may: [adopt]}"
	none := kindtest.Replies{"iam service-accounts list": "[]"}
	assert.True(t, none.Plan(t, recipe, engine.Snapshot{}).Lags)

	there := kindtest.Replies{"iam service-accounts list": `[{"email":"shop-app@demo-project.iam.gserviceaccount.com",
		"name":"projects/demo-project/serviceAccounts/shop-app@demo-project.iam.gserviceaccount.com",
		"displayName":"Old"}]`}
	plan := there.Plan(t, recipe, engine.Snapshot{})
	assert.Equal(t, engine.Differs, plan.Verdict, plan.Message)
	assert.False(t, plan.Lags)
}

const keyAndGrant = `
  - {kind: service, name: pubsub}
  - {kind: kms-keyring, name: shop}
  - {kind: kms-key, name: data, keyring: shop}
  - {kind: iam-binding, kms-key: data, role: cloudkms.viewer, member: "user:ann@example.com"}
  - {kind: pubsub-topic, name: events, topic-encryption-key: data}
  - {kind: iam-binding, kms-key: data, role: cloudkms.cryptoKeyEncrypterDecrypter,
     member: "serviceAccount:service-123456789012@gcp-sa-pubsub.iam.gserviceaccount.com"}
`

func TestWhatAKeyEncryptsComesAfterTheGrantsToAgents(t *testing.T) {
	g := kindtest.Load(t, keyAndGrant).Graph
	grants, err := g.Match("iam-binding/*/*pubsub*")
	require.NoError(t, err)
	require.Len(t, grants, 1)
	shared := []engine.ID{"service/pubsub.googleapis.com", "kms-key/shop/data"}
	assert.ElementsMatch(t, shared, g.Needs(grants[0]))
	assert.ElementsMatch(t, append(shared, grants[0]), g.Needs("pubsub-topic/events"))
}

func TestAnAgentIsAskedForOnceIAMLacksIt(t *testing.T) {
	policy := kindtest.Replies{"projects get-iam-policy": `{"etag":"a"}`}
	plan := func(domain, memo string) engine.Plan {
		return policy.Plan(t, "  - {kind: iam-binding, role: viewer, member: service-123456789012@"+domain+
			".iam.gserviceaccount.com}", engine.Snapshot{Memo: memo})
	}
	first := plan("gcp-sa-cloud-sql", "")
	assert.Equal(t, []string{"add-iam-policy-binding"}, kindtest.ActionsOf(first.Steps))
	assert.Equal(t, []engine.Reason{gcloud.AccountUnknown}, first.Fallback.On)

	second := plan("gcp-sa-cloud-sql", first.Fallback.Memo)
	assert.Equal(t, append(first.Fallback.Steps, first.Steps...), second.Steps, "a saved plan has them all")
	assert.Equal(t, "gcloud beta services identity create --service=sqladmin.googleapis.com --project=123456789012 --quiet",
		strings.Join(second.Steps[0].Argv(), " "))
	assert.Zero(t, plan("other-project", "").Fallback.On)
}
