package sandbox

import "slices"

// sharedVPC is a project's part in a Shared VPC, which the API calls XPN.
type sharedVPC struct {
	isHost   bool
	attached []string
	host     string
}

type xpnResource struct {
	ID   string `json:"id"`
	Type string `json:"type"`
}

func (s *Server) serveSharedVPC() {
	for verb, plan := range map[string]func(*request, *project) (change, error){
		"enableXpnHost":      enableHost,
		"disableXpnHost":     disableHost,
		"enableXpnResource":  s.attachProject,
		"disableXpnResource": s.detachProject,
	} {
		s.route("POST "+computeProjectPath+"/"+verb, func(r *request) (any, error) {
			p := s.project(r.vars["project"])
			planned, err := plan(r, p)
			return s.operate(r, verb, &p.forCompute().header, planned, err)
		})
	}
	s.route("GET "+computeProjectPath+"/getXpnHost", func(r *request) (any, error) {
		if host := s.project(r.vars["project"]).host; host != "" {
			return s.project(host).forCompute(), nil
		}
		return struct{}{}, nil
	})
	s.route("GET "+computeProjectPath+"/getXpnResources", s.attachedProjects)
}

func (s *Server) mayUseNetworksOf(project, owner string) bool {
	return project == owner || s.project(project).host == owner
}

func notAHost(p *project) error {
	return badRequest("Invalid resource usage: ''projects/%s' is not a shared VPC host project.'.", p.id)
}

func enableHost(_ *request, p *project) (change, error) {
	if p.host != "" {
		return change{}, badRequest("Invalid resource usage: 'A shared VPC service project cannot be a host project.'.")
	}
	return change{begin: func() { p.isHost = true }}, nil
}

func disableHost(_ *request, p *project) (change, error) {
	if len(p.attached) > 0 {
		return change{}, badRequest("Invalid resource usage: 'Cannot disable project as a shared VPC host because it has active service resources.'.")
	}
	return change{begin: func() { p.isHost = false }}, nil
}

func (s *Server) serviceProjectIn(r *request, host *project) (*project, error) {
	var sent struct {
		Resource xpnResource `json:"xpnResource"`
	}
	switch err := r.decode(&sent); {
	case err != nil:
		return nil, err
	case !host.isHost:
		return nil, notAHost(host)
	case sent.Resource.ID == "" || sent.Resource.Type != "PROJECT":
		return nil, invalid("resource.xpnResource", sent.Resource.ID, "Must name a project.")
	}
	return s.project(sent.Resource.ID), nil
}

func (s *Server) attachProject(r *request, host *project) (change, error) {
	service, err := s.serviceProjectIn(r, host)
	switch {
	case err != nil:
		return change{}, err
	case service.isHost:
		return change{}, badRequest("Invalid resource usage: 'A shared VPC host project cannot be a service project.'.")
	case service.host == host.id:
		return change{}, nil
	case service.host != "":
		return change{}, badRequest("Invalid resource usage: 'The resource 'projects/%s' is already linked to shared VPC host 'projects/%s'.'.", service.id, service.host)
	}
	return change{begin: func() { service.host, host.attached = host.id, append(host.attached, service.id) }},
		s.requireService(service, "compute.googleapis.com")
}

func (s *Server) detachProject(r *request, host *project) (change, error) {
	service, err := s.serviceProjectIn(r, host)
	if err != nil {
		return change{}, err
	}
	if service.host != host.id {
		return change{}, badRequest("Invalid resource usage: 'The resource 'projects/%s' is not linked to shared VPC host 'projects/%s'.'.", service.id, host.id)
	}
	if user := s.userOfNetworks(host, service); user != "" {
		return change{}, badRequest("Invalid resource usage: 'The resource '%s' is still linked to shared VPC host 'projects/%s'.'.", user, host.id)
	}
	return change{begin: func() {
		service.host = ""
		host.attached = slices.DeleteFunc(host.attached, func(id string) bool { return id == service.id })
	}}, nil
}

// userOfNetworks gives a resource of the service project that is in one of the host's networks, or "".
func (s *Server) userOfNetworks(host, service *project) string {
	for _, n := range s.store.paths("projects/" + host.id + "/global/networks") {
		for _, inNetwork := range s.store.usersOf(n) {
			for _, user := range append([]string{inNetwork}, s.store.usersOf(inNetwork)...) {
				if segmentAfter(user, "projects") == service.id {
					return user
				}
			}
		}
	}
	return ""
}

func (s *Server) attachedProjects(r *request) (any, error) {
	host := s.project(r.vars["project"])
	if !host.isHost {
		return nil, notAHost(host)
	}
	var resources []xpnResource
	for _, id := range host.attached {
		resources = append(resources, xpnResource{id, "PROJECT"})
	}
	return struct {
		Kind      string        `json:"kind"`
		Resources []xpnResource `json:"resources,omitempty"`
	}{"compute#projectsGetXpnResources", resources}, nil
}
