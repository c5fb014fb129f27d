resource "google_service_account" "runner" {
  account_id = "runner"
}

resource "google_cloud_run_v2_service" "api" {
  name                = "api"
  location            = local.region
  ingress             = "INGRESS_TRAFFIC_INTERNAL_ONLY"
  labels              = { team = "web" }
  deletion_protection = false
  template {
    service_account                  = google_service_account.runner.email
    timeout                          = "60s"
    max_instance_request_concurrency = 40
    scaling {
      min_instance_count = 1
      max_instance_count = 5
    }
    vpc_access {
      egress = "ALL_TRAFFIC"
      network_interfaces {
        network    = "default"
        subnetwork = "default"
      }
    }
    containers {
      image = "us-docker.pkg.dev/cloudrun/container/hello"
      args  = ["--verbose"]
      ports { container_port = 9000 }
      resources {
        limits            = { cpu = "2", memory = "1Gi" }
        cpu_idle          = false
        startup_cpu_boost = true
      }
    }
  }
}

resource "google_cloud_run_v2_service" "plain" {
  name                = "plain"
  location            = local.region
  deletion_protection = false
  template {
    containers { image = "us-docker.pkg.dev/cloudrun/container/hello" }
  }
}

resource "google_cloud_run_v2_service_iam_member" "api" {
  name     = google_cloud_run_v2_service.api.name
  location = local.region
  role     = "roles/run.invoker"
  member   = "group:web@example.com"
}

resource "google_cloud_run_v2_job" "report" {
  name                = "report"
  location            = local.region
  deletion_protection = false
  template {
    task_count  = 4
    parallelism = 2
    template {
      service_account = google_service_account.runner.email
      max_retries     = 1
      timeout         = "900s"
      containers {
        image   = "us-docker.pkg.dev/cloudrun/container/job"
        command = ["report"]
      }
    }
  }
}

resource "google_compute_region_network_endpoint_group" "api" {
  name   = "api"
  region = local.region
  cloud_run { service = google_cloud_run_v2_service.api.name }
}

output "exceptions" {
  value = {
    # gcloud signs what it writes and labels the template too, and salmon names the first revision.
    differs = {
      "google_cloud_run_v2_service.api"   = ["client", "client_version", "template[0].labels", "template[0].revision"]
      "google_cloud_run_v2_service.plain" = ["client", "client_version", "template[0].revision"]
      "google_cloud_run_v2_job.report"    = ["client", "client_version", "template[0].labels"]
    }
  }
}
