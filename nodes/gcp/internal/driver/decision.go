package driver

import (
	"slices"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kind"
)

const (
	absent = "it does not exist"
	// deleted is the memo of a down's plan, so that salmon does not search other locations for what it just deleted.
	deleted = "deleted"
	// created is the memo of a create whose kind has none of its own.
	created = "created"
)

var gone = engine.Plan{Verdict: engine.OK, Reasons: []engine.Reason{"absent"}, Message: absent, Restated: absent}

// planOf turns a decision about an existing resource into a plan.
func (s *observed) planOf(d kind.Decision) engine.Plan {
	plan := engine.Plan{Verdict: engine.OK, RecheckAt: d.RecheckAt}
	switch {
	case d.Refused():
		plan.Verdict, plan.Reasons, plan.Diffs = engine.Refused, d.Cause.Reasons(), s.diffs(d.Changes)
		if plan.Restated = describe(s.diffs(d.Cause)); d.Passing {
			plan.Verdict = engine.Settling
		}
	case len(d.Calls) > 0:
		plan.Verdict, plan.Reasons, plan.Diffs = engine.Differs, d.Changes.Reasons(), s.diffs(d.Changes)
		plan.Restated, plan.Steps, plan.Recover = describe(plan.Diffs), s.steps(d.Calls), s.steps(recovery(d))
		plan.TakesTurn, plan.Scheduled, plan.Memo = d.TakesTurn, d.Scheduled, d.Memo
	}
	plan.Message = plan.Restated
	return withNote(withNote(plan, d.Refusal), d.Note)
}

func (s *observed) fallbackOf(d kind.Decision) engine.Fallback {
	return engine.Fallback{On: d.Fallback.On, Memo: d.Fallback.Memo, Steps: s.steps(d.Fallback.Calls)}
}

// recovery gets a machine running again if a decision fails between its stop and its start.
func recovery(d kind.Decision) []kind.Call {
	at := func(verb string) int {
		return slices.IndexFunc(d.Calls, func(call kind.Call) bool { return call.Verb == verb })
	}
	if stop, start := at("stop"), at("start"); stop >= 0 && start > stop {
		return append(slices.Clone(d.Undo), d.Calls[start])
	}
	return d.Recover
}

func withNote(plan engine.Plan, note kind.Refusal) engine.Plan {
	if note.Reason != "" {
		plan.Reasons = append(plan.Reasons, note.Reason)
	}
	plan.Message = kind.Sentence(plan.Message, note.Message)
	return plan
}

func planOfState(state kind.State) engine.Plan {
	return engine.Plan{Verdict: state.Verdict, Reasons: []engine.Reason{state.Reason}, Message: state.Message}
}

func refusedPlan(r kind.Refusal) engine.Plan {
	return withNote(engine.Plan{Verdict: engine.Refused}, r)
}
