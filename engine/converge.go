package engine

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

const (
	writeAttempts = 12
	raceAttempts  = 4
	// A hundred calls in place of one are no answer to throttling, so a merged call is not split at once for that.
	mergedAttempts = 4
	// Reads lag behind writes, most of all behind a create.
	proofsOfChange = 5
	proofsOfCreate = 9
	// longestLag is how long a failure listed in Outwaits may last.
	longestLag = 5 * time.Minute

	firstPause = 500 * time.Millisecond
	mostPause  = 15 * time.Second
)

var errStalePlan = errors.New("the plan is too old to act on")

// progress is what a task remembers from plan to plan.
type progress struct {
	unfinished
	applied  bool  // every step of a plan has succeeded
	midway   bool  // a disruptive step has started, and the steps that mend it have not ended
	single   bool  // a merged call has failed
	reread   bool  // the plan was made again only because of its age
	fatal    error // a step has failed for good
	failures int
	races    int
	waits    int
	proofs   int
	lagSince time.Time
	triedAt  tick
	// stepsBefore is the length of a plan that was dropped after some of it succeeded. The next must be shorter.
	stepsBefore int
	// timeRenewed says that a disruptive step has been given the whole timeout, and has yet to succeed.
	timeRenewed bool
	// leave gives back the node's slot in its rollout.
	leave func()
}

// converge acts and plans again until a read shows the goal, or it is clear that none will.
func (t *task) converge() error {
	for {
		var err error
		switch plan := t.sight.plan; {
		case plan.Verdict == OK:
			return nil
		case plan.Verdict == Settling:
			err = t.wait(plan.Message)
		case t.progress.fatal != nil:
			err = t.progress.fatal
		case plan.Verdict == Unknown && t.lagging(t.sight.err):
			err = t.wait(plan.Message)
		case len(plan.Steps) == 0 || t.sight.unresolved:
			err = errPlanSaysWhy
		case t.progress.applied || t.progress.stepsBefore > 0 && len(plan.Steps) >= t.progress.stepsBefore:
			err = t.doubt()
		default:
			err = t.act()
		}
		if err != nil {
			return err
		}
		t.replan()
	}
}

func (t *task) wait(why string) error {
	t.progress.waits++
	return t.pause(backoff(t.progress.waits, 2*firstPause, mostPause), why)
}

func (t *task) lagging(err error) bool {
	if reason := failureOf(err).Reason; reason == "" || !slices.Contains(t.vertex.Outwaits, reason) {
		return false
	}
	if t.progress.lagSince.IsZero() {
		t.progress.lagSince = time.Now()
	}
	return time.Since(t.progress.lagSince) < longestLag
}

// doubt reads again when steps have succeeded and not helped. It never repeats them.
func (t *task) doubt() error {
	patience := proofsOfChange
	if t.sight.plan.Verdict == Missing {
		patience = proofsOfCreate
	}
	if t.progress.proofs++; t.progress.proofs < patience {
		return t.pause(backoff(t.progress.proofs, firstPause, mostPause), "its change does not show yet")
	}
	return &Failure{Reason: notConverged, Message: joinClauses(t.sight.plan.Message,
		"its steps succeeded and did not help: see whether something else changes it, or the value is one that cannot be kept")}
}

// act runs the plan's steps. It returns nil when the node should be planned again.
func (t *task) act() error {
	plan := t.sight.plan
	if err := t.vetoed(); err != nil {
		return err
	}
	if plan.TakesTurn && t.vertex.Rollout.Group != "" && t.progress.leave == nil {
		return t.enterRollout()
	}
	t.progress.triedAt = t.reads.now()
	r, index := t.runSteps(plan)
	t.progress.reread = errors.Is(r.err, errStalePlan)
	switch {
	case r.err == nil:
		t.progress.applied, t.progress.midway = true, false
		t.doneWriting()
		return nil
	case t.progress.reread:
		t.startOver(plan, index)
		return nil
	case !r.started:
		return r.err
	}
	return t.afterFailure(r, fmt.Errorf("%s failed: %w", plan.Steps[index].Action, r.err))
}

// startOver makes ready for a new plan, after one grew too old at the step with the index.
func (t *task) startOver(plan Plan, index int) {
	t.fresh.all = t.reads.now()
	if !t.progress.midway {
		t.leaveRollout() // its copies are counted again too
	}
	if index > 0 {
		t.progress.stepsBefore = len(plan.Steps)
	}
}

