package engine

import (
	"fmt"
	"time"
)

// recoverService puts a node that has failed back in service, if its steps left it out.
// The plan keeps the failure, and gains what came of this.
func (t *task) recoverService() {
	if len(t.progress.recovery) == 0 || len(t.result.Ran) == 0 {
		return
	}
	failure := t.sight.plan
	// It gets a time of its own, and goes on after Stop.
	t.deadline, t.progress.midway = time.Now().Add(t.Timeout), true
	tried, err := t.runRecovery()
	switch now := t.sight.plan; {
	case err != nil:
		failure.Message = joinClauses(failure.Message, "it is left out of service, since "+err.Error())
		failure = failure.because(leftDown)
	case tried:
		failure.Message = joinClauses(failure.Message, "it was started again as it is")
		failure.Unavailable, failure.Outputs, failure.Status = now.Unavailable, now.Outputs, now.Status
		failure = failure.because(recovered)
		fallthrough
	default:
		t.progress.recovery = nil
	}
	t.sight.plan = failure
}

// runRecovery reads before each try, since a stop that failed may have landed, or be landing still.
func (t *task) runRecovery() (tried bool, err error) {
	t.fresh.all = t.reads.now()
	for tries := 0; ; {
		t.replan()
		plan := t.sight.plan
		unread := plan.Verdict == Unknown
		switch {
		case t.ctx.Err() != nil:
			return tried, fmt.Errorf("the run was %w", errInterrupted)
		case plan.Verdict == Settling:
			if err := t.wait(plan.Message); err != nil {
				return tried, err
			}
			continue
		case plan.Verdict == Missing:
			return false, nil
		case !unread && !plan.Unavailable, unread && tried && err == nil:
			return tried, nil
		case tried && err == nil && t.progress.proofs < proofsOfChange:
			t.progress.proofs++
			_ = t.pause(backoff(t.progress.proofs, firstPause, mostPause), "its start does not show yet")
			continue
		case tried && err == nil:
			return tried, fmt.Errorf("starting it again did not help: %s", plan.Message)
		case tried && (failureOf(err).Class == Final || tries == writeAttempts):
			return tried, err
		}
		tried, tries, t.progress.proofs = true, tries+1, 0
		if err = t.runRecoverySteps(); err != nil && failureOf(err).Class != Final {
			_ = t.pause(backoff(tries, firstPause, mostPause), err.Error())
		}
	}
}

// runRecoverySteps goes on after a failure: the last step, which starts it, may succeed without the others.
func (t *task) runRecoverySteps() (err error) {
	for _, step := range t.progress.recovery {
		step.Merge = false
		r := t.batches.run(step, &request{node: t.vertex.ID, budget: t.Timeout, admit: func() error { return nil }})
		if r.started {
			t.result.Ran = append(t.result.Ran, step)
			t.wrote, t.fresh.all = r.ended, r.ended
		}
		if r.err != nil {
			err = fmt.Errorf("%s failed: %w", step.Action, r.err)
		}
	}
	return err
}
