package gcp

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/engine"
)

var projectInPath = regexp.MustCompile(`^((?:.*[/=])?projects/)([^/]+)(/.*)$`)

func isProjectNumber(project string) bool {
	return project != "" && strings.Trim(project, "0123456789") == ""
}

// idAndNumber returns the projects of two names that differ only in that one has an id where the other has a number.
func idAndNumber(a, b string) (id, number string, ok bool) {
	if !strings.Contains(a, "projects/") || baseName(a) != baseName(b) {
		return "", "", false
	}
	first, second := projectInPath.FindStringSubmatch(a), projectInPath.FindStringSubmatch(b)
	if first == nil || second == nil || first[1] != second[1] || first[3] != second[3] {
		return "", "", false
	}
	if id, number = first[2], second[2]; isProjectNumber(id) {
		id, number = number, id
	}
	return id, number, isProjectNumber(number) && !isProjectNumber(id)
}

// sameItem takes any number for a project's id: the project, such as a service's producer, may be closed to the caller.
func sameItem(a, b string) bool {
	if a == b {
		return true
	}
	_, _, ok := idAndNumber(a, b)
	return ok
}

func projectQuery(project string) engine.Query {
	return newQuery("projects describe", "", []string{"projectId", "projectNumber"}, project)
}

// provenSame is sameItem for where a wrong guess would grant or take away access.
func (s *situation) provenSame(a, b string) bool {
	id, number, ok := idAndNumber(a, b)
	return a == b || ok && gjson.Get(s.list(projectQuery(id))[""], "projectNumber").String() == number
}

// spellProjectsByID rewrites the references that name a project by number, since Compute's lists hold ids.
// One whose project the caller cannot read stays as it is. It reports false while a read is still to come.
func (s *situation) spellProjectsByID() bool {
	for _, f := range s.kind.fields {
		if f.value.refers == "" && f.value.form != dataDisks.form || f.key == s.kind.parent || s.kind.nameless {
			continue
		}
		for i, item := range s.values[f.key].items {
			parts := projectInPath.FindStringSubmatch(item)
			if parts == nil || !isProjectNumber(parts[2]) {
				continue
			}
			q := projectQuery(parts[2])
			if _, read := s.Listings[q.Key()]; !read {
				s.list(q)
				return false
			}
			if id := gjson.Get(s.Listing(q).Items[""], "projectId").Str; id != "" {
				n, items := *s.node, slices.Clone(s.values[f.key].items)
				items[i] = parts[1] + id + parts[3]
				n.values, s.node = maps.Clone(n.values), &n
				n.values[f.key] = value{items: items}
			}
		}
	}
	return true
}

// namesakes returns the declared nodes that a path with a project's number may mean.
func (st *stack) namesakes(kindName, path string) (found []*node) {
	for _, other := range st.byName[kindAndName{kindsByName[kindName], baseName(path)}] {
		if other.path != path && sameItem(other.path, path) {
			found = append(found, other)
		}
	}
	return found
}
