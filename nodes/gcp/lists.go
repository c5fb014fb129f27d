package gcp

import (
	"slices"
	"strings"

	"salmon/engine"
)

const computeAPI = "compute.googleapis.com"

type listKey struct {
	kind    *kind
	project string
	scope   scope
}

type sharedList struct {
	locations []string // nil: all
	query     engine.Query
	// elsewhere serves the other locations, if it is set.
	elsewhere *engine.Query
}

func (n *node) listKey() listKey {
	key := listKey{n.kind, n.project, global}
	if n.zone != "" {
		key.scope = zonal
	} else if n.region != "" {
		key.scope = regional
	}
	return key
}

func (st *stack) addToList(n *node) {
	if n.kind.query != nil {
		return
	}
	list := st.lists[n.listKey()]
	if list == nil {
		list = &sharedList{}
		st.lists[n.listKey()] = list
	}
	if !slices.Contains(list.locations, n.location()) {
		list.locations = append(list.locations, n.location())
	}
}

// query is the read that shows whether the node exists.
func (n *node) query() engine.Query {
	if n.kind.query != nil {
		return n.kind.query(n)
	}
	key := n.listKey()
	if list := n.stack.lists[key]; list != nil && (list.locations == nil || slices.Contains(list.locations, n.location())) {
		return list.query
	} else if list != nil && list.elsewhere != nil {
		return *list.elsewhere
	}
	return n.kind.listQuery(n.project, key.scope, []string{n.location()})
}

// listQuery lists a Compute kind. With no locations it lists them all, in a reply that
// is silent about a location which did not answer: that is never used to call something absent.
func (k *kind) listQuery(project string, s scope, locations []string) engine.Query {
	flags := []string{"--project=" + project}
	switch {
	case len(locations) == 0:
	case s == zonal:
		flags = append(flags, "--zones="+strings.Join(locations, ","))
	case s == regional:
		flags = append(flags, "--regions="+strings.Join(locations, ","))
	case k.scope != global:
		flags = append(flags, "--global")
	}
	return newQuery(k.command+" list", "selfLink", k.projection(), flags...)
}

// newQuery reads with a gcloud command. Index is as gcloud.CLI.Read takes it.
func newQuery(command, index string, projection []string, args ...string) engine.Query {
	format := "--format=json(" + strings.Join(slices.Compact(slices.Sorted(slices.Values(
		slices.Concat(projection, strings.Fields(index))))), ",") + ")"
	return engine.Query{
		Backend: gcloudBackend,
		Argv:    slices.Concat([]string{"gcloud"}, strings.Fields(command), args, []string{format}),
		Index:   index,
	}
}

// projection names the top-level JSON fields that the kind uses. Printing the others would double gcloud's time.
func (k *kind) projection() []string {
	paths := slices.Clone(k.alsoReads)
	for _, f := range k.fields {
		paths = append(paths, f.path)
	}
	for _, o := range k.outputs {
		paths = append(paths, o.path)
	}
	var top []string
	for _, path := range paths {
		if first, _, _ := strings.Cut(path, "."); first != "" {
			top = append(top, first)
		}
	}
	return top
}
