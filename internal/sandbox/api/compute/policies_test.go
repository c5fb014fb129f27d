package compute_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"salmon/internal/sandbox/apitest"
)

func TestPeeringIsActiveWhileBothSidesHaveIt(t *testing.T) {
	c := newCompute(t)
	vpc, _ := c.AddVPC("10.0.0.0/24")
	const other = inGlobal + "networks/default"
	with := func(peer string) string { return `{"networkPeering":{"name":"p","network":"` + peer + `"}}` }
	c.OK("POST", vpc+"/addPeering", with(other))
	assert.Equal(t, "INACTIVE", c.Field(vpc, "peerings.0.state"))
	c.OK("POST", other+"/addPeering", with(vpc))
	c.OK("PATCH", vpc+"/updatePeering", `{"networkPeering":{"name":"p","exportCustomRoutes":true}}`)
	assert.JSONEq(t, `["ACTIVE",true]`, c.Field(vpc, "peerings.0.[state,exportCustomRoutes]"))
	c.OK("POST", other+"/removePeering", `{"name":"p"}`)
	assert.Equal(t, "INACTIVE", c.Field(vpc, "peerings.0.state"))

	c.OK("POST", inRegion+"subnetworks", `{"name":"clash","network":"`+vpc+`","ipCidrRange":"10.132.0.0/24"}`)
	c.Refused("POST", other+"/addPeering", with(vpc), 400, "overlaps")
}

func TestRouteHoldsItsNetworkAndHidesNoSubnet(t *testing.T) {
	c := newCompute(t)
	vpc, subnet := c.AddVPC("10.0.0.0/24")
	to := func(destination string) string {
		return `{"name":"r","network":"` + vpc + `","nextHopIp":"10.0.0.9","destRange":"` + destination + `"}`
	}
	c.Refused("POST", inGlobal+"routes", to("10.0.0.0/25"), 400, "hides the address space")
	c.OK("POST", inGlobal+"routes", to("2001:0db8:0::/64"))
	assert.Equal(t, "2001:db8::/64", c.Field(inGlobal+"routes/r", "destRange"))
	c.OK("DELETE", subnet, "")
	c.Refused("DELETE", vpc, "", 400, "routes/r")
	c.OK("DELETE", inGlobal+"routes/r", "")
	c.OK("DELETE", vpc, "")
	assert.Equal(t, "1", c.Field(inGlobal+"routes", "items.#"), "the default network's own")
}

func TestResourcePolicyIsHeldByItsDisk(t *testing.T) {
	c := newCompute(t)
	const policy = inRegion + "resourcePolicies/nightly"
	const attach = `{"resourcePolicies":["` + policy + `"]}`
	c.OK("POST", inRegion+"resourcePolicies",
		`{"name":"nightly",
		"snapshotSchedulePolicy":{"schedule":{"dailySchedule":{"daysInCycle":1,"startTime":"03:00"}}}}`)
	c.Refused("POST", c.AddVM("a")+"/addResourcePolicies", attach, 400, "A disk takes snapshot schedules")
	c.OK("POST", inZone+"disks/a/addResourcePolicies", attach)
	c.Refused("DELETE", policy, "", 400, "disks/a")
	c.OK("POST", inZone+"disks/a/removeResourcePolicies", attach)
	c.OK("DELETE", policy, "")
}

