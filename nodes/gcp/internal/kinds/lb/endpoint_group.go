package lb

import (
	"fmt"

	"salmon/engine"
	"salmon/nodes"
	"salmon/nodes/gcp/internal/kind"
)

var endpointGroupKind = &kind.Kind{
	Name: endpointGroupKey, Doc: "A Cloud Run service as a backend: a serverless network endpoint group.",
	Example: `- kind: network-endpoint-group
  name: api
  cloud-run-service: api
`,
	Notes: []string{"It can hold no mark, so it belongs to the stack that owns its service. " +
		"Any other stack can create it, and needs a standing may: [adopt] to replace or delete it."},
	Roles: roles,
	API:   kind.ComputeAPI, Command: "compute network-endpoint-groups", Collection: "networkEndpointGroups",
	Scope:  kind.Regional,
	Owner:  kind.Owner{GoesWith: serviceOf, Guest: true, OnlyIfNamed: kind.MayBeByHand},
	Delete: kind.Delete{Data: kind.NoData, Guarded: true},
	Fields: []kind.Field{
		{Key: "cloud-run-service", Path: "cloudRun.service", Type: runService, Change: kind.Fixed,
			Relation: kind.InFront,
			Required: true, Loose: true,
			Doc: "The service, in the same project and region."},
		{Key: "cloud-run-tag", Path: "cloudRun.tag", Type: kind.ResourceName, Change: kind.Fixed, Implied: true,
			Doc: "Sends requests to the revision with this tag."},
		{Key: "network-endpoint-type", Type: kind.OneOf("serverless"), Doc: "It is always serverless."},
	},
	Outputs: selfLink,
	Locator: kind.Compute{}, Behavior: serverlessGroup{},
}

// runService is a bare name, as GCP has it.
var runService = kind.Type{
	Name: "run-service", Form: nodes.FormText, Refers: []string{"run-service"},
	Parse: func(d kind.Declared, text string) (string, error) {
		service, err := d.Resolve("run-service", text)
		switch {
		case err != nil:
			return "", err
		case service.Place() != d.Place():
			return "", fmt.Errorf("%s is not in this node's project and region: move either", service.Path())
		}
		return service.Name(), nil
	},
	Targets: func(d kind.Declared, name string) []string {
		return []string{d.Stack().At("run-service", d.Place(), name).Path()}
	},
}

type serverlessGroup struct{ kind.Default }

func (serverlessGroup) Create(o kind.Observed) kind.Decision {
	return kind.Do(o.CreateCall("create", "--network-endpoint-type=serverless"))
}

func (serverlessGroup) State(o kind.Observed) kind.State {
	if !o.Get("cloudRun.service").Exists() {
		return kind.State{Verdict: engine.Refused, Reason: "other-type",
			Message: "it leads to something other than one Cloud Run service: use another name"}
	}
	return kind.Steady
}

func serviceOf(d kind.Declared) kind.Declared {
	if name := d.Text("cloud-run-service"); name != "" {
		return d.Stack().At("run-service", d.Place(), name)
	}
	return nil
}
