package iam

import (
	"regexp"

	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/rpc"
)

// lateAgents has, by API, the domains of the service agents that exist only once they are asked for or first needed.
var lateAgents = map[string]string{
	"artifactregistry.googleapis.com": "gcp-sa-artifactregistry",
	"secretmanager.googleapis.com":    "gcp-sa-secretmanager",
	"sqladmin.googleapis.com":         "gcp-sa-cloud-sql",
	"storage.googleapis.com":          "gs-project-accounts",
}

func (s *API) serveAgents() {
	const pattern = "POST /serviceusage/v1beta1/projects/{project}/services/{service}:generateServiceIdentity"
	s.Route(pattern, func(r *core.Request) (any, error) {
		identity := map[string]string{}
		// Cloud Storage's agent can only be created through the Storage API.
		if service := r.Vars["service"]; lateAgents[service] != "" && service != "storage.googleapis.com" {
			identity["email"] = s.MakeAgent(s.Project(r.Vars["project"]), service)
		}
		return rpc.Operation{Name: "operations/finished.DONE_OPERATION", Done: true,
			Response: rpc.Any("google.api.serviceusage.v1beta1.ServiceIdentity", identity)}, nil
	})
}

// MakeAgent creates a project's service agent for an API if it is missing, and returns its email.
func (s *API) MakeAgent(p *core.Project, service string) string {
	email := "service-" + p.Number + "@" + lateAgents[service] + accountDomain
	if !s.agents[email] {
		s.agents[email] = true
		s.Spread(email)
	}
	return email
}

var agentEmail = regexp.MustCompile(`^service-(\d+)@([-a-z]+)\.iam\.gserviceaccount\.com$`)

// lacksAgent reports whether a service agent is missing. Those of an unknown project are assumed to exist.
func (s *API) lacksAgent(email string) bool {
	parts := agentEmail.FindStringSubmatch(email)
	if parts == nil || s.KnownProject(parts[1]) == nil {
		return false
	}
	for _, domain := range lateAgents {
		if domain == parts[2] {
			return !s.agents[email] || s.IsSpreading(email)
		}
	}
	return false
}
