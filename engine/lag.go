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

// noteOwnLag keeps the first such write, or a step that is repeated before each try would have it wait for ever.
func (t *task) noteOwnLag(plan Plan) {
	if plan.Lags && t.ownLagSince.IsZero() {
		t.ownLagSince = time.Now()
	}
}

// timeToShow is how long reads get to show a write that has succeeded.
func (t *task) timeToShow() time.Duration {
	if t.sight.plan.ShowsLate {
		// The node's time must not end first, since that would say less.
		return max(timeToShow, min(t.Lag, t.Timeout/2))
	}
	return timeToShow
}

// lagBehind says what a failure is worth waiting for, if anything.
// Nothing is on the way down, where nothing has been enabled or created that could be slow to show.
func (t *task) lagBehind(err error) (why string) {
	failure := failureOf(err)
	if !failure.MayBeLag {
		t.outwaited = "" // it has got past that
	}
	// With no time for another try, the failure says more than that the time is up.
	if t.goal != Up || time.Until(t.deadline) < 2*doubled(t.retries.lags+1, 2*firstPause, mostPause) {
		return ""
	}
	if failure.MayBeLag {
		// A grant on a key helps what uses the key, but no other grant on it.
		var served []ID
		if !t.sight.plan.Lags && !t.result.Found.Lags {
			served = append(idsOf(t.vertex.needs), t.vertex.ID)
		}
		if write, found := t.lags.newestFor(t.vertex, served, time.Now().Add(-t.Lag)); found {
			t.outwaited = write.node
			return fmt.Sprintf("it waits for %s to be known everywhere: %v", write.node, err)
		}
		if !t.ownLagSince.IsZero() && time.Since(t.ownLagSince) < t.Lag {
			t.outwaited = t.vertex.ID
			return fmt.Sprintf("it waits to be known everywhere: %v", err)
		}
	}
	unlisted := failure.Class == Raced && t.sight.plan.ShowsLate && t.sight.plan.Verdict == Missing
	if unlisted && t.retries.mayLag(t.Lag) {
		return fmt.Sprintf("it exists, and does not show yet: %v", err)
	}
	if failure.Reason != "" && slices.Contains(t.vertex.Outwaits, failure.Reason) && t.retries.mayLag(t.Lag) {
		return err.Error()
	}
	return ""
}

// outwaitRead says why a node that could not be read is read again, if it is.
func (t *task) outwaitRead() (why string) {
	switch {
	case t.goal != Up || t.mayBeOff():
		return ""
	case failureOf(t.sight.err).Reason == RateLimited:
		return t.sight.plan.Message
	}
	return t.lagBehind(t.sight.err)
}

// mayBeOff reports whether the node's own steps may have left it out of service, and can put it back.
func (t *task) mayBeOff() bool { return len(t.pending.recovery) > 0 && t.phase != proving }

// outwait pauses after a step that was refused. What the steps have stopped is first started again.
func (t *task) outwait(err error, why string) error {
	t.retries.lags++
	pause := backoff(t.retries.lags, 2*firstPause, mostPause)
	if t.mayBeOff() {
		retries, phase := t.retries, t.phase
		t.phase = recovering
		restarted, failure := t.runRecovery(false)
		if t.retries, t.phase = retries, phase; failure != nil {
			t.fatal = err
			return nil
		}
		t.phase, t.attempt, t.pending.recovery = acting, attempt{alone: t.attempt.alone}, nil
		if t.sight.plan.Verdict == OK {
			return nil
		}
		if restarted { // it keeps its turn, so that no other copy is stopped in vain
			return t.pause(backoff(t.retries.lags, firstRestartPause, t.Lag/2), why)
		}
	}
	t.yieldTurn()
	return t.pause(min(pause, t.Lag), why)
}

// afterLag adds to the message of a node that has failed all the same what it waited for.
func (t *task) afterLag(message string) string {
	if t.outwaited == "" || t.stopping() {
		return message
	}
	return joinClauses(message, fmt.Sprintf("waiting for %s to be known everywhere did not help", t.outwaited))
}
