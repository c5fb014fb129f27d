package run_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kindtest"
)

func TestAccessIsNarrowedBeforeADeployAndWidenedAfterIt(t *testing.T) {
	const (
		deploy  = "run services update api --image=new --region=europe-west1"
		private = `{"etag":"ACAB"}`
		public  = `{"etag":"ACAB","bindings":[{"role":"roles/run.invoker","members":["allUsers"]}]}`
	)
	for _, c := range []struct {
		keys, policy string
		want         []string
	}{
		{"new, ingress: internal, allow-unauthenticated: false", public, []string{"--ingress", "remove-iam", deploy}},
		{"new, ingress: all, allow-unauthenticated: true", private, []string{deploy, "--ingress", "add-iam"}},
		{"new, ingress: internal, allow-unauthenticated: true", private, []string{"--ingress", deploy, "add-iam"}},
		{"old, ingress: internal, lifecycle: keep", private, []string{"services replace", "--ingress"}},
		{"old, ingress: all", private, []string{"update api --ingress=all --region"}},
	} {
		replies := kindtest.Replies{"run services get-iam-policy": c.policy, "run services list": `[{
			"metadata":{"name":"api","labels":{"cloud.googleapis.com/location":"europe-west1","salmon-stack":"shop"},
				"annotations":{"run.googleapis.com/ingress":"internal-and-cloud-load-balancing"}},
			"spec":{"template":{"spec":{"containers":[{"image":"old"}]}}},
			"status":{"conditions":[{"type":"Ready","status":"True"}]}}]`}
		plan := replies.Plan(t, "  - {kind: run-service, name: api, image: "+c.keys+"}", engine.Snapshot{})
		lines := kindtest.CommandLines(plan.Steps)
		require.Len(t, lines, len(c.want), c.keys)
		for i, part := range c.want {
			assert.Contains(t, lines[i], part, c.keys)
			if plan.Steps[i].Action == "update" {
				assert.Regexp(t, "--image=.* --ingress=", strings.Join(plan.Steps[i].Formerly.Flags, " "))
			}
		}
	}
}

func TestACreateLeavesWhatAnotherStackHasJustMade(t *testing.T) {
	const recipe = "  - {kind: run-service, name: api, image: app}\n  - {kind: run-job, name: api, image: app}"
	w := kindtest.NewWorld(t)
	late := w.Check(strings.Replace(kindtest.Top, "shop", "other", 1) + recipe)
	w.Up(recipe).Clean()
	for id, r := range late.Results {
		step := r.Plan.Steps[0]
		err := w.Engine.Backends["gcloud"].Run(t.Context(), engine.Batch{Step: step, Names: []string{step.Name}})
		assert.ErrorContains(t, err, "already exists", id)
	}
	for _, path := range w.Resources() {
		assert.NotContains(t, w.MustGet(path).Raw, `"other"`)
	}
}

func TestProtectingAServiceWithASidecarKeepsItsTemplate(t *testing.T) {
	w := kindtest.NewWorld(t)
	w.MustDo("POST",
		"https://europe-west1-run.googleapis.com/apis/serving.knative.dev/v1/namespaces/demo-project/services",
		`{"metadata":{"name":"api","labels":{"salmon-stack":"shop"}},"spec":{"template":{"spec":{"containers":[
		{"name":"proxy","image":"proxy","args":["🐟 \u2028","007","a: b #c"],
			"env":[{"name":"A","value":"hunter2\r\n🐟"}]},
		{"name":"app","image":"app:latest","ports":[{"containerPort":80}],
			"env":[{"name":"B","value":"yes"},{"name":"C"}]}
		]}}}}`)
	before := w.MustGet(stored)
	o := w.Up("  - {kind: run-service, name: api, image: 'app:latest', lifecycle: protect}")
	after := w.MustGet(stored)
	assert.Equal(t, "true", after.Get("metadata.labels.salmon-keep").Str)
	const same = "[spec,status.latestCreatedRevisionName]"
	assert.JSONEq(t, before.Get(same).Raw, after.Get(same).Raw)
	require.Equal(t, []string{"relabel -"}, o.Actions())
	assert.Equal(t, []string{"A", "B"}, o.Calls[0].Batch.Step.InputKeys)
}

func TestEveryContainerAndVolumeUsesItsSecrets(t *testing.T) {
	replies := kindtest.Replies{
		"secrets list": `[{"name":"projects/123/secrets/token","labels":{"salmon-stack":"shop"}}]`,
	}.OrEmpty()
	for _, spec := range []string{
		`"containers":[{"image":"a"},{"image":"b","env":[{"name":"K","valueFrom":{"secretKeyRef":{"name":"token"}}}]}]`,
		`"containers":[{"image":"a"}],"volumes":[{"name":"v","secret":{"secretName":"alias"}}]`,
	} {
		replies["run services list"] = `[{"metadata":{"name":"foreign","namespace":"123",
			"labels":{"cloud.googleapis.com/location":"us-east1"}},"spec":{"template":{"spec":{` + spec + `},
			"metadata":{"annotations":{"run.googleapis.com/secrets":"alias:projects/123/secrets/token"}}}}}]`
		plan := replies.Plan(t, "  - {kind: secret, name: token, may: delete-data}", engine.Snapshot{Goal: engine.Down})
		kindtest.RequirePlan(t, plan, engine.Refused, "in-use", "", "foreign")
	}
}
