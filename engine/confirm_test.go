package engine

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAYesCoversOnlyWhatWasShown(t *testing.T) {
	image, entry := Plan{Diffs: []Diff{{Key: "image"}}}, Plan{Diffs: []Diff{{Key: "env-vars.THEIRS"}}}
	preview := []Result{
		{ID: "changed", Plan: Plan{Verdict: Differs, Diffs: image.Diffs}}, {ID: "new", Plan: Plan{Verdict: Missing}},
		{ID: "busy", Plan: Plan{Verdict: Settling}}, {ID: "stray", Absent: true, Plan: Plan{Verdict: Differs}},
		{ID: "gone", Absent: true, Plan: Plan{Verdict: OK}},
	}
	veto := confirmUp(func([]Result) bool { return true }, preview)
	assert.Empty(t, veto("changed", image)+veto("new", entry)+veto("stray", Plan{}))
	for id, plan := range map[ID]Plan{"changed": entry, "busy": entry, "gone": {}, "later": {}} {
		assert.NotEmpty(t, veto(id, plan), id)
	}
	assert.NotEmpty(t, confirmUp(func([]Result) bool { return false }, preview[1:2])("new", Plan{}))
}
