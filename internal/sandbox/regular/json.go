package regular

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"salmon/internal/discovery"
	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/rpc"
)

// read checks JSON against its schema, and returns it as GCP would store it: enums by name, 64-bit integers as
// strings, and no field that is null, zero or read-only.
func (o *Overlay) read(s *discovery.Schema, path string, data jsontext.Value) (jsontext.Value, error) {
	switch value := gjson.ParseBytes(data); {
	case s.Type == "any":
		return data, nil
	case s.Type == "object" && value.IsObject():
		return o.readObject(s, path, value)
	case s.IsList() && value.IsArray():
		items := []jsontext.Value{}
		for _, item := range value.Array() {
			stored, err := o.read(s.Items, path, jsontext.Value(item.Raw))
			if err != nil {
				return nil, err
			}
			items = append(items, stored)
		}
		return core.Encode(items), nil
	default:
		if stored, ok := o.readScalar(s, path, value); ok {
			return stored, nil
		} else if s.Format == "byte" { // The value may be a secret.
			return nil, rpc.InvalidArgument("Invalid value at '%s' (TYPE_BYTES), Base64 decoding failed.",
				snakeCase(path))
		}
		return nil, rpc.InvalidArgument("Invalid value at '%s' (%s), %s", snakeCase(path), typeName(s), value.Raw)
	}
}

func typeName(s *discovery.Schema) string {
	if s.Enum != nil {
		return "one of " + strings.Join(s.Enum, ", ")
	}
	return strings.TrimSpace(s.Type + " " + s.Format)
}

func (o *Overlay) readObject(s *discovery.Schema, path string, object gjson.Result) (jsontext.Value, error) {
	members := core.Unknown{}
	for key, value := range object.ForEach {
		name, field := member(s, key.Str)
		if field == nil {
			return nil, rpc.InvalidArgument(
				"Invalid JSON payload received. Unknown name %q at '%s': Cannot find field.", key.Str, snakeCase(path))
		} else if value.Type == gjson.Null || field.ReadOnly {
			continue
		}
		stored, err := o.read(field, strings.TrimPrefix(path+"."+name, "."), jsontext.Value(value.Raw))
		if err != nil {
			return nil, err
		}
		if s.IsMap() || !isZero(field, string(stored)) || slices.Contains(o.KeepsZero, name) {
			members[name] = stored
		}
	}
	return core.Encode(members), nil
}

// member finds a map's value, or a message's field by its name in JSON or in the proto file.
func member(s *discovery.Schema, name string) (string, *discovery.Schema) {
	if s.Member(name) == nil {
		name = core.CamelCase(name)
	}
	return name, s.Member(name)
}

func isZero(s *discovery.Schema, value string) bool {
	switch {
	case s.Enum != nil:
		return value == strconv.Quote(s.Enum[0])
	case s.IsMap():
		return value == "{}"
	case strings.HasSuffix(s.Format, "int64"):
		return value == `"0"`
	}
	return s.Type != "any" && slices.Contains([]string{`""`, "0", "false", "[]"}, value)
}

var (
	duration  = regexp.MustCompile(`^(-?\d+)(?:\.(\d{1,9}))?s$`)
	urlBase64 = strings.NewReplacer("-", "+", "_", "/", "=", "")
)

func (o *Overlay) readScalar(s *discovery.Schema, path string, value gjson.Result) (stored jsontext.Value, ok bool) {
	switch text := value.String(); {
	case s.Enum != nil:
		for _, name := range s.Enum {
			if number, known := o.enumNumber(s, path, name); name == text || known && strconv.Itoa(number) == text {
				return core.Encode(name), true
			}
		}
	case s.Type == "boolean":
		return jsontext.Value(text), text == "true" || text == "false"
	case s.Type == "integer" || strings.HasSuffix(s.Format, "int64"):
		number, err := strconv.ParseInt(text, 10, 64)
		if s.Type == "string" {
			return core.Encode(core.Int64String(number)), err == nil
		}
		return core.Encode(number), err == nil
	case s.Type == "number":
		if number, err := strconv.ParseFloat(text, 64); err == nil && gjson.Valid(text) {
			return core.Encode(number), true
		}
	case s.Type != "string" || value.Type != gjson.String:
	case s.Format == "byte":
		data, err := base64.RawStdEncoding.DecodeString(urlBase64.Replace(text))
		return core.Encode(base64.StdEncoding.EncodeToString(data)), err == nil
	case s.Format == "google-duration":
		if parts := duration.FindStringSubmatch(text); parts != nil {
			// GCP writes 0, 3, 6 or 9 decimals.
			decimals := strings.TrimRight(parts[2], "0")
			decimals += "00"[:(3-len(decimals)%3)%3]
			return core.Encode(strings.TrimSuffix(parts[1]+"."+decimals, ".") + "s"), true
		}
	default:
		return core.Encode(text), true
	}
	return nil, false
}

// enumNumber is a value's position, unless the overlay numbers that field's values.
func (o *Overlay) enumNumber(s *discovery.Schema, path, name string) (number int, known bool) {
	number = slices.Index(s.Enum, name)
	if numbers := o.EnumNumbers[path[strings.LastIndex(path, ".")+1:]]; numbers != nil && number > 0 {
		number, known = numbers[name]
		return number, known
	}
	return number, number >= 0
}

// withEnumNumbers rewrites a reply for a client that asks for enums as numbers.
func (o *Overlay) withEnumNumbers(s *discovery.Schema, field string, value gjson.Result) jsontext.Value {
	switch {
	case s == nil:
	case value.IsObject():
		members := core.Unknown{}
		for key, inner := range value.ForEach {
			members[key.Str] = o.withEnumNumbers(s.Member(key.Str), key.Str, inner)
		}
		return core.Encode(members)
	case value.IsArray():
		var items []jsontext.Value
		for _, item := range value.Array() {
			items = append(items, o.withEnumNumbers(s.Items, field, item))
		}
		return core.Encode(items)
	default:
		if number, known := o.enumNumber(s, field, value.Str); known {
			return fmt.Append(nil, number)
		}
	}
	return jsontext.Value(value.Raw)
}
