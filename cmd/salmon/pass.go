package main

import (
	"strings"

	"github.com/spf13/cobra"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/report"
)

// passOptions are those of a command that walks a recipe's nodes.
type passOptions struct {
	*engineOptions
	recipe      *recipeOptions
	permissions []string
	yes         bool
	// savePath is where check writes its plan, and planPath the plan that up keeps to.
	savePath, planPath string
}

func (a *app) addPassFlags(cmd *cobra.Command) *passOptions {
	o := &passOptions{recipe: a.addRecipeFlags(cmd), engineOptions: a.addEngineFlags(cmd)}
	o.recipe.addSelectionFlags(cmd)
	a.addJSONFlag(cmd)
	cmd.Flags().Var(permissions(&o.permissions), "may",
		"for the named nodes, or all: "+strings.Join(decl.Permissions, ", "))
	_ = cmd.RegisterFlagCompletionFunc("may", completeFrom(decl.Permissions))
	return o
}

func (o *passOptions) addYesFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "delete without asking")
}

// grants gives this run's permissions to the named nodes, not to what they bring along.
func (o *passOptions) grants(g *engine.Graph, named []string) (engine.Grants, error) {
	nodes, err := namedIn(g, named)
	return engine.Grants{Permissions: o.permissions, Nodes: nodes}, err
}

// namedIn returns the nodes that the patterns name, or nil if there are no patterns.
func namedIn(g *engine.Graph, patterns []string) (map[engine.ID]bool, error) {
	if len(patterns) == 0 {
		return nil, nil
	}
	ids, err := g.Match(patterns...)
	named := make(map[engine.ID]bool, len(ids))
	for _, id := range ids {
		named[id] = true
	}
	return named, err
}

// A pass is one walk over the selected nodes of a graph.
type pass struct {
	command, stack string
	goal           engine.Goal
	graph          *engine.Graph
	// named are the patterns on the command line.
	named []string
}

func (o *passOptions) passOverRecipe(command string, goal engine.Goal, named []string) error {
	recipe, err := o.recipe.loadSelection(goal, named)
	if err != nil {
		return err
	}
	return o.runPass(pass{command, recipe.Stack.Name, goal, recipe.Graph, named})
}

func (o *passOptions) runPass(p pass) error {
	e, err := o.newEngine()
	if err != nil {
		return err
	}
	if e.Grants, err = o.grants(p.graph, p.named); err != nil {
		return err
	}
	if e.Review, err = o.review(p.stack); err != nil {
		return err
	}
	options := o.reportOptions(p.command, p.stack)
	options.Goal, options.Nodes = p.goal, len(p.graph.Nodes())

	interrupts := catchInterrupts()
	defer interrupts.release()
	v := o.newView(options)
	interrupts.stopOnHangup()
	interrupts.start(func() { v.aside(func() { o.notice(stoppingNotice) }) })
	e.Stop, e.Observe = interrupts.stop, o.contained(v.observe)
	if !o.yes {
		e.Confirm = func(preview []engine.Result) (yes bool) {
			v.aside(func() { yes = o.confirm(deleting, options, preview, interrupts.stop) })
			return yes
		}
	}

	walk := e.Up
	if p.goal == engine.Down {
		walk = e.Down
	}
	results := walk(interrupts.ctx, p.graph)
	v.finish(results)
	if err := o.save(options, results); err != nil {
		return err
	}
	return statusOf(results, o.dryRun)
}

// A view is a pass's report, as text or as JSON.
type view struct {
	observe func(engine.Event)
	// aside keeps the report out of the way of something said on standard error.
	aside  func(func())
	finish func([]engine.Result)
}

func (a *app) newView(options report.Options) view {
	if a.json {
		a.events = report.NewJSON(a.stdout, options)
		return view{a.events.Observe, func(say func()) { say() }, func([]engine.Result) {}}
	}
	text := report.NewText(a.stdout, options)
	return view{text.Observe, text.Aside, text.Finish}
}

// contained keeps a bug in a report from ending salmon between a stop and a start.
func (a *app) contained(observers ...func(engine.Event)) func(engine.Event) {
	return func(event engine.Event) {
		for _, observe := range observers {
			if err := guarded(func() error { observe(event); return nil }); err != nil {
				a.stdout.fail(err)
			}
		}
	}
}
