package compute_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/internal/sandbox"
	"salmon/internal/sandbox/apitest"
)

const (
	natIPField   = "networkInterfaces.0.accessConfigs.0.natIP"
	oneHourLimit = `{"maxRunDuration":{"seconds":3600},"instanceTerminationAction":"STOP"}`
	withLocalSSD = `"disks":[` + apitest.BootDiskJSON + `,{"type":"SCRATCH"}]`
)

func TestInstanceGetsWhatGCPAdds(t *testing.T) {
	c := apitest.New(t, apitest.Compute, sandbox.Options{})
	vm := c.OK("GET", c.AddVM("vm", `"serviceAccounts":[{"email":"default"}]`, `"hostname":"a.b"`), "")
	assert.Equal(t, apitest.ComputeURL+apitest.Region+"/subnetworks/default",
		vm.Get("networkInterfaces.0.subnetwork").Str)
	assert.JSONEq(t, `["RUNNING","10.132.0.2","203.0.113.1","10","a.b"]`,
		vm.Get("[status,networkInterfaces.0.networkIP,"+natIPField+
			",disks.0.diskSizeGb,hostname,labels,tags.items,disks.0.initializeParams]").Raw)
	assert.JSONEq(t,
		`{"onHostMaintenance":"MIGRATE","automaticRestart":true,"preemptible":false,"provisioningModel":"STANDARD"}`,
		vm.Get("scheduling").Raw)
	assert.Equal(t, c.Field(apitest.Project, "defaultServiceAccount"), vm.Get("serviceAccounts.0.email").Str)
	assert.Equal(t, vm.Get("selfLink").Str, c.Field(apitest.Zone+"/disks/vm", "users.0"))

	c.OK("DELETE", apitest.VMs+"/vm", "")
	assert.Empty(t, c.Resources())
}

func TestBadInstancesAreRefusedAndLeaveNothing(t *testing.T) {
	c := apitest.New(t, apitest.Compute, sandbox.Options{})
	e2 := `"machineType":"zones/europe-west1-b/machineTypes/e2-small",`
	for _, bad := range []struct {
		members string
		status  int
		text    string
	}{
		{`"machineType":"zones/europe-west1-b/machineTypes/e2-huge"`, 400, "does not exist in zone"},
		{`"networkInterfaces":[{"network":"global/networks/absent"}]`, 404, "networks/absent"},
		{`"networkInterfaces":[{"subnetwork":"regions/us-east1/subnetworks/default"}]`, 400,
			"Scope of the specified subnetwork"},
		{`"networkInterfaces":[{"networkIP":"10.9.9.9"}]`, 400, "outside the subnetwork"},
		{`"networkInterfaces":[{"accessConfigs":[{"natIP":"203.0.113.99"}]}]`, 400, "was not found in region"},
		{`"disks":[{"boot":true,"initializeParams":{"sourceImage":"projects/debian-cloud/global/images/family/debain-12"}}]`, 404, "debain-12"},
		{`"disks":[]`, 400, "boot disk"},
		{`"labels":{"Upper":"x"}`, 400, "Label key 'Upper'"},
		{`"tags":{"items":["a_b"]}`, 400, "a_b"},
		{`"metadata":{"items":[{"key":"k","value":"` + strings.Repeat("x", 300<<10) + `"}]}`, 413, "too large"},
		{`"serviceAccounts":[{"email":"absent@demo.iam.gserviceaccount.com"}]`, 400,
			"of type 'serviceAccount' was not found"},
		{`"serviceAccounts":[{"email":"default","scopes":["storage-ro"]}]`, 400, "scopes are invalid"},
		{`"guestAccelerators":[{"acceleratorType":"nvidia-tesla-t4","acceleratorCount":1}]`, 400, "live migration"},
		{`"scheduling":{"provisioningModel":"SPOT","automaticRestart":true}`, 400, "preemptible"},
		{`"scheduling":{"maxRunDuration":{"seconds":"29"},"instanceTerminationAction":"STOP"}`, 400, "30 seconds"},
		{`"scheduling":{"maxRunDuration":{"seconds":"60"}}`, 400, "termination action is required"},
		{`"scheduling":{"terminationTime":"2020-01-01T00:00:00Z","instanceTerminationAction":"STOP"}`, 400,
			"in the future"},
		{e2 + `"scheduling":{"onHostMaintenance":"TERMINATE"}`, 400, "unless they are preemptible"},
		{e2 + withLocalSSD, 400, "not compatible"},
		{withLocalSSD + `,"scheduling":` + oneHourLimit, 400, "discardLocalSsd"},
	} {
		c.Refused("POST", apitest.VMs, apitest.VMJSON("vm", bad.members), bad.status, bad.text)
	}
	c.Refused("POST", apitest.VMs, apitest.VMJSON("Vm"), 400, "match of regex")
	assert.Empty(t, c.Resources())
}

