package sandbox_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/internal/sandbox"
)

func TestNetworkGoesLast(t *testing.T) {
	c := newRESTClient(t, sandbox.Options{})
	network, subnet := c.addVPC("10.0.0.0/24")
	c.refused("POST", vmsPath, vmJSON("vm", `"networkInterfaces":[{"network":"`+network+`"}]`), 400, "must specify a subnet")
	vm := c.addVM("vm", inSubnet)
	c.ok("PATCH", network, `{"routingConfig":{"routingMode":"GLOBAL"}}`)
	assert.JSONEq(t, `["GLOBAL",["`+googleURL+subnet+`"]]`, c.field(network, "[routingConfig.routingMode,subnetworks]"))

	c.refused("DELETE", network, "", 400, "already being used by '"+subnet)
	c.refused("DELETE", subnet, "", 400, "already being used by '"+vm)
	for _, target := range []string{vm, subnet, network} {
		c.ok("DELETE", target, "")
		c.refused("DELETE", target, "", 404, "was not found")
	}
}

func TestAutoModeNetworkBringsAndTakesItsSubnets(t *testing.T) {
	c := newRESTClient(t, sandbox.Options{})
	c.ok("POST", inGlobal+"/networks", `{"name":"auto","autoCreateSubnetworks":true}`)
	assert.Equal(t, "10.132.0.0/20", c.field(inRegion+"/subnetworks/auto", "ipCidrRange"))
	c.refused("POST", inRegion+"/subnetworks", `{"name":"s","network":"global/networks/auto","ipCidrRange":"10.250.0.0/24"}`, 400, "10.128.0.0/9")
	c.ok("DELETE", inGlobal+"/networks/auto", "")
	assert.Empty(t, c.Resources())
}

func TestSubnetRanges(t *testing.T) {
	c := newRESTClient(t, sandbox.Options{})
	_, subnet := c.addVPC("10.0.0.0/24")
	ranges := func(list string) string {
		return fmt.Sprintf(`{"fingerprint":%q,"secondaryIpRanges":[%s]}`, c.field(subnet, "fingerprint"), list)
	}
	addPods := ranges(`{"rangeName":"pods","ipCidrRange":"10.0.8.0/21"}`)
	c.ok("PATCH", subnet, addPods)
	c.refused("PATCH", subnet, addPods, 412, "fingerprint")
	c.refused("PATCH", subnet, ranges(`{"rangeName":"pods","ipCidrRange":"10.1.0.0/21"}`), 400, "cannot be modified")
	for cidr, want := range map[string]string{"10.0.0.128/25": "conflicts", "10.0.9.0/24": "conflicts", "10.2.0.1/24": "CIDR", "10.2.0.0/30": "prefix length"} {
		c.refused("POST", inRegion+"/subnetworks", `{"name":"s","network":"global/networks/vpc","ipCidrRange":"`+cidr+`"}`, 400, want)
	}
	c.refused("POST", subnet+"/expandIpCidrRange", `{"ipCidrRange":"10.0.0.0/25"}`, 400, "superset")
	c.refused("POST", subnet+"/expandIpCidrRange", `{"ipCidrRange":"10.0.0.0/20"}`, 400, "conflicts")
	c.ok("PATCH", subnet, ranges(""))
	c.ok("POST", subnet+"/expandIpCidrRange", `{"ipCidrRange":"10.0.0.0/20"}`)
	c.ok("POST", subnet+"/setPrivateIpGoogleAccess", `{"privateIpGoogleAccess":true}`)
	assert.JSONEq(t, `["10.0.0.0/20",true]`, c.field(subnet, "[ipCidrRange,privateIpGoogleAccess,secondaryIpRanges]"))
}

func TestOneActiveProxySubnetPerRegion(t *testing.T) {
	c := newRESTClient(t, sandbox.Options{})
	proxy := `{"name":"p%d","ipCidrRange":"10.%[1]d.0.0/24","network":"global/networks/default","purpose":"REGIONAL_MANAGED_PROXY","role":%q}`
	c.ok("POST", inRegion+"/subnetworks", fmt.Sprintf(proxy, 1, "ACTIVE"))
	c.refused("POST", inRegion+"/subnetworks", fmt.Sprintf(proxy, 2, "ACTIVE"), 400, "already an active")
	c.ok("POST", inRegion+"/subnetworks", fmt.Sprintf(proxy, 2, "BACKUP"))
	c.refused("POST", vmsPath, vmJSON("vm", `"networkInterfaces":[{"subnetwork":"`+inRegion+`/subnetworks/p1"}]`), 400, "purpose=PRIVATE")
}

