package sandbox

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
)

type serviceUsage struct {
	*Server
	operations map[string]*usageOperation
}

type usageService struct {
	Name   string      `json:"name"`
	Config usageConfig `json:"config"`
	State  string      `json:"state"`
	Parent string      `json:"parent"`
}

type usageConfig struct {
	Name  string `json:"name"`
	Title string `json:"title,omitempty"`
}

type usageOperation struct {
	Name     string            `json:"name"`
	Done     bool              `json:"done,omitempty"`
	Response map[string]string `json:"response,omitempty"`
	Error    *usageError       `json:"error,omitempty"`
}

type usageError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func serveServiceUsage(s *Server) {
	u := serviceUsage{s, map[string]*usageOperation{}}
	const services = "/serviceusage/v1/projects/{project}/services"
	s.route("GET "+services, u.listServices)
	s.route("GET "+services+"/{service}", func(r *request) (any, error) {
		return u.describe(r, r.vars["service"]), checkServices(r.vars["service"])
	})
	s.route("POST "+services+"/{service}:enable", func(r *request) (any, error) {
		return u.switchServices(r, "EnableServiceResponse", true, r.vars["service"])
	})
	s.route("POST "+services+"/{service}:disable", func(r *request) (any, error) {
		return u.switchServices(r, "DisableServiceResponse", false, r.vars["service"])
	})
	s.route("POST "+services+":batchEnable", u.batchEnable)
	s.route("GET /serviceusage/v1/operations/{name}", func(r *request) (any, error) {
		if op := u.operations["operations/"+r.vars["name"]]; op != nil {
			return op, nil
		}
		return nil, rpcError(http.StatusNotFound, "NOT_FOUND", "Operation %s was not found.", r.vars["name"])
	})
}

// SetServiceLag keeps each API that is enabled from now on denied for a while.
func (s *Server) SetServiceLag(lag Lag) {
	defer s.lock()()
	s.serviceLag = lag
}

var validService = regexp.MustCompile(`^[a-z][-a-z0-9.]*\.googleapis\.com$`)

func checkServices(names ...string) error {
	for _, name := range names {
		if !validService.MatchString(name) {
			return rpcError(http.StatusForbidden, "PERMISSION_DENIED", "Not found or permission denied for service(s): %s.", name)
		}
	}
	return nil
}

func (u serviceUsage) describe(r *request, name string) usageService {
	p := u.project(r.vars["project"])
	parent, state := "projects/"+p.number, "DISABLED"
	if known := p.services[name]; known != nil && known.enabled {
		state = "ENABLED"
	}
	return usageService{parent + "/services/" + name, usageConfig{name, serviceTitles[name]}, state, parent}
}

func (u serviceUsage) listServices(r *request) (any, error) {
	wanted := r.query.Get("filter")
	if !slices.Contains([]string{"", "state:ENABLED", "state:DISABLED"}, wanted) {
		return nil, invalidArgument("The filter must be state:ENABLED or state:DISABLED.")
	}
	p, err := newPage(r, "pageSize", 50, 200)
	if err != nil {
		return nil, err
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(u.project(r.vars["project"]).services)), func(name string) bool {
		return wanted != "" && wanted != "state:"+u.describe(r, name).State
	})
	services := p.take(names, func(name string) resource { return u.describe(r, name) })
	return struct {
		Services      []resource `json:"services,omitempty"`
		NextPageToken string     `json:"nextPageToken,omitempty"`
	}{services, p.nextToken}, nil
}

func (u serviceUsage) batchEnable(r *request) (any, error) {
	var sent struct {
		ServiceIDs []string `json:"serviceIds"`
	}
	if err := r.decode(&sent); err != nil {
		return nil, err
	}
	if len(sent.ServiceIDs) == 0 || len(sent.ServiceIDs) > 20 {
		return nil, invalidArgument("A single request can enable from 1 to 20 services.")
	}
	return u.switchServices(r, "BatchEnableServicesResponse", true, sent.ServiceIDs...)
}

func (u serviceUsage) switchServices(r *request, responseType string, on bool, names ...string) (any, error) {
	if err := checkServices(names...); err != nil {
		return nil, err
	}
	if on && slices.Contains(names, "container.googleapis.com") {
		names = append(names, "compute.googleapis.com") // GKE depends on it.
	}
	p, failure := u.project(r.vars["project"]), r.operationFailure("")
	op := &usageOperation{Name: fmt.Sprintf("operations/acf.p2-%s-%x", p.number, u.newID())}
	u.operations[op.Name] = op
	u.afterOperation(func() {
		op.Done = true
		if failure != nil {
			op.Error = &usageError{Code: 13, Message: failure.message} // 13 is INTERNAL.
			return
		}
		op.Response = map[string]string{"@type": "type.googleapis.com/google.api.serviceusage.v1." + responseType}
		for _, name := range names {
			if state := p.services[name]; state == nil || state.enabled != on {
				p.services[name] = &serviceState{enabled: on, enabling: u.serviceLag.start(u.clock.now())}
			}
		}
	})
	// One that has already ended is given as such, which spares gcloud a pause before its first poll.
	u.clock.catchUp()
	return op, nil
}
