package project_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kindtest"
)

func TestMetadataFromAnOutputOverwritesNobodyElses(t *testing.T) {
	replies := kindtest.Replies{
		"compute project-info describe": `{"commonInstanceMetadata":{"items":[{"key":"proxy","value":"hunter1"}]}}`,
	}
	plan := replies.Plan(t, `  - {kind: address, name: web}
  - {kind: project-metadata, metadata: {proxy: "${{ address/web.ip }}"}}`,
		engine.Snapshot{Inputs: map[engine.Output]string{{Node: "address/web", Name: "ip"}: "203.0.113.7"}})
	kindtest.RequirePlan(t, plan, engine.Refused, "not-owned metadata-differs", "", "adopt")
}

func TestMetadataThatIsRemovedIsNoLongerTheStacks(t *testing.T) {
	replies := kindtest.Replies{"compute project-info describe": `{"commonInstanceMetadata":{"items":[
		{"key":"old","value":"a"},{"key":"mine","value":"b"},{"key":"salmon-stack-shop","value":"lost mine old"}]}}`}
	plan := replies.Plan(t, "  - {kind: project-metadata, metadata: {old: null}}", engine.Snapshot{})
	kindtest.RequirePlan(t, plan, engine.Differs, "metadata-differs", "remove-metadata add-metadata", "--keys=old")
	assert.Equal(t, []string{"mine"}, plan.Steps[1].Secrets)
}
