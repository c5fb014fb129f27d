package project

import (
	"strings"

	"salmon/nodes/gcp/gcloud"
	"salmon/nodes/gcp/internal/kind"
)

var serviceKind = &kind.Kind{
	Name: "service", Doc: "That an API, its name, is enabled.",
	Example: "- kind: service\n  name: compute.googleapis.com\n",
	Notes: []string{
		"The project's nodes of that API depend on it without saying so, and are missing while it is off.",
		"down never disables an API.",
	},
	Roles: []string{"roles/serviceusage.serviceUsageAdmin"},
	API:   "serviceusage.googleapis.com", Command: "services", Collection: "services", Scope: kind.OfProject,
	Merges: []string{"enable"},
	CheckName: kind.CheckBy("API", `[a-z][-a-z0-9]*(\.[-a-z0-9]+)*`,
		"write its name, such as compute.googleapis.com"),
	EnablesAPIs: true,
	Owner:       kind.Owner{Rule: kind.Anyones},
	Delete:      kind.Delete{Never: "an API is never disabled, since others may use it"},
	Lags:        true,
	Locator:     serviceLocator{kind.Listed{Index: "config.name", ListFlags: []string{"--enabled"}, Complete: true}},
	Behavior:    service{},
}

type serviceLocator struct{ kind.Listed }

func (serviceLocator) Identify(d kind.Draft) kind.Ref {
	ref := d.Ref()
	if ref.Name != "" && !strings.Contains(ref.Name, ".") {
		ref.Name += ".googleapis.com"
	}
	return ref
}

// Survey looks for the APIs that salmon's kinds use. A project has dozens more, which would only be clutter.
func (serviceLocator) Survey(r kind.Reader, _ []string) (found []kind.Declared) {
	var apis []string
	for _, other := range r.Stack().Kinds() {
		if other != r.Kind() {
			apis = append(apis, other.API)
		}
	}
	for _, api := range kind.Set(apis...).Items {
		found = append(found, r.Stack().At(r.Kind().Name, r.Place(), api))
	}
	return found
}

type service struct{ kind.Default }

func (service) Links(kind.Declared) kind.Links { return kind.Links{Lag: gcloud.APIDisabled} }

func (service) Create(o kind.Observed) kind.Decision {
	call := o.Call("enable", o.ExtraArgs()...)
	call.MergeLimit = 20 // Service Usage refuses a larger batch
	return kind.Do(call)
}