func TestFirewallPolicyRulesAndAssociations(t *testing.T) {
	c := newCompute(t)
	const policy = inGlobal + "firewallPolicies/edge"
	const rule = `{"priority":10,"action":"allow",
		"match":{"srcIpRanges":["10.0.0.0/8"],"layer4Configs":[{"ipProtocol":"tcp"}]}}`
	const association = `{"name":"a","attachmentTarget":"global/networks/default"}`
	for _, name := range []string{"edge", "rival"} {
		c.OK("POST", inGlobal+"firewallPolicies", `{"name":"`+name+`"}`)
	}
	c.OK("POST", policy+"/addRule", rule)
	c.Refused("POST", policy+"/addRule", rule, 400, "same priorities")
	c.OK("POST", policy+"/patchRule?priority=10", `{"action":"deny"}`)
	assert.JSONEq(t, `[5,"deny"]`, c.Field(policy, "[rules.#,rules.0.action]"))
	c.Refused("POST", policy+"/removeRule?priority=2147483647", "", 400, "priority")

	c.OK("POST", policy+"/addAssociation", association)
	c.Refused("POST", inGlobal+"firewallPolicies/rival/addAssociation", association, 400, "already exists")
	c.Refused("DELETE", policy, "", 400, "is already being used")
	c.OK("POST", policy+"/removeAssociation?name=a", "")
	c.OK("DELETE", policy, "")
}

func TestOptionsOfMachinesAndSubnets(t *testing.T) {
	c := newCompute(t)
	c.Refused("POST", apitest.VMs, apitest.VMJSON("a", `"hostname":"bare"`), 400, "fully qualified")
	c.Refused("POST", apitest.VMs, apitest.VMJSON("a", `"networkInterfaces":[{},{}]`), 400, "Duplicate")
	c.Refused("POST", apitest.VMs, apitest.VMJSON("a", `"scheduling":{"provisioningModel":"FLEX_START"}`), 400,
		"max run")
	c.Refused("POST", c.AddVM("a")+"/setMinCpuPlatform", `{"minCpuPlatform":"Intel Skylake"}`, 400, "must be stopped")

	c.Refused("POST", inZone+"disks", `{"name":"d","provisionedIops":"5000"}`, 400, "cannot be provisioned")
	c.OK("POST", inZone+"disks", `{"name":"d","type":"hyperdisk-balanced"}`)
	c.OK("PATCH", inZone+"disks/d", `{"provisionedIops":"5000"}`)
	assert.JSONEq(t, `["5000","140"]`, c.Field(inZone+"disks/d", "[provisionedIops,provisionedThroughput]"))

	c.OK("POST", inGlobal+"addresses", `{"name":"six","ipVersion":"IPV6"}`)
	assert.Contains(t, c.Field(inGlobal+"addresses/six", "address"), "2001:db8:")
	const dual = `{"name":"dual","ipCidrRange":"10.0.0.0/24","stackType":"IPV4_IPV6",
		"enableFlowLogs":true,"ipv6AccessType":`
	c.Refused("POST", inRegion+"subnetworks", dual+`"INTERNAL"}`, 400, "no internal IPv6 range")
	c.OK("POST", inRegion+"subnetworks", dual+`"EXTERNAL"}`)
	assert.JSONEq(t, `[true,0.5]`, c.Field(inRegion+"subnetworks/dual", "logConfig.[enable,flowSampling]"))
}

func TestRouteLeadsOnlyToAnInternalRuleOfItsNetwork(t *testing.T) {
	c := newCompute(t)
	other, _ := c.AddVPC("10.0.0.0/24")
	addSite(c)
	c.OK("POST", inRegion+"backendServices", `{"name":"db","loadBalancingScheme":"INTERNAL"}`)
	c.OK("POST", inRegion+"forwardingRules", `{"name":"db","loadBalancingScheme":"INTERNAL","ports":["5432"],
		"backendService":"`+inRegion+`backendServices/db"}`)
	via := func(network, rule string) string {
		return `{"name":"r","destRange":"192.0.2.0/24","network":"` + network + `","nextHopIlb":"` + rule + `"}`
	}
	const own, refusal = inGlobal + "networks/default", "internal passthrough rule"
	c.Refused("POST", inGlobal+"routes", via(other, inRegion+"forwardingRules/db"), 400, refusal)
	c.Refused("POST", inGlobal+"routes", via(own, inGlobal+"forwardingRules/web"), 400, refusal)
	c.OK("POST", inGlobal+"routes", via(own, inRegion+"forwardingRules/db"))
}
