package sandbox

import (
	"hash/crc32"
	"strconv"
	"strings"
)

// project is what the APIs share about a project.
type project struct {
	id       string
	number   string
	services map[string]*serviceState
	policy   policy
	sharedVPC
}

// project gives the project with an id or a number. Every project exists: it
// comes into being when it is first named.
func (s *Server) project(id string) *project {
	if p := s.projects[id]; p != nil {
		return p
	}
	p := &project{
		id:       id,
		number:   strconv.FormatInt(100_000_000_000+int64(crc32.ChecksumIEEE([]byte(id))), 10),
		services: usualServices(),
	}
	s.projects[id], s.projects[p.number] = p, p
	p.policy = firstPolicy(p)
	s.addDefaultAccount(p)
	s.addDefaultNetwork(p)
	return p
}

// defaultServiceAccount is the account that VMs run as unless they name another.
func (p *project) defaultServiceAccount() string {
	return p.number + "-compute@developer.gserviceaccount.com"
}

// byProjectID respells a path that names its project by number.
func (s *Server) byProjectID(at string) string {
	named := segmentAfter(at, "projects")
	return strings.Replace(at, "projects/"+named, "projects/"+s.project(named).id, 1)
}
