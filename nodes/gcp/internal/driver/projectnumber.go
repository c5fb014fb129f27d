package driver

import (
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"salmon/nodes/gcp/internal/kind"
)

// spellProjectsByID rewrites the references that name a project by number, since lists hold ids.
// One whose project the caller cannot read stays as it is. It reports false while a read is still to come.
func (s *situation) spellProjectsByID() bool {
	for fi := range s.kind.Fields {
		f := &s.kind.Fields[fi]
		if len(f.Type.Refers) == 0 || f.Key == s.kind.Parent || s.kind.Nameless {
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

// namesakes returns the paths of the declared nodes that a path with a project's number may mean.
func (st *stack) namesakes(kindNames []string, path string) (paths []string) {
	for _, name := range kindNames {
		for _, other := range st.byName[kindAndName{st.Kind(name), kind.BaseName(path)}] {
			if other.path != path && kind.SameItem(other.path, path) {
				paths = append(paths, other.path)
			}
		}
	}
	return paths
}
