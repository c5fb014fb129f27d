package gcp_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
	"salmon/internal/sandbox"
	"salmon/nodes/gcp"
	"salmon/nodes/gcp/gcloud"
	"salmon/nodes/gcp/internal/kindtest"
)

type neverRetried struct{ engine.Backend }

func (b neverRetried) Read(ctx context.Context, q engine.Query) engine.Listing {
	listing := b.Backend.Read(ctx, q)
	if failure, ok := errors.AsType[*engine.Failure](listing.Err); ok {
		failure.Class = engine.Final
	}
	return listing
}

func TestASilentLocationFailsAListOfAll(t *testing.T) {
	w := kindtest.NewWorld(t)
	w.Engine.Backends["gcloud"] = neverRetried{w.Engine.Backends["gcloud"]}
	w.MustAddFault(sandbox.Fault{Match: "^GET ", Unreachable: []string{"us-central1-a", "us-central1"}})
	top := kindtest.Load(t, "  []").Stack
	for _, name := range []string{"instance", "tpu", "queued-resource", "cluster", "run-service", "sql-instance"} {
		_, err := gcp.Import(t.Context(), w.Engine, top, []string{name})
		assert.ErrorContains(t, err, "us-central1", name)
	}
}

func TestTheLogOfRequestsIsOnlySearchedForSilentLocations(t *testing.T) {
	q := gcloud.AcrossLocations(engine.Query{Index: "name"})
	logged := func(body string) string {
		return "=======================\n==== request start ====\nuri: u\n==== request end ====\n" +
			"---- response start ----\n" + body + "\n---- response end ----\n----------------------\n"
	}
	const script = `{"value": "hunter2 did not respond {\"unreachable\": [\"a\"]}", "unreachable": []}`
	require.NoError(t, gcloud.Interpret(q, "[]", logged(script), 0).Err)

	err := gcloud.Interpret(q, "", logged(script)+"ERROR: (gcloud.x) PERMISSION_DENIED", 1).Err
	require.ErrorContains(t, err, "PERMISSION_DENIED")
	assert.NotContains(t, err.Error(), "hunter2")

	const warning = "Failed to list repositories"
	require.ErrorContains(t, gcloud.Interpret(q, "[]", logged("{}\nWARNING: "+warning), 0).Err, warning)

	for body, where := range map[string]string{
		"{\n  \"unreachables\": [\n    \"zones/a\",\n    \"zones/b\"\n  ]\n}": "zones/a, zones/b",
		`{"warnings": [{"code": "REGION_UNREACHABLE"}]}`:                      "a region",
		`{"nodes": [{"name": "projects/p/locations/us-east1-d/nodes/-"}]}`:    "us-east1-d",
	} {
		assert.ErrorContains(t, gcloud.Interpret(q, "[]", logged(body), 0).Err, "since "+where+" did not answer")
	}
}