func TestSomeSettingsChangeOnlyWhileStopped(t *testing.T) {
	c := apitest.New(t, apitest.Compute, sandbox.Options{})
	vm := c.AddVM("vm")
	changes := map[string]string{
		"/setMachineType":    `{"machineType":"zones/europe-west1-b/machineTypes/n2-standard-2"}`,
		"/setServiceAccount": `{"email":"default","scopes":["https://www.googleapis.com/auth/cloud-platform"]}`,
		"/setScheduling":     oneHourLimit,
	}
	c.OK("POST", vm+"/setScheduling", `{"automaticRestart":false}`)
	for verb, body := range changes {
		c.Refused("POST", vm+verb, body, 400, "must be stopped")
	}
	c.OK("POST", vm+"/stop", "")
	for verb, body := range changes {
		c.OK("POST", vm+verb, body)
	}
	assert.Equal(t, apitest.ComputeURL+apitest.Zone+"/machineTypes/n2-standard-2", c.Field(vm, "machineType"))
	assert.JSONEq(t, `[{"seconds":"3600","nanos":0},false,1]`,
		c.Field(vm, "[scheduling.maxRunDuration,scheduling.automaticRestart,serviceAccounts.0.scopes.#]"))
}

func TestFingerprintsGuardLabelsTagsAndMetadata(t *testing.T) {
	c := apitest.New(t, apitest.Compute, sandbox.Options{})
	vm := c.AddVM("vm")
	for _, write := range []struct{ verb, fingerprint, body string }{
		{"/setLabels", "labelFingerprint", `{"labelFingerprint":%q,"labels":{"a":"b"}}`},
		{"/setTags", "tags.fingerprint", `{"fingerprint":%q,"items":["z","a"]}`},
		{"/setMetadata", "metadata.fingerprint", `{"fingerprint":%q,"items":[{"key":"k","value":"<\r\n🐟"}]}`},
	} {
		body := fmt.Sprintf(write.body, c.Field(vm, write.fingerprint))
		c.OK("POST", vm+write.verb, body)
		c.Refused("POST", vm+write.verb, body, 412, "conditionNotMet")
	}
	assert.JSONEq(t, `[{"a":"b"},["a","z"],"<\r\n🐟"]`, c.Field(vm, "[labels,tags.items,metadata.items.0.value]"))
}

func TestEachStartBeginsARunLimitAnew(t *testing.T) {
	c := apitest.New(t, apitest.Compute, sandbox.Options{})
	vm := c.AddVM("vm", `"scheduling":`+oneHourLimit)
	c.Advance(40 * time.Minute)
	c.OK("POST", vm+"/stop", "")
	c.OK("POST", vm+"/start", "")
	c.Advance(40 * time.Minute)
	assert.Equal(t, "RUNNING", c.Field(vm, "status"))
	deadline := c.Field(vm, "resourceStatus.scheduling.terminationTimestamp")

	c.Advance(5 * time.Hour)
	assert.JSONEq(t, `["TERMINATED","`+deadline+`"]`, c.Field(vm, "[status,lastStopTimestamp,resourceStatus]"))
}

