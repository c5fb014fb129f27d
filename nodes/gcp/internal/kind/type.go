package kind

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/internal/decl"
	"salmon/nodes"
)

// A Type says how values are written and read. Its functions take a scalar, an item, or a map's value.
type Type struct {
	Name    string
	Form    nodes.Form
	Choices []string
	// Refers are the kinds that a value can name.
	Refers []string
	// Targets gives what an item refers to, if it is not itself a path.
	Targets func(d Declared, item string) []string
	// Lacks stands in for the driver's check, before a stop or a delete, that an item's target exists.
	Lacks func(o Observed, key, item string) Objection
	// ReadsTarget says that comparing a value reads what it refers to, so that the read can start early.
	ReadsTarget bool
	// Ordered keeps a list's order and repeats.
	Ordered bool
	// Secret values are hidden, and reach gcloud on standard input.
	Secret bool
	// Mixed says that a Secret type holds plain settings too, so that what the recipe itself has there is shown.
	Mixed bool

	Parse func(d Declared, text string) (string, error)
	// FromJSON gives a live value the spelling that parse would; nil takes it as it is.
	FromJSON func(text string) (string, error)
	// Show spells a value for gcloud and for people; nil leaves it as it is.
	Show func(d Declared, item string) string
	// Tidy gives a whole set its one spelling.
	Tidy     func(items []string) []string
	CheckKey func(key string) error
	// These stand in for the rest where a value has a shape of its own, such as a nested document.
	// Its one item is then the document in some canonical spelling.
	ParseWhole func(Declared, nodes.Value) (Value, error)
	ReadWhole  func(gjson.Result) (Value, error)
	WriteWhole func(Declared, Value) nodes.Value
	// Unknown names the parts of a live value that the type cannot hold. The driver refuses to write over those.
	Unknown func(gjson.Result) []string
}

func SetOf(item Type) Type {
	item.Form = nodes.FormList
	return item
}

// ListOf is SetOf for a list whose order counts.
func ListOf(item Type) Type {
	item.Form, item.Ordered = nodes.FormList, true
	return item
}

func MapOf(checkKey func(string) error, entry Type) Type {
	entry.Form, entry.CheckKey = nodes.FormMap, checkKey
	return entry
}

func (t *Type) ParseValue(d Declared, v nodes.Value) (Value, error) {
	switch {
	case t.ParseWhole != nil:
		return t.ParseWhole(d, v)
	case t.Form == nodes.FormMap:
		return t.parseMap(d, v)
	case t.Form == nodes.FormList:
		var items []string
		err := decl.Each(v, func(text string) error {
			item, err := t.Parse(d, text)
			items = append(items, item)
			return err
		})
		if err != nil {
			return Value{}, err
		}
		return t.Collect(items), nil
	}
	text, err := decl.Text(v)
	if err != nil {
		return Value{}, err
	}
	text, err = t.Parse(d, strings.TrimSpace(text))
	return One(text), err
}

// Collect makes a value of a list's items.
func (t *Type) Collect(items []string) Value {
	if t.Tidy != nil {
		items = t.Tidy(items)
	}
	if t.Ordered {
		return Value{Items: items}
	}
	return Set(items...)
}

func (t *Type) parseMap(d Declared, v nodes.Value) (Value, error) {
	entries, err := EntriesOf(v)
	if err != nil {
		return Value{}, err
	}
	parsed := Value{Pairs: make(map[string]string, len(entries))}
	for _, key := range decl.Names(entries) {
		entry := entries[key]
		err := t.CheckKey(key)
		switch {
		case err != nil && t.Secret && v.Shape != nodes.Mapped: // it may be part of a value
			return Value{},
				errors.New("an item has no valid key before its =: write a map, whose values may hold commas")
		case err != nil:
			return Value{}, decl.At(nodes.Value{Pos: entry.KeyPos}, err)
		case entry.Shape == nodes.Null:
			parsed.Unset = append(parsed.Unset, key)
		case entry.Shape == nodes.Blank:
			err = errors.New(`it is blank: write a value, "" for an empty one, or null to remove the key`)
		case entry.Shape != nodes.Scalar:
			err = decl.WrongShape(entry, "one value")
		default:
			parsed.Pairs[key], err = t.Parse(d, entry.String())
		}
		if err != nil {
			return Value{}, decl.At(entry, fmt.Errorf("%s: %w", key, err))
		}
	}
	slices.Sort(parsed.Unset)
	return parsed, nil
}

