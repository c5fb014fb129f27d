package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A state is what the provider has made of a configuration.
type state struct {
	resources []resource
	exceptions
}

type resource struct {
	typeName, name string
	attributes     gjson.Result
}

func (r resource) address() string { return r.typeName + "." + r.name }

// exceptions are a configuration's output of that name.
type exceptions struct {
	// Remains has patterns for the paths that outlast a destroy, on GCP too.
	Remains []string
	// Edits replace text in the imported recipe, so that salmon can make it anew: a secret, say, needs its value.
	Edits map[string]string
	// Unmade has the addresses of the resources that an imported recipe does not make, or not under that name.
	Unmade []string
	// Differs gives, by address, the attributes that rightly differ when salmon or gcloud makes the resource.
	Differs map[string][]string
}

func parseState(data []byte) (*state, error) {
	s := &state{}
	for _, r := range gjson.GetBytes(data, `resources.#(mode=="managed")#`).Array() {
		one := resource{r.Get("type").Str, r.Get("name").Str, r.Get("instances.0.attributes")}
		if r.Get("instances.0.index_key").Exists() {
			return nil, fmt.Errorf("%s has count or for_each: write a block for each resource", one.address())
		}
		s.resources = append(s.resources, one)
	}
	if output := gjson.GetBytes(data, "outputs.exceptions.value"); output.Exists() {
		decoder := json.NewDecoder(strings.NewReader(output.Raw))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&s.exceptions); err != nil {
			return nil, fmt.Errorf("the output exceptions takes remains, edits, unmade and differs: %w", err)
		}
	}
	return s, nil
}

// unexpected gives the paths that a destroy should not have left.
func (s *state) unexpected(left []string) []string {
	return slices.DeleteFunc(left, func(at string) bool {
		return slices.ContainsFunc(s.Remains, func(pattern string) bool {
			matches, _ := path.Match(pattern, at)
			return matches
		})
	})
}

func (s *state) edited(recipe []byte) ([]byte, error) {
	for _, old := range slices.Sorted(maps.Keys(s.Edits)) {
		if !bytes.Contains(recipe, []byte(old)) {
			return nil, fmt.Errorf("the imported recipe lacks %q, which an edit replaces", old)
		}
		recipe = bytes.ReplaceAll(recipe, []byte(old), []byte(s.Edits[old]))
	}
	return recipe, nil
}

func (s *state) imports() []byte {
	var blocks bytes.Buffer
	for _, r := range s.resources {
		if !slices.Contains(s.Unmade, r.address()) {
			fmt.Fprintf(&blocks, "import {\n  to = %s\n  id = %q\n}\n", r.address(), r.importID())
		}
	}
	return blocks.Bytes()
}

// importID is the id, but for the types whose import takes another form.
func (r resource) importID() string {
	get := func(attribute string) string { return r.attributes.Get(attribute).Str }
	switch {
	case strings.HasSuffix(r.typeName, "_iam_member"), strings.HasSuffix(r.typeName, "_iam_binding"):
		holder, _, _ := strings.Cut(get("id"), "/"+get("role"))
		return strings.Join(strings.Fields(holder+" "+get("role")+" "+get("member")+" "+get("condition.0.title")), " ")
	case r.typeName == "google_secret_manager_secret_version": // Its id has the project's number.
		return get("secret") + "/versions/" + get("version")
	case r.typeName == "google_sql_user":
		return path.Join(project, get("instance"), get("host"), get("name"))
	case r.typeName == "google_compute_network_peering":
		return path.Join(project, get("id"))
	case r.typeName == "google_service_networking_connection":
		return get("network") + ":" + get("service")
	}
	return get("id")
}

// overrides has the provider ignore the exceptions, and descriptions, which may end in salmon's mark.
// Else it would plan to replace those resources, and compare nothing that refers to them.
func (s *state) overrides() []byte {
	var blocks bytes.Buffer
	for _, r := range s.resources {
		ignored := slices.Clone(s.Differs[r.address()])
		if r.attributes.Get("description").Exists() {
			ignored = append(ignored, "description")
		}
		fmt.Fprintf(&blocks, "resource %q %q {\n  lifecycle {\n    ignore_changes = [%s]\n  }\n}\n",
			r.typeName, r.name, strings.Join(ignored, ", "))
	}
	return blocks.Bytes()
}
