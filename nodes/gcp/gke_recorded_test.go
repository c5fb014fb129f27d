package gcp_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/nodes/gcp"
	"salmon/nodes/gcp/gcloud"
)

// A recordedCase declares a recorded resource as a person who had read it would.
type recordedCase struct {
	file, keys string
	verdict    engine.Verdict
	says       string
}

func (c recordedCase) judge(t *testing.T, r replies, identity string) engine.Plan {
	plan := r.plan(t, "  - {"+identity+", lifecycle: observe, "+c.keys+"}", engine.Snapshot{})
	assert.Equal(t, c.verdict.String(), plan.Verdict.String(), "%s: %s", c.file, plan.Message)
	assert.Contains(t, plan.Message, c.says, c.file)

	// What import writes of it has no diff either.
	e := engine.Engine{Backends: map[string]engine.Backend{"gcloud": r}}
	imported, err := gcp.Import(t.Context(), e, load(t, "  []").Stack, []string{"cluster", "node-pool", "tpu"})
	require.NoError(t, err, c.file)
	assert.NotRegexp(t, `Skipped|is left out:`, string(imported), c.file)
	for _, result := range e.Check(t.Context(), load(t, string(imported)).Graph) {
		assert.Empty(t, result.Plan.Diffs, "%s: %s", c.file, imported)
		assert.NotEqual(t, engine.Unknown, result.Plan.Verdict, "%s: %s", c.file, result.Plan.Message)
	}
	return plan
}

// withGroupsOfThree adds the instance groups of a cluster's pools, which were not recorded.
func withGroupsOfThree(cluster string) replies {
	var groups []string
	for _, link := range gjson.Get(cluster, "nodePools.#.instanceGroupUrls|@flatten").Array() {
		groups = append(groups, `{"targetSize":3,"selfLink":`+link.Raw+`}`)
	}
	return replies{"container clusters list": "[" + cluster + "]", "compute instance-groups managed list": "[" + strings.Join(groups, ",") + "]"}
}

func TestRecordedClusters(t *testing.T) {
	for _, c := range []recordedCase{
		{file: "autopilot-private", verdict: engine.OK, keys: "enable-dataplane-v2: true, enable-private-nodes: true, enable-private-endpoint: false, " +
			"master-ipv4-cidr: 172.16.114.128/28, workload-pool: demo-project.svc.id.goog, release-channel: regular, master-authorized-networks: any, " +
			"addons: [HttpLoadBalancing, HorizontalPodAutoscaling, NodeLocalDNS, GcpFilestoreCsiDriver]"},
		{file: "error-ip-exhausted", verdict: engine.Refused, says: "IP_SPACE_EXHAUSTED"},
		{file: "regional-two-pools-no-channel", verdict: engine.OK, keys: "release-channel: None, enable-ip-alias: false, logging: [SYSTEM], num-nodes: 3, " +
			"machine-type: e2-medium, node-locations: [europe-west4-a, europe-west4-b, europe-west4-c], network: default, subnetwork: default"},
		{file: "stopping-2020", verdict: engine.Settling, says: "STOPPING"},
		{file: "zonal-1-33-v1beta1", verdict: engine.OK, keys: "cluster-version: 1.33, enable-ip-alias: true, enable-dataplane-v2: false, maintenance-window: none"},
		{file: "zonal-private", verdict: engine.OK, keys: "enable-private-nodes: true, services-secondary-range-name: gke-gke4-services-3520a9df, " +
			"logging: [SYSTEM, WORKLOAD, API_SERVER, SCHEDULER, CONTROLLER_MANAGER], monitoring: [SYSTEM, API_SERVER, SCHEDULER, CONTROLLER_MANAGER]"},
		{file: "zonal-private", verdict: engine.Refused, keys: "cluster-version: 1.24.11", says: "cluster-version is 1.24.10-gke.2300"},
	} {
		cluster := recorded(t, "cluster/"+c.file)
		plan := c.judge(t, withGroupsOfThree(cluster.Raw), "kind: cluster, name: "+cluster.Get("name").Str+", location: "+cluster.Get("location").Str)
		assert.Equal(t, cluster.Get("endpoint").Str, plan.Outputs["endpoint"], c.file)
	}
}

func TestRecordedPools(t *testing.T) {
	for _, c := range []recordedCase{
		{file: "autoscaled-min-zero", verdict: engine.OK, keys: "min-nodes: 0, max-nodes: 1000, location-policy: balanced, max-pods-per-node: 32, " +
			"reservation-affinity: none, shielded-secure-boot: true, workload-metadata: GKE_METADATA, scopes: [gke-default], service-account: default"},
		{file: "autoscaled-tainted-v1beta1", verdict: engine.OK,
			keys: `node-taints: ["originalKey=originalValue:NoSchedule"], min-nodes: 1, max-nodes: 3, disk-size: 100GB, node-version: 1.33.2, labels: {}`},
		{file: "autoscaling-empty-object", verdict: engine.OK,
			keys: "enable-autoscaling: false, num-nodes: 3, enable-autoupgrade: true, max-surge-upgrade: 1, max-unavailable-upgrade: 0, enable-gvnic: false"},
		{file: "error-ip-exhausted", verdict: engine.Refused, says: "Not all instances running"},
		{file: "gpu-v100-no-taint", verdict: engine.OK, keys: "accelerator: type=nvidia-tesla-v100, node-taints: [], machine-type: n1-standard-2, image-type: cos_containerd"},
		{file: "preemptible-regional", verdict: engine.OK, keys: "preemptible: true, spot: false, max-pods-per-node: 8, node-locations: [europe-west4-b]"},
		{file: "preemptible-regional", verdict: engine.Refused, keys: "spot: true", says: "spot is false, declared true"},
	} {
		pool := recorded(t, "node-pool/"+c.file)
		path, _, _ := strings.Cut(gcloud.ResourcePath(pool.Get("selfLink").Str), "/nodePools/")
		parts := strings.Split(path, "/")
		cluster := fmt.Sprintf(`{"name":%q,"location":%q,"status":"RUNNING","currentMasterVersion":%s,"nodePools":[%s]}`, parts[5], parts[3], pool.Get("version").Raw, pool.Raw)
		c.judge(t, withGroupsOfThree(cluster), "kind: node-pool, name: "+pool.Get("name").Str+", cluster: "+path)
	}
}

func TestRecordedTPUs(t *testing.T) {
	for _, c := range []recordedCase{
		{file: "v5p-8-ready", verdict: engine.OK, keys: "accelerator-type: v5p-8, version: tpu-vm-cos-stable, internal-ips: false, spot: false, subnetwork: default"},
		{file: "v5p-8-ready-no-health", verdict: engine.OK, keys: "type: v5p, topology: 2x2x1, service-account: default, shielded-secure-boot: false, network: default"},
	} {
		r := replies{"compute tpus tpu-vm list": "[" + recorded(t, "tpu/"+c.file).Raw + "]"}
		plan := c.judge(t, r, "kind: tpu, name: test-abc123, zone: us-central1-a")
		assert.Equal(t, map[string]string{"ip": "203.0.113.10", "ips": "203.0.113.10", "internal-ip": "10.20.30.40", "internal-ips": "10.20.30.40"}, plan.Outputs)
		assert.Empty(t, plan.Reasons)
	}
}
