kind: nat
doc: A way out to the internet for machines with no external address. It has its router's location.
page: networks
example: |
  - kind: nat
    name: shop
    router: shop
notes:
  - >-
    It belongs to the stack that owns its router. It is created with automatic IPs, for all subnets, unless declared
    otherwise.
roles: [roles/compute.networkAdmin]
go: true

api: compute.googleapis.com
command: compute routers nats
# gcloud writes the router's whole list of NATs.
lock: the router {parent}
path: '{router}/nats/{name}'
terraform: [google_compute_router_nat]

owner: parent
prune: if-named
delete: {data: false}

keys:
  router:
    doc: The router that it lives in.
    ref: router
    change: fixed
    required: true
  nat-external-ip-pool:
    doc: The addresses that traffic leaves from; [] for automatic ones.
    path: natIps
    ref: address
    list: set
    change: live
    reset-to: []
    go: true
  subnets:
    doc: The subnets that it serves, with all their ranges; [] for every subnet in its region.
    path: subnetworks.#.name
    ref: subnet
    list: set
    change: live
    reset-to: []
    go: true
  min-ports-per-vm:
    doc: The minimum number of ports for each machine.
    path: minPortsPerVm
    type: int
    range: [2, 57344]
    change: live
    reset-to: []
    clear: --clear-min-ports-per-vm
  max-ports-per-vm:
    doc: The maximum number of ports for each machine, with dynamic allocation.
    path: maxPortsPerVm
    type: int
    range: [64, 65536]
    change: live
    reset-to: []
    needs: enable-dynamic-port-allocation
    clear: --clear-max-ports-per-vm
  enable-dynamic-port-allocation:
    doc: Gives busy machines more ports. Turning it off drops connections.
    path: enableDynamicPortAllocation
    type: bool
    change: live
    default: false
  enable-endpoint-independent-mapping:
    doc: Gives a machine's port the same external port for every destination.
    path: enableEndpointIndependentMapping
    type: bool
    change: live
    default: false
  enable-logging:
    doc: Logs translations and errors.
    path: logConfig.enable
    type: bool
    change: live
    default: false
  log-filter:
    doc: Which of those are logged.
    path: logConfig.filter
    enum: [ALL, ERRORS_ONLY, TRANSLATIONS_ONLY]
    change: live
    default: ALL
    needs: enable-logging
rules:
  - {exclusive: [enable-dynamic-port-allocation, enable-endpoint-independent-mapping]}
no-keys:
  nat-primary-subnet-ip-ranges: 'a nat serves whole subnets, with their secondary ranges: remove it'
unmanaged:
  - rules
  - drainNatIps
  - type=PUBLIC
  - udpIdleTimeoutSec=30
  - icmpIdleTimeoutSec=30
  - tcpEstablishedIdleTimeoutSec=1200
  - tcpTransitoryIdleTimeoutSec=30
  - tcpTimeWaitTimeoutSec=120
  - autoNetworkTier=PREMIUM
reads: [sourceSubnetworkIpRangesToNat]
