resource "google_compute_network" "shop" {
  name                    = "shop"
  auto_create_subnetworks = false
  routing_mode            = "GLOBAL"
  mtu                     = 1500
}

resource "google_compute_network" "office" {
  name                    = "office"
  auto_create_subnetworks = false
}

resource "google_compute_subnetwork" "shop" {
  name                     = "shop"
  network                  = google_compute_network.shop.id
  ip_cidr_range            = "10.0.0.0/24"
  private_ip_google_access = true
  secondary_ip_range {
    range_name    = "extra"
    ip_cidr_range = "10.1.0.0/24"
  }
  log_config { flow_sampling = 0.25 }
}

resource "google_compute_subnetwork_iam_member" "shop" {
  subnetwork = google_compute_subnetwork.shop.name
  role       = "roles/compute.networkUser"
  member     = "group:web@example.com"
}

resource "google_compute_firewall" "web" {
  name          = "web"
  network       = google_compute_network.shop.id
  source_ranges = ["10.0.0.0/8"]
  target_tags   = ["web"]
  allow {
    protocol = "tcp"
    ports    = ["443"]
  }
  allow { protocol = "icmp" }
}

resource "google_compute_address" "nat" {
  name = "nat"
}

resource "google_compute_address" "inside" {
  name         = "inside"
  address_type = "INTERNAL"
  subnetwork   = google_compute_subnetwork.shop.id
  address      = "10.0.0.9"
}

resource "google_compute_router" "shop" {
  name    = "shop"
  network = google_compute_network.shop.id
  bgp { asn = 64514 }
}

resource "google_compute_router_nat" "shop" {
  name                               = "shop"
  router                             = google_compute_router.shop.name
  nat_ip_allocate_option             = "MANUAL_ONLY"
  nat_ips                            = [google_compute_address.nat.self_link]
  source_subnetwork_ip_ranges_to_nat = "ALL_SUBNETWORKS_ALL_IP_RANGES"
  log_config {
    enable = true
    filter = "ERRORS_ONLY"
  }
}

resource "google_compute_route" "out" {
  name             = "out"
  network          = google_compute_network.shop.id
  dest_range       = "192.0.2.0/24"
  next_hop_gateway = "default-internet-gateway"
  priority         = 900
}

resource "google_compute_network_peering" "to_office" {
  name                 = "to-office"
  network              = google_compute_network.shop.self_link
  peer_network         = google_compute_network.office.self_link
  export_custom_routes = true
}

resource "google_compute_network_peering" "to_shop" {
  name         = "to-shop"
  network      = google_compute_network.office.self_link
  peer_network = google_compute_network.shop.self_link
}

resource "google_compute_network_firewall_policy" "base" {
  name = "base"
}

resource "google_compute_network_firewall_policy_rule" "ssh" {
  firewall_policy = google_compute_network_firewall_policy.base.name
  priority        = 100
  direction       = "INGRESS"
  action          = "allow"
  match {
    src_ip_ranges = ["35.235.240.0/20"]
    layer4_configs {
      ip_protocol = "tcp"
      ports       = ["22"]
    }
  }
}

resource "google_compute_network_firewall_policy_association" "shop" {
  name              = "shop"
  firewall_policy   = google_compute_network_firewall_policy.base.name
  attachment_target = google_compute_network.shop.id
}

output "exceptions" {
  value = {
    # Only GCP picks an external IP.
    edits = { "address: ${google_compute_address.nat.address}" = "" }
    differs = {
      # salmon has no key for it, as the imported recipe notes.
      "google_compute_router.shop" = ["bgp"]
      # The provider sends the filter "true", and gcloud none.
      "google_compute_subnetwork.shop" = ["log_config[0].filter_expr"]
    }
  }
}
