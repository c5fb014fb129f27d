package kind

import (
	"cmp"
	"strings"
)

// A Scope says which location a resource has.
type Scope int

const (
	Global Scope = iota
	Regional
	Zonal
	ZonalOrRegional  // zonal, unless the node or the recipe names only a region
	RegionalOrGlobal // regional, unless the node has global: true
	GlobalOrRegional // global, unless the node itself has a region
	OfParent
	OfProject // no location, and no "global" in its path
)

// A Place is where a resource is. A zonal one has its region too.
type Place struct{ Project, Region, Zone string }

// Location is the zone, the region, or "" for neither.
func (p Place) Location() string { return cmp.Or(p.Zone, p.Region) }

// Within drops the parts that a scope does not have.
func (p Place) Within(s Scope) Place {
	switch s {
	case Global, OfProject:
		return Place{Project: p.Project}
	case Regional, RegionalOrGlobal, GlobalOrRegional:
		return Place{Project: p.Project, Region: p.Region}
	default:
		return p
	}
}

// At returns the place of a zone or a region in the same project.
func (p Place) At(location string) Place {
	if ZonePattern.MatchString(location) {
		return Place{p.Project, RegionOf(location), location}
	}
	return Place{Project: p.Project, Region: location}
}

func RegionOf(zone string) string { return zone[:max(0, strings.LastIndex(zone, "-"))] }

func (p Place) LocationOrGlobal() string {
	if p.Location() == "" {
		return "global"
	}
	return p.Location()
}

// Fits reports whether a resource of the scope can be at the place.
func (p Place) Fits(s Scope) bool {
	switch s {
	case Zonal:
		return p.Zone != ""
	case Regional:
		return p.Region != "" && p.Zone == ""
	case ZonalOrRegional:
		return p.Region != ""
	default:
		return p == p.Within(s)
	}
}

// LocationsOf returns the zones among some locations, or the regions of them all.
func LocationsOf(s Scope, locations []string) []string {
	var found []string
	for _, location := range locations {
		if at := (Place{}).At(location).Within(s); at.Fits(s) && !at.inMultiRegion() {
			found = append(found, at.Location())
		}
	}
	return Set(found...).Items
}

func (p Place) inMultiRegion() bool { return p.Region != "" && !RegionPattern.MatchString(p.Region) }
