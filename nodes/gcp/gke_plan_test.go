package gcp_test

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
)

func TestCaptureGKE(t *testing.T) {
	w := newCapture(t)
	const recipe = `
  - {kind: cluster, name: prod, cluster-version: 1.32.9, labels: {team: shop}}
  - {kind: node-pool, name: apps, cluster: prod, num-nodes: 2, node-locations: [europe-west1-b, europe-west1-c], scopes: [storage-ro]}
  - {kind: node-pool, name: gpu, cluster: prod, machine-type: n1-standard-4, accelerator: "type=nvidia-tesla-t4,gpu-driver-version=default", spot: true, max-nodes: 3}
  - {kind: tpu, name: train, spot: true, metadata: {token: hunter2}}`
	w.up(recipe).clean()
	w.save("cluster", "container clusters list", recipe)
	w.save("node-pool-groups", "compute instance-groups managed list", recipe)
	w.save("tpu", "compute tpus tpu-vm list", recipe)
}

// edits are new values in a JSON list, by paths such as "0.nodePools.1.status". Nil removes a key.
type edits = map[string]any

func edited(t *testing.T, list string, changes edits) string {
	t.Helper()
	var root any
	require.NoError(t, json.Unmarshal([]byte(list), &root))
	for path, value := range changes {
		at, keys := root, strings.Split(path, ".")
		for _, key := range keys[:len(keys)-1] {
			if items, isList := at.([]any); isList {
				at = items[key[0]-'0']
			} else {
				at = at.(map[string]any)[key]
			}
		}
		require.IsType(t, map[string]any{}, at, path)
		object, key := at.(map[string]any), keys[len(keys)-1]
		if object[key] = value; value == nil {
			delete(object, key)
		}
	}
	text, err := json.Marshal(root)
	require.NoError(t, err)
	return string(text)
}

// A gkeCase plans the node of one kind in a recipe against the captured resources.
type gkeCase struct {
	name, recipe string
	// edits change the list of clusters, or of TPUs; groupEdits that of instance groups.
	edits, groupEdits edits
	goal              engine.Goal

	verdict engine.Verdict
	says    string
	steps   []string
}

func (c gkeCase) run(t *testing.T, kind string) {
	t.Run(c.name, func(t *testing.T) {
		command, capture := "container clusters list", "cluster"
		if kind == "tpu" {
			command, capture = "compute tpus tpu-vm list", "tpu"
		}
		all := load(t, c.recipe).Graph.Nodes()
		node := all[slices.IndexFunc(all, func(n engine.Node) bool { return kindOf(n.Meta().ID) == kind })]
		plan := replies{
			command:                                edited(t, captured(t, capture), c.edits),
			"compute instance-groups managed list": edited(t, captured(t, "node-pool-groups"), c.groupEdits),
			"compute networks subnets list":        `[{"selfLink":"` + inRegion + `subnetworks/default"}]`,
		}.planNode(node, engine.Snapshot{Goal: c.goal})
		assert.Equal(t, c.verdict.String(), plan.Verdict.String(), plan.Message)
		assert.Contains(t, plan.Message, c.says)
		assert.Equal(t, c.steps, commandLines(plan.Steps))
	})
}

// Where the captured list has its pools.
const (
	appsPool    = "0.nodePools.0."
	defaultPool = "0.nodePools.1."
	gpuPool     = "0.nodePools.2."
)

func prodCluster(keys string) string { return "\n  - {kind: cluster, name: prod, " + keys + "}" }

func prodPool(name, keys string) string {
	return "\n  - {kind: node-pool, cluster: prod, name: " + name + ", " + keys + "}"
}

