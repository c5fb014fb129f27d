package engine

// A Stray is something that the stack owns and the recipe does not declare.
type Stray struct {
	Node     ID
	Location string
	// Declare is the recipe's line that would declare it, and Remove the command that would remove it.
	Declare, Remove string
	// Removal, if set, is a node that needs no other. An up takes it down once all that it Serves has succeeded.
	Removal Node
}

// A StrayFinder is a [Node] that can pick the strays out of the lists that it reads.
// Many nodes share a list, so a pass asks only one of each scope, and puts the answer in that node's result.
type StrayFinder interface {
	// StrayScope is the same for nodes that would find the same strays.
	StrayScope() string
	// FindStrays gets a snapshot on which the node was given a verdict.
	FindStrays(Snapshot) []Stray
}

func (t *task) findStrays() []Stray {
	defer func() { _ = recover() }() // a panic while looking for strays must not end the run
	finder, ok := t.vertex.node.(StrayFinder)
	if !ok || t.bare || t.observed.plan.Verdict == Unknown {
		return nil
	}
	if _, searched := t.searched.LoadOrStore(finder.StrayScope(), true); searched {
		return nil
	}
	return finder.FindStrays(t.observed.Snapshot)
}
