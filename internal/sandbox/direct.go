package sandbox

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Do makes a REST call in-process, as someone else with access to the project
// might: no latency, fault or disabled API applies, and it is not recorded.
// A target that starts with "projects/" is Compute's. An error reply is an
// error, and so is an operation that has already failed.
func (s *Server) Do(method, target, body string) (string, error) {
	if strings.HasPrefix(target, "projects/") {
		target = "/compute/v1/" + target
	}
	parsed, err := url.Parse(target)
	if err != nil {
		return "", err
	}
	r := newRequest(context.Background(), method, parsed, []byte(body))
	r.direct = true

	defer s.lock()()
	value, err := s.dispatch(r)
	if err != nil {
		return "", fmt.Errorf("%s %s: %w", method, target, err)
	}
	s.clock.catchUp()
	answer := string(encode(value))
	if failure := gjson.Get(answer, "error"); failure.Exists() {
		return answer, fmt.Errorf("%s %s: %s", method, target, failure.Raw)
	}
	return answer, nil
}

// Resource gives the REST JSON of the resource at a path such as
// projects/P/zones/Z/instances/NAME, and whether there is one.
func (s *Server) Resource(path string) (string, bool) {
	defer s.lock()()
	found := s.lookUp(path)
	if found == nil {
		return "", false
	}
	return string(encode(found)), true
}

// Resources gives the paths of all resources, in order, but for those that
// every project starts with.
func (s *Server) Resources() []string {
	defer s.lock()()
	var paths []string
	for path := range s.store.resources {
		if !s.store.builtIn[path] {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

// Patch applies a JSON merge patch to a stored resource. No rule of the API
// applies, so it can set any field, such as a status.
func (s *Server) Patch(path, patch string) error {
	if !json.Valid([]byte(patch)) || !gjson.Parse(patch).IsObject() {
		return fmt.Errorf("the patch for %s is not a JSON object", path)
	}
	defer s.lock()()
	found := s.lookUp(path)
	if found == nil {
		return fmt.Errorf("the sandbox has no %s", path)
	}
	current := reflect.ValueOf(found).Elem()
	next := reflect.New(current.Type())
	if err := decode(mergePatch(encode(found), []byte(patch)), next.Interface()); err != nil {
		return fmt.Errorf("patching %s: %w", path, err)
	}
	// Field by field and in place: timers hold the pointer, and some state is not in the JSON.
	layout := layoutOf(current.Type())
	for _, field := range layout.fields {
		current.FieldByIndex(field.index).Set(next.Elem().FieldByIndex(field.index))
	}
	if layout.unknown != nil {
		current.FieldByIndex(layout.unknown).Set(next.Elem().FieldByIndex(layout.unknown))
	}
	s.store.put(relative(path), found)
	return nil
}

func (s *Server) lookUp(path string) resource {
	if project := segmentAfter(path, "projects"); project != "" {
		s.project(project)
	}
	return s.store.view(relative(path))
}
