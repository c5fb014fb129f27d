# A Cloud Run service with a PostgreSQL database, a bucket, a secret and a queue.
#
#   export SALMON_VAR_TOKEN=...          the secret's value; down does without it
#   salmon up
#   salmon output run-service/STACK.url
#   salmon down --may delete-data        the database goes only with that
#
# The service takes only calls with a Google identity. Add allow-unauthenticated: true to open it.
stack: app # marks what this recipe owns
exact: true # a line that you delete takes effect
project: demo-project
region: europe-west1

vars:
  token:
  image: us-docker.pkg.dev/cloudrun/container/hello

nodes:
  - kind: service
    name: ${{ item }}.googleapis.com
    for-each: [artifactregistry, cloudresourcemanager, iam, pubsub, run, secretmanager, sqladmin, storage]

  - kind: service-account
    name: ${{ stack }}-runner

  - kind: bucket
    name: ${{ project }}-${{ stack }}-uploads
    uniform-bucket-level-access: true
    versioning: true

  - kind: iam-binding
    bucket: ${{ project }}-${{ stack }}-uploads
    role: roles/storage.objectUser
    member: serviceAccount:${{ stack }}-runner

  - kind: secret
    name: ${{ stack }}-token
    value: ${{ vars.token }}

  - kind: iam-binding
    secret: ${{ stack }}-token
    role: roles/secretmanager.secretAccessor
    member: serviceAccount:${{ stack }}-runner

  # Push your own image here, and give it as --var image=...
  - kind: artifact-repository
    name: ${{ stack }}-images
    repository-format: docker

  - kind: sql-instance
    name: ${{ stack }}-db
    database-version: POSTGRES_16
    edition: enterprise
    tier: db-f1-micro

  - kind: sql-database
    name: ${{ stack }}
    instance: ${{ stack }}-db

  - kind: iam-binding
    role: roles/cloudsql.client
    member: serviceAccount:${{ stack }}-runner

  # It waits for the bindings that let it read the secret and reach the database.
  - kind: run-service
    name: ${{ stack }}
    image: ${{ vars.image }}
    service-account: ${{ stack }}-runner
    env-vars:
      BUCKET: ${{ project }}-${{ stack }}-uploads
    secrets:
      TOKEN: ${{ stack }}-token:latest
    cloudsql-instances: ["${{ stack }}-db"]

  - kind: pubsub-topic
    name: ${{ stack }}-events

  # Pushes come as the service's own account, which may therefore call it.
  - kind: iam-binding
    run-service: ${{ stack }}
    role: roles/run.invoker
    member: serviceAccount:${{ stack }}-runner

  - kind: pubsub-subscription
    name: ${{ stack }}-events
    topic: ${{ stack }}-events
    push-endpoint: ${{ run-service/${{ stack }}.url }}/events
    push-auth-service-account: ${{ stack }}-runner
