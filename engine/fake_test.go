package engine_test

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"salmon/engine"
)

// The states of a thing in the fake world. An absent one has none.
const (
	good     = "good"
	drifted  = "drifted"  // needs stop, fix, start
	halfway  = "halfway"  // stopped, needs fix and start
	off      = "off"      // needs start
	changing = "changing" // settling
	foreign  = "foreign"  // refused
	full     = "full"     // refused for its data
	broken   = "broken"   // needs delete, create
)

const callTime = time.Second

// A world is a backend with things in it. Every call takes callTime, or as long as slow says.
type world struct {
	mu     sync.Mutex
	things map[string]string
	// fail gives the error of a call, as "list" or "create a", before it has any effect.
	fail func(call string) error
	slow map[string]time.Duration

	reads            int
	calls            []string
	running, busiest int
	maxDown          int
	events           []engine.Event
}

func newWorld(things map[string]string) *world {
	w := &world{things: map[string]string{}, fail: func(string) error { return nil }}
	maps.Copy(w.things, things)
	return w
}

func (w *world) engine() engine.Engine {
	return engine.Engine{Backends: map[string]engine.Backend{"fake": w}, Observe: func(e engine.Event) {
		w.do(func() { w.events = append(w.events, e) })
	}}
}

func (w *world) do(f func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	f()
}

func (w *world) set(name, state string) { w.do(func() { w.things[name] = state }) }

func (w *world) state(name string) (state string) {
	w.do(func() { state = w.things[name] })
	return state
}

func (w *world) log() (calls []string) {
	w.do(func() { calls = slices.Clone(w.calls) })
	return calls
}

func (w *world) take(ctx context.Context, call string) error {
	w.do(func() { w.running++; w.busiest = max(w.busiest, w.running) })
	defer w.do(func() { w.running-- })
	select {
	case <-time.After(max(callTime, w.slow[call])):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (w *world) Read(ctx context.Context, _ engine.Query) (listing engine.Listing) {
	w.do(func() { w.reads++; listing = engine.Listing{Items: maps.Clone(w.things), Err: w.fail("list")} })
	if err := w.take(ctx, "list"); err != nil {
		listing.Err = err
	}
	return listing
}

func (w *world) Run(ctx context.Context, b engine.Batch) (err error) {
	call := strings.Join(slices.Concat([]string{b.Step.Action}, slices.Sorted(slices.Values(b.Names)), b.Step.Flags),
		" ")
	w.do(func() { w.calls = append(w.calls, call) })
	if err := w.take(ctx, call); err != nil {
		return err
	}
	w.do(func() {
		for _, name := range b.Names {
			if failure := w.fail(b.Step.Action + " " + name); failure != nil {
				err = failure
			} else if b.Step.Action == "delete" {
				// What is named NAME/PART is in it.
				maps.DeleteFunc(w.things, func(other, _ string) bool { return strings.HasPrefix(other+"/", name+"/") })
			} else if b.Step.Action != "label" && b.Step.Action != "roll" {
				w.things[name] = map[string]string{
					"create": good, "stop": halfway, "fix": off, "start": good, "restart": drifted, "guard": "guarded",
				}[b.Step.Action]
			}
		}
		down := 0
		for _, state := range w.things {
			if state == halfway || state == off {
				down++
			}
		}
		w.maxDown = max(w.maxDown, down)
	})
	return err
}

// failing makes calls fail, each a number of times; a negative one is for ever.
func (w *world) failing(err error, times map[string]int) {
	w.do(func() {
		w.fail = func(call string) error {
			if times[call] == 0 {
				return nil
			}
			times[call]--
			return err
		}
	})
}

var (
	errFinal   = &engine.Failure{Reason: "denied", Message: "no permission"}
	errPassing = &engine.Failure{Class: engine.Passing, Message: "throttled"}
)

type thing struct {
	meta    engine.Meta
	merge   bool
	lags    bool
	lock    string
	recheck time.Time
	// backend is the world that it lives in, and first a step with no effect before a stop.
	backend, first string
}

func node(id engine.ID, needs ...engine.ID) *thing {
	return &thing{meta: engine.Meta{ID: id, Needs: needs, Outputs: []string{"ip"}}, backend: "fake"}
}

func (n *thing) with(change func(*thing)) *thing {
	change(n)
	return n
}

func (n *thing) lifecycle(l engine.Lifecycle) *thing {
	return n.with(func(n *thing) { n.meta.Lifecycle = l })
}

func (n *thing) list() engine.Query { return engine.Query{Backend: n.backend, Argv: []string{"list"}} }

func (n *thing) Meta() engine.Meta { return n.meta }

func (n *thing) Reads(engine.Snapshot) []engine.Query { return []engine.Query{n.list()} }

func (n *thing) Plan(s engine.Snapshot) engine.Plan {
	listing := s.Listing(n.list())
	if listing.Err != nil {
		return engine.Unread(listing.Err)
	}
	state := listing.Items[string(n.meta.ID)]
	if slices.ContainsFunc(n.meta.Within, func(id engine.ID) bool { return s.Replaced[id] }) {
		state = ""
	}
	plan := engine.Plan{Reasons: []engine.Reason{engine.Reason(state)}, Lock: n.lock, RecheckAt: n.recheck,
		Lags: n.lags, ShowsLate: n.lags,
		TakesTurn: state == drifted, Unavailable: state == halfway || state == off}
	if state == good || state == drifted {
		plan.Outputs = map[string]string{"ip": "ip-of-" + string(n.meta.ID)}
	}
	var actions []string
	switch {
	case state == changing:
		plan.Verdict = engine.Settling
	case state == foreign || state == full:
		plan.Verdict, plan.HoldsData = engine.Refused, state == full
	case s.Goal == engine.Down && state == "", s.Goal == engine.Up && state == good:
		plan.Verdict = engine.OK
	case s.Goal == engine.Down:
		plan.Verdict, actions = engine.Differs, []string{"delete"}
	case state == broken:
		plan.Verdict, plan.Replaces, actions = engine.Differs, true, []string{"delete", "create"}
	case state == "":
		plan.Verdict, actions = engine.Missing, []string{"create"}
	default:
		plan.Verdict, actions = engine.Differs,
			map[string][]string{drifted: {"stop", "fix", "start"}, halfway: {"fix", "start"}, off: {"start"}}[state]
	}
	if plan.TakesTurn && n.first != "" {
		actions = append([]string{n.first}, actions...)
	}
	for _, action := range actions {
		plan.Steps = append(plan.Steps,
			engine.Step{Backend: n.backend, Action: action, Command: []string{action}, Name: string(n.meta.ID),
				Flags: slices.Collect(maps.Values(s.Inputs)), Merge: n.merge,
				Disruptive: action == "stop" || action == "delete" || action == "roll"})
	}
	return plan
}

func graph(t *testing.T, things ...*thing) *engine.Graph {
	t.Helper()
	var nodes []engine.Node
	for _, n := range things {
		nodes = append(nodes, n)
	}
	g, err := engine.NewGraph(nodes...)
	require.NoError(t, err)
	return g
}

// endings gives each result as "verdict outcome".
func endings(results []engine.Result) map[engine.ID]string {
	all := map[engine.ID]string{}
	for _, r := range results {
		all[r.ID] = strings.TrimSpace(r.Plan.Verdict.String() + " " + string(r.Outcome))
	}
	return all
}
