package tpu_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kindtest"
)

// A tpuCase plans the TPU of a recipe against the captured one.
type tpuCase struct {
	name, recipe string
	edits        kindtest.Edits
	goal         engine.Goal

	verdict engine.Verdict
	says    string
	steps   []string
}

func (c tpuCase) run(t *testing.T) {
	t.Run(c.name, func(t *testing.T) {
		plan := kindtest.Replies{
			"compute tpus tpu-vm list":      kindtest.Edited(t, kindtest.Captured(t, "tpu"), c.edits),
			"compute networks subnets list": `[{"selfLink":"` + kindtest.InRegion + `subnetworks/default"}]`,
			"compute tpus tpu-vm describe":  "ERROR: NOT_FOUND: no such node",
			"compute disks list":            "[]",
		}.Plan(t, c.recipe, engine.Snapshot{Goal: c.goal})
		assert.Equal(t, c.verdict.String(), plan.Verdict.String(), plan.Message)
		assert.Contains(t, plan.Message, c.says)
		assert.Equal(t, c.steps, kindtest.CommandLines(plan.Steps))
	})
}

func TestTPUPlans(t *testing.T) {
	train := func(keys string) string { return "  - {kind: tpu, name: train, spot: true, " + keys + "}" }
	const create = "tpu-vm create train --labels=salmon-stack=shop --version=tpu-ubuntu2204-base " +
		"--accelerator-type=v2-8 --spot"
	preempted := kindtest.Edits{"0.state": "PREEMPTED"}
	for _, c := range []tpuCase{
		{name: "revive leaves a healthy one",
			recipe: train("may: [revive], type: V2, topology: 2X2, service-account: default"), verdict: engine.OK},
		{name: "and a stopped one", recipe: train("may: [revive]"), edits: kindtest.Edits{"0.state": "STOPPED"},
			verdict: engine.Differs, steps: []string{"tpu-vm start train"}},
		{name: "and an unhealthy one", recipe: train("may: [revive]"), edits: kindtest.Edits{"0.health": "TIMEOUT"},
			verdict: engine.OK, says: "its health is TIMEOUT"},
		{name: "and does not permit a replacement", recipe: train("may: [revive], accelerator-type: v3-8"), verdict: engine.Refused,
			says: "is v2-8, declared v3-8"},
		{name: "preempted", recipe: train("may: [replace]"), edits: preempted, verdict: engine.Refused,
			says: "may: [revive]"},
		{name: "revived", recipe: train("may: [revive]"), edits: kindtest.Edits{"0.state": "TERMINATED"},
			verdict: engine.Differs, steps: []string{"tpu-vm delete train", create}},
		{name: "not another stack's", recipe: train("may: [revive]"),
			edits: kindtest.Edits{"0.state": "PREEMPTED", "0.labels.salmon-stack": "other"}, verdict: engine.Refused},
		{name: "not without its disk", recipe: train("may: [revive], data-disk: source=lost"), edits: preempted,
			verdict: engine.Refused, says: "disks/lost does not exist"},
		{name: "down deletes a preempted one", recipe: train(""), goal: engine.Down, edits: preempted,
			verdict: engine.Differs, steps: []string{"tpu-vm delete train"}},
		{name: "any power", recipe: train("power: any"), edits: kindtest.Edits{"0.state": "STOPPED"},
			verdict: engine.OK},
		{name: "repairing", recipe: train("tags: [a]"), edits: kindtest.Edits{"0.state": "REPAIRING"},
			verdict: engine.Settling},
		{name: "a new state", recipe: train(""), edits: kindtest.Edits{"0.state": "DREAMING"}, verdict: engine.Unknown},
		{name: "live metadata stays hidden", recipe: train("metadata: {token: other}, tags: [a]"), verdict: engine.Differs,
			says:  "metadata.token is (another value), declared other",
			steps: []string{"tpu-vm update train --flags-file=- --add-tags=a"}},
		{name: "internal IPs need Google access", recipe: train("internal-ips: true"), verdict: engine.Refused,
			says: "subnetworks/default lacks"},
		{name: "a placeholder row is not a TPU", recipe: train(""), edits: kindtest.Edits{"0.name": tpus + "-"},
			verdict: engine.Missing, steps: []string{create}},
	} {
		c.run(t)
	}
}

func TestRecordedTPUs(t *testing.T) {
	for _, c := range []kindtest.RecordedCase{
		{File: "v5p-8-ready", Verdict: engine.OK, Keys: "accelerator-type: v5p-8, version: tpu-vm-cos-stable, " +
			"internal-ips: false, spot: false, subnetwork: default"},
		{File: "v5p-8-ready-no-health", Verdict: engine.OK,
			Keys: "type: v5p, topology: 2x2x1, service-account: default, shielded-secure-boot: false, network: " +
				"default"},
	} {
		r := kindtest.Replies{"compute tpus tpu-vm list": "[" + kindtest.Recorded(t, "tpu/"+c.File).Raw + "]"}
		plan := c.Judge(t, r, "kind: tpu, name: test-abc123, zone: us-central1-a", "tpu")
		assert.Equal(t,
			map[string]string{"ip": "203.0.113.10", "ips": "203.0.113.10", "internal-ip": "10.20.30.40",
				"internal-ips": "10.20.30.40"}, plan.Outputs)
		assert.Empty(t, plan.Reasons)
	}
}

