package core

import (
	"hash/crc32"
	"strconv"
	"strings"
)

// ByProjectID replaces the project's number in a path with its id. It creates a project that is new.
func (s *Server) ByProjectID(at string) string {
	named := SegmentAfter(at, "projects")
	if named == "" || named == "-" || named == "_" {
		return at
	}
	return strings.Replace(at, "projects/"+named, "projects/"+s.Project(named).ID, 1)
}

// ByProjectNumber replaces the project's id in a path with its number, as some APIs do.
func (s *Server) ByProjectNumber(at string) string {
	named := SegmentAfter(at, "projects")
	return strings.Replace(at, "projects/"+named, "projects/"+s.Project(named).Number, 1)
}

// A Project is what the APIs share about one.
type Project struct {
	ID     string
	Number string
	// BillingAccount is empty for a project that nobody pays for.
	BillingAccount string
	services       map[string]*serviceState
}

// Project gives the project with an id or a number. Every project exists: it
// is created when it is first named.
func (s *Server) Project(id string) *Project {
	if p := s.projects[id]; p != nil {
		return p
	}
	p := &Project{
		ID:       id,
		Number:   strconv.FormatInt(100_000_000_000+int64(crc32.ChecksumIEEE([]byte(id))), 10),
		services: map[string]*serviceState{},
	}
	s.projects[id], s.projects[p.Number] = p, p
	for _, service := range s.services {
		public := service.IsPublic != nil && service.IsPublic(id)
		p.services[service.host()] = &serviceState{enabled: !s.Options.APIsOff || service.OnAtFirst || public}
		if service.NewProject != nil {
			service.NewProject(p)
		}
	}
	return p
}

// KnownProject is Project for one that has been named before, and nil for any other.
func (s *Server) KnownProject(id string) *Project { return s.projects[id] }
