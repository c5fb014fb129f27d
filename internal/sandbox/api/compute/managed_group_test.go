package compute_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"salmon/internal/sandbox"
	"salmon/internal/sandbox/apitest"
)

func addTemplate(c apitest.Client, machineType string) string {
	c.OK("POST", inGlobal+"instanceTemplates", `{"name":"`+machineType+`","properties":{"machineType":"`+machineType+`",
		"disks":[`+apitest.BootDiskJSON+`],"networkInterfaces":[{}]}}`)
	return `"global/instanceTemplates/` + machineType + `"`
}

func countOfType(c apitest.Client, machineType string) int {
	return strings.Count(c.Field(apitest.VMs, "items.#.machineType"), machineType)
}

func TestManagedGroupRollsOnlyWhenProactive(t *testing.T) {
	c := apitest.New(t, apitest.Compute, sandbox.Options{OperationTime: time.Hour})
	const group = inZone + "instanceGroupManagers/web"
	small, medium := addTemplate(c, "e2-small"), addTemplate(c, "e2-medium")
	c.Advance(time.Hour)
	write := func(method, target, body string) {
		c.OK(method, target, body)
		c.Advance(time.Hour)
	}
	status := func() string { return c.Field(group, "status.[isStable,versionTarget.isReached]") }
	write("POST", inZone+"instanceGroupManagers", `{"name":"web","targetSize":3,"instanceTemplate":`+small+`}`)
	c.Refused("DELETE", inGlobal+"instanceTemplates/e2-small", "", 400, "instanceGroupManagers/web")

	write("POST", group+"/setInstanceTemplate", `{"instanceTemplate":`+medium+`}`)
	c.Advance(time.Hour)
	assert.Equal(t, 3, countOfType(c, "e2-small"))
	assert.Equal(t, "[true,false]", status())

	write("PATCH", group, `{"updatePolicy":{"type":"PROACTIVE"}}`)
	c.Advance(time.Hour)
	assert.Equal(t, 2, countOfType(c, "e2-medium"), "one in surge and one unavailable")
	assert.Equal(t, "[false,false]", status())
	c.Advance(time.Hour)
	assert.Equal(t, 3, countOfType(c, "e2-medium"))
	assert.Equal(t, "[false,true]", status(), "the last VM is still being checked")
	c.Advance(time.Hour)
	assert.Equal(t, "[true,true]", status())

	write("DELETE", group, "")
	assert.Len(t, c.Resources(), 2, "only the templates stay")
}

func TestRegionalGroupSpreadsAndScales(t *testing.T) {
	c := newCompute(t)
	const group = inRegion + "instanceGroupManagers/web"
	c.OK("POST", inRegion+"instanceGroupManagers",
		`{"name":"web","targetSize":3,"instanceTemplate":`+addTemplate(c, "e2-small")+`}`)
	assert.Equal(t, 1, countOfType(c, "e2-small"))
	c.Refused("PATCH", group, `{"updatePolicy":{"maxSurge":{"fixed":1}}}`, 400, "number of zones")

	c.OK("POST", inRegion+"autoscalers",
		`{"name":"web-x","target":"`+group+`","autoscalingPolicy":{"minNumReplicas":6,"maxNumReplicas":9}}`)
	assert.Equal(t, "6", c.Field(inRegion+"instanceGroups/web", "size"))
	c.Refused("POST", group+"/resize?size=1", "", 412, "autoscaled")
	c.Refused("DELETE", group, "", 400, "autoscalers/web-x")
	c.OK("DELETE", inRegion+"autoscalers/web-x", "")
	c.OK("POST", group+"/resize?size=1", "")
	assert.Equal(t, "1", c.Field(inRegion+"instanceGroups/web", "size"))
}

func TestGroupChecksItsTemplateInItsZone(t *testing.T) {
	c := newCompute(t)
	c.Refused("POST", inZone+"instanceGroupManagers", `{"name":"web","instanceTemplate":`+addTemplate(c, "z9-huge")+`}`,
		400, "does not exist in zone")
}

func TestInstanceFromAMachineImage(t *testing.T) {
	c := newCompute(t)
	c.OK("POST", inGlobal+"machineImages",
		`{"name":"gold","sourceInstance":"`+c.AddVM("a", `"tags":{"items":["web"]}`)+`"}`)
	c.OK("POST", apitest.VMs, `{"name":"b","sourceMachineImage":"global/machineImages/gold"}`)
	assert.JSONEq(t, `["RUNNING",["web"],"10"]`, c.Field(apitest.VMs+"/b", "[status,tags.items,disks.0.diskSizeGb]"))
}

func TestManagedGroupAlwaysTellsItsStateAndEachVersionsSize(t *testing.T) {
	c := newCompute(t)
	const group = inZone + "instanceGroupManagers/web"
	small, medium := addTemplate(c, "e2-small"), addTemplate(c, "e2-medium")
	c.OK("POST", inZone+"instanceGroupManagers", `{"name":"web","targetSize":3,"instanceTemplate":`+small+`,
		"resourcePolicies":{"workloadPolicy":null},"statefulPolicy":{"preservedState":{}}}`)
	assert.JSONEq(t, `{"hasStatefulConfig":false,"perInstanceConfigs":{"allEffective":true}}`,
		c.Field(group, "status.stateful"))
	assert.JSONEq(t, `[{"calculated":3}]`, c.Field(group, "versions.#.targetSize"))
	assert.Equal(t, `["PAGELESS"]`, c.Field(group, "[listManagedInstancesResults,resourcePolicies]"))

	c.OK("PATCH", group, `{"statefulPolicy":{"preservedState":{"disks":{"data":{}}}},
		"versions":[{"instanceTemplate":`+small+`},{"instanceTemplate":`+medium+`,"targetSize":{"fixed":1}}]}`)
	assert.Equal(t, "[true,[2,1]]",
		c.Field(group, "[status.stateful.hasStatefulConfig,versions.#.targetSize.calculated]"))
}

func TestAnIDServesAsAName(t *testing.T) {
	c := newCompute(t)
	const templates = inGlobal + "instanceTemplates/"
	addTemplate(c, "e2-small")
	assert.Equal(t, "e2-small", c.Field(templates+c.Field(templates+"e2-small", "id"), "name"))
	c.Refused("GET", templates+"1", "", 404, "was not found")
}

func TestANullIsNeverGivenBack(t *testing.T) {
	c := newCompute(t)
	c.AddVM("a", `"guestAccelerators":[null]`, `"scheduling":{"localSsdRecoveryTimeout":null}`)
	assert.NotContains(t, c.Field(apitest.VMs+"/a", "@this"), "null")
}
