package lb_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kindtest"
)

// blueAndGreen is a service that sends all its traffic to the port http of the group blue.
var blueAndGreen = kindtest.Replies{
	"compute backend-services list": listOf("global/backendServices/web", `"loadBalancingScheme":"EXTERNAL",
		"portName":"http","backends":[{"group":"`+kindtest.InZone+`instanceGroups/blue","capacityScaler":1},
		{"group":"`+kindtest.InZone+`instanceGroups/green","capacityScaler":0}]`),
	"compute instance-groups unmanaged list": listOf("zones/europe-west1-b/instanceGroups/blue",
		`"namedPorts":[{"name":"http","port":80},{"name":"admin","port":81}]`),
}

const webService = "kind: backend-service, name: web, load-balancing-scheme: EXTERNAL, "

func TestABackendIsDrainedOnlyOnceAnotherTakesItsTraffic(t *testing.T) {
	steps := up(t, blueAndGreen, webService+
		"backends: [{instance-group: blue, capacity-scaler: 0}, {instance-group: green, capacity-scaler: 1}]").Steps
	require.Len(t, steps, 2)
	assert.Contains(t, strings.Join(steps[0].Flags, " "), "/green --capacity-scaler=1")
}

func TestAServiceAlwaysHasItsNamedPort(t *testing.T) {
	const blue = "kind: instance-group, name: blue"
	for nodes, says := range map[string]string{
		blue + ", named-ports: [http:8080]": "",
		blue + ", named-ports: [web:80]": "the backend service web " +
			"sends to the port http",
		blue + "}\n  - {" + webService + "port-name: admin, needs: instance-group/blue": "",
		blue + "}\n  - {" + webService + "port-name: htp, needs: instance-group/blue":   "has no port named htp",
		"kind: instance-group, name: red, named-ports: [web:80]}\n  - {" + webService +
			"backends: [{instance-group: red}]": "instance-group/red has no port named http",
	} {
		plan := up(t, blueAndGreen, nodes)
		assert.Equal(t, says != "", plan.Verdict == engine.Refused, "%s: %s", nodes, plan.Message)
		assert.Equal(t, says == "", plan.Verdict == engine.Differs, "%s: %s", nodes, plan.Message)
		assert.Contains(t, plan.Message, says)
	}
}

func TestAPoolLeavesItsInstancesToItsGroup(t *testing.T) {
	_, err := kindtest.TryLoad(`
  - {kind: target-pool, name: web, instances: [a]}
  - {kind: managed-instance-group, name: web, template: web, target-pool: web}`)
	assert.ErrorContains(t, err, "remove instances there")

	w := kindtest.NewWorld(t)
	w.Up(`
  - {kind: instance-template, name: web, machine-type: e2-small}
  - {kind: instance, name: vm, machine-type: e2-small}
  - {kind: target-pool, name: web}
  - {kind: target-pool, name: plain, instances: [vm]}
  - {kind: managed-instance-group, name: web, template: web, target-pool: web}`).Clean()
	w.MustDo("POST", kindtest.InRegion+"targetPools/web/addInstance",
		`{"instances":[{"instance":"`+kindtest.InZone+`instances/vm"}]}`)
	assert.Equal(t, 1, strings.Count(w.Imported("shop", "target-pool"), "instances:"))
}