func TestClusterPlans(t *testing.T) {
	replaceable := prodPool("apps", "may: [replace]") + prodPool("gpu", "may: [replace]")
	onlyDefaultPool := func(labels edits) edits {
		return edits{"0.nodePools": []edits{{"name": "default-pool", "status": "RUNNING", "config": edits{"resourceLabels": labels}}}}
	}
	for _, c := range []gkeCase{
		{name: "as created", verdict: engine.OK, recipe: prodCluster(
			"release-channel: REGULAR, logging: [workload, system], addons: [HttpLoadBalancing, HorizontalPodAutoscaling], master-authorized-networks: any, " +
				"maintenance-window: none, workload-pool: none, num-nodes: 1, machine-type: e2-medium, network: default, remove-default-node-pool: false")},
		{name: "a version is compared by number", recipe: prodCluster("cluster-version: 1.9"), verdict: engine.OK},
		{name: "latest counts only at creation", recipe: prodCluster("cluster-version: latest"), verdict: engine.OK},
		{name: "an upgrade needs permission", recipe: prodCluster("cluster-version: 1.32.10"), verdict: engine.Refused,
			says: "cluster-version is 1.32.9-gke.1100000, declared 1.32.10; that re-creates the nodes: add may: [roll-nodes]"},
		{name: "one minor at a time", recipe: prodCluster("cluster-version: 1.34.1, may: [roll-nodes]"), verdict: engine.Differs, steps: []string{
			"clusters upgrade prod --master --cluster-version=1.33", "clusters upgrade prod --master --cluster-version=1.34.1"}},
		{name: "no version is not an old one", recipe: prodCluster("cluster-version: 1.33, may: [roll-nodes]"),
			edits: edits{"0.currentMasterVersion": nil}, verdict: engine.Unknown},
		{name: "logging and monitoring share a call", recipe: prodCluster("logging: NONE, monitoring: SYSTEM"), verdict: engine.Differs,
			steps: []string{"clusters update prod --logging=NONE --monitoring=SYSTEM"}},
		{name: "the DNS cache rolls the nodes", recipe: prodCluster("addons: [NodeLocalDNS]"), verdict: engine.Refused, says: "roll-nodes"},
		{name: "a recurring window is not none", recipe: prodCluster("maintenance-window: none"), verdict: engine.Differs,
			edits: edits{"0.maintenancePolicy.window": edits{"recurringWindow": edits{"recurrence": "FREQ=DAILY"}}},
			steps: []string{"clusters update prod --clear-maintenance-window"}},
		{name: "pods keep their identity", recipe: prodCluster("workload-pool: none"), verdict: engine.Refused, says: "pool apps", edits: edits{
			"0.workloadIdentityConfig":                 edits{"workloadPool": "demo-project.svc.id.goog"},
			appsPool + "config.workloadMetadataConfig": edits{"mode": "GKE_METADATA"}}},

		{name: "a removal that was cut short", recipe: prodCluster("remove-default-node-pool: true, num-nodes: 5"), verdict: engine.Differs,
			steps: []string{"node-pools delete default-pool"}},
		{name: "a default pool that came with an adopted cluster", recipe: prodCluster("remove-default-node-pool: true"),
			edits: onlyDefaultPool(nil), verdict: engine.Refused, says: "roll-nodes"},
		{name: "the same, with permission", recipe: prodCluster("remove-default-node-pool: true, may: [roll-nodes]"),
			edits: onlyDefaultPool(nil), verdict: engine.Differs, steps: []string{"node-pools delete default-pool"}},
		{name: "another stack's default pool", recipe: prodCluster("remove-default-node-pool: true, may: [roll-nodes]"),
			edits: onlyDefaultPool(edits{"salmon-pool-stack": "other"}), verdict: engine.Refused, says: `the stack "other"`},
		{name: "a kept default pool", recipe: prodCluster("remove-default-node-pool: true, may: [roll-nodes]"),
			edits: onlyDefaultPool(edits{"salmon-pool-stack": "shop", "salmon-keep": "true"}), verdict: engine.Refused, says: "marked to be kept"},
		{name: "others' pools are not rolled for an add-on", recipe: prodCluster("addons: [NodeLocalDNS], may: [roll-nodes]"),
			edits: edits{gpuPool + "config.resourceLabels": nil}, verdict: engine.Refused, says: "the nodes of the pool gpu"},
		{name: "not replaced at an older version", recipe: replaceable + prodCluster("enable-dataplane-v2: true, cluster-version: 1.27, may: [replace]"),
			verdict: engine.Refused, says: "raise cluster-version to 1.32"},
		{name: "a lost default pool is no reason to replace", recipe: prodCluster("num-nodes: 1, may: [replace]"),
			edits: edits{"0.nodePools": nil}, verdict: engine.Refused, says: "it has no default pool"},
		{name: "others' pools are not moved", recipe: prodCluster("node-locations: [europe-west1-b, europe-west1-d], may: [roll-nodes]"),
			edits: edits{gpuPool + "config.resourceLabels": nil}, verdict: engine.Refused, says: "would move the pool gpu"},
		{name: "nor one with zones of its own", verdict: engine.Refused, says: "node-pool/prod/apps out of its own",
			recipe: prodPool("apps", "node-locations: [europe-west1-c]") + prodCluster("node-locations: [europe-west1-b, europe-west1-d], may: [roll-nodes]")},

		{name: "a fixed key", recipe: prodCluster("enable-dataplane-v2: true"), verdict: engine.Refused, says: "loses its nodes and every Kubernetes object"},
		{name: "its pools must permit a replacement", recipe: prodPool("apps", "may: [replace]") + prodCluster("enable-dataplane-v2: true, may: [replace]"),
			verdict: engine.Refused, says: "its node-pool gpu would go with it"},
		{name: "replaced", recipe: replaceable + prodCluster("enable-dataplane-v2: true, may: [replace]"), verdict: engine.Differs, steps: []string{
			"clusters delete prod", "clusters create prod --labels=salmon-cluster-stack=shop --num-nodes=1 --enable-ip-alias --enable-dataplane-v2"}},
		{name: "not for a range that is not there", recipe: replaceable + prodCluster("subnetwork: default, cluster-secondary-range-name: pdos, may: [replace]"),
			verdict: engine.Refused, says: `no secondary range "pdos"`},

		{name: "down takes its own pools along", recipe: prodCluster(""), goal: engine.Down, verdict: engine.Differs, steps: []string{"clusters delete prod"}},
		{name: "and those that GKE provisioned", recipe: prodCluster(""), goal: engine.Down, verdict: engine.Differs, steps: []string{"clusters delete prod"},
			edits: edits{gpuPool + "name": "nap-n1-x", gpuPool + "config.resourceLabels": nil, gpuPool + "autoscaling.autoprovisioned": true}},
		{name: "but no unmarked one", recipe: prodCluster(""), goal: engine.Down, edits: edits{gpuPool + "config.resourceLabels": nil},
			verdict: engine.Refused, says: "it holds the pool gpu"},
		{name: "nor a kept one", recipe: prodCluster(""), goal: engine.Down, edits: edits{gpuPool + "config.resourceLabels.salmon-keep": "true"},
			verdict: engine.Refused, says: "marked to be kept"},
		{name: "pools that cannot be read", recipe: prodCluster(""), goal: engine.Down, edits: edits{gpuPool + "name": nil}, verdict: engine.Unknown},

		{name: "reconciling", recipe: prodCluster("labels: {a: b}"), edits: edits{"0.status": "RECONCILING"}, verdict: engine.Settling},
		{name: "degraded", recipe: prodCluster(""), edits: edits{"0.status": "DEGRADED", "0.statusMessage": "The key is gone."}, verdict: engine.OK, says: "The key is gone"},
		{name: "a new status", recipe: prodCluster(""), edits: edits{"0.status": "DREAMING"}, verdict: engine.Unknown},
		{name: "its namesake in the region", recipe: prodCluster("region: europe-west1"), verdict: engine.Missing,
			steps: []string{"clusters create prod --labels=salmon-cluster-stack=shop --num-nodes=1 --enable-ip-alias"}},
	} {
		c.run(t, "cluster")
	}
}

