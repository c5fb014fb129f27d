package engine

import (
	"cmp"
	"context"
	"time"
)

// DefaultInterval is the time between the passes of Serve.
const DefaultInterval = time.Minute

// gather lets nodes that fall due at nearly the same time share a pass.
const gather = 200 * time.Millisecond

// A Watch says how Serve watches.
type Watch struct {
	// Interval is the time between passes, give or take a tenth.
	Interval time.Duration
	// Reloads brings graphs that take the place of the one in force.
	Reloads <-chan *Graph
}

// Serve keeps the graph up until the context ends or Stop is closed, and tears nothing down.
//
// It starts a pass of Up every interval, and sooner for nodes that are due. A pass skips the
// nodes that an earlier one still works on, and those that are backing off. All that happens
// is told to Observe.
func (e Engine) Serve(ctx context.Context, g *Graph, watch Watch) {
	s := &server{
		session:  newSession(e),
		ctx:      ctx,
		interval: cmp.Or(max(watch.Interval, 0), DefaultInterval),
		passes:   map[*pass]bool{},
		results:  make(chan passResult),
		ended:    make(chan *pass),
	}
	s.load(g)
	timer := time.NewTimer(0)
	defer timer.Stop()
	for stop, done, reloads := e.Stop, ctx.Done(), watch.Reloads; !s.over || len(s.passes) > 0; {
		select {
		case <-timer.C:
			s.startDue()
		case r := <-s.results:
			s.note(r)
		case p := <-s.ended:
			delete(s.passes, p)
			if !p.stopped {
				s.emit(PassEvent{Good: s.allGood()})
			}
		case next, open := <-reloads:
			if !open {
				reloads = nil
			} else if !s.over {
				s.emit(ReloadEvent{Left: s.load(next)})
			}
		case <-stop:
			s.over, stop, done = true, nil, nil
		case <-done:
			s.over, stop, done = true, nil, nil
		}
		if s.over {
			timer.Stop()
		} else {
			timer.Reset(time.Until(s.wake))
		}
	}
}

// A server is the state of Serve. Only its loop touches it.
type server struct {
	*session
	ctx      context.Context
	interval time.Duration
	over     bool

	graph    *Graph
	watches  map[ID]*watched
	nextFull time.Time
	wake     time.Time

	passes  map[*pass]bool
	results chan passResult
	ended   chan *pass
}

type passResult struct {
	Result
	pass *pass
	// cutShort says that the pass had been told to stop.
	cutShort bool
}

// load puts a graph in force, and returns the nodes that have left.
func (s *server) load(g *Graph) (left []ID) {
	// What an old pass has not begun might be against the new recipe.
	for p := range s.passes {
		p.drain()
	}
	watches := make(map[ID]*watched, len(g.selected))
	for _, v := range g.selected {
		watches[v.ID] = s.watches[v.ID].afterReload()
	}
	if s.graph != nil {
		for _, v := range s.graph.selected {
			if watches[v.ID] == nil {
				left = append(left, v.ID)
			}
		}
	}
	// One that has left and is still in flight must not be started twice if it comes back.
	for id, w := range s.watches {
		if w.busy && watches[id] == nil {
			watches[id] = w
		}
	}
	s.graph, s.watches = g, watches
	s.nextFull, s.wake = time.Now(), time.Now()
	return left
}

// startDue starts a pass over the nodes whose time has come.
func (s *server) startDue() {
	now := time.Now()
	full := !now.Before(s.nextFull)
	if full {
		s.nextFull = now.Add(jitter(s.interval, 0.1))
	}
	s.wake = s.nextFull
	var due []*vertex
	taken := map[*vertex]bool{}
	earlier, left, futile := map[ID]Result{}, map[ID]unfinished{}, map[ID]bool{}
	for _, v := range s.graph.selected {
		w := s.watches[v.ID]
		if w.unfinished.memo != "" || len(w.unfinished.recovery) > 0 {
			left[v.ID] = w.unfinished
		}
		if w.futile {
			futile[v.ID] = true
		}
		switch {
		case w.busy:
		case !w.isDue(now, full):
			s.wakeFor(w)
		case s.awaitsNeed(v, taken):
			w.owed, w.dueAt = true, time.Time{}
		default:
			w.busy, w.owed, w.dueAt, taken[v] = true, false, time.Time{}, true
			due = append(due, v)
			for _, need := range v.needs {
				if !taken[need] {
					earlier[need.ID] = s.watches[need.ID].last
				}
			}
		}
	}
	if len(due) == 0 && len(s.graph.selected) > 0 {
		return
	}
	p := s.newPass(s.ctx, s.graph, Up)
	s.passes[p] = true
	go func() {
		finished := func(r Result) { s.results <- passResult{r, p, p.stopping()} }
		veto := func(id ID, plan Plan) string {
			if futile[id] && plan.disruptive() {
				return "a stop or a replacement did not mend it, so none is tried again: mend the recipe, or reload it to try once more"
			}
			return ""
		}
		w := &walk{pass: p, dry: s.DryRun, earlier: earlier, unfinished: left, veto: veto, finished: finished}
		for id := range futile {
			if group := p.graph.byID[id].Rollout.Group; group != "" {
				w.halted.Store(group, id)
			}
		}
		w.run(due)
		p.stopped = p.stopping()
		p.close()
		s.ended <- p
	}()
}

// awaitsNeed reports whether something that v needs has no result yet, and gets none in the pass being made.
func (s *server) awaitsNeed(v *vertex, taken map[*vertex]bool) bool {
	for _, need := range v.needs {
		if w := s.watches[need.ID]; !taken[need] && (w.busy || w.owed) {
			return true
		}
	}
	return false
}

func (s *server) wakeFor(w *watched) {
	if at := w.dueAt.Add(gather); !w.dueAt.IsZero() && at.Before(s.wake) {
		s.wake = at
	}
}

// note takes in a node's result, tells it, and sets when the node and its dependents are next due.
func (s *server) note(r passResult) {
	w, v := s.watches[r.ID], s.graph.byID[r.ID]
	w.busy = false
	now := time.Now()
	if r.cutShort || r.pass.graph != s.graph {
		// A node that was cut short says nothing of the world, unless it was written to.
		if len(r.Ran) > 0 {
			s.emit(r.Result)
		}
		w.owed, w.dueAt = true, now
		s.wakeFor(w)
		return
	}
	result, moved := w.note(r.Result, now, s.interval, s.DryRun)
	s.emit(result)
	s.wakeFor(w)
	for _, dependent := range v.dependents {
		if d := s.watches[dependent.ID]; d != nil && !d.busy && (d.owed || moved && result.Good()) {
			d.dueAt = now
			s.wakeFor(d)
		}
	}
}

func (s *server) allGood() bool {
	for _, v := range s.graph.selected {
		if !s.watches[v.ID].last.Good() {
			return false
		}
	}
	return true
}
