package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// As in salmon.yaml and stack.tf.
const instancePrefix, rulePrefix = "bench-vm-", "bench-rule-"

// resources holds REST JSON, by path.
type resources map[string]string

func (r resources) json() []byte {
	return []byte("[" + strings.Join(slices.Collect(maps.Values(r)), ",") + "]")
}

// A seed is what OpenTofu made of a stack of one instance. Copying that under new names
// gives a large stack, and a state file that matches it, in no time.
type seed struct {
	resources resources
	state     []byte
}

func renumber(text, prefix string, number int) string {
	return strings.ReplaceAll(text, prefix+"1", fmt.Sprint(prefix, number))
}

// disown makes an instance or its disk another stack's.
var disown = strings.NewReplacer(instancePrefix, "other-vm-", `"salmon-stack":"bench"`,
	`"salmon-stack":"other"`).Replace

func (s seed) resourcesFor(size size) resources {
	all := resources{}
	for path, body := range s.resources {
		switch {
		case strings.Contains(path, instancePrefix):
			all.addCopies(path, body, instancePrefix, size.instances)
			all.addCopies(disown(path), disown(gjson.Get(body, "@ugly").Raw), disown(instancePrefix), size.others)
		case strings.Contains(path, rulePrefix):
			all.addCopies(path, body, rulePrefix, size.rules)
		default:
			all[path] = body
		}
	}
	return all
}

func (r resources) addCopies(path, body, prefix string, copies int) {
	for i := range copies {
		r[renumber(path, prefix, i+1)] = renumber(body, prefix, i+1)
	}
}

func (s seed) stateFor(instances int) ([]byte, error) {
	const firstIndex = `"index_key":0`
	state := gjson.GetBytes(s.state, "@ugly").Raw
	first := gjson.Get(state, `resources.#(type=="google_compute_instance").instances.0`).Raw
	if !strings.Contains(first, firstIndex) {
		return nil, errors.New("the state file of OpenTofu has no instance to copy")
	}
	copies := make([]string, instances)
	for i := range copies {
		copies[i] = strings.Replace(renumber(first, instancePrefix, i+1), firstIndex, fmt.Sprint(`"index_key":`, i), 1)
	}
	return []byte(strings.Replace(state, first, strings.Join(copies, ","), 1)), nil
}