func TestPoolPlans(t *testing.T) {
	gkeCase{name: "not replaced at an older version", recipe: prodPool("apps", "spot: true, node-version: 1.27, may: [replace]"),
		verdict: engine.Refused, says: "raise node-version to 1.32"}.run(t, "node-pool")
	const (
		created  = "node-pools create new --enable-autorepair --enable-autoupgrade --num-nodes=1 "
		defaults = "--machine-type=e2-medium --disk-size=20GB --disk-type=pd-standard --labels=salmon-pool-stack=shop"
	)
	unmarked := edits{appsPool + "config.resourceLabels.salmon-pool-stack": nil}
	for _, c := range []gkeCase{
		{name: "what GKE adds is no drift", verdict: engine.OK, recipe: prodPool("gpu",
			"may: [roll-nodes, replace], labels: {}, node-taints: [], accelerator: type=nvidia-tesla-t4, max-nodes: 3, min-nodes: 0, num-nodes: 7, node-version: 1.31")},
		{name: "nor are its scopes", recipe: prodPool("apps", "scopes: [storage-ro], num-nodes: 2"), verdict: engine.OK},
		{name: "other scopes are", recipe: prodPool("gpu", "scopes: [storage-ro]"), verdict: engine.Refused, says: "trace.append"},
		{name: "a declared taint outranks GKE's", recipe: prodPool("gpu", `node-taints: ["nvidia.com/gpu=mine:no_execute"]`), verdict: engine.Differs,
			steps: []string{"node-pools update gpu --node-taints=nvidia.com/gpu=mine:NoExecute"}},
		{name: "a label rolls, so nothing is written", recipe: prodPool("apps", "labels: {a: b}, tags: [a]"), verdict: engine.Refused, says: "roll-nodes"},

		{name: "the size is each zone's, not the sum", recipe: prodPool("apps", "num-nodes: 4"), verdict: engine.Differs, says: "num-nodes is 2, declared 4",
			steps: []string{"clusters resize prod --node-pool=apps --num-nodes=4"}},
		{name: "one zone is off", recipe: prodPool("apps", "num-nodes: 2"), groupEdits: edits{"0.targetSize": nil}, verdict: engine.Differs,
			says: "num-nodes is 0,2", steps: []string{"clusters resize prod --node-pool=apps --num-nodes=2"}},
		{name: "a group that is not listed", recipe: prodPool("apps", "num-nodes: 2"), groupEdits: edits{"0.selfLink": "x"}, verdict: engine.Unknown},
		{name: "autoscaled by someone else", recipe: prodPool("gpu", "num-nodes: 9"), verdict: engine.OK},
		{name: "one surge number keeps the other", recipe: prodPool("apps", "max-unavailable-upgrade: 2"), verdict: engine.Differs,
			steps: []string{"node-pools update apps --max-surge-upgrade=1 --max-unavailable-upgrade=2"}},

		{name: "an image keeps the version", recipe: prodPool("apps", "image-type: ubuntu_containerd, node-version: 1.30, may: [roll-nodes]"),
			edits: edits{appsPool + "version": "1.31.9-gke.1"}, verdict: engine.Differs,
			steps: []string{"clusters upgrade prod --node-pool=apps --cluster-version=1.31.9-gke.1 --image-type=UBUNTU_CONTAINERD"}},
		{name: "an upgrade goes no further than asked", recipe: prodPool("apps", "node-version: 1.31, may: [roll-nodes]"),
			edits: edits{appsPool + "version": "1.30.9-gke.1"}, verdict: engine.Differs, steps: []string{"clusters upgrade prod --node-pool=apps --cluster-version=1.31"}},
		{name: "nor past the control plane", recipe: prodPool("apps", "node-version: 1.33, may: [roll-nodes]"), verdict: engine.Refused, says: "which is at 1.32.9-gke.1100000"},
		{name: "created with the control plane's version", recipe: prodPool("new", "node-version: 1.32"), verdict: engine.Missing,
			steps: []string{created + "--node-version=1.32.9-gke.1100000 " + defaults}},
		{name: "latest", recipe: prodPool("new", "node-version: latest"), verdict: engine.Missing, steps: []string{created + defaults}},
		{name: "no identity without a workload pool", recipe: prodPool("new", "workload-metadata: GKE_METADATA"), verdict: engine.Refused, says: "demo-project.svc.id.goog"},
		{name: "no delete if the create would fail", recipe: prodPool("apps", "spot: true, enable-autoupgrade: false, may: [replace]"),
			verdict: engine.Refused, says: "release-channel: None"},
		{name: "Autopilot", recipe: prodPool("new", ""), edits: edits{"0.autopilot": edits{"enabled": true}}, verdict: engine.Refused, says: "Autopilot"},

		{name: "not ours", recipe: prodPool("apps", "tags: [a]"), edits: unmarked, verdict: engine.Refused, says: "adopt"},
		{name: "adopted without a roll", recipe: prodPool("apps", "tags: [a], may: [adopt]"), edits: unmarked, verdict: engine.Differs,
			steps: []string{"node-pools update apps --tags=a"}},
		{name: "marked with one", recipe: prodPool("apps", "may: [adopt, roll-nodes]"), edits: unmarked, verdict: engine.Differs,
			steps: []string{"node-pools update apps --labels=goog-gke-node-pool-provisioning-model=on-demand,salmon-pool-stack=shop"}},
		{name: "the default pool is its cluster's, with no roll", recipe: prodPool("default-pool", "tags: [a], may: [roll-nodes]"), verdict: engine.Differs,
			edits: edits{defaultPool + "config.resourceLabels.salmon-keep": "true"}, steps: []string{"node-pools update default-pool --tags=a"}},
		{name: "even if that is another stack's", recipe: prodPool("default-pool", "may: [adopt]"), goal: engine.Down,
			edits: edits{"0.resourceLabels.salmon-cluster-stack": "other"}, verdict: engine.Refused, says: `"other"`},

		{name: "running with an error", recipe: prodPool("apps", ""), verdict: engine.OK, says: "no room",
			edits: edits{appsPool + "status": "RUNNING_WITH_ERROR", appsPool + "statusMessage": "no room"}},
		{name: "being upgraded", recipe: prodPool("apps", "tags: [a]"), edits: edits{appsPool + "status": "RECONCILING"}, verdict: engine.Settling},
	} {
		c.run(t, "node-pool")
	}
}

