resource "google_compute_network" "gke" {
  name                    = "gke"
  auto_create_subnetworks = false
}

resource "google_compute_subnetwork" "gke" {
  name                     = "gke"
  network                  = google_compute_network.gke.id
  ip_cidr_range            = "10.0.0.0/22"
  private_ip_google_access = true
  secondary_ip_range {
    range_name    = "pods"
    ip_cidr_range = "10.4.0.0/14"
  }
  secondary_ip_range {
    range_name    = "services"
    ip_cidr_range = "10.8.0.0/20"
  }
}

resource "google_container_cluster" "standard" {
  name                     = "standard"
  location                 = local.zone
  network                  = google_compute_network.gke.id
  subnetwork               = google_compute_subnetwork.gke.id
  initial_node_count       = 1
  remove_default_node_pool = true
  deletion_protection      = false
  resource_labels          = { team = "web" }
  release_channel { channel = "REGULAR" }
  workload_identity_config { workload_pool = "${local.project}.svc.id.goog" }
  ip_allocation_policy {
    cluster_secondary_range_name  = "pods"
    services_secondary_range_name = "services"
  }
  private_cluster_config { enable_private_nodes = true }
  master_authorized_networks_config {
    cidr_blocks { cidr_block = "192.0.2.0/24" }
  }
  maintenance_policy {
    daily_maintenance_window { start_time = "03:00" }
  }
}

resource "google_container_node_pool" "apps" {
  name     = "apps"
  cluster  = google_container_cluster.standard.name
  location = local.zone
  autoscaling {
    min_node_count = 1
    max_node_count = 3
  }
  node_config {
    machine_type = "e2-standard-2"
    disk_size_gb = 50
    spot         = true
    labels       = { tier = "apps" }
    tags         = ["apps"]
    taint {
      key    = "dedicated"
      value  = "apps"
      effect = "NO_SCHEDULE"
    }
  }
}

resource "google_container_cluster" "autopilot" {
  name                = "autopilot"
  location            = local.region
  enable_autopilot    = true
  deletion_protection = false
}

output "exceptions" {
  value = {
    differs = {
      # gcloud gives the count in a pool, and not in the cluster.
      "google_container_cluster.standard" = ["initial_node_count"]
      # The provider reads back only the taints that it has set.
      "google_container_node_pool.apps" = ["node_config[0].taint"]
    }
  }
}
