package lb_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kindtest"
)

// healthOf is what get-health prints, given each group and the state of its one VM, if it has one.
func healthOf(groupsAndStates ...string) string {
	var items []string
	for pair := range slices.Chunk(groupsAndStates, 2) {
		status := `{"healthStatus":[{"healthState":"` + pair[1] + `"}]}`
		if pair[1] == "" {
			status = "{}"
		}
		items = append(items, `{"backend":"`+kindtest.InZone+`instanceGroups/`+pair[0]+`","status":`+status+`}`)
	}
	return "[" + strings.Join(items, ",") + "]"
}

// actionsOf puts a | before the step that waits.
func actionsOf(plan engine.Plan) string {
	var actions []string
	for _, step := range plan.Steps {
		if step.WaitsFor != "" {
			actions = append(actions, "|")
		}
		actions = append(actions, step.Action)
	}
	return strings.Join(actions, " ")
}

func TestAGroupLosesItsTrafficOnlyOnceTheOthersAreHealthy(t *testing.T) {
	const (
		toGreen = "{instance-group: green}"
		drained = "{instance-group: blue, capacity-scaler: 0}, " + toGreen
	)
	for _, c := range []struct{ declared, blue, green, actions string }{
		{toGreen, "HEALTHY", "HEALTHY", "remove-backend"},
		{toGreen, "HEALTHY", "UNHEALTHY", "| remove-backend"},
		{toGreen, "HEALTHY", "", "| remove-backend"},
		{toGreen, "UNHEALTHY", "", "remove-backend"},
		{toGreen, "", "", "| remove-backend"}, // nothing is probed, and only blue has a VM that runs
		{drained, "HEALTHY", "UNHEALTHY", "| update-backend"},
		{drained, "HEALTHY", "HEALTHY", "update-backend"},
		{toGreen + ", {instance-group: red}", "HEALTHY", "HEALTHY", "add-backend | remove-backend"},
		{toGreen + ", {instance-group: red, capacity-scaler: 0}", "HEALTHY", "HEALTHY", "add-backend remove-backend"},
		{"", "HEALTHY", "HEALTHY", "remove-backend remove-backend"},
	} {
		r := kindtest.Replies{
			"compute backend-services list": listOf("global/backendServices/web", `"loadBalancingScheme":"EXTERNAL",
				"healthChecks":["`+kindtest.InGlobal+`healthChecks/web"],"backends":[
				{"group":"`+kindtest.InZone+`instanceGroups/blue"},
				{"group":"`+kindtest.InZone+`instanceGroups/green"}]`),
			"compute backend-services get-health":          healthOf("blue", c.blue, "green", c.green),
			"compute instance-groups list-instances blue":  `[{"instance":"a","status":"RUNNING"}]`,
			"compute instance-groups list-instances green": `[{"instance":"b","status":"TERMINATED"}]`,
		}
		assert.Equal(t, c.actions, actionsOf(up(t, r, webService+"backends: ["+c.declared+"]")), "%v", c)

		r["compute backend-services get-health"] = "ERROR: Required 'compute.backendServices.get' permission"
		assert.Equal(t, c.declared != "", up(t, r, webService+"backends: ["+c.declared+"]").Verdict == engine.Unknown)
	}
}

func TestTrafficMovesOnceTheNewVMRuns(t *testing.T) {
	const recipe = `
  - {kind: instance, name: blue, machine-type: e2-small}
  - {kind: instance, name: green, machine-type: e2-small, power: any}
  - {kind: instance-group, name: blue}
  - {kind: instance-group, name: green}
  - {kind: instance-group-member, group: blue, instance: blue}
  - {kind: instance-group-member, group: green, instance: green}
  - {kind: health-check, name: web, protocol: tcp}
  - {kind: backend-service, name: web, region: europe-west1, load-balancing-scheme: INTERNAL, health-checks: web,
     backends: [{instance-group: %[1]s}]}
  - {kind: forwarding-rule, name: web, load-balancing-scheme: INTERNAL, backend-service: web, ports: 80}
  - {kind: http-health-check, name: pool}
  - {kind: target-pool, name: pool, http-health-check: pool, instances: [%[1]s]}
  - {kind: forwarding-rule, name: pool, target-pool: pool}`
	w := kindtest.NewWorld(t)
	w.Up(fmt.Sprintf(recipe, "blue")).Clean()
	w.MustDo("POST", kindtest.InZone+"instances/green/stop", "")

	w.Engine.Timeout = time.Minute
	var waiting []engine.ID
	w.Engine.Observe = func(event engine.Event) {
		if wait, ok := event.(engine.WaitEvent); ok && strings.Contains(wait.Why, "green to be healthy") &&
			!slices.Contains(waiting, wait.Node) {
			if waiting = append(waiting, wait.Node); len(waiting) == 2 {
				assert.Len(t, w.MustGet(kindtest.InRegion+"backendServices/web").Get("backends").Array(), 2)
				assert.Len(t, w.MustGet(kindtest.InRegion+"targetPools/pool").Get("instances").Array(), 2)
				w.MustDo("POST", kindtest.InZone+"instances/green/start", "")
			}
		}
	}
	assert.ElementsMatch(t,
		[]string{"add-backend web", "remove-backend web", "add-instances pool", "remove-instances pool"},
		w.Up(fmt.Sprintf(recipe, "green")).Clean().Actions())
	assert.Len(t, waiting, 2)
}
