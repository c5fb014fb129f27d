package engine

import (
	"fmt"
	"time"
)

const takingTurns = "its copies take turns (max-unavailable)"

// enterRollout waits until the node may be disrupted: no copy has failed, and
// fewer than the limit are being changed or are down for some other cause.
func (t *task) enterRollout() error {
	if err := t.awaitCall(); err != nil {
		return err
	}
	// One copy decides at a time, or two could each count on the last slot.
	unlock, err := t.lock("admission to "+t.vertex.Rollout.Group, 1, t.vertex.ID, takingTurns)
	if err != nil {
		return err
	}
	awaited, err := t.takeTurn()
	unlock()
	if awaited != "" {
		if ticket := t.tasks[t.graph.byID[awaited]].ticket; ticket != nil {
			ticket.call() // it may be waiting behind this one
		}
		return t.wait(fmt.Sprintf("its copy %s is down (max-unavailable)", awaited))
	}
	return err
}

// awaitCall waits for the copies before the node. One that is down already need not.
func (t *task) awaitCall() error {
	if t.ticket == nil || t.observed.plan.Unavailable {
		return nil
	}
	began := time.Now()
	defer func() { t.deadline = t.deadline.Add(time.Since(began)) }()
	select {
	case <-t.ticket.called:
		return nil
	case <-time.After(firstPause): // usually they only have to plan, which is not worth reporting
		t.waiting(takingTurns)
	}
	select {
	case <-t.ticket.called:
		return nil
	case <-t.waitContext().Done():
		return errInterrupted
	}
}

// takeTurn takes a slot, or names a copy that is down and worth waiting for.
func (t *task) takeTurn() (awaited ID, err error) {
	rollout := t.vertex.Rollout
	slots, limit := "slots of "+rollout.Group, max(1, rollout.Limit)
	leave, err := t.lock(slots, limit, t.vertex.ID, takingTurns)
	if err != nil {
		return "", err
	}
	defer func() {
		if t.releaseSlot == nil {
			leave()
		}
	}()

	// The read that verified the previous copy is newer, and may show what another run has done meanwhile.
	if t.replan(); !t.observed.plan.TakesTurn || len(t.observed.plan.Steps) == 0 {
		return "", nil
	}
	var down []ID
	if !t.observed.plan.Unavailable { // to change one that is down already costs nothing more
		down, awaited = t.copiesDown(slots)
	}
	for range min(len(down), limit-1) {
		release, err := t.lock(slots, limit, "", takingTurns)
		if err != nil {
			return "", err
		}
		defer release()
	}
	switch halted := t.haltedByACopy(); {
	case t.stopping():
		return "", errInterrupted
	case halted != nil:
		return "", halted
	case len(down) < limit:
		t.releaseSlot = leave
		t.ticket.use()
		return "", nil
	case awaited != "":
		return awaited, nil
	}
	return "", block(fmt.Sprintf(
		"left alone because its copy %s is down: fix that one first, or raise max-unavailable", down[0]))
}

// A tally is which copies were unavailable at one time. Copies that take their turns soon after each other share one.
type tally struct {
	down   []downCopy
	readAt time.Time
	newest tick
	halts  int64
}

type downCopy struct {
	*vertex
	seen tick
}

func (t *task) tallyCopies() *tally {
	group := t.vertex.Rollout.Group
	current := &tally{readAt: t.observed.readAt, halts: t.halts.Load()}
	fresh, again := t.fresh, t.reads.isOld(current.readAt)
	if stored, counted := t.tallies.Load(group); counted {
		last := stored.(*tally)
		again = again || last.halts != current.halts
		if last.halts == current.halts && last.newest >= t.observed.newest && !t.reads.isOld(last.readAt) {
			return last
		}
	}
	if again {
		fresh.all = t.reads.now()
	}
	for _, other := range t.graph.copies[group] {
		s := t.observe(t.graceful, other, fresh, Snapshot{Memo: t.unfinished[other.ID].memo})
		t.probe(t.graceful, other, fresh, &s)
		current.newest = max(current.newest, s.newest)
		if s.plan.Unavailable || s.plan.Verdict == Unknown {
			current.down = append(current.down, downCopy{other, s.newest})
		}
	}
	if again {
		current.readAt = time.Now()
	}
	t.tallies.Store(group, current)
	return current
}

// copiesDown returns the copies that are unavailable without holding a slot, and one that this walk may yet fix.
func (t *task) copiesDown(slots string) (down []ID, awaited ID) {
	for _, other := range t.tallyCopies().down {
		if other.vertex == t.vertex || t.locks.holds(slots, other.ID) {
			continue
		}
		own := t.tasks[other.vertex]
		r, ended := t.resultOf(other.vertex)
		if own != nil && ended && own.lastSeen > other.seen && r.Good() && !r.Plan.Unavailable {
			continue
		}
		if down = append(down, other.ID); own != nil && !ended {
			awaited = other.ID
		}
	}
	return down, awaited
}

func (t *task) haltedByACopy() error {
	if failed, ok := t.halted.Load(t.vertex.Rollout.Group); ok {
		return block(fmt.Sprintf("left alone because its copy %s failed: fix that one first", failed))
	}
	return nil
}

func (t *task) haltRollout() {
	if t.releaseSlot != nil {
		t.halted.LoadOrStore(t.vertex.Rollout.Group, t.vertex.ID)
		t.halts.Add(1)
	}
}

// yieldTurn comes before a wait that may be long, so that the copies are counted again after it.
func (t *task) yieldTurn() {
	if !t.phase.outOfService() {
		t.leaveRollout()
	}
}

func (t *task) leaveRollout() {
	if t.releaseSlot != nil {
		t.releaseSlot()
		t.releaseSlot = nil
	}
}
