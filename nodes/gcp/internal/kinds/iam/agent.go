package iam

import (
	"regexp"
	"strings"

	"salmon/nodes/gcp/internal/kind"
)

// agentAPIs has the APIs of Google's service agents, by the domains of their emails. An API makes its agent only when
// it is asked for it or first needs it, and IAM takes no grant to one before that.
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

// An agent is the account with which one of Google's APIs acts for a project. That may be given by its number.
type agent struct{ project, api string }

func agentOf(who string) (_ agent, is bool) {
	parts := agentMember.FindStringSubmatch(who)
	if parts == nil || agentAPIs[parts[2]] == "" {
		return agent{}, false
	}
	return agent{strings.Trim(parts[1], "{}"), agentAPIs[parts[2]]}, true
}

// apiPath takes a project's number for that of the binding's own project, since only an edge rests on it.
func (a agent) apiPath(binding kind.Declared) string {
	if kind.IsProjectNumber(a.project) {
		return kind.APIPath(binding.Project(), a.api)
	}
	return kind.APIPath(a.project, a.api)
}