func TestTPUPlans(t *testing.T) {
	train := func(keys string) string { return "  - {kind: tpu, name: train, spot: true, " + keys + "}" }
	const create = "tpu-vm create train --labels=salmon-stack=shop --version=tpu-ubuntu2204-base --accelerator-type=v2-8 --spot"
	preempted := edits{"0.state": "PREEMPTED"}
	for _, c := range []gkeCase{
		{name: "revive leaves a healthy one", recipe: train("may: [revive], type: V2, topology: 2X2, service-account: default"), verdict: engine.OK},
		{name: "and a stopped one", recipe: train("may: [revive]"), edits: edits{"0.state": "STOPPED"}, verdict: engine.Differs, steps: []string{"tpu-vm start train"}},
		{name: "and an unhealthy one", recipe: train("may: [revive]"), edits: edits{"0.health": "TIMEOUT"}, verdict: engine.OK, says: "its health is TIMEOUT"},
		{name: "and is no replace", recipe: train("may: [revive], accelerator-type: v3-8"), verdict: engine.Refused, says: "is v2-8, declared v3-8"},
		{name: "preempted", recipe: train("may: [replace]"), edits: preempted, verdict: engine.Refused, says: "may: [revive]"},
		{name: "revived", recipe: train("may: [revive]"), edits: edits{"0.state": "TERMINATED"}, verdict: engine.Differs, steps: []string{"tpu-vm delete train", create}},
		{name: "not another stack's", recipe: train("may: [revive]"), edits: edits{"0.state": "PREEMPTED", "0.labels.salmon-stack": "other"}, verdict: engine.Refused},
		{name: "not without its disk", recipe: train("may: [revive], data-disk: source=lost"), edits: preempted, verdict: engine.Refused, says: "disks/lost does not exist"},
		{name: "down deletes a preempted one", recipe: train(""), goal: engine.Down, edits: preempted, verdict: engine.Differs, steps: []string{"tpu-vm delete train"}},
		{name: "any power", recipe: train("power: any"), edits: edits{"0.state": "STOPPED"}, verdict: engine.OK},
		{name: "repairing", recipe: train("tags: [a]"), edits: edits{"0.state": "REPAIRING"}, verdict: engine.Settling},
		{name: "a new state", recipe: train(""), edits: edits{"0.state": "DREAMING"}, verdict: engine.Unknown},
		{name: "metadata stays hidden", recipe: train("metadata: {token: other}, tags: [a]"), verdict: engine.Differs,
			says: "metadata.token is (another value), declared (hidden)", steps: []string{"tpu-vm update train --flags-file=- --add-tags=a"}},
		{name: "internal IPs need Google access", recipe: train("internal-ips: true"), verdict: engine.Refused, says: "subnetworks/default lacks"},
		{name: "a placeholder row is no TPU", recipe: train(""), edits: edits{"0.name": tpus + "-"}, verdict: engine.Missing, steps: []string{create}},
	} {
		c.run(t, "tpu")
	}
}

