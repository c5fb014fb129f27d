package gke_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/nodes/gcp/gcloud"
	"salmon/nodes/gcp/internal/kindtest"
)

// withGroupsOfThree adds the instance groups of a cluster's pools, which were not recorded.
func withGroupsOfThree(cluster string) kindtest.Replies {
	var groups []string
	for _, link := range gjson.Get(cluster, "nodePools.#.instanceGroupUrls|@flatten").Array() {
		groups = append(groups, `{"targetSize":3,"selfLink":`+link.Raw+`}`)
	}
	return kindtest.Replies{"container clusters list": "[" + cluster + "]",
		"compute instance-groups managed list": "[" + strings.Join(groups, ",") + "]"}
}

func TestRecordedClusters(t *testing.T) {
	for _, c := range []kindtest.RecordedCase{
		{File: "autopilot-private", Verdict: engine.OK,
			Keys: "enable-dataplane-v2: true, enable-private-nodes: true, enable-private-endpoint: false, " +
				"master-ipv4-cidr: 172.16.114.128/28, workload-pool: demo-project.svc.id.goog, release-channel: " +
				"regular, master-authorized-networks: any, " +
				"addons: [HttpLoadBalancing, HorizontalPodAutoscaling, NodeLocalDNS, GcpFilestoreCsiDriver]"},
		{File: "error-ip-exhausted", Verdict: engine.Refused, Says: "IP_SPACE_EXHAUSTED"},
		{File: "regional-two-pools-no-channel", Verdict: engine.OK,
			Keys: "release-channel: None, enable-ip-alias: false, logging: [SYSTEM], num-nodes: 3, " +
				"machine-type: e2-medium, node-locations: [europe-west4-a, europe-west4-b, europe-west4-c], network: " +
				"default, subnetwork: default"},
		{File: "stopping-2020", Verdict: engine.Settling, Says: "STOPPING"},
		{File: "zonal-1-33-v1beta1", Verdict: engine.OK,
			Keys: "cluster-version: 1.33, enable-ip-alias: true, enable-dataplane-v2: false, maintenance-window: none"},
		{File: "zonal-private", Verdict: engine.OK,
			Keys: "enable-private-nodes: true, services-secondary-range-name: gke-gke4-services-3520a9df, " +
				"logging: [SYSTEM, WORKLOAD, API_SERVER, SCHEDULER, CONTROLLER_MANAGER], monitoring: [SYSTEM, " +
				"API_SERVER, SCHEDULER, CONTROLLER_MANAGER]"},
		{File: "zonal-private", Verdict: engine.Differs, Keys: "cluster-version: 1.24.11",
			Says: "cluster-version is 1.24.10-gke.2300"},
	} {
		cluster := kindtest.Recorded(t, "cluster/"+c.File)
		plan := c.Judge(t, withGroupsOfThree(cluster.Raw),
			"kind: cluster, name: "+cluster.Get("name").Str+", location: "+cluster.Get("location").Str, "cluster",
			"node-pool")
		assert.Equal(t, cluster.Get("endpoint").Str, plan.Outputs["endpoint"], c.File)
	}
}

func TestRecordedPools(t *testing.T) {
	for _, c := range []kindtest.RecordedCase{
		{File: "autoscaled-min-zero", Verdict: engine.OK,
			Keys: "min-nodes: 0, max-nodes: 1000, location-policy: balanced, max-pods-per-node: 32, " +
				"reservation-affinity: none, shielded-secure-boot: true, workload-metadata: GKE_METADATA, scopes: " +
				"[gke-default], service-account: default"},
		{File: "autoscaled-tainted-v1beta1", Verdict: engine.OK,
			Keys: `node-taints: ["originalKey=originalValue:NoSchedule"], min-nodes: 1, max-nodes: 3, disk-size: 100GB, node-version: 1.33.2, labels: {}`},
		{File: "autoscaling-empty-object", Verdict: engine.OK,
			Keys: "enable-autoscaling: false, num-nodes: 3, enable-autoupgrade: true, max-surge-upgrade: 1, " +
				"max-unavailable-upgrade: 0, enable-gvnic: false"},
		{File: "error-ip-exhausted", Verdict: engine.Refused, Says: "Not all instances running"},
		{File: "gpu-v100-no-taint", Verdict: engine.OK, Keys: "accelerator: type=nvidia-tesla-v100, node-taints: " +
			"[], machine-type: n1-standard-2, image-type: cos_containerd"},
		{File: "preemptible-regional", Verdict: engine.OK,
			Keys: "preemptible: true, spot: false, max-pods-per-node: 8, node-locations: [europe-west4-b]"},
		{File: "preemptible-regional", Verdict: engine.Differs, Keys: "spot: true",
			Says: "spot is false, declared true"},
	} {
		pool := kindtest.Recorded(t, "node-pool/"+c.File)
		path, _, _ := strings.Cut(gcloud.ResourcePath(pool.Get("selfLink").Str), "/nodePools/")
		parts := strings.Split(path, "/")
		cluster := fmt.Sprintf(
			`{"name":%q,"location":%q,"status":"RUNNING","currentMasterVersion":%s,"nodePools":[%s]}`, parts[5],
			parts[3], pool.Get("version").Raw, pool.Raw)
		c.Judge(t, withGroupsOfThree(cluster), "kind: node-pool, name: "+pool.Get("name").Str+", cluster: "+path,
			"cluster", "node-pool")
	}
}
