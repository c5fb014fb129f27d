package sandbox

import (
	"path/filepath"
	"slices"
	"strings"
)

// Env returns base, changed so that gcloud talks to the sandbox alone and
// finds none of the user's credentials. gcloud keeps its configuration in dir,
// which should be a fresh folder.
func (s *Server) Env(dir string, base []string) []string {
	env := slices.DeleteFunc(slices.Clone(base), leadsOutside)
	env = append(env,
		"SALMON_SANDBOX="+s.URL(),
		"CLOUDSDK_CONFIG="+dir,
		"KUBECONFIG="+filepath.Join(dir, "kubeconfig"),
		"CLOUDSDK_AUTH_ACCESS_TOKEN=dummy",
		"CLOUDSDK_CORE_CHECK_GCE_METADATA=false",
		// Without this gcloud probes the metadata server, whatever the line above says.
		"CLOUDSDK_METRICS_ENVIRONMENT=salmon",
		"GCE_METADATA_ROOT="+s.address,
		"GCE_METADATA_HOST="+s.address,
		"GCE_METADATA_IP="+s.address,
		"CLOUDSDK_CORE_DISABLE_USAGE_REPORTING=true",
		"CLOUDSDK_COMPONENT_MANAGER_DISABLE_UPDATE_CHECK=true",
		"CLOUDSDK_SURVEY_DISABLE_PROMPTS=true",
		// Any other API lands on the sandbox too, which refuses it.
		"https_proxy="+s.URL(),
		"http_proxy="+s.URL(),
		"no_proxy=127.0.0.1,localhost",
	)
	for _, name := range endpoints {
		url := s.URL() + "/" + name + "/"
		if name == "compute" {
			url += "v1/" // gcloud appends the version to the others.
		}
		env = append(env, "CLOUDSDK_API_ENDPOINT_OVERRIDES_"+strings.ToUpper(name)+"="+url)
	}
	return env
}

// leadsOutside reports whether a NAME=VALUE entry could lead gcloud to Google
// or to the user's credentials.
func leadsOutside(entry string) bool {
	name, _, _ := strings.Cut(strings.ToUpper(entry), "=")
	if strings.HasPrefix(name, "CLOUDSDK_PYTHON") {
		return false
	}
	for _, prefix := range []string{"CLOUDSDK_", "GOOGLE_", "GCLOUD_", "GCE_", "BOTO_", "DEVSHELL_"} {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	// SALMON_GCLOUD may start gcloud in a container or on another host, out of this environment's reach.
	return strings.HasSuffix(name, "_PROXY") ||
		slices.Contains([]string{"KUBECONFIG", "CLOUD_SHELL", "SALMON_SANDBOX", "SALMON_GCLOUD"}, name)
}
