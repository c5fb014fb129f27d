package project

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

var metadataKind = &kind.Kind{
	Name: "project-metadata", Doc: "Metadata that all of a project's instances see. It needs no name.",
	Example: "- kind: project-metadata\n  metadata: enable-oslogin=TRUE\n",
	Notes: []string{
		"The stack owns the keys that it has set, and lists them under the key " + recordPrefix + "STACK. " +
			"Changing or removing any other takes adopt.",
		"down removes the keys that the stack owns. It is never pruned.",
	},
	Roles: []string{"roles/compute.instanceAdmin.v1", "roles/iam.serviceAccountUser"},
	API:   kind.ComputeAPI, Command: "compute project-info", Collection: "metadata", Scope: kind.OfProject,
	Nameless: true, CheckName: func(string) error { return nil },
	Owner:  kind.Owner{Rule: whoseKeys, NeverPruned: true},
	Delete: kind.Delete{Data: kind.NoData},
	Fields: []kind.Field{
		{Key: "metadata", Path: items, Type: metadataItems, Change: kind.Live,
			Export: kind.WithoutKeys(recordPrefix),
			Doc:    "Keys and values. Others than these stay; null removes one. Values are never shown."},
		keys.MetadataFromFile,
	},
	Locator: metadataLocator{}, Behavior: metadata{},
}

const (
	items = "commonInstanceMetadata.items"
	// recordPrefix starts a key on users' projects, and can never change.
	recordPrefix = kind.StackLabel + "-"
)

var metadataItems = func() kind.Type {
	t := keys.Metadata
	t.ReadWhole = kind.PairsIn("key", "value")
	return t
}()

func recordKey(d kind.Declared) string { return recordPrefix + d.OwnClaim().Owner }

type metadataLocator struct{ settingLocator }

func (metadataLocator) Identify(d kind.Draft) kind.Ref {
	return kind.Ref{Place: d.Place(), Name: d.Project()}
}

func (metadataLocator) List(d kind.Declared, _ kind.Where) engine.Query {
	return kind.NewQuery("compute project-info describe", "", []string{"name", "commonInstanceMetadata"},
		"--project="+d.Project())
}

// Observe takes the metadata to exist once it has the stack's record, or any key that the node is about.
// A key that waits for an output is not known here, and may be any.
func (metadataLocator) Observe(r kind.Reader) (gjson.Result, error) {
	found, declared := gjson.Parse(r.List(r.Query())[""]), r.Value("metadata")
	about := slices.Concat(declared.Keys(), declared.Unset, []string{recordKey(r)})
	counts := func(key string) bool { return slices.Contains(about, key) || !r.InRecipe() || r.Waits("metadata") }
	setsNothing := r.InRecipe() && len(declared.Pairs) == 0 && !r.Waits("metadata")
	if setsNothing || slices.ContainsFunc(kind.TextsAt(found, items+".#.key"), counts) {
		return found, nil
	}
	return gjson.Result{}, nil
}

func (metadataLocator) Call(d kind.Declared, verb string) kind.Call {
	return kind.NewCall(d.Kind().Command, verb, "", "--project="+d.Project())
}

type metadata struct{ kind.Default }

func (metadata) Prepare(d kind.Draft) { keys.ReadMetadataFiles(d) }

func (metadata) Validate(d kind.Declared) []kind.Flaw {
	for _, key := range append(d.Value("metadata").Keys(), d.Value("metadata").Unset...) {
		if strings.HasPrefix(key, recordPrefix) {
			return []kind.Flaw{{Key: "metadata", Message: "metadata: " + key + " is salmon's own record: remove it"}}
		}
	}
	return nil
}

func (metadata) Links(d kind.Declared) kind.Links {
	return kind.Links{Lock: "the metadata of " + d.Project()}
}

func ownedKeys(o kind.Observed) []string {
	return strings.Fields(o.Live("metadata").Pairs[recordKey(o)])
}

// add writes the values and the record of their keys in one request. The record drops the keys that are gone,
// since whoever sets one of those next owns it.
func add(o kind.Observed, wanted kind.Value) kind.Call {
	all, live := map[string]string{}, o.Live("metadata").Pairs
	maps.Copy(all, wanted.Pairs)
	still := slices.DeleteFunc(ownedKeys(o), func(key string) bool {
		_, set := live[key]
		return !set || slices.Contains(wanted.Unset, key)
	})
	all[recordKey(o)] = strings.Join(kind.Set(append(still, wanted.Keys()...)...).Items, " ")
	return kind.WithSecrets(o.Call("add-metadata"), "--metadata", all)
}

func remove(o kind.Observed, names []string) kind.Call {
	return o.Call("remove-metadata", "--keys="+strings.Join(names, ","))
}

func (metadata) Create(o kind.Observed) kind.Decision {
	return kind.Do(add(o, o.Value("metadata")))
}

func (metadata) Update(o kind.Observed, all kind.Changes) kind.Decision {
	if len(all) == 0 {
		return kind.Decision{}
	}
	wanted, decision := all[0].Declared, kind.Mend(all)
	if len(wanted.Unset) > 0 {
		decision.Calls = append(decision.Calls, remove(o, wanted.Unset))
	}
	if len(wanted.Pairs) > 0 || len(foreignKeys(o, all[0])) < len(wanted.Unset) {
		decision.Calls = append(decision.Calls, add(o, wanted))
	}
	return decision
}

func (metadata) Delete(o kind.Observed, _ kind.Purpose) kind.Decision {
	return kind.Do(kind.Disruptive(remove(o, append(ownedKeys(o), recordKey(o)))))
}

// foreignKeys are those of a change that somebody else has set.
func foreignKeys(o kind.Observed, c kind.Change) []string {
	return slices.DeleteFunc(append(c.Declared.Keys(), c.Declared.Unset...), func(key string) bool {
		_, taken := c.Live.Pairs[key]
		return !taken || slices.Contains(ownedKeys(o), key)
	})
}

// whoseKeys is the rule that a stack changes and removes only the keys that it has set.
func whoseKeys(o kind.Observed) string {
	if o.Goal() == engine.Down {
		if _, recorded := o.Live("metadata").Pairs[recordKey(o)]; !recorded {
			return "the stack has set none of the project's metadata"
		}
		return ""
	}
	for _, c := range o.Changes() {
		if foreign := foreignKeys(o, c); len(foreign) > 0 && !o.Permitted(decl.Adopt) {
			return "the stack did not set " + kind.SomeOf(foreign) + ": to take that over, " + kind.HowToPermit(decl.Adopt)
		}
	}
	return ""
}
