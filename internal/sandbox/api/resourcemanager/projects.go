package resourcemanager

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/rpc"
)

const (
	active  = "ACTIVE"
	deleted = "DELETE_REQUESTED"
)

// Every project answers calls, but only one that was created or changed here is stored, and listed.
type project struct {
	ID         string            `json:"projectId"`
	Number     string            `json:"projectNumber"`
	Name       string            `json:"name"`
	State      string            `json:"lifecycleState"`
	CreateTime string            `json:"createTime,omitempty"`
	Labels     map[string]string `json:"labels,omitempty"`
	Parent     *parent           `json:"parent,omitempty"`
}

type parent struct {
	Type string `json:"type"`
	ID   string `json:"id"`
}

func (p *project) path() string { return "projects/" + p.ID }

func (s api) serveProjects() {
	s.Route("GET "+projects, s.list)
	s.Route("POST "+projects, s.create)
	on := func(method, verb string, handle func(*core.Request, *project) (any, error)) {
		s.Route(method+" "+projects+"/{project}"+verb, func(r *core.Request) (any, error) {
			p := s.Project(r.Vars["project"])
			implied := &project{
				ID: p.ID, Number: p.Number, Name: p.ID, State: active, CreateTime: "2020-01-01T00:00:00Z",
			}
			return handle(r, cmp.Or(core.Find[project](s.Store, r.Path()), implied))
		})
	}
	on("GET", "", func(_ *core.Request, p *project) (any, error) { return p, nil })
	on("PUT", "", s.update)
	on("DELETE", "", func(_ *core.Request, p *project) (any, error) { return s.move(p, active, deleted) })
	on("POST", ":undelete", func(_ *core.Request, p *project) (any, error) { return s.move(p, deleted, active) })
}

// list supports filters whose terms are all FIELD:VALUE or FIELD=VALUE, where a value may end in a star.
func (s api) list(r *core.Request) (any, error) {
	page, err := core.NewPage(r, "pageSize", 500, 500)
	if err != nil {
		return nil, err
	}
	terms := filterTerm.FindAllStringSubmatch(r.Query.Get("filter"), -1)
	if rest := filterTerm.ReplaceAllString(r.Query.Get("filter"), ""); strings.Trim(rest, " ()AND") != "" {
		return nil, core.NotImitated("the filter %q", r.Query.Get("filter"))
	}
	page.Keep = func(resource []byte) bool {
		for _, term := range terms {
			field := map[string]string{"id": "projectId"}[term[1]]
			if matches, _ := path.Match(term[2], gjson.GetBytes(resource, cmp.Or(field, term[1])).Str); !matches {
				return false
			}
		}
		return true
	}
	return page.Reply("projects", s.StalePaths("projects"), s.StaleView), nil
}

var (
	filterTerm = regexp.MustCompile(`([-\w.]+) ?[:=] ?"?([-\w*]+)"?`)
	validID    = regexp.MustCompile(`^[a-z][-a-z0-9]{4,28}[a-z0-9]$`)
	validName  = regexp.MustCompile(`^[-a-zA-Z0-9'" !]{4,30}$`)
)

func (p *project) check() error {
	if p.Name = cmp.Or(p.Name, p.ID); !validName.MatchString(p.Name) {
		return rpc.InvalidArgument("field [name] has issue [project display name is invalid]")
	}
	return rpc.CheckLabels(p.Labels)
}

func (s api) create(r *core.Request) (any, error) {
	p := &project{}
	switch err := r.Decode(p); {
	case err != nil:
		return nil, err
	case !validID.MatchString(p.ID) || strings.Contains(p.ID, "google"):
		return nil, rpc.InvalidArgument("field [project_id] has issue [project_id is invalid]")
	case s.Store.Has(p.path()):
		return nil, rpc.Exists("Requested entity already exists")
	}
	if err := p.check(); err != nil {
		return nil, err
	}
	const messages = "google.cloudresourcemanager.v1."
	progress := rpc.Any(messages+"ProjectCreationStatus", map[string]bool{"gettable": true, "ready": true})
	return s.operations.Run(r, "", progress, func() core.Resource {
		shared := s.Project(p.ID)
		shared.BillingAccount = ""
		p.Number, p.State, p.CreateTime = shared.Number, active, rpc.Time(s.Clock.Now())
		core.KeepStale[project](s.Server, p.path())
		s.Spread(p.path())
		s.Store.Put(p.path(), p)
		return rpc.Any(messages+"Project", p)
	}), nil
}

func (s api) update(r *core.Request, p *project) (any, error) {
	next := &project{}
	if err := r.Decode(next); err != nil {
		return nil, err
	}
	if p.State != active {
		return nil, rpc.NotNow("Project %s is not active.", p.ID)
	}
	next.ID, next.Number, next.State, next.CreateTime = p.ID, p.Number, p.State, p.CreateTime
	next.Parent = cmp.Or(next.Parent, p.Parent)
	if err := next.check(); err != nil {
		return nil, err
	}
	core.KeepStale[project](s.Server, p.path())
	s.Store.Put(p.path(), next)
	return next, nil
}

// move deletes or undeletes a project. A delete ends its billing, which an undelete does not bring back.
func (s api) move(p *project, from, to string) (any, error) {
	if p.State != from {
		return nil, rpc.NotNow("Project %s is in the state %s.", p.ID, p.State)
	}
	core.KeepStale[project](s.Server, p.path())
	p.State, s.Project(p.ID).BillingAccount = to, ""
	s.Store.Put(p.path(), p)
	return struct{}{}, nil
}
