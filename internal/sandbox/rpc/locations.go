package rpc

import (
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