func TestPassedTerminationTimeStopsAndKeepsStopped(t *testing.T) {
	c := apitest.New(t, apitest.Compute, sandbox.Options{})
	due := c.Now().Add(time.Hour).Format(time.RFC3339)
	vm := c.AddVM("vm", `"scheduling":{"instanceTerminationAction":"STOP","terminationTime":"`+due+`"}`)
	c.Advance(time.Hour)
	c.Refused("POST", vm+"/start", "", 400, "in the future")
	c.Refused("POST", vm+"/setScheduling", `{"terminationTime":null}`, 400, "instanceTerminationAction")
	c.OK("POST", vm+"/setScheduling", `{"terminationTime":null,"instanceTerminationAction":null}`)
	c.OK("POST", vm+"/start", "")
}

func TestPreemptionTakesTheTerminationAction(t *testing.T) {
	c := apitest.New(t, apitest.Compute, sandbox.Options{})
	require.Error(t, c.Preempt(c.AddVM("standard")))
	require.NoError(t, c.Preempt(c.AddVM("stops", `"scheduling":{"provisioningModel":"SPOT"}`)))
	require.NoError(t,
		c.Preempt(c.AddVM("goes", `"scheduling":{"provisioningModel":"SPOT","instanceTerminationAction":"DELETE"}`)))
	assert.JSONEq(t, `[["standard","RUNNING"],["stops","TERMINATED"]]`, c.Field(apitest.VMs, "items.#.[name,status]"))
}

func TestOnlyAReservedIPOutlastsAStop(t *testing.T) {
	c := apitest.New(t, apitest.Compute, sandbox.Options{})
	vm := c.AddVM("vm")
	first := c.Field(vm, natIPField)
	c.OK("POST", vm+"/suspend", "")
	assert.JSONEq(t, `["SUSPENDED"]`, c.Field(vm, "[status,"+natIPField+"]"))
	c.Refused("POST", vm+"/start", "", 400, "not ready")
	c.OK("POST", vm+"/resume", "")
	second := c.Field(vm, natIPField)
	assert.NotEqual(t, first, second)

	c.Refused("POST", apitest.Region+"/addresses", `{"name":"ip","address":"`+first+`"}`, 400,
		"not allocated to the project")
	c.OK("POST", apitest.Region+"/addresses", `{"name":"ip","address":"`+second+`"}`)
	c.OK("POST", vm+"/stop", "")
	assert.Equal(t, second, c.Field(vm, natIPField))
	c.Refused("POST", apitest.VMs,
		apitest.VMJSON("other", `"networkInterfaces":[{"accessConfigs":[{"natIP":"`+second+`"}]}]`), 400,
		"already in use")
	c.Refused("DELETE", apitest.Region+"/addresses/ip", "", 400, "already being used by '"+vm)

	c.OK("POST", vm+"/deleteAccessConfig?networkInterface=nic0&accessConfig=external-nat", "")
	assert.Equal(t, "RESERVED", c.Field(apitest.Region+"/addresses/ip", "status"))
	c.OK("POST", vm+"/addAccessConfig?networkInterface=nic0", `{"natIP":"`+second+`"}`)
	assert.Equal(t, "IN_USE", c.Field(apitest.Region+"/addresses/ip", "status"))
}

func TestLocalSSDAndDeletionProtectionNeedADecision(t *testing.T) {
	c := apitest.New(t, apitest.Compute, sandbox.Options{})
	vm := c.AddVM("vm", withLocalSSD, `"deletionProtection":true`)
	c.Refused("POST", vm+"/stop", "", 400, "discard-local-ssd")
	c.OK("POST", vm+"/stop?discardLocalSsd=false", "")
	c.Refused("DELETE", vm, "", 400, "protected against deletion")
	c.OK("POST", vm+"/setDeletionProtection?deletionProtection=False", "")
	c.OK("DELETE", vm, "")
}

