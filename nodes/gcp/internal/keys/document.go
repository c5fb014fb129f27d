package keys

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/internal/decl"
	"salmon/nodes"
	"salmon/nodes/gcp/internal/kind"
)

// A Shape describes a part of a nested document: an object, a list, or one value.
// Its normalised form is JSON with sorted keys and without default values.
type Shape struct {
	fields map[string]Shape
	item   *Shape
	leaf   kind.Type
	// sortedBy is the numeric field by which a set of objects is ordered.
	sortedBy string
	required bool
	// usual is the JSON that leaving it out means.
	usual string
	// path is where gcloud's JSON has it, if not under its key.
	path string
}

// Fields are the parts of an object.
type Fields map[string]Shape

func Object(fields Fields) Shape { return Shape{fields: fields} }
func Leaf(t kind.Type) Shape     { return Shape{leaf: t} }
func SetOf(item Shape) Shape     { return Shape{item: &item, usual: "[]"} }

func (s Shape) Required() Shape { s.required = true; return s }

// Usually gives the value, as text, that leaving it out means.
func (s Shape) Usually(text string) Shape { s.usual = s.encode(text); return s }

// SortedBy orders a set of objects by a number that each has.
func (s Shape) SortedBy(key string) Shape { s.sortedBy = key; return s }

// At says where gcloud's JSON has it.
func (s Shape) At(path string) Shape { s.path = path; return s }

// Document is the type of an object, or of a set of objects. Each is one item of the value.
func Document(name string, s Shape) kind.Type {
	one := *cmp.Or(s.item, &s)
	split := func(whole string) (v kind.Value) {
		for _, item := range gjson.Parse(whole).Array() {
			v.Items = append(v.Items, item.Raw)
		}
		return v
	}
	return kind.Type{
		Name: name, Form: nodes.FormList, Refers: kind.Set(s.refers()...).Items,
		Targets: func(d kind.Declared, item string) []string { return one.targets(d, gjson.Parse(item)) },
		Show:    func(d kind.Declared, item string) string { return brief(one.written(d, gjson.Parse(item))) },
		Parse: func(d kind.Declared, v nodes.Value) (kind.Value, error) {
			whole, err := s.parse(d, v)
			return split(whole), err
		},
		Read: func(found gjson.Result) (kind.Value, error) {
			whole, err := s.Read(found)
			v := split(whole)
			v.Unknown = kind.Set(s.unknown(found)...).Items
			return v, err
		},
		Write: func(d kind.Declared, v kind.Value) nodes.Value {
			if s.item != nil {
				return s.written(d, gjson.Parse("["+v.Text()+"]"))
			}
			return s.written(d, gjson.Parse(v.Text()))
		},
	}
}

func (s Shape) keys() []string { return slices.Sorted(maps.Keys(s.fields)) }

func (s Shape) refers() []string {
	if s.item != nil {
		return s.item.refers()
	}
	refers := slices.Clone(s.leaf.Refers)
	for _, field := range s.fields {
		refers = append(refers, field.refers()...)
	}
	return refers
}

func (s Shape) encode(text string) string {
	if s.leaf.Form == nodes.FormNumber || s.leaf.Form == nodes.FormBoolean {
		return text
	}
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}

func (s Shape) joinItems(items []string) string {
	if items = kind.Set(items...).Items; s.sortedBy != "" {
		slices.SortStableFunc(items, func(a, b string) int {
			return cmp.Compare(gjson.Get(a, s.sortedBy).Int(), gjson.Get(b, s.sortedBy).Int())
		})
	}
	return "[" + strings.Join(items, ",") + "]"
}

// joinFields takes "" for a field that is left out.
func (s Shape) joinFields(valueOf func(key string, field Shape) (string, error)) (string, error) {
	var members []string
	for _, key := range s.keys() {
		switch value, err := valueOf(key, s.fields[key]); {
		case err != nil:
			return "", fmt.Errorf("%s: %w", key, err)
		case value != "" && value != s.fields[key].usual:
			members = append(members, strconv.Quote(key)+":"+value)
		}
	}
	return "{" + strings.Join(members, ",") + "}", nil
}

