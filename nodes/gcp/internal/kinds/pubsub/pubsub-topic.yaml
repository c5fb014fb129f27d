kind: pubsub-topic
doc: A Pub/Sub topic.
title: Pub/Sub
example: |
  - kind: pubsub-topic
    name: events
roles: [roles/pubsub.editor]

api: pubsub.googleapis.com
command: pubsub topics
path: projects/{project}/topics/{name}
name:
  of: Pub/Sub name
  regexp: '[a-zA-Z][-\w.~+]{2,254}'
  not: goog.*
  advice: use 3 to 255 letters, digits and any of -_.~+, starting with a letter and not with goog
list: {complete: true}
terraform: [google_pubsub_topic]

owner: label
managed-by:
  - {by: Eventarc, matches: ^eventarc-}
  - {by: Cloud Functions, matches: ^gcf-}
  - {by: Artifact Analysis, matches: ^container-analysis-}
delete: {loses: the messages that it retains, data-if: message-retention-duration}
iam: plain

keys:
  message-retention-duration:
    doc: How long it keeps every message, so that a subscription can seek back.
    path: messageRetentionDuration
    type: duration
    range: [10m, 31d]
    or: [none]
    change: live
    default: none
    reset: never
    clear: --clear-message-retention-duration
    try: [1d12h, none]
  topic-encryption-key:
    doc: The key that encrypts new messages.
    path: kmsKeyName
    type: kms-key
    change: live
    reset: never
    try:
      - projects/demo-project/locations/europe-west1/keyRings/shop/cryptoKeys/one
      - projects/demo-project/locations/europe-west1/keyRings/shop/cryptoKeys/two
  labels: {stock: true}
outputs:
  name: {doc: Its full path., is: path}
unmanaged: [schemaSettings, messageStoragePolicy, ingestionDataSourceSettings, messageTransforms]
