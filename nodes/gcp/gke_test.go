package gcp_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
	"salmon/internal/sandbox"
)

const (
	zonalClusters    = "projects/demo-project/locations/europe-west1-b/clusters/"
	regionalClusters = "projects/demo-project/locations/europe-west1/clusters/"
	someKMSKey       = "projects/demo-project/locations/europe-west1/keyRings/ring/cryptoKeys/"
)

// makeCluster and makePool make what the stack shop might have made, without gcloud's time.
func (w *world) makeCluster(name string, pools ...string) {
	w.MustDo("POST", "/container/v1/"+strings.TrimSuffix(zonalClusters, "/"),
		`{"cluster":{"name":"`+name+`","initialNodeCount":1,"resourceLabels":{"salmon-cluster-stack":"shop"}}}`)
	for _, pool := range pools {
		w.makePool(zonalClusters+name, pool, "shop")
	}
}

func (w *world) makePool(cluster, name, stack string) {
	w.MustDo("POST", "/container/v1/"+cluster+"/nodePools",
		`{"nodePool":{"name":"`+name+`","initialNodeCount":1,"config":{"resourceLabels":{"salmon-pool-stack":"`+stack+`"}}}}`)
}

func (w *world) rolls(pool string) int {
	rolls, err := w.PoolRolls(pool)
	require.NoError(w.t, err)
	return rolls
}

func (w *world) env(name string) (value string) {
	for _, entry := range w.Environ {
		if rest, ok := strings.CutPrefix(entry, name+"="); ok {
			value = rest
		}
	}
	return value
}

// commandLines spells steps without what every one of them has.
func commandLines(steps []engine.Step) (lines []string) {
	for _, step := range steps {
		words := slices.DeleteFunc(step.Argv(), func(word string) bool {
			flag, _, _ := strings.Cut(word, "=")
			return slices.Contains([]string{"gcloud", "container", "compute", "tpus", "--quiet", "--project", "--location", "--zone", "--cluster"}, flag)
		})
		lines = append(lines, strings.Join(words, " "))
	}
	return lines
}

