package kind

import (
	"cmp"
	"strings"

	"salmon/engine"
	"salmon/nodes"
)

// A Class says how a key changes on an existing resource.
type Class string

const (
	Option   Class = ""        // it steers salmon, and is no setting of the resource
	Live     Class = "live"    // in place
	Stopped  Class = "stopped" // with a stop or a restart
	Rolling  Class = "rolling" // by re-creating the nodes
	Fixed    Class = "fixed"   // by replacing the resource
	AtCreate Class = "create"  // never compared
)

// A Relation is how a resource stands to another that one of its keys refers to.
type Relation int

const (
	// Uses keeps the other from being deleted or replaced. So do On and InFront.
	Uses Relation = iota
	// On is for what is on the other, as a firewall rule on a network. It stays if that is kept or refused.
	On
	// InFront is for what leads traffic to the other. It stays if that does. The key may take an output instead.
	InFront
	// PartOf is On for what ends with the other, as a grant on a bucket. It is no user of it.
	PartOf
	// Mentions only orders the two.
	Mentions
)

// A Field states one key, once. Only Key, Path, Type, Change and Doc are usual.
type Field struct {
	Key, Doc string
	// Path is where gcloud's JSON has it, in gjson's syntax.
	Path   string
	Type   Type
	Change Class
	// Absent is what GCP means by leaving it out.
	Absent string
	// Dangling is what GCP puts in the place of a reference whose target was deleted.
	Dangling string
	// Off is the value with which the resource does no work. That is ok only if the recipe declares it.
	Off string
	// Initial is what a resource is created with when the key is left out.
	Initial string
	// Implied makes a key that is left out mean Absent, instead of not managed.
	Implied  bool
	Required bool
	// Access says that each item lets somebody in. With the key left out, the live ones are strays.
	Access bool
	// Grant is the ROLE/MEMBER on the resource that the key stands for. That is no stray if the key is declared.
	Grant string
	// OrReplace lets may: [replace] stand in for the permission that the change in place needs.
	OrReplace bool
	// Exclusive says that what it refers to can have only one user.
	Exclusive bool
	// Relation says how the resource stands to what the key refers to.
	Relation Relation
	// Loose says that GCP deletes what it refers to without a word, and that one of the same name will do again.
	Loose bool
	// Permission is the one that a Stopped key takes, if not stop-to-reconfigure.
	Permission string
	// Added says that the key is newer than its kind, so that recipes may have its flag in extra-args.
	Added bool
	// Flag is gcloud's name for it, if not the key.
	Flag string
	// Group tells apart the fields that gcloud cannot update together.
	Group string
	// Reason is empty for KEY-differs.
	Reason  engine.Reason
	Aliases []Alias

	Read        func(Observed) (Value, error)
	Same        func(o Observed, live, declared Value) bool
	CreateFlags func(Observed, Value) []string
	UpdateFlags func(Observed, Change) []string
	// Mend gives calls of the field's own, where "update" with flags will not do.
	Mend func(Observed, Change) []Call
	// WhyNot says why this difference is refused, whatever is permitted; WhyFixed, why only a replacement mends it.
	WhyNot, WhyFixed func(Observed, Change) string
	// InPlace gives the gcloud command that makes this change of a fixed key, if one does and salmon does not run it.
	// Nothing is replaced for such a change alone.
	InPlace func(Observed, Change) string
	// Reset gives what exact puts back, if that is not always Initial or Absent.
	Reset Reset
	// SetAgain gives the call that sets a password again, which cannot be read and so is never compared.
	SetAgain func(Observed) Call
	// KeepsCopy says that programs read their passwords from this key. One that it holds is set again before it is written.
	KeepsCopy bool
	// Export gives the value that import writes, where that is not what Read gives. None leaves the key out.
	Export func(Observed, Value) Value
}

// IsShared reports whether the key is a map to which other tools write too. Its other entries always stay.
func (f *Field) IsShared() bool {
	return strings.HasSuffix(f.Key, "labels") || strings.HasPrefix(f.Key, "metadata")
}

// An Alias is gcloud's spelling of a key that has another name here.
type Alias struct {
	Name string
	// Convert is nil if the value is the same. A Blank result drops the key.
	Convert func(nodes.Value) (nodes.Value, error)
}

// Exporting returns a shared field with a kind's own export.
func (f Field) Exporting(export func(Observed, Value) Value) Field {
	f.Export = export
	return f
}

// SetAfterCreate returns a shared field for a kind whose create has no flag for it.
func (f Field) SetAfterCreate() Field {
	f.CreateFlags = NoFlags
	return f
}

func (f *Field) AliasNames() (names []string) {
	for _, a := range f.Aliases {
		names = append(names, a.Name)
	}
	return names
}

func (f *Field) FlagName() string { return "--" + cmp.Or(f.Flag, f.Key) }

// Flags spells a value as gcloud takes it. An empty one clears, where gcloud allows that.
func (f *Field) Flags(d Declared, v Value) []string {
	flag, items := f.FlagName(), f.Type.Shown(d, v)
	switch f.Type.Form {
	case nodes.FormBoolean:
		return []string{SwitchFlag(flag, v.Text() == "true")}
	case nodes.FormMap:
		return []string{flag + "=" + JoinPairs(v.Pairs)}
	case nodes.FormSubKeys:
		var flags []string
		for _, item := range items {
			flags = append(flags, flag+"="+item)
		}
		return flags
	default:
		return []string{flag + "=" + strings.Join(items, ",")}
	}
}

// Secret is a value of a secret field, as a call takes it.
func (f *Field) Secret(v Value) Secret {
	return Secret{Flag: f.FlagName(), Pairs: v.Pairs, Key: f.Key, Text: v.Text()}
}
