package iam_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"salmon/engine"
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
