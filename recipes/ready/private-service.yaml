# A VM with no external address: NAT, its own account, a data disk and a Private Service Connect endpoint.
stack: private-service # marks what this recipe owns
exact: true # a line that you delete takes effect
project: demo-project
zone: europe-west1-b

vars:
  size: e2-small
  # The service to reach, such as a database. Its owner gives you this path.
  attachment: projects/producer-project/regions/${{ region }}/serviceAttachments/database

nodes:
  # Nodes of these APIs wait for them. salmon down leaves them on.
  - kind: service
    name: ${{ item }}.googleapis.com
    for-each: [cloudresourcemanager, compute, iam]

  - kind: network
    name: ${{ stack }}

  - kind: subnet
    name: ${{ stack }}
    network: ${{ stack }}
    range: 10.0.0.0/24
    enable-private-ip-google-access: true

  # The way out.
  - kind: router
    name: ${{ stack }}
    network: ${{ stack }}

  - kind: nat
    name: ${{ stack }}
    router: ${{ stack }}

  # The way to the service.
  - kind: address
    name: ${{ stack }}-endpoint
    subnet: ${{ stack }}

  - kind: forwarding-rule
    name: ${{ stack }}-endpoint
    network: ${{ stack }}
    address: ${{ stack }}-endpoint
    target-service-attachment: ${{ vars.attachment }}

  - kind: service-account
    name: ${{ stack }}-vm

  - kind: iam-binding
    role: roles/logging.logWriter
    member: serviceAccount:${{ service-account/${{ stack }}-vm.email }}

  - kind: disk
    name: ${{ stack }}-data
    size: 50GB

  - kind: instance
    name: ${{ stack }}
    machine-type: ${{ vars.size }}
    image-family: debian-12
    image-project: debian-cloud
    subnet: ${{ stack }}
    address: none
    service-account: ${{ stack }}-vm
    scopes: [cloud-platform] # its roles decide what it may do
    disks: ["${{ stack }}-data"]
    metadata:
      service-ip: ${{ forwarding-rule/${{ stack }}-endpoint.ip }}
    needs: [nat/*, iam-binding/*] # so that both work when it boots
