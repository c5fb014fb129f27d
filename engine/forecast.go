package engine

import "slices"

// A forecast is what a pass has learnt, before its first write, from planning its nodes together.
type forecast struct {
	// staying says why a down leaves a node on purpose.
	staying map[*vertex]string
	// held says why a node is not deleted, in a down or for a replacement, though it should be.
	held map[*vertex]string
	// refused are the nodes whose refusal makes a down hold others back.
	refused map[*vertex]bool
	// holders maps a node to the one whose delete will take it along.
	holders map[*vertex]*vertex
	// A holder inherits the needs of the nodes that go with it, since those exist until the holder is deleted.
	moreNeeds, moreDependents map[*vertex][]*vertex
}

// preview plans some vertices, with no writes and no results emitted. The walk that follows reuses its reads.
func (p *pass) preview(vertices []*vertex) map[*vertex]*task {
	w := &walk{pass: p, dry: true, bare: true}
	w.run(vertices)
	return w.tasks
}

// before returns the nodes that must be done before v starts.
func (w *walk) before(v *vertex) []*vertex { return joined(w.goal.before(v), w.moreDependents[v]) }

// after returns the nodes that wait for v.
func (w *walk) after(v *vertex) []*vertex { return joined(w.goal.after(v), w.moreNeeds[v]) }

func joined(some, more []*vertex) []*vertex { return append(slices.Clip(some), more...) }
