package gcp_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"salmon/engine"
	"salmon/nodes"
	"salmon/nodes/gcp"
	"salmon/nodes/gcp/internal/kindtest"
)

// A subject is one node of a random stack, and how its resource stands at the start.
type subject struct {
	name, kind string
	needs      []*subject
	may        []string
	stopped    bool // declared so

	exists, off                      bool
	owner                            string
	labelDrift, typeDrift, hardDrift bool
}

func (s *subject) id() engine.ID { return engine.ID(s.kind + "/" + s.name) }

func (s *subject) permits(permission string) bool { return slices.Contains(s.may, permission) }

func (s *subject) ours() bool {
	return !s.exists || s.owner == "shop" || s.owner == "" && s.permits("adopt")
}

// stuck says that up must refuse it, and fixable that neither it nor what it needs is stuck.
func (s *subject) stuck() bool {
	switch {
	case !s.exists:
		return false
	case !s.ours():
		return s.labelDrift || s.typeDrift || s.hardDrift || s.off != s.stopped
	case s.hardDrift:
		return !s.permits("replace")
	}
	return s.typeDrift && !s.permits("stop-to-resize")
}

func (s *subject) fixable() bool {
	return !s.stuck() && !slices.ContainsFunc(s.needs, func(need *subject) bool { return !need.fixable() })
}

func drawSubjects(t *rapid.T) (all []*subject) {
	chance := func(label string, in int) bool { return rapid.IntRange(1, in).Draw(t, label) == in }
	for i := range rapid.IntRange(1, 7).Draw(t, "nodes") {
		s := &subject{name: fmt.Sprint("n", i), kind: "disk", exists: chance("exists", 2),
			labelDrift: chance("label", 3),
			owner:      rapid.SampledFrom([]string{"shop", "shop", "shop", "", "other"}).Draw(t, "owner")}
		if !chance("disk", 3) {
			s.kind, s.stopped, s.off, s.typeDrift, s.hardDrift = "instance", chance("stopped", 4), chance("off", 3),
				chance("type", 2), chance("fixed", 5)
		}
		for _, permission := range []string{"stop-to-resize", "replace", "adopt"} {
			if chance(permission, 2) {
				s.may = append(s.may, permission)
			}
		}
		s.may = append(s.may, "delete-data")
		for _, before := range all {
			if chance("edge", 3) {
				s.needs = append(s.needs, before)
			}
		}
		all = append(all, s)
	}
	return all
}

func (s *subject) spec() nodes.Spec {
	var needs []string
	for _, need := range s.needs {
		needs = append(needs, string(need.id()))
	}
	keys := nodes.Keys{"name": nodes.Text(s.name), "needs": nodes.List(needs...), "may": nodes.List(s.may...),
		"labels": nodes.Text("team=a")}
	if s.kind == "instance" {
		keys["machine-type"], keys["can-ip-forward"], keys["power"] = nodes.Text("big"), nodes.Text("true"),
			nodes.Text(fmt.Sprint(!s.stopped))
	}
	return nodes.Spec{Kind: s.kind, Keys: keys}
}

// resource is as declared, or with drift as at the start.
func (s *subject) resource(drift bool) resource {
	pick := func(drifted bool, wrong, right string) string {
		return map[bool]string{true: wrong, false: right}[drifted]
	}
	r := newResource(s.kind+"s", s.name)
	r.Labels["team"] = pick(drift && s.labelDrift, "b", "a")
	if owner := pick(drift || !s.ours(), s.owner, "shop"); owner != "" {
		r.Labels["salmon-stack"] = owner
	}
	if s.kind == "instance" {
		r.MachineType, r.CanIPForward = pick(drift && s.typeDrift, "small", "big"), !drift || !s.hardDrift
		r.Status = pick(drift && s.off || !drift && s.stopped, "TERMINATED", "RUNNING")
	}
	return r
}

// A referee watches plans, results and writes, and notes every broken promise.
type referee struct {
	mu       sync.Mutex
	subjects []*subject
	goal     engine.Goal
	plans    map[engine.ID]engine.Plan
	// recoveries are the actions by which a node's plans would put it back in service.
	recoveries map[engine.ID][]string
	good       map[engine.ID]bool
	fouls      []string
}

type refereedNode struct {
	engine.Node
	*referee
}

func (n refereedNode) Plan(s engine.Snapshot) engine.Plan {
	plan := n.Node.Plan(s)
	n.mu.Lock()
	defer n.mu.Unlock()
	n.plans[n.Meta().ID] = plan
	if len(plan.Recover) > 0 {
		n.recoveries[n.Meta().ID] = kindtest.ActionsOf(plan.Recover)
	}
	for key, listing := range s.Listings {
		// A list of all zones is only for a hint, and these instances have no disks that could go with them.
		unused := !strings.Contains(key, "--zones") ||
			kindtest.KindOf(n.Meta().ID) == "instance" && strings.Contains(key, "disks\x00")
		if listing.Err != nil && !unused && plan.Verdict != engine.Unknown {
			n.fouls = append(n.fouls, fmt.Sprintf("%s is %s on a failed read", n.Meta().ID, plan.Verdict))
		}
	}
	return plan
}

