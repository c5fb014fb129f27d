package sandbox_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/internal/sandbox"
)

const (
	natIPField   = "networkInterfaces.0.accessConfigs.0.natIP"
	oneHourLimit = `{"maxRunDuration":{"seconds":3600},"instanceTerminationAction":"STOP"}`
	withLocalSSD = `"disks":[` + bootDiskJSON + `,{"type":"SCRATCH"}]`
)

func TestInstanceGetsWhatGCPAdds(t *testing.T) {
	c := newRESTClient(t, sandbox.Options{})
	vm := c.ok("GET", c.addVM("vm", `"serviceAccounts":[{"email":"default"}]`, `"hostname":"a.b"`), "")
	assert.Equal(t, googleURL+inRegion+"/subnetworks/default", vm.Get("networkInterfaces.0.subnetwork").Str)
	assert.JSONEq(t, `["RUNNING","10.132.0.2","203.0.113.1","10","a.b"]`,
		vm.Get("[status,networkInterfaces.0.networkIP,"+natIPField+",disks.0.diskSizeGb,hostname,labels,tags.items,disks.0.initializeParams]").Raw)
	assert.JSONEq(t, `{"onHostMaintenance":"MIGRATE","automaticRestart":true,"preemptible":false,"provisioningModel":"STANDARD"}`, vm.Get("scheduling").Raw)
	assert.Equal(t, c.field(inProject, "defaultServiceAccount"), vm.Get("serviceAccounts.0.email").Str)
	assert.Equal(t, vm.Get("selfLink").Str, c.field(inZone+"/disks/vm", "users.0"))

	c.ok("DELETE", vmsPath+"/vm", "")
	assert.Empty(t, c.Resources())
}

func TestBadInstancesAreRefusedAndLeaveNothing(t *testing.T) {
	c := newRESTClient(t, sandbox.Options{})
	e2 := `"machineType":"zones/europe-west1-b/machineTypes/e2-small",`
	for _, bad := range []struct {
		members string
		status  int
		text    string
	}{
		{`"machineType":"zones/europe-west1-b/machineTypes/e2-huge"`, 400, "does not exist in zone"},
		{`"networkInterfaces":[{"network":"global/networks/absent"}]`, 404, "networks/absent"},
		{`"networkInterfaces":[{"subnetwork":"regions/us-east1/subnetworks/default"}]`, 400, "Scope of the specified subnetwork"},
		{`"networkInterfaces":[{"networkIP":"10.9.9.9"}]`, 400, "outside the subnetwork"},
		{`"networkInterfaces":[{"accessConfigs":[{"natIP":"203.0.113.99"}]}]`, 400, "was not found in region"},
		{`"disks":[{"boot":true,"initializeParams":{"sourceImage":"projects/debian-cloud/global/images/family/debain-12"}}]`, 404, "debain-12"},
		{`"disks":[]`, 400, "boot disk"},
		{`"labels":{"Upper":"x"}`, 400, "Label key 'Upper'"},
		{`"tags":{"items":["a_b"]}`, 400, "a_b"},
		{`"metadata":{"items":[{"key":"k","value":"` + strings.Repeat("x", 300<<10) + `"}]}`, 413, "too large"},
		{`"serviceAccounts":[{"email":"absent@demo.iam.gserviceaccount.com"}]`, 400, "of type 'serviceAccount' was not found"},
		{`"serviceAccounts":[{"email":"default","scopes":["storage-ro"]}]`, 400, "scopes are invalid"},
		{`"guestAccelerators":[{"acceleratorType":"nvidia-tesla-t4","acceleratorCount":1}]`, 400, "live migration"},
		{`"scheduling":{"provisioningModel":"SPOT","automaticRestart":true}`, 400, "preemptible"},
		{`"scheduling":{"maxRunDuration":{"seconds":"29"},"instanceTerminationAction":"STOP"}`, 400, "30 seconds"},
		{`"scheduling":{"maxRunDuration":{"seconds":"60"}}`, 400, "termination action is required"},
		{`"scheduling":{"terminationTime":"2020-01-01T00:00:00Z","instanceTerminationAction":"STOP"}`, 400, "in the future"},
		{e2 + `"scheduling":{"onHostMaintenance":"TERMINATE"}`, 400, "unless they are preemptible"},
		{e2 + withLocalSSD, 400, "not compatible"},
		{withLocalSSD + `,"scheduling":` + oneHourLimit, 400, "discardLocalSsd"},
	} {
		c.refused("POST", vmsPath, vmJSON("vm", bad.members), bad.status, bad.text)
	}
	c.refused("POST", vmsPath, vmJSON("Vm"), 400, "match of regex")
	assert.Empty(t, c.Resources())
}

