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
