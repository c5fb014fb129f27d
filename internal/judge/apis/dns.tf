resource "google_dns_managed_zone" "public" {
  name     = "public"
  dns_name = "example.com."
  labels   = { team = "web" }
  dnssec_config { state = "on" }
}

resource "google_dns_record_set" "www" {
  managed_zone = google_dns_managed_zone.public.name
  name         = "www.example.com."
  type         = "A"
  ttl          = 300
  rrdatas      = ["192.0.2.1", "192.0.2.2"]
}

resource "google_dns_record_set" "spf" {
  managed_zone = google_dns_managed_zone.public.name
  name         = "example.com."
  type         = "TXT"
  ttl          = 3600
  rrdatas      = ["\"v=spf1 -all\""]
}

resource "google_compute_network" "inside" {
  name                    = "inside"
  auto_create_subnetworks = false
}

resource "google_dns_managed_zone" "private" {
  name       = "private"
  dns_name   = "corp.internal."
  visibility = "private"
  private_visibility_config {
    networks { network_url = google_compute_network.inside.id }
  }
}