func TestConformanceOfGKE(t *testing.T) {
	file := filepath.Join(t.TempDir(), "new folder", "big.kubeconfig")
	const usersOwn = "not even YAML: ["
	conformance{
		kinds: []string{"cluster", "node-pool"},
		untried: []string{
			"node-pool.cluster",            // it is its identity
			"cluster.enable-private-nodes", // it would roll every pool: see TestAClusterBecomesPrivateInPlace
		},
		prepare: func(w *world) {
			w.makeAccounts("node-account")
			w.MustDo("POST", inGlobal+"networks", `{"name":"gke","autoCreateSubnetworks":false}`)
			w.MustDo("POST", inRegion+"subnetworks", `{"name":"gke","network":"`+inGlobal+`networks/gke","ipCidrRange":"10.0.0.0/24","secondaryIpRanges":[
				{"rangeName":"pods","ipCidrRange":"10.4.0.0/14"},{"rangeName":"services","ipCidrRange":"10.8.0.0/20"}]}`)
			require.NoError(w.t, os.WriteFile(w.env("KUBECONFIG"), []byte(usersOwn), 0o600))
		},
		recipe: `
  - kind: cluster
    name: small
    may: [roll-nodes]
    network: <default!gke>
    enable-ip-alias: <false!true>
    enable-dataplane-v2: <false!true>
    release-channel: <stable|None>
    workload-pool: <demo-project.svc.id.goog|none>
    maintenance-window: <"4:30"|none>
    master-authorized-networks: <[192.0.2.0/24]|any>
    addons: <[]|[HttpLoadBalancing, NodeLocalDNS]>
    node-locations: <[europe-west1-b]|[europe-west1-b, europe-west1-c]>
    num-nodes: <1|2>
    machine-type: <e2-small|e2-medium>
  - kind: cluster
    name: big
    location: europe-west1
    may: [roll-nodes]
    subnetwork: <gke!default>
    cluster-secondary-range-name: <pods!services>
    services-secondary-range-name: <services!pods>
    enable-private-nodes: true
    enable-private-endpoint: <true|false>
    master-ipv4-cidr: <172.16.0.0/28!172.16.0.16/28>
    master-authorized-networks: <[]|[10.0.0.0/24, 10.4.0.0/14]>
    release-channel: None
    cluster-version: <1.32.9|1.33>
    workload-pool: <none|demo-project.svc.id.goog>
    logging: <[SYSTEM, WORKLOAD]|[SYSTEM, API_SERVER]>
    monitoring: <[SYSTEM, POD]|[]>
    addons: <[HttpLoadBalancing, GcsFuseCsiDriver]|[HorizontalPodAutoscaling]>
    labels: <{a: b, c: d}|{a: null, c: e}>
    maintenance-window-start: <2030-01-05T01:00:00+01:00|2030-01-06T00:00:00Z>
    maintenance-window-end: <2030-01-05T13:00:00+01:00|2030-01-06T14:00:00Z>
    maintenance-window-recurrence: <FREQ=DAILY|"FREQ=WEEKLY;BYDAY=SA,SU">
    remove-default-node-pool: <false|true>
  - kind: node-pool
    name: all
    cluster: big
    may: [roll-nodes]
    <min-nodes: 1|num-nodes: 2>
    <max-nodes: 2|enable-autoscaling: false>
    enable-autorepair: <true|false>
    enable-autoupgrade: <false|true>
    max-surge-upgrade: <2|0>
    max-unavailable-upgrade: <0|1>
    node-labels: <{a: b, example.com/c: d}|{a: null, example.com/c: e}>
    node-taints: <["a=b:NoSchedule"]|["c:NoExecute"]>
    tags: <[a]|[]>
    node-locations: <[europe-west1-b]|[europe-west1-b, europe-west1-d]>
    node-version: <1.32|1.33>
    image-type: <cos_containerd|UBUNTU_CONTAINERD>
    machine-type: <n1-standard-2|n1-standard-4>
    disk-size: <20|30GB>
    disk-type: <pd-standard|pd-ssd>
    labels: <{a: b, c: d}|{a: null, c: e}>
    workload-metadata: <GCE_METADATA|GKE_METADATA>
    enable-gvnic: <true|false>
    spot: <true!false>
    service-account: <node-account!default>
    scopes: <[storage-ro]![cloud-platform]>
    accelerator: <{type: nvidia-tesla-t4, gpu-driver-version: disabled, gpu-sharing-strategy: time-sharing, max-shared-clients-per-gpu: 3}|"type=nvidia-tesla-t4,count=2">
    ephemeral-storage-local-ssd: <count=2!count=1>
    data-cache-count: <1!2>
    boot-disk-kms-key: ` + someKMSKey + `<one!two>
    max-pods-per-node: <32!64>
    metadata: <{script: "a,b=c\r\n"}!{script: other}>
    shielded-secure-boot: <true!false>
    reservation: <one!two>
  - kind: node-pool
    name: totals
    cluster: big
    <max-nodes: 2|total-max-nodes: 6>
    <min-nodes: 2|total-min-nodes: 1>
    location-policy: <balanced|any>
    upgrade-strategy: <surge|blue-green>
    preemptible: <true!false>
    scopes: []
    local-nvme-ssd-block: <count=0!count=2>
    shielded-integrity-monitoring: <false!true>
    sandbox: <{type: gvisor}![]>
    node-taints: <["a=b:PreferNoSchedule"]|[]>
    reservation-affinity: <none!any>
  - kind: node-pool
    name: zones
    cluster: small
    <total-min-nodes: 0|min-nodes: 1>
    <total-max-nodes: 3|max-nodes: 2>
    enable-autoprovisioning: <true|false>
    upgrade-strategy: <blue-green|surge>
    machine-type: n1-standard-1
    local-ssd-count: <1!2>
    workload-metadata: GCE_METADATA
  - {kind: kubeconfig, cluster: big, path: "` + file + `"}
`,
		afterUp: func(w *world, o outcome) {
			big := w.MustGet(regionalClusters + "big")
			assert.Equal(w.t, map[string]string{"endpoint": "172.16.0.2", "version": "1.32.9-gke.1100000"}, o.of("cluster/big").Plan.Outputs)
			assert.Equal(w.t, "gke", big.Get("network").Str, "the subnet's, not the default one")
			assert.Equal(w.t, "a,b=c\r\n", big.Get(`nodePools.#(name=="all").config.metadata.script`).Str)
			assert.Equal(w.t, `["e2-medium",20,"pd-standard",2]`,
				w.MustGet(regionalClusters+"big/nodePools/totals").Get("[config.machineType,config.diskSizeGb,config.diskType,initialNodeCount]").Raw)
			w.MustPatch(regionalClusters+"big", `{"resourceLabels":{"goog-composer-environment":"x"}}`)
			w.MustPatch(zonalClusters+"small/nodePools/default-pool", `{"config":{"workloadMetadataConfig":{"mode":"GCE_METADATA"}}}`)

			info, err := os.Stat(file)
			require.NoError(w.t, err)
			assert.Equal(w.t, os.FileMode(0o600), info.Mode().Perm())
			assert.Equal(w.t, file, o.of("kubeconfig/big").Plan.Outputs["path"])
			assert.NotContains(w.t, fmt.Sprint(o.results, o.calls, o.reads), sandbox.ClusterCertificate)
			assert.NotRegexp(w.t, `masterAuth\b`, fmt.Sprint(o.reads))
			w.t.Cleanup(func() {
				assert.NoFileExists(w.t, file)
				text, err := os.ReadFile(w.env("KUBECONFIG"))
				require.NoError(w.t, err)
				assert.Equal(w.t, usersOwn, string(text), "the user's kubeconfig, after all creates and deletes")
			})
		},
		afterMending: func(w *world, o outcome) {
			const gkes = "goog-gke-accelerator-type=nvidia-tesla-t4,goog-gke-node-pool-provisioning-model=spot"
			assert.Equal(w.t, []string{
				"node-pools update all --no-enable-autoscaling",
				"node-pools update all --no-enable-autorepair --enable-autoupgrade",
				"node-pools update all --max-surge-upgrade=0 --max-unavailable-upgrade=1",
				"node-pools update all --node-labels=example.com/c=e",
				"node-pools update all --node-taints=c=:NoExecute,nvidia.com/gpu=present:NoSchedule",
				"node-pools update all --tags=",
				"node-pools update all --node-locations=europe-west1-b,europe-west1-d",
				"clusters resize big --node-pool=all --num-nodes=2",
				"clusters upgrade big --node-pool=all --cluster-version=1.33.10-gke.1200000 --image-type=UBUNTU_CONTAINERD",
				"node-pools update all --machine-type=n1-standard-4 --disk-size=30GB --disk-type=pd-ssd",
				"node-pools update all --labels=c=e," + gkes + ",salmon-pool-stack=shop",
				"node-pools update all --workload-metadata=GKE_METADATA",
				"node-pools update all --no-enable-gvnic",
				"node-pools update all --accelerator=type=nvidia-tesla-t4,count=2,gpu-driver-version=disabled," +
					"gpu-sharing-strategy=time-sharing,max-shared-clients-per-gpu=3",
			}, commandLines(o.of("node-pool/big/all").Ran))
			assert.JSONEq(w.t, `{"c":"e","goog-composer-environment":"x","salmon-cluster-stack":"shop"}`, w.MustGet(regionalClusters+"big").Get("resourceLabels").Raw)
			assert.Zero(w.t, w.rolls(regionalClusters+"big/nodePools/totals"))
			assert.Equal(w.t, `["sandbox.gke.io/runtime"]`, w.MustGet(regionalClusters+"big/nodePools/totals").Get("config.taints.#.key").Raw)
			assert.Zero(w.t, w.ClusterRefusals(regionalClusters+"big"))
		},
	}.run(t)
}

