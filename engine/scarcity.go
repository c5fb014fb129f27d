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
type Fallback struct {
	// On lists the failures after which the node is read again, and planned with Memo.
	On   []Reason
	Memo string
	// Spent says that no way is left, so Memo is for starting over.
	Spent bool
}

// afterScarcity moves on to a fallback, or waits for what Outlasts lists. It reports false for any other failure.
func (t *task) afterScarcity(r reply, err error) (handled bool, _ error) {
	reason, fallback := failureOf(err).Reason, t.sight.plan.Fallback
	fallsBack := slices.Contains(fallback.On, reason)
	t.attempt.scarce = slices.Contains(t.Outlasts, reason) || fallsBack && t.attempt.scarce
	if fallsBack && r.shared { // the error may be another node's
		return false, nil
	}
	if fallsBack {
		if t.pending.memo = fallback.Memo; !fallback.Spent {
			return true, t.pause(t.retries.afterWait(), err.Error())
		}
	}
	if !t.attempt.scarce || t.stopping() {
		return false, nil
	}
	t.attempt.scarce = false
	t.yieldTurn()
	t.retries.shortages++
	// Stop ends this wait even for a node that is out of service, which is then started again as it was.
	return true, t.pauseUntil(t.gentle, backoff(t.retries.shortages, firstScarcityPause, mostScarcityPause), err.Error())
}
