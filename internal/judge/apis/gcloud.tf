# What gcloud.sh makes, with gcloud's defaults written out.
resource "google_service_account" "app" {
  account_id = "application"
}

resource "google_secret_manager_secret" "key" {
  secret_id = "key"
  replication {
    auto {}
  }
}

resource "google_secret_manager_secret_version" "key" {
  secret      = google_secret_manager_secret.key.id
  secret_data = "not-a-secret"
}

resource "google_secret_manager_secret_iam_member" "key" {
  secret_id = google_secret_manager_secret.key.id
  role      = "roles/secretmanager.secretAccessor"
  member    = google_service_account.app.member
}

resource "google_sql_database_instance" "db" {
  name                = "db"
  database_version    = "MYSQL_8_0"
  deletion_protection = false
  settings { tier = "db-f1-micro" }
}

resource "google_cloud_run_v2_service" "app" {
  name                = "app"
  location            = local.region
  deletion_protection = false
  depends_on          = [google_secret_manager_secret_version.key, google_secret_manager_secret_iam_member.key]
  template {
    service_account = google_service_account.app.email
    volumes {
      name = "cloudsql"
      cloud_sql_instance { instances = [google_sql_database_instance.db.connection_name] }
    }
    containers {
      image = "us-docker.pkg.dev/cloudrun/container/hello"
      env {
        name  = "MODE"
        value = "live"
      }
      env {
        name = "KEY"
        value_source {
          secret_key_ref {
            secret  = google_secret_manager_secret.key.secret_id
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

resource "google_compute_instance" "cheap" {
  name         = "cheap"
  machine_type = "e2-small"
  boot_disk {
    initialize_params { image = "debian-cloud/debian-12" }
  }
  network_interface { network = "default" }
  scheduling {
    provisioning_model          = "SPOT"
    preemptible                 = true
    automatic_restart           = false
    instance_termination_action = "STOP"
  }
}

resource "google_container_cluster" "plain" {
  name                = "plain"
  location            = local.zone
  deletion_protection = false
  node_pool {
    name               = "default-pool"
    initial_node_count = 1
  }
}

output "exceptions" {
  value = {
    # An import reads no secret, and leaves out the values of environment variables.
    edits = {
      "name: key\n" = "name: key\n    value: not-a-secret\n"
      "name: app\n" = "name: app\n    env-vars: {MODE: live}\n"
    }
    # gcloud signs what it writes and labels the template, and salmon names the first revision.
    differs = {
      "google_cloud_run_v2_service.app" = ["client", "client_version", "template[0].labels", "template[0].revision"]
    }
  }
}
