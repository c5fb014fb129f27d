package engine

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

const (
	firstBackoff = 5 * time.Second
	maxBackoff   = 5 * time.Minute
	// settlingRecheck serves a dry run, whose passes do not wait for a node to settle.
	settlingRecheck = 10 * time.Second

	// A node is fought over once the same repair has been made fightAfter times,
	// each within fightWindow intervals of when it could first have been.
	fightAfter  = 3
	fightWindow = 3
)

// A watchPhase says when a node gets its next pass.
type watchPhase int

const (
	resting    watchPhase = iota // with all the others, or at dueAt
	backingOff                   // at dueAt, and not before
	owed                         // it missed one, and gets it when its needs are done
	inPass                       // not before this one has ended
)

// watched is what Serve remembers of a node. Losing it only resets the backoff.
type watched struct {
	last     Result
	phase    watchPhase
	dueAt    time.Time
	failures int
	// unfinished goes from a failed try to the next, as it does within a pass.
	unfinished unfinished
	// futile says that disruptive steps did not help, or were undone. Repeating them would only cause downtime.
	futile  bool
	repairs repairSeries
}

// afterReload forgets backoffs and repeated repairs, since the new recipe may have fixed or caused them.
func (w *watched) afterReload() *watched {
	next := &watched{}
	if w != nil {
		if next.last = w.last; w.phase == inPass {
			next.phase = inPass
		}
	}
	return next
}

func (w *watched) enter(phase watchPhase, dueAt time.Time) { w.phase, w.dueAt = phase, dueAt }

func (w *watched) isDue(now time.Time, fullPass bool) bool {
	return !w.dueAt.IsZero() && !now.Before(w.dueAt) || fullPass && w.phase != backingOff
}

// note remembers a result and completes it. It reports whether dependents should care.
func (w *watched) note(r Result, now time.Time, interval time.Duration, dry bool) (_ Result, moved bool) {
	if r.Outcome != Blocked {
		w.unfinished = r.unfinished
	}
	w.futile = w.futile && r.Plan.Verdict != OK && r.Plan.Verdict != Missing || r.disruptionDidNotHelp()
	if w.failures++; !r.worthRetrying() {
		w.failures = 0
	}
	if w.failures > 0 {
		r.RetryAt = now.Add(doubled(w.failures, firstBackoff, maxBackoff))
	} else if r.Outcome == Changed {
		w.repairs.note(&r, now, interval)
	}

	switch {
	case !r.RetryAt.IsZero():
		w.enter(backingOff, r.RetryAt)
	case r.Plan.Verdict == Settling && dry:
		w.enter(resting, now.Add(settlingRecheck))
	case r.Plan.RecheckAt.After(now):
		w.enter(resting, r.Plan.RecheckAt)
	default:
		w.enter(resting, time.Time{})
	}
	r.Repeat = w.last.ID != "" && sameStanding(w.last, r) && len(r.Ran) == 0
	moved = w.last.ID != "" && !r.Repeat
	w.last = Result{ID: r.ID, Plan: r.Plan, Outcome: r.Outcome}
	return r, moved
}

func (r Result) disruptionDidNotHelp() bool {
	return slices.Contains(r.Plan.Reasons, recovered) ||
		slices.Contains(r.Plan.Reasons, notConverged) && r.Plan.disruptive() && r.Plan.Verdict == Differs
}

// worthRetrying tells a failure from a plain refusal, which waits for a person.
func (r Result) worthRetrying() bool {
	if r.Plan.Verdict == Unknown {
		return r.Outcome != Blocked
	}
	onlyRefused := r.Plan.Verdict == Refused && len(r.Plan.Steps) == 0 &&
		(len(r.Ran) == 0 || r.Found.Verdict == Refused)
	return r.Outcome == Failed && !onlyRefused
}

// A repairSeries counts how often in a row a node has needed the same repair.
type repairSeries struct {
	count   int
	reasons []Reason
	until   time.Time // a repair before this continues the series
}

// note backs off from a node that something else keeps changing back.
func (s *repairSeries) note(r *Result, now time.Time, interval time.Duration) {
	if now.After(s.until) || !slices.Equal(s.reasons, r.Found.Reasons) {
		s.count = 0
	}
	s.count++
	next := now.Add(interval)
	if s.count >= fightAfter {
		next = now.Add(doubled(s.count-fightAfter+1, max(2*interval, firstBackoff), max(2*interval, maxBackoff)))
		r.RetryAt, r.Plan = next, r.Plan.because(foughtOver)
		r.Plan.Message = joinClauses(r.Plan.Message, fmt.Sprintf("fought over: the same repair was made %d times "+
			"in a row; find what changes it back, or stop declaring that key", s.count))
	}
	s.reasons, s.until = r.Found.Reasons, next.Add(fightWindow*interval)
}

// sameStanding leaves the message out, since that may hold a time or an operation's name.
func sameStanding(before, now Result) bool {
	reasons := slices.DeleteFunc(slices.Clone(before.Plan.Reasons), func(r Reason) bool { return r == foughtOver })
	return before.Plan.Verdict == now.Plan.Verdict && (before.Outcome == Blocked) == (now.Outcome == Blocked) &&
		slices.Equal(reasons, now.Plan.Reasons) && slices.Equal(before.Plan.Diffs, now.Plan.Diffs) &&
		maps.Equal(before.Plan.Outputs, now.Plan.Outputs)
}
