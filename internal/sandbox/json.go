package sandbox

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// unknownFields holds the members of a JSON object that its struct does not
// name, so that they survive decode and encode. A struct opts in with
//
//	Unknown unknownFields `json:"-"`
type unknownFields map[string]json.RawMessage

// int64String is an int64 as Google's APIs have it: written as a string, and
// read from a string or a number.
type int64String int64

func (n int64String) MarshalJSON() ([]byte, error) {
	return fmt.Appendf(nil, `"%d"`, int64(n)), nil
}

func (n *int64String) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	value, err := strconv.ParseInt(strings.Trim(string(data), `"`), 10, 64)
	*n = int64String(value)
	return err
}

// decode is json.Unmarshal that keeps unknown fields.
func decode(data []byte, into any) error {
	if err := json.Unmarshal(data, into); err != nil {
		return err
	}
	keepUnknown(gjson.ParseBytes(data), reflect.ValueOf(into))
	return nil
}

func keepUnknown(source gjson.Result, v reflect.Value) {
	switch v = reflect.Indirect(v); {
	case v.Kind() == reflect.Pointer:
		keepUnknown(source, v)
	case v.Kind() == reflect.Slice && source.IsArray() && v.Type() != reflect.TypeFor[json.RawMessage]():
		for i, element := range source.Array() {
			if i < v.Len() {
				keepUnknown(element, v.Index(i))
			}
		}
	case v.Kind() == reflect.Struct && source.IsObject():
		layout, unknown := layoutOf(v.Type()), unknownFields{}
		for name, member := range source.Map() {
			if i := slices.IndexFunc(layout.fields, func(f jsonField) bool { return f.name == name }); i >= 0 {
				keepUnknown(member, v.FieldByIndex(layout.fields[i].index))
			} else if member.Type != gjson.Null {
				unknown[name] = json.RawMessage(member.Raw)
			}
		}
		if layout.unknown != nil && len(unknown) > 0 {
			v.FieldByIndex(layout.unknown).Set(reflect.ValueOf(unknown))
		}
	}
}

// encode is json.Marshal that writes unknown fields back. It leaves out a field that has no json tag.
func encode(value any) []byte { return appendJSON(nil, reflect.ValueOf(value)) }

func appendJSON(out []byte, v reflect.Value) []byte {
	switch {
	case !v.IsValid():
		return append(out, "null"...)
	case v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface:
		return appendJSON(out, v.Elem())
	case v.Kind() == reflect.String:
		return appendString(out, v.String())
	case v.Kind() == reflect.Bool:
		return strconv.AppendBool(out, v.Bool())
	case v.Type() == reflect.TypeFor[json.RawMessage]() && v.Len() > 0:
		return append(out, v.Bytes()...)
	case v.Type().Implements(reflect.TypeFor[json.Marshaler]()):
	case v.Kind() == reflect.Map:
		return closeWith('}', appendMembers(append(out, '{'), v))
	case v.Kind() == reflect.Struct:
		return appendObject(out, v)
	case v.Kind() == reflect.Slice:
		out = append(out, '[')
		for i := range v.Len() {
			out = append(appendJSON(out, v.Index(i)), ',')
		}
		return closeWith(']', out)
	}
	leaf, err := json.Marshal(v.Interface())
	if err != nil {
		panic(err) // Only a type that JSON cannot hold gets here.
	}
	return append(out, leaf...)
}

func appendObject(out []byte, v reflect.Value) []byte {
	layout := layoutOf(v.Type())
	out = append(out, '{')
	for _, field := range layout.fields {
		if value := v.FieldByIndex(field.index); !field.optional || !isEmpty(value) {
			out = appendMember(out, field.name, value)
		}
	}
	if layout.unknown != nil {
		out = appendMembers(out, v.FieldByIndex(layout.unknown))
	}
	return closeWith('}', out)
}

// appendMembers writes the entries of a map with string keys, in order.
func appendMembers(out []byte, v reflect.Value) []byte {
	keys := v.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
	for _, key := range keys {
		out = appendMember(out, key.String(), v.MapIndex(key))
	}
	return out
}

func appendMember(out []byte, name string, value reflect.Value) []byte {
	return append(appendJSON(append(appendString(out, name), ':'), value), ',')
}

func closeWith(bracket byte, out []byte) []byte {
	return append(bytes.TrimSuffix(out, []byte(",")), bracket)
}

// appendString copies plain text itself, which is most of a long list.
func appendString(out []byte, text string) []byte {
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			escaped, _ := json.Marshal(text) // Any string can be marshalled.
			return append(out, escaped...)
		}
	}
	return append(append(append(out, '"'), text...), '"')
}

func isEmpty(v reflect.Value) bool {
	if v.Kind() == reflect.Slice || v.Kind() == reflect.Map {
		return v.Len() == 0
	}
	return v.IsZero()
}

type jsonField struct {
	name     string
	index    []int
	optional bool
}

type jsonLayout struct {
	fields  []jsonField
	unknown []int
}

var layouts sync.Map

func layoutOf(t reflect.Type) *jsonLayout {
	if cached, ok := layouts.Load(t); ok {
		return cached.(*jsonLayout)
	}
	layout := &jsonLayout{}
	for _, field := range reflect.VisibleFields(t) {
		name, option, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case field.Type == reflect.TypeFor[unknownFields]():
			layout.unknown = field.Index
		case name != "" && name != "-":
			layout.fields = append(layout.fields, jsonField{name, field.Index, option == "omitempty" || option == "omitzero"})
		}
	}
	layouts.Store(t, layout)
	return layout
}

// mergePatch applies an RFC 7386 patch, which is also what PATCH means to
// Compute: objects merge, null removes, and anything else replaces.
func mergePatch(target, patch []byte) []byte {
	var members, changes map[string]json.RawMessage
	if json.Unmarshal(patch, &changes) != nil || changes == nil {
		return patch
	}
	if json.Unmarshal(target, &members) != nil || members == nil {
		members = map[string]json.RawMessage{}
	}
	for name, change := range changes {
		if string(change) == "null" {
			delete(members, name)
		} else {
			members[name] = mergePatch(members[name], change)
		}
	}
	return encode(members)
}

// patched returns a copy of current with a merge patch applied.
func patched[T any](current *T, patch []byte) (*T, error) {
	next := new(T)
	if err := decode(mergePatch(encode(current), patch), next); err != nil {
		return nil, badJSON(err)
	}
	return next, nil
}
