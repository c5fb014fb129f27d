// Package resourcemanager imitates cloudresourcemanager.googleapis.com: projects, and their IAM policies.
package resourcemanager

import (
	"salmon/internal/sandbox/api/iam"
	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/rpc"
)

func New(s *core.Server, policies *iam.API) {
	s.Register(core.Service{
		Name: "cloudresourcemanager", Title: "Cloud Resource Manager API",
		NewProject: func(p *core.Project) {
			policies.PolicyOf("projects/" + p.ID).Set([]rpc.Binding{
				{Role: "roles/owner", Members: []string{"user:user@example.com"}},
				{Role: "roles/editor", Members: []string{"serviceAccount:" + iam.DefaultAccount(p)}},
			})
		},
	})
	const project = "/cloudresourcemanager/v1/projects/{project}"
	s.Route("POST "+project+":getIamPolicy", func(r *core.Request) (any, error) {
		return policies.AnswerGetPolicy(r, r.Path())
	})
	s.Route("POST "+project+":setIamPolicy", func(r *core.Request) (any, error) {
		return policies.AnswerSetPolicy(r, r.Path())
	})
	s.Route("GET "+project, func(r *core.Request) (any, error) {
		p := s.Project(r.Vars["project"])
		return map[string]string{
			"projectId": p.ID, "name": p.ID, "projectNumber": p.Number, "lifecycleState": "ACTIVE",
		}, nil
	})
}