func (s Shape) parse(d kind.Declared, v nodes.Value) (string, error) {
	switch {
	case s.fields != nil:
		return s.parseObject(d, v)
	case s.item == nil:
		parsed, err := s.leaf.Parse(d, v)
		return s.encode(parsed.Text()), err
	}
	written := v.Items
	if v.Shape == nodes.Scalar && strings.Contains(v.String(), ",") {
		words, err := decl.Items(v)
		if err != nil {
			return "", err
		}
		written = nodes.List(words...).Items
	} else if v.Shape != nodes.Listed {
		written = []nodes.Value{v}
	}
	var items []string
	for _, item := range written {
		parsed, err := s.item.parse(d, item)
		if items = append(items, parsed); err != nil {
			return "", decl.At(item, err)
		}
	}
	return s.joinItems(items), nil
}

// parseObject takes keys as the API, gcloud or a recipe would write them.
func (s Shape) parseObject(d kind.Declared, v nodes.Value) (string, error) {
	if v.Shape != nodes.Mapped {
		return "", decl.WrongShape(v, "a map of "+kind.SomeOf(s.keys()))
	}
	byKey := nodes.Keys{}
	for _, typed := range decl.Names(v.Keys) {
		key, err := decl.Choice(typed, s.keys())
		if _, twice := byKey[key]; twice {
			err = fmt.Errorf("%s is there twice: keep one", key)
		}
		if byKey[key] = v.Keys[typed]; err != nil {
			return "", decl.At(nodes.Value{Pos: v.Keys[typed].KeyPos}, err)
		}
	}
	return s.joinFields(func(key string, field Shape) (string, error) {
		switch value, declared := byKey[key]; {
		case declared:
			return field.parse(d, value)
		case field.required:
			return "", errors.New("it is missing: add it")
		}
		return "", nil
	})
}

// Read gives the normalised form of gcloud's JSON. It passes over the fields that the shape lacks.
func (s Shape) Read(found gjson.Result) (string, error) {
	switch {
	case found.Type == gjson.Null:
		return "", nil
	case s.item != nil:
		items, err := kind.ReadEach(found, s.item.Read)
		return s.joinItems(items), err
	case s.fields == nil:
		v, err := s.leaf.ReadValue(found)
		return s.encode(v.Text()), err
	case !found.IsObject():
		return "", errors.New("it is not a map")
	}
	return s.joinFields(func(key string, field Shape) (string, error) {
		return field.Read(found.Get(cmp.Or(field.path, key)))
	})
}

// unknown returns the paths of the fields in gcloud's JSON that Read passes over, unless they are empty.
func (s Shape) unknown(found gjson.Result) (paths []string) {
	if s.item == nil && s.fields == nil {
		return nil
	}
	found.ForEach(func(key, part gjson.Result) bool {
		field, known := s.fields[key.Str]
		switch {
		case s.item != nil:
			paths = append(paths, s.item.unknown(part)...)
		case known:
			for _, path := range field.unknown(part) {
				paths = append(paths, key.Str+"."+path)
			}
		case !slices.Contains([]string{"null", "false", `""`, "0", "[]", "{}"}, part.Get("@ugly").Raw):
			paths = append(paths, key.Str)
		}
		return true
	})
	return paths
}

func (s Shape) targets(d kind.Declared, canonical gjson.Result) (names []string) {
	if s.item == nil && s.fields == nil {
		return s.leaf.Names(d, canonical.String())
	}
	canonical.ForEach(func(key, part gjson.Result) bool {
		names = append(names, s.part(key).targets(d, part)...)
		return true
	})
	return names
}

func (s Shape) part(key gjson.Result) Shape {
	if s.item != nil {
		return *s.item
	}
	return s.fields[key.Str]
}

func (s Shape) written(d kind.Declared, canonical gjson.Result) nodes.Value {
	if s.item == nil && s.fields == nil {
		return s.leaf.Written(d, kind.One(canonical.String()))
	}
	list, object := nodes.List(), nodes.Map(nodes.Keys{})
	canonical.ForEach(func(key, part gjson.Result) bool {
		value := s.part(key).written(d, part)
		list.Items, object.Keys[key.Str] = append(list.Items, value), value
		return true
	})
	if s.item != nil {
		return list
	}
	return object
}

// brief formats a value on one line, much as a recipe would.
func brief(v nodes.Value) string {
	var parts []string
	for _, item := range v.Items {
		parts = append(parts, brief(item))
	}
	for _, key := range decl.Names(v.Keys) {
		parts = append(parts, key+": "+brief(v.Keys[key]))
	}
	switch v.Shape {
	case nodes.Listed:
		return "[" + strings.Join(parts, ", ") + "]"
	case nodes.Mapped:
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return v.String()
}
