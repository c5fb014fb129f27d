nodes:
  - {kind: service, name: compute.googleapis.com}
  - {kind: network, name: "${{ stack }}"}
  - {kind: subnet, name: "${{ stack }}", network: "${{ stack }}", range: 10.250.0.0/24}
  - {kind: firewall-rule, name: "${{ stack }}", network: "${{ stack }}", allow: [tcp:22], source-ranges: [10.250.0.0/24]}
  - {kind: disk, name: "${{ stack }}-data", size: 10GB, type: pd-standard}
  - kind: instance
    name: ${{ stack }}
    machine-type: e2-micro
    subnet: ${{ stack }}
    address: none
    service-account: none
    disks: ["${{ stack }}-data"]
    labels: {purpose: trial}
    metadata: {note: "one line,\nand é another"}
    max-run-duration: 2h
