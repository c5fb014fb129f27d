package main

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// stateOnly has the attributes that no API holds, so that an import cannot know them. Labels are compared
// as effective_labels.
var stateOnly = []string{
	"labels", "resource_labels", "terraform_labels", "annotations",
	"deletion_protection", "deletion_policy", "force_destroy", "disable_on_destroy", "remove_default_node_pool",
}

// differences names what a plan in JSON would change, besides making what is Unmade.
func (s *state) differences(plan []byte) (found []string) {
	for _, r := range gjson.GetBytes(plan, "resource_changes").Array() {
		address, change := r.Get("address").Str, r.Get("change")
		if slices.Contains(s.Unmade, address) {
			continue
		}
		if !change.Get("importing").Exists() {
			found = append(found, address+" was not imported")
			continue
		}
		if causes := change.Get("replace_paths"); causes.Exists() {
			for _, cause := range causes.Array() {
				at := joined(cause)
				found = append(found, difference(address+"."+at, change.Get("before."+at), change.Get("after."+at))+
					", which replaces it")
			}
			continue
		}
		before, after := change.Get("before").Map(), change.Get("after").Map()
		for _, name := range slices.Sorted(maps.Keys(after)) {
			if !slices.Contains(stateOnly, name) {
				found = append(found, compare(address+"."+name, before[name], after[name])...)
			}
		}
	}
	return found
}

func joined(steps gjson.Result) (at string) {
	for i, step := range steps.Array() {
		if i > 0 {
			at += "."
		}
		at += step.String()
	}
	return at
}

// compare takes null for any zero value, as the provider does.
func compare(at string, before, after gjson.Result) (found []string) {
	if !before.IsObject() && !before.IsArray() && !after.IsObject() && !after.IsArray() {
		if before.Raw != after.Raw && (!isZero(before) || !isZero(after)) {
			found = append(found, difference(at, before, after))
		}
		return found
	}
	was, will := members(before), members(after)
	both := maps.Clone(was)
	maps.Copy(both, will)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		if strings.HasPrefix(name, "salmon-") {
			continue // a mark
		}
		found = append(found, compare(at+"."+name, was[name], will[name])...)
	}
	return found
}

func members(value gjson.Result) map[string]gjson.Result {
	all := map[string]gjson.Result{}
	if value.IsObject() {
		return value.Map()
	}
	for i, item := range value.Array() {
		all[strconv.Itoa(i)] = item
	}
	return all
}

func isZero(value gjson.Result) bool {
	return slices.Contains([]string{"", "null", "false", "0", `""`}, value.Raw)
}

func difference(at string, before, after gjson.Result) string {
	spell := func(value gjson.Result) string {
		if !value.Exists() {
			return "null"
		}
		return value.Raw
	}
	return fmt.Sprintf("%s is %s, and the configuration has %s", at, spell(before), spell(after))
}
