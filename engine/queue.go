package engine

import "sync"

// A queue lets the copies of a rollout take their turns in the graph's order.
// Two runs at once then disrupt the same copy, and not one each.
type queue struct {
	mu      sync.Mutex
	waiting []*ticket
}

// A ticket is a copy's place in its queue.
type ticket struct {
	queue  *queue
	called chan struct{}
	// call lets the copy take its turn, also ahead of its place.
	call func()
	used bool
}

func (q *queue) join() *ticket {
	t := &ticket{queue: q, called: make(chan struct{})}
	t.call = sync.OnceFunc(func() { close(t.called) })
	q.waiting = append(q.waiting, t)
	q.waiting[0].call()
	return t
}

// use gives up the place, for a copy that has its turn or needs none. The ticket is nil for a node that has no copies.
func (t *ticket) use() {
	if t == nil {
		return
	}
	t.call()
	q := t.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	t.used = true
	for len(q.waiting) > 0 && q.waiting[0].used {
		q.waiting = q.waiting[1:]
	}
	if len(q.waiting) > 0 {
		q.waiting[0].call()
	}
}

// formQueues gives each copy its ticket. The vertices come dependencies first, so none waits for what needs it.
func (w *walk) formQueues(vertices []*vertex) {
	if w.goal == Down {
		return
	}
	queues := map[string]*queue{}
	for _, v := range vertices {
		if group := v.Rollout.Group; group != "" {
			if queues[group] == nil {
				queues[group] = &queue{}
			}
			w.tasks[v].ticket = queues[group].join()
		}
	}
}
