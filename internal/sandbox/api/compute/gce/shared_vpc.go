package gce

import (
	"slices"

	"salmon/internal/sandbox/core"
)

// sharedVPC is a project's part in a Shared VPC, which the API calls XPN.
type sharedVPC struct {
	*core.Project
	isHost   bool
	attached []string
	host     string
}

func (s *Base) sharedVPCOf(project string) *sharedVPC {
	p := s.Project(project)
	if s.sharedVPCs[p.ID] == nil {
		s.sharedVPCs[p.ID] = &sharedVPC{Project: p}
	}
	return s.sharedVPCs[p.ID]
}

type xpnResource struct {
	ID   string `json:"id"`
	Type string `json:"type"`
}

func (s *Base) serveSharedVPC() {
	for verb, plan := range map[string]func(*core.Request, *sharedVPC) (Change, error){
		"enableXpnHost":      enableHost,
		"disableXpnHost":     disableHost,
		"enableXpnResource":  s.attachProject,
		"disableXpnResource": s.detachProject,
	} {
		s.Route("POST "+ProjectPath+"/"+verb, func(r *core.Request) (any, error) {
			p := s.sharedVPCOf(r.Vars["project"])
			planned, err := plan(r, p)
			return s.operate(r, verb, &s.describeProject(p.Project).Header, planned, err)
		})
	}
	s.Route("GET "+ProjectPath+"/getXpnHost", func(r *core.Request) (any, error) {
		if host := s.sharedVPCOf(r.Vars["project"]).host; host != "" {
			return s.describeProject(s.Project(host)), nil
		}
		return struct{}{}, nil
	})
	s.Route("GET "+ProjectPath+"/getXpnResources", s.attachedProjects)
}

func (s *Base) MayUseNetworksOf(project, owner string) bool {
	return project == owner || s.sharedVPCOf(project).host == owner
}

func notAHost(p *sharedVPC) error {
	return BadRequest("Invalid resource usage: ''projects/%s' is not a shared VPC host project.'.", p.ID)
}

func enableHost(_ *core.Request, p *sharedVPC) (Change, error) {
	if p.host != "" {
		return Change{}, BadRequest("Invalid resource usage: 'A shared VPC service project cannot be a host project.'.")
	}
	return Change{Begin: func() { p.isHost = true }}, nil
}

func disableHost(_ *core.Request, p *sharedVPC) (Change, error) {
	if len(p.attached) > 0 {
		return Change{}, BadRequest("Invalid resource usage: 'Cannot disable project as a shared VPC host because " +
			"it has active service resources.'.")
	}
	return Change{Begin: func() { p.isHost = false }}, nil
}

func (s *Base) serviceProjectIn(r *core.Request, host *sharedVPC) (*sharedVPC, error) {
	var sent struct {
		Resource xpnResource `json:"xpnResource"`
	}
	switch err := r.Decode(&sent); {
	case err != nil:
		return nil, err
	case !host.isHost:
		return nil, notAHost(host)
	case sent.Resource.ID == "" || sent.Resource.Type != "PROJECT":
		return nil, Invalid("resource.xpnResource", sent.Resource.ID, "Must name a project.")
	}
	return s.sharedVPCOf(sent.Resource.ID), nil
}

func (s *Base) attachProject(r *core.Request, host *sharedVPC) (Change, error) {
	service, err := s.serviceProjectIn(r, host)
	switch {
	case err != nil:
		return Change{}, err
	case service.isHost:
		return Change{}, BadRequest("Invalid resource usage: 'A shared VPC host project cannot be a service project.'.")
	case service.host == host.ID:
		return Change{}, nil
	case service.host != "":
		return Change{}, BadRequest("Invalid resource usage: 'The resource 'projects/%s' is already linked to "+
			"shared VPC host 'projects/%s'.'.", service.ID, service.host)
	}
	return Change{Begin: func() { service.host, host.attached = host.ID, append(host.attached, service.ID) }},
		s.RequireService(service.Project, "compute.googleapis.com")
}

func (s *Base) detachProject(r *core.Request, host *sharedVPC) (Change, error) {
	service, err := s.serviceProjectIn(r, host)
	if err != nil {
		return Change{}, err
	}
	if service.host != host.ID {
		return Change{},
			BadRequest("Invalid resource usage: 'The resource 'projects/%s' is not linked to shared VPC host "+
				"'projects/%s'.'.", service.ID, host.ID)
	}
	if user := s.userOfNetworks(host, service); user != "" {
		return Change{},
			BadRequest("Invalid resource usage: 'The resource '%s' is still linked to shared VPC host 'projects/%s'.'.",
				user, host.ID)
	}
	return Change{Begin: func() {
		service.host = ""
		host.attached = slices.DeleteFunc(host.attached, func(id string) bool { return id == service.ID })
	}}, nil
}

// userOfNetworks gives a resource of the service project that is in one of the host's networks, or "".
func (s *Base) userOfNetworks(host, service *sharedVPC) string {
	for _, n := range s.Store.Paths("projects/" + host.ID + "/global/networks") {
		for _, inNetwork := range s.Store.UsersOf(n) {
			for _, user := range append([]string{inNetwork}, s.Store.UsersOf(inNetwork)...) {
				if core.SegmentAfter(user, "projects") == service.ID {
					return user
				}
			}
		}
	}
	return ""
}

func (s *Base) attachedProjects(r *core.Request) (any, error) {
	host := s.sharedVPCOf(r.Vars["project"])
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