func TestInternalIPsAreReservedAndRunOut(t *testing.T) {
	c := newRESTClient(t, sandbox.Options{})
	_, subnet := c.addVPC("10.0.0.0/29")
	c.ok("POST", inRegion+"/addresses", `{"name":"ip","addressType":"INTERNAL","address":"10.0.0.3","subnetwork":"`+subnet+`"}`)
	c.addVM("a", inSubnet)
	c.addVM("b", inSubnet)
	c.addVM("c", inSubnet)
	c.refused("POST", vmsPath, vmJSON("d", inSubnet), 400, "IP_SPACE_EXHAUSTED")
	pinned := `"networkInterfaces":[{"subnetwork":"` + subnet + `","networkIP":"` + inRegion + `/addresses/ip"}]`
	c.addVM("d", pinned)
	c.refused("POST", vmsPath, vmJSON("e", pinned), 400, "IP_IN_USE")
	assert.JSONEq(t, `["10.0.0.2","10.0.0.4","10.0.0.5","10.0.0.3"]`, c.field(vmsPath, "items.#.networkInterfaces.0.networkIP"))
}

func TestPeeringRangeAvoidsSubnets(t *testing.T) {
	c := newRESTClient(t, sandbox.Options{})
	c.addVPC("10.0.0.0/24")
	peering := `{"name":"peer","addressType":"INTERNAL","purpose":"VPC_PEERING","prefixLength":16,"network":"global/networks/vpc","address":%q}`
	c.refused("POST", inGlobal+"/addresses", fmt.Sprintf(peering, "10.0.0.0"), 400, "overlaps")
	c.ok("POST", inGlobal+"/addresses", fmt.Sprintf(peering, ""))
	assert.Equal(t, "10.1.0.0", c.field(inProject+"/aggregated/addresses", "items.global.addresses.0.address"))
}

func TestFirewallPatchReplacesListsAndKeepsTheRest(t *testing.T) {
	c := newRESTClient(t, sandbox.Options{})
	rule := inGlobal + "/firewalls/f"
	c.ok("POST", inGlobal+"/firewalls", `{"name":"f","priority":0,"sourceTags":["a"],"targetTags":["b"],"allowed":[{"IPProtocol":"tcp","ports":["22"]}]}`)
	c.ok("PATCH", rule, `{"sourceTags":[],"allowed":[{"IPProtocol":"icmp"}]}`)
	assert.JSONEq(t, `[0,["b"],[{"IPProtocol":"icmp"}],["0.0.0.0/0"]]`, c.field(rule, "[priority,targetTags,allowed,sourceRanges,sourceTags]"))
	for patch, want := range map[string]string{
		`{"direction":"EGRESS"}`:                            "cannot be changed",
		`{"allowed":[],"denied":[{"IPProtocol":"all"}]}`:    "allow and deny",
		`{"allowed":[{"IPProtocol":"icmp","ports":["1"]}]}`: "Must be a port",
		`{"sourceRanges":["10.0.0.0/8","::/0"]}`:            "cannot be mixed",
		`{"targetServiceAccounts":["a@example.com"]}`:       "same time",
	} {
		c.refused("PATCH", rule, patch, 400, want)
	}
}