// EntriesOf takes a map, or KEY=VALUE as a list or as gcloud's one string. Its errors quote nothing:
// that may be a secret.
func EntriesOf(v nodes.Value) (nodes.Keys, error) {
	items := v.Items
	switch v.Shape {
	case nodes.Mapped:
		return v.Keys, nil
	case nodes.Scalar:
		if len(decl.Inputs(v)) > 0 {
			return nil, errors.New("an output cannot stand in a list of pairs: write a map")
		}
		items = decl.Split(v)
	case nodes.Listed:
	default:
		return nil, decl.WrongShape(v, "a map of keys and values")
	}
	entries := nodes.Keys{}
	for _, item := range items {
		name, entry, ok := decl.Cut(item, "=")
		// A template may give a whole pair. In one string, a comma in that could as well start the next.
		if !ok && (v.Shape == nodes.Listed || !strings.Contains(item.String(), ",")) {
			whole := nodes.Text(item.String())
			whole.Parts[0].From = decl.SourceOf(item, item.String())
			name, entry, ok = decl.Cut(whole, "=")
		}
		key := strings.TrimSpace(name.String())
		if _, twice := entries[key]; !ok || twice {
			return nil, decl.At(item,
				errors.New("an item is not KEY=VALUE, or repeats a key: write a map, whose values may hold commas"))
		}
		entry.Pos, entry.KeyPos = item.Pos, nodes.Pos{}
		entries[key] = entry
	}
	return entries, nil
}

// ReadValue reads live JSON. What is absent is no value; what has the wrong shape is an error.
func (t *Type) ReadValue(found gjson.Result) (Value, error) {
	switch {
	case found.Type == gjson.Null:
		return Value{}, nil
	case t.ReadWhole != nil:
		return t.ReadWhole(found)
	case t.Form == nodes.FormMap:
		if !found.IsObject() {
			return Value{}, errors.New("it is not a map")
		}
		return readPairs(found, func(key, entry gjson.Result) (gjson.Result, gjson.Result) { return key, entry })
	case t.Form == nodes.FormList:
		items, err := ReadEach(found, t.ReadItem)
		if err != nil {
			return Value{}, err
		}
		return t.Collect(items), nil
	}
	text, err := t.ReadItem(found)
	return One(text), err
}

func (t *Type) ReadItem(found gjson.Result) (string, error) {
	if found.Type == gjson.JSON || found.Type == gjson.Null {
		return "", errors.New("it is not one value")
	}
	if t.FromJSON != nil {
		return t.FromJSON(found.String())
	}
	return found.String(), nil
}

// ReadEach reads every item of a JSON list.
func ReadEach(list gjson.Result, read func(gjson.Result) (string, error)) (items []string, err error) {
	if !list.IsArray() {
		return nil, errors.New("it is not a list")
	}
	list.ForEach(func(_, found gjson.Result) bool {
		var item string
		item, err = read(found)
		items = append(items, item)
		return err == nil
	})
	return items, err
}

// readPairs reads a map from a JSON object or list, given how to find each member's key and value.
func readPairs(found gjson.Result, split func(key, member gjson.Result) (_, _ gjson.Result)) (_ Value, err error) {
	pairs := map[string]string{}
	found.ForEach(func(key, member gjson.Result) bool {
		key, entry := split(key, member)
		if key.Type != gjson.String || entry.Type == gjson.JSON {
			err = errors.New("it has an entry that is not a key and a value")
		}
		pairs[key.Str] = entry.String()
		return err == nil
	})
	return Value{Pairs: pairs}, err
}

// PairsIn reads a map that GCP writes as a list of objects.
func PairsIn(keyPath, valuePath string) func(gjson.Result) (Value, error) {
	return func(list gjson.Result) (Value, error) {
		if !list.IsArray() {
			return Value{}, errors.New("it is not a list")
		}
		return readPairs(list, func(_, member gjson.Result) (_, _ gjson.Result) {
			return member.Get(keyPath), member.Get(valuePath)
		})
	}
}

// Shown spells a value's items for gcloud and for people.
func (t *Type) Shown(d Declared, v Value) []string {
	if t.Show == nil {
		return v.Items
	}
	items := make([]string, len(v.Items))
	for i, item := range v.Items {
		items[i] = t.Show(d, item)
	}
	return items
}

// Written gives a value the shape that it has in a recipe.
func (t *Type) Written(d Declared, v Value) nodes.Value {
	items := t.Shown(d, v)
	switch {
	case t.WriteWhole != nil:
		return t.WriteWhole(d, v)
	case t.Form == nodes.FormMap:
		keys := nodes.Keys{}
		for key, text := range v.Pairs {
			keys[key] = nodes.Text(text)
		}
		return nodes.Map(keys)
	case t.Form == nodes.FormList || len(items) > 1:
		return nodes.List(items...)
	}
	return nodes.Text(strings.Join(items, ""))
}
