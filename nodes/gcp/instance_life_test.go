package gcp_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
	"salmon/internal/sandbox"
)

func TestCopiesAreResizedOneAtATime(t *testing.T) {
	w := newWorld(t)
	web := func(size string) string {
		return "  - {kind: instance, name: 'web-${{ index }}', count: 2, machine-type: " + size + ", labels: {size: " + size + "}}"
	}
	w.up(web("e2-small")).clean()
	w.unchanging(func() {
		w.check(web("e2-medium")).all(engine.Refused).is("instance/web-1", engine.Refused, "machine-type-differs")
		w.up(web("e2-medium")).all(engine.Refused).wroteNothing()
	})

	w.may("stop-to-resize")
	actions := strings.Join(w.up(strings.Replace(web("e2-medium"), "size: e2-medium", "size: e2-small", 1)).clean().actions(), ", ")
	const one = "stop web-%[1]d, set-machine-type web-%[1]d, start web-%[1]d"
	assert.Contains(t, []string{fmt.Sprintf(one, 1) + ", " + fmt.Sprintf(one, 2), fmt.Sprintf(one, 2) + ", " + fmt.Sprintf(one, 1)}, actions)
}

func TestRunLimits(t *testing.T) {
	w := newWorld(t)
	const recipe = `
  - {kind: instance, name: box, machine-type: e2-small, max-run-duration: 8h}
  - {kind: instance, name: spot, machine-type: e2-small, max-run-duration: 8h, provisioning-model: spot}
  - {kind: instance, name: asleep, machine-type: n1-standard-1}
`
	w.up(recipe).clean()
	expire := func() {
		w.MustPatch(inZone+"instances/box", `{"status":"TERMINATED","lastStartTimestamp":"`+time.Now().Add(-9*time.Hour).Format(time.RFC3339)+`"}`)
	}
	status := func(name string) string { return w.MustGet(inZone + "instances/" + name).Get("status").Str }
	expire()
	require.NoError(t, w.Preempt(inZone+"instances/spot"))
	w.MustDo("POST", inZone+"instances/asleep/suspend", "")

	// One pass of serve.
	e, stop := w.Engine, make(chan struct{})
	results := map[engine.ID]engine.Result{}
	e.Stop, e.Observe = stop, func(event engine.Event) {
		if r, ok := event.(engine.Result); ok {
			results[r.ID] = r
		} else if _, ok := event.(engine.PassEvent); ok {
			close(stop)
		}
	}
	e.Serve(t.Context(), load(t, recipe).Graph, engine.Watch{Interval: time.Hour})
	outcome{t: t, results: results}.good().is("instance/box", engine.OK, "run-limit-expired")
	assert.Equal(t, []string{"TERMINATED", "RUNNING", "RUNNING"}, []string{status("box"), status("spot"), status("asleep")})

	w.may("renew")
	assert.Equal(t, []string{"start box"}, w.up(recipe).clean().actions())

	// Between these two steps it reads as expired.
	w.may()
	expire()
	w.MustAddFault(sandbox.Fault{Match: "box/start", Status: 503, Times: 1})
	assert.Equal(t, []string{"set-scheduling box", "start box", "start box"}, w.up(strings.Replace(recipe, "8h", "4h", 1)).good().actions())
	assert.Equal(t, "RUNNING", status("box"))
}

func TestLocalSSDAndSpotScheduling(t *testing.T) {
	w := newWorld(t)
	const recipe = "  - {kind: instance, name: fast, machine-type: n1-standard-1, provisioning-model: spot, discard-local-ssd: true, " +
		"extra-args: --local-ssd=interface=NVME, may: stop-to-reconfigure, max-run-duration: %s}"
	w.up(fmt.Sprintf(recipe, "1h")).clean()
	assert.Equal(t, []string{"stop fast", "set-scheduling fast", "set-service-account fast", "start fast"},
		w.up(fmt.Sprintf(recipe, "2h, service-account: none")).clean().actions())
	assert.Equal(t, "SPOT", w.MustGet(inZone+"instances/fast").Get("scheduling.provisioningModel").Str)
}

