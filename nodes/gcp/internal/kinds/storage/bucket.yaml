kind: bucket
doc: A Cloud Storage bucket. Its name must be free in all of Google Cloud.
title: Cloud Storage
example: |
  - kind: bucket
    name: shop-uploads
    versioning: true
    lifecycle-file:
      - {action: {type: Delete}, condition: {numNewerVersions: 3}}
notes:
  - >-
    One that holds any object, even a noncurrent one, is deleted only with delete-data. Anyone may take the name of a
    deleted bucket.
  - >-
    gcloud cannot create a bucket with labels. Until the update that follows, a lifecycle rule that does nothing marks
    it as the stack's.
  - salmon never locks a retention period.
roles: [roles/storage.admin]
go: true

api: storage.googleapis.com
command: storage buckets
path: projects/{project}/buckets/{name}
name:
  of: bucket name
  regexp: '[a-z0-9][-_.a-z0-9]{1,220}[a-z0-9]'
  advice: use 3 to 63 lower-case letters, digits, hyphens, underscores and dots, with no gs://
terraform: [google_storage_bucket]

owner: go
managed-by:
  - {by: Cloud Functions, matches: '^gcf-(v2-)?(sources|uploads)-\d+'}
  - {by: Cloud Run, matches: '^run-sources-'}
  - {by: Cloud Build, matches: '_cloudbuild$'}
  - {by: App Engine, matches: '\.appspot\.com$'}
delete: {loses: 'its objects, and its name'}
iam: conditional

keys:
  location:
    doc: A region, a dual-region, or us, eu or asia. A new one is in the recipe's region, or else in us.
    path: location
    catalog: {of: location, example: europe-west1 or eu}
    change: fixed
    reset: never
    go: true
  placement:
    doc: The two regions of a dual-region of your own, within the multi-region that is its location.
    path: customPlacementConfig.dataLocations
    catalog: {of: location, example: europe-west1 or eu}
    list: set
    change: fixed
    reset: never
  default-storage-class:
    doc: The class of new objects.
    path: storageClass
    enum: [STANDARD, NEARLINE, COLDLINE, ARCHIVE]
    change: live
    default: STANDARD
  uniform-bucket-level-access:
    doc: Only IAM grants access, and no ACL does.
    path: iamConfiguration.uniformBucketLevelAccess.enabled
    type: bool
    change: live
    default: false
    go: true
  public-access-prevention:
    doc: Nothing in it can be made public.
    path: iamConfiguration.publicAccessPrevention
    change: live
    default: false
    go: true
  versioning:
    doc: An object that is overwritten or deleted stays, as a noncurrent version.
    path: versioning.enabled
    type: bool
    change: live
    default: false
    reset: never
    go: true
  soft-delete-duration:
    doc: 'How long a deleted object can be restored: 7d to 90d, or 0.'
    path: softDeletePolicy.retentionDurationSeconds
    type: duration
    range: [0s, 90d]
    change: live
    default: 0s
    usual: 7d
    reset: never
  retention-period:
    doc: How long an object cannot be deleted or overwritten.
    path: retentionPolicy.retentionPeriod
    type: duration
    range: [1s, 36500d]
    or: [none]
    change: live
    default: none
    reset: never
    clear: --clear-retention-period
    go: true
  lifecycle-file:
    doc: 'All its lifecycle rules: the path of gcloud''s file, or the list itself.'
    path: lifecycle.rule
    change: live
    default: '[]'
    go: true
  cors-file:
    doc: 'All its CORS rules: the path of gcloud''s file, or the list itself.'
    path: cors
    change: live
    default: '[]'
    go: true
  labels: {stock: true, after-create: true}
no-keys:
  pap: declare public-access-prevention instead
  lock-retention-period: a lock can never be undone, so set it yourself with gcloud
outputs:
  url: {doc: 'Its gs:// address.', go: true}
unmanaged:
  - encryption.defaultKmsKeyName
  - website
  - logging
  - billing.requesterPays
  - autoclass.enabled
  - defaultEventBasedHold
  - hierarchicalNamespace.enabled
  - rpo=DEFAULT
reads: [defaultObjectAcl]
