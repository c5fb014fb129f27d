package lb

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"salmon/nodes"
	"salmon/nodes/gcp/gcloud"
	"salmon/nodes/gcp/internal/kind"
)

var (
	instanceGroup = groupType("instanceGroups", "instance-group", "managed-instance-group")
	endpointGroup = groupType("networkEndpointGroups", endpointGroupKey)
)

var groupPath = regexp.MustCompile(
	`^(projects/[-.:a-z0-9]+/)?((?:global|(?:zones|regions)/[-a-z0-9]+)/(\w+)/[a-z][-a-z0-9]*)$`)

// groupType holds the path that GCP gives a backend's group. It also accepts the paths of groups that salmon has no
// kind for, such as GKE's zonal endpoint groups.
func groupType(collection string, kindNames ...string) kind.Type {
	asGroup := strings.NewReplacer("/instanceGroupManagers/", "/instanceGroups/").Replace
	return kind.Type{
		Name: "group", Form: nodes.FormText, Refers: kindNames,
		Targets: func(_ kind.Declared, path string) []string {
			return []string{path, strings.Replace(path, "/instanceGroups/", "/instanceGroupManagers/", 1)}
		},
	}.ReadBy(inCollection(collection)).ParsedBy(func(d kind.Declared, text string) (string, error) {
		if parts := groupPath.FindStringSubmatch(asGroup(gcloud.ResourcePath(text))); parts != nil &&
			parts[3] == collection {
			return cmp.Or(parts[1], "projects/"+d.Place().Project+"/") + parts[2], nil
		}
		path, err := kind.RefTo(kindNames...).ParseText(d, text)
		return asGroup(path), err
	})
}

// showGroup shortens a group's path to its name, if that name resolves to the same group.
func showGroup(d kind.Declared, t kind.Type, path string) string {
	if meant, err := t.ParseText(d, kind.BaseName(path)); err == nil && meant == path {
		return kind.BaseName(path)
	}
	return strings.TrimPrefix(path, "projects/"+d.Place().Project+"/")
}

// lacksGroup refuses a backend whose group does not exist. It runs before a service is replaced.
func lacksGroup(o kind.Observed, key, backend string) kind.Refusal {
	path := groupOf(backend)
	missing := kind.Refusal{Reason: gcloud.NotFound, Message: key + ": " + path + " does not exist: fix the name"}
	if endpoints := o.Stack().Of(endpointGroupKey, path); endpoints != nil && endpoints.Place().Fits(kind.Regional) &&
		kind.IsAbsent(o, endpoints) {
		return missing
	}
	group := cmp.Or(o.Stack().Provider(path), o.Stack().Of("instance-group", path))
	if group == nil || group.Options().InRecipe() {
		return kind.Refusal{}
	}
	// Unlike the list of instance-group, this includes managed groups.
	all := kind.NewQuery("compute instance-groups list", "selfLink", nil, "--project="+group.Place().Project)
	if o.List(all)[path] == "" {
		return missing
	}
	return kind.Refusal{}
}

// isServerless can only tell for a group that the recipe declares, and is false for others.
func isServerless(d kind.Declared, backend string) bool {
	path := kind.SubKeyOf(backend, endpointGroupKey)
	return path != "" && d.Stack().Declares(path)
}

func hasServerless(service kind.Declared) bool {
	return slices.ContainsFunc(service.Value("backends").Items,
		func(backend string) bool { return isServerless(service, backend) })
}
