package gke_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
	"salmon/internal/sandbox"
	"salmon/nodes/gcp/internal/kindtest"
)

const (
	zonalClusters    = "projects/demo-project/locations/europe-west1-b/clusters/"
	regionalClusters = "projects/demo-project/locations/europe-west1/clusters/"
)

// makeCluster and makePool create resources of the stack shop directly, since gcloud is slow.
func makeCluster(w *kindtest.World, name string, pools ...string) {
	w.MustDo("POST", "/container/v1/"+strings.TrimSuffix(zonalClusters, "/"),
		`{"cluster":{"name":"`+name+`","initialNodeCount":1,"resourceLabels":{"salmon-cluster-stack":"shop"}}}`)
	for _, pool := range pools {
		makePool(w, zonalClusters+name, pool, "shop")
	}
}

func makePool(w *kindtest.World, cluster, name, stack string) {
	w.MustDo("POST", "/container/v1/"+cluster+"/nodePools",
		`{"nodePool":{"name":"`+name+`","initialNodeCount":1,"config":{"resourceLabels":{"salmon-pool-stack":"`+stack+
			`"}}}}`)
}

func rolls(w *kindtest.World, pool string) int {
	rolls, err := w.PoolRolls(pool)
	require.NoError(w.T, err)
	return rolls
}

func TestReadyGKE(t *testing.T) {
	w := kindtest.NewWorld(t)
	recipe := strings.Replace(kindtest.Ready(t, "gke"), "path: ", "path: "+t.TempDir()+"/", 1)
	cluster := regionalClusters + "shop"
	w.Up(recipe).Clean()
	assert.Equal(t, `["apps","gpu"]`, w.MustGet(cluster).Get("nodePools.#.name").Raw)
	assert.Equal(t, "nvidia.com/gpu", w.MustGet(cluster+"/nodePools/gpu").Get("config.taints.0.key").Str)

	require.NoError(t, w.AutoUpgradePool(cluster+"/nodePools/apps"))
	require.NoError(t, w.AutoscalePool(cluster+"/nodePools/apps", 3, 1, 2))
	require.NoError(t, w.AutoscalePool(cluster+"/nodePools/gpu", 2))
	w.May("roll-nodes", "replace")
	w.Unchanging(func() {
		w.Check(recipe).All(engine.OK)
		w.Up(recipe).Good().WroteNothing()

		imported := w.Imported("shop", "cluster", "node-pool", "subnet")
		w.Up(imported).Good().WroteNothing().Is("node-pool/shop/gpu", engine.OK)
		assert.NotContains(t, imported, sandbox.ClusterCertificate)
		assert.NotContains(t, imported, "goog-")
		assert.NotContains(t, imported, "nvidia.com/gpu")

		w.May()
		refused := w.Up(strings.Replace(recipe, "enable-dataplane-v2: true", "enable-dataplane-v2: false", 1)).
			WroteNothing()
		refused.Is("cluster/shop", engine.Refused, "enable-dataplane-v2-differs")
		assert.Contains(t, refused.Of("cluster/shop").Plan.Message, "enable-dataplane-v2 is true, declared false")
	})
}

func TestPruneSkipsWhatGKECreated(t *testing.T) {
	w := kindtest.NewWorld(t)
	makeCluster(w, "prod", "apps", "old")
	makeCluster(w, "gone", "apps")
	// GKE copies these to the VMs and disks, which then look like the stack's own.
	w.MustPatch(zonalClusters+"prod", `{"resourceLabels":{"salmon-stack":"shop"}}`)
	makePool(w, zonalClusters+"prod", "theirs", "other")
	before := w.Resources()
	for _, made := range []string{"instances/gke-prod-theirs", "disks/gke-prod-theirs"} {
		path := before[slices.IndexFunc(before, func(path string) bool { return strings.Contains(path, made) })]
		require.Equal(t, "shop", w.MustGet(path).Get("labels.salmon-stack").Str)
	}

	w.May("delete-data")
	o := w.Prune("  - {kind: node-pool, name: apps, cluster: prod}", false).Clean()
	assert.ElementsMatch(t, []string{"delete gone"}, o.Actions())
	assert.Equal(t, engine.Kept, o.Of("cluster/prod").Outcome, "a declared pool is in it")
	assert.Equal(t, engine.Kept, o.Of("node-pool/prod/old").Outcome, "what is kept loses nothing")
	assert.Equal(t,
		slices.DeleteFunc(before, func(path string) bool { return strings.Contains(path, "gone") }), w.Resources())
}

func TestPoolReplacementSurvivesAKill(t *testing.T) {
	w := kindtest.NewWorld(t)
	makeCluster(w, "prod", "apps")
	const recipe = "  - {kind: node-pool, name: apps, cluster: prod, spot: true, may: [replace]}"

	killed, kill := context.WithCancel(t.Context())
	var planned []string
	e := w.Engine
	e.Observe = func(event engine.Event) {
		if step, ok := event.(engine.StepEvent); ok && step.Done {
			kill()
		} else if r, ok := event.(engine.Result); ok {
			planned = kindtest.ActionsOf(r.Found.Steps)
		}
	}
	e.Up(killed, kindtest.Load(t, recipe).Graph)
	assert.Equal(t, []string{"delete", "create"}, planned)
	require.NotContains(t, w.Resources(), zonalClusters+"prod/nodePools/apps")

	assert.Equal(t, []string{"create apps"}, w.Up(recipe).Clean().Actions())
	assert.True(t, w.MustGet(zonalClusters+"prod/nodePools/apps").Get("config.spot").Bool())
}