func TestMetadataArrivesExactlyAndShowsNowhere(t *testing.T) {
	w := newWorld(t)
	const secret = "hunter2"
	file := filepath.Join(t.TempDir(), "big.txt")
	values := map[string]string{
		"commas": secret + ",b=c,d", "crlf": secret + "\r\nline\r\n", "quotes": `"` + secret + `' \n $(x) ${HOME}`, "emoji": secret + " 🐟 é\u0085\u2028\x7f\t",
		"flag": "--project=" + secret, "delimiter": "^:^" + secret, "number": "007", "truth": "no", "empty": "", "spaces": "  " + secret + " ",
	}
	for _, round := range []string{"create", "add-metadata"} {
		big := strings.Repeat(secret+round+", 🐟\r\n", 200_000/(len(secret+round)+8)+1)
		require.NoError(t, os.WriteFile(file, []byte(big), 0o600))
		inline, err := json.Marshal(values)
		require.NoError(t, err)
		escaped := strings.NewReplacer("\u0085", `\u0085`, "\x7f", `\u007f`).Replace(string(inline))
		o := w.up(fmt.Sprintf("  - {kind: instance, name: vm, machine-type: e2-small, metadata: %s, metadata-from-file: {big: %q}}", escaped, file)).clean()

		arrived := map[string]string{}
		for _, item := range w.MustGet(inZone + "instances/vm").Get("metadata.items").Array() {
			arrived[item.Get("key").Str] = item.Get("value").Str
		}
		assert.True(t, arrived["big"] == big, "the file arrives byte for byte")
		delete(arrived, "big")
		assert.Equal(t, values, arrived)

		found := o.of("instance/vm").Found
		require.Equal(t, []string{round + " vm"}, o.actions())
		assert.NotContains(t, fmt.Sprint(o.calls[0].Batch.Argv(), found.Message, found.Diffs), secret)
		assert.Contains(t, found.Steps[0].InputKeys, "big")
		for key := range values {
			values[key] += values[key]
		}
	}
	require.NoError(t, filepath.WalkDir(w.configDir(), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		assert.False(t, strings.Contains(string(data), secret), path)
		return err
	}))
}

func TestAReplacedInstanceGetsItsDiskAndGroupBack(t *testing.T) {
	w := newWorld(t)
	const recipe = `
  - {kind: disk, name: data, size: 10, lifecycle: keep}
  - {kind: instance, name: web, machine-type: e2-small, disks: data, can-ip-forward: %t, may: replace}
  - {kind: instance-group, name: web}
  - {kind: instance-group-member, group: web, instance: web}
`
	w.up(fmt.Sprintf(recipe, false)).clean()
	disk := w.MustGet(inZone + "disks/data").Get("id").Str
	w.MustPatch(inZone+"instances/web", strings.ReplaceAll(`{"disks":`+w.MustGet(inZone+"instances/web").Get("disks").Raw+`}`, `"autoDelete":false`, `"autoDelete":true`))

	o := w.up(fmt.Sprintf(recipe, true)).clean()
	assert.Equal(t, []string{"delete web", "create web", "add-instances web"}, o.actions())
	assert.Contains(t, o.calls[0].Batch.Argv(), "--keep-disks=data")
	assert.Equal(t, disk, w.MustGet(inZone+"disks/data").Get("id").Str)
	assert.Equal(t, "data", w.MustGet(inZone+"instances/web").Get("disks.1.deviceName").Str)
}

func TestInstancesAndNetworksChangeInPlace(t *testing.T) {
	w := newWorld(t)
	w.MustDo("POST", inGlobal+"networks", `{"name":"auto","autoCreateSubnetworks":true,"description":"[salmon-stack=shop]"}`)
	w.up(`
  - {kind: instance, name: web, machine-type: e2-small, provisioning-model: spot}
  - {kind: instance, name: gpu, machine-type: g2-standard-4, address: none, preemptible: true, provisioning-model: standard}
`).clean()
	id := w.MustGet(inZone + "instances/web").Get("id").Str

	o := w.up(`
  - {kind: network, name: auto, subnet-mode: custom, bgp-routing-mode: global}
  - {kind: address, name: web, network-tier: standard}
  - {kind: address, name: gpu}
  - {kind: address, name: inner, subnet: default}
  - {kind: instance, name: gpu, machine-type: g2-standard-4, address: gpu, accelerator: []}
  - kind: instance
    name: web
    machine-type: e2-small
    provisioning-model: standard
    preemptible: false
    address: web
    private-network-ip: inner
    may: replace
`).clean()
	assert.Equal(t, []string{"add-access-config"}, actionsOf(o.of("instance/gpu").Ran))
	assert.Equal(t, []string{"stop", "update", "delete-access-config", "add-access-config", "set-scheduling", "start"},
		actionsOf(o.of("instance/web").Ran))
	assert.Equal(t, `["`+id+`","RUNNING","MIGRATE",true]`,
		w.MustGet(inZone+"instances/web").Get("[id,status,scheduling.onHostMaintenance,scheduling.automaticRestart]").Raw)
	assert.Equal(t, "false", w.MustGet(inGlobal+"networks/auto").Get("autoCreateSubnetworks").Raw)
}
