package compute_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kindtest"
)

func TestConformanceOfCompute(t *testing.T) {
	kindtest.Conformance{
		Kinds:   []string{"disk", "instance", "instance-group", "instance-group-member", "resource-policy"},
		Prepare: func(w *kindtest.World) { w.MakeAccounts("first-account", "second-account") },
		Untried: []string{
			"instance-group-member.instance", // they are its identity
			"instance.metadata-from-file",    // it shows as metadata
		},
		Unkeyed: map[string]string{
			kindtest.InZone + "instances/web#networkInterfaces": `{"nicType":"GVNIC"}`,
			kindtest.InZone + "instances/web": `{
				"displayDevice":{"enableDisplay":true},"scheduling":{"hostErrorTimeoutSeconds":120}}`,
			kindtest.InZone + "instances/timed": `{"scheduling":{"hostErrorTimeoutSeconds":120}}`,
		},
		Follows: map[string]string{
			"address":                         `^status$`,
			"instance-group":                  `^(sub)?network$`,
			"instance.address":                `accessConfigs`,
			"instance.provisioning-model":     `automaticRestart|onHostMaintenance|preemptible`,
			"instance.termination-time":       `maxRunDuration`,
			"instance.max-run-duration":       `instanceTerminationAction`,
			"resource-policy.weekly-schedule": `\.schedule\.`,
			"resource-policy.daily-schedule":  `\.schedule\.`,
			"instance":                        `natIP|cpuPlatform`,
			"instance.power":                  `^status`,
			"instance.boot-disk-size":         `diskSizeGb`,
			"instance.network":                `networkIP|subnetwork`,
		},
		NotDropped: []string{
			"resource-policy/office.vm-start-schedule",
			"resource-policy/office.vm-stop-schedule",
		},
		Recipe: `
  - {kind: network, name: shop}
  - {kind: subnet, name: shop, network: shop, range: 10.0.0.0/24}
  - {kind: address, name: outer}
  - {kind: address, name: inner, subnet: shop, address: 10.0.0.9}
  - {kind: disk, name: data, size: <10|20>, type: <pd-ssd!pd-standard>, labels: <{a: b}|{a: c}>, image-family: debian-12, image-project: debian-cloud}
  - kind: resource-policy
    name: nightly
    description: <one|two>
    <daily-schedule: true|weekly-schedule: Monday>
    start-time: <"3:00"|"04:00">
    max-retention-days: <7|14>
    on-source-disk-delete: <keep-auto-snapshots|apply-retention-policy>
    storage-location: <eu!us>
    guest-flush: <true!false>
  - {kind: resource-policy, name: often, <hourly-schedule: 4|daily-schedule: true>, start-time: "00:00", max-retention-days: 1}
  - {kind: resource-policy, name: oftener, hourly-schedule: <4|2>, start-time: "00:00", max-retention-days: 1}
  - {kind: resource-policy, name: office, vm-start-schedule: <"0 8 * * 1-5"|"0  9 * * *">, vm-stop-schedule: <0 18 * * *|0 19 * * *>, timezone: <UTC|Europe/Berlin>}
  - {kind: disk, name: mirror, size: 200, replica-zones: [europe-west1-b, <europe-west1-c!europe-west1-d>], resource-policies: <[nightly]|[often]>}
  - {kind: disk, name: fast, size: 100, type: hyperdisk-balanced, provisioned-iops: <3000|4000>, provisioned-throughput: <140|200>}
  - kind: instance
    name: router
    may: [stop-to-reconfigure]
    machine-type: n1-standard-2
    description: <routes!others>
    hostname: <router.example.com!other.example.com>
    network-interface: ["subnet=default,no-address", {subnet: shop, private-network-ip: <10.0.0.20!10.0.0.21>}]
    local-ssd: <[interface=NVME, interface=NVME]!interface=NVME>
    discard-local-ssd: true
    min-cpu-platform: <Intel Haswell|intel skylake>
    enable-nested-virtualization: <true!false>
    reservation-affinity: <none!specific>
    <no-can-ip-forward: true!reservation: mine>
    disks: [mirror]
    resource-policies: <[]|[office]>
    power: any
    max-run-duration: 8h
    instance-termination-action: <stop|delete>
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
		AfterUp: func(w *kindtest.World, o kindtest.Outcome) {
			web := w.MustGet(kindtest.InZone + "instances/web")
			assert.Equal(w.T, "shop", web.Get("labels.salmon-stack").Str)
			assert.Equal(w.T,
				map[string]string{
					"ip":          w.MustGet(kindtest.InRegion + "addresses/outer").Get("address").Str,
					"internal-ip": "10.0.0.9",
				}, o.Of("instance/web").Plan.Outputs)
			assert.Equal(w.T, "TERMINATE",
				w.MustGet(kindtest.InZone+"instances/gpu").Get("scheduling.onHostMaintenance").Str)
			assert.Equal(w.T, "93600",
				w.MustGet(kindtest.InZone+"instances/timed").Get("scheduling.maxRunDuration.seconds").Str)
			w.MustPatch(kindtest.InZone+"instances/web",
				`{"metadata":{"items":[{"key":"a","value":"b"},{"key":"c","value":"d"},{"key":"ssh-keys","value":"me"}]}}`)
		},
		AfterUpdate: func(w *kindtest.World, o kindtest.Outcome) {
			ran := kindtest.ActionsOf(o.Of("instance/web").Ran)
			require.Greater(w.T, len(ran), 9)
			assert.Equal(w.T, "stop remove-instances update delete-access-config update set-scheduling "+
				"set-service-account set-machine-type start",
				strings.Join(ran[len(ran)-9:], " "))
			assert.Equal(w.T, "me",
				w.MustGet(kindtest.InZone+"instances/web").Get(`metadata.items.#(key=="ssh-keys").value`).Str)
			assert.Equal(w.T, engine.Changed, o.Of("instance/gpu").Outcome)
		},
	}.Run(t)
}
