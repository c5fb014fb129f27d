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

// groupType is spelled as the path that GCP gives a backend's group. It also takes the path of a sort of
// group that has no kind, such as GKE's zonal endpoint groups.
func groupType(collection string, kindNames ...string) kind.Type {
	asGroup := strings.NewReplacer("/instanceGroupManagers/", "/instanceGroups/").Replace
	return kind.Type{
		Name: "group", Form: nodes.FormText, Refers: kindNames,
		FromJSON: inCollection(collection),
		Targets: func(_ kind.Declared, path string) []string {
			return []string{path, strings.Replace(path, "/instanceGroups/", "/instanceGroupManagers/", 1)}
		},
		Parse: func(d kind.Declared, text string) (string, error) {
			if parts := groupPath.FindStringSubmatch(asGroup(gcloud.ResourcePath(text))); parts != nil &&
				parts[3] == collection {
				return cmp.Or(parts[1], "projects/"+d.Project()+"/") + parts[2], nil
			}
			path, err := kind.RefTo(kindNames...).Parse(d, text)
			return asGroup(path), err
		},
	}
}

// showGroup is the bare name of a group, if that would be taken for it.
func showGroup(d kind.Declared, t kind.Type, path string) string {
	if meant, err := t.Parse(d, kind.BaseName(path)); err == nil && meant == path {
		return kind.BaseName(path)
	}
	return strings.TrimPrefix(path, "projects/"+d.Project()+"/")
}

// lacksGroup is asked before a service is replaced.
func lacksGroup(o kind.Observed, key, backend string) kind.Objection {
	path := groupOf(backend)
	missing := kind.Objection{Reason: gcloud.NotFound, Message: key + ": " + path + " does not exist: mend the name"}
	if endpoints := o.Stack().Of(endpointGroupKey, path); endpoints != nil && endpoints.Place().Fits(kind.Regional) &&
		kind.IsAbsent(o, endpoints) {
		return missing
	}
	group := cmp.Or(o.Stack().Provider(path), o.Stack().Of("instance-group", path))
	if group == nil || group.InRecipe() {
		return kind.Objection{}
	}
	// Unlike the list of its kind, this has managed groups too.
	all := kind.NewQuery("compute instance-groups list", "selfLink", nil, "--project="+group.Project())
	if o.List(all)[path] == "" {
		return missing
	}
	return kind.Objection{}
}

// isServerless knows that only of a group that the recipe declares.
func isServerless(d kind.Declared, backend string) bool {
	path := kind.SubKeyOf(backend, endpointGroupKey)
	return path != "" && d.Stack().Declares(path)
}

func hasServerless(service kind.Declared) bool {
	return slices.ContainsFunc(service.Value("backends").Items,
		func(backend string) bool { return isServerless(service, backend) })
}
