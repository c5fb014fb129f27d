package gke_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestGPUPoolGetsLabelsScopesAndSometimesATaint(t *testing.T) {
	const gpuPool = `{"nodePool":{"name":"gpu","config":{"spot":true,"machineType":"n1-standard-4",
		"accelerators":[{"acceleratorType":"nvidia-tesla-t4","acceleratorCount":"1"}]}}}`
	gke := newGKEWithCluster(t)
	gke.OK("POST", gkePools, gpuPool)

	config := gke.Get(gkePools+"/gpu", "config")
	assert.JSONEq(t, `[{"key":"nvidia.com/gpu","value":"present","effect":"NO_SCHEDULE"}]`, config.Get("taints").Raw)
	assert.JSONEq(t, `{"goog-gke-accelerator-type":"nvidia-tesla-t4","goog-gke-node-pool-provisioning-model":"spot"}`,
		config.Get("resourceLabels").Raw)
	assert.JSONEq(t, `["https://www.googleapis.com/auth/monitoring","https://www.googleapis.com/auth/monitoring.write",
		"https://www.googleapis.com/auth/logging.write"]`, config.Get("oauthScopes").Raw)
	assert.False(t, gke.Get(gkePools+"/gpu", "initialNodeCount").Exists(), "zero values are left out")

	gke.OK("DELETE", gkePools+"/gpu", "")
	gke.OK("DELETE", gkeDefaultPool, "")
	gke.OK("POST", gkePools, gpuPool)
	assert.False(t, gke.Get(gkePools+"/gpu", "config.taints").Exists())
}

func TestPoolCreationIsRefused(t *testing.T) {
	gke := newGKEWithCluster(t)
	for fields, message := range map[string]string{
		`"config":{"workloadMetadataConfig":{"mode":"GKE_METADATA"}}`:                             "Workload Identity must be enabled",
		`"config":{"machineType":"e2-huge"}`:                                                      "Invalid machine type",
		`"config":{"serviceAccount":"gone@demo.iam.gserviceaccount.com"}`:                         "does not exist",
		`"config":{"machineType":"n1-standard-1","localSsdCount":1,"localNvmeSsdBlockConfig":{}}`: "Only one of",
		`"management":{"autoRepair":true}`:                                                        "when release_channel REGULAR is set",
		`"autoscaling":{"enabled":true,"maxNodeCount":1,"totalMaxNodeCount":2}`:                   "mutually exclusive",
		`"management":{"autoUpgrade":true}`:                                                       "Auto_repair cannot be false",
		`"config":{"machineType":"n4-standard-2","diskType":"pd-standard"}`:                       "cannot be used by n4-standard-2",
		`"config":{"labels":{"sandbox.gke.io/runtime":"gvisor"}}`:                                 "is reserved",
		`"config":{"taints":[{"key":"sandbox.gke.io/runtime"}]}`:                                  "managed by GKE",
		`"upgradeSettings":{}`:                                                                    "cannot both be zero",
		`"version":"1.34"`:                                                                        "greater minor version",
	} {
		gke.Refused("POST", gkePools, `{"nodePool":{"name":"web",`+fields+`}}`, 400, message)
	}
	gke.Refused("POST", gkePools, `{"nodePool":{"name":"default-pool"}}`, 409, "Already exists")
	gke.Refused("GET", gkePools+"/web", "", 404, `node pool "web" not found`)
}

func TestWorkloadPoolMakesGKEMetadataTheDefault(t *testing.T) {
	gke := newGKEWithCluster(t, `"workloadIdentityConfig":{"workloadPool":"demo.svc.id.goog"}`)
	assert.Equal(t, "GKE_METADATA", gke.Get(gkeDefaultPool, "config.workloadMetadataConfig.mode").Str)
}

