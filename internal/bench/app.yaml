# An application, as app.tf declares it too.
stack: app
project: bench-project
region: europe-west1
nodes:
  - {kind: service-account, name: app-runner}
  - {kind: bucket, name: bench-project-uploads, location: europe-west1, versioning: true}
  - {kind: iam-binding, bucket: bench-project-uploads, role: roles/storage.objectUser, member: "serviceAccount:app-runner"}
  - {kind: secret, name: token, value: not-a-secret}
  - {kind: iam-binding, secret: token, role: roles/secretmanager.secretAccessor, member: "serviceAccount:app-runner"}
  - {kind: artifact-repository, name: images, location: europe-west1, repository-format: docker}
  - {kind: sql-instance, name: db, database-version: POSTGRES_16, edition: enterprise, tier: db-f1-micro}
  - {kind: sql-database, name: app, instance: db}
  - kind: run-service
    name: api
    image: us-docker.pkg.dev/cloudrun/container/hello
    service-account: app-runner
    env-vars: {BUCKET: bench-project-uploads}
    secrets: {TOKEN: "token:latest"}
    cloudsql-instances: [db]
  - {kind: pubsub-topic, name: events}
  - {kind: pubsub-subscription, name: events, topic: events, push-endpoint: "${{ run-service/api.url }}/events"}