func TestReadyGKE(t *testing.T) {
	w := newWorld(t)
	recipe := strings.Replace(ready(t, "gke"), "path: ", "path: "+t.TempDir()+"/", 1)
	cluster := regionalClusters + "shop"
	w.up(recipe).clean()
	assert.Equal(t, `["apps","gpu"]`, w.MustGet(cluster).Get("nodePools.#.name").Raw)
	assert.Equal(t, "nvidia.com/gpu", w.MustGet(cluster+"/nodePools/gpu").Get("config.taints.0.key").Str)

	require.NoError(t, w.AutoUpgradePool(cluster+"/nodePools/apps"))
	require.NoError(t, w.AutoscalePool(cluster+"/nodePools/apps", 3, 1, 2))
	require.NoError(t, w.AutoscalePool(cluster+"/nodePools/gpu", 2))
	w.may("roll-nodes", "replace")
	w.unchanging(func() {
		w.check(recipe).all(engine.OK)
		w.up(recipe).good().wroteNothing()

		imported := w.imported("shop", "cluster", "node-pool", "subnet")
		w.up(imported).good().wroteNothing().is("node-pool/shop/gpu", engine.OK)
		assert.NotContains(t, imported, sandbox.ClusterCertificate)
		assert.NotContains(t, imported, "goog-")
		assert.NotContains(t, imported, "nvidia.com/gpu")

		w.may()
		refused := w.up(strings.Replace(recipe, "enable-dataplane-v2: true", "enable-dataplane-v2: false", 1)).wroteNothing()
		refused.is("cluster/shop", engine.Refused, "enable-dataplane-v2-differs")
		assert.Contains(t, refused.of("cluster/shop").Plan.Message, "enable-dataplane-v2 is true, declared false")
	})
}

