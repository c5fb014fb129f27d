package core

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// Enums gives, for each field of an API that is an enum, its names by number. A client may send either,
// and may ask for numbers. Handlers see only names.
type Enums map[string][]string

func (e Enums) toNames(body []byte) []byte {
	return e.respell(body, func(names []string, value gjson.Result) string {
		if n := int(value.Int()); value.Type == gjson.Number && n >= 0 && n < len(names) {
			return strconv.Quote(names[n])
		}
		return value.Raw
	})
}

func (e Enums) toNumbers(body []byte) []byte {
	return e.respell(body, func(names []string, value gjson.Result) string {
		if n := slices.Index(names, value.Str); n >= 0 && value.Str != "" {
			return strconv.Itoa(n)
		}
		return value.Raw
	})
}

// WantsEnumNumbers reports whether the client asks for enums as numbers.
func (r *Request) WantsEnumNumbers() bool {
	return strings.Contains(r.Query.Get("$alt"), "enum-encoding=int")
}

func (e Enums) respell(body []byte, spell func(names []string, value gjson.Result) string) []byte {
	if len(e) == 0 || !gjson.ValidBytes(body) {
		return body
	}
	var out bytes.Buffer
	var write func(field string, value gjson.Result)
	write = func(field string, value gjson.Result) {
		if value.Type != gjson.JSON || field == "labels" || field == "annotations" {
			out.WriteString(spell(e[field], value))
			return
		}
		brackets, separator := "[]", ""
		if value.IsObject() {
			brackets = "{}"
		}
		out.WriteByte(brackets[0])
		for key, member := range value.ForEach {
			out.WriteString(separator)
			if value.IsObject() {
				out.WriteString(key.Raw + ":")
			}
			write(key.Str, member)
			separator = ","
		}
		out.WriteByte(brackets[1])
	}
	write("", gjson.ParseBytes(body))
	return out.Bytes()
}