func TestSomeSettingsChangeOnlyWhileStopped(t *testing.T) {
	c := newRESTClient(t, sandbox.Options{})
	vm := c.addVM("vm")
	changes := map[string]string{
		"/setMachineType":    `{"machineType":"zones/europe-west1-b/machineTypes/n2-standard-2"}`,
		"/setServiceAccount": `{"email":"default","scopes":["https://www.googleapis.com/auth/cloud-platform"]}`,
		"/setScheduling":     oneHourLimit,
	}
	c.ok("POST", vm+"/setScheduling", `{"automaticRestart":false}`)
	for verb, body := range changes {
		c.refused("POST", vm+verb, body, 400, "must be stopped")
	}
	c.ok("POST", vm+"/stop", "")
	for verb, body := range changes {
		c.ok("POST", vm+verb, body)
	}
	assert.Equal(t, googleURL+inZone+"/machineTypes/n2-standard-2", c.field(vm, "machineType"))
	assert.JSONEq(t, `[{"seconds":"3600","nanos":0},false,1]`, c.field(vm, "[scheduling.maxRunDuration,scheduling.automaticRestart,serviceAccounts.0.scopes.#]"))
}

func TestFingerprintsGuardLabelsTagsAndMetadata(t *testing.T) {
	c := newRESTClient(t, sandbox.Options{})
	vm := c.addVM("vm")
	for _, write := range []struct{ verb, fingerprint, body string }{
		{"/setLabels", "labelFingerprint", `{"labelFingerprint":%q,"labels":{"a":"b"}}`},
		{"/setTags", "tags.fingerprint", `{"fingerprint":%q,"items":["z","a"]}`},
		{"/setMetadata", "metadata.fingerprint", `{"fingerprint":%q,"items":[{"key":"k","value":"<\r\n🐟"}]}`},
	} {
		body := fmt.Sprintf(write.body, c.field(vm, write.fingerprint))
		c.ok("POST", vm+write.verb, body)
		c.refused("POST", vm+write.verb, body, 412, "conditionNotMet")
	}
	assert.JSONEq(t, `[{"a":"b"},["a","z"],"<\r\n🐟"]`, c.field(vm, "[labels,tags.items,metadata.items.0.value]"))
}

func TestEachStartBeginsARunLimitAnew(t *testing.T) {
	c := newRESTClient(t, sandbox.Options{})
	vm := c.addVM("vm", `"scheduling":`+oneHourLimit)
	c.Advance(40 * time.Minute)
	c.ok("POST", vm+"/stop", "")
	c.ok("POST", vm+"/start", "")
	c.Advance(40 * time.Minute)
	assert.Equal(t, "RUNNING", c.field(vm, "status"))
	deadline := c.field(vm, "resourceStatus.scheduling.terminationTimestamp")

	c.Advance(5 * time.Hour)
	assert.JSONEq(t, `["TERMINATED","`+deadline+`"]`, c.field(vm, "[status,lastStopTimestamp,resourceStatus]"))
}

func TestPassedTerminationTimeStopsAndKeepsStopped(t *testing.T) {
	c := newRESTClient(t, sandbox.Options{})
	due := c.Now().Add(time.Hour).Format(time.RFC3339)
	vm := c.addVM("vm", `"scheduling":{"instanceTerminationAction":"STOP","terminationTime":"`+due+`"}`)
	c.Advance(time.Hour)
	c.refused("POST", vm+"/start", "", 400, "in the future")
	c.refused("POST", vm+"/setScheduling", `{"terminationTime":null}`, 400, "instanceTerminationAction")
	c.ok("POST", vm+"/setScheduling", `{"terminationTime":null,"instanceTerminationAction":null}`)
	c.ok("POST", vm+"/start", "")
}

func TestPreemptionTakesTheTerminationAction(t *testing.T) {
	c := newRESTClient(t, sandbox.Options{})
	require.Error(t, c.Preempt(c.addVM("standard")))
	require.NoError(t, c.Preempt(c.addVM("stops", `"scheduling":{"provisioningModel":"SPOT"}`)))
	require.NoError(t, c.Preempt(c.addVM("goes", `"scheduling":{"provisioningModel":"SPOT","instanceTerminationAction":"DELETE"}`)))
	assert.JSONEq(t, `[["standard","RUNNING"],["stops","TERMINATED"]]`, c.field(vmsPath, "items.#.[name,status]"))
}

