package iam_test

import (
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