func TestOneOperationPerCluster(t *testing.T) {
	w := kindtest.NewWorld(t)
	makeCluster(w, "held", "a", "b")
	makeCluster(w, "busy", "c")
	w.MustPatch(zonalClusters+"busy/nodePools/c", `{"version":"1.32.9-gke.1100000"}`)
	releaseHeld := w.HoldClusterOperation(zonalClusters + "held")
	releaseBusy, err := w.OccupyCluster(zonalClusters+"busy", "RUNNING")
	require.NoError(t, err)

	// The first change to held lasts until the pool of busy has got past GKE's own operation.
	var waited []string
	w.Engine.Observe = func(event engine.Event) {
		switch e := event.(type) {
		case engine.WaitEvent:
			if waited = append(waited, e.Why); e.Node == "node-pool/busy/c" {
				releaseBusy()
			}
		case engine.Result:
			if e.ID == "node-pool/busy/c" {
				assert.True(t, w.ClusterBusy(zonalClusters+"held"), "two clusters change at once")
				releaseHeld()
			}
		}
	}
	w.Up(`
  - {kind: node-pool, name: a, cluster: held, tags: [new]}
  - {kind: node-pool, name: b, cluster: held, tags: [new]}
  - {kind: node-pool, name: c, cluster: busy, image-type: UBUNTU_CONTAINERD, may: [roll-nodes]}`).Good()

	assert.Zero(t, w.ClusterRefusals(zonalClusters+"held"))
	assert.Equal(t, sandbox.BusyRefusals{BehindGKE: 1}, w.ClusterRefusals(zonalClusters+"busy"))
	assert.Contains(t, waited, "another change to the cluster "+zonalClusters+"held comes first")
	assert.Equal(t, `["UBUNTU_CONTAINERD","1.32.9-gke.1100000"]`,
		w.MustGet(zonalClusters+"busy/nodePools/c").Get("[config.imageType,version]").Raw,
		"a new image does not upgrade the nodes")
}

func TestSlowClusterHoldsUpNothingElse(t *testing.T) {
	w := kindtest.NewWorld(t)
	release := w.HoldClusterOperation(regionalClusters + "slow")
	var story []string
	w.Engine.Observe = func(event engine.Event) {
		if step, ok := event.(engine.StepEvent); ok && step.Batch.Names[0] == "slow" {
			story = append(story, fmt.Sprint("create done: ", step.Done))
		} else if r, ok := event.(engine.Result); ok && r.ID == "address/quick" {
			story = append(story, "the address is up")
			release()
		}
	}
	w.Up(`
stack: shop
project: demo-project
nodes:
  - {kind: cluster, name: slow, location: europe-west1}
  - {kind: node-pool, name: default-pool, cluster: slow, enable-gvnic: false}
  - {kind: address, name: quick, region: europe-west1}`).Clean().Is("node-pool/slow/default-pool", engine.OK)
	require.ElementsMatch(t, []string{"create done: false", "the address is up", "create done: true"}, story)
	assert.Equal(t, "create done: true", story[2])
}

func TestGKEFailuresThatExitZero(t *testing.T) {
	w := kindtest.NewWorld(t)
	const recipe = "  - {kind: cluster, name: prod}"
	w.FailClusterOperation(zonalClusters+"prod", sandbox.ClusterFailure{Message: "IP space is exhausted", Quiet: true})
	o := w.Up(recipe).Is("cluster/prod", engine.Refused, "in-error")
	require.Len(t, o.Calls, 1)
	assert.NoError(t, o.Calls[0].Err)
	assert.Equal(t, engine.Failed, o.Of("cluster/prod").Outcome)
	assert.Contains(t, o.Of("cluster/prod").Plan.Message, "IP space is exhausted")

	require.NoError(t, w.MissClusterZones("europe-west1-b"))
	w.Unchanging(func() {
		w.Up(recipe + "\n  - {kind: node-pool, name: apps, cluster: prod}").All(engine.Unknown).WroteNothing()
	})
	w.ClearFaults()
	w.May("delete-data")
	assert.Equal(t, []string{"delete prod"}, w.Down(recipe).Clean().Actions())
}

func TestAClusterBecomesPrivateInPlace(t *testing.T) {
	w := kindtest.NewWorld(t)
	w.Up("  - {kind: cluster, name: prod, addons: [HttpLoadBalancing]}\n  - {kind: node-pool, name: new, cluster: " +
		"prod, machine-type: n4-standard-2}").Clean()
	o := w.Up("  - {kind: cluster, name: prod, enable-private-nodes: true, enable-private-endpoint: true, may: " +
		"replace}").Clean()
	assert.ElementsMatch(t, []string{
		"clusters update prod --enable-private-nodes",
		"node-pools update default-pool --enable-private-nodes",
		"node-pools update new --enable-private-nodes",
		"clusters update prod --enable-master-authorized-networks --enable-private-endpoint",
	}, kindtest.CommandLines(o.Of("cluster/prod").Ran))
}
