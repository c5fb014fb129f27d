package sandbox_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"salmon/internal/sandbox"
)

const (
	servicesPath = "/serviceusage/v1/projects/demo/services"
	accountsPath = "/iam/v1/projects/demo/serviceAccounts"
	policyPath   = "/cloudresourcemanager/v1/projects/demo"
	runnerEmail  = "runner@demo.iam.gserviceaccount.com"
)

func TestEnabledAPIStaysDeniedForItsLag(t *testing.T) {
	c := newRESTClient(t, sandbox.Options{})
	c.DisableServices("demo", "compute.googleapis.com", "iam.googleapis.com")
	c.refused("GET", vmsPath, "", 403, "SERVICE_DISABLED")
	c.ok("GET", "projects/other/global/networks", "")
	assert.NotContains(t, c.field(servicesPath+"?filter=state:ENABLED", "services.#.config.name"), "compute")

	c.SetServiceLag(sandbox.Lag{Requests: 2})
	c.ok("POST", servicesPath+"/compute.googleapis.com:enable", "")
	assert.Equal(t, "ENABLED", c.field(servicesPath+"/compute.googleapis.com", "state"))
	assert.Equal(t, []int{403, 403, 200}, c.statusesOf(vmsPath, 3))

	c.SetServiceLag(sandbox.Lag{Time: time.Hour})
	c.ok("POST", servicesPath+":batchEnable", `{"serviceIds":["iam.googleapis.com","compute.googleapis.com"]}`)
	c.ok("GET", vmsPath, "")
	c.refused("GET", accountsPath, "", 403, "has not been used in project demo")
	c.Advance(time.Hour)
	c.ok("GET", accountsPath, "")
	c.refused("POST", servicesPath+"/compute:enable", "", 403, "Not found or permission denied")
}

func TestServiceAccountLife(t *testing.T) {
	c := newRESTClient(t, sandbox.Options{})
	account := "/iam/v1/projects/-/serviceAccounts/" + runnerEmail
	c.refused("GET", account, "", 403, "or it may not exist")
	c.refused("POST", accountsPath, `{"accountId":"short"}`, 400, "6 to 30")
	c.ok("POST", accountsPath, `{"accountId":"runner","serviceAccount":{"description":"kept"}}`)
	c.refused("POST", accountsPath, `{"accountId":"runner"}`, 409, "ALREADY_EXISTS")
	c.ok("PATCH", account, `{"updateMask":"display_name","serviceAccount":{"displayName":"Runner"}}`)
	assert.JSONEq(t, `["Runner","kept"]`, c.field(accountsPath, "accounts.1.[displayName,description]"))
	c.ok("DELETE", account, "")
	assert.Empty(t, c.Resources())
}

func TestPolicyKnowsAccountsLateAndRemembersDeletedOnes(t *testing.T) {
	c := newRESTClient(t, sandbox.Options{})
	grant := `{"policy":{"bindings":[{"role":"roles/viewer","members":["serviceAccount:` + runnerEmail + `"]}]}}`
	runAs := vmJSON("vm", `"serviceAccounts":[{"email":"`+runnerEmail+`"}]`)
	c.SetAccountLag(sandbox.Lag{Requests: 2})
	id := c.ok("POST", accountsPath, `{"accountId":"runner"}`).Get("uniqueId").Str
	c.refused("POST", policyPath+":setIamPolicy", grant, 400, "does not exist")
	c.refused("POST", vmsPath, runAs, 400, "was not found")
	c.ok("POST", policyPath+":setIamPolicy", grant)
	c.ok("POST", vmsPath, runAs)

	c.ok("DELETE", accountsPath+"/"+runnerEmail, "")
	assert.Equal(t, "deleted:serviceAccount:"+runnerEmail+"?uid="+id, c.ok("POST", policyPath+":getIamPolicy", "").Get("bindings.0.members.0").Str)
}

func TestPolicyEtagsAndConditions(t *testing.T) {
	c := newRESTClient(t, sandbox.Options{})
	etag := c.ok("POST", policyPath+":getIamPolicy", "").Get("etag").Str
	conditional := `{"policy":{"version":%d,"etag":%q,"bindings":[
		{"role":"roles/viewer","members":["user:a@example.com"],"condition":{"title":"t","expression":"true"}}]}}`
	c.refused("POST", policyPath+":setIamPolicy", fmt.Sprintf(conditional, 1, etag), 400, "at least 3")
	c.ok("POST", policyPath+":setIamPolicy", fmt.Sprintf(conditional, 3, etag))
	c.refused("POST", policyPath+":setIamPolicy", fmt.Sprintf(conditional, 3, etag), 409, "concurrent policy changes")

	assert.Contains(t, c.ok("POST", policyPath+":getIamPolicy", "").Get("bindings.0.role").Str, "roles/viewer_withcond_")
	assert.Equal(t, "t", c.ok("POST", policyPath+":getIamPolicy", `{"options":{"requestedPolicyVersion":3}}`).Get("bindings.0.condition.title").Str)
}

func TestAccountOfADomainScopedProject(t *testing.T) {
	const email = "runner@legacy.example.com.iam.gserviceaccount.com"
	c := newRESTClient(t, sandbox.Options{})
	c.ok("POST", "/iam/v1/projects/example.com:legacy/serviceAccounts", `{"accountId":"runner"}`)
	assert.Equal(t, "example.com:legacy", c.field("/iam/v1/projects/-/serviceAccounts/"+email, "projectId"))
}

func TestOnlyEmailMembersLoseTheirCase(t *testing.T) {
	c := newRESTClient(t, sandbox.Options{})
	policy := c.ok("POST", policyPath+":setIamPolicy",
		`{"policy":{"bindings":[{"role":"roles/viewer","members":["user:Ann@Example.com","principal://pool/Ann"]}]}}`)
	assert.Equal(t, `["principal://pool/Ann","user:ann@example.com"]`, policy.Get("bindings.0.members").Raw)
}
