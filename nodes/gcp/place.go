package gcp

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"salmon/nodes/gcp/gcloud"
)

// A place is where a resource is. A zonal one has its region too.
type place struct{ project, region, zone string }

// location is the zone, the region, or "" for neither.
func (p place) location() string { return cmp.Or(p.zone, p.region) }

// within drops the parts that a scope does not have.
func (p place) within(s scope) place {
	switch s {
	case global, ofProject:
		return place{project: p.project}
	case regional:
		return place{project: p.project, region: p.region}
	default:
		return p
	}
}

// at returns the place of a zone or a region in the same project.
func (p place) at(location string) place {
	if zonePattern.MatchString(location) {
		return place{p.project, regionOf(location), location}
	}
	return place{project: p.project, region: location}
}

func regionOf(zone string) string { return zone[:max(0, strings.LastIndex(zone, "-"))] }

// pathOf is the path of a resource of the kind that has no parent.
func (k *kind) pathOf(p place, name string) string {
	middle := "/global/"
	switch {
	case k.scope == ofProject:
		middle = "/"
	case k.api != computeAPI:
		middle = "/locations/" + p.location() + "/"
	case p.zone != "":
		middle = "/zones/" + p.zone + "/"
	case p.region != "":
		middle = "/regions/" + p.region + "/"
	}
	return "projects/" + p.project + middle + k.collection + "/" + name
}

// splitPath reads a path or URL of the kind, from whose front "projects/P/" may be missing.
func (k *kind) splitPath(link, project string) (p place, name string, ok bool) {
	parts := strings.Split(gcloud.ResourcePath(link), "/")
	if p.project = project; len(parts) > 2 && parts[0] == "projects" {
		p.project, parts = parts[1], parts[2:]
	}
	if len(parts) < 2 || parts[len(parts)-2] != k.collection {
		return p, "", false
	}
	name, parts = parts[len(parts)-1], parts[:len(parts)-2]
	switch {
	case len(parts) == 0:
		return p, name, k.scope == ofProject
	case len(parts) == 1:
		return p, name, parts[0] == "global"
	case len(parts) == 2 && (parts[0] == "zones" || parts[0] == "regions" || parts[0] == "locations"):
		return p.at(strings.ToLower(parts[1])), name, true
	}
	return p, "", false
}

func baseName(path string) string { return path[strings.LastIndex(path, "/")+1:] }

var (
	namePattern    = regexp.MustCompile(`^[a-z]([-a-z0-9]*[a-z0-9])?$`)
	projectPattern = regexp.MustCompile(`^([a-z][-a-z0-9.]{0,60}:)?[a-z]([-a-z0-9]{0,28}[a-z0-9])?$`)
	regionPattern  = regexp.MustCompile(`^[a-z]{1,20}(-[a-z]{1,20}){1,2}[0-9]{1,3}$`)
	zonePattern    = regexp.MustCompile(`^[a-z]{1,20}(-[a-z]{1,20}){1,2}[0-9]{1,3}-[a-z][a-z0-9]{0,5}$`)
)

// nameUpTo checks a name. gcloud would take one with slashes as a path, and act on another project.
func nameUpTo(longest int) func(string) error {
	return func(name string) error {
		if len(name) > longest || !namePattern.MatchString(name) {
			return fmt.Errorf("%q is no valid name: use at most %d lower-case letters, digits and hyphens, "+
				"starting with a letter and not ending with a hyphen", name, longest)
		}
		return nil
	}
}

var checkResourceName = nameUpTo(63)

func parseProject(text string) (string, error) {
	if text = strings.TrimSpace(text); !projectPattern.MatchString(text) {
		return "", fmt.Errorf("%q is no project id: write the id, such as my-project-123, not the name or the number", text)
	}
	return text, nil
}

func parseRegion(text string) (string, error) {
	return parseLocation(text, "region, such as europe-west1", regionPattern)
}

func parseZone(text string) (string, error) {
	return parseLocation(text, "zone, such as europe-west1-b", zonePattern)
}

func parseLocation(text, what string, patterns ...*regexp.Regexp) (string, error) {
	location := strings.ToLower(strings.TrimSpace(text))
	if strings.Contains(location, "zones/") || strings.Contains(location, "regions/") {
		location = baseName(location)
	}
	for _, pattern := range patterns {
		if pattern.MatchString(location) {
			return location, nil
		}
	}
	return "", fmt.Errorf("%q will not do: write a %s", text, what)
}
