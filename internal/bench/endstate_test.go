package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const vm = "projects/p/zones/z/instances/bench-vm-1"

func TestSameEndState(t *testing.T) {
	want := resources{vm: `{"id":"1","labels":{"a":"1","b":"2"},"tags":{"items":["x","y"]},"canIpForward":false}`}
	assert.NoError(t,
		sameEndState(resources{vm: `{"id":"2","labels":{"b":"2","a":"1"},"tags":{"items":["y","x"]}}`}, want))

	for message, got := range map[string]resources{
		"is missing":              {},
		"disks/d should not":      {vm: want[vm], "projects/p/zones/z/disks/d": `{}`},
		`labels is [a:"2" b:"1"]`: {vm: `{"labels":{"a":"2","b":"1"},"tags":{"items":["x","y"]}}`},
		`tags.items is ["x"]`:     {vm: `{"labels":{"a":"1","b":"2"},"tags":{"items":["x"]}}`},
		"canIpForward is true":    {vm: `{"labels":{"a":"1","b":"2"},"tags":{"items":["x","y"]},"canIpForward":true}`},
	} {
		assert.ErrorContains(t, sameEndState(got, want), message)
	}
}

func TestASeedGrows(t *testing.T) {
	s := seed{
		resources: resources{vm: `{"name":"bench-vm-1"}`, "networks/bench": `{}`},
		state: []byte(`{"resources": [{"type": "google_compute_instance",
			"instances": [{"index_key": 0, "name": "bench-vm-1"}]}]}`),
	}
	assert.Equal(t, resources{
		vm: `{"name":"bench-vm-1"}`, "projects/p/zones/z/instances/bench-vm-2": `{"name":"bench-vm-2"}`,
		"networks/bench": `{}`,
	}, s.resourcesFor(size{instances: 2}))

	labelled := seed{resources: resources{vm: `{"labels": {"salmon-stack": "bench"}}`, "firewalls/bench-rule-1": `{}`}}
	assert.Equal(t, resources{
		"projects/p/zones/z/instances/other-vm-1": `{"labels":{"salmon-stack":"other"}}`,
		"firewalls/bench-rule-1":                  `{}`, "firewalls/bench-rule-2": `{}`,
	}, labelled.resourcesFor(size{rules: 2, others: 1}))

	state, err := s.stateFor(2)
	require.NoError(t, err)
	assert.JSONEq(t, `{"resources": [{"type": "google_compute_instance", "instances": [
		{"index_key": 0, "name": "bench-vm-1"}, {"index_key": 1, "name": "bench-vm-2"}]}]}`, string(state))

	_, err = seed{state: []byte(`{}`)}.stateFor(2)
	assert.ErrorContains(t, err, "no instance to copy")
}
