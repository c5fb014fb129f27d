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
	"salmon/nodes/gcp/internal/kinds"
)

var metadataKind = kinds.MustLoad("project-metadata", kind.Kind{
	Names:   kind.Names{Check: func(string) error { return nil }, Derived: true},
	Locator: metadataLocator{},
	Owner:   kind.Owner{Rule: checkKeyOwner},
	Fields: []kind.Field{
		{Key: "metadata", Type: keys.MetadataItems, Export: kind.WithoutKeys(recordPrefix)},
		keys.MetadataFromFile,
	},
	Rules:    []kind.Rule{validateMetadata},
	Behavior: metadata{},
})

const (
	items = "commonInstanceMetadata.items"
	// recordPrefix starts the key that lists a stack's keys. It is stored in users' projects, so it must not change.
	recordPrefix = kind.StackLabel + "-"
)

func recordKey(d kind.Declared) string { return recordPrefix + d.Stack().Name() }

type metadataLocator struct{ settingLocator }

func (metadataLocator) Identify(d kind.Draft) kind.Identity {
	return kind.Identity{Place: d.Place(), Name: d.Place().Project}
}

func (metadataLocator) List(d kind.Declared, _ kind.Where) engine.Query {
	return kind.NewQuery("compute project-info describe", "", []string{"name", "commonInstanceMetadata"},
		"--project="+d.Place().Project)
}

// Observe reports the metadata as existing once it has the stack's record or any declared key. Keys that wait for an
// output are not known yet, so any live key counts then.
func (metadataLocator) Observe(r kind.Reader) (gjson.Result, error) {
	found, declared := gjson.Parse(r.List(r.Query())[""]), r.Value("metadata")
	about := slices.Concat(declared.Keys(), declared.Unset, []string{recordKey(r)})
	counts := func(key string) bool {
		return slices.Contains(about, key) || !r.Options().InRecipe() || r.Value("metadata").Waits()
	}
	setsNothing := r.Options().InRecipe() && len(declared.Pairs) == 0 && !r.Value("metadata").Waits()
	if setsNothing || slices.ContainsFunc(kind.TextsAt(found, items+".#.key"), counts) {
		return found, nil
	}
	return gjson.Result{}, nil
}

func (metadataLocator) Call(d kind.Declared, verb string) kind.Call {
	return kind.NewCall(d.Kind().Command.Group, verb, "", "--project="+d.Place().Project)
}

type metadata struct{ kind.Default }

func (metadata) Prepare(d kind.Draft) { keys.ReadMetadataFiles(d) }

func validateMetadata(d kind.Values) []kind.FieldError {
	for _, key := range append(d.Value("metadata").Keys(), d.Value("metadata").Unset...) {
		if strings.HasPrefix(key, recordPrefix) {
			return kind.Invalid("metadata", "metadata: "+key+" is salmon's own record: remove it")
		}
	}
	return nil
}

func ownedKeys(o kind.Observed) []string {
	return strings.Fields(o.Live("metadata").Pairs[recordKey(o)])
}

// add writes the values and the record of their keys in one request. It drops removed keys from the record, so that
// whoever sets one next owns it.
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
	wanted, decision := all[0].Declared, kind.Update(all)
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

// foreignKeys returns the keys of a change that someone else has set.
func foreignKeys(o kind.Observed, c kind.Change) []string {
	return slices.DeleteFunc(append(c.Declared.Keys(), c.Declared.Unset...), func(key string) bool {
		_, taken := c.Live.Pairs[key]
		return !taken || slices.Contains(ownedKeys(o), key)
	})
}

// checkKeyOwner is the rule that a stack changes and removes only the keys that it has set.
func checkKeyOwner(o kind.Observed) string {
	if o.Run().Goal == engine.Down {
		if _, recorded := o.Live("metadata").Pairs[recordKey(o)]; !recorded {
			return "the stack has set none of the project's metadata"
		}
		return ""
	}
	for _, c := range o.Changes() {
		if foreign := foreignKeys(o, c); len(foreign) > 0 && !kind.Permitted(o, decl.Adopt) {
			return "the stack did not set " + kind.SomeOf(foreign) + ": to take that over, " +
				kind.HowToPermit(decl.Adopt)
		}
	}
	return ""
}
