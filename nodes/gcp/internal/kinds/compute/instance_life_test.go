package compute_test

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
	"salmon/nodes/gcp/internal/kindtest"
)

func TestCopiesAreResizedOneAtATime(t *testing.T) {
	w := kindtest.NewWorld(t)
	web := func(size string) string {
		return "  - {kind: instance, name: 'web-${{ index }}', count: 2, machine-type: " + size + ", labels: {size: " +
			size + "}}"
	}
	w.Up(web("e2-small")).Clean()
	w.Unchanging(func() {
		w.Check(web("e2-medium")).All(engine.Refused).Is("instance/web-1", engine.Refused, "machine-type-differs")
		w.Up(web("e2-medium")).All(engine.Refused).WroteNothing()
	})

	w.May("stop-to-resize")
	actions := strings.Join(
		w.Up(strings.Replace(web("e2-medium"), "size: e2-medium", "size: e2-small", 1)).Clean().Actions(), ", ")
	const one = "stop web-%[1]d, set-machine-type web-%[1]d, start web-%[1]d"
	assert.Contains(t,
		[]string{fmt.Sprintf(one, 1) + ", " + fmt.Sprintf(one, 2), fmt.Sprintf(one, 2) + ", " + fmt.Sprintf(one, 1)},
		actions)
}

func TestRunLimits(t *testing.T) {
	w := kindtest.NewWorld(t)
	const recipe = `
  - {kind: instance, name: box, machine-type: e2-small, max-run-duration: 8h}
  - {kind: instance, name: spot, machine-type: e2-small, max-run-duration: 8h, provisioning-model: spot}
  - {kind: instance, name: asleep, machine-type: n1-standard-1}
`
	w.Up(recipe).Clean()
	expire := func() {
		w.MustPatch(kindtest.InZone+"instances/box",
			`{"status":"TERMINATED","lastStartTimestamp":"`+time.Now().Add(-9*time.Hour).Format(time.RFC3339)+`"}`)
	}
	status := func(name string) string { return w.MustGet(kindtest.InZone + "instances/" + name).Get("status").Str }
	expire()
	require.NoError(t, w.Preempt(kindtest.InZone+"instances/spot"))
	w.MustDo("POST", kindtest.InZone+"instances/asleep/suspend", "")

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
	e.Serve(t.Context(), kindtest.Load(t, recipe).Graph, engine.Watch{Interval: time.Hour})
	for id, r := range results {
		assert.True(t, r.Good(), id)
	}
	assert.Contains(t, results["instance/box"].Plan.Reasons, engine.Reason("run-limit-expired"))
	assert.Equal(t, []string{"TERMINATED", "RUNNING", "RUNNING"},
		[]string{status("box"), status("spot"), status("asleep")})

	w.May("renew")
	assert.Equal(t, []string{"start box"}, w.Up(recipe).Clean().Actions())

	// Between these two steps it reads as expired.
	w.May()
	expire()
	w.MustAddFault(sandbox.Fault{Match: "box/start", Status: 503, Times: 1})
	assert.Equal(t, []string{"add-labels box", "set-scheduling box", "start box", "start box", "remove-labels box"},
		w.Up(strings.Replace(recipe, "8h", "4h", 1)).Good().Actions())
	assert.Equal(t, "RUNNING", status("box"))
}

func TestLocalSSDAndSpotScheduling(t *testing.T) {
	w := kindtest.NewWorld(t)
	const recipe = "  - {kind: instance, name: fast, machine-type: n1-standard-1, provisioning-model: spot, " +
		"discard-local-ssd: true, " +
		"extra-args: --local-ssd=interface=NVME, may: stop-to-reconfigure, max-run-duration: %s}"
	w.Up(fmt.Sprintf(recipe, "1h")).Clean()
	assert.Equal(t, []string{
		"add-labels fast", "stop fast", "set-scheduling fast", "set-service-account fast", "start fast",
		"remove-labels fast",
	},
		w.Up(fmt.Sprintf(recipe, "2h, service-account: none")).Clean().Actions())
	assert.Equal(t, "SPOT", w.MustGet(kindtest.InZone+"instances/fast").Get("scheduling.provisioningModel").Str)
}

