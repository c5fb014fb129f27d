// Package terraform finds resources by the ids in a state file of Terraform or OpenTofu. It reads nothing else of it.
package terraform

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"salmon/nodes/gcp/internal/kind"
)

// A State holds the managed resources of a state file, and remembers which have been found.
type State struct {
	// byName holds them under their kind and the last word of their id.
	byName map[[2]string][]*resource
	all    []*resource
	// kindless counts the resources of each type that has no kind.
	kindless map[string]int
}

type resource struct {
	address, kind, id string
	found             bool
}

type stateJSON struct {
	Version   int    `json:"version"`
	Encrypted string `json:"encrypted_data"`
	Resources []struct {
		Module, Mode, Type, Name string
		Instances                []struct {
			Attributes struct{ ID json.RawMessage }
		}
	}
}

// Parse reads a state of version 4. No error repeats any of it, since it holds secrets.
func Parse(data []byte, known func(kind string) bool) (*State, error) {
	const advice = "write the state out with terraform state pull > state.json"
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // PowerShell's > writes UTF-16
	var file stateJSON
	switch err := json.Unmarshal(data, &file); {
	case err != nil:
		return nil, errors.New("it is no state file, or is cut off: " + advice)
	case file.Encrypted != "":
		return nil, errors.New("it is encrypted: " + advice)
	case file.Version != 4 || file.Resources == nil:
		return nil, errors.New("it is no state of version 4: " + advice)
	}
	s := &State{byName: map[[2]string][]*resource{}, kindless: map[string]int{}}
	plain := strings.NewReplacer("google_", "", "_region_", "_", "_global_", "_")
	for _, r := range file.Resources {
		name := kinds[plain.Replace(r.Type)]
		switch {
		case r.Mode != "managed" || len(r.Instances) == 0:
		case name == "" || !known(name):
			s.kindless[r.Type] += len(r.Instances)
		default:
			for _, instance := range r.Instances {
				one := &resource{address: strings.TrimPrefix(r.Module+"."+r.Type+"."+r.Name, "."), kind: name}
				_ = json.Unmarshal(instance.Attributes.ID, &one.id) // one with no id is told as not found
				key := [2]string{name, lastWord(one.id)}
				s.all, s.byName[key] = append(s.all, one), append(s.byName[key], one)
			}
		}
	}
	return s, nil
}

// lastWord leaves out the domain of a service account's email.
func lastWord(id string) string {
	word, _, _ := strings.Cut(kind.BaseName(id), "@")
	return word
}

// Has reports whether the state has any resource of the kind.
func (s *State) Has(kindName string) bool {
	return slices.ContainsFunc(s.all, func(r *resource) bool { return r.kind == kindName })
}

// Holds reports whether an id of the state names the resource.
func (s *State) Holds(d kind.Declared) (holds bool) {
	for _, r := range s.byName[[2]string{d.Kind().Name, lastWord(d.Name())}] {
		if r.names(d) {
			r.found, holds = true, true
		}
	}
	return holds
}

// names goes by what the id says, since its form differs from type to type: a path, some of one, or a bare name.
func (r *resource) names(d kind.Declared) bool {
	whole := func(text string) string { return "/" + strings.ReplaceAll(text, "./", "/") }
	id, name := whole(r.id), whole(d.Name())
	if d.Kind().Name == "service-account" {
		id, _, _ = strings.Cut(id, "@")
	}
	place, ok := strings.CutSuffix(id, name)
	if !ok || d.Parent() != nil && !strings.Contains(place+"/", "/"+d.Parent().Name()+"/") {
		return false
	}
	words := strings.Split(place, "/")
	project := kind.ProjectIn(place)
	if projectFirst[r.kind] && len(words) > 1 {
		project = words[1]
	}
	if project != "" && project != d.Project() && !kind.IsProjectNumber(project) {
		return false
	}
	return !slices.ContainsFunc(words, func(word string) bool {
		isLocation := word == "global" || kind.ZonePattern.MatchString(word) || kind.RegionPattern.MatchString(word)
		isName := word == project || d.Parent() != nil && word == d.Parent().Name()
		return isLocation && !isName && word != d.Place().LocationOrGlobal()
	})
}

// Notes says what the state has and the import lacks, of the kinds that were looked for.
func (s *State) Notes(lookedFor func(kindName string) bool) (notes []string) {
	for _, name := range slices.Sorted(maps.Keys(s.kindless)) {
		notes = append(notes,
			fmt.Sprintf("In the state, and salmon has no kind for it: %s (%d).", name, s.kindless[name]))
	}
	for _, r := range s.all {
		if !r.found && lookedFor(r.kind) {
			notes = append(notes, fmt.Sprintf("In the state, and not found in this project: %s (%s).", r.address, r.id))
		}
	}
	return notes
}
