package sandbox_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"salmon/internal/sandbox"
	"salmon/internal/sandbox/apitest"
)

const (
	servicesPath = "/serviceusage/v1/projects/demo/services"
	accountsPath = "/iam/v1/projects/demo/serviceAccounts"
	policyPath   = "/cloudresourcemanager/v1/projects/demo"
	runnerEmail  = "runner@demo.iam.gserviceaccount.com"
)

func TestEnabledAPIStaysDeniedForItsLag(t *testing.T) {
	c := apitest.New(t, apitest.Compute, sandbox.Options{})
	c.DisableServices("demo", "compute.googleapis.com", "iam.googleapis.com")
	c.Refused("GET", apitest.VMs, "", 403, "SERVICE_DISABLED")
	c.OK("GET", "projects/other/global/networks", "")
	assert.NotContains(t, c.Field(servicesPath+"?filter=state:ENABLED", "services.#.config.name"), "compute")

	c.SetServiceLag(sandbox.Lag{Requests: 2})
	c.OK("POST", servicesPath+"/compute.googleapis.com:enable", "")
	assert.Equal(t, "ENABLED", c.Field(servicesPath+"/compute.googleapis.com", "state"))
	assert.Equal(t, []int{403, 403, 200}, statusesOf(c, apitest.VMs, 3))

	c.SetServiceLag(sandbox.Lag{Time: time.Hour})
	c.OK("POST", servicesPath+":batchEnable", `{"serviceIds":["iam.googleapis.com","compute.googleapis.com"]}`)
	c.OK("GET", apitest.VMs, "")
	c.Refused("GET", accountsPath, "", 403, "has not been used in project demo")
	c.Advance(time.Hour)
	c.OK("GET", accountsPath, "")
	c.Refused("POST", servicesPath+"/compute:enable", "", 403, "Not found or permission denied")
}

func TestServiceAccountLife(t *testing.T) {
	c := apitest.New(t, apitest.Compute, sandbox.Options{})
	account := "/iam/v1/projects/-/serviceAccounts/" + runnerEmail
	c.Refused("GET", account, "", 403, "or it may not exist")
	c.Refused("POST", accountsPath, `{"accountId":"short"}`, 400, "6 to 30")
	c.OK("POST", accountsPath, `{"accountId":"runner","serviceAccount":{"description":"kept"}}`)
	c.Refused("POST", accountsPath, `{"accountId":"runner"}`, 409, "ALREADY_EXISTS")
	c.OK("PATCH", account, `{"updateMask":"display_name","serviceAccount":{"displayName":"Runner"}}`)
	assert.JSONEq(t, `["Runner","kept"]`, c.Field(accountsPath, "accounts.1.[displayName,description]"))
	c.OK("DELETE", account, "")
	assert.Empty(t, c.Resources())
}

func TestPolicyKnowsAccountsLateAndRemembersDeletedOnes(t *testing.T) {
	c := apitest.New(t, apitest.Compute, sandbox.Options{})
	grant := `{"policy":{"bindings":[{"role":"roles/viewer","members":["serviceAccount:` + runnerEmail + `"]}]}}`
	runAs := apitest.VMJSON("vm", `"serviceAccounts":[{"email":"`+runnerEmail+`"}]`)
	c.SetAccountLag(sandbox.Lag{Requests: 2})
	id := c.OK("POST", accountsPath, `{"accountId":"runner"}`).Get("uniqueId").Str
	c.Refused("POST", policyPath+":setIamPolicy", grant, 400, "does not exist")
	c.Refused("POST", apitest.VMs, runAs, 400, "was not found")
	c.OK("POST", policyPath+":setIamPolicy", grant)
	c.OK("POST", apitest.VMs, runAs)

	c.OK("DELETE", accountsPath+"/"+runnerEmail, "")
	assert.Equal(t, "deleted:serviceAccount:"+runnerEmail+"?uid="+id,
		c.OK("POST", policyPath+":getIamPolicy", "").Get("bindings.0.members.0").Str)
}

func TestPolicyEtagsAndConditions(t *testing.T) {
	c := apitest.New(t, apitest.Compute, sandbox.Options{})
	etag := c.OK("POST", policyPath+":getIamPolicy", "").Get("etag").Str
	conditional := `{"policy":{"version":%d,"etag":%q,"bindings":[
		{"role":"roles/run.viewer","members":["user:a@example.com"],"condition":{"title":"t","expression":"true"}}]}}`
	c.Refused("POST", policyPath+":setIamPolicy", fmt.Sprintf(conditional, 1, etag), 400, "at least 3")
	c.OK("POST", policyPath+":setIamPolicy", fmt.Sprintf(conditional, 3, etag))
	c.Refused("POST", policyPath+":setIamPolicy", fmt.Sprintf(conditional, 3, etag), 409, "concurrent policy changes")

	assert.Contains(t, c.OK("POST", policyPath+":getIamPolicy", "").Get("bindings.0.role").Str,
		"roles/run.viewer_withcond_")
	assert.Equal(t, "t",
		c.OK("POST", policyPath+":getIamPolicy",
			`{"options":{"requestedPolicyVersion":3}}`).Get("bindings.0.condition.title").Str)
}

func TestAccountOfADomainScopedProject(t *testing.T) {
	const email = "runner@legacy.example.com.iam.gserviceaccount.com"
	c := apitest.New(t, apitest.Compute, sandbox.Options{})
	c.OK("POST", "/iam/v1/projects/example.com:legacy/serviceAccounts", `{"accountId":"runner"}`)
	assert.Equal(t, "example.com:legacy", c.Field("/iam/v1/projects/-/serviceAccounts/"+email, "projectId"))
}

func TestOnlyEmailMembersLoseTheirCase(t *testing.T) {
	c := apitest.New(t, apitest.Compute, sandbox.Options{})
	policy := c.OK("POST", policyPath+":setIamPolicy",
		`{"policy":{"bindings":[{"role":"roles/viewer","members":["user:Ann@Example.com","principal://pool/Ann"]}]}}`)
	assert.Equal(t, `["principal://pool/Ann","user:ann@example.com"]`, policy.Get("bindings.0.members").Raw)
}
