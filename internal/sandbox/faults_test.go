package sandbox_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/internal/sandbox"
)

func (c restClient) statusesOf(target string, calls int) []int {
	var statuses []int
	for range calls {
		statuses = append(statuses, c.status("GET", target, ""))
	}
	return statuses
}

func TestFaultSkipsStrikesAndEnds(t *testing.T) {
	c := newRESTClient(t, sandbox.Options{})
	c.ok("POST", "/sandbox/faults", `{"match":"^GET .*/instances\\?alt","status":503,"skip":1,"times":2,"delay":"1ms"}`)
	assert.Equal(t, []int{200, 200}, c.statusesOf(vmsPath, 2))
	assert.Equal(t, []int{200, 503, 503, 200}, c.statusesOf(vmsPath+"?alt=json", 4))

	c.fault(sandbox.Fault{Status: 403, Message: "Billing is off.", Reason: "billingNotEnabled"})
	c.refused("GET", vmsPath, "", 403, `{"message":"Billing is off.","domain":"global","reason":"billingNotEnabled"}`)
	c.ok("DELETE", "/sandbox/faults", "")
	c.ok("GET", vmsPath, "")
}

func TestBadFaultsAreRefused(t *testing.T) {
	c := newRESTClient(t, sandbox.Options{})
	for body, want := range map[string]string{
		`{"match":"x"}`:               "needs one of",
		`{"status":200}`:              "400 to 599",
		`{"status":503,"match":"("}`:  "missing closing",
		`{"status":503,"rate":20}`:    "0 to 1",
		`{"status":503,"time":1}`:     "unknown field",
		`{"delay":"1s","after":true}`: "also needs",
	} {
		c.refused("POST", "/sandbox/faults", body, 400, want)
	}
}

func TestRateRepeatsWithItsSeed(t *testing.T) {
	run := func(seed uint64) []int {
		c := newRESTClient(t, sandbox.Options{})
		c.fault(sandbox.Fault{Status: 429, Rate: 0.2, Seed: seed})
		return c.statusesOf(inZone, 300)
	}
	first, struck := run(1), 0
	for _, status := range first {
		if status == 429 {
			struck++
		}
	}
	assert.InDelta(t, 60, struck, 20)
	assert.Equal(t, first, run(1))
	assert.NotEqual(t, first, run(2))
}

func TestFaultsAreWordedAsGoogleWordsThem(t *testing.T) {
	for status, want := range map[int]string{
		401: "invalid authentication credentials",
		403: "Required 'compute.instances.list' permission for 'projects/demo'",
		404: "The resource 'projects/demo' was not found",
		429: "RATE_LIMIT_EXCEEDED",
		503: "Internal error. Please try again",
	} {
		c := newRESTClient(t, sandbox.Options{})
		c.fault(sandbox.Fault{Status: status})
		c.refused("GET", inProject+"/aggregated/instances", "", status, want)
	}
}

func (c restClient) onceAsked(then func()) {
	for len(c.Requests()) == 0 {
		time.Sleep(time.Millisecond)
	}
	then()
}

func TestSpoiledWriteLandsOnlyWithAfter(t *testing.T) {
	for _, after := range []bool{false, true} {
		for _, fault := range []sandbox.Fault{{Status: 503}, {Drop: true}, {Hang: true}} {
			c := newRESTClient(t, sandbox.Options{})
			fault.After = after
			c.fault(fault)
			ctx, cancel := context.WithCancel(t.Context())
			if fault.Hang {
				go c.onceAsked(cancel)
			}
			response, err := http.DefaultClient.Do(c.newRequest("POST", vmsPath, vmJSON("vm")).WithContext(ctx))
			cancel()
			assert.Equal(t, fault.Status == 0, err != nil, "%+v", fault)
			if err == nil {
				assert.Equal(t, 503, response.StatusCode)
				require.NoError(t, response.Body.Close())
			}
			_, landed := c.Resource(vmsPath + "/vm")
			assert.Equal(t, after, landed, "%+v", fault)
		}
	}
}

func TestFailedOperationChangesNothing(t *testing.T) {
	c := newRESTClient(t, sandbox.Options{})
	c.fault(sandbox.Fault{Operation: "stockout", Times: 1})
	c.fault(sandbox.Fault{Operation: "quota", Times: 1})
	c.refused("POST", vmsPath, vmJSON("vm"), 503, "ZONE_RESOURCE_POOL_EXHAUSTED")
	c.refused("POST", vmsPath, vmJSON("vm"), 403, "Quota 'CPUS' exceeded")
	assert.Empty(t, c.Resources())
}

func TestUnreachableZoneIsLeftOutOfAnAggregatedList(t *testing.T) {
	c := newRESTClient(t, sandbox.Options{})
	c.addVM("vm")
	c.fault(sandbox.Fault{Unreachable: []string{"europe-west1-b"}})
	assert.JSONEq(t, `[["zones/europe-west1-b"]]`, c.field(inProject+"/aggregated/instances", "[unreachables,items.zones/europe-west1-b]"))
}

func TestNamedErrorsAreWordedByTheirAPI(t *testing.T) {
	for _, c := range []struct {
		name, target, text string
		status             int
	}{
		{"in-progress", servicesPath, "Another activation", 400},
		{"in-progress", accountsPath, "already in progress", 409},
		{"rate-quota", vmsPath, "per minute", 403},
		{"rate-quota", accountsPath, "per minute", 429},
		{"quota-project", vmsPath, "has not been used in project 764086051850", 403},
	} {
		client := newRESTClient(t, sandbox.Options{})
		client.fault(sandbox.Fault{Error: c.name})
		client.refused("GET", c.target, "", c.status, c.text)
	}
}
