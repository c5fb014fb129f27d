package gcp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
	"salmon/internal/sandbox"
	"salmon/nodes/gcp"
	"salmon/nodes/gcp/gcloud"
	"salmon/nodes/gcp/internal/kindtest"
)

var threeZones = []string{"europe-west1-b", "europe-west1-c", "us-central1-a"}

const multiZone = "  - {kind: instance, name: 'gpu-${{ index }}', count: 2, machine-type: e2-small, " +
	"zones: [europe-west1-b, europe-west1-c, us-central1-a]}\n"

// A zonalCloud is a memoryCloud in which a name may be in several zones, and zones run out of machines.
type zonalCloud struct {
	memoryCloud
	stockouts float64
	// hiddenUntil is when lists begin to show a resource.
	hiddenUntil map[string]time.Time
}

func (c *zonalCloud) Read(ctx context.Context, q engine.Query) engine.Listing {
	err := c.pause(ctx)
	defer c.mu.Unlock()
	if err == nil && c.strikes() {
		err = c.someError()
	}
	items := map[string]string{}
	for path, r := range c.resources {
		if text, _ := json.Marshal(r); q.Argv[2] == "instances" && !time.Now().Before(c.hiddenUntil[path]) {
			items[path] = string(text)
		}
	}
	return engine.Listing{Items: items, Err: err}
}

func (c *zonalCloud) Run(ctx context.Context, b engine.Batch) error {
	err := c.pause(ctx)
	defer c.mu.Unlock()
	if err != nil && !c.strikes() {
		return err
	}
	flags := b.Step.Flags
	zone := flags[slices.IndexFunc(flags, func(flag string) bool { return strings.HasPrefix(flag, "--zone=") })]
	for _, name := range b.Names {
		path := "projects/demo-project/zones/" + zone[len("--zone="):] + "/instances/" + name
		switch _, exists := c.resources[path]; {
		case b.Step.Action == "delete":
			delete(c.resources, path)
		case exists && c.strikes(): // it has taken the last of the quota itself
			err = &engine.Failure{Reason: gcloud.QuotaExceeded, Message: "no quota"}
		case exists:
			err = &engine.Failure{Class: engine.Raced, Message: "it exists"}
		case c.random.Float64() < c.stockouts:
			err = &engine.Failure{Reason: gcloud.NoCapacity, Message: "no room"}
		default:
			c.resources[path] = resource{SelfLink: path, Status: "RUNNING", MachineType: "e2-small",
				Labels: map[string]string{"salmon-stack": "shop"}}
			if c.strikes() {
				c.hiddenUntil[path] = time.Now().Add(time.Duration(c.random.IntN(20)) * time.Second)
			}
			if c.strikes() {
				err = c.someError()
			}
		}
	}
	return err
}

func TestNoFaultLeavesTwoMachines(t *testing.T) {
	g := kindtest.Load(t, multiZone).Graph
	for seed := range uint64(300) {
		synctest.Test(t, func(t *testing.T) {
			c := &zonalCloud{stockouts: 0.6, hiddenUntil: map[string]time.Time{}}
			c.resources, c.random, c.faults = map[string]resource{}, rand.New(rand.NewPCG(seed, 0)), 0.25
			e := engine.Engine{Backends: map[string]engine.Backend{"gcloud": c}}
			for range 3 {
				limit := time.Duration(1+c.random.IntN(90)) * time.Second
				killed, cancel := context.WithTimeout(t.Context(), limit)
				hasty := e
				hasty.Timeout, hasty.Outlasts = time.Duration(1+c.random.IntN(120))*time.Second,
					[]engine.Reason{gcloud.NoCapacity}
				hasty.Up(killed, g)
				cancel()
				time.Sleep(20 * time.Second) // no run can know of a create that no list shows yet
			}
			c.faults, c.stockouts = 0, 0
			for _, r := range e.Up(t.Context(), g) {
				require.True(t, r.Good(), "seed %d: %s", seed, r.Plan.Message)
			}
			require.Len(t, c.resources, 2, "seed %d: %v", seed, slices.Collect(maps.Keys(c.resources)))
		})
	}
}

