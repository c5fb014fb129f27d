# Web servers in a group, on a network of their own, each with a reserved address.
stack: web # marks what this recipe owns
exact: true # a line that you delete takes effect
project: demo-project
zone: europe-west1-b

vars:
  size: e2-small # a resize needs permission: salmon up --var size=e2-medium --may stop-to-resize
  servers: 2

nodes:
  # Nodes of this API wait for it. salmon down leaves it on.
  - kind: service
    name: compute.googleapis.com

  - kind: network
    name: ${{ stack }}

  - kind: subnet
    name: ${{ stack }}
    network: ${{ stack }} # names a node above, so that comes first
    range: 10.0.0.0/24

  - kind: firewall-rule
    name: ${{ stack }}-http
    network: ${{ stack }}
    allow: [tcp:80]
    source-ranges: [0.0.0.0/0]
    target-tags: [web]

  # Each server keeps its IP through a stop.
  - kind: address
    name: ${{ stack }}-${{ index }}
    count: ${{ vars.servers }}

  - kind: instance
    name: ${{ stack }}-${{ index }}
    count: ${{ vars.servers }}
    machine-type: ${{ vars.size }}
    image-family: debian-12
    image-project: debian-cloud
    subnet: ${{ stack }}
    address: ${{ stack }}-${{ index }}
    tags: [web]
    metadata:
      startup-script: apt-get update && apt-get install -y nginx

  - kind: instance-group
    name: ${{ stack }}
    named-ports: [http:80]

  - kind: instance-group-member
    count: ${{ vars.servers }}
    group: ${{ stack }}
    instance: ${{ stack }}-${{ index }}
