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

// A SubKey is one part of a flag such as --accelerator=type=T,count=N.
type SubKey struct {
	Key  string
	Type Type
	// Path is where an item of gcloud's JSON has it.
	Path string
	// ServerDefault is what leaving it out means.
	ServerDefault string
	Required      bool
}

// SubKeys is the type of a flag with parts: gcloud's string, a map, or a list of either.
// Each item is normalised to gcloud's string, in the order of parts.
func SubKeys(parts ...SubKey) Type { return subKeys(false, parts) }

// OrderedSubKeys is SubKeys for a flag whose order and repeats count.
func OrderedSubKeys(parts ...SubKey) Type { return subKeys(true, parts) }

func subKeys(ordered bool, parts []SubKey) Type {
	list := Type{Ordered: ordered}
	var names, refers []string
	for _, part := range parts {
		names, refers = append(names, part.Key), append(refers, part.Type.Refers...)
	}
	return Type{
		Name: strings.Join(names, ", "), Form: nodes.FormSubKeys, Refers: refers, Ordered: ordered,
		Targets: func(d Declared, item string) (targets []string) {
			for _, part := range parts {
				if text := SubKeyOf(item, part.Key); text != "" {
					targets = append(targets, part.Type.Names(d, text)...)
				}
			}
			return targets
		},
		Parse: func(d Declared, v nodes.Value) (Value, error) {
			written := v.Items
			if v.Shape != nodes.Listed {
				written = []nodes.Value{v}
			}
			var items []string
			for _, item := range written {
				parsed, err := parseSubKeys(d, item, parts, names)
				if err != nil {
					return Value{}, decl.At(item, err)
				}
				items = append(items, parsed)
			}
			return list.Collect(items), nil
		},
		Read: func(found gjson.Result) (Value, error) {
			if found.IsObject() {
				found = gjson.Parse("[" + found.Raw + "]")
			}
			items, err := ReadEach(found, func(item gjson.Result) (string, error) {
				return joinSubKeys(parts, func(part SubKey) (Value, error) {
					return part.Type.ReadValue(item.Get(part.Path))
				})
			})
			return list.Collect(items), err
		},
	}
}

func parseSubKeys(d Declared, v nodes.Value, parts []SubKey, names []string) (string, error) {
	entries, err := EntriesOf(v)
	if err != nil {
		return "", fmt.Errorf("write a map of %s, or gcloud's KEY=VALUE,KEY=VALUE", strings.Join(names, ", "))
	}
	byKey := nodes.Keys{}
	for _, typed := range decl.Names(entries) {
		name, err := decl.Choice(typed, names)
		if _, twice := byKey[name]; twice {
			err = fmt.Errorf("%s is there twice: keep one", name)
		}
		if err != nil {
			return "", err
		}
		byKey[name] = entries[typed]
	}
	return joinSubKeys(parts, func(part SubKey) (Value, error) {
		entry, declared := byKey[part.Key]
		if !declared {
			return Value{}, nil
		}
		parsed, err := part.Type.Parse(d, entry)
		if err == nil && strings.Contains(parsed.Text(), ",") {
			err = errors.New("it holds a comma, which gcloud would take for the start of another part: remove that")
		}
		return parsed, err
	})
}

func joinSubKeys(parts []SubKey, valueOf func(SubKey) (Value, error)) (string, error) {
	var joined []string
	for _, part := range parts {
		v, err := valueOf(part)
		if v.Empty() {
			v = One(part.ServerDefault)
		}
		if err == nil && v.Empty() && part.Required {
			err = errors.New("it is missing: add it")
		}
		if err != nil {
			return "", fmt.Errorf("%s: %w", part.Key, err)
		}
		if !v.Empty() {
			joined = append(joined, part.Key+"="+v.Text())
		}
	}
	return strings.Join(joined, ","), nil
}

// SubKeyOf returns one part of an item of a SubKeys value.
func SubKeyOf(item, key string) string {
	parts := strings.Split(item, ",")
	if i := slices.IndexFunc(parts, func(part string) bool { return strings.HasPrefix(part, key+"=") }); i >= 0 {
		return parts[i][len(key)+1:]
	}
	return ""
}
