package project_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kindtest"
)

func TestConformanceOfProjectSettings(t *testing.T) {
	kindtest.Conformance{
		Kinds:       []string{"service", "shared-vpc-host", "shared-vpc-project"},
		NotPruned:   []string{"service", "shared-vpc-host", "shared-vpc-project"},
		Prepare:     func(w *kindtest.World) { w.DisableServices("demo-project", "tpu.googleapis.com") },
		NotImported: []engine.ID{"shared-vpc-project/tenant"},
		Recipe: `
  - {kind: service, name: tpu}
  - {kind: shared-vpc-host, name: demo-project, lifecycle: manage, needs: service/tpu.googleapis.com}
  - {kind: shared-vpc-project, name: tenant, host-project: <demo-project!other-host>, lifecycle: manage}
  - {kind: instance, name: vm, project: tenant, machine-type: e2-small, subnet: ` + kindtest.InRegion + `subnetworks/default}
`,
		AfterUp: func(w *kindtest.World, o kindtest.Outcome) {
			assert.Equal(w.T, "[POST /compute/v1/projects/demo-project/enableXpnHost POST "+
				"/compute/v1/projects/demo-project/enableXpnResource "+
				"POST /compute/v1/projects/tenant/zones/europe-west1-b/instances]", fmt.Sprint(o.Writes[1:]))
			assert.Contains(w.T,
				w.MustGet("projects/tenant/zones/europe-west1-b/instances/vm").Get(
					"networkInterfaces.0.subnetwork").Str, kindtest.InRegion)
		},
	}.Run(t)
}
