package property

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes/gcp"
	"salmon/nodes/gcp/internal/kindtest"
	"salmon/recipes"
	"salmon/report"
)

type verb string

const (
	up         verb = "up"
	upByPlan   verb = "check --save, then up --plan"
	upAndPrune verb = "check --prune --save, then up --plan"
	down       verb = "down"
	prune      verb = "prune"
	release    verb = "release"
	onlyCheck  verb = "check"
)

// A command is one run of salmon, and what goes wrong around it.
type command struct {
	verb verb
	// node, if set, is named on the command line, and alone gets the permissions.
	node engine.ID
	may  []string
	// reviewed, if set, is the earlier recipe from which the plan was saved.
	reviewed *recipes.Recipe
	trouble
}

func (c command) goesUp() bool { return c.verb == up || c.verb == upByPlan || c.verb == upAndPrune }

func (c command) String() string {
	text := strings.TrimSpace(string(c.verb) + " " + string(c.node))
	if len(c.may) > 0 {
		text += " --may " + strings.Join(c.may, ",")
	}
	switch {
	case c.reviewed != nil:
		text += ", with the plan of the recipe before"
	case c.denied != "":
		text += ", denied " + c.denied
	case c.flaky:
		text += ", while calls fail"
	case c.killAt > 0:
		text += fmt.Sprint(", killed after write ", c.killAt)
	}
	return text
}

// A run is a command that has ended, and what it did.
type run struct {
	command
	recipe        recipe
	before, after map[engine.ID]resource
	events        []event
	results       []engine.Result
	// err is that of a command which ended before its pass.
	err                        error
	failedWrites, refusedReads int
	// unplanned is what the saved plan last said against a step.
	unplanned string
}

func (r run) permits(id engine.ID, permission string) bool {
	return slices.Contains(r.recipe.line(id).may, permission) ||
		slices.Contains(r.may, permission) && (r.node == "" || r.node == id)
}

// hadItsWay reports whether nothing but salmon's own decisions has kept the run from its end.
func (r run) hadItsWay() bool {
	return r.trouble == trouble{} && r.reviewed == nil && r.err == nil && r.failedWrites == 0
}

func (r run) gave(reason engine.Reason) bool {
	return slices.ContainsFunc(r.results, func(result engine.Result) bool {
		return slices.Contains(result.Plan.Reasons, reason)
	})
}

func (r run) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "\n$ salmon %s\n", r.command)
	for _, e := range r.events {
		fmt.Fprintf(&text, "  > %s %s: %s\n", e.effect, e.id, strings.Join(e.Argv(), " "))
	}
	for _, result := range r.results {
		if !result.Good() || result.Outcome == engine.Kept {
			fmt.Fprintln(&text, " ", result.ID, result.Outcome, result.Plan.Verdict, result.Plan.Reasons,
				result.Plan.Message)
		}
	}
	if r.err != nil {
		fmt.Fprintln(&text, " ", r.err)
	}
	return text.String()
}

func (w *world) run(c command, declared recipe, loaded *recipes.Recipe, seed uint64) run {
	ctx, kill := context.WithCancel(context.Background())
	defer kill()
	b := &backend{
		world: w, trouble: c.trouble, recipe: declared, goingUp: c.goesUp(), kill: kill, seed: seed,
		nodes: map[string][]engine.ID{}, calls: map[string]int{},
	}
	e := engine.Engine{Backends: kindtest.BackendsOf(b), Observe: b.observe, Grants: engine.Grants{Permissions: c.may}}
	r := run{command: c, recipe: declared, before: maps.Clone(w.cloud.resources)}
	r.results, r.err = b.walk(ctx, e, c, loaded)

	b.mu.Lock()
	defer b.mu.Unlock()
	r.after, r.events = maps.Clone(w.cloud.resources), b.events
	r.failedWrites, r.refusedReads, r.unplanned = b.failedWrites, b.refusedReads, b.unplanned
	return r
}

// walk does what the command line does.
func (b *backend) walk(
	ctx context.Context, e engine.Engine, c command, loaded *recipes.Recipe,
) (_ []engine.Result, err error) {
	g, goal := loaded.Graph, engine.Up
	var named []string
	var undeclared *engine.Graph
	if c.node != "" {
		named, e.Grants.Nodes = []string{string(c.node)}, map[engine.ID]bool{c.node: true}
	}
	switch c.verb {
	case down:
		goal = engine.Down
	case prune:
		goal = engine.Down
		g, err = gcp.Leftovers(ctx, e, g, loaded.Stack, true)
		if c.node != "" {
			e.Grants.Permissions = append(slices.Clone(c.may), decl.Named)
		}
	case upAndPrune:
		e.Grants.Permissions = append(slices.Clone(c.may), decl.Reviewed)
		undeclared, err = gcp.LeftoversAfterUp(ctx, e, g, loaded.Stack, true)
	case release:
		g, err = gcp.Release(slices.DeleteFunc(g.Nodes(), func(n engine.Node) bool { return n.Meta().ID != c.node }))
	}
	if err == nil {
		g, err = g.Select(goal, named, nil)
	}
	if err == nil && (c.verb == upByPlan || c.verb == upAndPrune) {
		dry, checked := e, g
		if dry.DryRun = true; c.reviewed != nil {
			checked = c.reviewed.Graph
		}
		e.Review, err = b.savedPlan(dry.UpAndPrune(ctx, checked, undeclared), loaded.Stack.Name)
	}
	switch {
	case err != nil:
		return nil, err
	case goal == engine.Down:
		return e.Down(ctx, g), nil
	case c.verb == onlyCheck:
		return e.Check(ctx, g), nil
	}
	return e.UpAndPrune(ctx, g, undeclared), nil
}

func (b *backend) savedPlan(checked []engine.Result, stack string) (func(engine.Proposal) string, error) {
	for _, result := range checked {
		if result.Plan.Verdict == engine.Unknown {
			return nil, fmt.Errorf("no plan is saved, since %s is unknown: %s", result.ID, result.Plan.Message)
		}
	}
	var file bytes.Buffer
	if err := report.SavePlan(&file, report.Options{Stack: stack}, checked); err != nil {
		return nil, err
	}
	plan, err := report.ParsePlan(file.Bytes())
	if err != nil {
		return nil, err
	}
	return func(proposal engine.Proposal) string {
		why := plan.Review(proposal)
		b.mu.Lock()
		defer b.mu.Unlock()
		if why != "" {
			b.unplanned = string(proposal.Node.Meta().ID) + ": " + why
		}
		return why
	}, nil
}
