package sandbox

import (
	"container/heap"
	"context"
	"time"
)

// clock is the real time plus what tests have added. Its timers are lazy: they
// fire when someone next looks, each seeing the time at which it was due.
type clock struct {
	offset   time.Duration
	firing   time.Time
	timers   timerHeap
	made     int
	advanced chan struct{}
}

func newClock() clock { return clock{advanced: make(chan struct{})} }

func (c *clock) now() time.Time {
	if !c.firing.IsZero() {
		return c.firing
	}
	return time.Now().Add(c.offset)
}

// at runs fire, under the lock, once the time has come.
func (c *clock) at(due time.Time, fire func()) {
	c.made++
	heap.Push(&c.timers, timer{due: due, order: c.made, fire: fire})
}

func (c *clock) catchUp() {
	now := c.now()
	for len(c.timers) > 0 && !c.timers[0].due.After(now) {
		next := heap.Pop(&c.timers).(timer)
		c.firing = next.due
		next.fire()
	}
	c.firing = time.Time{}
}

// Now is the sandbox's time.
func (s *Server) Now() time.Time {
	defer s.lock()()
	return s.clock.now()
}

// Advance moves the sandbox's clock forward: operations end and deadlines pass.
func (s *Server) Advance(d time.Duration) {
	defer s.lock()()
	s.clock.offset += d
	close(s.clock.advanced)
	s.clock.advanced = make(chan struct{})
}

// afterOperation runs finish when an operation that starts now would end.
func (s *Server) afterOperation(finish func()) {
	s.clock.at(s.clock.now().Add(s.options.OperationTime), finish)
}

// waitUntil gives up the lock until the sandbox's clock reaches due or ctx ends.
func (s *Server) waitUntil(ctx context.Context, due time.Time) {
	for ctx.Err() == nil && s.clock.now().Before(due) {
		left, advanced := due.Sub(s.clock.now()), s.clock.advanced
		s.mu.Unlock()
		select {
		case <-time.After(left):
		case <-advanced:
		case <-ctx.Done():
		}
		s.mu.Lock()
	}
	s.clock.catchUp()
}

type timer struct {
	due   time.Time
	order int
	fire  func()
}

type timerHeap []timer

func (h timerHeap) Len() int      { return len(h) }
func (h timerHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *timerHeap) Push(t any)   { *h = append(*h, t.(timer)) }

func (h timerHeap) Less(i, j int) bool {
	if h[i].due.Equal(h[j].due) {
		return h[i].order < h[j].order
	}
	return h[i].due.Before(h[j].due)
}

func (h *timerHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
