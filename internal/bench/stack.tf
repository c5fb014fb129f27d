# The same stack as salmon.yaml, with salmon's marks, so that either tool can check what the other made.
terraform {
  required_providers {
    google = { source = "registry.terraform.io/hashicorp/google" }
  }
}

variable "instances" { type = number }
variable "rules" { type = number }
variable "sandbox" { type = string }

provider "google" {
  project                         = "bench-project"
  region                          = "europe-west1"
  zone                            = "europe-west1-b"
  access_token                    = "dummy"
  compute_custom_endpoint         = "${var.sandbox}/compute/v1/"
  add_terraform_attribution_label = false
}

resource "google_compute_network" "bench" {
  name                    = "bench"
  description             = "[salmon-stack=bench]"
  auto_create_subnetworks = false
}

resource "google_compute_subnetwork" "bench" {
  name          = "bench"
  description   = "[salmon-stack=bench]"
  network       = google_compute_network.bench.id
  ip_cidr_range = "10.0.0.0/16"
}

resource "google_compute_firewall" "bench" {
  count         = var.rules
  name          = "bench-rule-${count.index + 1}"
  description   = "[salmon-stack=bench]"
  network       = google_compute_network.bench.id
  source_ranges = ["10.0.0.0/8"]
  target_tags   = ["web"]
  allow {
    protocol = "tcp"
    ports    = ["443"]
  }
}

resource "google_compute_instance" "bench" {
  count        = var.instances
  name         = "bench-vm-${count.index + 1}"
  machine_type = "e2-small"
  tags         = ["web", "bench"]
  labels       = { env = "bench", team = "web", salmon-stack = "bench" }
  metadata     = { enable-oslogin = "TRUE", startup-script = "echo hello" }
  boot_disk {
    initialize_params {
      image = "projects/debian-cloud/global/images/family/debian-12"
      size  = 10
      type  = "pd-balanced"
    }
  }
  network_interface {
    subnetwork = google_compute_subnetwork.bench.id
  }
  service_account {
    scopes = ["logging-write", "storage-ro"]
  }
}
