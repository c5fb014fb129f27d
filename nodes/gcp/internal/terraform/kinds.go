package terraform

import "strings"

// kinds gives the kind of each type of the Google provider, without its google_ and any region_ or global_.
var kinds = map[string]string{
	"artifact_registry_repository":        "artifact-repository",
	"cloud_run_service":                   "run-service",
	"cloud_run_v2_job":                    "run-job",
	"cloud_run_v2_service":                "run-service",
	"cloud_scheduler_job":                 "scheduler-job",
	"compute_address":                     "address",
	"compute_backend_bucket":              "backend-bucket",
	"compute_backend_service":             "backend-service",
	"compute_disk":                        "disk",
	"compute_firewall":                    "firewall-rule",
	"compute_forwarding_rule":             "forwarding-rule",
	"compute_health_check":                "health-check",
	"compute_http_health_check":           "http-health-check",
	"compute_instance":                    "instance",
	"compute_instance_from_template":      "instance",
	"compute_instance_group":              "instance-group",
	"compute_instance_group_manager":      "managed-instance-group",
	"compute_instance_group_membership":   "instance-group-member",
	"compute_instance_template":           "instance-template",
	"compute_managed_ssl_certificate":     "ssl-certificate",
	"compute_network":                     "network",
	"compute_network_endpoint_group":      "network-endpoint-group",
	"compute_network_firewall_policy":     "firewall-policy",
	"compute_network_peering":             "peering",
	"compute_resource_policy":             "resource-policy",
	"compute_route":                       "route",
	"compute_router":                      "router",
	"compute_router_nat":                  "nat",
	"compute_service_attachment":          "service-attachment",
	"compute_shared_vpc_host_project":     "shared-vpc-host",
	"compute_shared_vpc_service_project":  "shared-vpc-project",
	"compute_ssl_certificate":             "ssl-certificate",
	"compute_subnetwork":                  "subnet",
	"compute_target_http_proxy":           "target-http-proxy",
	"compute_target_https_proxy":          "target-https-proxy",
	"compute_target_pool":                 "target-pool",
	"compute_url_map":                     "url-map",
	"container_cluster":                   "cluster",
	"container_node_pool":                 "node-pool",
	"dns_managed_zone":                    "dns-zone",
	"dns_record_set":                      "dns-record",
	"iam_workload_identity_pool":          "workload-identity-pool",
	"iam_workload_identity_pool_provider": "workload-identity-provider",
	"kms_crypto_key":                      "kms-key",
	"kms_key_ring":                        "kms-keyring",
	"project_iam_custom_role":             "custom-role",
	"project_service":                     "service",
	"pubsub_subscription":                 "pubsub-subscription",
	"pubsub_topic":                        "pubsub-topic",
	"secret_manager_secret":               "secret",
	"service_account":                     "service-account",
	"service_networking_connection":       "private-services-access",
	"sql_database":                        "sql-database",
	"sql_database_instance":               "sql-instance",
	"sql_user":                            "sql-user",
	"storage_bucket":                      "bucket",
	"tpu_v2_queued_resource":              "queued-resource",
	"tpu_v2_vm":                           "tpu",
}

// kindOf is empty for a type that has no kind.
func kindOf(typeName string) string {
	if outOfScope[typeName] {
		return ""
	}
	return kinds[plain.Replace(typeName)]
}

// outOfScope holds the types whose kind has no such location.
var outOfScope = map[string]bool{
	"google_compute_global_network_endpoint_group": true,
	"google_compute_network_endpoint_group":        true,
	"google_compute_region_backend_bucket":         true,
	"google_compute_region_instance_template":      true,
}

var plain = strings.NewReplacer("google_", "", "_region_", "_", "_global_", "_")

// byHand gives the kind of each type that is not imported though it has one. A project's adoption needs gcloud's
// alpha component, and metadata may be secret.
var byHand = map[string]string{
	"google_project":                       "project",
	"google_compute_project_metadata":      "project-metadata",
	"google_compute_project_metadata_item": "project-metadata",
}

// projectFirst holds the kinds whose ids start with the bare project.
var projectFirst = map[string]bool{"service": true, "nat": true, "instance-group-member": true}