func (r *referee) observe(event engine.Event) {
	if result, ok := event.(engine.Result); ok {
		r.mu.Lock()
		defer r.mu.Unlock()
		if _, twice := r.good[result.ID]; twice && !slices.Contains(result.Plan.Reasons, "changed-again") {
			r.fouls = append(r.fouls, fmt.Sprintf("two results for %s", result.ID))
		}
		r.good[result.ID] = result.Good()
	}
}

func (r *referee) onWrite(action, name string, target resource, exists bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.subjects[slices.IndexFunc(r.subjects, func(s *subject) bool { return s.name == name })]
	foul := func(broken bool, rule string) {
		if broken {
			r.fouls = append(r.fouls, fmt.Sprintf("%s %s: %s", action, name, rule))
		}
	}
	plan := r.plans[s.id()]
	planned := (plan.Verdict == engine.Missing || plan.Verdict == engine.Differs) &&
		slices.Contains(kindtest.ActionsOf(plan.Steps), action)
	foul(!planned && !slices.Contains(r.recoveries[s.id()], action), "not in its last plan, and no recovery")
	for _, other := range r.subjects {
		first := r.goal == engine.Up && slices.Contains(s.needs, other) ||
			r.goal == engine.Down && slices.Contains(other.needs, s)
		foul(first && !r.good[other.id()], "before "+other.name)
	}
	owner := target.Labels["salmon-stack"]
	foul(exists && action != "create" && owner != "shop" && (owner != "" || !s.permits("adopt")), "not owned")
	foul(action == "stop" && !s.stopped && (!s.typeDrift || !s.permits("stop-to-resize")),
		"stopped without permission or need")
	foul(action == "delete" && r.goal == engine.Up && (!s.hardDrift || !s.permits("replace")),
		"replaced without permission or need")
}

func TestRandomStacksUnderRandomFaults(t *testing.T) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "1000", "rapid.nofailfile": "true"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			require.NoError(t, f.Value.Set(value))
		}
	}
	rapid.Check(t, func(t *rapid.T) { rapid.SyncTest(t, surviveFaults) })
}

func surviveFaults(t *rapid.T) {
	ref := &referee{subjects: drawSubjects(t), plans: map[engine.ID]engine.Plan{}}
	cloud := &memoryCloud{resources: map[string]resource{}, onWrite: ref.onWrite,
		random: rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))}
	var specs []nodes.Spec
	for _, s := range ref.subjects {
		if specs = append(specs, s.spec()); s.exists {
			cloud.resources[s.name] = s.resource(true)
		}
	}
	made, err := gcp.New(nodes.Stack{Name: "shop", Project: "demo-project", Zone: "europe-west1-b"}, specs...)
	require.NoError(t, err)
	for i, node := range made {
		made[i] = refereedNode{node, ref}
	}
	g, err := engine.NewGraph(made...)
	require.NoError(t, err)

	// One job leaves no room to merge or overlap, and must end in the same state.
	jobs := rapid.SampledFrom([]int{0, 1, 3}).Draw(t, "jobs")
	pass := func(goal engine.Goal, faults float64) {
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		stop := make(chan struct{})
		if faults > 0 {
			interrupt := rapid.SampledFrom([]func(){cancel, func() { close(stop) }, func() {}}).Draw(t, "interruption")
			defer time.AfterFunc(time.Duration(rapid.IntRange(0, 30_000).Draw(t, "at"))*time.Millisecond,
				interrupt).Stop()
		}
		ref.goal, ref.good, cloud.faults, cloud.history = goal, map[engine.ID]bool{}, faults, nil
		ref.recoveries = map[engine.ID][]string{}
		e := engine.Engine{
			Backends: map[string]engine.Backend{"gcloud": cloud}, Observe: ref.observe, Stop: stop, Jobs: jobs,
		}
		map[engine.Goal]func(context.Context, *engine.Graph) []engine.Result{engine.Up: e.Up,
			engine.Down: e.Down}[goal](
			ctx, g)
		require.Empty(t, strings.Join(ref.fouls, "\n"))
		require.Len(t, ref.good, len(ref.subjects))
	}

	pass(engine.Up, 0.2)
	pass(engine.Up, 0)
	for _, s := range ref.subjects {
		require.Equal(t, s.fixable(), ref.good[s.id()], "%+v: %+v", s, ref.plans[s.id()])
		if found, exists := cloud.resources[s.name]; s.fixable() {
			require.Equal(t, s.resource(false), found)
		} else if require.Equal(t, s.exists, exists); exists {
			require.Equal(t, s.resource(true), found, "what is refused or blocked is untouched")
		}
	}

	pass(engine.Down, 0.2)
	pass(engine.Down, 0)
	held := map[*subject]bool{}
	for _, s := range slices.Backward(ref.subjects) {
		_, exists := cloud.resources[s.name]
		if held[s] = held[s] || !s.ours(); held[s] {
			for _, need := range s.needs {
				held[need] = true
			}
		}
		require.True(t, exists == !s.ours() || exists && held[s], "%+v", s)
	}
}
