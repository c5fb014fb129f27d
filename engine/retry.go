package engine

import "time"

const (
	writeAttempts = 12
	raceAttempts  = 4
	// Splitting a merged call into a hundred would make throttling worse, so it is first retried as it is.
	mergedAttempts = 4
	// Reads lag behind writes. A write that succeeded gets timeToShow to appear. After a create that failed,
	// readsToConfirmAbsence reads must find nothing.
	timeToShow            = time.Minute
	readsToConfirmAbsence = 5

	firstPause = 500 * time.Millisecond
	maxPause   = 15 * time.Second
)

// A retryBudget counts a node's tries, and says whether another is left and how long to pause before it.
type retryBudget struct {
	failures, races, waits, verifications, stockouts, lags, throttles int
	lagSince, unverifiedSince                                         time.Time
}

// afterWrite spends a try on a write that failed in a way that may be transient.
func (b *retryBudget) afterWrite(class Class) (pause time.Duration, ok bool) {
	switch {
	case class == Raced && b.races < raceAttempts-1:
		b.races++
	case class != Passing || b.failures >= writeAttempts-1:
		return 0, false
	}
	b.failures++
	return backoff(b.failures, firstPause, maxPause), true
}

// afterBusy never runs out of tries: only the node's timeout ends them.
func (b *retryBudget) afterBusy() time.Duration {
	b.failures++
	return backoff(b.failures, 2*firstPause, maxPause)
}

// afterThrottle never runs out either, and uses up none of the tries for other failures.
func (b *retryBudget) afterThrottle() time.Duration {
	b.throttles++
	b.failures = max(b.failures, 1)
	return backoff(b.throttles, firstPause, maxPause)
}

func (b *retryBudget) afterWait() time.Duration {
	b.waits++
	return backoff(b.waits, 2*firstPause, maxPause)
}

// afterUnverified spends a try on a read that does not show what was written.
func (b *retryBudget) afterUnverified(longest time.Duration) (pause time.Duration, ok bool) {
	if b.verifications++; b.verifications == 1 {
		b.unverifiedSince = time.Now()
	}
	left := longest - time.Since(b.unverifiedSince)
	return min(left, backoff(b.verifications, firstPause, maxPause)), left > 0
}

// mayLag starts the time for failures listed in Outwaits, and reports whether any is left.
func (b *retryBudget) mayLag(longest time.Duration) bool {
	if b.lagSince.IsZero() {
		b.lagSince = time.Now()
	}
	return time.Since(b.lagSince) < longest
}
