package engine

import (
	"fmt"
	"slices"
	"sync"
	"time"
)

// firstRestartPause is long, since each further try stops the node again.
const firstRestartPause = 30 * time.Second

// A lagTable holds the last write of each node whose plan said that it lags. The passes of Serve share it.
type lagTable struct {
	mu     sync.Mutex
	writes map[ID]laggingWrite
}

type laggingWrite struct {
	node   ID
	serves func(ID) bool
	at     time.Time
}

func (l *lagTable) note(v *vertex) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.writes == nil {
		l.writes = map[ID]laggingWrite{}
	}
	l.writes[v.ID] = laggingWrite{v.ID, v.Serves, time.Now()}
}

func (l *lagTable) forget(v *vertex) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.writes, v.ID)
}

// newestFor returns the last write since a time to what v needs, directly or not, or to what serves one of some nodes.
func (l *lagTable) newestFor(v *vertex, served []ID, since time.Time) (newest laggingWrite, found bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.writes) == 0 {
		return newest, false
	}
	needs := map[ID]bool{}
	for need := range reach(v.needs, Up.before) {
		needs[need.ID] = true
	}
	newest.at = since
	for id, w := range l.writes {
		if w.at.After(newest.at) && (needs[id] || w.serves != nil && slices.ContainsFunc(served, w.serves)) {
			newest, found = w, true
		}
	}
	return newest, found
}

func (t *task) noteLag(plan Plan) {
	if plan.Lags && t.goal == Up {
		t.lags.note(t.vertex)
	}
}

// noteOwnLag keeps only the first such write, or a step repeated before each try would make the node wait for ever.
func (t *task) noteOwnLag(plan Plan) {
	if plan.Lags && t.ownLagSince.IsZero() {
		t.ownLagSince = time.Now()
	}
}

// timeToShow is how long reads get to show a write that has succeeded.
func (t *task) timeToShow() time.Duration {
	if t.observed.plan.ShowsLate {
		// This must end before the node's timeout, whose message would be less helpful.
		return max(timeToShow, min(t.Lag, t.Timeout/2))
	}
	return timeToShow
}

// whyWaitForLag says which recent write may have caused a failure, if the node should wait for one. A down never waits,
// since it enables and creates nothing.
func (t *task) whyWaitForLag(err error) (why string) {
	failure := failureOf(err)
	if !failure.MayBeLag {
		t.waitedFor = "" // this failure has another cause
	}
	// With no time for another try, report this failure and not a timeout.
	if t.goal != Up || time.Until(t.deadline) < 2*doubled(t.retries.lags+1, 2*firstPause, maxPause) {
		return ""
	}
	if failure.MayBeLag {
		// A grant on a key helps what uses the key, but no other grant on it.
		var served []ID
		if !t.observed.plan.Lags && !t.result.Found.Lags {
			served = append(idsOf(t.vertex.needs), t.vertex.ID)
		}
		if write, found := t.lags.newestFor(t.vertex, served, time.Now().Add(-t.Lag)); found {
			t.waitedFor = write.node
			return fmt.Sprintf("it waits for %s to be known everywhere: %v", write.node, err)
		}
		if !t.ownLagSince.IsZero() && time.Since(t.ownLagSince) < t.Lag {
			t.waitedFor = t.vertex.ID
			return fmt.Sprintf("it waits to be known everywhere: %v", err)
		}
	}
	unlisted := failure.Class == Raced && t.observed.plan.ShowsLate && t.observed.plan.Verdict == Missing
	if unlisted && t.retries.mayLag(t.Lag) {
		return fmt.Sprintf("it exists, and does not show yet: %v", err)
	}
	if failure.Reason != "" && slices.Contains(t.vertex.Outwaits, failure.Reason) && t.retries.mayLag(t.Lag) {
		return err.Error()
	}
	return ""
}

// whyReadAgain says why a node whose read failed should be read again, or nothing if it should not.
func (t *task) whyReadAgain() (why string) {
	switch {
	case t.goal != Up || t.mayBeOff():
		return ""
	case failureOf(t.observed.err).Reason == RateLimited:
		return t.observed.plan.Message
	}
	return t.whyWaitForLag(t.observed.err)
}

// mayBeOff reports whether the node's own steps may have left it out of service, and can put it back.
func (t *task) mayBeOff() bool { return len(t.pending.recovery) > 0 && t.phase != verifying }

// waitForLag pauses after a step that was refused. If the steps have stopped the node, it is first started again.
func (t *task) waitForLag(err error, why string) error {
	t.retries.lags++
	pause := backoff(t.retries.lags, 2*firstPause, maxPause)
	if t.mayBeOff() {
		retries, phase := t.retries, t.phase
		t.phase = recovering
		restarted, failure := t.runRecovery(false)
		if t.retries, t.phase = retries, phase; failure != nil {
			t.fatal = err
			return nil
		}
		t.phase, t.attempt, t.pending.recovery = acting, attempt{alone: t.attempt.alone}, nil
		if t.observed.plan.Verdict == OK {
			return nil
		}
		if restarted { // it keeps its turn, so that no other copy is stopped for nothing
			return t.pause(backoff(t.retries.lags, firstRestartPause, t.Lag/2), why)
		}
	}
	t.yieldTurn()
	return t.pause(min(pause, t.Lag), why)
}

// afterLag adds to a failed node's message that waiting for a write did not help.
func (t *task) afterLag(message string) string {
	if t.waitedFor == "" || t.stopping() {
		return message
	}
	return joinClauses(message, fmt.Sprintf("waiting for %s to be known everywhere did not help", t.waitedFor))
}
