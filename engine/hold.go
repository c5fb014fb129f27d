package engine

import (
	"fmt"
	"maps"
	"slices"
)

// forecastDown finds what a down must leave, and what goes with the delete of something else.
func (p *pass) forecastDown() forecast {
	g, plans := p.graph, map[*vertex]Plan{}
	for v, t := range p.preview(g.selected) {
		plans[v] = t.result.Plan
	}
	kept := newKeeper(g, plans)
	kept.keepDeclared()
	for _, v := range g.selected {
		if plans[v].Stays {
			kept.keepWhole(v, plans[v].Message)
		}
	}
	// An observed node belongs to somebody else, so only its needs are kept, and not the nodes that serve it.
	for _, v := range g.order {
		if v.Lifecycle == Observe {
			kept.keepNeeds(v, "it is only observed")
		}
	}
	kept.keepData()
	f := forecast{staying: kept.why}
	f.holdBack(g, plans)
	f.findHolders(g, plans)
	return f
}

// holdBack finds what a refusal, or a failed read, keeps from being deleted.
func (f *forecast) holdBack(g *Graph, plans map[*vertex]Plan) {
	k := newKeeper(g, plans)
	f.held, f.refused = k.why, map[*vertex]bool{}
	for _, v := range g.selected {
		plan := plans[v]
		// A refusal does not matter for a node that stays anyway. An unknown one does, since it may hold data.
		if plan.Verdict != Unknown && (plan.Verdict != Refused || f.staying[v] != "") {
			continue
		}
		f.refused[v], k.cause = f.staying[v] == "", v
		if k.keepWhole(v, ""); plan.HoldsData {
			k.keepDependents(v)
		}
	}
}

// A keeper works out all that must stay with some nodes.
type keeper struct {
	graph *Graph
	// plans are those of the selected nodes.
	plans   map[*vertex]Plan
	servers []*vertex
	why     map[*vertex]string
	// cause, if set, is the refused node. Messages name it, and not each node's own reason for staying.
	cause *vertex
	// These hold the nodes that each keep method has visited.
	served, fronted, whole, depended map[*vertex]bool
}

func newKeeper(g *Graph, plans map[*vertex]Plan) *keeper {
	return &keeper{
		graph: g, plans: plans, why: map[*vertex]string{},
		servers: slices.DeleteFunc(slices.Clone(g.order), func(v *vertex) bool { return v.Serves == nil }),
		served:  map[*vertex]bool{}, fronted: map[*vertex]bool{}, whole: map[*vertex]bool{},
		depended: map[*vertex]bool{},
	}
}

// keepDeclared keeps what the recipe and the selection say to keep. If a kept node is not selected, the nodes in front
// of it may be deleted, since the user has asked for exactly that.
func (k *keeper) keepDeclared() {
	for _, v := range k.graph.order {
		if v.Lifecycle != Keep && v.Lifecycle != Protect {
			continue
		}
		if why := "its lifecycle is " + string(v.Lifecycle); k.exists(v) {
			k.keepWhole(v, why)
		} else {
			k.keepServed(v, why)
		}
	}
	for _, v := range k.graph.excluded {
		k.keepServed(v, "it is excluded")
	}
}

// keepData keeps what is in a node that stays only because it is needed, if that node holds data.
func (k *keeper) keepData() {
	for more := true; more; {
		more = false
		for _, v := range k.graph.selected {
			if k.why[v] != "" && k.plans[v].HoldsData && !k.whole[v] && v.Lifecycle != Observe {
				k.keepWhole(v, "")
				more = true
			}
		}
	}
}

// exists reports whether the node is selected and not known to be gone.
func (k *keeper) exists(v *vertex) bool {
	plan, selected := k.plans[v]
	return selected && !plan.gone()
}

func (k *keeper) note(v *vertex, why string) (first bool) {
	if _, noted := k.why[v]; noted || v == k.cause {
		return false
	}
	if k.why[v] = why; k.cause != nil {
		k.why[v] = fmt.Sprintf("it stays as long as %s does, which is %s: fix that first",
			k.cause.ID, k.plans[k.cause].Verdict)
	}
	return true
}

func neededBy(v *vertex) string { return fmt.Sprintf("%s stays, and needs it", v.ID) }

// keepNeeds keeps a node and what it needs.
func (k *keeper) keepNeeds(v *vertex, why string) {
	if k.note(v, why) {
		for _, need := range v.needs {
			k.keepNeeds(need, neededBy(v))
		}
	}
}