func TestAMachineInTwoZones(t *testing.T) {
	var items []string
	for _, zone := range threeZones[1:] {
		items = append(items, fmt.Sprintf(`{"selfLink":"projects/demo-project/zones/%s/instances/gpu-2",
			"status":"RUNNING","machineType":"e2-small","labels":{"salmon-stack":"shop"}}`, zone))
	}
	replies := kindtest.Replies{"compute instances list": "[" + strings.Join(items, ",") + "]"}.OrEmpty()
	kindtest.RequirePlan(t, replies.Plan(t, multiZone, engine.Snapshot{}), engine.Refused, "in-several-zones", "",
		"europe-west1-c and us-central1-a")
	kindtest.RequirePlan(t, replies.Plan(t, multiZone, engine.Snapshot{Goal: engine.Down}), engine.Differs, "exists",
		"delete delete", "--zone=europe-west1-c|--zone=us-central1-a")
}

func TestWhatDoesNotGoWithZones(t *testing.T) {
	const vm = "  - {kind: instance, name: a, machine-type: e2-small, zones: [europe-west1-b, us-central1-a]"
	for recipe, want := range map[string]string{
		vm + ", zone: europe-west1-b}": "zones and zone exclude each other",
		vm + ", disks: [data]}":        "disks/data ties it to one zone",
		vm + ", subnet: eu}":           "subnetworks/eu is of no use in us-central1-a",
		vm + "}\n  - {kind: instance-group-member, group: g, instance: a}": "that has several zones",
		vm + "}\n  - {kind: instance, name: a, machine-type: e2-small, zone: us-central1-a}": "give either another " +
			"name",
		"  - {kind: tpu, name: a, zones: []}":                             "zones: it names none",
		"  - {kind: tpu, name: a, zones: 'us-central1-a, US-central1-a'}": "is there twice",
	} {
		_, err := kindtest.TryLoad(recipe)
		if assert.ErrorContains(t, err, want) {
			assert.NotContains(t, err.Error(), "\n")
		}
	}
}

func TestATPUMovesToAZoneWithRoom(t *testing.T) {
	w := kindtest.NewWorld(t)
	const recipe = "  - {kind: tpu, name: train, spot: true, may: revive, zones: [us-central1-b, us-central1-c]}"
	stockout := func(zone string) {
		w.MustAddFault(sandbox.Fault{Match: "^POST /tpu/.*/" + zone + `/nodes\?`, Operation: "stockout", Times: 1})
	}
	stockout("us-central1-b")
	up := w.Up(recipe).Good()
	assert.Equal(t, "us-central1-c", up.Of("tpu/train").Plan.Outputs["zone"])
	assert.ErrorContains(t, up.Calls[0].Err, "us-central1-b is out of such machines for now; wait for room")

	require.NoError(t, w.PreemptTPU("projects/demo-project/locations/us-central1-c/nodes/train"))
	stockout("us-central1-c")
	up = w.Up(recipe).Good()
	assert.Equal(t, []string{"delete train", "create train", "create train"}, up.Actions())
	assert.Equal(t, "us-central1-b", up.Of("tpu/train").Plan.Outputs["zone"])
}

func TestPruneLeavesAMachineInALaterZone(t *testing.T) {
	e := engine.Engine{DryRun: true, Backends: map[string]engine.Backend{"gcloud": kindtest.Replies{
		"compute instances list": `[{"selfLink":"projects/demo-project/zones/us-central1-a/instances/gpu-1",
			"status":"RUNNING","machineType":"e2-small","labels":{"salmon-stack":"shop"}}]`,
	}.OrEmpty()}}
	loaded := kindtest.Load(t, multiZone)
	left, err := gcp.Leftovers(t.Context(), e, loaded.Graph, loaded.Stack, true)
	require.NoError(t, err)
	assert.Empty(t, left.Nodes())
	first := e.Check(t.Context(), loaded.Graph)[0]
	assert.Equal(t, engine.OK, first.Plan.Verdict)
	assert.Empty(t, first.Plan.Strays)
}
