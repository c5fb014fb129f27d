package storage_test

import (
	"testing"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kindtest"
)

func TestABucketIsNotReplacedInALocationThatDoesNotExist(t *testing.T) {
	replies := kindtest.Replies{
		"storage buckets list": `[{"name":"data","location":"EU","labels":{"salmon-stack":"shop"}}]`,
		"compute regions list": `[{"name":"europe-west1"}]`,
	}.OrEmpty()
	plan := func(location string) engine.Plan {
		return replies.Plan(t, "  - {kind: bucket, name: data, may: replace, location: "+location+"}",
			engine.Snapshot{})
	}
	kindtest.RequirePlan(t, plan("europe-wset1"), engine.Refused, "location-differs not-found", "", `"europe-west1"`)
	kindtest.RequirePlan(t, plan("europe-west1"), engine.Differs, "location-differs", "delete create update", "")

	replies["compute regions list"] = "ERROR: PERMISSION_DENIED: The caller does not have permission"
	kindtest.RequirePlan(t, plan("europe-west1"), engine.Refused, "location-differs not-creatable", "", "cannot tell")
	kindtest.RequirePlan(t, plan("US"), engine.Differs, "location-differs", "delete create update", "")
}
