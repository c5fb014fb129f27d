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
		locations = Locations([]string{"regions", "zones"})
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

// Locations expands the words "regions" and "zones" in a list of locations.
func Locations(words []string) []string {
	all := slices.DeleteFunc(slices.Clone(words), func(w string) bool { return w == "regions" || w == "zones" })
	for _, region := range core.Regions {
		if slices.Contains(words, "regions") {
			all = append(all, region.Name)
		}
		if slices.Contains(words, "zones") {
			all = append(all, core.ZonesOf(region.Name)...)
		}
	}
	slices.Sort(all)
	return all
}

// A Location is a google.cloud.location.Location.
type Location struct {
	Name string `json:"name"`
	ID   string `json:"locationId"`
}

// ServeLocations serves the Locations of some words at a pattern such as "/NAME/v1/projects/{project}/locations".
func ServeLocations(s *core.Server, pattern string, words ...string) {
	describe := func(at string) core.Resource { return Location{at, path.Base(at)} }
	s.Route("GET "+pattern, func(r *core.Request) (any, error) {
		var paths []string
		for _, location := range Locations(words) {
			paths = append(paths, r.Path()+"/"+location)
		}
		return List(r, "locations", 100, 1000, paths, describe)
	})
	s.Route("GET "+pattern+"/{location}", func(r *core.Request) (any, error) {
		if !slices.Contains(Locations(words), r.Vars["location"]) {
			return nil, InvalidArgument("Location '%s' is not a valid location.", r.Vars["location"])
		}
		return describe(r.Path()), nil
	})
}
