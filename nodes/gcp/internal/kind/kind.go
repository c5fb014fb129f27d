// Package kind is the contract between the driver and the kinds of resource.
//
// A [Kind] is a table of facts, a [Locator] that finds its resources, and a [Behavior] for what is
// special about it. It sees the world through [Declared] and [Observed], and answers with values.
// Nothing here does I/O or reads a clock.
package kind

import (
	"strings"

	"salmon/engine"
	"salmon/nodes/gcp/gcloud"
)

// A Kind is the table of one sort of resource. Loading, edges, flags, diffs, updates, import,
// prune and the reference all come from it.
type Kind struct {
	Name, Doc, Example string
	Notes, Roles       []string

	// API is the service that must be on, and Command gcloud's words before the verb.
	API, Command string
	// Topic is its page of the reference, where its API has too many kinds for one.
	Topic string
	// Collection is the word before the name in a resource's path.
	Collection string
	Scope      Scope
	// Parent is the key that names the resource which this one lives in, and takes its place from.
	Parent string
	// Qualifier is the key that tells apart resources of one name in one parent, as a MySQL user's host does.
	Qualifier string
	// CheckName is nil for a name as Compute takes them.
	CheckName func(name string) error
	// Nameless says that its name follows from its keys.
	Nameless bool

	Fields  []Field
	Outputs []Output
	// AlsoReads are the JSON fields that its code reads, besides the paths of fields and outputs.
	AlsoReads []string
	// AlsoUses are the kinds that it can use by no key of its own, as [Links.Needs] or [Inspector.Uses] say.
	AlsoUses []string
	// Unsaid are the JSON paths of settings that no key covers, as PATH or PATH=USUAL. import tells of those in use.
	// None may hold a secret.
	Unsaid []string
	// Reserved are flags that extra-args may not hold, besides the fields' own.
	Reserved []string
	// Choices are flags of its create command that exclude each other, where gcloud's help does not say so.
	// Each choice is a list of alternatives, and each alternative a list of flags.
	Choices [][][]string
	// Rejected are keys that people try, each with why it cannot be had.
	Rejected map[string]string
	// Merges lists the verbs that take several names.
	Merges []string

	Owner  Owner
	Delete Delete
	// Lifecycle is the default one.
	Lifecycle engine.Lifecycle
	// Lags says that other APIs take minutes to know of a new one, or of a change to what it allows.
	// Its own list may be as slow.
	Lags bool
	// OutlivesAPI says that its resources go on existing while their API is off.
	OutlivesAPI bool
	// EnablesAPIs marks the one kind whose resources, at [APIPath], are the APIs that are on.
	EnablesAPIs bool
	// Shared lets a bare name mean a declared resource in the project that [Links.Host] names.
	Shared bool
	// Roams says that its key zones, in place of zone, lets a resource be in any of several.
	Roams bool
	// OnlyByLocation says that no one list holds all locations, so that namesakes elsewhere are not looked for.
	OnlyByLocation bool
	// Numerous says that a project may have thousands. Its locator then heeds all of [Where].
	Numerous bool

	Locator  Locator
	Behavior Behavior
	// Backends are those that its queries and calls name, besides gcloud.
	Backends map[string]engine.Backend
}

// OnTopic gives a package's kinds their page of the reference.
func OnTopic(topic string, kinds []*Kind) []*Kind {
	for _, k := range kinds {
		k.Topic = topic
	}
	return kinds
}

// An Output is a value that a kind gives to other nodes.
type Output struct {
	Name, Doc string
	// Path finds it in gcloud's JSON; several values are joined by commas.
	Path string
	// Known gives it instead if it follows from the node's identity alone.
	Known func(Declared) string
	// Read gives it instead if no path does.
	Read func(Observed) string
	// Follows are the keys whose change can change it. Left out, those are the keys at its Path, or with Read all.
	Follows []string
	// Lapses says why a node so declared regularly has no such value, with the way out. No key may take it then.
	Lapses func(Declared) string
}

// Field returns the field of a key, or nil.
func (k *Kind) Field(key string) *Field {
	for i := range k.Fields {
		if k.Fields[i].Key == key {
			return &k.Fields[i]
		}
	}
	return nil
}

// NameError says why no resource of the kind can have the name.
func (k *Kind) NameError(name string) error {
	if k.CheckName != nil {
		return k.CheckName(name)
	}
	return CheckResourceName(name)
}

// PathOf is the path of a resource of the kind that has no parent.
func (k *Kind) PathOf(p Place, name string) string {
	middle := "/global/"
	switch {
	case k.Scope == OfProject:
		middle = "/"
	case k.API != ComputeAPI:
		middle = "/locations/" + p.LocationOrGlobal() + "/"
	case p.Zone != "":
		middle = "/zones/" + p.Zone + "/"
	case p.Region != "":
		middle = "/regions/" + p.Region + "/"
	}
	return "projects/" + p.Project + middle + k.Collection + "/" + name
}

// SplitPath reads a path or URL of the kind, from whose front "projects/P/" may be missing.
func (k *Kind) SplitPath(link, project string) (p Place, name string, ok bool) {
	parts := strings.Split(gcloud.ResourcePath(link), "/")
	if p.Project = project; len(parts) > 2 && parts[0] == "projects" {
		p.Project, parts = parts[1], parts[2:]
	}
	if len(parts) < 2 || parts[len(parts)-2] != k.Collection {
		return p, "", false
	}
	name, parts = parts[len(parts)-1], parts[:len(parts)-2]
	switch {
	case len(parts) == 0:
		return p, name, k.Scope == OfProject
	case parts[len(parts)-1] == "global":
		return p, name, len(parts) == 1 || len(parts) == 2 && parts[0] == "locations"
	case len(parts) == 2 && (parts[0] == "zones" || parts[0] == "regions" || parts[0] == "locations"):
		return p.At(strings.ToLower(parts[1])), name, true
	}
	return p, "", false
}

// ComputeAPI is the API whose paths and flags differ from all others'.
const ComputeAPI = "compute.googleapis.com"

// APIPath is the path of the node that turns an API on. The project's nodes of that API need it.
func APIPath(project, api string) string { return "projects/" + project + "/services/" + api }

// ProjectPath is the path of the node that makes a project. All the project's other nodes need it.
func ProjectPath(project string) string { return "projects/" + project + "/project/" + project }

// AttachmentPath is the path of the node that lets a project use the resources of another.
func AttachmentPath(project string) string {
	return "projects/" + project + "/sharedVpcAttachment/" + project
}
