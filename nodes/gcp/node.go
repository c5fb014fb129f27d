package gcp

import (
	"slices"

	"salmon/engine"
	"salmon/nodes"
)

// A node is one resource: declared by a spec, or only referred to or found. It does not change once it is linked.
type node struct {
	kind  *kind
	stack *stack
	meta  engine.Meta

	name string
	place
	// path is the resource's path, from "projects/" on.
	path string
	// parent is the node that it lives in, declared or not.
	parent *node

	// values are the declared keys. One that takes outputs is in deferred too, and here only in part.
	values    map[string]value
	deferred  nodes.Keys
	may       []string
	extraArgs []string
	// keepMarked says that the resource records its lifecycle beside the mark.
	keepMarked bool
	// managed says that the recipe has lifecycle: manage in so many words, which overrules such a record.
	managed bool
	// leftover says that the stack owns it and no longer declares it.
	leftover bool
	// spared says why prune leaves it, and onlyIfNamed why prune does unless it is named.
	spared, onlyIfNamed string
}

func (n *node) Meta() engine.Meta { return n.meta }

// Reads plans as far as the snapshot allows, and names what that asked for in vain.
func (n *node) Reads(snapshot engine.Snapshot) []engine.Query {
	s := newSituation(n, snapshot)
	s.readAhead()
	if len(*s.wanted) == 0 {
		s.plan()
	}
	return *s.wanted
}

func (n *node) Plan(snapshot engine.Snapshot) engine.Plan { return newSituation(n, snapshot).plan() }

// text returns a declared scalar, or "".
func (n *node) text(key string) string { return n.values[key].text() }

func (n *node) has(key string) bool {
	_, declared := n.values[key]
	_, deferred := n.deferred[key]
	return declared || deferred
}

func (n *node) isTrue(key string) bool { return n.text(key) == "true" }

// declared reports whether the recipe has the node.
func (n *node) declared() bool { return n.meta.ID != "" }

func (n *node) kept() bool {
	return n.meta.Lifecycle == engine.Keep || n.meta.Lifecycle == engine.Protect
}

// permits reports whether the recipe or this run gives the node a permission.
func (n *node) permits(grants engine.Grants, permission string) bool {
	return slices.Contains(n.may, permission) || n.declared() && grants.Allow(n.meta.ID, permission)
}

// howToPermit ends a refusal.
func howToPermit(permission string) string {
	return "add may: [" + permission + "] to the node, or run up --may " + permission
}
