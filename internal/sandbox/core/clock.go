package core

import (
	"container/heap"
	"context"
	"time"
)

// Clock is the real time plus what tests have added. Its timers are lazy: they
// fire when someone next looks, each seeing the time at which it was due.
type Clock struct {
	offset   time.Duration
	firing   time.Time
	timers   timerHeap
	made     int
	advanced chan struct{}
}

func newClock() Clock { return Clock{advanced: make(chan struct{})} }

func (c *Clock) Now() time.Time {
	if !c.firing.IsZero() {
		return c.firing
	}
	return time.Now().Add(c.offset)
}

// At runs fire, under the lock, once the time has come.
func (c *Clock) At(due time.Time, fire func()) {
	c.made++
	heap.Push(&c.timers, timer{due: due, order: c.made, fire: fire})
}

func (c *Clock) CatchUp() {
	now := c.Now()
	for len(c.timers) > 0 && !c.timers[0].due.After(now) {
		next := heap.Pop(&c.timers).(timer)
		c.firing = next.due
		next.fire()
	}
	c.firing = time.Time{}
}

// Advance moves the sandbox's clock forward: operations end and deadlines pass.
func (s *Server) Advance(d time.Duration) {
	defer s.Lock()()
	s.Clock.offset += d
	close(s.Clock.advanced)
	s.Clock.advanced = make(chan struct{})
}

// AfterOperation runs finish when an operation that starts now would end.
func (s *Server) AfterOperation(finish func()) {
	s.Clock.At(s.Clock.Now().Add(s.Options.OperationTime), finish)
}

// WaitUntil gives up the lock until the sandbox's clock reaches due or ctx ends.
func (s *Server) WaitUntil(ctx context.Context, due time.Time) {
	for ctx.Err() == nil && s.Clock.Now().Before(due) {
		left, advanced := due.Sub(s.Clock.Now()), s.Clock.advanced
		s.mu.Unlock()
		select {
		case <-time.After(left):
		case <-advanced:
		case <-ctx.Done():
		}
		s.mu.Lock()
	}
	s.Clock.CatchUp()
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
