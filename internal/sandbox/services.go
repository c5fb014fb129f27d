package sandbox

import (
	"net/http"
	"time"
)

// A Lag is how long a change takes to reach the other APIs. It lasts until
// both the time has passed and that many requests have been refused.
type Lag struct {
	Time     time.Duration
	Requests int
}

// propagation is a Lag that is under way.
type propagation struct {
	until    time.Time
	refusals int
}

func (l Lag) start(now time.Time) propagation { return propagation{now.Add(l.Time), l.Requests} }

// refuses reports whether a request comes too early, and counts it.
func (p *propagation) refuses(now time.Time) bool {
	if p.refusals > 0 {
		p.refusals--
		return true
	}
	return now.Before(p.until)
}

type serviceState struct {
	enabled  bool
	enabling propagation
}

func usualServices() map[string]*serviceState {
	services := map[string]*serviceState{
		"logging.googleapis.com":    {enabled: true},
		"monitoring.googleapis.com": {enabled: true},
	}
	for _, name := range endpoints {
		services[name+".googleapis.com"] = &serviceState{enabled: true}
	}
	return services
}

// DisableServices turns APIs off in a project, such as compute.googleapis.com.
func (s *Server) DisableServices(project string, services ...string) {
	defer s.lock()()
	for _, service := range services {
		s.project(project).services[service] = &serviceState{}
	}
}

var serviceTitles = map[string]string{
	"compute.googleapis.com":              "Compute Engine API",
	"container.googleapis.com":            "Kubernetes Engine API",
	"tpu.googleapis.com":                  "Cloud TPU API",
	"serviceusage.googleapis.com":         "Service Usage API",
	"iam.googleapis.com":                  "Identity and Access Management (IAM) API",
	"cloudresourcemanager.googleapis.com": "Cloud Resource Manager API",
	"logging.googleapis.com":              "Cloud Logging API",
	"monitoring.googleapis.com":           "Cloud Monitoring API",
}

// requireService fails unless an API is on in a project, and known to be.
func (s *Server) requireService(p *project, service string) error {
	if state := p.services[service]; state != nil && state.enabled && !state.enabling.refuses(s.clock.now()) {
		return nil
	}
	return serviceDisabled(service, p.id)
}

func serviceDisabled(service, project string) *apiError {
	url := "https://console.developers.google.com/apis/api/" + service + "/overview?project=" + project
	return rpcError(http.StatusForbidden, "PERMISSION_DENIED",
		"%s has not been used in project %s before or it is disabled. Enable it by visiting %s then retry. "+
			"If you enabled this API recently, wait a few minutes for the action to propagate to our systems and retry.",
		serviceTitles[service], project, url).
		withReason("usageLimits", "accessNotConfigured").
		withInfo("SERVICE_DISABLED", map[string]string{"service": service, "consumer": "projects/" + project, "activationUrl": url})
}