func TestOnlySomePoolUpdatesRollTheNodes(t *testing.T) {
	for _, c := range []struct {
		method, verb, body, field, want string
		rolls                           int
	}{
		{"PUT", "", `{"labels":{"labels":{"a":"b"}}}`, "config.labels", `{"a":"b"}`, 0},
		{"PUT", "", `{"tags":{"tags":["web"]}}`, "config.tags", `["web"]`, 0},
		{"PUT", "", `{"taints":{"taints":[{"key":"k","value":"","effect":"NO_EXECUTE"}]}}`, "config.taints",
			`[{"key":"k","effect":"NO_EXECUTE"}]`, 0},
		{"PUT", "", `{"upgradeSettings":{"maxSurge":0,"maxUnavailable":2}}`, "upgradeSettings",
			`{"maxUnavailable":2,"strategy":"SURGE"}`, 0},
		{"PUT", "", `{"locations":["europe-west1-b"]}`, "instanceGroupUrls.#", `1`, 0},
		{"POST", ":setAutoscaling", `{"autoscaling":{"enabled":false,"maxNodeCount":3}}`, "autoscaling", `{}`, 0},
		{"POST", ":setManagement", `{"management":{"autoUpgrade":true,"autoRepair":true}}`, "management.autoRepair",
			`true`, 0},
		{"PUT", "", `{"resourceLabels":{"labels":{"a":"b"}}}`, "config.resourceLabels", `{"a":"b"}`, 1},
		{"PUT", "", `{"machineType":"e2-small","diskSizeGb":"50"}`, "config.[machineType,diskSizeGb]",
			`["e2-small",50]`, 1},
		{"PUT", "", `{"gvnic":{"enabled":false}}`, "config.gvnic", `{}`, 1},
	} {
		t.Run(c.field, func(t *testing.T) {
			gke := newGKEWithCluster(t)
			before := nodeVMs(gke).Get("0.id").Str
			gke.OK(c.method, gkeDefaultPool+c.verb, c.body)

			assert.JSONEq(t, c.want, gke.Get(gkeDefaultPool, c.field).Raw)
			assert.Equal(t, c.rolls, rolls(gke, gkeDefaultPool))
			assert.Equal(t, c.rolls == 0, before == nodeVMs(gke).Get("0.id").Str)
		})
	}
}

func TestImageTypeUpdateUpgradesAPoolUnlessItsVersionIsPinned(t *testing.T) {
	gke := newGKEWithCluster(t)
	old := gke.Get(gkeDefaultPool, "version").Str
	require.NoError(t, gke.AutoUpgradeMaster(gkeProd))

	gke.OK("PUT", gkeProd, `{"update":{"desiredImageType":"ubuntu_containerd","desiredNodeVersion":"`+old+`"}}`)
	assert.Equal(t, `["UBUNTU_CONTAINERD","`+old+`"]`, gke.Get(gkeDefaultPool, "[config.imageType,version]").Raw)

	gke.OK("PUT", gkeProd, `{"update":{"desiredImageType":"COS_CONTAINERD","desiredNodeVersion":"-"}}`)
	assert.Equal(t, "1.33.10-gke.1200000", gke.Get(gkeDefaultPool, "version").Str)
}

func TestGKEUpgradesAndScalesAPoolByItself(t *testing.T) {
	gke := newGKEWithCluster(t)

	require.NoError(t, gke.AutoUpgradePool(gkeDefaultPool))
	assert.Equal(t, `["1.33.10-gke.1200000","1.33.10-gke.1200000"]`,
		gke.Get(gkeProd, "[currentMasterVersion,nodePools.0.version]").Raw)
	assert.Zero(t, rolls(gke, gkeDefaultPool))

	require.NoError(t, gke.AutoscalePool(gkeDefaultPool, 3, 0))
	assert.Equal(t, []int64{3, 0, 0}, groupSizes(gke, gkeDefaultPool))
	assert.Len(t, nodeVMs(gke).Array(), 3)

	gke.OK("POST", gkeDefaultPool+":setSize", `{"nodeCount":2}`)
	assert.Equal(t, []int64{2, 2, 2}, groupSizes(gke, gkeDefaultPool))
	assert.EqualValues(t, 1, gke.Get(gkeDefaultPool, "initialNodeCount").Int())
	assert.Error(t, gke.AutoscalePool(gkePools+"/gone", 1))
}

func TestPoolHardwareFollowsItsMachineType(t *testing.T) {
	gke := newGKEWithCluster(t)
	for machine, want := range map[string]string{
		"n4-standard-2":  `["hyperdisk-balanced"]`,
		"c4a-standard-2": `["hyperdisk-balanced"]`,
		"g2-standard-24": `["pd-balanced",{"acceleratorCount":"2","acceleratorType":"nvidia-l4"}]`,
	} {
		gke.OK("POST", gkePools,
			`{"nodePool":{"name":"`+machine+`","initialNodeCount":1,"config":{"machineType":"`+machine+`"}}}`)
		assert.JSONEq(t, want, gke.Get(gkePools+"/"+machine, "config.[diskType,accelerators.0]").Raw)
		assert.Equal(t, "RUNNING", gke.Get(gkePools+"/"+machine, "status").Str)
	}
	const t4 = `"accelerators":[{"acceleratorType":"nvidia-tesla-t4","acceleratorCount":"1"}]`
	gke.Refused("PUT", gkeDefaultPool, `{"machineType":"n4-standard-2"}`, 400, "pd-balanced disk type cannot be used")
	gke.Refused("PUT", gkeDefaultPool, `{`+t4+`}`, 400, "not compatible")
	gke.OK("PUT", gkeDefaultPool, `{"machineType":"n1-standard-2",`+t4+`}`)
	assert.Equal(t, "nvidia-tesla-t4", gke.Get(gkeDefaultPool, "config.accelerators.0.acceleratorType").Str)
	assert.Equal(t, 1, rolls(gke, gkeDefaultPool))
}
