# terraform.tfstate is what OpenTofu wrote for this inside salmon sandbox, with -var sandbox=$SALMON_SANDBOX.
terraform {
  required_providers {
    google = { source = "registry.terraform.io/hashicorp/google" }
  }
}

variable "sandbox" { type = string }

provider "google" {
  project                 = "demo-project"
  region                  = "europe-west1"
  zone                    = "europe-west1-b"
  access_token            = "dummy"
  compute_custom_endpoint = "${var.sandbox}/compute/v1/"
  dns_custom_endpoint     = "${var.sandbox}/dns/v1/"
}

resource "google_compute_network" "shop" {
  name                    = "shop"
  auto_create_subnetworks = false
}

resource "google_compute_subnetwork" "shop" {
  name          = "shop"
  network       = google_compute_network.shop.id
  ip_cidr_range = "10.0.0.0/24"
}

resource "google_compute_router" "shop" {
  name    = "shop"
  network = google_compute_network.shop.id
}

resource "google_compute_router_nat" "shop" {
  name                               = "out"
  router                             = google_compute_router.shop.name
  nat_ip_allocate_option             = "AUTO_ONLY"
  source_subnetwork_ip_ranges_to_nat = "ALL_SUBNETWORKS_ALL_IP_RANGES"
}

resource "google_compute_global_address" "web" { name = "web" }

resource "google_compute_instance" "web" {
  count        = 2
  name         = "web-${count.index + 1}"
  machine_type = "e2-small"
  metadata     = { token = "hunter2" }
  boot_disk {
    initialize_params { image = "projects/debian-cloud/global/images/family/debian-12" }
  }
  network_interface { subnetwork = google_compute_subnetwork.shop.id }
}

resource "google_dns_managed_zone" "shop" {
  name     = "shop"
  dns_name = "shop.example."
}

resource "google_dns_record_set" "www" {
  managed_zone = google_dns_managed_zone.shop.name
  name         = "www.shop.example."
  type         = "A"
  rrdatas      = [google_compute_global_address.web.address]
}

data "google_compute_network" "default" { name = "default" }

resource "terraform_data" "note" {}
