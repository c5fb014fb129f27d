kind: run-service
doc: 'A Cloud Run service: a container that answers HTTP requests.'
title: Cloud Run
example: |
  - kind: run-service
    name: api
    image: us-docker.pkg.dev/cloudrun/container/hello
    env-vars: {MODE: live}
    max-instances: 10
notes:
  - >-
    A change deploys a revision, unless it is only of ingress or allow-unauthenticated. Access is narrowed before a
    deploy, and widened after it.
  - One with several containers, or whose traffic is pinned to a revision, is refused.
  - It is also refused if service-level scaling overrides min-instances or max-instances, which apply to its revision.
  - Its first revision is named NAME-00001-new. To edit its exported YAML by hand, take that name out.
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
roles: [roles/run.admin, roles/iam.serviceAccountUser, roles/artifactregistry.reader]
go: true

api: run.googleapis.com
command: run services
path: projects/{project}/locations/{region}/services/{name}
name: {longest: 49}
terraform: [google_cloud_run_service, google_cloud_run_v2_service]

owner: label
delete: {data: false}
iam: conditional

keys:
  port:
    doc: The port on which the container listens.
    path: spec.template.spec.containers.0.ports.0.containerPort
    type: int
    range: [1, 65535]
    change: live
    default: 8080
  concurrency:
    doc: How many requests one instance takes at once.
    path: spec.template.spec.containerConcurrency
    type: int
    range: [1, 1000]
    change: live
    default: 80
    go: true
  timeout:
    doc: How long a request may take.
    path: spec.template.spec.timeoutSeconds
    type: duration
    range: [1s, 1h]
    change: live
    default: 5m
  min-instances:
    doc: How many instances are kept running.
    path: spec.template.metadata.annotations.autoscaling\.knative\.dev\/minScale
    type: int
    range: [0, 10000]
    change: live
    default: 0
  max-instances:
    doc: The maximum number of instances.
    path: spec.template.metadata.annotations.autoscaling\.knative\.dev\/maxScale
    type: int
    range: [1, 10000]
    change: live
    usual: 100
    reset-to: 100
  cpu-throttling:
    doc: An instance has its CPU only while it serves a request.
    path: spec.template.metadata.annotations.run\.googleapis\.com\/cpu-throttling
    type: bool
    change: live
    default: true
  ingress:
    doc: From where requests may come.
    path: metadata.annotations.run\.googleapis\.com\/ingress
    enum: [all, internal, internal-and-cloud-load-balancing]
    change: live
    default: all
    extra-args: false
  allow-unauthenticated:
    doc: 'Anyone may call it: allUsers has roles/run.invoker on it, or its invoker check is off.'
    type: bool
    change: live
    reset: elsewhere
    go: true
no-keys:
  no-traffic: 'the declared revision would not serve: remove it'
  revision-suffix: 'every deploy would need a new suffix: remove it'
  source: 'salmon builds nothing: build the image first, and declare image'
  container: 'salmon manages one container: remove it'
  set-env-vars: declare env-vars instead
  env-vars-file: declare env-vars instead
  set-secrets: declare secrets instead
  add-cloudsql-instances: declare cloudsql-instances instead
  update-labels: declare labels instead
outputs:
  url: {doc: 'Its URL, including https://.', path: status.url}
unmanaged:
  - spec.template.metadata.annotations.run\.googleapis\.com\/vpc-access-connector
  - spec.template.metadata.annotations.run\.googleapis\.com\/encryption-key
  - spec.template.spec.volumes.#.csi
  - spec.template.spec.nodeSelector
  - metadata.annotations.run\.googleapis\.com\/minScale
  - metadata.annotations.run\.googleapis\.com\/manualInstanceCount
