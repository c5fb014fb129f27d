resource "google_compute_resource_policy" "daily" {
  name = "daily"
  snapshot_schedule_policy {
    schedule {
      daily_schedule {
        days_in_cycle = 1
        start_time    = "04:00"
      }
    }
    retention_policy { max_retention_days = 7 }
  }
}

resource "google_compute_disk" "data" {
  name   = "data"
  type   = "pd-balanced"
  size   = 50
  labels = { team = "web" }
}

resource "google_compute_disk_resource_policy_attachment" "data" {
  name = google_compute_resource_policy.daily.name
  disk = google_compute_disk.data.name
}

resource "google_compute_region_disk" "shared" {
  name          = "shared"
  type          = "pd-balanced"
  size          = 200
  replica_zones = ["europe-west1-b", "europe-west1-c"]
}

resource "google_compute_instance" "web" {
  name         = "web"
  machine_type = "e2-small"
  tags         = ["web"]
  labels       = { team = "web" }
  metadata     = { enable-oslogin = "TRUE" }
  boot_disk {
    initialize_params { image = "debian-cloud/debian-12" }
  }
  attached_disk { source = google_compute_disk.data.id }
  network_interface {
    network = "default"
    access_config {}
  }
  service_account { scopes = ["cloud-platform"] }
  shielded_instance_config { enable_secure_boot = true }
}

resource "google_compute_instance" "spot" {
  name         = "spot"
  machine_type = "n2-standard-2"
  boot_disk {
    initialize_params { image = "debian-cloud/debian-12" }
  }
  network_interface { network = "default" }
  scheduling {
    provisioning_model          = "SPOT"
    preemptible                 = true
    automatic_restart           = false
    instance_termination_action = "STOP"
    max_run_duration { seconds = 7200 }
  }
}

resource "google_compute_instance_group" "web" {
  name = "web"
  named_port {
    name = "http"
    port = 80
  }
}

resource "google_compute_instance_group_membership" "web" {
  zone           = local.zone
  instance_group = google_compute_instance_group.web.name
  instance       = google_compute_instance.web.self_link
}

resource "google_compute_instance_template" "worker" {
  name         = "worker-v1"
  machine_type = "e2-small"
  tags         = ["worker"]
  disk { source_image = "debian-cloud/debian-12" }
  network_interface { network = "default" }
}

resource "google_compute_region_instance_template" "local" {
  name         = "local"
  machine_type = "e2-small"
  disk { source_image = "debian-cloud/debian-12" }
  network_interface { network = "default" }
}

resource "google_compute_instance_group_manager" "workers" {
  name               = "workers"
  base_instance_name = "workers"
  target_size        = 2
  version { instance_template = google_compute_instance_template.worker.id }
  named_port {
    name = "http"
    port = 8080
  }
}

resource "google_compute_region_instance_group_manager" "spread" {
  name               = "spread"
  base_instance_name = "spread"
  version { instance_template = google_compute_instance_template.worker.id }
}

resource "google_compute_region_autoscaler" "spread" {
  name   = "spread"
  target = google_compute_region_instance_group_manager.spread.id
  autoscaling_policy {
    min_replicas = 1
    max_replicas = 3
    cpu_utilization { target = 0.7 }
  }
}

output "exceptions" {
  value = {
    edits = {
      # salmon adds the version to a template's name.
      "worker-v1" = "worker"
      # An import leaves out the values of metadata.
      "tags: [web]\n" = "tags: [web]\n    metadata: enable-oslogin=TRUE\n"
    }
    # salmon has no kind for a regional template, and gcloud gives an autoscaler a random name.
    unmade = ["google_compute_region_instance_template.local", "google_compute_region_autoscaler.spread"]
  }
}
