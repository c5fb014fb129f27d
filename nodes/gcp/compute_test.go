package gcp_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
)

func (w *world) makeAccounts(names ...string) {
	for _, name := range names {
		w.MustDo("POST", "/iam/v1/projects/demo-project/serviceAccounts", `{"accountId":"`+name+`"}`)
	}
}

func TestConformanceOfCompute(t *testing.T) {
	conformance{
		kinds:   []string{"network", "subnet", "firewall-rule", "address", "instance", "instance-group", "instance-group-member"},
		prepare: func(w *world) { w.makeAccounts("first-account", "second-account") },
		untried: []string{
			"instance-group-member.group", "instance-group-member.instance", // they are its identity
			"instance.metadata-from-file", // it shows as metadata
			"network.subnet-mode",         // its subnets would outlast the down: see TestInstancesAndNetworksChangeInPlace
		},
		recipe: `
  - {kind: network, name: shop, subnet-mode: custom, mtu: <1500!1460>, bgp-routing-mode: <regional|global>, description: "The shop, & more"}
  - kind: subnet
    name: shop
    network: <shop!default>
    range: <10.0.0.0/24|10.0.0.0/23>
    purpose: <PRIVATE!PRIVATE_NAT>
    secondary-ranges: <{a: 10.1.0.0/24, b: 10.2.0.0/24}|{a: null, b: 10.3.0.0/24, c: 10.4.0.0/24}>
    enable-private-ip-google-access: <false|true>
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
    description: <-x|"">
  - kind: firewall-rule
    name: out
    network: shop
    direction: <egress!ingress>
    source-ranges: [10.0.0.0/8]
    deny: <all|tcp:25>
    destination-ranges: <[192.0.2.1]|[192.0.2.0/24]>
  - {kind: address, name: outer, network-tier: <premium!standard>}
  - {kind: address, name: inner, subnet: <shop!default>, address: <10.0.0.9!10.0.0.8>}
  - kind: address
    name: peering
    global: true
    purpose: VPC_PEERING
    prefix-length: <20!16>
    network: <shop!default>
  - {kind: address, name: apis, global: true, network: shop, address: 10.255.0.1, purpose: <PRIVATE_SERVICE_CONNECT!GCE_ENDPOINT>}
  - {kind: disk, name: data, size: 10}
  - kind: instance
    name: web
    may: [stop-to-resize, stop-to-reconfigure]
    machine-type: <n1-standard-1|n1-custom-2-4096>
    image-family: debian-12
    image-project: debian-cloud
    boot-disk-type: pd-balanced
    boot-disk-size: <10|20 GB>
    disks: <[]|[data]>
    network: <shop|default>
    subnet: <shop|default>
    address: <outer|none>
    private-network-ip: <inner|10.132.0.77>
    can-ip-forward: <true!false>
    shielded-secure-boot: <true|false>
    provisioning-model: <standard|spot>
    tags: <[a, web]|[b, web]>
    labels: <{a: b, c: d}|{a: null, c: e}>
    metadata: <{a: b, c: d}|{a: null, c: e}>
    service-account: <first-account|second-account>
    scopes: <[default]|[cloud-platform]>
    <max-run-duration: 8h|termination-time: ` + time.Now().Add(48*time.Hour).Format(time.RFC3339) + `>
  - kind: instance
    name: gpu
    machine-type: n1-standard-1
    accelerator: <{type: nvidia-tesla-t4}!"type=nvidia-tesla-t4,count=2">
    power: <running|stopped>
    preemptible: <false!true>
    no-address: true
    service-account: none
    deletion-protection: <true|false>
  - kind: instance
    name: timed
    machine-type: n1-standard-1
    power: <off|on>
    restart-on-failure: <true|false>
    maintenance-policy: <migrate|terminate>
    max-run-duration: <1d2h|none>
    extra-args: --min-cpu-platform "Intel Skylake"
  - {kind: instance-group, name: web, named-ports: <[http:80, http:8080]|[]>}
  - {kind: instance-group-member, group: web, instance: web}
`,
		afterUp: func(w *world, o outcome) {
			web := w.MustGet(inZone + "instances/web")
			assert.Equal(w.t, "shop", web.Get("labels.salmon-stack").Str)
			assert.Equal(w.t, "The shop, & more [salmon-stack=shop]", w.MustGet(inGlobal+"networks/shop").Get("description").Str)
			assert.Equal(w.t, map[string]string{"ip": w.MustGet(inRegion + "addresses/outer").Get("address").Str, "internal-ip": "10.0.0.9"}, o.of("instance/web").Plan.Outputs)
			assert.Equal(w.t, "TERMINATE", w.MustGet(inZone+"instances/gpu").Get("scheduling.onHostMaintenance").Str)
			assert.Equal(w.t, "93600", w.MustGet(inZone+"instances/timed").Get("scheduling.maxRunDuration.seconds").Str)
			w.MustPatch(inZone+"instances/web", `{"metadata":{"items":[{"key":"a","value":"b"},{"key":"c","value":"d"},{"key":"ssh-keys","value":"me"}]}}`)
		},
		afterMending: func(w *world, o outcome) {
			ran := actionsOf(o.of("instance/web").Ran)
			require.Greater(w.t, len(ran), 9)
			assert.Equal(w.t, "stop remove-instances update delete-access-config update set-scheduling set-service-account set-machine-type start",
				strings.Join(ran[len(ran)-9:], " "))
			assert.Equal(w.t, "me", w.MustGet(inZone+"instances/web").Get(`metadata.items.#(key=="ssh-keys").value`).Str)
			assert.Equal(w.t, "[salmon-stack=shop]", w.MustGet(inGlobal+"firewalls/in").Get("description").Str)
			assert.Equal(w.t, engine.Changed, o.of("instance/gpu").Outcome)
		},
	}.run(t)
}
