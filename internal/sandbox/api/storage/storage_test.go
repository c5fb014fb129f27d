package storage_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"salmon/internal/sandbox"
	"salmon/internal/sandbox/apitest"
)

func start(t *testing.T) apitest.Client { return apitest.New(t, "/storage/v1/", sandbox.Options{}) }

func TestRecordingsReplay(t *testing.T) {
	start(t).Replay(apitest.Recording{Name: "bucket"})
	start(t).Replay(apitest.Recording{Name: "bucket-lifecycle", Ignore: `^prefixes`}) // Nothing in it makes them.
}

func TestBucketNamesAreGlobal(t *testing.T) {
	c := start(t)
	assert.Equal(t, "EUROPE-WEST1",
		c.OK("POST", "b?project=one", `{"name":"data","location":"europe-west1"}`).Get("location").Str)
	c.Refused("POST", "b?project=one", `{"name":"data"}`, 409, "you already own it")
	c.Refused("POST", "b?project=two", `{"name":"data"}`, 409, "not available")
	c.Refused("POST", "b?project=one", `{"name":"Data"}`, 400, "Invalid bucket name")
	c.Refused("POST", "b?project=one", `{"name":"more","location":"mars"}`, 400, "location constraint")
	assert.Empty(t, c.Get("b?project=two", "items").Array())
}

func TestNoncurrentObjectsHoldABucket(t *testing.T) {
	c := start(t)
	c.OK("POST", "b?project=one", `{"name":"data","versioning":{"enabled":true}}`)
	generation := c.OK("POST", "/upload/storage/v1/b/data/o?name=a", "text").Get("generation").Str
	c.OK("DELETE", "b/data/o/a", "")
	assert.Empty(t, c.Get("b/data/o", "items").Array())
	assert.Len(t, c.Get("b/data/o?versions=true", "items").Array(), 1)
	c.Refused("DELETE", "b/data", "", 409, "not empty")
	c.OK("DELETE", "b/data/o/a?generation="+generation, "")
	c.OK("DELETE", "b/data", "")
}

func TestAPolicyMustSuitItsBucket(t *testing.T) {
	const conditional = `{"version":3,"bindings":[{"role":"roles/storage.admin","members":["user:a@example.com"],
		"condition":{"title":"t","expression":"true"}}]}`
	c := start(t)
	c.OK("POST", "b?project=one", `{"name":"data","iamConfiguration":{"publicAccessPrevention":"enforced"}}`)
	c.Refused("PUT", "b/data/iam", conditional, 412, "enable uniform")
	c.Refused("PUT", "b/data/iam", `{"bindings":[{"role":"roles/storage.admin","members":["allUsers"]}]}`, 412,
		"prevention")
	c.OK("PATCH", "b/data", `{"iamConfiguration":{"uniformBucketLevelAccess":{"enabled":true}}}`)
	c.OK("PUT", "b/data/iam", conditional)
	assert.Contains(t, c.Field("b/data/iam", "bindings.0.role"), "_withcond_")
	c.Refused("PATCH", "b/data", `{"iamConfiguration":{"uniformBucketLevelAccess":{"enabled":false}}}`, 400,
		"conditions")
}