func TestGKEAndTPULoadErrors(t *testing.T) {
	tpu := func(keys string) string { return "  - {kind: tpu, name: train, " + keys + "}" }
	kubeconfig := func(path string) string { return "\n  - {kind: kubeconfig, cluster: prod, path: " + path + "}" }
	for recipe, says := range map[string]string{
		"stack: shop\nproject: demo-project\nnodes:" + prodCluster(""): "cluster/prod: it has no location: set location: on this node, or zone: or region: at the top",

		prodCluster("location: europe"):                                              "write a zone or a region",
		prodCluster("location: europe-west1, zone: europe-west1-c"):                  "keep location alone",
		prodCluster("password: x"):                                                   "dropped basic authentication",
		prodCluster("cluster-version: 1.x"):                                          "no GKE version",
		prodCluster("logging: [WORKLOAD]"):                                           "need SYSTEM",
		prodCluster("monitoring: [NONE, SYSTEM]"):                                    "keep it alone",
		prodCluster("addons: [NodeLocalDN]"):                                         `did you mean "NodeLocalDNS"`,
		prodCluster(`maintenance-window: "25:00"`):                                   "no time of day",
		prodCluster("maintenance-window-recurrence: FREQ=DAILY"):                     "add maintenance-window-start and maintenance-window-end",
		prodCluster("master-authorized-networks: [any, 10.0.0.0/8]"):                 "keep it alone",
		prodCluster("node-locations: [europe-west1-c]"):                              "add europe-west1-b",
		prodCluster("enable-private-endpoint: true"):                                 "add enable-private-nodes: true",
		prodCluster("enable-private-nodes: yes, enable-ip-alias: no"):                "needs alias IPs",
		prodCluster("remove-default-node-pool: true") + prodPool("default-pool", ""): "it would delete node-pool/prod/default-pool",
		prodCluster("num-nodes: 2") + prodPool("default-pool", ""):                   "move it there",

		prodPool(strings.Repeat("a", 41), ""):                              "at most 40",
		prodPool("p", "location: europe-west1"):                            "where its cluster is",
		prodPool("p", "node-locations: [us-east1-b]"):                      "name zones of europe-west1",
		prodPool("p", "enable-autoscaling: true"):                          "add max-nodes",
		prodPool("p", "enable-autoscaling: false, max-nodes: 2"):           "declared off",
		prodPool("p", "max-nodes: 2, total-min-nodes: 1"):                  "exclude each other",
		prodPool("p", "max-nodes: 2, min-nodes: 3"):                        "is above max-nodes",
		prodPool("p", "max-surge-upgrade: 0"):                              "must take one away",
		prodPool("p", "local-ssd-count: 1, local-nvme-ssd-block: count=1"): "exclude each other",
		prodPool("p", "spot: true, preemptible: true"):                     "exclude each other",
		prodPool("p", "node-taints: [a=b]"):                                "no taint",
		prodPool("p", `node-taints: ["a=b:NoSchedule", "a:NoExecute"]`):    "two have the key a",
		prodPool("p", "reservation-affinity: specific"):                    "go together",

		tpu("can-ip-forward: true"): "no flag for IP forwarding",
		tpu("type: v4"):             "add topology",
		tpu("type: v4, topology: 2x2x2, accelerator-type: v2-8"): "exclude each other",
		tpu("range: 10.0.0.0/24"):                                "takes a /29",
		tpu("data-disks: source=zones/us-east1-b/disks/d"):       "not in the TPU's zone",

		kubeconfig("/home/me/.kube/config"): "your own kubeconfig",
		kubeconfig("~/prod"):                "~ is not expanded",
		kubeconfig(`"a:b"`):                 "would split",
		kubeconfig("a") + kubeconfig("./a"): "declared twice",
	} {
		_, err := tryLoad(recipe)
		if assert.ErrorContains(t, err, says, recipe) {
			assert.NotContains(t, err.Error(), "\n", "one problem is told once")
		}
	}
}

