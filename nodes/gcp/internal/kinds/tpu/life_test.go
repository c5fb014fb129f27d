package tpu_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
	"salmon/nodes/gcp"
	"salmon/nodes/gcp/internal/kindtest"
)

const tpus = "projects/demo-project/locations/europe-west1-b/nodes/"

func makeUnmarkedTPU(w *kindtest.World, name string) {
	w.MustDo("POST", "/tpu/v2/"+strings.TrimSuffix(tpus, "/")+"?nodeId="+name,
		`{"acceleratorType":"v2-8","runtimeVersion":"tpu-ubuntu2204-base","networkConfig":{"enableExternalIps":true}}`)
}

func TestServeRevivesTheReadySpotTPU(t *testing.T) {
	w := kindtest.NewWorld(t)
	const path = "projects/demo-project/locations/us-central1-b/nodes/shop"
	recipe := kindtest.Ready(t, "spot-tpu")
	oldIP := w.Up(recipe).Clean().Of("tpu/shop").Plan.Outputs["ip"]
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
	e.Serve(ctx, kindtest.Load(t, recipe).Graph, engine.Watch{Interval: time.Hour})
	require.Len(t, tries, 2)
	assert.Equal(t, []string{"delete", "create"}, kindtest.ActionsOf(tries[0].Ran))
	assert.Contains(t, tries[0].Plan.Reasons, engine.Reason("no-capacity"))
	assert.Equal(t, engine.Changed, tries[1].Outcome)
	assert.Equal(t, w.MustGet(path).Get("networkEndpoints.0.accessConfig.externalIp").Str, tries[1].Plan.Outputs["ips"])
	assert.NotEqual(t, oldIP, tries[1].Plan.Outputs["ip"])

	w.Unchanging(func() {
		w.Up(w.Imported("shop", "tpu", "disk")).Good().WroteNothing().Is("tpu/shop", engine.OK)
	})
}

func TestTPUInASilentZoneIsNotGone(t *testing.T) {
	w := kindtest.NewWorld(t)
	makeUnmarkedTPU(w, "train")
	require.NoError(t, w.MissTPUZones("europe-west1-b"))
	w.Unchanging(func() {
		w.Down("  - {kind: tpu, name: train}").Is("tpu/train", engine.Refused, "not-owned")
	})
}

func TestPruneSkipsADiskThatATPUNames(t *testing.T) {
	e := engine.Engine{DryRun: true, Backends: map[string]engine.Backend{"gcloud": kindtest.Replies{
		"compute disks list": `[{"selfLink":"` + kindtest.InZone +
			`disks/data","status":"READY","labels":{"salmon-stack":"shop"}}]`,
	}.OrEmpty()}}
	loaded := kindtest.Load(t, "  - {kind: tpu, name: train, data-disks: source=data}")
	left, err := gcp.Leftovers(t.Context(), e, loaded.Graph, loaded.Stack, false)
	require.NoError(t, err)
	results := e.Down(t.Context(), left)
	require.Len(t, results, 1)
	assert.Equal(t, engine.Kept, results[0].Outcome)
}
