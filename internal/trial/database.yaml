nodes:
  - {kind: service, name: "${{ item }}.googleapis.com", for-each: [iam, sqladmin]}
  - {kind: service-account, name: "${{ stack }}"}
  - kind: sql-instance
    name: ${{ stack }}
    database-version: POSTGRES_16
    edition: enterprise
    tier: db-f1-micro
    storage-size: 10GB
    database-flags: {cloudsql.iam_authentication: "on"}
  - {kind: sql-database, name: "${{ stack }}", instance: "${{ stack }}"}
  - kind: sql-user
    name: ${{ stack }}@${{ project }}.iam.gserviceaccount.com
    instance: ${{ stack }}
    type: CLOUD_IAM_SERVICE_ACCOUNT
