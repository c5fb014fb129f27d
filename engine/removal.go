package engine

import (
	"context"
	"fmt"
	"slices"
)

// present leaves out the vertices that are absent.
func present(vertices []*vertex) []*vertex {
	return slices.DeleteFunc(slices.Clone(vertices), func(v *vertex) bool { return v.Absent })
}

// runWhole makes the changes of an up, and then its deletes. pruned may be nil.
func (w *walk) runWhole(vertices []*vertex, pruned *Graph) []Result {
	results := w.run(present(vertices))
	if w.earlier == nil {
		w.recheck(results)
	}
	// Delete users before what they may be using.
	strays, waiting := w.removableStrays(results)
	removed := slices.Concat(waiting, w.takeDown(strays, w.veto, nil))
	removed = append(removed, w.takeDown(pruned, w.vetoOfPrune(results), removed)...)

	absent := map[*vertex]bool{}
	for _, v := range vertices {
		absent[v] = v.Absent
	}
	return slices.Concat(results, removed, w.takeDown(w.graph.selecting(absent, nil), w.vetoOfAbsent(results), removed))
}

// takeDown has a pass of its own, so that all its reads come after the changes.
func (w *walk) takeDown(g *Graph, veto func(ID, Plan) string, earlier []Result) []Result {
	if g == nil || len(g.selected) == 0 {
		return nil
	}
	p := w.newPass(w.ctx, g.Hiding(w.graph.Secrets()...), Down)
	defer p.close()
	defer context.AfterFunc(w.graceful, p.drain)()
	p.afterUp, p.afterDryUp, p.removed = true, w.dry, map[ID]bool{}
	for _, r := range earlier {
		p.removed[r.ID] = w.dry && r.Plan.Verdict == Differs
	}
	down := &walk{pass: p, forecast: p.forecastDown(), dry: w.dry, veto: veto, finished: w.finished}
	results := down.run(g.selected)
	slices.Reverse(results) // into the order of their steps
	return results
}

// vetoOfPrune keeps the strays after a failure: the old resource of a renamed node may still be doing the work.
func (w *walk) vetoOfPrune(results []Result) func(ID, Plan) string {
	for _, r := range results {
		if !w.endsOK(w.graph.byID[r.ID], r) {
			return func(ID, Plan) string {
				return fmt.Sprintf("nothing is pruned until %s is ok: to delete first, run salmon prune", r.ID)
			}
		}
	}
	return w.veto
}

// vetoOfAbsent keeps an absent node while one that may take its place is not ok.
func (w *walk) vetoOfAbsent(results []Result) func(ID, Plan) string {
	notOK := w.notEndingOK(w.graph.selected, results)
	return func(id ID, plan Plan) string {
		if served := firstServed(w.graph.byID[id].node, notOK); served != nil {
			return fmt.Sprintf("it stays until %s is ok, which may be meant to take its place: "+
				"to delete it first, run salmon up %s", served.ID, id)
		}
		if w.veto == nil {
			return ""
		}
		return w.veto(id, plan)
	}
}

// notEndingOK returns the vertices that should exist and have no result that ends ok.
func (w *walk) notEndingOK(vertices []*vertex, results []Result) []*vertex {
	isOK := map[ID]bool{}
	for _, r := range results {
		isOK[r.ID] = w.endsOK(w.graph.byID[r.ID], r)
	}
	return slices.DeleteFunc(present(vertices), func(v *vertex) bool { return isOK[v.ID] })
}

func firstServed(by Node, among []*vertex) *vertex {
	serves := by.Meta().Serves
	if at := slices.IndexFunc(among, func(v *vertex) bool { return serves != nil && serves(v.ID) }); at >= 0 {
		return among[at]
	}
	return nil
}

// removableStrays returns the graph of the strays that may go now, and a result for each that must wait.
func (w *walk) removableStrays(results []Result) (_ *Graph, waiting []Result) {
	notOK := w.notEndingOK(w.graph.order, results)
	var removals []Node
	seen := map[ID]bool{}
	for _, r := range results {
		for _, stray := range r.Plan.Strays {
			if stray.Removal == nil || !visit(seen, stray.Node) {
				continue
			}
			if served := firstServed(stray.Removal, notOK); served != nil {
				waiting = append(waiting, w.leaveFor(served, stray))
			} else {
				removals = append(removals, stray.Removal)
			}
		}
	}
	g, _ := NewGraph(removals...) // their ids differ, and they have no needs
	return g, waiting
}

func (w *walk) leaveFor(served *vertex, stray Stray) Result {
	r := Result{ID: stray.Node, Outcome: Kept, Absent: true, Undeclared: true, Plan: Plan{Verdict: OK, Stays: true,
		Message: fmt.Sprintf("it is not in the recipe, and stays until a run finds %s ok, which may rely on it",
			served.ID)}}
	if w.finished != nil {
		w.finished(r)
	}
	return r
}
