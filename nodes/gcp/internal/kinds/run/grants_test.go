package run_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kindtest"
)

func TestAServiceWhoseKeysTakeOutputsWaitsForItsBindings(t *testing.T) {
	const binding = "iam-binding/secret/token/roles/secretmanager.secretAccessor/" +
		"serviceAccount:runner@demo-project.iam.gserviceaccount.com"
	for _, keys := range []string{
		`service-account: runner, secrets: {KEY: "token:${{ secret/token.version }}"}`,
		`service-account: "${{ service-account/runner.email }}", secrets: {KEY: token}`,
	} {
		all := kindtest.Load(t, `
  - {kind: service-account, name: runner}
  - {kind: secret, name: token, value: hunter2}
  - {kind: secret, name: address, value: "${{ run-service/api.url }}"}
  - {kind: iam-binding, secret: token, role: secretmanager.secretAccessor, member: runner}
  - {kind: iam-binding, secret: address, role: secretmanager.secretAccessor, member: runner}
  - {kind: run-service, name: api, image: app, `+keys+`}
`).Graph.Nodes()
		service := all[slices.IndexFunc(all, func(n engine.Node) bool { return n.Meta().ID == "run-service/api" })]
		assert.Contains(t, service.Meta().Needs, engine.ID(binding), keys)
	}
}

func TestASecretMayNameTheServicesOwnProjectByNumber(t *testing.T) {
	replies := kindtest.Replies{"run services list": `[{"metadata":{"name":"api","namespace":"123",
		"labels":{"cloud.googleapis.com/location":"europe-west1","salmon-stack":"shop"}},
		"spec":{"template":{
			"metadata":{"annotations":{"run.googleapis.com/secrets":"alias:projects/123/secrets/token"}},
			"spec":{"containers":[{"image":"app",
				"env":[{"name":"KEY","valueFrom":{"secretKeyRef":{"name":"alias","key":"1"}}}]}]}}},
		"status":{"conditions":[{"type":"Ready","status":"True"}]}}]`}
	for _, secret := range []string{"token:1", "projects/123/secrets/token:1"} {
		plan := replies.Plan(t, "  - {kind: run-service, name: api, image: app, secrets: {KEY: '"+secret+"'}}",
			engine.Snapshot{})
		kindtest.RequirePlan(t, plan, engine.OK, "", "", "")
	}
}
