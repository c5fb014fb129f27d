package iam_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
	"salmon/internal/sandbox"
	"salmon/nodes/gcp/internal/kindtest"
)

func TestTenBindingsLandAndOthersStay(t *testing.T) {
	w := kindtest.NewWorld(t)
	const project = "/cloudresourcemanager/v1/projects/demo-project"
	policy := func() string {
		return w.MustDo("POST", project+":getIamPolicy", `{"options":{"requestedPolicyVersion":3}}`).Raw
	}
	w.MustDo("POST", project+":setIamPolicy", `{"policy":{"version":3,"bindings":[
		{"role":"roles/run.viewer","members":["user:other@example.com"]},
		{"role":"roles/run.viewer","members":["user:u1@example.com"],"condition":{"title":"for now","expression":"true"}}]}}`)
	w.MustAddFault(sandbox.Fault{Match: "setIamPolicy", Status: 409, Times: 1,
		Message: "There were concurrent policy changes. Please retry the whole read-modify-write with exponential " +
			"backoff."})

	const recipe = "  - {kind: iam-binding, role: run.viewer, member: 'user:u${{ index }}@example.com', count: 10}"
	assert.Len(t, w.Up(recipe).Good().Calls, 11)
	require.Equal(t, 12, strings.Count(policy(), "@example.com"), policy())
	assert.Contains(t, policy(), "for now")

	assert.Equal(t, engine.Kept,
		w.Down(recipe).Good().WroteNothing().Of("iam-binding/roles/run.viewer/user:u1@example.com").Outcome)
	w.Down(strings.Replace(recipe, "count: 10", "count: 1, may: adopt", 1)).Clean()
	assert.Equal(t, 11, strings.Count(policy(), "@example.com"))
	assert.Contains(t, policy(), "for now")
}

func TestWhichMembersAreTheSame(t *testing.T) {
	subject := func(project, name string) string {
		return "principal://iam.googleapis.com/projects/" + project +
			"/locations/global/workloadIdentityPools/ci/subject/" + name
	}
	const set = "principalSet://iam.googleapis.com/locations/global/workforcePools/staff/group/"
	for _, c := range []struct {
		live, declared string
		want           engine.Verdict
	}{
		{"user:Ann@example.com", "user:ann@Example.com", engine.OK},
		{subject("123", "Ann"), subject("123", "Ann"), engine.OK},
		{subject("123", "Ann"), subject("123", "ann"), engine.Missing},
		{set + "Admins", set + "admins", engine.Missing},
		{subject("123", "ann"), subject("demo-project", "ann"), engine.OK},
		{subject("456", "ann"), subject("demo-project", "ann"), engine.Missing},
	} {
		r := kindtest.Replies{
			"projects get-iam-policy": `{"etag":"x","bindings":[{"role":"roles/viewer","members":["` + c.live +
				`"]}]}`,
			"projects describe demo-project": `{"projectNumber":"123"}`,
		}
		plan := r.Plan(t, `  - {kind: iam-binding, role: viewer, member: "`+c.declared+`"}`, engine.Snapshot{})
		assert.Equal(t, c.want, plan.Verdict, c)
	}
}

