package engine

import (
	"time"
)

const outsideWindow Reason = "outside-window"

// A Window says when a disruption may begin on the way up.
type Window interface {
	// Closed returns nothing while it is open. Otherwise it says so for people, and when it opens.
	Closed(now time.Time) (why string, opens time.Time)
}

// closedWindow is Closed for the task's plan. A change that has already stopped the node must be finished.
func (t *task) closedWindow(now time.Time) (why string, opens time.Time) {
	plan := t.observed.plan
	if t.vertex.Window == nil || t.goal != Up || plan.Verdict != Differs || plan.Scheduled ||
		!plan.disruptive() || t.phase.outOfService() {
		return "", opens
	}
	return t.vertex.Window.Closed(now)
}

// keepToWindow refuses a plan that would disrupt the node while its window is closed.
func (t *task) keepToWindow() {
	why, opens := t.closedWindow(t.observed.Now)
	if why == "" {
		return
	}
	plan := t.observed.plan.because(outsideWindow)
	plan.Verdict, plan.Message, plan.RecheckAt = Refused, joinClauses(plan.Message, why), opens
	plan.Steps, plan.TakesTurn = plan.Safeguards, false
	t.observed.plan = plan
}
