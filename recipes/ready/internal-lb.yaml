# A regional group behind an internal load balancer, with a private DNS name.
stack: internal-lb # marks what this recipe owns
exact: true # a line that you delete takes effect
project: demo-project
zone: europe-west1-b

vars:
  size: e2-small # a new size rolls the group: salmon up --var size=e2-medium --may roll-nodes
  servers: 3
  port: 8080
  range: 10.0.0.0/24

nodes:
  # Nodes of these APIs wait for them. salmon down leaves them on.
  - kind: service
    name: ${{ item }}.googleapis.com
    for-each: [compute, dns]

  - kind: network
    name: ${{ stack }}

  - kind: subnet
    name: ${{ stack }}
    network: ${{ stack }}
    range: ${{ vars.range }}

  # Clients keep their own IPs on the way, and probes come from Google's two ranges.
  - kind: firewall-rule
    name: ${{ stack }}
    network: ${{ stack }}
    allow: ["tcp:${{ vars.port }}"]
    source-ranges: ["${{ vars.range }}", 35.191.0.0/16, 130.211.0.0/22]
    target-tags: [backend]

  - kind: instance-template
    name: ${{ stack }}
    machine-type: ${{ vars.size }}
    image-family: debian-12
    image-project: debian-cloud
    subnet: ${{ stack }}
    address: none
    tags: [backend]
    metadata:
      startup-script: systemd-run python3 -m http.server --directory /srv ${{ vars.port }}

  - kind: managed-instance-group
    name: ${{ stack }}
    region: ${{ region }}
    template: ${{ stack }}
    size: ${{ vars.servers }}

  - kind: health-check
    name: ${{ stack }}
    region: ${{ region }}
    protocol: tcp
    port: ${{ vars.port }}

  - kind: backend-service
    name: ${{ stack }}
    region: ${{ region }}
    load-balancing-scheme: INTERNAL
    protocol: TCP
    health-checks: ["${{ stack }}"]
    backends:
      - instance-group: ${{ stack }}
    needs: ["firewall-rule/${{ stack }}"]

  - kind: address
    name: ${{ stack }}
    subnet: ${{ stack }}

  - kind: forwarding-rule
    name: ${{ stack }}
    load-balancing-scheme: INTERNAL
    backend-service: ${{ stack }}
    subnet: ${{ stack }}
    address: ${{ stack }}
    ports: ${{ vars.port }}

  - kind: dns-zone
    name: ${{ stack }}
    dns-name: ${{ stack }}.internal
    visibility: private
    networks: ["${{ stack }}"]

  - kind: dns-record
    name: api.${{ stack }}.internal
    dns-zone: ${{ stack }}
    type: A
    rrdatas: ["${{ address/${{ stack }}.ip }}"]
