package gcp_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
	"salmon/internal/sandbox/sandboxtest"
	"salmon/nodes/gcp"
)

const tpus = "projects/demo-project/locations/europe-west1-b/nodes/"

func (w *world) makeUnmarkedTPU(name string) {
	w.MustDo("POST", "/tpu/v2/"+strings.TrimSuffix(tpus, "/")+"?nodeId="+name, `{"acceleratorType":"v2-8","runtimeVersion":"tpu-ubuntu2204-base","networkConfig":{"enableExternalIps":true}}`)
}

func TestConformanceOfTPUs(t *testing.T) {
	untried := []string{"tpu.metadata-from-file"} // it shows as metadata
	pod := "type: <v5litepod!v4>, topology: <4x4!2x2x2>, boot-disk-kms-key: " + someKMSKey + "<one!two>"
	disks, mending := "<[{source: data, mode: read-only}]|[source=data]>", []string{"detach-disk", "attach-disk", "update", "stop"}
	if !sandboxtest.HasAlpha() {
		untried, pod = append(untried, "tpu.boot-disk-kms-key", "tpu.data-disks"), "type: <v4!v3>, topology: <2x2x4!4x4>"
		disks, mending = "[source=data]", mending[2:]
	}
	conformance{
		kinds:   []string{"tpu"},
		untried: untried,
		prepare: func(w *world) {
			w.makeUnmarkedTPU("bystander") // an empty list would cost a describe for each node
			w.makeAccounts("tpu-account")
			w.MustDo("POST", inGlobal+"networks", `{"name":"tpu","autoCreateSubnetworks":false}`)
			w.MustDo("POST", inRegion+"subnetworks", `{"name":"tpu","network":"`+inGlobal+`networks/tpu","ipCidrRange":"10.0.0.0/24","privateIpGoogleAccess":true}`)
			w.MustDo("POST", inZone+"disks", `{"name":"data","sizeGb":"10"}`)
		},
		recipe: `
  - kind: tpu
    name: one
    power: <running|stopped>
    description: <first|"">
    labels: <{a: b, c: d}|{a: null, c: e}>
    metadata: <{a: b, c: d}|{a: null, c: "e,f=g\r\n"}>
    tags: <[a, b]|[b, c]>
    internal-ips: <false|true>
    version: <tpu-ubuntu2204-base!tpu-vm-base>
    accelerator-type: <v3-8!v2-8>
    range: <10.240.0.0/29!10.240.0.8/29>
    subnetwork: <tpu!default>
    queue-count: <4!8>
    service-account: <tpu-account!default>
    scopes: <[cloud-platform]![storage-ro]>
    data-disks: ` + disks + `
    preemptible: <true!false>
    shielded-secure-boot: <true!false>
  - kind: tpu
    name: two
    power: <off|on>
    network: <tpu!default>
    subnetwork: tpu
    internal-ips: <true|false>
    reserved: <true!false>
    spot: <false!true>
  - {kind: tpu, name: pod, ` + pod + `}
`,
		afterUp: func(w *world, o outcome) {
			assert.Equal(w.t, `["v2-8","tpu-ubuntu2204-base","STOPPED"]`, w.MustGet(tpus+"two").Get("[acceleratorType,runtimeVersion,state]").Raw)
			outputs := o.of("tpu/pod").Plan.Outputs
			assert.Len(w.t, strings.Split(outputs["ips"], ","), 4)
			assert.Equal(w.t, w.MustGet(tpus+"pod").Get("networkEndpoints.0.ipAddress").Str, outputs["internal-ip"])
			assert.True(w.t, strings.HasPrefix(outputs["internal-ips"], outputs["internal-ip"]+","))
			w.MustPatch(tpus+"one", `{"metadata":{"ssh-keys":"me"}}`)
		},
		afterMending: func(w *world, o outcome) {
			assert.Equal(w.t, mending, actionsOf(o.of("tpu/one").Ran))
			assert.JSONEq(w.t, `{"c":"e,f=g\r\n","ssh-keys":"me"}`, w.MustGet(tpus+"one").Get("metadata").Raw)
		},
	}.run(t)
}

func TestServeRevivesTheReadySpotTPU(t *testing.T) {
	w := newWorld(t)
	const path = "projects/demo-project/locations/us-central1-b/nodes/shop"
	recipe := ready(t, "spot-tpu")
	oldIP := w.up(recipe).clean().of("tpu/shop").Plan.Outputs["ip"]
	require.NoError(t, w.PreemptTPU(path))
	require.NoError(t, w.ExhaustTPUCapacity(1))

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var tries []engine.Result
	e := w.Engine
	e.Observe = func(event engine.Event) {
		if r, ok := event.(engine.Result); ok && r.ID == "tpu/shop" {
			if tries = append(tries, r); len(tries) == 2 || r.RetryAt.IsZero() {
				stop()
			}
		}
	}
	e.Serve(ctx, load(t, recipe).Graph, engine.Watch{Interval: time.Hour})
	require.Len(t, tries, 2)
	assert.Equal(t, []string{"delete", "create"}, actionsOf(tries[0].Ran))
	assert.Contains(t, tries[0].Plan.Reasons, engine.Reason("no-capacity"))
	assert.Equal(t, engine.Changed, tries[1].Outcome)
	assert.Equal(t, w.MustGet(path).Get("networkEndpoints.0.accessConfig.externalIp").Str, tries[1].Plan.Outputs["ips"])
	assert.NotEqual(t, oldIP, tries[1].Plan.Outputs["ip"])

	w.unchanging(func() {
		w.up(w.imported("shop", "tpu", "disk")).good().wroteNothing().is("tpu/shop", engine.OK)
	})
}

func TestTPUInASilentZoneIsNotGone(t *testing.T) {
	w := newWorld(t)
	w.makeUnmarkedTPU("train")
	require.NoError(t, w.MissTPUZones("europe-west1-b"))
	w.unchanging(func() {
		w.down("  - {kind: tpu, name: train}").is("tpu/train", engine.Refused, "not-owned")
	})
}

func TestPruneSparesADiskThatATPUNames(t *testing.T) {
	e := engine.Engine{DryRun: true, Backends: map[string]engine.Backend{"gcloud": replies{
		"compute disks list": `[{"selfLink":"` + inZone + `disks/data","status":"READY","labels":{"salmon-stack":"shop"}}]`,
	}}}
	loaded := load(t, "  - {kind: tpu, name: train, data-disks: source=data}")
	left, err := gcp.Leftovers(t.Context(), e, loaded.Graph, loaded.Stack, false)
	require.NoError(t, err)
	results := e.Down(t.Context(), left)
	require.Len(t, results, 1)
	assert.Equal(t, engine.Kept, results[0].Outcome)
}
