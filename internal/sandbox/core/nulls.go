package core

import (
	"bytes"

	"github.com/tidwall/gjson"
)

// WithoutNulls leaves out the members of objects that are null.
func WithoutNulls(body []byte) []byte {
	return without(body, func(parent, value gjson.Result) bool { return parent.IsObject() && value.Type == gjson.Null })
}

// WithoutNullItems leaves out the items of lists that are null.
func WithoutNullItems(body []byte) []byte {
	return without(body, func(parent, value gjson.Result) bool { return parent.IsArray() && value.Type == gjson.Null })
}

func without(body []byte, drop func(parent, value gjson.Result) bool) []byte {
	if !bytes.Contains(body, []byte("null")) || !gjson.ValidBytes(body) {
		return body
	}
	var write func(out []byte, parent gjson.Result) []byte
	write = func(out []byte, parent gjson.Result) []byte {
		if parent.Type != gjson.JSON {
			return append(out, parent.Raw...)
		}
		brackets, separator := "[]", ""
		if parent.IsObject() {
			brackets = "{}"
		}
		out = append(out, brackets[0])
		for key, value := range parent.ForEach {
			if drop(parent, value) {
				continue
			}
			if out = append(out, separator...); parent.IsObject() {
				out = append(out, key.Raw+":"...)
			}
			out, separator = write(out, value), ","
		}
		return append(out, brackets[1])
	}
	return write(nil, gjson.ParseBytes(body))
}
