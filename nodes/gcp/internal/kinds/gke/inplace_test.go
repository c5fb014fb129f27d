package gke_test

import (
	"testing"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kindtest"
)

func TestGKEChangesInPlace(t *testing.T) {
	publicPool := kindtest.Edits{
		"0.networkConfig.defaultEnablePrivateNodes": true,
		appsPool + "networkConfig":                  kindtest.Edits{"enablePrivateNodes": true},
		defaultPool + "networkConfig":               kindtest.Edits{"enablePrivateNodes": true},
		gpuPool + "networkConfig":                   kindtest.Edits{"enablePrivateNodes": false},
	}
	namedRange := kindtest.Edits{"0.masterAuthorizedNetworksConfig": kindtest.Edits{"enabled": true,
		"cidrBlocks": []kindtest.Edits{{"cidrBlock": "192.0.2.0/24", "displayName": "office"}}}}
	for _, c := range []gkeCase{
		{name: "one pool is still public", recipe: prodCluster("enable-private-nodes: true"), edits: publicPool,
			verdict: engine.Refused,
			says:    "is true (but false in gpu), declared true; that re-creates the nodes"},
		{name: "and only that one rolls", recipe: prodCluster("enable-private-nodes: true, may: roll-nodes"),
			edits: publicPool, verdict: engine.Differs,
			steps: []string{"node-pools update gpu --enable-private-nodes"}},
		{name: "another's pool does not", recipe: prodCluster("enable-private-nodes: true, may: roll-nodes"),
			edits:   kindtest.Edits{gpuPool + "config.resourceLabels": nil},
			verdict: engine.Refused, says: "node-pools update gpu --enable-private-nodes"},
		{name: "a range that stays keeps its name", edits: namedRange, verdict: engine.Refused, says: "(office)",
			recipe: prodCluster("master-authorized-networks: [192.0.2.0/24, 198.51.100.0/24]")},
		{name: "and one that goes does not", edits: namedRange, verdict: engine.Differs,
			recipe: prodCluster("master-authorized-networks: []"),
			steps:  []string{"clusters update prod --enable-master-authorized-networks"}},
		{name: "what GKE turns on is turned off", verdict: engine.Missing,
			recipe: prodCluster(
				"region: europe-west1, addons: [], enable-private-nodes: true, enable-private-endpoint: true"),
			steps: []string{"clusters create prod --labels=salmon-cluster-stack=shop " +
				"--addons=GcePersistentDiskCsiDriver,NodeLocalDNS=DISABLED --num-nodes=1 " +
				"--enable-ip-alias --enable-private-nodes --enable-master-authorized-networks " +
				"--enable-private-endpoint"}},
	} {
		c.run(t, "cluster")
	}

	sandboxed := kindtest.Edits{
		appsPool + "config.labels": kindtest.Edits{"sandbox.gke.io/runtime": "gvisor"},
		appsPool + "config.taints": []kindtest.Edits{{"key": "sandbox.gke.io/runtime", "value": "gvisor",
			"effect": "NO_SCHEDULE"}},
	}
	const auth = "https://www.googleapis.com/auth/"
	for _, c := range []gkeCase{
		{name: "GPUs roll", recipe: prodPool("gpu", "accelerator: type=nvidia-tesla-p4"), verdict: engine.Refused,
			says: "roll-nodes"},
		{name: "and keep their driver", recipe: prodPool("gpu", "accelerator: type=nvidia-tesla-p4, may: replace"),
			verdict: engine.Differs,
			steps: []string{
				"node-pools update gpu --accelerator=type=nvidia-tesla-p4,count=1,gpu-driver-version=default"}},
		{name: "they are not taken away", recipe: prodPool("gpu", "accelerator: [], may: roll-nodes"),
			verdict: engine.Refused, says: "may: [replace]"},
		{name: "the sandbox's keys are not sent back",
			recipe: prodPool("apps", `node-labels: {a: b}, node-taints: ["a=b:NoSchedule"]`), edits: sandboxed,
			verdict: engine.Differs,
			steps: []string{"node-pools update apps --node-labels=a=b",
				"node-pools update apps --node-taints=a=b:NoSchedule"}},
		{name: "GKE adds monitoring.write", recipe: prodPool("apps", "scopes: storage-ro"), verdict: engine.OK,
			edits: kindtest.Edits{
				appsPool + "config.oauthScopes": []string{auth + "devstorage.read_only", auth + "monitoring.write"},
			}},
		{name: "groups linked by number", recipe: prodPool("default-pool", "num-nodes: 1"), verdict: engine.OK,
			groupEdits: kindtest.Edits{
				"0.selfLink": kindtest.InZone + "instanceGroupManagers/g", "0.targetSize": 1},
			edits: kindtest.Edits{defaultPool +
				"instanceGroupUrls": []string{"projects/123/zones/europe-west1-b/instanceGroupManagers/g"}}},
		{name: "repair on a channel", recipe: prodPool("apps", "enable-autorepair: false"), verdict: engine.Refused,
			says: "release-channel: None"},
		{name: "an unspecified strategy", recipe: prodPool("apps", "upgrade-strategy: surge"), verdict: engine.OK,
			edits: kindtest.Edits{appsPool + "upgradeSettings.strategy": "NODE_POOL_UPDATE_STRATEGY_UNSPECIFIED"}},
		{name: "GKE chooses an N4's disk", recipe: prodPool("new", "machine-type: n4-standard-2"),
			verdict: engine.Missing, steps: []string{
				"node-pools create new --enable-autorepair --enable-autoupgrade --num-nodes=1 " +
					"--machine-type=n4-standard-2 --disk-size=20GB --labels=salmon-pool-stack=shop"}},
	} {
		c.run(t, "node-pool")
	}
}
