# Resource Manager, Billing and Service Usage.
resource "google_project" "judge" {
  project_id      = local.project
  name            = "Judge"
  labels          = { team = "web" }
  billing_account = "012345-6789AB-CDEF01"
  deletion_policy = "DELETE"
}

resource "google_project_service" "redis" {
  project            = google_project.judge.project_id
  service            = "redis.googleapis.com"
  disable_on_destroy = true
}

resource "google_compute_project_metadata_item" "login" {
  project = google_project.judge.project_id
  key     = "enable-oslogin"
  value   = "TRUE"
}

resource "google_compute_shared_vpc_host_project" "judge" {
  project = google_project.judge.project_id
}

resource "google_compute_shared_vpc_service_project" "guest" {
  host_project    = google_compute_shared_vpc_host_project.judge.project
  service_project = "guest-project"
}

output "exceptions" {
  value = {
    # GCP keeps a deleted project for 30 days.
    remains = ["projects/judge-project"]
    # An import leaves out the project, its metadata, and what is of another project.
    edits = { "\nnodes:" = <<-EOT
      nodes:
        - {kind: project, name: judge-project, display-name: Judge, labels: {team: web}, billing-account: 012345-6789AB-CDEF01}
        - {kind: project-metadata, metadata: enable-oslogin=TRUE}
        - {kind: shared-vpc-project, name: guest-project, host-project: judge-project}
    EOT
    }
  }
}
