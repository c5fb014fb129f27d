package driver

import (
	"maps"
	"regexp"
	"slices"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kind"
)

// A large list is tuned to how many nodes share it.
const (
	// Up to fewNodes are looked for on a first page, and by name if the project has more.
	fewNodes  = 50
	firstPage = 100
)

type listKey struct {
	kind    *kind.Kind
	project string
	scope   kind.Scope
}

// A sharedList is one list read for all nodes of a kind, project and scope.
type sharedList struct {
	locations, names []string
	// fields are those that the nodes' keys need.
	fields []string
}

func (n *node) listKey() listKey {
	key := listKey{n.kind, n.Project(), kind.Global}
	if n.place.Zone != "" {
		key.scope = kind.Zonal
	} else if n.place.Region != "" {
		key.scope = kind.Regional
	}
	return key
}

func (st *stack) shareLists() {
	groups := map[listKey][]*node{}
	for _, n := range st.nodes {
		groups[n.listKey()] = append(groups[n.listKey()], n.inEachZone()...)
	}
	for key, like := range groups {
		var locations, names []string
		for _, n := range like {
			locations, names = append(locations, n.place.Location()), append(names, n.name)
		}
		st.lists[key] = &sharedList{
			locations: kind.Set(locations...).Items, names: kind.Set(names...).Items,
			fields: key.kind.ProjectionFor(func(name string) bool {
				return name != "" && key.kind.Field(name) == markField(key.kind) ||
					slices.ContainsFunc(like, func(n *node) bool { return n.Has(name) })
			}),
		}
	}
}

// sharedList returns the list of the declared nodes that holds the node's location, or nil.
func (n *node) sharedList() *sharedList {
	if list := n.stack.lists[n.listKey()]; list != nil && slices.Contains(list.locations, n.place.Location()) {
		return list
	}
	return nil
}

func (n *node) where() kind.Where {
	w := kind.Where{Locations: []string{n.place.Location()}, Fields: n.stack.projections[n.kind]}
	if named, discovered := n.stack.discovered[n.Project()]; discovered {
		w.Locations = kind.LocationsOf(n.listKey().scope, named)
		w.Everywhere = n.place.Location() == "" || !slices.Contains(w.Locations, n.place.Location())
	} else if list := n.sharedList(); list != nil {
		w.Locations = list.locations
	}
	return w
}

// Query is the full list. An observed node may use a narrower one.
func (n *node) Query() engine.Query { return n.kind.Locator.List(n, n.where()) }

// Query is the cheapest read that is sure to hold the resource, as far as the snapshot shows.
func (s *observed) Query() engine.Query {
	w := s.where()
	switch list := s.sharedList(); {
	case !s.kind.HasLargeList() || list == nil:
	case len(list.names) > fewNodes:
		w.Fields = s.fields()
	case len(s.onFirstPage()) < firstPage:
		w.Limit = firstPage
	case s.InRecipe():
		w.Names = list.withAnyNumber()
	}
	return s.kind.Locator.List(s.node, w)
}

var number = regexp.MustCompile(`[0-9]+`)

// withAnyNumber turns the names into patterns that also match the copies left behind by a lower count. A filter on the
// stack's label would show all strays, but gcloud does not pass that to the server.
func (l *sharedList) withAnyNumber() []string {
	patterns := make([]string, len(l.names))
	for i, name := range l.names {
		patterns[i] = number.ReplaceAllLiteralString(name, number.String())
	}
	return kind.Set(patterns...).Items
}

// onFirstPage returns the first page of a large list, if that has been read.
func (s *observed) onFirstPage() map[string]string {
	w := s.where()
	w.Limit = firstPage
	return s.snapshot.Listing(s.kind.Locator.List(s.node, w)).Items
}

// visibleItems returns every item of the node's kind that its reads show. A list by name leaves out most strays.
func (s *observed) visibleItems() map[string]string {
	items := s.Peek(s.Query()).Items
	if !s.kind.HasLargeList() || len(s.onFirstPage()) < firstPage {
		return items
	}
	both := maps.Clone(s.onFirstPage())
	maps.Copy(both, items)
	return both
}

// fields are the top-level JSON fields that were read of the resource.
func (s *observed) fields() []string {
	if s.kind.HasLargeList() && !s.wide && s.snapshot.Goal == engine.Up {
		if list := s.sharedList(); list != nil && len(list.names) > fewNodes {
			return list.fields
		}
	}
	return s.stack.projections[s.kind]
}
