package gce

import (
	"path"
	"strconv"

	"salmon/internal/sandbox/api/iam"
	"salmon/internal/sandbox/core"
)

// The catalog is what every project can read and none can change.

type computeProject struct {
	Header
	CommonInstanceMetadata Metadata `json:"commonInstanceMetadata"`
	DefaultServiceAccount  string   `json:"defaultServiceAccount"`
	DefaultNetworkTier     string   `json:"defaultNetworkTier"`
	XpnProjectStatus       string   `json:"xpnProjectStatus"`
}

type catalogLocation struct {
	Header
	Status string   `json:"status"`
	Zones  []string `json:"zones,omitempty"`
}

func (s *Base) serveCatalog() {
	s.Route("GET "+ProjectPath, func(r *core.Request) (any, error) {
		return s.describeProject(s.Project(r.Vars["project"])), nil
	})
	s.ServeCatalogOf("", "zones", "zone", BaseNames(locationsIn([]string{Zonal})), zoneAt)
	s.ServeCatalogOf("", "regions", "region", BaseNames(locationsIn([]string{Regional})), regionAt)
}

// ServeCatalogOf lists the sorted names. describe gives nil for a path with nothing at it.
func (s *Base) ServeCatalogOf(scope, collection, kind string, names []string, describe func(string) core.Resource) {
	pathsIn := func(parent string) []string {
		var paths []string
		for _, name := range names {
			if at := parent + "/" + name; describe(at) != nil {
				paths = append(paths, at)
			}
		}
		return paths
	}
	s.RouteIn("GET", scope, "/"+collection, func(r *core.Request) (any, error) {
		return ListOf(r, kind+"List", pathsIn(core.Relative(r.URL.Path)), describe)
	})
	if scope == Zonal {
		s.Route("GET "+ProjectPath+"/aggregated/"+collection, func(r *core.Request) (any, error) {
			return aggregatedList(r, collection, kind, []string{Zonal}, pathsIn, describe)
		})
	}
	s.RouteIn("GET", scope, "/"+collection+"/{name}", func(r *core.Request) (any, error) {
		if found := describe(core.Relative(r.URL.Path)); found != nil {
			return found, nil
		}
		return nil, NotFound(core.Relative(r.URL.Path))
	})
}

func BaseNames(paths []string) []string {
	var names []string
	for _, at := range paths {
		names = append(names, path.Base(at))
	}
	return names
}

func (s *Base) describeProject(p *core.Project) *computeProject {
	number, _ := strconv.ParseInt(p.Number, 10, 64) // It was formatted from one.
	described := &computeProject{
		Header:                 Header{ID: core.Int64String(number)},
		CommonInstanceMetadata: s.projectMetadata(p),
		DefaultServiceAccount:  iam.DefaultAccount(p),
		DefaultNetworkTier:     "PREMIUM",
		XpnProjectStatus:       "UNSPECIFIED_XPN_PROJECT_STATUS",
	}
	described.Place("project", "projects/"+p.ID)
	if s.sharedVPCOf(p.ID).isHost {
		described.XpnProjectStatus = "HOST"
	}
	return described
}

func zoneAt(at string) core.Resource {
	if !core.IsZone(path.Base(at)) {
		return nil
	}
	zone := &catalogLocation{Status: "UP"}
	zone.Place("zone", at)
	zone.Region = URL(path.Dir(path.Dir(at)) + "/regions/" + core.RegionOf(zone.Name))
	return zone
}

func regionAt(at string) core.Resource {
	if !core.IsRegion(path.Base(at)) {
		return nil
	}
	region := &catalogLocation{Status: "UP"}
	region.Place("region", at)
	for _, zone := range core.ZonesOf(region.Name) {
		region.Zones = append(region.Zones, URL(path.Dir(path.Dir(at))+"/zones/"+zone))
	}
	return region
}
