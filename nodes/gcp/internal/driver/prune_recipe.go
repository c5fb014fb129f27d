package driver

import (
	"cmp"
	"slices"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kind"
)

// A declaration is what prune must know of a recipe.
type declaration struct {
	nodes []*node
	// byPath and sameName hold the same nodes.
	byPath   map[string]*node
	sameName map[kindAndName][]*node
	// locations are the zones and regions, by project.
	locations map[string][]string
}

func readRecipe(g *engine.Graph, top kind.Place) declaration {
	d := declaration{
		byPath: map[string]*node{}, sameName: map[kindAndName][]*node{}, locations: map[string][]string{},
	}
	note := func(p kind.Place) {
		if known := d.locations[p.Project]; p.Project != "" && !slices.Contains(known, p.Location()) {
			d.locations[p.Project] = append(known, p.Location())
		}
	}
	note(top)
	for _, other := range g.Nodes() {
		if r, ok := other.(resource); ok {
			for _, n := range r.node.inEachZone() {
				note(n.place)
				d.nodes, d.byPath[n.path] = append(d.nodes, n), n
				key := kindAndName{n.kind, n.name}
				d.sameName[key] = append(d.sameName[key], n)
			}
		}
	}
	return d
}

// covers reports whether the recipe names a resource's location. A zone counts for its region,
// and a region for its zones where a kind can be in either.
func (d declaration) covers(n *node) bool {
	// Compute lists zones and regions apart.
	eitherPlace := cmp.Or(n.parent, n).kind.Path.Scope == kind.ZonalOrRegional && n.kind.API != kind.ComputeAPI
	return n.place.Region == "" || slices.ContainsFunc(d.locations[n.place.Project], func(location string) bool {
		at := n.place.At(location)
		return at.Region == n.place.Region &&
			(n.place.Zone == "" || at.Zone == n.place.Zone || at.Zone == "" && eitherPlace)
	})
}
