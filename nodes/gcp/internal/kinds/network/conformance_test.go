package network_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kindtest"
)

func TestConformanceOfNetworks(t *testing.T) {
	kindtest.Conformance{
		Kinds: []string{"network", "subnet", "firewall-rule", "address", "router", "nat"},
		Prepare: func(w *kindtest.World) {
			w.MakeAccounts("first-account", "second-account")
			w.MustDo("POST", kindtest.InRegion+"addresses", `{"name":"way-out"}`)
		},
		Superseded: []engine.ID{"subnet/shop/secondary-ranges.c"},
		Untried: []string{
			"network.subnet-mode", // its subnets would outlast the down: see TestInstancesAndNetworksChangeInPlace
		},
		Unkeyed: map[string]string{
			kindtest.InRegion + "routers/shop#nats": `{"udpIdleTimeoutSec":90,"tcpTimeWaitTimeoutSec":60}`,
			kindtest.InGlobal + "networks/shop": `{
				"networkFirewallPolicyEnforcementOrder":"BEFORE_CLASSIC_FIREWALL"}`,
			kindtest.InRegion + "subnetworks/shop": `{
				"privateIpv6GoogleAccess":"ENABLE_OUTBOUND_VM_ACCESS_TO_GOOGLE"}`,
			kindtest.InRegion + "routers/shop": `{"bgp":{"asn":65001,"keepaliveInterval":30}}`,
		},
		Follows: map[string]string{
			"nat.nat-external-ip-pool": `natIpAllocateOption`,
			"nat.subnets":              `[sS]ubnetwork`,
			"subnet.enable-flow-logs":  `enableFlowLogs|^logConfig`,
			"subnet.stack-type":        `Ipv6Prefix`,
		},
		NotDropped: []string{
			"subnet/six.stack-type",
			"subnet/six.ipv6-access-type",
			"address/six-vm.endpoint-type",
			"address/six-vm.subnet",
			"address/six-vm.ip-version",
		},
		Recipe: `
  - {kind: network, name: shop, subnet-mode: custom, mtu: <1500!1460>, bgp-routing-mode: <regional|global>, description: "The shop, & more"}
  - kind: subnet
    name: shop
    network: <shop!default>
    range: <10.0.0.0/24|10.0.0.0/23>
    purpose: <PRIVATE!PRIVATE_NAT>
    secondary-ranges: <{a: 10.1.0.0/24, b: 10.2.0.0/24}|{a: null, b: 10.3.0.0/24, c: 10.4.0.0/24}>
    enable-private-ip-google-access: <false|true>
    enable-flow-logs: <false|true>
    <|logging-aggregation-interval: interval-1-min>
    <|logging-flow-sampling: 0.25>
    <|logging-metadata: include-all>
    stack-type: <IPV4_ONLY|IPV4_IPV6>
    <|ipv6-access-type: external>
  - kind: firewall-rule
    name: in
    network: <shop!default>
    allow: <[tcp:443, icmp]|[tcp:80-90, udp]>
    source-ranges: <[0.0.0.0/0]|[]>
    source-tags: <[a]|[]>
    target-tags: <[web]|[]>
    source-service-accounts: <[]|[first-account]>
    target-service-accounts: <[]|[second-account]>
    priority: <900|0>
    disabled: <true|false>
    enable-logging: <false|true>
    <|logging-metadata: exclude-all>
    description: <-x|"">
  - kind: firewall-rule
    name: out
    network: shop
    direction: <egress!ingress>
    source-ranges: [10.0.0.0/8]
    deny: <all|tcp:25>
    destination-ranges: <[192.0.2.1]|[192.0.2.0/24]>
  - {kind: address, name: outer, network-tier: <premium!standard>}
  - {kind: address, name: six, global: true, ip-version: <IPV6!IPV4>}
  - {kind: subnet, name: six, network: shop, range: 10.9.0.0/24, stack-type: IPV4_IPV6, ipv6-access-type: EXTERNAL}
  - {kind: address, name: six-vm, subnet: six, ip-version: IPV6, endpoint-type: <VM!NETLB>}
  - {kind: address, name: inner, subnet: <shop!default>, address: <10.0.0.9!10.0.0.8>}
  - kind: address
    name: peering
    global: true
    purpose: VPC_PEERING
    prefix-length: <20!16>
    needs: [subnet/*]
    network: <shop!default>
  - {kind: address, name: apis, global: true, network: shop, address: 10.255.0.1, purpose: <PRIVATE_SERVICE_CONNECT!GCE_ENDPOINT>}
  - {kind: router, name: shop, network: <default!other>}
  - kind: nat
    name: shop
    router: shop
    <auto-allocate-nat-external-ips: true|nat-external-ip-pool: [way-out]>
    <subnets: [default]|nat-all-subnet-ip-ranges: true>
    min-ports-per-vm: <64|128>
    enable-endpoint-independent-mapping: <true|false>
    enable-dynamic-port-allocation: <false|true>
    <|max-ports-per-vm: 1024>
    enable-logging: <false|true>
    <|log-filter: errors-only>
`,
		AfterUp: func(w *kindtest.World, _ kindtest.Outcome) {
			assert.Equal(w.T, "The shop, & more [salmon-made=wl7g] [salmon-stack=shop]",
				w.MustGet(kindtest.InGlobal+"networks/shop").Get("description").Str)
		},
		AfterUpdate: func(w *kindtest.World, _ kindtest.Outcome) {
			assert.Equal(w.T, "[salmon-made=nu42r3ql] [salmon-stack=shop]",
				w.MustGet(kindtest.InGlobal+"firewalls/in").Get("description").Str)
		},
	}.Run(t)
}
