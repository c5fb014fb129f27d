package servicenetworking_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"salmon/internal/sandbox"
	"salmon/internal/sandbox/apitest"
)

func TestRecordingReplays(t *testing.T) {
	apitest.New(t, apitest.Compute, sandbox.Options{}).Replay(apitest.Recording{
		Name: "private-services-connection", Except: "cloudresourcemanager",
	})
}

func TestConnectionKeepsItsRangesAndItsPeering(t *testing.T) {
	c := apitest.New(t, apitest.Compute, sandbox.Options{})
	const connections = "/servicenetworking/v1/services/servicenetworking.googleapis.com/connections"
	const network = apitest.Global + "/networks/default"
	for _, name := range []string{"a", "b"} {
		c.OK("POST", apitest.Global+"/addresses",
			`{"name":"`+name+`","addressType":"INTERNAL","purpose":"VPC_PEERING","prefixLength":20,
			"network":"`+network+`"}`)
	}
	failure := func(method, rest, body string) string {
		return c.Field("/servicenetworking/v1/"+c.OK(method, connections+rest, body).Get("name").Str, "error.message")
	}
	with := func(ranges string) string {
		return `{"network":"` + network + `","reservedPeeringRanges":` + ranges + `}`
	}

	assert.Contains(t, failure("POST", "", with(`["c"]`)), "not found in network")
	assert.Empty(t, failure("POST", "", with(`["a"]`)))
	assert.Equal(t, "ACTIVE", c.Field(network, "peerings.0.state"))
	assert.Contains(t, failure("POST", "", with(`["b"]`)), "Please use UpdateConnection")
	assert.Contains(t, failure("PATCH", "/-", with(`["b"]`)), "without force")
	assert.Empty(t, failure("PATCH", "/-", with(`["a","b"]`)))
	assert.JSONEq(t, `["a","b"]`, c.Field(connections+"?network="+network, "connections.0.reservedPeeringRanges"))

	assert.Empty(t, failure("POST", "/-", `{"consumerNetwork":"`+network+`"}`))
	assert.Empty(t, c.Field(network, "peerings"))
	assert.Empty(t, c.Field(connections+"?network="+network, "connections"))
}