func TestPruneSparesWhatGKEMade(t *testing.T) {
	w := newWorld(t)
	w.makeCluster("prod", "apps", "old")
	w.makeCluster("gone", "apps")
	// GKE copies these to the VMs and disks, which then look like the stack's own.
	w.MustPatch(zonalClusters+"prod", `{"resourceLabels":{"salmon-stack":"shop"}}`)
	w.makePool(zonalClusters+"prod", "theirs", "other")
	before := w.Resources()
	for _, made := range []string{"instances/gke-prod-theirs", "disks/gke-prod-theirs"} {
		path := before[slices.IndexFunc(before, func(path string) bool { return strings.Contains(path, made) })]
		require.Equal(t, "shop", w.MustGet(path).Get("labels.salmon-stack").Str)
	}

	o := w.prune("  - {kind: node-pool, name: apps, cluster: prod}", false).clean()
	assert.ElementsMatch(t, []string{"delete old", "delete apps", "delete gone"}, o.actions())
	assert.Equal(t, engine.Kept, o.of("cluster/prod").Outcome, "a declared pool is in it")
	assert.Equal(t, slices.DeleteFunc(before, func(path string) bool { return strings.Contains(path, "gone") || strings.Contains(path, "old") }), w.Resources())
}

func TestPoolReplacementSurvivesAKill(t *testing.T) {
	w := newWorld(t)
	w.makeCluster("prod", "apps")
	const recipe = "  - {kind: node-pool, name: apps, cluster: prod, spot: true, may: [replace]}"

	killed, kill := context.WithCancel(t.Context())
	var planned []string
	e := w.Engine
	e.Observe = func(event engine.Event) {
		if step, ok := event.(engine.StepEvent); ok && step.Done {
			kill()
		} else if r, ok := event.(engine.Result); ok {
			planned = actionsOf(r.Found.Steps)
		}
	}
	e.Up(killed, load(t, recipe).Graph)
	assert.Equal(t, []string{"delete", "create"}, planned)
	require.NotContains(t, w.Resources(), zonalClusters+"prod/nodePools/apps")

	assert.Equal(t, []string{"create apps"}, w.up(recipe).clean().actions())
	assert.True(t, w.MustGet(zonalClusters+"prod/nodePools/apps").Get("config.spot").Bool())
}

