resource "google_cloud_scheduler_job" "ping" {
  name             = "ping"
  schedule         = "*/5 * * * *"
  time_zone        = "Europe/Berlin"
  attempt_deadline = "60s"
  retry_config { retry_count = 2 }
  http_target {
    uri         = "https://example.com/ping"
    http_method = "GET"
  }
}

resource "google_pubsub_topic" "ticks" {
  name = "ticks"
}

resource "google_cloud_scheduler_job" "tick" {
  name     = "tick"
  schedule = "0 3 * * *"
  paused   = true
  pubsub_target {
    topic_name = google_pubsub_topic.ticks.id
    data       = base64encode("tick")
  }
}

output "exceptions" {
  value = {
    # An import takes a message for a secret.
    edits = { "name: tick\n" = "name: tick\n    message-body: tick\n" }
    # gcloud sends the defaults, and the provider nothing.
    differs = { "google_cloud_scheduler_job.tick" = ["retry_config"] }
  }
}
