package gcp

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/internal/decl"
	"salmon/nodes"
)

// A subKey is one part of a flag such as --accelerator=type=T,count=N.
type subKey struct {
	key   string
	value valueType
	// path is where an item of gcloud's JSON has it.
	path string
	// absent is what leaving it out means.
	absent   string
	required bool
}

// subKeys is the type of a flag with parts: gcloud's string, a map, or a list of either.
// Each item is spelled as gcloud's string, in the order of parts.
func subKeys(parts ...subKey) valueType {
	var names []string
	for _, part := range parts {
		names = append(names, part.key)
	}
	return valueType{
		name: strings.Join(names, ", "), form: nodes.FormSubKeys,
		parseWhole: func(n *node, v nodes.Value) (value, error) {
			written := v.Items
			if v.Shape != nodes.Listed {
				written = []nodes.Value{v}
			}
			var items []string
			for _, item := range written {
				parsed, err := parseSubKeys(n, item, parts, names)
				if err != nil {
					return value{}, decl.At(item, err)
				}
				items = append(items, parsed)
			}
			return set(items...), nil
		},
		readWhole: func(found gjson.Result) (value, error) {
			if found.IsObject() {
				found = gjson.Parse("[" + found.Raw + "]")
			}
			items, err := readEach(found, func(item gjson.Result) (string, error) {
				return joinSubKeys(parts, func(part subKey) (value, error) { return part.value.readValue(item.Get(part.path)) })
			})
			return set(items...), err
		},
	}
}

func parseSubKeys(n *node, v nodes.Value, parts []subKey, names []string) (string, error) {
	entries, err := entriesOf(v)
	if err != nil {
		return "", fmt.Errorf("write a map of %s, or gcloud's KEY=VALUE,KEY=VALUE", strings.Join(names, ", "))
	}
	spelled := nodes.Keys{}
	for _, typed := range decl.Names(entries) {
		name, err := decl.Choice(typed, names)
		if _, twice := spelled[name]; twice {
			err = fmt.Errorf("%s is there twice: keep one", name)
		}
		if err != nil {
			return "", err
		}
		spelled[name] = entries[typed]
	}
	return joinSubKeys(parts, func(part subKey) (value, error) {
		entry, declared := spelled[part.key]
		if !declared {
			return value{}, nil
		}
		return part.value.parseValue(n, entry)
	})
}

func joinSubKeys(parts []subKey, valueOf func(subKey) (value, error)) (string, error) {
	var joined []string
	for _, part := range parts {
		v, err := valueOf(part)
		if v.empty() {
			v = one(part.absent)
		}
		if err == nil && v.empty() && part.required {
			err = errors.New("it is missing: add it")
		}
		if err != nil {
			return "", fmt.Errorf("%s: %w", part.key, err)
		}
		if !v.empty() {
			joined = append(joined, part.key+"="+v.text())
		}
	}
	return strings.Join(joined, ","), nil
}

// subKeyOf returns one part of an item of a subKeys value.
func subKeyOf(item, key string) string {
	parts := strings.Split(item, ",")
	if i := slices.IndexFunc(parts, func(part string) bool { return strings.HasPrefix(part, key+"=") }); i >= 0 {
		return parts[i][len(key)+1:]
	}
	return ""
}
