package iam

import (
	"regexp"
	"strings"

	"salmon/nodes/gcp/internal/kind"
)

// agentAPIs maps the email domain of each of Google's service agents to its API. An API creates its agent only on
// request or on first use, and until then IAM refuses grants to it.
var agentAPIs = map[string]string{
	"compute-system":          kind.ComputeAPI,
	"container-engine-robot":  "container.googleapis.com",
	"gcp-sa-artifactregistry": "artifactregistry.googleapis.com",
	"gcp-sa-cloud-sql":        "sqladmin.googleapis.com",
	"gcp-sa-cloudkms":         "cloudkms.googleapis.com",
	"gcp-sa-cloudscheduler":   "cloudscheduler.googleapis.com",
	"gcp-sa-pubsub":           "pubsub.googleapis.com",
	"gcp-sa-secretmanager":    "secretmanager.googleapis.com",
	"cloud-tpu":               "tpu.googleapis.com",
	"gs-project-accounts":     "storage.googleapis.com",
	"serverless-robot-prod":   "run.googleapis.com",
	"service-networking":      "servicenetworking.googleapis.com",
}

var agentMember = regexp.MustCompile(`^serviceAccount:service-(\d+|\{[^}]+\})@([-a-z]+)\.iam\.gserviceaccount\.com$`)

// An agent is the account that one of Google's APIs uses for a project. project is an id or a number.
type agent struct{ project, api string }

func agentOf(who string) (_ agent, is bool) {
	parts := agentMember.FindStringSubmatch(who)
	if parts == nil || agentAPIs[parts[2]] == "" {
		return agent{}, false
	}
	return agent{strings.Trim(parts[1], "{}"), agentAPIs[parts[2]]}, true
}

// apiPath assumes that a project number means the binding's own project. A wrong guess only affects ordering.
func (a agent) apiPath(binding kind.Declared) string {
	if kind.IsProjectNumber(a.project) {
		return kind.APIPath(binding.Place().Project, a.api)
	}
	return kind.APIPath(a.project, a.api)
}