func TestOneOperationPerCluster(t *testing.T) {
	w := newWorld(t)
	w.makeCluster("held", "a", "b")
	w.makeCluster("busy", "c")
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
	w.up(`
  - {kind: node-pool, name: a, cluster: held, tags: [new]}
  - {kind: node-pool, name: b, cluster: held, tags: [new]}
  - {kind: node-pool, name: c, cluster: busy, image-type: UBUNTU_CONTAINERD, may: [roll-nodes]}`).good()

	assert.Zero(t, w.ClusterRefusals(zonalClusters+"held"))
	assert.Equal(t, sandbox.BusyRefusals{BehindGKE: 1}, w.ClusterRefusals(zonalClusters+"busy"))
	assert.Contains(t, waited, "another change to the cluster "+zonalClusters+"held comes first")
	assert.Equal(t, `["UBUNTU_CONTAINERD","1.32.9-gke.1100000"]`, w.MustGet(zonalClusters+"busy/nodePools/c").Get("[config.imageType,version]").Raw,
		"a new image is no upgrade")
}

func TestSlowClusterHoldsUpNothingElse(t *testing.T) {
	w := newWorld(t)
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
	w.up(`
stack: shop
project: demo-project
nodes:
  - {kind: cluster, name: slow, location: europe-west1}
  - {kind: node-pool, name: default-pool, cluster: slow, enable-gvnic: false}
  - {kind: address, name: quick, region: europe-west1}`).clean().is("node-pool/slow/default-pool", engine.OK)
	require.ElementsMatch(t, []string{"create done: false", "the address is up", "create done: true"}, story)
	assert.Equal(t, "create done: true", story[2])
}

func TestGKEFailuresThatExitZero(t *testing.T) {
	w := newWorld(t)
	const recipe = "  - {kind: cluster, name: prod}"
	w.FailClusterOperation(zonalClusters+"prod", sandbox.ClusterFailure{Message: "IP space is exhausted", Quiet: true})
	o := w.up(recipe).is("cluster/prod", engine.Refused, "in-error")
	require.Len(t, o.calls, 1)
	assert.NoError(t, o.calls[0].Err)
	assert.Equal(t, engine.Failed, o.of("cluster/prod").Outcome)
	assert.Contains(t, o.of("cluster/prod").Plan.Message, "IP space is exhausted")

	require.NoError(t, w.MissClusterZones("europe-west1-b"))
	w.unchanging(func() {
		w.up(recipe + "\n  - {kind: node-pool, name: apps, cluster: prod}").all(engine.Unknown).wroteNothing()
	})
	w.ClearFaults()
	assert.Equal(t, []string{"delete prod"}, w.down(recipe).clean().actions())
}

func TestAClusterBecomesPrivateInPlace(t *testing.T) {
	w := newWorld(t)
	w.up("  - {kind: cluster, name: prod, addons: [HttpLoadBalancing]}\n  - {kind: node-pool, name: new, cluster: prod, machine-type: n4-standard-2}").clean()
	o := w.up("  - {kind: cluster, name: prod, enable-private-nodes: true, enable-private-endpoint: true, may: replace}").clean()
	assert.ElementsMatch(t, []string{
		"clusters update prod --enable-private-nodes",
		"node-pools update default-pool --enable-private-nodes",
		"node-pools update new --enable-private-nodes",
		"clusters update prod --enable-master-authorized-networks --enable-private-endpoint",
	}, commandLines(o.of("cluster/prod").Ran))
}