func TestWhereClustersAre(t *testing.T) {
	for _, c := range []struct{ recipe, location, project string }{
		{recipe: prodCluster(""), location: "europe-west1-b"},
		{recipe: prodCluster("location: US-East1"), location: "us-east1"},
		{recipe: "stack: shop\nproject: demo-project\nregion: us-east1\nnodes:" + prodCluster(""), location: "us-east1"},
		{recipe: "stack: shop\nproject: demo-project\nnodes:" + prodCluster("location: us-east1-b") + prodPool("p", ""), location: "us-east1-b"},
		{recipe: prodPool("p", "region: europe-west1"), location: "europe-west1"},
		{recipe: "  - {kind: node-pool, name: p, cluster: projects/other/zones/us-east1-b/clusters/prod}", location: "us-east1-b", project: "other"},
		{recipe: prodCluster("location: us-east1") + "\n  - {kind: kubeconfig, cluster: prod, path: file}", location: "us-east1"},
		{recipe: ready(t, "gke"), location: "europe-west1"},
		{recipe: strings.Replace(ready(t, "gke"), "location: ${{ region }}", "location: europe-west1-b", 1), location: "europe-west1-b"},
	} {
		steps := replies{}.plan(t, c.recipe, engine.Snapshot{}).Steps
		require.Len(t, steps, 1, c.recipe)
		assert.Subset(t, steps[0].Flags, []string{"--location=" + c.location, "--project=" + cmp.Or(c.project, "demo-project")}, c.recipe)
	}
}
