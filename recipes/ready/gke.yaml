# A private GKE cluster on a subnet of its own, with an autoscaled pool and a Spot GPU pool.
stack: gke # marks what this recipe owns
exact: true # a line that you delete takes effect
project: demo-project
region: europe-west1

vars:
  location: ${{ region }} # for a zonal cluster: salmon up --var location=europe-west1-b
  gpu-zones: ["${{ region }}-b"] # not every zone has T4s
  admins: [0.0.0.0/0] # who may reach the control plane: narrow it to your own ranges

nodes:
  - kind: service
    name: ${{ item }}.googleapis.com
    for-each: [compute, container]

  - kind: network
    name: ${{ stack }}

  - kind: subnet
    name: ${{ stack }}
    network: ${{ stack }}
    range: 10.0.0.0/22
    secondary-ranges: {pods: 10.4.0.0/14, services: 10.8.0.0/20}
    enable-private-ip-google-access: true

  # Private nodes pull images from outside Google through a NAT.
  - kind: router
    name: ${{ stack }}
    network: ${{ stack }}

  - kind: nat
    name: ${{ stack }}
    router: ${{ stack }}

  - kind: cluster
    name: ${{ stack }}
    location: ${{ vars.location }}
    subnetwork: ${{ stack }}
    cluster-secondary-range-name: pods
    services-secondary-range-name: services
    enable-private-nodes: true
    master-authorized-networks: ${{ vars.admins }}
    enable-dataplane-v2: true
    release-channel: regular
    workload-pool: ${{ project }}.svc.id.goog
    remove-default-node-pool: true

  - kind: node-pool
    name: apps
    cluster: ${{ stack }}
    machine-type: e2-standard-2 # a change re-creates the nodes: salmon up --may roll-nodes
    disk-size: 50GB
    enable-autoscaling: true
    min-nodes: 1 # in each zone
    max-nodes: 3

  # It has no nodes, and costs nothing, until a pod asks for a GPU.
  - kind: node-pool
    name: gpu
    cluster: ${{ stack }}
    needs: ["node-pool/${{ stack }}/apps"] # GKE taints GPU nodes only if other pods have somewhere to run
    node-locations: ${{ vars.gpu-zones }}
    machine-type: n1-standard-4
    disk-size: 100GB
    accelerator: {type: nvidia-tesla-t4, count: 1, gpu-driver-version: default}
    spot: true
    num-nodes: 0
    enable-autoscaling: true
    total-min-nodes: 0
    total-max-nodes: 2

  # kubectl --kubeconfig gke.kubeconfig get nodes
  - kind: kubeconfig
    cluster: ${{ stack }}
    path: ${{ stack }}.kubeconfig
