resource "google_secret_manager_secret" "token" {
  secret_id = "token"
  labels    = { team = "web" }
  replication {
    auto {}
  }
}

resource "google_secret_manager_secret" "regional" {
  secret_id = "regional"
  replication {
    user_managed {
      replicas { location = local.region }
    }
  }
}

resource "google_secret_manager_secret_version" "token" {
  secret      = google_secret_manager_secret.token.id
  secret_data = "not-a-secret"
}

resource "google_secret_manager_secret_iam_member" "token" {
  secret_id = google_secret_manager_secret.token.id
  role      = "roles/secretmanager.secretAccessor"
  member    = "group:web@example.com"
}

output "exceptions" {
  value = {
    # An import reads no secret.
    edits = { "name: token\n" = "name: token\n    value: not-a-secret\n" }
  }
}