func TestABindingOnEachSortOfResource(t *testing.T) {
	const at = "/v1/projects/demo-project/"
	const job = `{"template":{"containers":[{"image":"app"}]}}`
	w := kindtest.NewWorld(t)
	w.MustDo("POST", "/storage/v1/b?project=demo-project",
		`{"name":"res","iamConfiguration":{"uniformBucketLevelAccess":{"enabled":true}}}`)
	w.MustDo("POST", "/secretmanager"+at+"secrets?secretId=res", `{"replication":{"automatic":{}}}`)
	w.MustDo("POST", "/artifactregistry"+at+"locations/us/repositories?repositoryId=res", `{"format":"NPM"}`)
	w.MustDo("PUT", "/pubsub"+at+"topics/res", `{}`)
	w.MustDo("PUT", "/pubsub"+at+"subscriptions/res", `{"topic":"projects/demo-project/topics/res"}`)
	w.MustDo("POST", "/run/v2/projects/demo-project/locations/us-east1/services?serviceId=res", job)
	w.MustDo("POST", "/run/v2/projects/demo-project/locations/europe-west1/jobs?jobId=res", `{"template":`+job+`}`)
	w.MustDo("POST", "/cloudkms"+at+"locations/global/keyRings?keyRingId=res", "")
	w.MustDo("POST", "/cloudkms"+at+"locations/global/keyRings/res/cryptoKeys?cryptoKeyId=res",
		`{"purpose":"ENCRYPT_DECRYPT"}`)

	const when, ring = ", condition: {title: t, expression: 'true'}", "projects/demo-project/locations/global/keyRings/res"
	var recipe strings.Builder
	for _, on := range []string{
		"bucket: 'gs://res'" + when, "secret: res" + when, "artifact-repository: locations/us/repositories/res",
		"pubsub-topic: res", "pubsub-subscription: res", "run-service: res, region: us-east1" + when, "run-job: res",
		"kms-keyring: " + ring + when, "kms-key: " + ring + "/cryptoKeys/res" + when, "subnet: default",
		"project: demo-project" + when,
	} {
		fmt.Fprintf(&recipe,
			"  - {kind: iam-binding, role: iam.securityReviewer, member: 'user:ann@example.com', %s}\n", on)
	}
	assert.Len(t, w.Up(recipe.String()).Clean().Calls, 11)
	w.Down(recipe.String()).Good().WroteNothing() // The stack owns none of these resources.
	w.May("adopt")
	assert.Len(t, w.Down(recipe.String()).Clean().Calls, 11)
}

func TestAnotherTextUnderOneTitle(t *testing.T) {
	const recipe = "  - {kind: iam-binding, role: run.admin, member: 'user:a@example.com', may: [%s]," +
		" condition: {title: t, expression: new}}"
	grant := func(expression string) string {
		return `{"role":"roles/run.admin","members":["user:a@example.com"],"condition":{"title":"t","expression":"` +
			expression + `"}}`
	}
	plan := func(may string, grants ...string) engine.Plan {
		return kindtest.Replies{
			"projects get-iam-policy": `{"etag":"x","bindings":[` + strings.Join(grants, ",") + `]}`,
		}.
			Plan(t, fmt.Sprintf(recipe, may), engine.Snapshot{})
	}
	const add, remove = "add-iam-policy-binding", "remove-iam-policy-binding"
	kindtest.RequirePlan(t, plan("adopt", grant("old")), engine.Refused, "condition-differs", "", "may: [replace]")
	kindtest.RequirePlan(t, plan("replace", grant("old")), engine.Refused, "not-owned condition-differs", "",
		"may: [adopt]")
	kindtest.RequirePlan(t, plan("replace, adopt", grant("old")), engine.Differs, "condition-differs", add+" "+remove,
		"")
	kindtest.RequirePlan(t, plan("replace, adopt", grant("new"), grant("old")),
		engine.Differs, "condition-differs", remove, "--condition=expression=old,title=t")
}

func TestBindingsThatDoNotLoad(t *testing.T) {
	for keys, want := range map[string]string{
		"role: run.invoker, member: allUsers":                                "not a valid member of a project",
		"role: run.invoker, member: runner, bucket: data, secret: key":       "exclude each other",
		"role: viewer, member: runner, condition: {title: t, expression: e}": "basic role",
		"role: run.admin, member: runner, condition: {title: t}": "both a title and an " +
			"expression",
		"role: run.admin, member: runner, run-job: a, condition: {title: t, expression: e}": "cannot keep a condition",
	} {
		_, err := kindtest.TryLoad("  - {kind: iam-binding, " + keys + "}")
		assert.ErrorContains(t, err, want)
	}
}

func TestTheReadyIdentityForGitHub(t *testing.T) {
	w := kindtest.NewWorld(t)
	recipe := kindtest.Ready(t, "github-identity")
	w.Up(recipe, "repository=octo/shop").Clean()
	number := w.MustDo("GET", "/cloudresourcemanager/v1/projects/demo-project", "").Get("projectNumber").Str
	policy := w.MustDo("POST",
		"/iam/v1/projects/-/serviceAccounts/shop-deployer@demo-project.iam.gserviceaccount.com:getIamPolicy", "")
	assert.Equal(t, "principalSet://iam.googleapis.com/projects/"+number+
		"/locations/global/workloadIdentityPools/shop-pool/attribute.repository/octo/shop",
		policy.Get("bindings.0.members.0").Str)
	assert.Len(t, w.Down(recipe, "repository=octo/shop").Clean().Calls, 4, "a grant on the account goes with it")
}
