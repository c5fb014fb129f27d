resource "google_service_account" "deployer" {
  account_id   = "deployer"
  display_name = "Deployer"
}

resource "google_project_iam_custom_role" "lister" {
  role_id     = "lister"
  title       = "Lister"
  permissions = ["compute.instances.list", "storage.buckets.list"]
}

resource "google_project_iam_member" "lister" {
  project = local.project
  role    = google_project_iam_custom_role.lister.id
  member  = "serviceAccount:${google_service_account.deployer.email}"
}

resource "google_project_iam_member" "for_a_while" {
  project = local.project
  role    = "roles/logging.viewer"
  member  = "user:ada@example.com"
  condition {
    title      = "expires"
    expression = "request.time < timestamp(\"2099-01-01T00:00:00Z\")"
  }
}

resource "google_iam_workload_identity_pool" "pipelines" {
  workload_identity_pool_id = "pipelines"
  display_name              = "Pipelines"
}

resource "google_iam_workload_identity_pool_provider" "issuer" {
  workload_identity_pool_id          = google_iam_workload_identity_pool.pipelines.workload_identity_pool_id
  workload_identity_pool_provider_id = "issuer"
  attribute_mapping                  = { "google.subject" = "assertion.sub" }
  attribute_condition                = "assertion.repository == 'example/shop'"
  oidc { issuer_uri = "https://issuer.example.com" }
}

resource "google_service_account_iam_member" "deployer" {
  service_account_id = google_service_account.deployer.name
  role               = "roles/iam.workloadIdentityUser"
  member             = "principalSet://iam.googleapis.com/${google_iam_workload_identity_pool.pipelines.name}/*"
}

output "exceptions" {
  value = {
    # GCP keeps these for some days, marked as deleted.
    remains = [
      "projects/*/roles/lister",
      "projects/*/locations/global/workloadIdentityPools/pipelines",
      "projects/*/locations/global/workloadIdentityPools/pipelines/providers/issuer",
    ]
  }
}
