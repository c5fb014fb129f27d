package core

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"reflect"
	"slices"

	"github.com/tidwall/gjson"
)

// Do makes a REST call in-process, as someone else with access to the project
// might: no latency, fault or disabled API applies, and it is not recorded.
// The target is a path, or a URL of Google's. An error reply is an error, and
// so is an operation that has already failed.
func (s *Server) Do(method, target, body string) (string, error) {
	parsed, err := url.Parse(target)
	if err != nil {
		return "", err
	}
	r := s.newRequest(context.Background(), method, s.localURL(parsed.Host, parsed), []byte(body))
	r.direct, r.Host = true, parsed.Host

	defer s.Lock()()
	value, err := s.dispatch(r)
	if err != nil {
		return "", fmt.Errorf("%s %s: %w", method, target, err)
	}
	s.Clock.CatchUp()
	answer := string(replyWith(value, nil).Body)
	if failure := gjson.Get(answer, "error"); failure.Exists() {
		return answer, fmt.Errorf("%s %s: %s", method, target, failure.Raw)
	}
	return answer, nil
}

// Resource gives the REST JSON of the resource at a path such as
// projects/P/zones/Z/instances/NAME, and whether there is one.
func (s *Server) Resource(path string) (string, bool) {
	defer s.Lock()()
	found := s.lookUp(path)
	if found == nil {
		return "", false
	}
	return string(Encode(found)), true
}

// Resources gives the paths of all resources, in order, but for those that
// every project starts with.
func (s *Server) Resources() []string {
	defer s.Lock()()
	var paths []string
	for path := range s.Store.resources {
		if !s.Store.BuiltIn[path] {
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
	defer s.Lock()()
	found := s.lookUp(path)
	if found == nil {
		return fmt.Errorf("the sandbox has no %s", path)
	}
	next := reflect.New(reflect.TypeOf(found).Elem()).Interface()
	if err := patchInto(next, found, []byte(patch)); err != nil {
		return fmt.Errorf("patching %s: %w", path, err)
	}
	Overwrite(found, next)
	s.Store.Put(Relative(path), found)
	return nil
}

func (s *Server) lookUp(path string) Resource {
	return s.Store.View(s.ByProjectID(Relative(path)))
}
