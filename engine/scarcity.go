package engine

import (
	"slices"
	"time"
)

const (
	firstScarcityPause = 30 * time.Second
	mostScarcityPause  = 2 * time.Minute
)

// A Fallback is another way for a plan whose step is turned down, such as a create in the next zone.
// The steps of such a plan are never merged, so that an error is sure to be its own.
type Fallback struct {
	// On lists the failures after which the node is read again, and planned with Memo.
	On   []Reason
	Memo string
	// Spent says that no way is left, so Memo is for starting over.
	Spent bool
	// Steps are all that the other ways may run, for a review.
	Steps []Step
}

// afterScarcity moves on to a fallback, or waits for what Outlasts lists. It reports false for any other failure.
func (t *task) afterScarcity(step Step, r reply, err error) (handled bool, _ error) {
	reason, fallback := failureOf(err).Reason, t.sight.plan.Fallback
	fallsBack := slices.Contains(fallback.On, reason) && !step.Disruptive
	t.attempt.scarce = slices.Contains(t.Outlasts, reason) || fallsBack && t.attempt.scarce
	if fallsBack {
		if t.retries.failures > 0 { // an earlier try may have landed, and be slow to show
			t.attempt.doubts, t.retries.failures = readsOfDoubt, 0
		}
		if t.pending.memo = fallback.Memo; !fallback.Spent {
			return true, t.wait(err.Error())
		}
	}
	t.retries.shortages++
	pause := backoff(t.retries.shortages, firstScarcityPause, mostScarcityPause)
	if !t.attempt.scarce || t.stopping() || time.Until(t.deadline) < pause+2*r.elapsed {
		return false, nil
	}
	t.attempt.scarce = false
	t.yieldTurn()
	// Stop ends this wait even for a node that is out of service, which is then started again as it was.
	return true, t.pauseUntil(t.gentle, pause, err.Error())
}
