package tpu_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/internal/sandbox"
	"salmon/internal/sandbox/apitest"
	"salmon/internal/sandbox/sandboxtest"
)

const (
	tpuNodes   = "projects/demo/locations/us-central1-a/nodes"
	tpuTrainer = tpuNodes + "/trainer"
	tpuCreate  = tpuNodes + "?nodeId=trainer"
	tpuSpot    = `"acceleratorType":"v2-8","schedulingConfig":{"spot":true}`
	tpuIPs     = "networkEndpoints.0.[ipAddress,accessConfig.externalIp]"
)

func newTPUClient(t *testing.T) apitest.Client { return apitest.New(t, "/tpu/v2/", sandbox.Options{}) }

func tpuBody(fields string) string {
	return `{"runtimeVersion":"tpu-ubuntu2204-base","networkConfig":{"enableExternalIps":true},` + fields + `}`
}

func TestTPUIsInTransitionWhileAnOperationRuns(t *testing.T) {
	tpu := apitest.New(t, "/tpu/v2/", sandbox.Options{OperationTime: time.Hour})
	for _, step := range []struct{ method, path, body, during, after string }{
		{"POST", tpuCreate, tpuBody(tpuSpot), "CREATING", `["READY"]`},
		{"POST", tpuTrainer + ":stop", "", "STOPPING", `["STOPPED"]`},
		{"POST", tpuTrainer + ":start", "", "STARTING", `["READY"]`},
		{"DELETE", tpuTrainer, "", "DELETING", ""},
	} {
		operation := tpu.OK(step.method, step.path, step.body).Get("name").Str
		assert.Equal(t, step.during, tpu.Get(tpuTrainer, "state").Str)
		tpu.Refused("DELETE", tpuTrainer, "", 409, "unable to queue the operation")

		tpu.Advance(time.Hour)
		assert.True(t, tpu.Get(operation, "done").Bool())
		assert.Equal(t, step.after, tpu.Get(tpuNodes, "nodes.#.state").Raw)
	}
}

func TestTPUHardware(t *testing.T) {
	for fields, want := range map[string]string{
		`"acceleratorType":"v2-8"`:                              `["v2-8","V2","2x2",1]`,
		`"acceleratorType":"v3-32"`:                             `["v3-32","V3","4x4",4]`,
		`"acceleratorType":"v5p-8"`:                             `["v5p-8","V5P","2x2x1",1]`,
		`"acceleratorType":"v4-32"`:                             `["v4-32","V4","2x2x4",4]`,
		`"acceleratorType":"v5litepod-8"`:                       `["v5litepod-8","V5LITE_POD","2x4",1]`,
		`"acceleratorType":"v6e-1"`:                             `["v6e-1","V6E","1x1",1]`,
		`"acceleratorConfig":{"type":"V5P","topology":"2x2x2"}`: `["v5p-16","V5P","2x2x2",2]`,
	} {
		tpu := newTPUClient(t)
		tpu.OK("POST", tpuCreate, tpuBody(fields))
		assert.Equal(t, want,
			tpu.Get(tpuTrainer,
				"[acceleratorType,acceleratorConfig.type,acceleratorConfig.topology,networkEndpoints.#]").Raw)
	}
}

func TestTPUCreationIsRefused(t *testing.T) {
	tpu := newTPUClient(t)
	tpu.Refused("POST", tpuCreate, tpuBody(`"acceleratorType":"v2-7"`), 400, "not supported")
	tpu.Refused("POST", tpuCreate, tpuBody(`"acceleratorConfig":{"type":"V4","topology":"2x2"}`), 400, "not supported")
	tpu.Refused("POST", tpuCreate, tpuBody(tpuSpot+`,"cidrBlock":"10.0.0.0/24"`), 400, "/29")
	tpu.Refused("POST", tpuCreate,
		tpuBody(tpuSpot+`,"dataDisks":[{"sourceDisk":"projects/demo/zones/us-central1-a/disks/gone"}]`), 404,
		"disks/gone")
	tpu.Refused("POST", tpuCreate,
		`{"runtimeVersion":"tpu-ubuntu2204-base","networkConfig":{"network":"gone"},`+tpuSpot+`}`, 404, "networks/gone")
	tpu.Refused("POST", tpuCreate, `{"runtimeVersion":"tpu-ubuntu2204-base",`+tpuSpot+`}`, 400, "Private Google Access")
	assert.Empty(t, tpu.Resources())

	tpu.OK("POST", tpuCreate, tpuBody(tpuSpot))
	tpu.Refused("POST", tpuCreate, tpuBody(tpuSpot), 409, "already exists")
}

func TestTPUPatchFollowsItsMask(t *testing.T) {
	tpu := newTPUClient(t)
	tpu.OK("POST", tpuCreate, tpuBody(tpuSpot+`,"description":"old","tags":["a"],"labels":{"a":"1"}`))
	tpu.OK("PATCH", tpuTrainer+"?updateMask=labels,tags", `{"description":"new","labels":{"b":"2"}}`)
	assert.Equal(t, `["old",{"b":"2"}]`, tpu.Get(tpuTrainer, "[description,labels,tags]").Raw)
	tpu.Refused("PATCH", tpuTrainer+"?updateMask=runtime_version", `{}`, 400, "not supported")

	const goInternal = tpuTrainer + "?updateMask=network_config.enable_external_ips"
	tpu.Refused("PATCH", goInternal, `{}`, 400, "Private Google Access")
	tpu.MustDo("POST", "projects/demo/regions/us-central1/subnetworks/default/setPrivateIpGoogleAccess",
		`{"privateIpGoogleAccess":true}`)
	tpu.OK("PATCH", goInternal, `{}`)
	assert.Equal(t, `["10.128.0.2"]`, tpu.Get(tpuTrainer, tpuIPs).Raw)
}

