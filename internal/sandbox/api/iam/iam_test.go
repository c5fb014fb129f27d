package iam_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"salmon/internal/sandbox"
	"salmon/internal/sandbox/apitest"
)

func start(t *testing.T) apitest.Client {
	return apitest.New(t, "/iam/v1/projects/demo/", sandbox.Options{})
}

const setPolicy = "/cloudresourcemanager/v1/projects/demo:setIamPolicy"

func policy(role, member string) string {
	return `{"policy":{"bindings":[{"role":"` + role + `","members":["` + member + `"]}]}}`
}

func TestRecordingsReplay(t *testing.T) { start(t).Replay(apitest.Recording{Name: "custom-role"}) }

func TestADeletedRoleHoldsItsID(t *testing.T) {
	const role = `{"roleId":"reader","role":{"stage":"ALPHA","includedPermissions":["iam.roles.get"]}}`
	c := start(t)
	assert.False(t, c.OK("POST", "roles", role).Get("stage").Exists())
	assert.False(t, c.Get("roles", "roles.0.includedPermissions").Exists())
	c.OK("DELETE", "roles/reader", "")
	assert.Empty(t, c.Get("roles", "roles").Array())
	assert.True(t, c.Get("roles?showDeleted=True", "roles.0.deleted").Bool())
	c.Refused("POST", "roles", role, 400, "deleted state")
	c.Refused("POST", setPolicy, policy("projects/demo/roles/reader", "user:a@example.com"), 400, "does not exist")
	c.OK("POST", "roles/reader:undelete", "")

	c.OK("DELETE", "roles/reader", "")
	c.Advance(8 * 24 * time.Hour)
	c.Refused("POST", "roles/reader:undelete", "", 404, "not found")
	c.Refused("POST", "roles", role, 400, "deleted state")
	c.Advance(40 * 24 * time.Hour)
	c.OK("POST", "roles", role)
}

func TestPoolsAndProviders(t *testing.T) {
	const pools = "locations/global/workloadIdentityPools"
	const create = pools + "/github/providers?workloadIdentityPoolProviderId=actions"
	const provider = `{"oidc":{"issuerUri":"https://token.actions.githubusercontent.com"},
		"attributeMapping":{"google.subject":"assertion.sub"}`
	c := start(t)
	number := c.Field("/cloudresourcemanager/v1/projects/demo", "projectNumber")
	name := "projects/" + number + "/" + pools + "/github"
	grant := policy("roles/viewer", "principalSet://iam.googleapis.com/"+name+"/*")
	c.Refused("POST", setPolicy, grant, 400, "Identity Pool does not exist")
	c.Refused("POST", create, provider+`}`, 404, "not found")

	operation := c.OK("POST", pools+"?workloadIdentityPoolId=github", `{}`).Get("name").Str
	assert.Equal(t, name, c.Field("/iam/v1/"+operation, "response.name"))
	c.OK("POST", setPolicy, grant)
	c.Refused("POST", create, provider+`}`, 400, "attribute condition")
	c.OK("POST", create, provider+`,"attributeCondition":"assertion.repository_owner == 'me'"}`)

	c.OK("GET", pools+"/github:listAttestationRules", "")
	c.OK("DELETE", pools+"/github", "")
	assert.Empty(t, c.Get(pools, "workloadIdentityPools").Array())
	c.Refused("POST", pools+"?workloadIdentityPoolId=github", `{}`, 409, "already exists")
	c.Refused("PATCH", pools+"/github?updateMask=disabled", `{"disabled":true}`, 400, "is deleted")
	c.OK("POST", pools+"/github:undelete", "")
	c.Advance(31 * 24 * time.Hour)
	assert.Equal(t, "ACTIVE", c.Field(pools+"/github/providers", "workloadIdentityPoolProviders.0.state"))
}

func TestConditionsAreNotLostToAnOldClient(t *testing.T) {
	conditional := func(role string) string {
		return `{"policy":{"version":3,"bindings":[{"role":"` + role + `","members":["user:a@example.com"],
			"condition":{"title":"t","expression":"true"}}]}}`
	}
	c := start(t)
	c.Refused("POST", setPolicy, conditional("roles/viewer"), 400, "basic roles")
	etag := c.OK("POST", setPolicy, conditional("roles/run.invoker")).Get("etag").Str
	c.Refused("POST", setPolicy, `{"policy":{"version":1,"etag":"`+etag+`"}}`, 400, "cannot be less than")
}
