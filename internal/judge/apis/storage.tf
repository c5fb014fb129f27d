resource "google_storage_bucket" "uploads" {
  name                        = "judge-uploads"
  location                    = "EUROPE-WEST1"
  storage_class               = "NEARLINE"
  labels                      = { team = "web" }
  uniform_bucket_level_access = true
  public_access_prevention    = "enforced"
  versioning { enabled = true }
  lifecycle_rule {
    action { type = "Delete" }
    condition { age = 30 }
  }
  cors {
    origin          = ["https://example.com"]
    method          = ["GET"]
    max_age_seconds = 60
  }
}

resource "google_storage_bucket" "plain" {
  name     = "judge-plain"
  location = "EU"
}

resource "google_storage_bucket_object" "page" {
  bucket  = google_storage_bucket.plain.name
  name    = "site/index.html"
  content = "hello"
}

resource "google_storage_bucket_iam_member" "uploads" {
  bucket = google_storage_bucket.uploads.name
  role   = "roles/storage.objectViewer"
  member = "group:web@example.com"
}

output "exceptions" {
  value = {
    # salmon has no kind for an object.
    unmade = ["google_storage_bucket_object.page"]
  }
}
