package resourcemanager_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"salmon/internal/sandbox"
	"salmon/internal/sandbox/apitest"
)

func start(t *testing.T) apitest.Client {
	return apitest.New(t, "/cloudresourcemanager/v1/", sandbox.Options{})
}

func TestRecordingsReplay(t *testing.T) {
	// Its first call finds no project, where in the sandbox every project answers.
	start(t).Replay(apitest.Recording{
		Name: "service-attachment", Only: `^(POST|PUT|DELETE) .*(cloudresourcemanager|cloudbilling)|billingInfo`,
	})
}

func TestAProjectIsListedOnceCreated(t *testing.T) {
	const billing = "/cloudbilling/v1/projects/shop-dev/billingInfo"
	c := start(t)
	assert.Equal(t, "ACTIVE", c.Field("projects/shop-dev", "lifecycleState"))
	assert.Empty(t, c.Get("projects", "projects").Array())
	c.Refused("POST", "projects", `{"projectId":"dev"}`, 400, "project_id")
	c.OK("POST", "projects", `{"projectId":"shop-dev","labels":{"team":"shop"}}`)
	c.OK("POST", "projects", `{"projectId":"shop-prod"}`)
	c.Refused("POST", "projects", `{"projectId":"shop-dev"}`, 409, "already exists")
	assert.Equal(t, `["shop-dev"]`, c.Field("projects?filter=id:shop-*+AND+labels.team:shop", "projects.#.projectId"))

	assert.False(t, c.Get(billing, "billingEnabled").Bool())
	assert.True(t, c.OK("PUT", billing, `{"billingAccountName":"billingAccounts/A-B-C"}`).Get("billingEnabled").Bool())
	c.OK("DELETE", "projects/shop-dev", "")
	assert.Equal(t, `["shop-prod"]`, c.Field("projects?filter=lifecycleState:ACTIVE", "projects.#.projectId"))
	c.OK("POST", "projects/shop-dev:undelete", "")
	assert.False(t, c.Get(billing, "billingEnabled").Bool())
}
