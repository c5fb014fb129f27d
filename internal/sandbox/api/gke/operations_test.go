package gke_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/internal/sandbox"
	"salmon/internal/sandbox/sandboxtest"
)

const gkeStatuses = "[status,nodePools.#.status]"

func TestClusterIsInTransitionWhileAnOperationRuns(t *testing.T) {
	gke := newGKE(t, sandbox.Options{OperationTime: time.Hour})
	for _, step := range []struct{ method, path, body, during string }{
		{"POST", gkeClusters, clusterBody(), `["PROVISIONING",["PROVISIONING"]]`},
		{"POST", gkePools, `{"nodePool":{"name":"web"}}`, `["RECONCILING",["RUNNING","PROVISIONING"]]`},
		{"POST", gkeDefaultPool + ":setSize", `{}`, `["RECONCILING",["RECONCILING","RUNNING"]]`},
		{"DELETE", gkePools + "/web", "", `["RECONCILING",["RUNNING","STOPPING"]]`},
		{"DELETE", gkeProd, "", `["STOPPING",["STOPPING"]]`},
	} {
		name := gke.OK(step.method, step.path, step.body).Get("name").Str
		operation := "projects/demo/locations/europe-west1/operations/" + name
		assert.Equal(t, step.during, gke.Get(gkeProd, gkeStatuses).Raw)
		assert.Equal(t, "RUNNING", gke.Get(operation, "status").Str)
		gke.Refused("DELETE", gkeProd, "", 400, "Cluster is running incompatible operation "+name)

		gke.Advance(time.Hour)
		assert.Equal(t, "DONE", gke.Get(operation, "status").Str)
	}
	gke.Refused("GET", gkeProd, "", 404, "Not found")
	assert.Equal(t, sandbox.BusyRefusals{BehindClient: 5}, gke.ClusterRefusals(gkeProd))
}

func TestHeldCreationHoldsUpNoOtherCluster(t *testing.T) {
	gke := newGKE(t, sandbox.Options{})
	release := gke.HoldClusterOperation(gkeProd)
	gke.OK("POST", gkeClusters, clusterBody())
	gke.OK("POST", gkeClusters, `{"cluster":{"name":"test","initialNodeCount":1}}`)
	assert.Equal(t, `["PROVISIONING","RUNNING"]`, gke.Get(gkeClusters, "clusters.#.status").Raw)
	assert.True(t, gke.ClusterBusy(gkeProd))

	release()
	assert.Equal(t, `["RUNNING",["RUNNING"]]`, gke.Get(gkeProd, gkeStatuses).Raw)
	assert.False(t, gke.ClusterBusy(gkeProd))
}

func TestGKEsOwnOperationKeepsAClusterBusy(t *testing.T) {
	gke := newGKEWithCluster(t)
	release, err := gke.OccupyCluster(gkeProd, "RUNNING")
	require.NoError(t, err)

	assert.Equal(t, "RUNNING", gke.Get(gkeProd, "status").Str)
	assert.Equal(t, `["DONE","RUNNING"]`, gke.Get("projects/demo/locations/-/operations", "operations.#.status").Raw)
	gke.Refused("DELETE", gkeDefaultPool, "", 400, "incompatible operation")
	release()
	gke.OK("DELETE", gkeDefaultPool, "")
	assert.Equal(t, sandbox.BusyRefusals{BehindGKE: 1}, gke.ClusterRefusals(gkeProd))
}

func TestFailedUpdateChangesNothing(t *testing.T) {
	gke := newGKEWithCluster(t)
	require.NoError(t, gke.AddFault(sandbox.Fault{Match: "^PUT", Operation: "quota"}))
	gke.OK("PUT", gkeDefaultPool, `{"machineType":"e2-small"}`)

	assert.Contains(t, gke.Get("projects/demo/locations/-/operations", "operations.1.error.message").Str,
		"Quota 'CPUS' exceeded")
	assert.Equal(t, `["RUNNING","e2-medium"]`, gke.Get(gkeDefaultPool, "[status,config.machineType]").Raw)
}

func TestGcloudNoticesOnlySomeFailedOperations(t *testing.T) {
	s := sandboxtest.New(t, sandbox.Options{})
	s.MustDo("POST", "/container/v1/"+gkeClusters, clusterBody())
	create := func(pool string, failure sandbox.ClusterFailure) sandboxtest.Result {
		s.FailClusterOperation(gkeProd, failure)
		return s.TryGcloud("container", "node-pools", "create", pool, "--cluster=prod", "--location=europe-west1",
			"--project=demo")
	}

	loud := create("loud", sandbox.ClusterFailure{Message: "no room"})
	assert.Equal(t, 1, loud.Exit)
	assert.Contains(t, loud.Stderr, "finished with error: no room")

	quiet := create("quiet", sandbox.ClusterFailure{Quiet: true})
	assert.Zero(t, quiet.Exit)
	assert.Contains(t, quiet.Stderr, "Created [")

	assert.Equal(t, `["RUNNING",["RUNNING","ERROR","ERROR"]]`, s.MustGet(gkeProd).Get(gkeStatuses).Raw)
}
