package rpc

import (
	"path"
	"slices"

	"salmon/internal/sandbox/core"
)

func LocationPath(r *core.Request) string {
	return "projects/" + r.Vars["project"] + "/locations/" + r.Vars["location"]
}

// FindInLocation gives the Ts of a collection in the request's location, where "-" means all.
func FindInLocation[T any](st *core.Store, r *core.Request, collection string) []*T {
	locations := []string{r.Vars["location"]}
	if r.Vars["location"] == "-" {
		locations = nil
		for _, region := range core.Regions {
			locations = append(append(locations, region.Name), core.ZonesOf(region.Name)...)
		}
	}
	var all []*T
	for _, location := range locations {
		all = append(all, core.FindAll[T](st, "projects/"+r.Vars["project"]+"/locations/"+location+"/"+collection)...)
	}
	return all
}

// Within gives the zones that lie in a location: a zone, a region, or "-" for all.
func Within(location string, zones []string) []string {
	return slices.DeleteFunc(slices.Clone(zones), func(zone string) bool {
		return location != "-" && location != zone && location != core.RegionOf(zone)
	})
}

// RegionOr makes a check that a path lies in a region, or in one of the other locations.
func RegionOr(others ...string) func(at string) error {
	return func(at string) error {
		if location := core.SegmentAfter(at, "locations"); !core.IsRegion(location) &&
			!slices.Contains(others, location) {
			return InvalidArgument("Location '%s' is not a valid location.", location)
		}
		return nil
	}
}

// A Location is a google.cloud.location.Location.
type Location struct {
	Name string `json:"name"`
	ID   string `json:"locationId"`
}

// ServeLocations lists the regions and the other locations at a pattern such as
// "/NAME/v1/projects/{project}/locations".
func ServeLocations(s *core.Server, pattern string, others ...string) {
	describe := func(at string) core.Resource { return Location{at, path.Base(at)} }
	s.Route("GET "+pattern, func(r *core.Request) (any, error) {
		var paths []string
		for _, region := range core.Regions {
			paths = append(paths, r.Path()+"/"+region.Name)
		}
		for _, other := range others {
			paths = append(paths, r.Path()+"/"+other)
		}
		slices.Sort(paths)
		return List(r, "locations", 100, 1000, paths, describe)
	})
	s.Route("GET "+pattern+"/{location}", func(r *core.Request) (any, error) {
		return describe(r.Path()), RegionOr(others...)(r.Path())
	})
}