func TestPreemptedTPUComesBackOnlyAsANewOne(t *testing.T) {
	tpu := newTPUClient(t)
	tpu.OK("POST", tpuCreate, tpuBody(tpuSpot))
	before := tpu.Get(tpuTrainer, tpuIPs).Array()

	require.NoError(t, tpu.PreemptTPU(tpuTrainer))
	tpu.Refused("POST", tpuTrainer+":start", "", 400, "PREEMPTED")
	tpu.OK("DELETE", tpuTrainer, "")

	require.NoError(t, tpu.ExhaustTPUCapacity(2))
	for range 2 {
		operation := tpu.OK("POST", tpuCreate, tpuBody(tpuSpot)).Get("name").Str
		assert.Contains(t, tpu.Get(operation, "error.message").Str, "no more capacity in the zone")
		assert.Empty(t, tpu.Resources())
	}
	tpu.OK("POST", tpuCreate, tpuBody(tpuSpot))
	after := tpu.Get(tpuTrainer, tpuIPs).Array()
	assert.NotEqual(t, before[0].Str, after[0].Str)
	assert.NotEqual(t, before[1].Str, after[1].Str)
}

func TestTPUHoldsItsDataDisk(t *testing.T) {
	const data = "projects/demo/zones/us-central1-a/disks/data"
	tpu := newTPUClient(t)
	tpu.MustDo("POST", "projects/demo/zones/us-central1-a/disks", `{"name":"data"}`)
	tpu.OK("POST", tpuCreate, tpuBody(tpuSpot+`,"dataDisks":[{"sourceDisk":"`+data+`"}]`))

	_, err := tpu.Do("DELETE", data, "")
	assert.ErrorContains(t, err, "is already being used by")
}

func TestLoadedTPUCanBeUnreachable(t *testing.T) {
	tpu := newTPUClient(t)
	require.NoError(t, tpu.LoadJSON([]byte(`{"name":"`+tpuTrainer+`","state":"REPAIRING","healthDescription":"bad"}`)))
	const everywhere = "projects/demo/locations/-/nodes"
	assert.Equal(t, `["REPAIRING","bad"]`, tpu.Get(everywhere, "nodes.0.[state,healthDescription]").Raw)

	require.NoError(t, tpu.MissTPUZones("us-central1-a"))
	assert.JSONEq(t, `{"unreachable":["us-central1-a"]}`, tpu.OK("GET", everywhere, "").Raw)
	assert.Equal(t, "REPAIRING", tpu.Get(tpuTrainer, "state").Str)
}

func TestOnlyTheAlphaAPIShowsATPUsBootDiskKey(t *testing.T) {
	const key = "projects/demo/locations/us-central1/keyRings/ring/cryptoKeys/key"
	s := sandboxtest.New(t, sandbox.Options{})
	if !sandboxtest.HasAlpha() {
		t.Skip("needs gcloud's alpha component")
	}
	shown := s.Gcloud("alpha", "compute", "tpus", "tpu-vm", "create", "trainer", "--project=demo",
		"--zone=us-central1-a",
		"--version=tpu-ubuntu2204-base", "--boot-disk=kms-key="+key,
		"--format=value(bootDiskConfig.customerEncryptionKey.kmsKeyName)")

	assert.Equal(t, key, strings.TrimSpace(shown))
	assert.False(t, s.MustDo("GET", "/tpu/v2/"+tpuTrainer, "").Get("bootDiskConfig").Exists())
}

func TestTPUGetsThePubSubScopeAndHoldsTheDisksAttachedLater(t *testing.T) {
	const disks = "projects/demo/zones/us-central1-a/disks"
	tpu := apitest.New(t, "/tpu/v2alpha1/", sandbox.Options{})
	tpu.OK("POST", tpuCreate, tpuBody(tpuSpot+`,"serviceAccount":{"scope":["https://example.com/own"]}`))
	assert.Equal(t, `["https://example.com/own","https://www.googleapis.com/auth/pubsub"]`,
		tpu.Get(tpuTrainer, "serviceAccount.scope").Raw)

	tpu.MustDo("POST", disks, `{"name":"data"}`)
	tpu.OK("PATCH", tpuTrainer+"?updateMask=data_disks", `{"dataDisks":[{"sourceDisk":"`+disks+`/data"}]}`)
	_, err := tpu.Do("DELETE", disks+"/data", "")
	assert.ErrorContains(t, err, "already being used")
	tpu.OK("PATCH", tpuTrainer+"?updateMask=data_disks", `{}`)
	tpu.MustDo("DELETE", disks+"/data", "")
}

func TestRecordingReplays(t *testing.T) {
	newTPUClient(t).Replay(apitest.Recording{Name: "tpu", Ignore: `^cidrBlock$|ipAddress$`}) // constant at the source
}
