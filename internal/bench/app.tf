# The same application as app.yaml.
terraform {
  required_providers {
    google = { source = "registry.terraform.io/hashicorp/google" }
  }
}

variable "sandbox" { type = string }

provider "google" {
  project                           = "bench-project"
  region                            = "europe-west1"
  access_token                      = "dummy"
  add_terraform_attribution_label   = false
  artifact_registry_custom_endpoint = "${var.sandbox}/artifactregistry/v1/"
  cloud_run_v2_custom_endpoint      = "${var.sandbox}/run/v2/"
  compute_custom_endpoint           = "${var.sandbox}/compute/v1/"
  iam_beta_custom_endpoint          = "${var.sandbox}/iam/v1/"
  iam_custom_endpoint               = "${var.sandbox}/iam/v1/"
  pubsub_custom_endpoint            = "${var.sandbox}/pubsub/v1/"
  resource_manager_custom_endpoint  = "${var.sandbox}/cloudresourcemanager/v1/"
  secret_manager_custom_endpoint    = "${var.sandbox}/secretmanager/v1/"
  sql_custom_endpoint               = "${var.sandbox}/sqladmin/sql/v1beta4/"
  storage_custom_endpoint           = "${var.sandbox}/storage/v1/"
}

resource "google_service_account" "runner" {
  account_id = "app-runner"
}

resource "google_storage_bucket" "uploads" {
  name     = "bench-project-uploads"
  location = "europe-west1"
  versioning {
    enabled = true
  }
}

resource "google_storage_bucket_iam_member" "uploads" {
  bucket = google_storage_bucket.uploads.name
  role   = "roles/storage.objectUser"
  member = google_service_account.runner.member
}

resource "google_secret_manager_secret" "token" {
  secret_id = "token"
  replication {
    auto {}
  }
}

resource "google_secret_manager_secret_version" "token" {
  secret      = google_secret_manager_secret.token.id
  secret_data = "not-a-secret"
}

resource "google_secret_manager_secret_iam_member" "token" {
  secret_id = google_secret_manager_secret.token.id
  role      = "roles/secretmanager.secretAccessor"
  member    = google_service_account.runner.member
}

resource "google_artifact_registry_repository" "images" {
  repository_id = "images"
  location      = "europe-west1"
  format        = "DOCKER"
}

resource "google_sql_database_instance" "db" {
  name             = "db"
  database_version = "POSTGRES_16"
  settings {
    edition = "ENTERPRISE"
    tier    = "db-f1-micro"
  }
}

resource "google_sql_database" "app" {
  name     = "app"
  instance = google_sql_database_instance.db.name
}

resource "google_cloud_run_v2_service" "api" {
  name       = "api"
  location   = "europe-west1"
  depends_on = [google_secret_manager_secret_version.token, google_secret_manager_secret_iam_member.token]
  template {
    execution_environment = "EXECUTION_ENVIRONMENT_GEN2"
    service_account       = google_service_account.runner.email
    volumes {
      name = "cloudsql"
      cloud_sql_instance {
        instances = [google_sql_database_instance.db.connection_name]
      }
    }
    containers {
      image = "us-docker.pkg.dev/cloudrun/container/hello"
      env {
        name  = "BUCKET"
        value = "bench-project-uploads"
      }
      env {
        name = "TOKEN"
        value_source {
          secret_key_ref {
            secret  = google_secret_manager_secret.token.secret_id
            version = "latest"
          }
        }
      }
      volume_mounts {
        name       = "cloudsql"
        mount_path = "/cloudsql"
      }
    }
  }
}

resource "google_pubsub_topic" "events" {
  name = "events"
}

resource "google_pubsub_subscription" "events" {
  name  = "events"
  topic = google_pubsub_topic.events.id
  push_config {
    push_endpoint = "${google_cloud_run_v2_service.api.uri}/events"
  }
}
