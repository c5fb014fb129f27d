package compute

import (
	"maps"
	"path"
	"slices"
	"strconv"

	"salmon/internal/sandbox/api/iam"
	"salmon/internal/sandbox/core"
)

// The catalog is what every project can read and none can change.

type computeProject struct {
	Header
	CommonInstanceMetadata metadata `json:"commonInstanceMetadata"`
	DefaultServiceAccount  string   `json:"defaultServiceAccount"`
	DefaultNetworkTier     string   `json:"defaultNetworkTier"`
	XpnProjectStatus       string   `json:"xpnProjectStatus"`
}

type catalogLocation struct {
	Header
	Status string   `json:"status"`
	Zones  []string `json:"zones,omitempty"`
}

func (s *API) serveCatalog() {
	s.Route("GET "+computeProjectPath, func(r *core.Request) (any, error) {
		return s.describeProject(s.Project(r.Vars["project"])), nil
	})
	s.serveCatalogOf("", "zones", "zone", baseNames(locationsIn([]string{zonal})), zoneAt)
	s.serveCatalogOf("", "regions", "region", baseNames(locationsIn([]string{regional})), regionAt)
	s.serveCatalogOf(zonal, "machineTypes", "machineType", predefinedMachineTypeNames(), machineTypeAt)
	s.serveCatalogOf(zonal, "diskTypes", "diskType", zonalDiskTypes, diskTypeAt)
	s.serveCatalogOf(regional, "diskTypes", "diskType", regionalDiskTypes, diskTypeAt)
	s.serveCatalogOf(zonal, "acceleratorTypes", "acceleratorType", slices.Sorted(maps.Keys(gpuTypes)),
		acceleratorTypeAt)
}

// serveCatalogOf lists the sorted names. describe gives nil for a path with nothing at it.
func (s *API) serveCatalogOf(scope, collection, kind string, names []string, describe func(string) core.Resource) {
	pathsIn := func(parent string) []string {
		var paths []string
		for _, name := range names {
			if at := parent + "/" + name; describe(at) != nil {
				paths = append(paths, at)
			}
		}
		return paths
	}
	s.routeIn("GET", scope, "/"+collection, func(r *core.Request) (any, error) {
		return listOf(r, kind+"List", pathsIn(core.Relative(r.URL.Path)), describe)
	})
	if scope == zonal {
		s.Route("GET "+computeProjectPath+"/aggregated/"+collection, func(r *core.Request) (any, error) {
			return aggregatedList(r, collection, kind, []string{zonal}, pathsIn, describe)
		})
	}
	s.routeIn("GET", scope, "/"+collection+"/{name}", func(r *core.Request) (any, error) {
		if found := describe(core.Relative(r.URL.Path)); found != nil {
			return found, nil
		}
		return nil, notFound(core.Relative(r.URL.Path))
	})
}

func baseNames(paths []string) []string {
	var names []string
	for _, at := range paths {
		names = append(names, path.Base(at))
	}
	return names
}

func (s *API) describeProject(p *core.Project) *computeProject {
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

func diskTypeAt(at string) core.Resource {
	offered := zonalDiskTypes
	if core.SegmentAfter(at, "regions") != "" {
		offered = regionalDiskTypes
	}
	if !slices.Contains(offered, path.Base(at)) {
		return nil
	}
	diskType := &Header{}
	diskType.Place("diskType", at)
	return diskType
}
