package gcp

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/internal/decl"
	"salmon/nodes"
)

// A value is a key's meaning, in one spelling whether it was declared or read.
type value struct {
	// items is a scalar, or a set in order.
	items []string
	// pairs is a map, and unset the keys that it must not have.
	pairs map[string]string
	unset []string
}

// one returns a scalar; that of "" is no value.
func one(text string) value {
	if text == "" {
		return value{}
	}
	return value{items: []string{text}}
}

func set(items ...string) value {
	return value{items: slices.Compact(slices.Sorted(slices.Values(items)))}
}

func (v value) text() string { return strings.Join(v.items, ",") }

func (v value) empty() bool { return len(v.items)+len(v.pairs)+len(v.unset) == 0 }

func (v value) equal(other value) bool {
	return slices.Equal(v.items, other.items) && maps.Equal(v.pairs, other.pairs) && slices.Equal(v.unset, other.unset)
}

// minus returns the items that other lacks.
func (v value) minus(other value) []string {
	return slices.DeleteFunc(slices.Clone(v.items), func(item string) bool {
		return slices.ContainsFunc(other.items, func(held string) bool { return sameItem(item, held) })
	})
}

func (v value) keys() []string { return slices.Sorted(maps.Keys(v.pairs)) }

// joinPairs writes a map as gcloud's flags take it.
func joinPairs(pairs map[string]string) string {
	var joined []string
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		joined = append(joined, key+"="+pairs[key])
	}
	return strings.Join(joined, ",")
}

// A valueType says how values are written and read. Its functions take a scalar, an item, or a map's value.
type valueType struct {
	name    string
	form    nodes.Form
	choices []string
	// refers is the kind that a value can name.
	refers string
	// secret values are never shown, and reach gcloud on standard input.
	secret bool

	parse func(n *node, text string) (string, error)
	// fromJSON gives a live value the spelling that parse would; nil takes it as it is.
	fromJSON func(text string) (string, error)
	// show spells a value for gcloud and for people; nil leaves it as it is.
	show func(n *node, item string) string
	// tidy gives a whole set its one spelling.
	tidy     func(items []string) []string
	checkKey func(key string) error
	// parseWhole and readWhole stand in for the rest where a value has a shape of its own.
	parseWhole func(*node, nodes.Value) (value, error)
	readWhole  func(gjson.Result) (value, error)
}

func setOf(item valueType) valueType {
	item.form = nodes.FormList
	return item
}

func mapOf(checkKey func(string) error, entry valueType) valueType {
	entry.form, entry.checkKey = nodes.FormMap, checkKey
	return entry
}

func (t *valueType) parseValue(n *node, v nodes.Value) (value, error) {
	switch {
	case t.parseWhole != nil:
		return t.parseWhole(n, v)
	case t.form == nodes.FormMap:
		return t.parseMap(n, v)
	case t.form == nodes.FormList:
		var items []string
		err := decl.Each(v, func(text string) error {
			item, err := t.parse(n, text)
			items = append(items, item)
			return err
		})
		if err != nil {
			return value{}, err
		}
		return t.setOf(items), nil
	}
	text, err := decl.Text(v)
	if err != nil {
		return value{}, err
	}
	text, err = t.parse(n, strings.TrimSpace(text))
	return one(text), err
}

func (t *valueType) setOf(items []string) value {
	if t.tidy != nil {
		items = t.tidy(items)
	}
	return set(items...)
}

func (t *valueType) parseMap(n *node, v nodes.Value) (value, error) {
	entries, err := entriesOf(v)
	if err != nil {
		return value{}, err
	}
	parsed := value{pairs: make(map[string]string, len(entries))}
	for _, key := range decl.Names(entries) {
		entry := entries[key]
		err := t.checkKey(key)
		switch {
		case err != nil && t.secret && v.Shape != nodes.Mapped: // it may be part of a value
			return value{}, errors.New("an item has no valid key before its =: write a map, whose values may hold commas")
		case err != nil:
			return value{}, decl.At(nodes.Value{Pos: entry.KeyPos}, err)
		case entry.Shape == nodes.Null:
			parsed.unset = append(parsed.unset, key)
		case entry.Shape == nodes.Blank:
			err = errors.New(`it is blank: write a value, "" for an empty one, or null to remove the key`)
		case entry.Shape != nodes.Scalar:
			err = decl.WrongShape(entry, "one value")
		default:
			parsed.pairs[key], err = t.parse(n, entry.String())
		}
		if err != nil {
			return value{}, decl.At(entry, fmt.Errorf("%s: %w", key, err))
		}
	}
	slices.Sort(parsed.unset)
	return parsed, nil
}

