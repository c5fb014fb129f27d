package main

import (
	"salmon/engine"
	"salmon/report"
)

// A pass is one walk over the selected nodes of a graph.
type pass struct {
	command, stack string
	goal           engine.Goal
	graph          *engine.Graph
	// named are the patterns on the command line.
	named []string
}

func (a *app) passOverRecipe(command string, goal engine.Goal, named []string) error {
	recipe, err := a.loadSelection(goal, named)
	if err != nil {
		return err
	}
	return a.runPass(pass{command, recipe.Stack.Name, goal, recipe.Graph, named})
}

func (a *app) runPass(p pass) error {
	e, err := a.newEngine()
	if err != nil {
		return err
	}
	if e.Grants, err = a.grants(p.graph, p.named); err != nil {
		return err
	}
	options := a.reportOptions(p.command, p.stack)
	options.Goal, options.Nodes = p.goal, len(p.graph.Nodes())

	interrupts := catchInterrupts()
	defer interrupts.release()
	v := a.newView(options)
	interrupts.stopOnHangup()
	interrupts.start(func() { v.aside(func() { a.notice(stoppingNotice) }) })
	e.Stop, e.Observe = interrupts.stop, a.contained(v.observe)
	if !a.yes {
		e.Confirm = func(preview []engine.Result) (yes bool) {
			v.aside(func() { yes = a.confirm(options, preview, interrupts.stop) })
			return yes
		}
	}

	walk := e.Up
	if p.goal == engine.Down {
		walk = e.Down
	}
	results := walk(interrupts.ctx, p.graph)
	v.finish(results)
	return statusOf(results, a.dryRun)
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
