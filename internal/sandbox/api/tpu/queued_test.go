package tpu_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/internal/sandbox"
)

const (
	queue        = "projects/demo/locations/us-central1-a/queuedResources"
	queued       = queue + "/run"
	createQueued = queue + "?queuedResourceId=run"
)

var twoQueued = `{"spot":{},"queueingPolicy":{"validUntilDuration":"3600s"},
	"tpu":{"nodeSpec":[{"multisliceParams":{"nodeCount":2},"node":` + tpuBody(`"acceleratorType":"v2-8"`) + `}]}}`

func TestQueuedResourceMakesAndTakesItsTPUs(t *testing.T) {
	tpu := newTPUClient(t)
	tpu.OK("POST", createQueued, twoQueued)
	assert.Equal(t, "ACTIVE", tpu.Field(queued, "state.state"))
	assert.Equal(t, queued, tpu.Field(tpuNodes+"/run-1", "queuedResource"))
	tpu.Refused("DELETE", queued, "", 400, "when state is ACTIVE")

	require.NoError(t, tpu.PreemptTPU(tpuNodes+"/run-0"))
	assert.Equal(t, "SUSPENDED", tpu.Field(queued, "state.state"))
	tpu.OK("DELETE", queued, "")
	assert.Empty(t, tpu.Resources())
}

func TestQueuedResourceWaitsThroughAStockoutUntilItsTimeIsUp(t *testing.T) {
	tpu := newTPUClient(t)
	tpu.MustAddFault(sandbox.Fault{Match: "^POST", Operation: "stockout"})
	tpu.OK("POST", createQueued, twoQueued)
	assert.Equal(t, "WAITING_FOR_RESOURCES", tpu.Field(queued, "state.state"))
	tpu.Advance(time.Hour)
	assert.Equal(t, "FAILED", tpu.Field(queued, "state.state"))
}
