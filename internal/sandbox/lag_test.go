package sandbox_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"salmon/internal/sandbox"
	"salmon/internal/sandbox/apitest"
)

const projectsPath = "/cloudresourcemanager/v1/projects"

func lagging(t *testing.T) apitest.Client {
	return apitest.New(t, apitest.Compute, sandbox.Options{Lag: time.Hour, ListLag: time.Hour})
}

// A refusal is a call that an API turns down while something is new.
type refusal struct {
	method, target, body string
	status               int
	words                string
}

func refusedUntilTheLagEnds(c apitest.Client, refusals ...refusal) {
	c.T.Helper()
	for _, r := range refusals {
		c.Refused(r.method, r.target, r.body, r.status, r.words)
	}
	c.Advance(time.Hour)
	for _, r := range refusals {
		c.OK(r.method, r.target, r.body)
	}
}

func policyWith(role, member string) string {
	return `{"policy":{"bindings":[{"role":"` + role + `","members":["` + member + `"]}]}}`
}

func TestANewProjectIsUnknownToOtherAPIs(t *testing.T) {
	c := lagging(t)
	c.OK("POST", projectsPath, `{"projectId":"shop-dev"}`)
	c.OK("GET", projectsPath+"/shop-dev", "")
	assert.Empty(t, c.Field(projectsPath, "projects"))
	refusedUntilTheLagEnds(c,
		refusal{"GET", "projects/shop-dev/global/networks", "", 404, "The resource 'projects/shop-dev' was not found"},
		refusal{"GET", "/serviceusage/v1/projects/shop-dev/services", "", 403, "not found or permission denied"},
		refusal{"GET", "/storage/v1/b?project=shop-dev", "", 400, "Unknown project id"},
		refusal{"GET", "/pubsub/v1/projects/shop-dev/topics", "", 403, "CONSUMER_INVALID"},
		refusal{"GET", "/cloudbilling/v1/projects/shop-dev/billingInfo", "", 403, "does not have permission"},
		refusal{"POST", projectsPath + "/shop-dev:getIamPolicy", "", 403, "does not have permission"})
	assert.Equal(t, "shop-dev", c.Field(projectsPath, "projects.0.projectId"))
}

func TestANewAccountIsUnknownInEachAPIsWords(t *testing.T) {
	c := lagging(t)
	c.OK("PUT", "/pubsub/v1/projects/demo/topics/events", "")
	c.OK("POST", "/storage/v1/b?project=demo", `{"name":"shop"}`)
	c.OK("POST", "/sqladmin/v1/projects/demo/instances",
		`{"name":"db","region":"us-east1","databaseVersion":"POSTGRES_15","settings":{"tier":"db-f1-micro"}}`)
	c.OK("POST", accountsPath, `{"accountId":"runner"}`)
	const token = `"oidcToken":{"serviceAccountEmail":"` + runnerEmail + `"}`
	refusedUntilTheLagEnds(c,
		refusal{"POST", policyPath + ":setIamPolicy", policyWith("roles/viewer", "serviceAccount:"+runnerEmail), 400,
			"does not exist"},
		refusal{"PUT", "/storage/v1/b/shop/iam",
			`{"bindings":[{"role":"roles/storage.admin","members":["serviceAccount:` + runnerEmail + `"]}]}`, 400,
			`"reason":"invalid"`},
		refusal{"POST", "/iam/v1/projects/-/serviceAccounts/" + runnerEmail + ":getIamPolicy", "", 403,
			"'iam.serviceAccounts.getIamPolicy' denied"},
		refusal{"POST", "/sqladmin/v1/projects/demo/instances/db/users",
			`{"name":"runner@demo.iam","type":"CLOUD_IAM_SERVICE_ACCOUNT"}`, 400, "Provided CLOUD_IAM_SERVICE_ACCOUNT"},
		refusal{"POST", "/cloudscheduler/v1/projects/demo/locations/us-east1/jobs",
			`{"name":"projects/demo/locations/us-east1/jobs/a","schedule":"0 3 * * *",
			"httpTarget":{"uri":"https://example.com/",` + token + `}}`, 403, "lacks IAM permission"},
		refusal{"PUT", "/pubsub/v1/projects/demo/subscriptions/push", `{"topic":"projects/demo/topics/events",
			"pushConfig":{"pushEndpoint":"https://example.com/",` + token + `}}`, 403, "actAs permission"})
}