func TestMetadataArrivesExactlyAndOutsideArgv(t *testing.T) {
	w := kindtest.NewWorld(t)
	const secret = "hunter2"
	file := filepath.Join(t.TempDir(), "big.txt")
	values := map[string]string{
		"commas": secret + ",b=c,d", "crlf": secret + "\r\nline\r\n", "quotes": `"` + secret + `' \n $(x) ${HOME}`,
		"emoji": secret + " 🐟 é\u0085\u2028\x7f\t",
		"flag":  "--project=" + secret, "delimiter": "^:^" + secret, "number": "007", "truth": "no", "empty": "",
		"spaces": "  " + secret + " ",
	}
	for _, round := range []string{"create", "add-metadata"} {
		big := strings.Repeat(secret+round+", 🐟\r\n", 200_000/(len(secret+round)+8)+1)
		require.NoError(t, os.WriteFile(file, []byte(big), 0o600))
		inline, err := json.Marshal(values)
		require.NoError(t, err)
		escaped := strings.NewReplacer("\u0085", `\u0085`, "\x7f", `\u007f`).Replace(string(inline))
		o := w.Up(fmt.Sprintf(
			"  - {kind: instance, name: vm, machine-type: e2-small, metadata: %s, metadata-from-file: {big: %q}}",
			escaped, file)).Clean()

		arrived := map[string]string{}
		for _, item := range w.MustGet(kindtest.InZone + "instances/vm").Get("metadata.items").Array() {
			arrived[item.Get("key").Str] = item.Get("value").Str
		}
		assert.True(t, arrived["big"] == big, "the file arrives byte for byte")
		delete(arrived, "big")
		assert.Equal(t, values, arrived)

		found := o.Of("instance/vm").Found
		require.Equal(t, []string{round + " vm"}, o.Actions())
		assert.NotContains(t, fmt.Sprint(o.Calls[0].Batch.Argv()), secret)
		assert.NotContains(t, fmt.Sprint(found.Message, found.Diffs), secret+round, "a file's text is not shown")
		assert.Contains(t, found.Steps[0].InputKeys, "big")
		for key := range values {
			values[key] += values[key]
		}
	}
	require.NoError(t,
		filepath.WalkDir(w.Env("CLOUDSDK_CONFIG"), func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			data, err := os.ReadFile(path)
			assert.False(t, strings.Contains(string(data), secret), path)
			return err
		}))
}

func TestAReplacedInstanceGetsItsDiskAndGroupBack(t *testing.T) {
	w := kindtest.NewWorld(t)
	const recipe = `
  - {kind: disk, name: data, size: 10, lifecycle: keep}
  - {kind: instance, name: web, machine-type: e2-small, disks: data, can-ip-forward: %t, may: replace}
  - {kind: instance-group, name: web}
  - {kind: instance-group-member, group: web, instance: web}
`
	w.Up(fmt.Sprintf(recipe, false)).Clean()
	disk := w.MustGet(kindtest.InZone + "disks/data").Get("id").Str
	w.MustPatch(kindtest.InZone+"instances/web",
		strings.ReplaceAll(`{"disks":`+w.MustGet(kindtest.InZone+"instances/web").Get("disks").Raw+`}`,
			`"autoDelete":false`, `"autoDelete":true`))

	o := w.Up(fmt.Sprintf(recipe, true)).Clean()
	assert.Equal(t, []string{"delete web", "create web", "add-instances web"}, o.Actions())
	assert.Contains(t, o.Calls[0].Batch.Argv(), "--keep-disks=data")
	assert.Equal(t, disk, w.MustGet(kindtest.InZone+"disks/data").Get("id").Str)
	assert.Equal(t, "data", w.MustGet(kindtest.InZone+"instances/web").Get("disks.1.deviceName").Str)
}

func TestInstancesAndNetworksChangeInPlace(t *testing.T) {
	w := kindtest.NewWorld(t)
	w.MustDo("POST", kindtest.InGlobal+"networks",
		`{"name":"auto","autoCreateSubnetworks":true,"description":"[salmon-stack=shop]"}`)
	w.Up(`
  - {kind: instance, name: web, machine-type: e2-small, provisioning-model: spot}
  - {kind: instance, name: gpu, machine-type: g2-standard-4, address: none, preemptible: true, provisioning-model: standard}
`).Clean()
	id := w.MustGet(kindtest.InZone + "instances/web").Get("id").Str

	o := w.Up(`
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
`).Clean()
	assert.Equal(t, []string{"add-access-config"}, kindtest.ActionsOf(o.Of("instance/gpu").Ran))
	assert.Equal(t, []string{"stop", "update", "delete-access-config", "add-access-config", "set-scheduling", "start"},
		kindtest.ActionsOf(o.Of("instance/web").Ran))
	assert.Equal(t, `["`+id+`","RUNNING","MIGRATE",true]`,
		w.MustGet(kindtest.InZone+"instances/web").Get(
			"[id,status,scheduling.onHostMaintenance,scheduling.automaticRestart]").Raw)
	assert.Equal(t, "false", w.MustGet(kindtest.InGlobal+"networks/auto").Get("autoCreateSubnetworks").Raw)
}

func TestAFlexStartJobIsCreatedByUpAndNotByServe(t *testing.T) {
	w := kindtest.NewWorld(t)
	const recipe = `  - {kind: instance, name: job, machine-type: n1-standard-1, provisioning-model: FLEX_START, max-run-duration: 1h,
     instance-termination-action: DELETE, reservation-affinity: none}`
	e, stop := w.Engine, make(chan struct{})
	var served engine.Plan
	e.Stop, e.Observe = stop, func(event engine.Event) {
		if r, ok := event.(engine.Result); ok {
			served = r.Plan
		} else if _, ok := event.(engine.PassEvent); ok {
			close(stop)
		}
	}
	e.Serve(t.Context(), kindtest.Load(t, recipe).Graph, engine.Watch{Interval: time.Hour})
	kindtest.RequirePlan(t, served, engine.Refused, "self-deleting", "", "run salmon up")
	assert.Empty(t, w.Writes())

	w.Up(recipe).Clean()
	assert.Equal(t, `["FLEX_START","DELETE","TERMINATE"]`,
		w.MustGet(kindtest.InZone+"instances/job").Get(
			"scheduling.[provisioningModel,instanceTerminationAction,onHostMaintenance]").Raw)
}
