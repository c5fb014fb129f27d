package gcp

import (
	"slices"
	"strings"

	"salmon/engine"
	"salmon/nodes/gcp/gcloud"
)

// link turns references into edges, and sets up the shared lists.
func (st *stack) link() {
	otherNames := map[string]*node{}
	for _, n := range st.nodes {
		for _, name := range n.otherNames() {
			otherNames[name] = n
		}
	}
	for _, n := range st.nodes {
		for _, need := range n.dependencies(otherNames) {
			n.dependOn(need)
		}
		// Parents were added first, so this reaches grandchildren too.
		if n.parent != nil && n.parent.kept() && n.meta.Lifecycle == engine.Manage {
			n.meta.Lifecycle = engine.Keep
		}
		if n.kind.serves != nil {
			n.meta.Serves = func(id engine.ID) bool { return st.byID[id] != nil && n.kind.serves(n, st.byID[id]) }
		}
		st.addToList(n)
	}
	for key, list := range st.lists {
		slices.Sort(list.locations)
		list.query = key.kind.listQuery(key.project, key.scope, list.locations)
	}
}

// dependencies returns the nodes that n refers to or implies, with nil for those that are not declared.
func (n *node) dependencies(otherNames map[string]*node) []*node {
	st := n.stack
	needs := []*node{st.byPath[servicePath(n.project, n.kind.api)]}
	for _, name := range n.references() {
		needs = append(needs, st.byPath[name], otherNames[name])
		if strings.HasPrefix(name, "projects/") && !strings.HasPrefix(name, "projects/"+n.project+"/") {
			needs = append(needs, st.byPath[attachmentPath(n.project)])
		}
	}
	return needs
}

// references returns what the node's keys refer to: paths, and the other names by which nodes are known.
func (n *node) references() (names []string) {
	for _, f := range n.kind.fields {
		if f.value.refers == "" {
			continue
		}
		for _, item := range n.values[f.key].items {
			if _, err := parseIP(item); err == nil {
				item = n.ipName(item)
			}
			names = append(names, item)
			for _, other := range n.stack.namesakes(f.value.refers, item) {
				names = append(names, other.path)
			}
		}
	}
	if n.kind.needs != nil {
		for _, need := range n.kind.needs(n) {
			if need != nil {
				names = append(names, need.path)
			}
		}
	}
	return names
}

func (n *node) otherNames() []string {
	if n.kind.knownAs == nil {
		return nil
	}
	return n.kind.knownAs(n)
}

func (n *node) dependOn(need *node) {
	if need == nil || need == n || !need.declared() {
		return
	}
	if !slices.Contains(n.meta.Needs, need.meta.ID) {
		n.meta.Needs = append(n.meta.Needs, need.meta.ID)
	}
	switch need.kind.name {
	case "service":
		n.meta.Outwaits = append(n.meta.Outwaits, gcloud.APIDisabled)
	case "service-account":
		n.meta.Outwaits = append(n.meta.Outwaits, gcloud.AccountUnknown)
	}
}