// runSteps returns the reply to the step that failed, or to the last, and its index.
func (t *task) runSteps(plan Plan) (r reply, index int) {
	if plan.Lock != "" {
		release, err := t.lock("lock "+plan.Lock, 1, t.vertex.ID, "another change to "+plan.Lock+" comes first")
		if err != nil {
			return reply{err: err}, 0
		}
		defer release()
	}
	// A plan that has begun is finished, but for a disruption that is no part of mending an earlier one.
	firstDisruption := slices.IndexFunc(plan.Steps, func(s Step) bool { return s.Disruptive })
	for i, step := range plan.Steps {
		disrupts := plan.Verdict == Differs && step.Disruptive && (i == firstDisruption || plan.Steps[i-1].Disruptive)
		admit := func() error { return nil }
		if i == 0 || disrupts {
			admit = t.mayBegin
		}
		budget := time.Until(t.deadline)
		if budget <= 0 {
			return reply{err: t.timeUp("before " + step.Action)}, i
		}
		if disrupts && !t.progress.timeRenewed {
			budget, t.progress.timeRenewed = t.Timeout, true // the waits before must not end it between a stop and a start
		}
		step.Merge = step.Merge && !t.progress.single
		r = t.batches.run(step, &request{node: t.vertex.ID, budget: budget, admit: admit})
		t.deadline = time.Now().Add(budget - r.elapsed)
		if r.started {
			t.record(plan, i, r)
		}
		if index = i; r.err != nil {
			break
		}
	}
	return r, index
}

// mayBegin is asked at the last moment before a plan's first step, and before one that begins a disruption.
func (t *task) mayBegin() error {
	plan := t.sight.plan
	// Only what mends a disruption goes on after Stop. A plan that still disrupts shows that none has happened.
	if t.stopping() && (!t.progress.midway || plan.Verdict == Differs && plan.disruptive()) {
		return errInterrupted
	}
	if err := t.haltedByACopy(); err != nil && plan.TakesTurn {
		return err
	}
	readAt := t.sight.readAt
	if t.progress.reread || readAt.IsZero() {
		readAt = t.sight.Now // as fresh as it can be, however slow the reads
	}
	if plan.Verdict != Missing && t.reads.isOld(readAt) {
		return errStalePlan
	}
	return nil
}

// record notes that a step was started, whatever came of it.
func (t *task) record(plan Plan, index int, r reply) {
	step := plan.Steps[index]
	if len(t.result.Ran) == 0 {
		t.result.Found = plan
	}
	t.result.Ran = append(t.result.Ran, step)
	t.progress.memo, t.progress.waits = plan.Memo, 0
	if len(plan.Recover) > 0 {
		t.progress.recovery = plan.Recover
	}
	t.wrote, t.fresh.all = r.ended, r.ended
	if step.Disruptive && failureOf(r.err).Class != Busy {
		t.disrupted, t.progress.timeRenewed = r.ended, r.err != nil
		t.progress.midway = index+1 < len(plan.Steps) && !plan.Steps[index+1].Disruptive
	}
}

// othersWentSince waits until the down can do nothing else, and reports whether it has deleted anything since
// the tick. What uses the node may be another of its nodes, by a drift that the graph has no edge for.
func (t *task) othersWentSince(since tick) bool {
	t.waiting("something still uses it")
	began := time.Now()
	t.lull.await(t.gentle)
	t.deadline = t.deadline.Add(time.Since(began))
	return tick(t.lastChange.Load()) > since && !t.stopping()
}

// afterFailure decides what follows a failed call. It may have written, so a read always comes next.
func (t *task) afterFailure(r reply, err error) error {
	switch failure := failureOf(err); {
	case failure.Reason == interrupted || failure.Reason == timedOut:
		return err
	case failure.Class == Busy || t.lagging(err):
		t.progress.failures++
		if !t.progress.midway {
			t.leaveRollout() // the wait may be long, so its copies are counted again after it
		}
		return t.pause(backoff(t.progress.failures, 2*firstPause, mostPause), err.Error())
	case failure.Class == Passing && t.progress.failures < writeAttempts-1,
		failure.Class == Raced && t.progress.races < raceAttempts-1:
		if failure.Class == Raced {
			t.progress.races++
		}
		t.progress.failures++
		t.progress.single = t.progress.single || r.shared && t.progress.failures >= mergedAttempts
		return t.pause(backoff(t.progress.failures, firstPause, mostPause), err.Error())
	case failure.Class == InUse && t.goal == Down && t.othersWentSince(t.progress.triedAt):
		t.progress.single = true
		t.fresh.all = t.reads.now()
	case r.shared:
		t.progress.single = true
	default:
		t.progress.fatal = err
	}
	return nil
}
