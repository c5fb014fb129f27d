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
// It starts a pass of Up every interval, and sooner for nodes that are due. A pass skips the nodes that an earlier one
// still works on, and those that are backing off. Every event goes to Observe.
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

	graph   *Graph
	watches map[ID]*watched
	// strays holds the last result of each that is still to be removed.
	strays   map[ID]Result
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
	// Steps that an old pass has not begun might contradict the new recipe.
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
		if w.phase == inPass && watches[id] == nil {
			watches[id] = w
		}
	}
	s.graph, s.watches, s.strays = g, watches, map[ID]Result{}
	s.readTimes.Clear()
	s.nextFull, s.wake = time.Now(), time.Now()
	return left
}

// startDue starts a pass over the nodes whose time has come.
func (s *server) startDue() {
	due := s.takeDue()
	if len(due) == 0 && len(s.graph.selected) > 0 {
		return
	}
	p := s.newPass(s.ctx, s.graph, Up)
	s.passes[p] = true
	w := s.newWalk(p, due)
	go func() {
		w.forecast = p.holdReplacements(p.previewReplacements(present(due)))
		w.runWhole(due, nil)
		p.stopped = p.stopping()
		p.close()
		s.ended <- p
	}()
}

func (s *server) takeDue() (due []*vertex) {
	now := time.Now()
	full := !now.Before(s.nextFull)
	if full {
		s.nextFull = now.Add(jitter(s.interval, 0.1))
	}
	s.wake = s.nextFull
	taken := map[*vertex]bool{}
	for _, v := range s.graph.selected {
		switch w := s.watches[v.ID]; {
		case w.phase == inPass:
		case !w.isDue(now, full):
			s.wakeFor(w)
		case s.awaitsNeed(v, taken):
			w.enter(owed, time.Time{})
		default:
			w.enter(inPass, time.Time{})
			due, taken[v] = append(due, v), true
		}
	}
	return due
}

// newWalk gives a walk its own copy of what earlier ones have learnt.
func (s *server) newWalk(p *pass, due []*vertex) *walk {
	w := &walk{pass: p, dry: s.DryRun, earlier: map[ID]Result{}, unfinished: map[ID]unfinished{}}
	w.finished = func(r Result) { s.results <- passResult{r, p, p.stopping()} }
	for _, v := range due {
		for _, need := range v.needs {
			if watch := s.watches[need.ID]; watch.phase != inPass {
				w.earlier[need.ID] = watch.last
			}
		}
	}
	futile := map[ID]bool{}
	for _, v := range s.graph.selected {
		watch := s.watches[v.ID]
		if left := watch.unfinished; left.memo != "" || len(left.recovery) > 0 || !left.showsBy.IsZero() {
			w.unfinished[v.ID] = watch.unfinished
		}
		if watch.futile {
			futile[v.ID] = true
		}
		if watch.futile && v.Rollout.Group != "" {
			w.halted.Store(v.Rollout.Group, v.ID)
		}
	}
	w.veto = func(id ID, plan Plan) string {
		if futile[id] && plan.disruptive() {
			return "a stop or a replacement did not fix it, so none is tried again: " +
				"fix the recipe, or reload it to try once more"
		}
		return ""
	}
	return w
}

// awaitsNeed reports whether something that v needs has no result yet, and gets none in the pass being made.
func (s *server) awaitsNeed(v *vertex, taken map[*vertex]bool) bool {
	for _, need := range v.needs {
		if w := s.watches[need.ID]; !taken[need] && (w.phase == inPass || w.phase == owed) {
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

// note records a node's result, emits it, and sets when the node and its dependents are next due.
func (s *server) note(r passResult) {
	if r.Undeclared {
		s.noteStray(r.Result)
		return
	}
	w, v := s.watches[r.ID], s.graph.byID[r.ID]
	now := time.Now()
	if r.cutShort || r.pass.graph != s.graph {
		// The result of a node that was cut short is only worth reporting if it ran a step.
		if len(r.Ran) > 0 {
			s.emit(r.Result)
		}
		w.enter(owed, now)
		s.wakeFor(w)
		return
	}
	result, moved := w.note(r.Result, now, s.interval, s.DryRun)
	s.emit(result)
	s.wakeFor(w)
	for _, dependent := range v.dependents {
		if d := s.watches[dependent.ID]; d != nil && d.phase != inPass && (d.phase == owed || moved && result.Good()) {
			d.dueAt = now
			s.wakeFor(d)
		}
	}
}

// noteStray reports how the removal of a stray has ended. One that has failed is tried again by the next pass.
func (s *server) noteStray(r Result) {
	last, told := s.strays[r.ID]
	r.Repeat = told && sameStanding(last, r) && len(r.Ran) == 0
	if s.strays[r.ID] = r; r.Outcome == Changed {
		delete(s.strays, r.ID)
	}
	s.emit(r)
}

func (s *server) allGood() bool {
	for _, v := range s.graph.selected {
		if !s.watches[v.ID].last.Good() {
			return false
		}
	}
	return true
}