func TestOnlyAReservedIPOutlastsAStop(t *testing.T) {
	c := newRESTClient(t, sandbox.Options{})
	vm := c.addVM("vm")
	first := c.field(vm, natIPField)
	c.ok("POST", vm+"/suspend", "")
	assert.JSONEq(t, `["SUSPENDED"]`, c.field(vm, "[status,"+natIPField+"]"))
	c.refused("POST", vm+"/start", "", 400, "not ready")
	c.ok("POST", vm+"/resume", "")
	second := c.field(vm, natIPField)
	assert.NotEqual(t, first, second)

	c.refused("POST", inRegion+"/addresses", `{"name":"ip","address":"`+first+`"}`, 400, "not allocated to the project")
	c.ok("POST", inRegion+"/addresses", `{"name":"ip","address":"`+second+`"}`)
	c.ok("POST", vm+"/stop", "")
	assert.Equal(t, second, c.field(vm, natIPField))
	c.refused("POST", vmsPath, vmJSON("other", `"networkInterfaces":[{"accessConfigs":[{"natIP":"`+second+`"}]}]`), 400, "already in use")
	c.refused("DELETE", inRegion+"/addresses/ip", "", 400, "already being used by '"+vm)

	c.ok("POST", vm+"/deleteAccessConfig?networkInterface=nic0&accessConfig=external-nat", "")
	assert.Equal(t, "RESERVED", c.field(inRegion+"/addresses/ip", "status"))
	c.ok("POST", vm+"/addAccessConfig?networkInterface=nic0", `{"natIP":"`+second+`"}`)
	assert.Equal(t, "IN_USE", c.field(inRegion+"/addresses/ip", "status"))
}

func TestLocalSSDAndDeletionProtectionNeedADecision(t *testing.T) {
	c := newRESTClient(t, sandbox.Options{})
	vm := c.addVM("vm", withLocalSSD, `"deletionProtection":true`)
	c.refused("POST", vm+"/stop", "", 400, "discard-local-ssd")
	c.ok("POST", vm+"/stop?discardLocalSsd=false", "")
	c.refused("DELETE", vm, "", 400, "protected against deletion")
	c.ok("POST", vm+"/setDeletionProtection?deletionProtection=False", "")
	c.ok("DELETE", vm, "")
}

func TestAttachedDiskOutlivesItsInstance(t *testing.T) {
	c := newRESTClient(t, sandbox.Options{})
	first, second, data := c.addVM("first"), c.addVM("second"), inZone+"/disks/data"
	attach := `{"source":"` + data + `","deviceName":"data"}`
	c.refused("POST", first+"/attachDisk", attach, 404, data)
	c.ok("POST", inZone+"/disks", `{"name":"data","sizeGb":"20"}`)
	c.ok("POST", first+"/attachDisk", attach)
	c.refused("POST", second+"/attachDisk", attach, 400, "already being used")
	c.refused("DELETE", data, "", 400, "already being used")
	c.refused("POST", data+"/resize", `{"sizeGb":"20"}`, 400, "must be larger")
	c.ok("POST", data+"/resize", `{"sizeGb":"30"}`)
	assert.Equal(t, "30", c.field(first, "disks.1.diskSizeGb"))

	c.ok("DELETE", first, "")
	c.ok("POST", second+"/attachDisk", attach)
	c.refused("POST", second+"/detachDisk?deviceName=persistent-disk-0", "", 400, "must be stopped")
	c.ok("POST", second+"/detachDisk?deviceName=data", "")
	c.ok("DELETE", data, "")
}

func TestDisksStartFromLoadedSnapshots(t *testing.T) {
	c := newRESTClient(t, sandbox.Options{})
	restore := `{"name":"data","sourceSnapshot":"global/snapshots/nightly"}`
	c.refused("POST", inZone+"/disks", restore, 404, "nightly")
	require.NoError(t, c.LoadJSON([]byte(`{"selfLink":"`+inGlobal+`/snapshots/nightly","diskSizeGb":"50"}`)))
	c.ok("POST", inZone+"/disks", restore)
	assert.Equal(t, "50", c.field(inZone+"/disks/data", "sizeGb"))
}

func TestGroupMembership(t *testing.T) {
	c := newRESTClient(t, sandbox.Options{})
	c.addVPC("10.0.0.0/24")
	web, elsewhere, group := c.addVM("web"), c.addVM("elsewhere", inSubnet), inZone+"/instanceGroups/g"
	member := func(vm string) string { return `{"instances":[{"instance":"` + vm + `"}]}` }
	c.ok("POST", inZone+"/instanceGroups", `{"name":"g"}`)
	c.ok("POST", group+"/setNamedPorts", `{"namedPorts":[{"name":"http","port":80}]}`)
	c.ok("POST", group+"/addInstances", member(web))
	c.refused("POST", group+"/addInstances", member(web), 400, "already a member")
	c.refused("POST", group+"/addInstances", member(elsewhere), 400, "wrongSubnetwork")
	c.refused("POST", group+"/removeInstances", member(elsewhere), 400, "not a member")
	assert.JSONEq(t, `[["`+googleURL+web+`",80]]`, c.ok("POST", group+"/listInstances", "").Get("items.#.[instance,namedPorts.0.port]").Raw)

	c.ok("DELETE", web, "")
	c.addVM("web")
	assert.Equal(t, "0", c.field(group, "size"), "a re-created instance is no member")

	c.ok("POST", group+"/addInstances", member(web))
	c.ok("DELETE", group, "")
	c.ok("POST", inZone+"/instanceGroups", `{"name":"g"}`)
	assert.Equal(t, "0", c.field(group, "size"), "a re-created group is empty")
}
