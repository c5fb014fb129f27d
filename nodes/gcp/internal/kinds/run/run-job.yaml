kind: run-job
doc: 'A Cloud Run job: a container that runs to its end. salmon never executes it.'
example: |
  - kind: run-job
    name: migrate
    image: us-docker.pkg.dev/cloudrun/container/job
    args: [migrate, --all]
notes:
  - It waits for the recipe's bindings that let its account read its secrets or reach Cloud SQL.
  - >-
    After a failed deploy it is reported as differing, with Cloud Run's message. Each up tries once more, and serve
    retries with backoff.
  - >-
    It is refused if one of its cloudsql-instances does not exist, or is not in the region that its name says, or if a
    version under its secrets is disabled or gone.
  - >-
    A tag that now points to another image is not drift, but the next deploy uses that image. Declare a digest to choose
    each build.
  - Adopting, protecting or releasing it does not deploy.
roles: [roles/run.developer, roles/iam.serviceAccountUser, roles/artifactregistry.reader]
go: true

api: run.googleapis.com
command: run jobs
path: projects/{project}/locations/{region}/runJobs/{name}
terraform: [google_cloud_run_v2_job]

owner: label
delete: {loses: the record of its executions, data: false}
iam: plain

keys:
  tasks:
    doc: How many tasks an execution has.
    path: spec.template.spec.taskCount
    type: int
    range: [1, 10000]
    change: live
    default: 1
  parallelism:
    doc: How many of them run at once; 0 for no limit.
    path: spec.template.spec.parallelism
    type: int
    range: [0, 10000]
    change: live
    default: 0
  max-retries:
    doc: How many times a failed task is retried.
    path: spec.template.spec.template.spec.maxRetries
    type: int
    range: [0, 10]
    change: live
    default: 0
    create-default: 3
  task-timeout:
    doc: How long one attempt may take.
    path: spec.template.spec.template.spec.timeoutSeconds
    type: duration
    range: [1s, 7d]
    change: live
    default: 10m
no-keys:
  execute-now: 'salmon runs no job: use a command node'
  wait: 'salmon runs no job: use a command node'
  source: 'salmon builds nothing: build the image first, and declare image'
  container: 'salmon manages one container: remove it'
  set-env-vars: declare env-vars instead
  env-vars-file: declare env-vars instead
  set-secrets: declare secrets instead
  add-cloudsql-instances: declare cloudsql-instances instead
  update-labels: declare labels instead
unmanaged:
  - spec.template.metadata.annotations.run\.googleapis\.com\/vpc-access-connector
  - spec.template.metadata.annotations.run\.googleapis\.com\/encryption-key
  - spec.template.spec.template.spec.volumes.#.csi
reads: [status]
