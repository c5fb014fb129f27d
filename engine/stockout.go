package engine

import (
	"slices"
	"time"
)

const (
	firstStockoutPause = 30 * time.Second
	maxStockoutPause   = 2 * time.Minute
)

// A Fallback is another way for a plan whose step is rejected, such as a create in the next zone. The steps of such a
// plan are never merged, so that an error is sure to be its own.
type Fallback struct {
	// On lists the failures after which the node is read again, and planned with Memo.
	On   []Reason
	Memo string
	// Spent says that every fallback has been tried, so Memo is for starting over.
	Spent bool
	// Steps are all that the other ways may run, for a review.
	Steps []Step
}

// afterStockout moves on to a fallback, or waits to retry what Outlasts lists. It reports false for other failures.
func (t *task) afterStockout(step Step, r reply, err error) (handled bool, _ error) {
	reason, fallback := failureOf(err).Reason, t.observed.plan.Fallback
	fallsBack := slices.Contains(fallback.On, reason) && !step.Disruptive
	t.attempt.stockout = slices.Contains(t.Outlasts, reason) || fallsBack && t.attempt.stockout
	if fallsBack {
		if t.retries.failures > 0 { // an earlier try may have succeeded, and be slow to show
			t.attempt.absentReads, t.retries.failures = readsToConfirmAbsence, 0
		}
		if t.pending.memo = fallback.Memo; !fallback.Spent {
			return true, t.wait(err.Error())
		}
	}
	t.retries.stockouts++
	pause := backoff(t.retries.stockouts, firstStockoutPause, maxStockoutPause)
	if !t.attempt.stockout || t.stopping() || time.Until(t.deadline) < pause+2*r.elapsed {
		return false, nil
	}
	t.attempt.stockout = false
	t.yieldTurn()
	// Stop ends this wait even for a node that is out of service, which is then started again as it was.
	return true, t.pauseUntil(t.graceful, pause, err.Error())
}
