package sandbox_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/internal/sandbox"
	"salmon/internal/sandbox/apitest"
)

func statusesOf(c apitest.Client, target string, calls int) []int {
	var statuses []int
	for range calls {
		statuses = append(statuses, c.Status("GET", target, ""))
	}
	return statuses
}

func TestFaultSkipsStrikesAndEnds(t *testing.T) {
	c := apitest.New(t, apitest.Compute, sandbox.Options{})
	c.OK("POST", "/sandbox/faults", `{"match":"^GET .*/instances\\?alt","status":503,"skip":1,"times":2,"delay":"1ms"}`)
	assert.Equal(t, []int{200, 200}, statusesOf(c, apitest.VMs, 2))
	assert.Equal(t, []int{200, 503, 503, 200}, statusesOf(c, apitest.VMs+"?alt=json", 4))

	c.MustAddFault(sandbox.Fault{Status: 403, Message: "Billing is off.", Reason: "billingNotEnabled"})
	c.Refused("GET", apitest.VMs, "", 403,
		`{"message":"Billing is off.","domain":"global","reason":"billingNotEnabled"}`)
	c.OK("DELETE", "/sandbox/faults", "")
	c.OK("GET", apitest.VMs, "")
}

func TestBadFaultsAreRefused(t *testing.T) {
	c := apitest.New(t, apitest.Compute, sandbox.Options{})
	for body, want := range map[string]string{
		`{"match":"x"}`:               "needs one of",
		`{"status":200}`:              "400 to 599",
		`{"status":503,"match":"("}`:  "missing closing",
		`{"status":503,"rate":20}`:    "0 to 1",
		`{"status":503,"time":1}`:     "unknown field",
		`{"delay":"1s","after":true}`: "also needs",
	} {
		c.Refused("POST", "/sandbox/faults", body, 400, want)
	}
}

func TestRateRepeatsWithItsSeed(t *testing.T) {
	run := func(seed uint64) []int {
		c := apitest.New(t, apitest.Compute, sandbox.Options{})
		c.MustAddFault(sandbox.Fault{Status: 429, Rate: 0.2, Seed: seed})
		return statusesOf(c, apitest.Zone, 300)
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
		c := apitest.New(t, apitest.Compute, sandbox.Options{})
		c.MustAddFault(sandbox.Fault{Status: status})
		c.Refused("GET", apitest.Project+"/aggregated/instances", "", status, want)
	}
}

func onceAsked(c apitest.Client, then func()) {
	for len(c.Requests()) == 0 {
		time.Sleep(time.Millisecond)
	}
	then()
}

func TestSpoiledWriteLandsOnlyWithAfter(t *testing.T) {
	for _, after := range []bool{false, true} {
		for _, fault := range []sandbox.Fault{{Status: 503}, {Drop: true}, {Hang: true}} {
			c := apitest.New(t, apitest.Compute, sandbox.Options{})
			fault.After = after
			c.MustAddFault(fault)
			ctx, cancel := context.WithCancel(t.Context())
			if fault.Hang {
				go onceAsked(c, cancel)
			}
			response, err := http.DefaultClient.Do(
				c.NewRequest("POST", apitest.VMs, apitest.VMJSON("vm")).WithContext(ctx))
			cancel()
			assert.Equal(t, fault.Status == 0, err != nil, "%+v", fault)
			if err == nil {
				assert.Equal(t, 503, response.StatusCode)
				require.NoError(t, response.Body.Close())
			}
			_, landed := c.Resource(apitest.VMs + "/vm")
			assert.Equal(t, after, landed, "%+v", fault)
		}
	}
}

func TestFailedOperationChangesNothing(t *testing.T) {
	c := apitest.New(t, apitest.Compute, sandbox.Options{})
	c.MustAddFault(sandbox.Fault{Operation: "stockout", Times: 1})
	c.MustAddFault(sandbox.Fault{Operation: "quota", Times: 1})
	c.Refused("POST", apitest.VMs, apitest.VMJSON("vm"), 503, "ZONE_RESOURCE_POOL_EXHAUSTED")
	c.Refused("POST", apitest.VMs, apitest.VMJSON("vm"), 403, "Quota 'CPUS' exceeded")
	assert.Empty(t, c.Resources())
}

func TestUnreachableZoneIsLeftOutOfAnAggregatedList(t *testing.T) {
	c := apitest.New(t, apitest.Compute, sandbox.Options{})
	c.AddVM("vm")
	c.MustAddFault(sandbox.Fault{Unreachable: []string{"europe-west1-b"}})
	assert.JSONEq(t, `[["zones/europe-west1-b"]]`,
		c.Field(apitest.Project+"/aggregated/instances", "[unreachables,items.zones/europe-west1-b]"))
}

func TestNamedErrorsAreWordedByTheirAPI(t *testing.T) {
	for _, c := range []struct {
		name, target, text string
		status             int
	}{
		{"in-progress", servicesPath, "Another activation", 400},
		{"in-progress", accountsPath, "already in progress", 409},
		{"rate-quota", apitest.VMs, "per minute", 403},
		{"rate-quota", accountsPath, "per minute", 429},
		{"quota-project", apitest.VMs, "has not been used in project 764086051850", 403},
	} {
		client := apitest.New(t, apitest.Compute, sandbox.Options{})
		client.MustAddFault(sandbox.Fault{Error: c.name})
		client.Refused("GET", c.target, "", c.status, c.text)
	}
}
