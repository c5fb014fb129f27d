package sandbox

// apis lists what the sandbox imitates. Each function adds its routes with
// Server.route, and what it can load with Server.loader.
var apis = []func(*Server){
	serveCompute,
	serveServiceUsage,
	serveIAM,
	serveResourceManager,
	serveGKE,
	serveTPU,
}

// endpoints names the APIs that gcloud is pointed at. Each is served under
// /NAME/, and is the service NAME.googleapis.com.
var endpoints = []string{"compute", "container", "tpu", "serviceusage", "iam", "cloudresourcemanager"}
