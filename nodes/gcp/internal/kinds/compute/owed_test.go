package compute_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/internal/sandbox"
	"salmon/nodes/gcp/internal/kindtest"
)

func TestAPendingStartIsLabeled(t *testing.T) {
	marked := func(status string, start int64) string {
		return fmt.Sprintf(`{"status":%q,"labels":{"salmon-start-owed":"%d"}}`, status, start)
	}
	last := midnight.UnixMilli()
	for _, c := range []instanceCase{
		{about: "before a stop that leaves no other sign", name: "web", keys: "power: any, " + resize,
			verdict: engine.Differs, reasons: "machine-type-differs",
			steps: "add-labels stop set-machine-type start remove-labels",
			says:  fmt.Sprint("salmon-start-owed=", last)},
		{about: "once", name: "web", keys: "power: any, " + resize, live: marked("RUNNING", last),
			verdict: engine.Differs, reasons: "machine-type-differs",
			steps: "stop set-machine-type start remove-labels"},
		{about: "the next run starts it", name: "web", keys: "power: any", live: marked("TERMINATED", last),
			verdict: engine.Differs, reasons: "power-differs", steps: "start remove-labels"},
		{about: "though its new limit seems to have expired", name: "limited", keys: limit, hours: 20,
			live: marked("TERMINATED", last), verdict: engine.Differs, reasons: "power-differs",
			steps: "start remove-labels"},
		{about: "but not if it has run since", name: "web", keys: "power: any", live: marked("TERMINATED", last-1),
			verdict: engine.Differs, reasons: "mark-left", steps: "remove-labels"},
		{about: "or is to be stopped", name: "web", keys: "power: stopped", live: marked("TERMINATED", last),
			verdict: engine.Differs, reasons: "mark-left", steps: "remove-labels"},
	} {
		c.run(t, engine.Up)
		for _, step := range c.plan(t, engine.Up).Steps {
			assert.Equal(t, strings.HasSuffix(step.Action, "-labels"), step.Bookkeeping, c.about)
		}
	}
	assert.True(t, instanceCase{name: "web", keys: "power: any", live: marked("TERMINATED", last)}.
		plan(t, engine.Up).Unavailable)
}

func TestSchedulingWithNoFlagIsNotReset(t *testing.T) {
	instanceCase{about: "availability domain", name: "web", keys: "restart-on-failure: false",
		live: `{"scheduling":{"availabilityDomain":2}}`, verdict: engine.Refused,
		reasons: "restart-on-failure-differs would-drop", says: "availabilityDomain"}.run(t, engine.Up)
}

func TestAFailedChangeIsUndone(t *testing.T) {
	const (
		path   = kindtest.InZone + "instances/vm"
		recipe = "  - {kind: address, name: a}\n  - {kind: address, name: b}\n" +
			"  - {kind: instance, name: vm, machine-type: e2-small, power: any, may: stop-to-reconfigure, %s}"
		affinities = `[{"key":"team","operator":"IN","values":["shop"]}]`
	)
	w := kindtest.NewWorld(t)
	w.Up(fmt.Sprintf(recipe, "address: a")).Clean()
	w.MustPatch(path, `{"scheduling":{"nodeAffinities":`+affinities+`,"minNodeCpus":2,"hostErrorTimeoutSeconds":90,
		"localSsdRecoveryTimeout":{"seconds":"3600"}}}`)
	w.MustDo("POST", path+"/deleteAccessConfig?networkInterface=nic0&accessConfig=external-nat", "")
	ip := w.MustGet(kindtest.InRegion + "addresses/a").Get("address").Str
	w.MustDo("POST", path+"/addAccessConfig?networkInterface=nic0",
		`{"name":"external-nat","natIP":"`+ip+`","setPublicPtr":true,"publicPtrDomainName":"example.com."}`)

	w.MustAddFault(sandbox.Fault{Match: "addAccessConfig", Status: 403, Times: 1})
	w.Up(fmt.Sprintf(recipe, "address: b")).Is("instance/vm", engine.Differs, "recovered")
	assert.JSONEq(t, `["`+ip+`","example.com."]`,
		w.MustGet(path).Get("networkInterfaces.0.accessConfigs.0.[natIP,publicPtrDomainName]").Raw)

	spot := fmt.Sprintf(recipe, "provisioning-model: SPOT")
	w.MustAddFault(sandbox.Fault{Match: "vm/start", Status: 403, Times: 2})
	failed := w.Up(spot).Is("instance/vm", engine.Differs, "left-down")
	for _, write := range failed.Writes {
		if strings.Contains(write.Path, "setScheduling") {
			assert.JSONEq(t, `[`+affinities+`,2,90,"3600"]`, gjson.Get(write.Body,
				"[nodeAffinities,minNodeCpus,hostErrorTimeoutSeconds,localSsdRecoveryTimeout.seconds]").Raw)
		}
	}
	assert.Contains(t, failed.Actions(), "set-scheduling vm")
	assert.Equal(t, []string{"start vm", "remove-labels vm"}, w.Up(spot).Clean().Actions())
}
