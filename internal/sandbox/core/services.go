package core

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// A Service describes an API to the core.
type Service struct {
	// Name is "compute" for compute.googleapis.com. The API's routes start with /NAME/.
	Name string
	// Title is its name in messages.
	Title string
	// Property is its name among gcloud's endpoint overrides, if that is not Name.
	Property string
	// Version ends the override of an API for which gcloud does not append one, such as "v1/".
	Version string
	// ByHost is for an API whose host gcloud prefixes with a region. It is reached through the proxy.
	ByHost bool
	// Needs names the services that are enabled along with it.
	Needs []string
	// Reads matches the paths of the calls that change nothing but are not a GET.
	Reads *regexp.Regexp
	// Enums are needed only where clients use their numbers.
	Enums Enums
	// NewProject adds what every project starts with. Optional.
	NewProject func(*Project)
	// FaultError words the error that a request's fault asks for, or gives nil for the usual wording. Optional.
	FaultError func(*Request) *Error
	// Older says that its own errors have a reason and no status, so that gcloud prints their HTTP code.
	Older bool
	// UnknownProject words the refusal of a project that is too new, or gives nil to let the call through. Optional.
	UnknownProject func(r *Request, project string) error
	// OnAtFirst says that it works in a new project before anything is enabled.
	OnAtFirst bool
	// IsPublic reports whether anyone may use a project's resources. The API is always on there. Optional.
	IsPublic func(project string) bool
}

func (service Service) host() string { return service.Name + ".googleapis.com" }

// Register adds an API, which is on in every project unless the options say otherwise.
// Its routes and loaders are added apart.
func (s *Server) Register(service Service) { s.services = append(s.services, service) }

// Service gives the API with a name such as compute.googleapis.com, or the zero Service.
func (s *Server) Service(host string) Service {
	for _, service := range s.services {
		if service.host() == host {
			return service
		}
	}
	return Service{}
}

// serviceAt gives the API of a path: /NAME/…, or /upload/NAME/… and the like.
func (s *Server) serviceAt(path string) Service {
	segments := strings.SplitN(path+"//", "/", 4)
	if service := s.Service(segments[1] + ".googleapis.com"); service.Name != "" {
		return service
	}
	return s.Service(segments[2] + ".googleapis.com")
}

// localURL gives the sandbox's own form of a URL that was meant for NAME.DOMAIN or REGION-NAME.DOMAIN.
func (s *Server) localURL(host string, target *url.URL) *url.URL {
	local := &url.URL{Path: target.Path, RawQuery: target.RawQuery}
	label, _, _ := strings.Cut(host, ".")
	if name := label[strings.LastIndex(label, "-")+1:]; name != "" && name != "www" &&
		s.serviceAt(local.Path).Name != name && !strings.HasPrefix(local.Path, "/batch/") {
		local.Path = "/" + name + local.Path
	}
	return local
}

// ServiceNames gives the services that have ever been on in a project, in order.
func (p *Project) ServiceNames() []string { return slices.Sorted(maps.Keys(p.services)) }

func (p *Project) IsEnabled(service string) bool {
	return p.services[service] != nil && p.services[service].enabled
}

// SwitchService turns a service on or off. One that comes on stays denied for the service lag.
func (s *Server) SwitchService(p *Project, service string, on bool) {
	if p.services[service] == nil || p.IsEnabled(service) != on {
		p.services[service] = &serviceState{enabled: on, enabling: s.serviceLag.Start(s.Clock.Now())}
	}
}

// ProjectFor gives the project that a request is about, unless the request's API is off there.
func (s *Server) ProjectFor(r *Request, id string) (*Project, error) {
	p := s.Project(id)
	if r.direct {
		return p, nil
	}
	if err := s.RequireKnown(r, p); err != nil {
		return p, err
	}
	return p, s.RequireService(p, r.service.host())
}

type serviceState struct {
	enabled  bool
	enabling Propagation
}

// DisableServices turns APIs off in a project, such as compute.googleapis.com.
func (s *Server) DisableServices(project string, services ...string) {
	defer s.Lock()()
	for _, service := range services {
		s.Project(project).services[service] = &serviceState{}
	}
}

// RequireService fails unless an API is on in a project and its lag has passed.
func (s *Server) RequireService(p *Project, service string) error {
	if state := p.services[service]; state != nil && state.enabled && !state.enabling.Refuses(s.Clock.Now()) {
		return nil
	}
	return s.serviceDisabled(service, p.ID)
}

func (s *Server) serviceDisabled(service, project string) *Error {
	url := "https://console.developers.google.com/apis/api/" + service + "/overview?project=" + project
	return NewError(http.StatusForbidden, "PERMISSION_DENIED",
		"%s has not been used in project %s before or it is disabled. Enable it by visiting %s then retry. "+
			"If you enabled this API recently, wait a few minutes for the action to propagate to our systems and "+
			"retry.",
		cmp.Or(s.Service(service).Title, service), project, url).
		WithReason("usageLimits", "accessNotConfigured").
		WithInfo("SERVICE_DISABLED",
			map[string]string{"service": service, "consumer": "projects/" + project, "activationUrl": url})
}

// SetServiceLag keeps each API that is enabled from now on denied for a while.
func (s *Server) SetServiceLag(lag Lag) {
	defer s.Lock()()
	s.serviceLag = lag
}
