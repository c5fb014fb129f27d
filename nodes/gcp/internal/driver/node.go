package driver

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"salmon/engine"
	"salmon/nodes"
	"salmon/nodes/gcp/internal/kind"
)

// A node is one resource: declared by a spec, or only referred to or found. It does not change once it is linked.
// It implements [kind.Declared].
type node struct {
	kind  *kind.Kind
	stack *stack
	meta  engine.Meta

	name, path string
	// suffix ends the path of a node whose kind has a qualifier.
	suffix string
	place  kind.Place
	parent *node
	// wholes are the declared nodes with which it ends: its parent, and what it is a part of.
	wholes []*node
	// twins are the same node in each of its zones, if it has several.
	twins []*node
	// dir is where the paths that it names start.
	dir string

	// values are the declared keys. One that takes outputs is in deferred too, and here only in part.
	values    map[string]kind.Value
	deferred  nodes.Keys
	may       []string
	extraArgs []string
	// ignore holds the items of that key.
	ignore []string
	exact  bool
	// partial says that the node is only identified, and so may lack keys that a create would need.
	partial bool
	// asDeclared is the node as the recipe has it, if ignore or exact has changed this one's values.
	asDeclared *node
	// lacksSecrets says that the loader has left out secret values, for a command that needs none.
	lacksSecrets bool
	// secrecy is nil if it declares no secret key, and takes no secret.
	secrecy *secrecy
	// keepMarked says that the resource records its lifecycle beside the mark.
	keepMarked bool
	// managed says that the recipe has lifecycle: manage in so many words, which overrules such a record.
	managed bool
	// leftover says that the stack owns it and no longer declares it.
	leftover bool
	// stray says that it is a leftover on or in a declared resource, which has shown it to be the stack's to remove.
	stray bool
	// spared says why prune leaves it, and onlyIfNamed why prune does unless it is named.
	spared, onlyIfNamed string
	// unchecked says what could be using it that prune could not list.
	unchecked string
}

func (n *node) Kind() *kind.Kind            { return n.kind }
func (n *node) Name() string                { return n.name }
func (n *node) Place() kind.Place           { return n.place }
func (n *node) Project() string             { return n.place.Project }
func (n *node) Path() string                { return n.path }
func (n *node) Parent() kind.Declared       { return orNil(n.parent) }
func (n *node) Stack() kind.Stack           { return n.stack }
func (n *node) ID() engine.ID               { return n.meta.ID }
func (n *node) InRecipe() bool              { return n.meta.ID != "" }
func (n *node) Leftover() bool              { return n.leftover }
func (n *node) Lifecycle() engine.Lifecycle { return n.meta.Lifecycle }
func (n *node) Value(key string) kind.Value { return n.values[key] }
func (n *node) Text(key string) string      { return n.values[key].Text() }
func (n *node) IsTrue(key string) bool      { return n.Text(key) == "true" }
func (n *node) Absent() bool                { return n.meta.Absent }
func (n *node) LacksSecrets() bool          { return n.lacksSecrets }
func (n *node) ExtraArgs() []string         { return n.extraArgs }

func (n *node) OwnClaim() kind.Claim {
	return kind.Claim{Owner: n.stack.name, Kept: n.keepMarked, Ours: true}
}

func (n *node) Has(key string) bool {
	_, declared := n.values[key]
	return declared || n.Waits(key)
}

func (n *node) Waits(key string) bool {
	_, deferred := n.deferred[key]
	return deferred
}

func (n *node) LocalPath(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(cmp.Or(n.dir, n.stack.dir), path)
}

func (n *node) Call(verb string, flags ...string) kind.Call {
	call := n.kind.Locator.Call(n, verb)
	call.Flags = slices.Concat(flags, call.Flags)
	call.Merge = call.Merge || slices.Contains(n.kind.Merges, verb)
	return call
}

func (n *node) links() kind.Links { return n.kind.Behavior.Links(n) }

// permits reports whether the recipe or this run gives the node a permission.
func (n *node) permits(grants engine.Grants, permission string) bool {
	return slices.Contains(n.may, permission) || n.InRecipe() && grants.Allow(n.meta.ID, permission)
}

func (n *node) shortID() engine.ID {
	if n.parent != nil {
		return engine.ID(n.kind.Name + "/" + n.parent.name + "/" + n.name)
	}
	return engine.ID(n.kind.Name + "/" + n.name)
}

// editable returns a copy whose values may be changed.
func (n *node) editable() *node {
	edited := *n
	edited.values, edited.deferred = make(map[string]kind.Value, len(n.values)), maps.Clone(n.deferred)
	maps.Copy(edited.values, n.values)
	edited.asDeclared = cmp.Or(n.asDeclared, n)
	return &edited
}

func (n *node) self() *node { return n }

// nodeBehind undoes the view that a kind was given.
func nodeBehind(d kind.Declared) *node {
	if d == nil {
		return nil
	}
	return d.(interface{ self() *node }).self()
}

// orNil keeps a nil node from becoming an interface that is not nil.
func orNil(n *node) kind.Declared {
	if n == nil {
		return nil
	}
	return n
}

// settable implements [kind.Values], for a node that has its values to itself.
type settable struct{ *node }

func (s settable) Set(key string, v kind.Value) { s.values[key] = v }
func (s settable) Unset(key string)             { delete(s.values, key) }

// flaws completes the node's values, and judges them together.
func (n *node) flaws() []kind.Flaw {
	if n.partial {
		return nil
	}
	n.kind.Behavior.Normalize(settable{n})
	return n.kind.Behavior.Validate(n)
}
