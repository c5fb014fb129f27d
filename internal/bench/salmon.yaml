# The same stack as stack.tf.
stack: bench
project: bench-project
zone: europe-west1-b

vars:
  instances: 1
  rules: 1

nodes:
  - kind: network
    name: bench

  - kind: subnet
    name: bench
    network: bench
    range: 10.0.0.0/16

  - kind: firewall-rule
    name: bench-rule-${{ index }}
    count: ${{ vars.rules }}
    network: bench
    allow: [tcp:443]
    source-ranges: [10.0.0.0/8]
    target-tags: [web]

  - kind: instance
    name: bench-vm-${{ index }}
    count: ${{ vars.instances }}
    machine-type: e2-small
    image-family: debian-12
    image-project: debian-cloud
    boot-disk-size: 10
    boot-disk-type: pd-balanced
    subnet: bench
    address: none
    tags: [web, bench]
    labels: {env: bench, team: web}
    metadata: {enable-oslogin: "TRUE", startup-script: echo hello}
    service-account: default
    scopes: [logging-write, storage-ro]
