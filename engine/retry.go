package engine

import "time"

const (
	writeAttempts = 12
	raceAttempts  = 4
	// A hundred calls in place of one are no answer to throttling, so a merged call is not split at once for that.
	mergedAttempts = 4
	// Reads lag behind writes. One that succeeded gets timeToShow, and a create that failed readsOfDoubt.
	timeToShow   = time.Minute
	readsOfDoubt = 5

	firstPause = 500 * time.Millisecond
	mostPause  = 15 * time.Second
)

// A retryBudget counts a node's tries, and says whether another is left and how long to pause before it.
type retryBudget struct {
	failures, races, waits, proofs, shortages, lags, throttles int
	lagSince, unprovenSince                                    time.Time
}

// afterWrite spends a try on a write that failed in a way that may pass.
func (b *retryBudget) afterWrite(class Class) (pause time.Duration, ok bool) {
	switch {
	case class == Raced && b.races < raceAttempts-1:
		b.races++
	case class != Passing || b.failures >= writeAttempts-1:
		return 0, false
	}
	b.failures++
	return backoff(b.failures, firstPause, mostPause), true
}

// afterBusy never runs out: the node's time does.
func (b *retryBudget) afterBusy() time.Duration {
	b.failures++
	return backoff(b.failures, 2*firstPause, mostPause)
}

// afterThrottle never runs out either, and leaves the tries for other failures.
func (b *retryBudget) afterThrottle() time.Duration {
	b.throttles++
	b.failures = max(b.failures, 1)
	return backoff(b.throttles, firstPause, mostPause)
}

func (b *retryBudget) afterWait() time.Duration {
	b.waits++
	return backoff(b.waits, 2*firstPause, mostPause)
}

// afterProof spends a try on a read that does not show what was written.
func (b *retryBudget) afterProof(longest time.Duration) (pause time.Duration, ok bool) {
	if b.proofs++; b.proofs == 1 {
		b.unprovenSince = time.Now()
	}
	left := longest - time.Since(b.unprovenSince)
	return min(left, backoff(b.proofs, firstPause, mostPause)), left > 0
}

// mayLag starts the time for failures listed in Outwaits, and reports whether any is left.
func (b *retryBudget) mayLag(longest time.Duration) bool {
	if b.lagSince.IsZero() {
		b.lagSince = time.Now()
	}
	return time.Since(b.lagSince) < longest
}
