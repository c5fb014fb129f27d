package engine

import (
	"fmt"
	"strings"
	"time"
)

// recoverService puts a node that has failed back in service, if its steps left it out. The plan keeps the failure, and
// also says how the recovery went.
func (t *task) recoverService() {
	if len(t.pending.recovery) == 0 || len(t.result.Ran) == 0 {
		return
	}
	failure, finished := t.observed.plan, t.phase == verifying
	// The recovery gets a timeout of its own, and goes on after Stop.
	t.deadline, t.phase = time.Now().Add(t.Timeout), recovering
	tried, err := t.runRecovery(finished)
	switch now := t.observed.plan; {
	case err != nil:
		failure.Message = joinClauses(failure.Message, "it is left out of service, since "+err.Error())
		failure = failure.because(leftDown)
	case tried:
		done := "it was put back in service"
		if steps := t.pending.recovery; strings.HasSuffix(steps[len(steps)-1].Action, "start") {
			done = "it was started again as it is"
		}
		failure.Message = joinClauses(failure.Message, done)
		failure.Unavailable, failure.Outputs, failure.Status = now.Unavailable, now.Outputs, now.Status
		failure = failure.because(recovered)
		fallthrough
	default:
		t.pending.recovery = nil
	}
	t.observed.plan = failure
}

// runRecovery reads before each try, since a stop that failed may have taken effect, or may still do so. A failed read
// is no reason to recover if the node's own steps have all finished.
func (t *task) runRecovery(finished bool) (tried bool, failure error) {
	t.fresh.all, t.retries = t.reads.now(), retryBudget{}
	for {
		t.replan()
		var err error
		switch plan, started := t.observed.plan, tried && failure == nil; {
		case t.ctx.Err() != nil:
			err = fmt.Errorf("the run was %w", errInterrupted)
		case plan.Verdict == Settling:
			err = t.wait(plan.Message)
		case plan.Verdict == Missing:
			return false, nil
		case plan.Verdict != Unknown && !plan.Unavailable, plan.Verdict == Unknown && (started || finished):
			return tried, nil
		case started:
			err = t.awaitVerification()
		default:
			if err = t.pauseAfter(failure); err == nil {
				tried, failure = true, t.runRecoverySteps()
			}
		}
		if err != nil {
			return tried, err
		}
	}
}

// pauseAfter returns the failure if it is not worth another try, and otherwise pauses.
func (t *task) pauseAfter(failure error) error {
	class := failureOf(failure).Class
	if class == Busy || failureOf(failure).Reason == RateLimited {
		return t.pause(t.retries.afterBusy(), failure.Error())
	}
	if pause, ok := t.retries.afterWrite(class); ok {
		return t.pause(pause, failure.Error())
	}
	if why := t.whyWaitForLag(failure); why != "" {
		return t.wait(why)
	}
	return failure
}

// runRecoverySteps goes on after a failure: the last step, which starts it, may succeed without the others.
func (t *task) runRecoverySteps() (err error) {
	for _, step := range t.pending.recovery {
		step.Merge = false
		r := t.batches.run(step, &request{node: t.vertex.ID, budget: t.Timeout, admit: admitAlways})
		if r.started {
			t.result.Ran = append(t.result.Ran, step)
			t.lastWrite, t.fresh.all = r.ended, r.ended
		}
		if err = r.err; err != nil {
			err = fmt.Errorf("%s failed: %w", step.Action, r.err)
		}
	}
	return err
}
