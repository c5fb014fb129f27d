package kind

import "salmon/engine"

// A Behavior is what a table cannot say. Embed [Default], and override what is special.
// Every method is pure, and may be called many times for one verdict.
type Behavior interface {
	Checker
	Planner
	Inspector
	// Links states how the node stands to others, beyond what its keys refer to.
	Links(Declared) Links
}

// A Checker judges a declaration, before anything is read.
type Checker interface {
	// Prepare rewrites keys before they are parsed.
	Prepare(Draft)
	// Normalize sets the values that follow from others.
	Normalize(Values)
	// Validate applies the rules across keys. It is asked again once outputs are filled in.
	Validate(Declared) []Flaw
}

// A Planner decides on calls. Ownership, the keep mark, users, permission to replace or to lose
// data, and the start after a failed change are the driver's: a planner never sees to them.
type Planner interface {
	// State says how a resource that exists stands, whatever its keys.
	State(Observed) State
	// Create is also asked before a replacement deletes anything. The first call must write the mark.
	Create(Observed) Decision
	// Update gets a steady resource whose fixed keys hold. It is asked with no changes too.
	Update(Observed, Changes) Decision
	Delete(Observed, Purpose) Decision
}

// An Inspector states the facts on which the driver's guards rest.
type Inspector interface {
	// Preflight reads what the calls after a stop, a roll or a delete rely on, besides what keys refer to.
	Preflight(Observed, Upheaval) Objection
	// Uses names what a resource that exists uses, besides what its fields show.
	Uses(Observed) []string
	// MadeBy says what made it, if a person did not. import and prune leave it out then.
	MadeBy(Observed) Maker
	Status(Observed) Status
}

// Versioned is the behavior of a kind whose node stands for whichever of several resources matches its keys.
// The nodes that refer to one take its inputs too, so that they can tell which that is.
type Versioned interface {
	// Current returns the paths of the resources that prune must leave to a declared node.
	Current(Reader) []string
	// NodeName returns the name under which import declares a resource, or why it does not.
	NodeName(Observed) (name, whyNot string)
}

// Links are a node's ties to others. A name is a path, or what some node provides.
type Links struct {
	// Needs come up first, if the recipe has them.
	Needs []string
	// After come up first too, where that makes no cycle. See [engine.Meta].
	After []engine.ID
	// Opens is the path of a resource that it lets others use. Nodes of other kinds that name that come up after it.
	Opens string
	// Provides are the other names by which references know it.
	Provides []string
	// Lag is the failure that those who need it outwait, even if an earlier run wrote it. See also [Kind.Lags].
	Lag engine.Reason
	// Serves reports whether another node relies on it without needing it. See [engine.Meta].
	Serves func(other Declared) bool
	// Lock names what its calls change. Nodes with the same lock never run at once.
	Lock string
	// Host is the project whose shared resources the node at [AttachmentPath] lets its own use.
	Host string
}

// A Purpose is why a resource is deleted.
type Purpose int

const (
	ForDown Purpose = iota
	ForPrune
	ForReplace
)

// A Flaw is a broken rule across a node's keys, told at one of them.
type Flaw struct{ Key, Message string }

// A State is how a resource stands, whatever its keys.
type State struct {
	// Verdict is OK if it is steady, else Settling, Refused or Unknown.
	Verdict engine.Verdict
	Reason  engine.Reason
	// Message is shown even if it is steady.
	Message string
	// Deletable says that a down need not wait for it to settle.
	Deletable bool
	// Dead says that only deleting and creating it helps, which may: [revive] permits.
	Dead bool
	// Mendable says that a change to any key may cure it, though it is Refused as it stands.
	Mendable bool
	// Retried says that Update has calls that may cure it, even if no key has changed.
	Retried bool
}

// SwitchedOff is the reason of a resource that a key which the recipe leaves out keeps from working.
const SwitchedOff engine.Reason = "switched-off"

var Steady = State{Verdict: engine.OK}

// A Maker is something of Google's that makes resources. The zero one is a person.
type Maker struct {
	Name string
	// Answers says that the maker is a resource, which itself uses all that its products use.
	Answers bool
	// Watched has import declare its products with lifecycle: observe, instead of leaving them out.
	Watched bool
}

// A Status describes a resource for people, and says whether it is in service.
type Status struct {
	engine.Status
	// Off says that it is stopped on purpose, and Unavailable that it should be serving and is not.
	Off, Unavailable bool
}

// An Upheaval is what a stop, a roll or a replacement is for.
type Upheaval struct {
	Changes Changes
	// Anew says that the resource is created again, so that every declared key counts.
	Anew bool
}

func (u Upheaval) Touches(keys ...string) bool { return u.Anew || u.Changes.Has(keys...) }

// Value is what a key will be afterwards. It is no value if only GCP knows.
func (u Upheaval) Value(o Observed, key string) Value {
	switch {
	case u.Anew && !o.Has(key):
		return One(o.Kind().Field(key).Initial)
	case u.Anew:
		return o.Value(key)
	}
	return Expected(o, key)
}
