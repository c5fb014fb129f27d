package engine

import (
	"fmt"
	"time"
)

const takingTurns = "its copies take turns (max-unavailable)"

// enterRollout waits until the node may be disrupted: no copy has failed, and
// fewer than the limit are being changed or are down for some other cause.
func (t *task) enterRollout() error {
	// One copy decides at a time, or two could each count on the last slot.
	leaveDoor, err := t.lock("door of "+t.vertex.Rollout.Group, 1, t.vertex.ID, takingTurns)
	if err != nil {
		return err
	}
	mending, err := t.takeTurn()
	leaveDoor()
	if mending != "" {
		return t.wait(fmt.Sprintf("its copy %s is down (max-unavailable)", mending))
	}
	return err
}

// takeTurn takes a slot, or names a copy that is down and worth waiting for.
func (t *task) takeTurn() (mending ID, err error) {
	rollout := t.vertex.Rollout
	slots, limit := "slots of "+rollout.Group, max(1, rollout.Limit)
	leave, err := t.lock(slots, limit, t.vertex.ID, takingTurns)
	if err != nil {
		return "", err
	}
	defer func() {
		if t.progress.leave == nil {
			leave()
		}
	}()

	var down []ID
	if !t.sight.plan.Unavailable { // to change one that is down already costs nothing more
		down, mending = t.copiesDown(slots)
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
		t.progress.leave = leave
		return "", nil
	case mending != "":
		return mending, nil
	}
	return "", block(fmt.Sprintf("left alone because its copy %s is down: mend that one first, or raise max-unavailable", down[0]))
}

// A tally is which copies were unavailable at one time. Copies that take their turns soon after each other share one.
type tally struct {
	down   []downCopy
	readAt time.Time
	halts  int64
}

type downCopy struct {
	*vertex
	seen tick
}

func (t *task) tallyCopies() *tally {
	group := t.vertex.Rollout.Group
	current := &tally{readAt: t.sight.readAt, halts: t.halts.Load()}
	last, counted := t.tallies.Load(group)
	if counted && last.(*tally).halts == current.halts && !t.reads.isOld(last.(*tally).readAt) {
		return last.(*tally)
	}
	fresh, again := t.fresh, counted || t.reads.isOld(current.readAt)
	if again {
		fresh.all = t.reads.now()
	}
	for _, other := range t.graph.copies[group] {
		if s := t.look(t.gentle, other, fresh, t.unfinished[other.ID].memo); s.plan.Unavailable || s.plan.Verdict == Unknown {
			current.down = append(current.down, downCopy{other, s.newest})
		}
	}
	if again {
		current.readAt = time.Now()
	}
	t.tallies.Store(group, current)
	return current
}

// copiesDown returns the copies that are unavailable without holding a slot, and one that this walk may yet mend.
func (t *task) copiesDown(slots string) (down []ID, mending ID) {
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
			mending = other.ID
		}
	}
	return down, mending
}

func (t *task) haltedByACopy() error {
	if failed, ok := t.halted.Load(t.vertex.Rollout.Group); ok {
		return block(fmt.Sprintf("left alone because its copy %s failed: mend that one first", failed))
	}
	return nil
}

func (t *task) haltRollout() {
	if t.progress.leave != nil {
		t.halted.LoadOrStore(t.vertex.Rollout.Group, t.vertex.ID)
		t.halts.Add(1)
	}
}

func (t *task) leaveRollout() {
	if t.progress.leave != nil {
		t.progress.leave()
		t.progress.leave = nil
	}
}