func TestPrivateServiceConnectEndpoint(t *testing.T) {
	c := newRESTClient(t, sandbox.Options{})
	network, subnet := c.addVPC("10.0.0.0/24")
	rules, ip := inRegion+"/forwardingRules", inRegion+"/addresses/ip"
	endpoint := `{"name":%q,"network":"` + network + `","IPAddress":"` + ip + `","target":"projects/producer/regions/%s/serviceAttachments/db"}`
	c.refused("POST", rules, fmt.Sprintf(endpoint, "db", "europe-west1"), 404, ip)
	c.ok("POST", inRegion+"/addresses", `{"name":"ip","addressType":"INTERNAL","subnetwork":"`+subnet+`"}`)
	c.refused("POST", rules, fmt.Sprintf(endpoint, "db", "us-east1"), 400, "same region")
	c.ok("POST", rules, fmt.Sprintf(endpoint, "db", "europe-west1"))
	c.refused("POST", rules, fmt.Sprintf(endpoint, "again", "europe-west1"), 400, "in-use")
	c.refused("DELETE", ip, "", 400, "already being used")
	assert.JSONEq(t, `["10.0.0.2","ACCEPTED"]`, c.field(rules+"/db", "[IPAddress,pscConnectionStatus]"))

	require.NoError(t, c.Patch(rules+"/db", `{"pscConnectionStatus":"CLOSED"}`))
	c.refused("PATCH", rules+"/db", `{"description":"new"}`, 400, "Only allowPscGlobalAccess")
	c.ok("PATCH", rules+"/db", `{"allowPscGlobalAccess":true}`)
	assert.JSONEq(t, `[true,"CLOSED"]`, c.field(rules+"/db", "[allowPscGlobalAccess,pscConnectionStatus]"))
}

func TestNATHoldsItsAddressAndSubnet(t *testing.T) {
	c := newRESTClient(t, sandbox.Options{})
	network, subnet := c.addVPC("10.0.0.0/24")
	router, ip := inRegion+"/routers/r", inRegion+"/addresses/ip"
	listed := `{"name":"a","natIpAllocateOption":"MANUAL_ONLY","natIps":["` + ip + `"],
		"sourceSubnetworkIpRangesToNat":"LIST_OF_SUBNETWORKS","subnetworks":[{"name":"` + subnet + `"}]}`
	all := `{"name":"b","natIpAllocateOption":"AUTO_ONLY","sourceSubnetworkIpRangesToNat":"ALL_SUBNETWORKS_ALL_IP_RANGES"}`
	c.ok("POST", inRegion+"/addresses", `{"name":"ip"}`)
	c.ok("POST", inRegion+"/routers", `{"name":"r","network":"`+network+`"}`)
	c.ok("PATCH", router, `{"nats":[`+listed+`]}`)
	c.refused("PATCH", router, `{"nats":[`+listed+`,`+all+`]}`, 400, "Another NAT")
	c.refused("DELETE", ip, "", 400, router)
	c.refused("DELETE", subnet, "", 400, router)
	c.ok("PATCH", router, `{"nats":[`+all+`]}`)
	c.ok("DELETE", ip, "")
}

func TestSharedVPC(t *testing.T) {
	c := newRESTClient(t, sandbox.Options{})
	c.addVPC("10.0.0.0/24")
	const service, serviceVMs = `{"xpnResource":{"id":"service","type":"PROJECT"}}`, "projects/service/zones/europe-west1-b/instances"
	c.refused("POST", inProject+"/enableXpnResource", service, 400, "not a shared VPC host")
	c.ok("POST", inProject+"/enableXpnHost", "")
	c.refused("POST", serviceVMs, vmJSON("vm", inSubnet), 400, "Cross-project")
	c.ok("POST", inProject+"/enableXpnResource", service)
	c.ok("POST", serviceVMs, vmJSON("vm", inSubnet))
	assert.JSONEq(t, `["demo","HOST"]`, c.field("projects/service/getXpnHost", "[name,xpnProjectStatus]"))
	assert.Equal(t, "service", c.field(inProject+"/getXpnResources", "resources.0.id"))

	c.refused("POST", "projects/service/global/firewalls", `{"name":"f","network":"`+inGlobal+`/networks/vpc"}`, 400, "Cross-project")
	c.refused("POST", "projects/service/enableXpnHost", "", 400, "cannot be a host")
	c.refused("POST", inProject+"/disableXpnHost", "", 400, "active service resources")
	c.refused("POST", inProject+"/disableXpnResource", service, 400, "still linked")
	c.ok("DELETE", serviceVMs+"/vm", "")
	c.ok("POST", inProject+"/disableXpnResource", service)
	c.ok("POST", inProject+"/disableXpnHost", "")
	assert.JSONEq(t, `{}`, c.ok("GET", "projects/service/getXpnHost", "").Raw)
}