// entriesOf takes a map, or KEY=VALUE as a list or as gcloud's one string. Its errors quote nothing: that may be a secret.
func entriesOf(v nodes.Value) (nodes.Keys, error) {
	items := v.Items
	switch v.Shape {
	case nodes.Mapped:
		return v.Keys, nil
	case nodes.Scalar:
		if len(decl.Inputs(v)) > 0 {
			return nil, errors.New("an output cannot stand in a list of pairs: write a map")
		}
		for _, part := range strings.FieldsFunc(v.String(), func(r rune) bool { return r == ',' }) {
			items = append(items, nodes.Text(part))
		}
	case nodes.Listed:
	default:
		return nil, decl.WrongShape(v, "a map of keys and values")
	}
	entries := nodes.Keys{}
	for _, item := range items {
		key, text, ok := strings.Cut(item.String(), "=")
		key = strings.TrimSpace(key)
		if _, twice := entries[key]; !ok || twice {
			return nil, decl.At(item, errors.New("an item is not KEY=VALUE, or repeats a key: write a map, whose values may hold commas"))
		}
		entry := nodes.Text(text)
		entry.Pos = item.Pos
		entries[key] = entry
	}
	return entries, nil
}

// readValue reads live JSON. What is absent is no value; what has the wrong shape is an error.
func (t *valueType) readValue(found gjson.Result) (value, error) {
	switch {
	case found.Type == gjson.Null:
		return value{}, nil
	case t.readWhole != nil:
		return t.readWhole(found)
	case t.form == nodes.FormMap:
		if !found.IsObject() {
			return value{}, errors.New("it is not a map")
		}
		return readPairs(found, func(key, entry gjson.Result) (gjson.Result, gjson.Result) { return key, entry })
	case t.form == nodes.FormList:
		items, err := readEach(found, t.readItem)
		if err != nil {
			return value{}, err
		}
		return t.setOf(items), nil
	}
	text, err := t.readItem(found)
	return one(text), err
}

func (t *valueType) readItem(found gjson.Result) (string, error) {
	if found.Type == gjson.JSON || found.Type == gjson.Null {
		return "", errors.New("it is not one value")
	}
	if t.fromJSON != nil {
		return t.fromJSON(found.String())
	}
	return found.String(), nil
}

// readEach reads every item of a JSON list.
func readEach(list gjson.Result, read func(gjson.Result) (string, error)) (items []string, err error) {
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
func readPairs(found gjson.Result, split func(key, member gjson.Result) (_, _ gjson.Result)) (_ value, err error) {
	pairs := map[string]string{}
	found.ForEach(func(key, member gjson.Result) bool {
		key, entry := split(key, member)
		if key.Type != gjson.String || entry.Type == gjson.JSON {
			err = errors.New("it has an entry that is not a key and a value")
		}
		pairs[key.Str] = entry.String()
		return err == nil
	})
	return value{pairs: pairs}, err
}

// pairsIn reads a map that GCP writes as a list of objects.
func pairsIn(keyPath, valuePath string) func(gjson.Result) (value, error) {
	return func(list gjson.Result) (value, error) {
		if !list.IsArray() {
			return value{}, errors.New("it is not a list")
		}
		return readPairs(list, func(_, member gjson.Result) (_, _ gjson.Result) { return member.Get(keyPath), member.Get(valuePath) })
	}
}

// shown spells a value's items for gcloud and for people.
func (t *valueType) shown(n *node, v value) []string {
	if t.show == nil {
		return v.items
	}
	items := make([]string, len(v.items))
	for i, item := range v.items {
		items[i] = t.show(n, item)
	}
	return items
}