func TestTPULoadErrors(t *testing.T) {
	tpu := func(keys string) string { return "  - {kind: tpu, name: train, " + keys + "}" }
	for recipe, says := range map[string]string{
		tpu("can-ip-forward: true"): "no flag for IP forwarding",
		tpu("type: v4"):             "add topology",
		tpu("type: v4, topology: 2x2x2, accelerator-type: v2-8"): "exclude each other",
		tpu("range: 10.0.0.0/24"):                                "takes a /29",
		tpu("data-disks: source=zones/us-east1-b/disks/d"):       "not in the TPU's zone",
	} {
		_, err := kindtest.TryLoad(recipe)
		assert.ErrorContains(t, err, says, recipe)
	}
}

func TestTPUChangesInPlace(t *testing.T) {
	const auth = "https://www.googleapis.com/auth/"
	train := func(keys string) string { return "  - {kind: tpu, name: train, " + keys + "}" }
	const numbered = "projects/123456/zones/europe-west1-b/disks/data"
	withDisk := kindtest.Edits{"0.dataDisks": []kindtest.Edits{{"sourceDisk": numbered, "mode": "READ_WRITE"}}}
	for _, c := range []tpuCase{
		{name: "GCP adds pubsub", recipe: train("scopes: cloud-platform, may: replace"), verdict: engine.OK,
			edits: kindtest.Edits{"0.serviceAccount.scope": []string{auth + "cloud-platform", auth + "pubsub"}}},
		{name: "a bare network", recipe: train("network: default"),
			edits: kindtest.Edits{"0.networkConfig.network": "default"}, verdict: engine.OK},
		{name: "a disk is attached", recipe: "  - {kind: disk, name: data}\n" + train("data-disks: source=data"),
			verdict: engine.Differs,
			steps: []string{"alpha tpu-vm attach-disk train --disk=" + kindtest.InZone +
				"disks/data --mode=read-write"}},
		{name: "a disk by number", recipe: train("data-disks: source=data"), edits: withDisk, verdict: engine.OK},
		{name: "none is detached unasked", recipe: train("data-disks: []"), edits: withDisk, verdict: engine.Refused,
			says: "stop-to-reconfigure"},
		{name: "detached by its own link", recipe: train("data-disks: [], may: replace"), edits: withDisk,
			verdict: engine.Differs,
			steps:   []string{"alpha tpu-vm detach-disk train --disk=" + numbered}},
	} {
		c.run(t)
	}
}

func TestASliceIsNeverAskedToStop(t *testing.T) {
	r := kindtest.Replies{"compute tpus tpu-vm describe": "ERROR: NOT_FOUND: no such node"}.OrEmpty()
	for hardware, isSlice := range map[string]bool{
		"description: usual": false, "accelerator-type: v5litepod-8": false, "accelerator-type: v2-32": true,
		"type: v4, topology: 2x2x1": false, "type: v4, topology: 2x2x2": true,
		"type: v6e, topology: 2x4": false, "type: v6e, topology: 4x4": true,
	} {
		for power, stops := range map[string]bool{
			"power: stopped": true, "running-hours: 00:00-12:00 UTC": true, "power: any": false,
		} {
			plan := r.Plan(t, "  - {kind: tpu, name: train, "+hardware+", "+power+"}", engine.Snapshot{})
			assert.Equal(t, isSlice && stops, plan.Verdict == engine.Refused,
				"%s, %s: %s", hardware, power, plan.Message)
		}
	}
	tpuCase{name: "that exists", recipe: "  - {kind: tpu, name: train, power: stopped}",
		edits:   kindtest.Edits{"0.networkEndpoints": []struct{}{{}, {}}},
		verdict: engine.Refused, says: "several workers: remove power"}.run(t)
}

func TestAReservationIsReadFromEitherTrack(t *testing.T) {
	const recipe = "  - {kind: queued-resource, name: train, reserved: true}"
	for _, c := range []struct {
		listed, described string
		verdict           engine.Verdict
	}{
		{`,"reservationName":"r"`, "ERROR: alpha is not installed", engine.OK},
		{"", `{"guaranteed":{"reserved":true}}`, engine.OK},
		{"", "null", engine.Refused},
		{"", "ERROR: alpha is not installed", engine.Unknown},
	} {
		plan := kindtest.Replies{
			"compute tpus queued-resources list": `[{"state":{"state":"ACCEPTED"},
				"name":"projects/demo-project/locations/europe-west1-b/queuedResources/train",
				"tpu":{"nodeSpec":[{"nodeId":"train",
				"node":{"labels":{"salmon-queue-stack":"shop"}}}]}` + c.listed + `}]`,
			"alpha compute tpus queued-resources describe": c.described,
		}.Plan(t, recipe, engine.Snapshot{})
		assert.Equal(t, c.verdict, plan.Verdict, plan.Message)
	}
}
