package kindtest

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// added returns the fields and the elements of lists that are new or changed in after, or "" if none is.
func added(before, after gjson.Result) string {
	var parts []string
	switch {
	case before.Raw == after.Raw:
	case before.IsObject() && after.IsObject():
		old := before.Map()
		for key, value := range after.ForEach {
			if part := added(old[key.Str], value); part != "" {
				parts = append(parts, key.Raw+":"+part)
			}
		}
		return enclose("{", parts, "}")
	case before.IsArray() && after.IsArray():
		for _, element := range after.Array() {
			if !slices.ContainsFunc(before.Array(), func(old gjson.Result) bool { return old.Raw == element.Raw }) {
				parts = append(parts, element.Raw)
			}
		}
		return enclose("[", parts, "]")
	default:
		return after.Raw
	}
	return ""
}

func enclose(open string, parts []string, end string) string {
	if len(parts) == 0 {
		return ""
	}
	return open + strings.Join(parts, ",") + end
}

// Merge puts what a version adds to an item into it.
func Merge(item, more gjson.Result) string {
	var parts []string
	switch {
	case item.IsObject() && more.IsObject():
		fields := item.Map()
		for key, value := range more.ForEach {
			fields[key.Str] = gjson.Result{Raw: Merge(fields[key.Str], value)}
		}
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			parts = append(parts, string(gjson.AppendJSONString(nil, key))+":"+fields[key].Raw)
		}
		return "{" + strings.Join(parts, ",") + "}"
	case item.IsArray() && more.IsArray():
		for _, element := range append(item.Array(), more.Array()...) {
			parts = append(parts, element.Raw)
		}
		return "[" + strings.Join(parts, ",") + "]"
	}
	return more.Raw
}
