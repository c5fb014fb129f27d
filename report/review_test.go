package report_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
	"salmon/report"
)

// A follower has other steps once its input is known.
type follower struct {
	stub
	blank, filled []engine.Step
}

var ip = engine.Output{Node: "address/a", Name: "ip"}

func (f follower) Plan(s engine.Snapshot) engine.Plan {
	if _, known := s.Inputs[ip]; known {
		return engine.Plan{Verdict: engine.Differs, Steps: f.filled}
	}
	return engine.Plan{Verdict: engine.Differs, Steps: f.blank, Awaits: []engine.Output{ip}}
}

func reviewOf(t *testing.T, then engine.Plan, now engine.Proposal) string {
	t.Helper()
	file := bytes.NewBufferString("\ufeff")
	require.NoError(t, report.SavePlan(file, check, []engine.Result{{ID: now.Node.Meta().ID, Plan: then}}))
	saved, err := report.ParsePlan(file.Bytes())
	require.NoError(t, err)
	return saved.Review(now)
}

func TestReviewComparesEveryWord(t *testing.T) {
	with := func(flag string) engine.Plan { return missing("a", flag).Plan }
	document := func(text string) engine.Plan {
		plan := with("--x")
		plan.Steps[0].Input = []byte(text)
		return plan
	}
	respelled := with("--new")
	respelled.Steps[0].Formerly = &with("--old").Steps[0]
	for _, c := range []struct {
		then, now engine.Plan
		passes    bool
	}{
		{with("--tags=é\xff"), with("--tags=é\xff"), true},
		{with("--tags=a"), with("--tags=a,b"), false},
		{with("--size=1"), with("--size=1.5"), false},
		{with("--address=(known after up)"), with("--address=203.0.113.7"), true},
		{with("--address=(known after up)"), with("--tags=a"), false},
		{with("--node-version=1.33"), with("--node-version=1.33.5-gke.1"), true},
		{with("--cluster-version=1.33"), with("--cluster-version=1.33.5-gke.1"), true},
		{with("--node-version=1.3"), with("--node-version=1.33.5-gke.1"), false},
		{document("a"), document("b"), false},
		{with("--old"), respelled, true},
		{with("--other"), respelled, false},
	} {
		why := reviewOf(t, c.then, engine.Proposal{Node: stub{meta: engine.Meta{ID: "a"}}, Plan: c.now})
		assert.Equal(t, c.passes, why == "", "%s: %s", c.now.Steps[0].Flags, why)
	}
}

func TestAnOutputMayCallForAnUpdateButNoStop(t *testing.T) {
	stop := step("stop", "a")
	stop.Disruptive = true
	reviewWith := func(filled ...engine.Step) string {
		node, known := follower{stub: stub{meta: engine.Meta{ID: "a"}}, filled: filled},
			engine.Snapshot{Inputs: map[engine.Output]string{ip: "1"}}
		return reviewOf(t, node.Plan(engine.Snapshot{}),
			engine.Proposal{Node: node, Snapshot: known, Plan: node.Plan(known)})
	}
	assert.Empty(t, reviewWith(step("update", "a")))
	assert.Contains(t, reviewWith(stop, step("update", "a")), "now:   gcloud compute instances stop a")
}

func TestAStepThatOnlyWritesAMarkNeedsNoReview(t *testing.T) {
	then, mark := missing("a", "--x").Plan, step("add-labels", "a")
	now := engine.Proposal{Node: stub{meta: engine.Meta{ID: "a"}}}
	now.Plan.Steps = []engine.Step{mark, then.Steps[0]}
	assert.Contains(t, reviewOf(t, then, now), "add-labels")
	now.Plan.Steps[0].Bookkeeping = true
	assert.Empty(t, reviewOf(t, then, now))
}
