package gcp_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
	"salmon/internal/sandbox"
	"salmon/internal/sandbox/sandboxtest"
	"salmon/nodes/command"
	"salmon/nodes/gcp"
	"salmon/nodes/gcp/gcloud"
	"salmon/recipes"
)

// top is the top level of a recipe that has none, and the constants are where its resources are.
const (
	top      = "stack: shop\nproject: demo-project\nzone: europe-west1-b\nnodes:\n"
	inGlobal = "projects/demo-project/global/"
	inRegion = "projects/demo-project/regions/europe-west1/"
	inZone   = "projects/demo-project/zones/europe-west1-b/"
)

// load takes a whole recipe, or only the items of its nodes.
func load(t testing.TB, recipe string, vars ...string) *recipes.Recipe {
	t.Helper()
	loaded, err := tryLoad(recipe, vars...)
	require.NoError(t, err)
	return loaded
}

// tryLoad takes vars as NAME=VALUE.
func tryLoad(recipe string, vars ...string) (*recipes.Recipe, error) {
	if !strings.Contains(recipe, "\nnodes:") {
		recipe = top + recipe
	}
	options := recipes.Options{Vars: map[string]string{}}
	for _, v := range vars {
		name, value, _ := strings.Cut(v, "=")
		options.Vars[name] = value
	}
	return recipes.Parse("salmon.yaml", []byte(recipe), options)
}

func ready(t testing.TB, name string) string {
	t.Helper()
	text, err := recipes.Init(name, "shop", "demo-project")
	require.NoError(t, err)
	return string(text)
}

// A world is a sandbox, and an engine that reaches it through real gcloud.
type world struct {
	*sandboxtest.Sandbox
	t   *testing.T
	cli *gcloud.CLI
	// Engine runs the passes; a test may set its Grants, Timeout and so on.
	Engine engine.Engine
	// snapshot, if set, gets all that the passes show and send.
	snapshot *strings.Builder
}

// newWorld also makes the test parallel: gcloud's time is what the suite is made of.
func newWorld(t *testing.T, options ...sandbox.Options) *world {
	t.Helper()
	t.Parallel()
	w := &world{Sandbox: sandboxtest.New(t, append(options, sandbox.Options{})[0]), t: t}
	w.cli = w.CLI()
	w.Engine.Backends = gcp.Backends(w.cli)
	maps.Copy(w.Engine.Backends, command.Backends())
	return w
}

// may grants permissions to all nodes from now on, in place of any before.
func (w *world) may(permissions ...string) { w.Engine.Grants = engine.Grants{Permissions: permissions} }

func (w *world) check(recipe string, vars ...string) outcome {
	w.t.Helper()
	return w.pass(engine.Engine.Check, load(w.t, recipe, vars...).Graph)
}

func (w *world) up(recipe string, vars ...string) outcome {
	w.t.Helper()
	return w.pass(engine.Engine.Up, load(w.t, recipe, vars...).Graph)
}

func (w *world) down(recipe string, vars ...string) outcome {
	w.t.Helper()
	return w.pass(engine.Engine.Down, load(w.t, recipe, vars...).Graph)
}

func (w *world) prune(recipe string, everywhere bool) outcome {
	w.t.Helper()
	loaded := load(w.t, recipe)
	left, err := gcp.Leftovers(w.t.Context(), w.Engine, loaded.Graph, loaded.Stack, everywhere)
	require.NoError(w.t, err)
	return w.pass(engine.Engine.Down, left)
}

// imported returns the recipe that import writes for demo-project, under a stack name.
func (w *world) imported(stack string, kinds ...string) string {
	w.t.Helper()
	top := load(w.t, "  []").Stack
	top.Name = stack
	text, err := gcp.Import(w.t.Context(), w.Engine, top, kinds)
	require.NoError(w.t, err)
	if w.snapshot != nil {
		fmt.Fprintf(w.snapshot, "== import\n%s", text)
	}
	return string(text)
}

