package kind

// An Owner says how a kind's resources show which stack they belong to. The driver goes by the first of Mark, Rule,
// Parent and GoesWith that is set. With none they are nobody's, and changing or deleting one takes a standing adopt.
type Owner struct {
	// Mark is where each resource names its stack.
	Mark Mark
	// Rule says why the stack may not make, change or delete the resource, or returns "".
	// One that it objects to is still ok if it is as declared, and a down leaves it.
	Rule func(Observed) string
	// Parent says that it belongs to whoever owns its parent.
	Parent bool
	// GoesWith returns the resource with which prune deletes this one, or nil.
	GoesWith func(Declared) Declared

	// Guest lets any stack create one, though another owns its parent or what it goes with.
	// Changing it then takes a standing adopt.
	Guest bool
	// OnlyIfNamed says why prune deletes one only when it is named.
	OnlyIfNamed string
	// NeverPruned keeps undeclared ones out of prune and of the strays.
	NeverPruned bool
	// Admits says that a child lets somebody in, so that one with no mark in the stack's parent is a stray too.
	Admits bool
}

// MayBeByHand is the usual reason for OnlyIfNamed, and the only one that a review or exact overrules.
const MayBeByHand = "it has no mark of its own, and may have been added by hand"

// Anyones is the Rule of a kind whose resources cannot be marked, and which any stack that declares one may manage.
func Anyones(Observed) string { return "" }
