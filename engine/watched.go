package engine

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

const (
	firstBackoff = 5 * time.Second
	mostBackoff  = 5 * time.Minute
	// settlingRecheck serves a dry run, whose passes do not wait for a node to settle.
	settlingRecheck = 10 * time.Second

	// A node is fought over once the same repair has been made fightAfter times,
	// each within fightWindow intervals of when it could first have been.
	fightAfter  = 3
	fightWindow = 3
)

// watched is what Serve remembers of a node. Losing it loses nothing but patience.
type watched struct {
	last Result
	busy bool // in a pass
	owed bool // it missed a pass, and gets one when its needs are done
	// dueAt is when it gets a pass of its own; if backingOff, it gets none before.
	dueAt      time.Time
	backingOff bool
	failures   int
	// unfinished goes from a failed try to the next, as it does within a pass.
	unfinished unfinished
	// futile says that disruptive steps did not help, or had to be taken back. To repeat them would only cost.
	futile bool

	repairs    int
	repairOf   []Reason
	repairedBy time.Time // a repair before this continues the series
}

// afterReload forgets backoff and fights, since the new recipe may be their cure or their cause.
func (w *watched) afterReload() *watched {
	if w == nil {
		return &watched{}
	}
	return &watched{last: w.last, busy: w.busy}
}

func (w *watched) isDue(now time.Time, fullPass bool) bool {
	if !w.dueAt.IsZero() && !now.Before(w.dueAt) {
		return true
	}
	return fullPass && (!w.backingOff || w.dueAt.IsZero())
}

// note remembers a result and completes it. It reports whether dependents should care.
func (w *watched) note(r Result, now time.Time, interval time.Duration, dry bool) (_ Result, moved bool) {
	w.backingOff, w.dueAt = false, time.Time{}
	if r.Plan.RecheckAt.After(now) {
		w.dueAt = r.Plan.RecheckAt
	}
	wrote := len(r.Ran) > 0
	if r.Outcome != Blocked {
		w.unfinished = r.unfinished
	}
	w.futile = w.futile && r.Plan.Verdict != OK && r.Plan.Verdict != Missing ||
		slices.Contains(r.Plan.Reasons, recovered) ||
		slices.Contains(r.Plan.Reasons, notConverged) && r.Plan.disruptive() && r.Plan.Verdict == Differs
	failing := r.Plan.Verdict == Unknown && r.Outcome != Blocked || r.Outcome == Failed && (r.Plan.Verdict != Refused || len(r.Plan.Steps) > 0 || wrote && r.Found.Verdict != Refused)
	switch {
	case failing:
		w.failures++
		w.backOff(&r, now.Add(doubled(w.failures, firstBackoff, mostBackoff)))
	case r.Outcome == Changed:
		w.failures = 0
		w.noteRepair(&r, now, interval)
	case r.Plan.Verdict == Settling && dry:
		w.failures, w.dueAt = 0, now.Add(settlingRecheck)
	default:
		w.failures = 0
	}
	same := w.last.ID != "" && sameStanding(w.last, r)
	r.Repeat = same && !wrote
	moved = w.last.ID != "" && (!same || wrote)
	w.last = Result{ID: r.ID, Plan: r.Plan, Outcome: r.Outcome}
	return r, moved
}

func (w *watched) backOff(r *Result, until time.Time) {
	w.backingOff, w.dueAt, r.RetryAt = true, until, until
}

// noteRepair backs off from a node that something else keeps changing back.
func (w *watched) noteRepair(r *Result, now time.Time, interval time.Duration) {
	if now.After(w.repairedBy) || !slices.Equal(w.repairOf, r.Found.Reasons) {
		w.repairs = 0
	}
	w.repairs++
	next := now.Add(interval)
	if w.repairs >= fightAfter {
		next = now.Add(doubled(w.repairs-fightAfter+1, max(2*interval, firstBackoff), max(2*interval, mostBackoff)))
		w.backOff(r, next)
		r.Plan = r.Plan.because(foughtOver)
		r.Plan.Message = joinClauses(r.Plan.Message, fmt.Sprintf(
			"fought over: the same repair was made %d times in a row; find what changes it back, or stop declaring that key", w.repairs))
	}
	w.repairOf, w.repairedBy = r.Found.Reasons, next.Add(fightWindow*interval)
}

// sameStanding leaves the message out, since that may hold a time or an operation's name.
func sameStanding(before, now Result) bool {
	reasons := slices.DeleteFunc(slices.Clone(before.Plan.Reasons), func(r Reason) bool { return r == foughtOver })
	return before.Plan.Verdict == now.Plan.Verdict && (before.Outcome == Blocked) == (now.Outcome == Blocked) &&
		slices.Equal(reasons, now.Plan.Reasons) && slices.Equal(before.Plan.Diffs, now.Plan.Diffs) &&
		maps.Equal(before.Plan.Outputs, now.Plan.Outputs)
}