func (w *world) pass(run func(engine.Engine, context.Context, *engine.Graph) []engine.Result, g *engine.Graph) outcome {
	o := outcome{t: w.t, results: map[engine.ID]engine.Result{}}
	e := w.Engine
	e.Observe = func(event engine.Event) {
		if step, ok := event.(engine.StepEvent); ok && step.Done {
			o.calls = append(o.calls, step)
		} else if read, ok := event.(engine.ReadEvent); ok && read.Done {
			o.reads = append(o.reads, strings.Join(read.Query.Argv, " "))
		}
		if w.Engine.Observe != nil {
			w.Engine.Observe(event)
		}
	}
	before := len(w.Writes())
	for _, r := range run(e, w.t.Context(), g) {
		o.results[r.ID] = r
	}
	o.writes = w.Writes()[before:]
	if w.snapshot != nil {
		o.describe(w.snapshot)
	}
	return o
}

// unchanging runs passes that must not write, with each query going to gcloud once for all of them.
func (w *world) unchanging(passes func()) {
	backends := w.Engine.Backends
	w.Engine.Backends = maps.Clone(backends)
	w.Engine.Backends["gcloud"] = &readOnce{t: w.t, backend: backends["gcloud"]}
	passes()
	w.Engine.Backends = backends
}

type readOnce struct {
	t        *testing.T
	backend  engine.Backend
	listings sync.Map
}

func (r *readOnce) Read(ctx context.Context, q engine.Query) engine.Listing {
	if known, ok := r.listings.Load(q.Key()); ok {
		return known.(engine.Listing)
	}
	listing := r.backend.Read(ctx, q)
	if ctx.Err() == nil {
		r.listings.Store(q.Key(), listing)
	}
	return listing
}

func (r *readOnce) Run(_ context.Context, b engine.Batch) error {
	r.t.Errorf("a write where there must be none: %s", strings.Join(b.Argv(), " "))
	return errors.New("no writes")
}

// An outcome is what one pass did.
type outcome struct {
	t       *testing.T
	results map[engine.ID]engine.Result
	calls   []engine.StepEvent
	reads   []string
	// writes are the requests that reached the sandbox.
	writes []sandbox.Request
}

func (o outcome) of(id engine.ID) engine.Result {
	o.t.Helper()
	require.Contains(o.t, slices.Collect(maps.Keys(o.results)), id)
	return o.results[id]
}

// good requires every node to have reached the goal, or to be meant to stay.
func (o outcome) good() outcome {
	o.t.Helper()
	var bad []string
	for _, id := range slices.Sorted(maps.Keys(o.results)) {
		if r := o.results[id]; !r.Good() {
			bad = append(bad, fmt.Sprintf("%s: %s %s: %s", id, r.Plan.Verdict, r.Outcome, r.Plan.Message))
		}
	}
	require.Empty(o.t, strings.Join(bad, "\n"))
	return o
}

// clean is good, and also requires that no call failed on the way.
func (o outcome) clean() outcome {
	o.t.Helper()
	for _, call := range o.calls {
		assert.NoError(o.t, call.Err, strings.Join(call.Batch.Argv(), " "))
	}
	return o.good()
}

func (o outcome) wroteNothing() outcome {
	o.t.Helper()
	assert.Empty(o.t, o.actions())
	assert.Empty(o.t, o.writes)
	return o
}

// all requires one verdict of every node.
func (o outcome) all(verdict engine.Verdict) outcome {
	o.t.Helper()
	require.NotEmpty(o.t, o.results)
	for id, r := range o.results {
		assert.Equal(o.t, verdict.String(), r.Plan.Verdict.String(), "%s: %s", id, r.Plan.Message)
	}
	return o
}

// is requires a node's verdict, and reasons among its own.
func (o outcome) is(id engine.ID, verdict engine.Verdict, reasons ...engine.Reason) outcome {
	o.t.Helper()
	plan := o.of(id).Plan
	assert.Equal(o.t, verdict.String(), plan.Verdict.String(), "%s: %s", id, plan.Message)
	assert.Subset(o.t, plan.Reasons, append([]engine.Reason{}, reasons...), "%s: %s", id, plan.Message)
	return o
}

// actions lists the calls as they ended, each as "stop web-1 web-2".
func (o outcome) actions() (actions []string) {
	for _, call := range o.calls {
		actions = append(actions, strings.Join(append([]string{call.Batch.Step.Action}, slices.Sorted(slices.Values(call.Batch.Names))...), " "))
	}
	return actions
}

func actionsOf(steps []engine.Step) (actions []string) {
	for _, step := range steps {
		actions = append(actions, step.Action)
	}
	return actions
}
