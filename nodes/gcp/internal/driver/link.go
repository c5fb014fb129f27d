package driver

import (
	"slices"
	"strings"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kind"
)

// link turns references into edges, and sets up the shared lists.
func (st *stack) link() {
	for _, n := range st.nodes {
		for _, name := range n.links().Provides {
			st.provided[name] = n
		}
	}
	for _, n := range st.nodes {
		if project := kind.ProjectPath(n.Project()); n.path != project {
			n.dependOn(st.byPath[project])
			n.dependOn(st.byPath[kind.APIPath(n.Project(), n.kind.API)])
		}
		for _, name := range n.references() {
			n.dependOn(st.provider(name))
			if strings.HasPrefix(name, "projects/") && kind.ProjectIn(name) != n.Project() {
				n.dependOn(st.byPath[kind.AttachmentPath(n.Project())])
			}
		}
		// Parents were added first, so this reaches grandchildren too.
		if n.parent != nil && kind.IsKept(n.parent) && n.meta.Lifecycle == engine.Manage {
			n.meta.Lifecycle = engine.Keep
		}
		if serves := n.links().Serves; serves != nil {
			n.meta.Serves = func(id engine.ID) bool {
				served := func(other *node) bool { return serves(other) }
				return st.byID[id] != nil && slices.ContainsFunc(st.byID[id].inEachZone(), served)
			}
		}
	}
	st.shareLists()
}

// references returns what the node refers to: paths, and the other names by which nodes are known.
func (n *node) references() (names []string) {
	for i := range n.kind.Fields {
		f := &n.kind.Fields[i]
		if len(f.Type.Refers) == 0 {
			continue
		}
		for _, item := range textsOf(n.values[f.Key]) {
			for _, name := range f.Type.Names(n, item) {
				names = append(append(names, name), n.stack.namesakes(f.Type.Refers, name)...)
			}
		}
	}
	return append(names, n.links().Needs...)
}

// textsOf returns the items of a list, or the values of a map.
func textsOf(v kind.Value) []string {
	texts := slices.Clone(v.Items)
	for _, key := range v.Keys() {
		texts = append(texts, v.Pairs[key])
	}
	return texts
}

func (n *node) dependOn(need *node) {
	if need == nil || need == n || !need.InRecipe() {
		return
	}
	if !slices.Contains(n.meta.Needs, need.meta.ID) {
		n.meta.Needs = append(n.meta.Needs, need.meta.ID)
	}
	if isVersioned(need.kind) {
		n.meta.Inputs = append(n.meta.Inputs, need.meta.Inputs...)
	}
	if lag := need.links().Lag; lag != "" && !slices.Contains(n.meta.Outwaits, lag) {
		n.meta.Outwaits = append(n.meta.Outwaits, lag)
	}
}
