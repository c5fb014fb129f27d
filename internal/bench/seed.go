package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const instancePrefix = "bench-vm-" // as in salmon.yaml and stack.tf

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

func renumber(text string, number int) string {
	return strings.ReplaceAll(text, instancePrefix+"1", fmt.Sprint(instancePrefix, number))
}

func (s seed) resourcesFor(instances int) resources {
	all := resources{}
	for path, body := range s.resources {
		for number := 1; number <= instances; number++ {
			all[renumber(path, number)] = renumber(body, number)
		}
	}
	return all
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
		copies[i] = strings.Replace(renumber(first, i+1), firstIndex, fmt.Sprint(`"index_key":`, i), 1)
	}
	return []byte(strings.Replace(state, first, strings.Join(copies, ","), 1)), nil
}
