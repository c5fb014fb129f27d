package lb

import (
	"fmt"

	"salmon/nodes"
	"salmon/nodes/gcp/internal/kind"
	"salmon/nodes/gcp/internal/kinds"
)

var endpointGroupKind = kinds.MustLoad("network-endpoint-group", kind.Kind{
	Owner: kind.Owner{GoesWith: serviceOf, AnyStackCreates: true},
	Fields: []kind.Field{
		{Key: "cloud-run-service", Type: runService},
	},
	Behavior: serverlessGroup{},
})

// runService is a bare name, as GCP has it.
var runService = kind.Type{
	Name: "run-service", Form: nodes.FormText, Refers: []string{"run-service"},
	Targets: func(d kind.Declared, name string) []string {
		return []string{d.Stack().At("run-service", d.Place(), name).Path()}
	},
}.ParsedBy(func(d kind.Declared, text string) (string, error) {
	service, err := d.Stack().Resolve(d, "run-service", text)
	switch {
	case err != nil:
		return "", err
	case service.Place() != d.Place():
		return "", fmt.Errorf("%s is not in this node's project and region: move either", service.Path())
	}
	return service.Name(), nil
})

type serverlessGroup struct{ kind.Default }

func (serverlessGroup) Create(o kind.Observed) kind.Decision {
	return kind.Do(kind.CreateCall(o, "create", "--network-endpoint-type=serverless"))
}

func serviceOf(d kind.Declared) kind.Declared {
	if name := d.Value("cloud-run-service").Text(); name != "" {
		return d.Stack().At("run-service", d.Place(), name)
	}
	return nil
}
