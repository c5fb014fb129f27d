nodes:
  - {kind: service, name: iam.googleapis.com}
  - {kind: service, name: storage.googleapis.com}
  - {kind: service-account, name: "${{ stack }}", display-name: A trial of salmon}
  - {kind: bucket, name: "${{ stack }}", labels: {purpose: trial}}
