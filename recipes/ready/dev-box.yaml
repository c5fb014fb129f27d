# One VM to work on, which stops after 8 hours, keeps its data disk and takes SSH only through IAP.
#
#   gcloud compute ssh STACK --tunnel-through-iap --project PROJECT --zone ZONE
#   salmon up --renew                     start it for 8 more hours
#   salmon up --var size=e2-standard-8    resize it
stack: dev-box # marks what this recipe owns
exact: true # a line that you delete takes effect
project: demo-project
zone: europe-west1-b

vars:
  size: e2-standard-2

nodes:
  # Nodes of this API wait for it. salmon down leaves it on.
  - kind: service
    name: compute.googleapis.com

  - kind: network
    name: ${{ stack }}

  - kind: subnet
    name: ${{ stack }}
    network: ${{ stack }}
    range: 10.0.0.0/24

  # The only way in. The VM's external IP is for its way out.
  - kind: firewall-rule
    name: ${{ stack }}-iap-ssh
    network: ${{ stack }}
    allow: [tcp:22]
    source-ranges: [35.235.240.0/20] # Identity-Aware Proxy

  # Format and mount it once: it is /dev/disk/by-id/google-STACK-data.
  - kind: disk
    name: ${{ stack }}-data
    size: 100GB
    lifecycle: keep # salmon down leaves it

  - kind: instance
    name: ${{ stack }}
    machine-type: ${{ vars.size }}
    image-family: debian-12
    image-project: debian-cloud
    subnet: ${{ stack }}
    disks: ["${{ stack }}-data"]
    max-run-duration: 8h
    may: [stop-to-resize]
