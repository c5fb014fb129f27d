package sandbox

import (
	"maps"
	"path"
	"slices"
	"strconv"
)

// The catalog is what every project can read and none can change.

type computeProject struct {
	header
	CommonInstanceMetadata metadata `json:"commonInstanceMetadata"`
	DefaultServiceAccount  string   `json:"defaultServiceAccount"`
	DefaultNetworkTier     string   `json:"defaultNetworkTier"`
	XpnProjectStatus       string   `json:"xpnProjectStatus"`
}

type catalogLocation struct {
	header
	Status string   `json:"status"`
	Zones  []string `json:"zones,omitempty"`
}

func (s *Server) serveCatalog() {
	s.route("GET "+computeProjectPath, func(r *request) (any, error) {
		return s.project(r.vars["project"]).forCompute(), nil
	})
	s.serveCatalogOf("", "zones", "zone", baseNames(locationsIn([]string{zonal})), zoneAt)
	s.serveCatalogOf("", "regions", "region", baseNames(locationsIn([]string{regional})), regionAt)
	s.serveCatalogOf(zonal, "machineTypes", "machineType", predefinedMachineTypeNames(), machineTypeAt)
	s.serveCatalogOf(zonal, "diskTypes", "diskType", zonalDiskTypes, diskTypeAt)
	s.serveCatalogOf(regional, "diskTypes", "diskType", regionalDiskTypes, diskTypeAt)
	s.serveCatalogOf(zonal, "acceleratorTypes", "acceleratorType", slices.Sorted(maps.Keys(gpuTypes)), acceleratorTypeAt)
}

// serveCatalogOf lists the sorted names. describe gives nil for a path with nothing at it.
func (s *Server) serveCatalogOf(scope, collection, kind string, names []string, describe func(string) resource) {
	pathsIn := func(parent string) []string {
		var paths []string
		for _, name := range names {
			if at := parent + "/" + name; describe(at) != nil {
				paths = append(paths, at)
			}
		}
		return paths
	}
	s.routeIn("GET", scope, "/"+collection, func(r *request) (any, error) {
		return listOf(r, kind+"List", pathsIn(relative(r.url.Path)), describe)
	})
	if scope == zonal {
		s.route("GET "+computeProjectPath+"/aggregated/"+collection, func(r *request) (any, error) {
			return aggregatedList(r, collection, kind, []string{zonal}, pathsIn, describe)
		})
	}
	s.routeIn("GET", scope, "/"+collection+"/{name}", func(r *request) (any, error) {
		if found := describe(relative(r.url.Path)); found != nil {
			return found, nil
		}
		return nil, notFound(relative(r.url.Path))
	})
}

func baseNames(paths []string) []string {
	var names []string
	for _, at := range paths {
		names = append(names, path.Base(at))
	}
	return names
}

func (p *project) forCompute() *computeProject {
	number, _ := strconv.ParseInt(p.number, 10, 64) // It was formatted from one.
	described := &computeProject{
		header:                 header{ID: int64String(number)},
		CommonInstanceMetadata: metadata{Kind: "compute#metadata", Fingerprint: fingerprint()},
		DefaultServiceAccount:  p.defaultServiceAccount(),
		DefaultNetworkTier:     "PREMIUM",
		XpnProjectStatus:       "UNSPECIFIED_XPN_PROJECT_STATUS",
	}
	described.place("project", "projects/"+p.id)
	if p.isHost {
		described.XpnProjectStatus = "HOST"
	}
	return described
}

func zoneAt(at string) resource {
	if !isZone(path.Base(at)) {
		return nil
	}
	zone := &catalogLocation{Status: "UP"}
	zone.place("zone", at)
	zone.Region = computeURL(path.Dir(path.Dir(at)) + "/regions/" + regionOf(zone.Name))
	return zone
}

func regionAt(at string) resource {
	if !isRegion(path.Base(at)) {
		return nil
	}
	region := &catalogLocation{Status: "UP"}
	region.place("region", at)
	for _, zone := range zonesOf(region.Name) {
		region.Zones = append(region.Zones, computeURL(path.Dir(path.Dir(at))+"/zones/"+zone))
	}
	return region
}

func diskTypeAt(at string) resource {
	offered := zonalDiskTypes
	if segmentAfter(at, "regions") != "" {
		offered = regionalDiskTypes
	}
	if !slices.Contains(offered, path.Base(at)) {
		return nil
	}
	diskType := &header{}
	diskType.place("diskType", at)
	return diskType
}