func TestANewRolePoolOrGrantIsUnknown(t *testing.T) {
	const (
		ring = "/cloudkms/v1/projects/demo/locations/global/keyRings"
		key  = "projects/demo/locations/global/keyRings/a/cryptoKeys/a"
	)
	c := lagging(t)
	c.OK("POST", "/iam/v1/projects/demo/roles", `{"roleId":"starter"}`)
	c.OK("POST", "/iam/v1/projects/demo/locations/global/workloadIdentityPools?workloadIdentityPoolId=pool", "")
	c.OK("POST", ring+"?keyRingId=a", "")
	c.OK("POST", ring+"/a/cryptoKeys?cryptoKeyId=a", `{"purpose":"ENCRYPT_DECRYPT"}`)
	c.OK("POST", "/cloudkms/v1/"+key+":setIamPolicy", policyWith("roles/cloudkms.cryptoKeyEncrypterDecrypter",
		"serviceAccount:service-1@gcp-sa-pubsub.iam.gserviceaccount.com"))
	inPool := "principalSet://iam.googleapis.com/projects/" + c.Field(policyPath, "projectNumber") +
		"/locations/global/workloadIdentityPools/pool/*"
	refusedUntilTheLagEnds(c,
		refusal{"POST", policyPath + ":setIamPolicy", policyWith("projects/demo/roles/starter", "user:a@example.com"),
			400, "does not exist in the resource's hierarchy"},
		refusal{"POST", policyPath + ":setIamPolicy", policyWith("roles/viewer", inPool), 400, "Identity Pool"},
		refusal{"PUT", "/pubsub/v1/projects/demo/topics/events", `{"kmsKeyName":"` + key + `"}`, 400,
			"necessary permissions"})
}

func TestAListShowsEachWriteLate(t *testing.T) {
	c := lagging(t)
	shown := func() string { return c.Field(accountsPath, `accounts.#(email=="`+runnerEmail+`").displayName`) }
	c.OK("POST", accountsPath, `{"accountId":"runner","serviceAccount":{"displayName":"One"}}`)
	assert.Empty(t, shown())
	c.Advance(time.Hour)
	c.OK("PATCH", accountsPath+"/"+runnerEmail, `{"updateMask":"display_name","serviceAccount":{"displayName":"Two"}}`)
	c.Advance(time.Hour / 2)
	c.OK("DELETE", accountsPath+"/"+runnerEmail, "")
	for _, name := range []string{"One", "Two", ""} {
		assert.Equal(t, name, shown())
		c.Advance(time.Hour / 2)
	}
}

func TestAServiceAgentExistsOnceItIsAskedFor(t *testing.T) {
	c := apitest.New(t, apitest.Compute, sandbox.Options{})
	for domain, ask := range map[string][2]string{
		"gs-project-accounts": {"GET", "/storage/v1/projects/demo/serviceAccount"},
		"gcp-sa-cloud-sql": {
			"POST", "/serviceusage/v1beta1/projects/demo/services/sqladmin.googleapis.com:generateServiceIdentity"},
	} {
		email := "service-" + c.Field(policyPath, "projectNumber") + "@" + domain + ".iam.gserviceaccount.com"
		grant := policyWith("roles/viewer", "serviceAccount:"+email)
		c.Refused("POST", policyPath+":setIamPolicy", grant, 400, email+" does not exist")
		assert.Contains(t, c.OK(ask[0], ask[1], "").Raw, email)
		c.OK("POST", policyPath+":setIamPolicy", grant)
	}
}

func TestAPIsOff(t *testing.T) {
	c := apitest.New(t, apitest.Compute, sandbox.Options{APIsOff: true, Lag: time.Hour})
	c.OK("GET", "/storage/v1/b?project=demo", "")
	c.OK("GET", "projects/debian-cloud/global/images/family/debian-12", "")
	c.Refused("GET", accountsPath, "", 403, "SERVICE_DISABLED")
	c.OK("POST", servicesPath+"/iam.googleapis.com:enable", "")
	refusedUntilTheLagEnds(c, refusal{"GET", accountsPath, "", 403, "SERVICE_DISABLED"})
}

// gcloud prints an error's status if it has one, and else its HTTP code.
func TestAFaultHasAStatusOnlyInTheNewerAPIs(t *testing.T) {
	for code, status := range map[int]string{400: "INVALID_ARGUMENT", 412: "FAILED_PRECONDITION", 503: "UNAVAILABLE"} {
		c := apitest.New(t, apitest.Compute, sandbox.Options{})
		c.MustAddFault(sandbox.Fault{Status: code, Message: "no"})
		for target, want := range map[string]string{
			"/pubsub/v1/projects/demo/topics": status, "/storage/v1/b?project=demo": "",
			"/sqladmin/v1/projects/demo/instances": "", "/dns/v1/projects/demo/managedZones": "", apitest.VMs: "",
		} {
			got, reply := c.Send("GET", target, "")
			assert.Equal(t, code, got)
			assert.Equal(t, want, reply.Get("error.status").Str, target)
		}
	}
}
