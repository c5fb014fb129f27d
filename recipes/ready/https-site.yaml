# A group of web servers behind a global HTTPS load balancer, with a certificate and DNS.
stack: site # marks what this recipe owns
exact: true # a line that you delete takes effect
project: demo-project
zone: europe-west1-b

vars:
  # The certificate turns ACTIVE once your registrar has the zone's name servers: see salmon output.
  domain: example.com
  size: e2-small # a new size rolls the group: salmon up --var size=e2-medium --may roll-nodes
  servers: 2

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
    range: 10.0.0.0/24

  # The probes and the load balancer's own requests come from these ranges.
  - kind: firewall-rule
    name: ${{ stack }}-probes
    network: ${{ stack }}
    allow: [tcp:80]
    source-ranges: [35.191.0.0/16, 130.211.0.0/22]
    target-tags: [web]

  - kind: instance-template
    name: ${{ stack }}
    machine-type: ${{ vars.size }}
    image-family: debian-12
    image-project: debian-cloud
    subnet: ${{ stack }}
    tags: [web]
    metadata:
      startup-script: apt-get update && apt-get install -y nginx

  - kind: managed-instance-group
    name: ${{ stack }}
    template: ${{ stack }}
    size: ${{ vars.servers }}
    named-ports: [http:80]

  - kind: health-check
    name: ${{ stack }}
    protocol: http
    port: 80

  - kind: backend-service
    name: ${{ stack }}
    load-balancing-scheme: EXTERNAL_MANAGED
    protocol: HTTP
    port-name: http
    health-checks: ["${{ stack }}"]
    backends:
      - instance-group: ${{ stack }}
    needs: ["firewall-rule/${{ stack }}-probes"]

  - kind: url-map
    name: ${{ stack }}
    default-service: ${{ stack }}

  - kind: ssl-certificate
    name: ${{ stack }}
    domains: ["www.${{ vars.domain }}"]

  - kind: target-https-proxy
    name: ${{ stack }}
    url-map: ${{ stack }}
    ssl-certificates: ["${{ stack }}"]

  - kind: address
    name: ${{ stack }}
    global: true

  - kind: forwarding-rule
    name: ${{ stack }}
    global: true
    load-balancing-scheme: EXTERNAL_MANAGED
    target-https-proxy: ${{ stack }}
    address: ${{ stack }}
    ports: 443

  # Plain HTTP, at the same IP, only redirects.
  - kind: url-map
    name: ${{ stack }}-redirect
    default-url-redirect: {httpsRedirect: true}

  - kind: target-http-proxy
    name: ${{ stack }}-redirect
    url-map: ${{ stack }}-redirect

  - kind: forwarding-rule
    name: ${{ stack }}-redirect
    global: true
    load-balancing-scheme: EXTERNAL_MANAGED
    target-http-proxy: ${{ stack }}-redirect
    address: ${{ stack }}
    ports: 80

  - kind: dns-zone
    name: ${{ stack }}
    dns-name: ${{ vars.domain }}

  - kind: dns-record
    name: www.${{ vars.domain }}
    dns-zone: ${{ stack }}
    type: A
    ttl: 300
    rrdatas: ["${{ address/${{ stack }}.ip }}"]
