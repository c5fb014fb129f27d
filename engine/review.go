package engine

import (
	"cmp"
	"fmt"
	"slices"
)

const unreviewed Reason = "unreviewed"

// A Proposal is a plan whose steps are about to run, and what it was made from.
type Proposal struct {
	Node     Node
	Snapshot Snapshot
	Plan     Plan
}

// refusal is what the engine's Review says against a plan, if anything.
func (t *task) refusal(plan Plan) string {
	if t.Review == nil || t.goal != Up && !t.afterUp || len(plan.Steps) == 0 && len(plan.Pending) == 0 {
		return ""
	}
	return t.Review(Proposal{Node: t.vertex.node, Snapshot: t.observed.Snapshot, Plan: plan})
}

// vetoUnreviewed takes the results of a dry walk. If any is unknown or unreviewed, it returns a veto of every write.
func vetoUnreviewed(preview []Result) func(ID, Plan) string {
	var first string
	own := map[ID]string{}
	for _, r := range preview {
		switch {
		case r.Plan.Verdict == Unknown && first == "":
			first = fmt.Sprintf("nothing is changed, since the steps of %s are not known", r.ID)
		case slices.Contains(r.Plan.Reasons, unreviewed):
			if own[r.ID] = r.Plan.Message; first == "" {
				first = fmt.Sprintf("nothing is changed, since %s has a step that was not reviewed", r.ID)
			}
		}
	}
	if first == "" {
		return nil
	}
	return func(id ID, _ Plan) string { return cmp.Or(own[id], first) }
}

// reviewDry notes in the plan of a dry walk what Review says against it.
func (t *task) reviewDry() {
	if why := t.refusal(t.observed.plan); why != "" {
		plan := t.observed.plan.because(unreviewed)
		plan.Message, plan.Restated = why, ""
		t.observed.plan = plan
	}
}