func TestAttachedDiskOutlivesItsInstance(t *testing.T) {
	c := apitest.New(t, apitest.Compute, sandbox.Options{})
	first, second, data := c.AddVM("first"), c.AddVM("second"), apitest.Zone+"/disks/data"
	attach := `{"source":"` + data + `","deviceName":"data"}`
	c.Refused("POST", first+"/attachDisk", attach, 404, data)
	c.OK("POST", apitest.Zone+"/disks", `{"name":"data","sizeGb":"20"}`)
	c.OK("POST", first+"/attachDisk", attach)
	c.Refused("POST", second+"/attachDisk", attach, 400, "already being used")
	c.Refused("DELETE", data, "", 400, "already being used")
	c.Refused("POST", data+"/resize", `{"sizeGb":"20"}`, 400, "must be larger")
	c.OK("POST", data+"/resize", `{"sizeGb":"30"}`)
	assert.Equal(t, "30", c.Field(first, "disks.1.diskSizeGb"))

	c.OK("DELETE", first, "")
	c.OK("POST", second+"/attachDisk", attach)
	c.Refused("POST", second+"/detachDisk?deviceName=persistent-disk-0", "", 400, "must be stopped")
	c.OK("POST", second+"/detachDisk?deviceName=data", "")
	c.OK("DELETE", data, "")
}

func TestDisksStartFromLoadedSnapshots(t *testing.T) {
	c := apitest.New(t, apitest.Compute, sandbox.Options{})
	restore := `{"name":"data","sourceSnapshot":"global/snapshots/nightly"}`
	c.Refused("POST", apitest.Zone+"/disks", restore, 404, "nightly")
	require.NoError(t, c.LoadJSON([]byte(`{"selfLink":"`+apitest.Global+`/snapshots/nightly","diskSizeGb":"50"}`)))
	c.OK("POST", apitest.Zone+"/disks", restore)
	assert.Equal(t, "50", c.Field(apitest.Zone+"/disks/data", "sizeGb"))
}

func TestGroupMembership(t *testing.T) {
	c := apitest.New(t, apitest.Compute, sandbox.Options{})
	c.AddVPC("10.0.0.0/24")
	web, elsewhere, group := c.AddVM("web"), c.AddVM("elsewhere", apitest.InSubnet), apitest.Zone+"/instanceGroups/g"
	member := func(vm string) string { return `{"instances":[{"instance":"` + vm + `"}]}` }
	c.OK("POST", apitest.Zone+"/instanceGroups", `{"name":"g"}`)
	c.OK("POST", group+"/setNamedPorts", `{"namedPorts":[{"name":"http","port":80}]}`)
	c.OK("POST", group+"/addInstances", member(web))
	c.Refused("POST", group+"/addInstances", member(web), 400, "already a member")
	c.Refused("POST", group+"/addInstances", member(elsewhere), 400, "wrongSubnetwork")
	c.Refused("POST", group+"/removeInstances", member(elsewhere), 400, "not a member")
	assert.JSONEq(t, `[["`+apitest.ComputeURL+web+`",80]]`,
		c.OK("POST", group+"/listInstances", "").Get("items.#.[instance,namedPorts.0.port]").Raw)

	c.OK("DELETE", web, "")
	c.AddVM("web")
	assert.Equal(t, "0", c.Field(group, "size"), "a re-created instance is no member")

	c.OK("POST", group+"/addInstances", member(web))
	c.OK("DELETE", group, "")
	c.OK("POST", apitest.Zone+"/instanceGroups", `{"name":"g"}`)
	assert.Equal(t, "0", c.Field(group, "size"), "a re-created group is empty")
}
