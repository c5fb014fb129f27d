package gcp_test

import (
	"strings"
	"testing"

	"salmon/engine"
	"salmon/internal/sandbox"
	"salmon/nodes/gcp/internal/kindtest"
)

// Each API words its errors in its own way, and so does each group of gcloud's commands.
func TestErrorsOfTheApplicationAPIs(t *testing.T) {
	const recipe = `
  - {kind: bucket, name: data}
  - {kind: secret, name: token}
  - {kind: artifact-repository, name: images, repository-format: docker}
  - {kind: pubsub-topic, name: events}
  - {kind: scheduler-job, name: tick, schedule: 0 3 * * *, uri: "https://example.com"}
  - {kind: run-service, name: api, image: app}
  - {kind: sql-instance, name: db, database-version: POSTGRES_16, tier: db-f1-micro}
  - {kind: kms-keyring, name: ring}
  - {kind: workload-identity-pool, name: pool}
`
	w := kindtest.NewWorld(t)
	allHave := func(reason engine.Reason) {
		checked := w.Check(recipe)
		for id := range checked.Results {
			checked.Is(id, engine.Unknown, reason)
		}
	}
	w.MustAddFault(sandbox.Fault{Match: ".", Status: 403})
	allHave("permission-denied")
	w.ClearFaults()
	for k := range strings.FieldsSeq(
		"storage secretmanager artifactregistry pubsub cloudscheduler run sqladmin cloudkms iam") {
		w.DisableServices("demo-project", k+".googleapis.com")
	}
	allHave("api-disabled")
}
