package engine

import (
	"context"
	"sync"
)

type semaphore chan struct{}

func (s semaphore) acquire(ctx context.Context) error {
	select {
	case s <- struct{}{}:
		return nil
	case <-ctx.Done():
		return errInterrupted
	}
}

func (s semaphore) release() { <-s }

// A lockTable holds semaphores by name, for as long as somebody uses them.
type lockTable struct {
	mu    sync.Mutex
	locks map[string]*lock
}

type lock struct {
	slots   semaphore
	users   int // holding or waiting
	holders map[ID]bool
}

// acquire takes one of a lock's slots. If it has to wait, it calls waiting first.
func (t *lockTable) acquire(
	ctx context.Context, name string, slots int, id ID, waiting func(),
) (release func(), err error) {
	t.mu.Lock()
	if t.locks == nil {
		t.locks = map[string]*lock{}
	}
	l := t.locks[name]
	if l == nil {
		l = &lock{slots: make(semaphore, max(1, slots)), holders: map[ID]bool{}}
		t.locks[name] = l
	}
	l.users++
	full := l.users > cap(l.slots)
	t.mu.Unlock()

	if full {
		waiting()
	}
	leave := func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(l.holders, id)
		if l.users--; l.users == 0 {
			delete(t.locks, name)
		}
	}
	if err := l.slots.acquire(ctx); err != nil {
		leave()
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	l.holders[id] = true
	return func() { leave(); l.slots.release() }, nil
}

func (t *lockTable) holds(name string, id ID) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.locks[name] != nil && t.locks[name].holders[id]
}

// An idleBarrier opens when every task has either ended or is waiting at the barrier.
type idleBarrier struct {
	mu      sync.Mutex
	active  int
	reached chan struct{}
}

func (l *idleBarrier) enter() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.active++
}

func (l *idleBarrier) leave() <-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.reached == nil {
		l.reached = make(chan struct{})
	}
	reached := l.reached
	if l.active--; l.active == 0 {
		close(reached)
		l.reached = nil
	}
	return reached
}

func (l *idleBarrier) await(ctx context.Context) {
	defer l.enter()
	select {
	case <-l.leave():
	case <-ctx.Done():
	}
}
