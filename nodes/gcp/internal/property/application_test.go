package property

import (
	"testing"

	"salmon/nodes/gcp/internal/kindtest"
)

// A conformance case keeps to one API. This recipe has the ties between APIs, and needs nothing set up.
func TestCaptureApplication(t *testing.T) {
	kindtest.Conformance{Recipe: `
  - {kind: service-account, name: runner, display-name: <One|Two>}
  - {kind: iam-binding, role: roles/cloudsql.client, member: runner}
  - {kind: secret, name: token, value: <one|two>, <locations: [europe-west1]!replication-policy: automatic>}
  - {kind: iam-binding, secret: token, role: roles/secretmanager.secretAccessor, member: runner}
  - {kind: sql-instance, name: db, database-version: POSTGRES_16, edition: enterprise, tier: db-f1-micro,
     storage-type: <ssd!hdd>, storage-auto-increase: <false|true>}
  - {kind: sql-database, name: shop, instance: db}
  - {kind: sql-user, name: app, instance: db, password: hunter2}
  - {kind: run-service, name: api, image: example.com/app:<one|two>, service-account: runner,
     secrets: {TOKEN: "token:latest"}, cloudsql-instances: [db]}
  - {kind: iam-binding, run-service: api, role: roles/run.invoker, member: allUsers}
  - {kind: pubsub-topic, name: events, message-retention-duration: <1d|2d>,
     extra-args: --message-storage-policy-allowed-regions=europe-west1}
  - {kind: pubsub-subscription, name: events, topic: events, enable-message-ordering: <true!false>,
     push-endpoint: "${{ run-service/api.url }}/events", push-auth-service-account: runner}
  - {kind: scheduler-job, name: nightly, schedule: 0 <3|4> * * *, topic: events, message-body: go}
  - {kind: service-account, name: worker}
  - {kind: custom-role, name: starter, permissions: [compute.instances.start]}
  - {kind: iam-binding, role: starter, member: worker}
  - {kind: disk, name: data, size: 10, type: <pd-ssd!pd-standard>}
  - {kind: instance, name: worker, machine-type: <e2-small|e2-medium>, service-account: worker, disks: [data],
     can-ip-forward: <true!false>}
`}.Record(t)
}
