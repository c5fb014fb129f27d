# A Spot TPU that salmon serve brings back after each preemption, with a disk that outlives it.
stack: spot-tpu # marks what this recipe owns
exact: true # a line that you delete takes effect
project: demo-project
zone: us-central1-b

vars:
  type: v2-8 # another one needs a new TPU: salmon up --var type=v3-8 --may replace
  runtime: tpu-ubuntu2204-base

nodes:
  - kind: service
    name: ${{ item }}.googleapis.com
    for-each: [compute, tpu]

  # A revived TPU starts from a fresh boot disk, so checkpoints go here.
  - kind: disk
    name: ${{ stack }}-data
    size: 100GB
    type: pd-balanced
    lifecycle: keep # salmon down leaves it

  # Its IPs change with each revival: salmon output shows the current ones.
  - kind: tpu
    name: ${{ stack }}
    accelerator-type: ${{ vars.type }}
    version: ${{ vars.runtime }}
    spot: true
    may: [revive]
    data-disks:
      - {source: "${{ stack }}-data", mode: read-write}
