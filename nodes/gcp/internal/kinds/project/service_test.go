package project_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kindtest"
)

func TestAPIsAreEnabledTwentyAtATime(t *testing.T) {
	var sizes []int
	e := engine.Engine{Backends: map[string]engine.Backend{"gcloud": kindtest.Replies{"services list": "[]"}},
		Observe: func(event engine.Event) {
			if step, ok := event.(engine.StepEvent); ok && step.Done {
				sizes = append(sizes, len(step.Batch.Names))
			}
		}}
	e.Up(t.Context(), kindtest.Load(t, "  - {kind: service, name: 'api${{ index }}', count: 45}").Graph)
	assert.Greater(t, slices.Max(sizes), 1)
	assert.LessOrEqual(t, slices.Max(sizes), 20)
}
