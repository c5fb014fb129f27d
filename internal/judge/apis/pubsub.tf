resource "google_pubsub_topic" "events" {
  name                       = "events"
  labels                     = { team = "web" }
  message_retention_duration = "86400s"
}

resource "google_pubsub_topic" "dead" {
  name = "dead-letters"
}

resource "google_pubsub_subscription" "pull" {
  name                 = "pull"
  topic                = google_pubsub_topic.events.id
  ack_deadline_seconds = 30
  filter               = "attributes.kind = \"order\""
  expiration_policy { ttl = "" }
  retry_policy {
    minimum_backoff = "20s"
    maximum_backoff = "300s"
  }
  dead_letter_policy {
    dead_letter_topic     = google_pubsub_topic.dead.id
    max_delivery_attempts = 7
  }
}

resource "google_pubsub_subscription" "push" {
  name  = "push"
  topic = google_pubsub_topic.events.id
  push_config { push_endpoint = "https://example.com/events" }
}

resource "google_pubsub_topic_iam_member" "events" {
  topic  = google_pubsub_topic.events.id
  role   = "roles/pubsub.publisher"
  member = "group:web@example.com"
}

resource "google_pubsub_subscription_iam_binding" "pull" {
  subscription = google_pubsub_subscription.pull.id
  role         = "roles/pubsub.subscriber"
  members      = ["group:web@example.com", "user:ada@example.com"]
}
