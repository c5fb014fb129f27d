package gcp

import (
	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes"
)

// A kind is the table of one sort of resource. Loading, edges, flags, diffs, updates, import,
// prune and the reference all come from it. The functions are for what is special, and may be nil.
type kind struct {
	name, doc, example string
	notes, roles       []string

	api        string // the service that must be on
	command    string // gcloud's words before the verb
	collection string // the word before the name in a resource path
	scope      scope
	// parent is the key that names the resource which this one lives in, and takes its place from.
	parent string
	mark   mark
	// nameless says that its name follows from its keys.
	nameless bool
	// merges lists the verbs that take several names.
	merges  []string
	fields  []field
	outputs []output
	// alsoReads are the JSON fields that functions of the kind read, besides the fields' paths.
	alsoReads []string
	// alsoUses are the JSON paths of links and IPs by which it uses resources, besides its fields.
	alsoUses []string
	// alsoRefers are the kinds that it can refer to by other means than a field's type.
	alsoRefers []string
	// reserved are flags that extra-args may not hold, besides the fields' own.
	reserved []string
	// rejected are keys that people try, each with why it cannot be had.
	rejected map[string]string
	// loses says what data goes with the resource.
	loses string
	// takesAlong is the kind of what a delete may take with it, and so has to read.
	takesAlong string
	// outlivesAPI says that its resources go on existing while their API is off.
	outlivesAPI bool
	// onlyIfNamed says why prune deletes one only when it is named.
	onlyIfNamed string
	// lifecycle is the default one.
	lifecycle engine.Lifecycle

	// At load.
	checkName func(name string) error               // nil: a name as Compute takes them
	identify  func(*node, nodes.Keys, *decl.Report) // sets what scope and name do not: name, place, path
	prepare   func(*node, nodes.Keys, *decl.Report) // rewrites keys before they are parsed
	validate  func(*node) []flaw                    // rules across keys; may also add values that follow from others
	knownAs   func(*node) []string                  // what references may hold instead of its path
	needs     func(*node) []*node                   // edges that no key shows
	serves    func(server *node, other *node) bool  // see engine.Meta.Serves

	// To read it.
	query func(*node) engine.Query               // nil: the shared list of its kind and project
	find  func(*situation) (gjson.Result, error) // nil: the item of that list at its path
	state func(*situation) state                 // nil: steady

	// To change it. The functions that return text say why not, or nothing.
	where         func(*node) []string // flags that say where it is; nil: project and location
	lock          func(*node) string
	create        func(*situation) []engine.Step
	delete        func(*situation) []engine.Step
	mend          func(*situation, changes) engine.Plan // once no fixed key differs
	whyNotCreate  func(*situation) objection
	whyNotDelete  func(*situation) objection
	whyNotReplace func(*situation) objection
	preflight     func(*situation, upheaval) objection    // what the steps after a stop or a delete rely on
	undo          func(*situation, changes) []engine.Step // takes back what could keep it from starting again
	whyStays      func(*situation) string                 // a down leaves it, and that is no failure
	unavailable   func(*situation) bool                   // see engine.Plan.Unavailable

	// To find it without a recipe.
	survey       func(*survey, *kind) []*node     // nil: every item of its list
	everywhere   func(*kind, string) engine.Query // lists a project's in all locations; nil: as Compute does
	listedAs     func(*situation, string) *node   // the node of a key of its list; nil: that key is its path
	namesIn      func(parent *situation) []string // the children that a parent has
	goesWith     func(*node) *node                // what it is deleted with, having no mark of its own
	madeByOthers func(*situation) string          // what made it, if a person did not
}

// A scope says which location a resource has.
type scope int

const (
	global scope = iota
	regional
	zonal
	zonalOrRegional // as identify decides
	ofParent
	ofProject // no location, and no "global" in its path
)

// A class says how a key changes on an existing resource.
type class string

const (
	option   class = ""        // it steers salmon, and is no setting of the resource
	live     class = "live"    // in place
	stopped  class = "stopped" // on a stopped instance
	rolling  class = "rolling" // by re-creating the nodes
	fixed    class = "fixed"   // by replacing the resource
	atCreate class = "create"  // never compared
)

// A field states one key, once. Only key, doc, value, change and path are usual.
type field struct {
	key, doc string
	value    valueType
	change   class
	// path is where gcloud's JSON has it, in gjson's syntax.
	path string
	// absent is what GCP means by leaving it out.
	absent string
	// initial is what a resource is created with when the key is left out.
	initial string
	// implied makes a key that is left out mean absent, instead of not managed.
	implied  bool
	required bool
	// orReplace lets may: [replace] stand in for the permission that the change in place needs.
	orReplace bool
	// flag is gcloud's name for it, if not the key.
	flag string
	// call tells apart the fields that gcloud cannot update together.
	call    string
	reason  engine.Reason // empty: KEY-differs
	aliases []alias

	read        func(*situation) (value, error)
	same        func(s *situation, live, declared value) bool
	createFlags func(*situation, value) []string
	updateFlags func(*situation, change) []string
	// mend gives steps of the field's own, where "update" with flags will not do.
	mend func(*situation, change) []engine.Step
	// whyNot says why this difference is refused, whatever is permitted; whyFixed, why only a replacement mends it.
	whyNot, whyFixed func(*situation, change) string
	// export gives the value that import writes, where that is not what read gives. None leaves the key out.
	export func(*situation, value) value
}

// An alias is gcloud's spelling of a key that has another name here.
type alias struct {
	name    string
	convert func(nodes.Value) (nodes.Value, error) // nil: the value is the same; a Blank result drops the key
}

// An output is a value that a kind gives to other nodes.
type output struct {
	name, doc string
	// path finds it in gcloud's JSON; several values are joined by commas.
	path string
	// known gives it instead if it follows from the recipe alone.
	known func(*node) string
}

// A flaw is a broken rule across a node's keys, told at one of them.
type flaw struct{ key, message string }

// An objection is why a person must decide. The zero one is none.
type objection struct {
	reason  engine.Reason
	message string
}

// A state is how a resource stands, whatever its keys.
type state struct {
	// verdict is OK if it is steady, else Settling, Refused or Unknown.
	verdict engine.Verdict
	reason  engine.Reason
	// message is shown even if it is steady.
	message string
	// deletable says that a down need not wait for it to settle.
	deletable bool
	// dead says that only deleting and creating it helps, which may: [revive] permits.
	dead bool
}

var steady = state{verdict: engine.OK}

// exporting returns a shared field with a kind's own export.
func (f field) exporting(export func(*situation, value) value) field {
	f.export = export
	return f
}

func (k *kind) field(key string) *field {
	for i := range k.fields {
		if k.fields[i].key == key {
			return &k.fields[i]
		}
	}
	return nil
}
