package core

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// Unknown holds the members of a JSON object that its struct does not name, so
// that they survive Decode and Encode. A struct opts in with
//
//	Unknown core.Unknown `json:",embed"`
type Unknown map[string]jsontext.Value

// Int64String is an int64 as Google's APIs have it: written as a string, and
// read from a string or a number.
type Int64String int64

func (n Int64String) MarshalJSON() ([]byte, error) {
	return fmt.Appendf(nil, `"%d"`, int64(n)), nil
}

func (n *Int64String) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	value, err := strconv.ParseInt(strings.Trim(string(data), `"`), 10, 64)
	*n = Int64String(value)
	return err
}

// With these, omitempty leaves out false and 0 but keeps a pointer to an empty message, as Google's APIs do.
var jsonOptions = json.JoinOptions(
	json.Deterministic(true), jsonv1.OmitEmptyWithLegacySemantics(true),
	jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

func Decode(data []byte, into Resource) error { return json.Unmarshal(data, into, jsonOptions) }

func Encode(value Resource) []byte {
	data, err := json.Marshal(value, jsonOptions)
	if err != nil {
		panic(err) // Only a type that JSON cannot hold gets here.
	}
	return data
}

// Patched returns a copy of current with an RFC 7386 patch applied, which is what PATCH means to the
// older APIs: objects merge, null removes, and anything else replaces. The copy has only what is in the JSON.
func Patched[T any](current *T, patch []byte) (*T, error) {
	next := new(T)
	if err := patchInto(next, current, patch); err != nil {
		return nil, badJSON(err)
	}
	return next, nil
}

func patchInto(next, current Resource, patch []byte) error {
	merged, err := jsonpatch.MergePatch(Encode(current), patch)
	if err != nil {
		return err
	}
	return Decode(merged, next)
}

// Overwrite gives a stored resource the JSON fields of next, which is of its type. It works in place
// because timers hold the pointer, and leaves the unexported fields, which are not in the JSON.
func Overwrite(current, next Resource) {
	to, from := reflect.ValueOf(current).Elem(), reflect.ValueOf(next).Elem()
	for _, field := range reflect.VisibleFields(to.Type()) {
		if field.IsExported() && !field.Anonymous {
			to.FieldByIndex(field.Index).Set(from.FieldByIndex(field.Index))
		}
	}
}
