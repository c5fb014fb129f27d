kind: network
doc: A VPC network.
page: networks
title: Networks
example: |
  - kind: network
    name: shop
roles: [roles/compute.networkAdmin]
go: true

api: compute.googleapis.com
command: compute networks
merges: [delete]
path: projects/{project}/global/networks/{name}
terraform: [google_compute_network]

owner: description
delete: {guarded: true, data: false}

keys:
  subnet-mode:
    doc: >-
      Whether GCP makes a subnet in every region. The only possible change is from auto to custom. It is permanent, and
      the subnets stay: declare or delete them before a down.
    path: autoCreateSubnetworks
    enum: [custom, auto, legacy]
    change: live
    create-default: custom
    group: mode
    go: true
  mtu:
    doc: The largest packet, in bytes. The network is never replaced for this alone.
    path: mtu
    type: int
    range: [1300, 8896]
    change: fixed
    default: 1460
    go: true
  bgp-routing-mode:
    doc: How far routes learned by BGP reach.
    path: routingConfig.routingMode
    enum: [regional, global]
    change: live
    default: regional
  description: {stock: true, change: create}
no-keys:
  range: 'it makes a legacy network, which GCP no longer allows: declare a subnet'
unmanaged:
  - enableUlaInternalIpv6
  - networkFirewallPolicyEnforcementOrder=AFTER_CLASSIC_FIREWALL
  - routingConfig.bgpBestPathSelectionMode=LEGACY
  - networkProfile
reads: [peerings, subnetworks]
