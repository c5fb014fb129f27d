kind: pubsub-subscription
doc: A subscription to a Pub/Sub topic, which is pulled from or pushes to a URL.
example: |
  - kind: pubsub-subscription
    name: events-worker
    topic: events
    ack-deadline: 60
notes:
  - By default it never expires, whereas gcloud's default expires after 31 idle days.
  - One whose topic was deleted has the topic _deleted-topic_, which only a replacement fixes.
  - With push-auth-service-account, you also need roles/iam.serviceAccountUser on that account.
roles: [roles/pubsub.editor]
go: true

api: pubsub.googleapis.com
command: pubsub subscriptions
path: projects/{project}/subscriptions/{name}
name:
  of: Pub/Sub name
  regexp: '[a-zA-Z][-\w.~+]{2,254}'
  not: goog.*
  advice: use 3 to 255 letters, digits and any of -_.~+, starting with a letter and not with goog
list: {complete: true}
terraform: [google_pubsub_subscription]

owner: label
managed-by:
  - {by: Eventarc, matches: ^eventarc-}
  - {by: Cloud Functions, matches: ^gcf-}
  - {by: Artifact Analysis, matches: ^container-analysis-}
delete: {loses: its backlog}
iam: plain

keys:
  topic:
    doc: The topic whose messages it gets.
    path: topic
    ref: pubsub-topic
    change: fixed
    required: true
    relation: on
    go: true
  message-filter:
    doc: Which messages it gets.
    path: filter
    type: text
    change: fixed
    reset-to: []
  enable-message-ordering:
    doc: Messages with one ordering key come in order.
    path: enableMessageOrdering
    type: bool
    change: fixed
    default: false
  ack-deadline:
    doc: How long a subscriber has before a message is sent again.
    path: ackDeadlineSeconds
    type: duration
    range: [10s, 10m]
    change: live
    default: 10s
    as: seconds
  message-retention-duration:
    doc: How long a message waits to be acknowledged.
    path: messageRetentionDuration
    type: duration
    range: [10m, 31d]
    change: live
    default: 7d
    reset: never
  expiration-period:
    doc: How long it may be idle before GCP deletes it.
    path: expirationPolicy.ttl
    type: duration
    range: [1d, 36500d]
    or: [never]
    change: live
    default: never
    create-default: never
  enable-exactly-once-delivery:
    doc: A message that was acknowledged is never sent again. Only for pull subscriptions.
    path: enableExactlyOnceDelivery
    type: bool
    change: live
    default: false
  push-endpoint:
    doc: The URL to which it pushes, or none for a pull subscription.
    path: pushConfig.pushEndpoint
    pattern: {of: 'URL, or none', regexp: 'none|https://\S+', advice: 'write one that starts with https://'}
    change: live
    default: none
    go: true
  push-auth-service-account:
    doc: The account whose token goes with each push.
    path: pushConfig.oidcToken.serviceAccountEmail
    type: account
    or: [none]
    change: live
    needs: push-endpoint
    default: none
    go: true
  push-auth-token-audience:
    doc: That token's audience, if not the endpoint.
    path: pushConfig.oidcToken.audience
    type: text
    change: live
    needs: push-auth-service-account
    reset-to: []
    go: true
  dead-letter-topic:
    doc: The topic for messages that could not be delivered. Pub/Sub's service agent needs permission to publish there.
    path: deadLetterPolicy.deadLetterTopic
    ref: pubsub-topic
    or: [none]
    change: live
    default: none
    together: [dead-letter-topic, max-delivery-attempts]
    clear: --clear-dead-letter-policy
  max-delivery-attempts:
    doc: How many deliveries are tried before a message goes to dead-letter-topic.
    path: deadLetterPolicy.maxDeliveryAttempts
    type: int
    range: [5, 100]
    change: live
    needs: dead-letter-topic
    reset-to: 5
    together: [dead-letter-topic, max-delivery-attempts]
    clear: --clear-dead-letter-policy
  min-retry-delay:
    doc: The first pause before a message is sent again.
    path: retryPolicy.minimumBackoff
    type: duration
    range: [0s, 10m]
    change: live
    together: [min-retry-delay, max-retry-delay]
    clear: --clear-retry-policy
    go: true
  max-retry-delay:
    doc: The longest such pause.
    path: retryPolicy.maximumBackoff
    type: duration
    range: [0s, 10m]
    change: live
    together: [min-retry-delay, max-retry-delay]
    clear: --clear-retry-policy
    go: true
  labels: {stock: true}
rules:
  - {at-most: [message-retention-duration, expiration-period]}
no-keys:
  topic-project: write the topic's full path under topic
  dead-letter-topic-project: write the topic's full path under dead-letter-topic
outputs:
  name: {doc: Its full path., is: path}
unmanaged: [retainAckedMessages, bigqueryConfig, cloudStorageConfig, pushConfig.noWrapper, messageTransforms]
reads: [detached, state]
