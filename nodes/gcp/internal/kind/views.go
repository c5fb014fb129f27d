package kind

import (
	"time"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes"
)

// Declared is a resource as the recipe has it. One that is only referred to, or was found, has an identity and no keys.
// It is read-only, the slices and maps of its values too: copies share them.
type Declared interface {
	Kind() *Kind
	Name() string
	Place() Place
	Project() string
	// Path is the resource's path, from "projects/" on. No two resources have the same.
	Path() string
	// Parent is what it lives in, declared or not, or nil.
	Parent() Declared
	Stack() Stack

	// ID is empty unless it is InRecipe.
	ID() engine.ID
	InRecipe() bool
	// Leftover reports whether prune has found it. Its keys are then the live ones.
	Leftover() bool
	Lifecycle() engine.Lifecycle
	// OwnClaim is what its mark should say.
	OwnClaim() Claim

	// Has reports whether a key is declared, and Waits whether it takes an output that is not known yet.
	Has(key string) bool
	Waits(key string) bool
	// Ignores reports whether somebody else keeps a key, grants or a kind of child, or one entry of those, as KEY.ENTRY.
	Ignores(what string) bool
	// Absent reports whether it must not exist. It may then lack any key that does not identify it.
	Absent() bool
	// LacksSecrets reports whether secret values that the recipe declares are left out, for want of their variables.
	LacksSecrets() bool
	Value(key string) Value
	Text(key string) string
	IsTrue(key string) bool
	ExtraArgs() []string

	// Resolve finds what a name or a path means, when this node refers to a resource of the kind.
	Resolve(kindName, text string) (Declared, error)
	// LocalPath applies the folder of the node's file to a path.
	LocalPath(path string) string
	// Query is the read that shows whether it exists.
	Query() engine.Query
	// Call applies a verb of its kind to it.
	Call(verb string, flags ...string) Call
}

// A Stack finds nodes. Kinds know each other by name only.
type Stack interface {
	Kind(name string) *Kind
	Kinds() []*Kind
	// At, Child and Of return the declared node of a resource, or else one that only says where it is.
	At(kindName string, p Place, name string) Declared
	Child(parent Declared, kindName, name string) Declared
	// Qualified is Child for a kind with a [Kind.Qualifier], given the value of that key.
	Qualified(parent Declared, kindName, name, qualifier string) Declared
	// Of takes a path or URL, and returns nil for one that is not of the kind.
	Of(kindName, link string) Declared
	// Named returns the declared nodes of a kind that have the name, wherever they are.
	Named(kindName, name string) []Declared
	// All returns the nodes of a kind that this run has, but for the absent ones.
	All(kindName string) []Declared
	// Provider returns the node of this run that has the path or [Links.Provides] the name, or nil.
	Provider(name string) Declared
	// Declares reports whether the recipe has a node at the path. In a prune, the run's nodes are others.
	Declares(path string) bool
}

// Values is a node whose keys have been parsed, while those that follow from others can still be set.
type Values interface {
	Declared
	Set(key string, v Value)
	Unset(key string)
}

// A Draft is a node while it is made from its declaration.
type Draft interface {
	Declared
	// Written returns its keys, properly spelled and not yet parsed. Prepare may change them.
	Written() nodes.Keys
	// Report collects what is wrong with them.
	Report() *decl.Report
	// Ref is its identity as name, project, region, zone and parent give it.
	Ref() Ref
	// ResolveAnywhere is Resolve for what it takes its place from: that is found wherever it is declared.
	ResolveAnywhere(kindName, text string) (Declared, error)
	// ReadFile returns the text of a file that it names. serve watches that file.
	ReadFile(path string) (string, error)
}

// A Reader looks into the snapshot. What that lacks is read, and the same code is then run again.
type Reader interface {
	Declared
	// List returns a query's items. If the read failed they are none, and the plan is unknown whatever is made of that.
	List(engine.Query) map[string]string
	// Peek is List for a read that may fail, as for a hint.
	Peek(engine.Query) engine.Listing
	// Of observes another resource.
	Of(Declared) Observed
	// As observes the node as if an item were its resource.
	As(item gjson.Result) Observed
	Goal() engine.Goal
	// Existing returns what people have made of a kind in its project. A kind that cannot be listed has none.
	Existing(kindName string) []Declared
	// Fail makes the plan unknown. Nil does nothing.
	Fail(error)
}

// Observed is a node, and what was read of its resource.
type Observed interface {
	Reader
	Exists() bool
	// Get takes a gjson path. One outside the kind's fields, outputs and AlsoReads fails the plan.
	Get(path string) gjson.Result
	// Live reads a key. If that cannot be understood, the plan is unknown.
	Live(key string) Value
	// Changes are the declared keys that the resource does not match, in the order of the table.
	Changes() Changes
	// LeavesOut reports whether the recipe says nothing of any of some keys or flags: not even in extra-args or
	// under ignore. Unlike Has, it does not count what exact has reset.
	LeavesOut(keys ...string) bool
	Claim() Claim

	Now() time.Time
	// Serving reports whether the watch loop asks, and not a person.
	Serving() bool
	// Memo is that of the last decision on which this run has acted for the node.
	Memo() string
	// Lagging says that a call has just failed, perhaps for a new account or grant, and is worth another try.
	Lagging() bool
	// Permitted reports whether the recipe or this run gives the node a permission, and With adds some.
	Permitted(permission string) bool
	With(permissions ...string) Observed

	// CreateFlags spells keys as a create takes them.
	CreateFlags(keys ...string) []string
	// CreateCall has every declared key, the secrets, the mark, more flags, and extra-args.
	CreateCall(verb string, more ...string) Call
}

// IsKept reports whether the recipe gives the node the lifecycle keep or protect.
func IsKept(d Declared) bool { return d.Lifecycle() == engine.Keep || d.Lifecycle() == engine.Protect }

// Expected returns what a key will be once its node has had its turn: as declared, else as it is.
// It is no value if neither says.
func Expected(o Observed, key string) Value {
	if o.Has(key) || !o.Exists() {
		return o.Value(key)
	}
	return o.Live(key)
}
