// Package resourcemanager imitates cloudresourcemanager.googleapis.com: projects, and their IAM policies.
package resourcemanager

import (
	"strings"

	"salmon/internal/sandbox/api/iam"
	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/rpc"
)

const projects = "/cloudresourcemanager/v1/projects"

type api struct {
	*core.Server
	operations *rpc.Operations
}

func New(server *core.Server, policies *iam.API) {
	s := api{server, rpc.ServeOperations(server, "/cloudresourcemanager/v1")}
	s.Register(core.Service{
		Name: "cloudresourcemanager", Title: "Cloud Resource Manager API",
		// This API must be on in the caller's quota project, not in the target. With a user's login it always is.
		OnAtFirst: true,
		UnknownProject: func(r *core.Request, project string) error {
			if strings.HasSuffix(r.URL.Path, "IamPolicy") {
				return core.CallerDenied(r, project)
			}
			return nil
		},
		NewProject: func(p *core.Project) {
			policies.PolicyOf("projects/" + p.ID).Set([]rpc.Binding{
				{Role: "roles/owner", Members: []string{"user:user@example.com"}},
				{Role: "roles/editor", Members: []string{"serviceAccount:" + iam.DefaultAccount(p)}},
			})
		},
	})
	s.Route("POST "+projects+"/{project}:getIamPolicy", func(r *core.Request) (any, error) {
		return policies.AnswerGetPolicy(r, r.Path())
	})
	s.Route("POST "+projects+"/{project}:setIamPolicy", func(r *core.Request) (any, error) {
		return policies.AnswerSetPolicy(r, r.Path())
	})
	s.serveProjects()
}
