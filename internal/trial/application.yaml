nodes:
  - kind: service
    name: ${{ item }}.googleapis.com
    for-each: [artifactregistry, cloudresourcemanager, cloudscheduler, iam, pubsub, run, secretmanager, storage]
  - {kind: service-account, name: "${{ stack }}", display-name: A trial of salmon}
  - {kind: bucket, name: "${{ stack }}", uniform-bucket-level-access: true, labels: {purpose: trial}}
  - {kind: iam-binding, bucket: "${{ stack }}", role: roles/storage.objectViewer, member: "${{ stack }}"}
  - {kind: secret, name: "${{ stack }}", value: nothing to hide}
  - {kind: iam-binding, secret: "${{ stack }}", role: roles/secretmanager.secretAccessor, member: "${{ stack }}"}
  - {kind: artifact-repository, name: "${{ stack }}", repository-format: docker}
  - kind: run-service
    name: ${{ stack }}
    image: us-docker.pkg.dev/cloudrun/container/hello
    service-account: ${{ stack }}
    max-instances: 1
    env-vars: {NOTE: "one, two"}
    secrets: {TOKEN: "${{ stack }}:latest"}
  - {kind: iam-binding, run-service: "${{ stack }}", role: roles/run.invoker, member: "${{ stack }}"}
  - {kind: run-job, name: "${{ stack }}", image: us-docker.pkg.dev/cloudrun/container/job, service-account: "${{ stack }}"}
  - {kind: pubsub-topic, name: "${{ stack }}"}
  - kind: pubsub-subscription
    name: ${{ stack }}
    topic: ${{ stack }}
    push-endpoint: ${{ run-service/${{ stack }}.url }}/events
    push-auth-service-account: ${{ stack }}
  - kind: scheduler-job
    name: ${{ stack }}
    schedule: 0 3 1 1 *
    uri: ${{ run-service/${{ stack }}.url }}/yearly
    oidc-service-account-email: ${{ stack }}
    paused: true
