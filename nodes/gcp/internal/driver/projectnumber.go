package driver

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kind"
)

// resolveProjectNumbers rewrites the references that name a project by number, since lists hold ids.
// One whose project the caller cannot read stays as it is. It reports false while a read is still to come.
func (s *observed) resolveProjectNumbers() bool {
	for fi := range s.kind.Fields {
		f := &s.kind.Fields[fi]
		if len(f.Type.Refers) == 0 || f.Key == s.kind.Path.Parent || s.kind.Names.Derived {
			continue
		}
		for i, item := range s.values[f.Key].Items {
			parts := kind.ProjectInPath.FindStringSubmatch(item)
			if parts == nil || !kind.IsProjectNumber(parts[2]) {
				continue
			}
			q := kind.ProjectQuery(parts[2])
			if _, read := s.snapshot.Listings[q.Key()]; !read {
				s.List(q)
				return false
			}
			if id := gjson.Get(s.Peek(q).Items[""], "projectId").Str; id != "" {
				n, items := *s.node, slices.Clone(s.values[f.Key].Items)
				items[i] = parts[1] + id + parts[3]
				n.values, s.node = maps.Clone(n.values), &n
				n.values[f.Key] = kind.Value{Items: items}
			}
		}
	}
	return true
}

var pathInItem = regexp.MustCompile(`projects/[^/,"\s]+/[^,"\s]+`)

// withProjectsAsDeclared rewrites a live path to use the project's id or number, whichever is declared. If the caller
// may read neither, it assumes that they match and notes that, since a guess must not cause a replacement.
func (s *observed) withProjectsAsDeclared(key string, live kind.Value) kind.Value {
	t, declared := &s.kind.Field(key).Type, s.values[key].Text()
	isText := len(t.Refers) == 0 && (t.Secret || t.Name == kind.FreeText.Name || s.kind.Names.Derived)
	if isText || !strings.Contains(declared, "projects/") || declared == live.Text() {
		return live
	}
	wanted := pathInItem.FindAllString(declared, -1)
	normalise := func(path string) string {
		if slices.Contains(wanted, path) {
			return path
		}
		for _, other := range wanted {
			if kind.SameItem(path, other) && s.takesForOne(key, kind.ProjectIn(path), kind.ProjectIn(other)) {
				return other
			}
		}
		return path
	}
	items := make([]string, len(live.Items))
	for i, item := range live.Items {
		items[i] = pathInItem.ReplaceAllStringFunc(item, normalise)
	}
	if !slices.Equal(items, live.Items) {
		live.Items = t.Collect(items).Items
	}
	return live
}

func (s *observed) takesForOne(key, live, declared string) bool {
	same, known := kind.CompareProjects(s, live, declared)
	note := fmt.Sprintf("the project of %s was not compared: GCP has %s for the declared %s, "+
		"and you may read neither; if they are one, declare it as %[2]s", key, live, declared)
	if !known && !slices.Contains(s.uncompared, note) {
		s.uncompared = append(s.uncompared, note)
	}
	return same || !known
}

func (s *observed) withUncompared(plan engine.Plan) engine.Plan {
	if s.snapshot.Goal == engine.Up && len(s.uncompared) > 0 {
		plan.Message = kind.Sentence(append([]string{plan.Message}, s.uncompared...)...)
	}
	return plan
}

// withOwnProjectByID puts the id in a path whose project number is, or may be, the resource's own.
func (s *observed) withOwnProjectByID(path string) string {
	parts := kind.ProjectInPath.FindStringSubmatch(path)
	if parts == nil || !kind.IsProjectNumber(parts[2]) {
		return path
	}
	if same, known := kind.CompareProjects(s, s.Project(), parts[2]); known && !same {
		return path
	}
	return parts[1] + s.Project() + parts[3]
}

// sameName returns the paths of the declared nodes that a path with a project's number may mean.
func (st *stack) sameName(kindNames []string, path string) (paths []string) {
	for _, name := range kindNames {
		for _, other := range st.byName[kindAndName{st.Kind(name), kind.BaseName(path)}] {
			if other.path != path && kind.SameItem(other.path, path) {
				paths = append(paths, other.path)
			}
		}
	}
	return paths
}
