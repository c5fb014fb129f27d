package project

import (
	"strings"

	"salmon/nodes/gcp/gcloud"
	"salmon/nodes/gcp/internal/kind"
	"salmon/nodes/gcp/internal/kinds"
)

var serviceKind = kinds.MustLoad("service", kind.Kind{
	Locator:  serviceLocator{kind.Listed{Index: "config.name", ListFlags: []string{"--enabled"}, Complete: true}},
	Behavior: service{},
})

type serviceLocator struct{ kind.Listed }

func (serviceLocator) Identify(d kind.Draft) kind.Identity {
	id := d.Identity()
	if id.Name != "" && !strings.Contains(id.Name, ".") {
		id.Name += ".googleapis.com"
	}
	return id
}

// Discover looks for the APIs that salmon's kinds use. A project has dozens more, which would only be clutter.
func (serviceLocator) Discover(r kind.Reader, _ []string) (found []kind.Declared) {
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
	call := o.Call("enable", o.Options().ExtraArgs...)
	call.MergeLimit = 20 // Service Usage refuses a larger batch
	return kind.Do(call)
}
