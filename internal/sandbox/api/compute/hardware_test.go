package compute_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"salmon/internal/sandbox"
	"salmon/internal/sandbox/apitest"
)

func machine(name string) string {
	return `"machineType":"zones/europe-west1-b/machineTypes/` + name + `"`
}

func bootingFrom(family, more string) string {
	return `"disks":[{"boot":true,"autoDelete":true,"initializeParams":{` + more +
		`"sourceImage":"projects/debian-cloud/global/images/family/` + family + `"}}]`
}

const terminates = `"scheduling":{"onHostMaintenance":"TERMINATE"}`

func TestEveryListedMachineTypeCanBeCreated(t *testing.T) {
	c := apitest.New(t, apitest.Compute, sandbox.Options{})
	listed := c.OK("GET", apitest.Zone+"/machineTypes", "").Get("items").Array()
	assert.Greater(t, len(listed), 200)
	for _, item := range listed {
		name, family, scheduling := item.Get("name").Str, "debian-12", `"scheduling":{}`
		if item.Get("architecture").Str == "ARM64" {
			family += "-arm64"
		}
		if item.Get("accelerators").Exists() {
			c.Refused("POST", apitest.VMs, apitest.VMJSON(name, machine(name)), 400, "live migration")
			scheduling = terminates
		}
		vm := c.AddVM(name, machine(name), bootingFrom(family, ""), scheduling)
		assert.Equal(t, item.Get("accelerators.0.guestAcceleratorCount").String(),
			c.Field(vm, "guestAccelerators.0.acceleratorCount"))
	}
}

func TestHardwareThatDoesNotGoTogetherIsRefused(t *testing.T) {
	c := apitest.New(t, apitest.Compute, sandbox.Options{})
	gpus := func(name, count string) string {
		return terminates + `,"guestAccelerators":[{"acceleratorType":"` + name + `","acceleratorCount":` + count + `}]`
	}
	onDisk := func(diskType string) string { return bootingFrom("debian-12", `"diskType":"`+diskType+`",`) }
	for _, bad := range []struct{ machine, with, message string }{
		{"c3-standard-4", onDisk("pd-standard"), "pd-standard disk type cannot be used"},
		{"n4-standard-2", onDisk("pd-balanced"), "pd-balanced disk type cannot be used"},
		{"e2-small", onDisk("hyperdisk-balanced"), "hyperdisk-balanced disk type cannot be used"},
		{"c4a-standard-2", bootingFrom("debian-12", ""), "architecture (X86_64) is not compatible"},
		{"e2-small", bootingFrom("debian-12-arm64", ""), "architecture (ARM64) is not compatible"},
		{"t2a-standard-1", bootingFrom("debian-12-arm64", ""), "does not exist in zone"},
		{"n2-standard-2", gpus("nvidia-tesla-t4", "1"), "not compatible"},
		{"n1-standard-2", gpus("nvidia-l4", "1"), "not compatible"},
		{"n1-standard-2", gpus("nvidia-tesla-t5", "1"), "does not exist in zone"},
		{"n1-standard-2", gpus("nvidia-tesla-t4", "3"), "power of two"},
		{"e2-small", `"scheduling":{"preemptible":true,"provisioningModel":"STANDARD"}`, "only allowed"},
		{"e2-small", `"scheduling":{"preemptible":true,"maxRunDuration":{"seconds":60}}`, "not supported"},
	} {
		c.Refused("POST", apitest.VMs, apitest.VMJSON("a", machine(bad.machine), bad.with), 400, bad.message)
	}
	vm := c.AddVM("a")
	c.OK("POST", vm+"/stop", "")
	c.Refused("POST", vm+"/setMachineType", "{"+machine("n4-standard-2")+"}", 400, "pd-standard disk type")
	c.Refused("POST", vm+"/setMachineType", "{"+machine("a2-highgpu-1g")+"}", 400, "live migration")
}

func TestRegionalDiskBootsAnInstanceInEitherZone(t *testing.T) {
	const disk = apitest.Region + "/disks/boot"
	c := apitest.New(t, apitest.Compute, sandbox.Options{})
	create := `{"name":"boot","type":"pd-ssd","sizeGb":10,"replicaZones":["zones/europe-west1-c"%s]}`
	c.Refused("POST", apitest.Region+"/disks", fmt.Sprintf(create, ""), 400, "exactly two")
	c.OK("POST", apitest.Region+"/disks", fmt.Sprintf(create, `,"zones/europe-west1-b"`))
	vm := c.AddVM("a", `"disks":[{"boot":true,"source":"`+disk+`"}]`)
	c.OK("POST", disk+"/resize", `{"sizeGb":30}`)
	assert.Equal(t, "30", c.Field(vm, "disks.0.diskSizeGb"))
	c.Refused("DELETE", disk, "", 400, "already being used")
}

func TestSomeChangesNeedAStoppedInstance(t *testing.T) {
	c := apitest.New(t, apitest.Compute, sandbox.Options{})
	_, subnet := c.AddVPC("10.1.0.0/24")
	vm := c.AddVM("a", `"scheduling":{"maxRunDuration":{"seconds":3600},"instanceTerminationAction":"STOP"}`)
	changes := []struct{ method, verb, body, field, want string }{
		{"POST", "setScheduling", `{"automaticRestart":false}`, "scheduling.automaticRestart", "false"},
		{"PATCH", "updateShieldedInstanceConfig", `{"enableSecureBoot":true}`,
			"shieldedInstanceConfig.enableSecureBoot", "true"},
		{"PATCH", "updateNetworkInterface?networkInterface=nic0", fmt.Sprintf(
			`{"subnetwork":%q,"networkIP":"10.1.0.9","fingerprint":%q}`,
			subnet, c.Field(vm, "networkInterfaces.0.fingerprint")), "networkInterfaces.0.networkIP", "10.1.0.9"},
	}
	for _, change := range changes {
		c.Refused(change.method, vm+"/"+change.verb, change.body, 400, "must be stopped")
	}
	c.Advance(time.Hour - 4*time.Second)
	assert.Equal(t, "TERMINATED", c.Field(vm, "status"), "the deadline comes a little early")
	for _, change := range changes {
		c.OK(change.method, vm+"/"+change.verb, change.body)
		assert.Equal(t, change.want, c.Field(vm, change.field))
	}
	c.Refused("DELETE", subnet, "", 400, "already being used")
}