// keepServed also keeps what serves any of those.
func (k *keeper) keepServed(v *vertex, why string) {
	if k.note(v, why); !visit(k.served, v) {
		return
	}
	for _, need := range v.needs {
		k.keepServed(need, neededBy(v))
	}
	for _, server := range k.servers {
		if !k.served[server] && server.Serves(v.ID) {
			k.keepServed(server, fmt.Sprintf("it serves %s, which stays", v.ID))
		}
	}
}

// keepFronted also keeps what leads traffic to any of those.
func (k *keeper) keepFronted(v *vertex, why string) {
	if k.keepServed(v, why); !visit(k.fronted, v) {
		return
	}
	for _, need := range v.needs {
		k.keepFronted(need, neededBy(v))
	}
	for _, entrance := range v.entrances {
		if k.exists(entrance) {
			k.keepFronted(entrance, fmt.Sprintf("it leads to %s, which stays", v.ID))
		}
	}
}

// keepWhole also keeps what is in or on the node itself.
func (k *keeper) keepWhole(v *vertex, why string) {
	if k.keepFronted(v, why); !visit(k.whole, v) {
		return
	}
	for _, content := range v.contents {
		if k.exists(content) {
			k.keepWhole(content, fmt.Sprintf("it is in or on %s, which stays", v.ID))
		}
	}
}

func (k *keeper) keepDependents(v *vertex) {
	for _, dependent := range v.dependents {
		if !visit(k.depended, dependent) {
			continue
		}
		if k.exists(dependent) {
			k.keepWhole(dependent, "")
		}
		k.keepDependents(dependent)
	}
}

func visit[T comparable](seen map[T]bool, v T) (first bool) {
	first, seen[v] = !seen[v], true
	return first
}

// findHolders finds the nodes that another node's delete removes, so that they need no delete of their own. Nothing is
// then lost if that delete fails, and a child that cannot be deleted alone does not block it.
func (f *forecast) findHolders(g *Graph, plans map[*vertex]Plan) {
	f.holders = map[*vertex]*vertex{}
	f.moreNeeds, f.moreDependents = map[*vertex][]*vertex{}, map[*vertex][]*vertex{}
	goes := func(v *vertex) bool {
		verdict := plans[v].Verdict
		return (verdict == Differs || verdict == Settling) && f.staying[v] == "" && f.held[v] == ""
	}
	for _, v := range g.selected {
		if holder := g.byID[v.GoesWith]; goes(v) && holder != nil && goes(holder) && f.handOverNeeds(v, holder) {
			f.holders[v] = holder
		}
	}
}

// handOverNeeds reports false, and changes nothing, if something that v needs must be deleted before the holder.
func (f *forecast) handOverNeeds(v, holder *vertex) bool {
	needsOf := func(of *vertex) []*vertex { return joined(of.needs, f.moreNeeds[of]) }
	taken := map[*vertex]bool{}
	for _, need := range v.needs {
		switch {
		case need == holder || f.holders[need] == holder || slices.Contains(needsOf(holder), need):
		case reach([]*vertex{need}, needsOf)[holder]:
			return false
		default:
			taken[need] = true
		}
	}
	for need := range maps.Keys(taken) {
		f.moreNeeds[holder] = append(f.moreNeeds[holder], need)
		f.moreDependents[need] = append(f.moreDependents[need], holder)
	}
	return true
}

// leaveToHolder takes the steps out of the plan of a node that goes with its holder, and reports whether it did.
func (t *task) leaveToHolder() bool {
	plan, holder := &t.observed.plan, t.holders[t.vertex]
	if holder == nil || plan.Verdict != Differs && plan.Verdict != Settling {
		return false
	}
	plan.Steps, plan.Message = nil, joinClauses(plan.Message, fmt.Sprintf("it goes with %s", holder.ID))
	t.leftToHolder = true
	return true
}

// followHolder ends a node that was left to its holder, once that has ended.
func (t *task) followHolder() {
	if !t.leftToHolder || t.dry {
		return
	}
	r, holder := &t.result, t.tasks[t.holders[t.vertex]].result
	if holder.Good() && holder.Outcome != Kept {
		r.Found, r.Outcome = r.Plan, Changed
		r.Plan = Plan{Verdict: OK, Message: fmt.Sprintf("it went with %s", holder.ID), Strays: r.Plan.Strays}
	} else {
		r.Outcome, r.Plan.Restated = Blocked, ""
		r.Plan.Message = fmt.Sprintf("it goes with %s, which is not gone", holder.ID)
	}
	t.finished(*r)
}
