// Package billing imitates cloudbilling.googleapis.com: the link from a project to its billing account.
// Every account exists and is open. Nothing costs anything, and a project without one still works.
package billing

import (
	"path"
	"regexp"

	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/rpc"
)

// usualAccount pays for a project that was not created in the sandbox.
const usualAccount = "billingAccounts/000000-000000-000000"

type link struct {
	Name    string `json:"name"`
	Project string `json:"projectId"`
	Account string `json:"billingAccountName"`
	Enabled bool   `json:"billingEnabled"`
}

func linkOf(p *core.Project) link {
	return link{"projects/" + p.ID + "/billingInfo", p.ID, p.BillingAccount, p.BillingAccount != ""}
}

func New(s *core.Server) {
	s.Register(core.Service{
		Name: "cloudbilling", Title: "Cloud Billing API", OnAtFirst: true, UnknownProject: core.CallerDenied,
		NewProject: func(p *core.Project) { p.BillingAccount = usualAccount },
	})
	// The API need not be on in the project that is linked, so the wildcard is not {project}.
	const info = "/cloudbilling/v1/projects/{id}/billingInfo"
	on := func(method string, handle func(*core.Request, *core.Project) (any, error)) {
		s.Route(method+" "+info, func(r *core.Request) (any, error) {
			p := s.Project(r.Vars["id"])
			if err := s.RequireKnown(r, p); err != nil {
				return nil, err
			}
			return handle(r, p)
		})
	}
	on("GET", func(_ *core.Request, p *core.Project) (any, error) { return linkOf(p), nil })
	on("PUT", relink)
	s.Route("POST /cloudbilling/v1/billingAccounts/{id}:testIamPermissions", rpc.GrantAll)
	s.Route("GET /cloudbilling/v1/billingAccounts/{id}", func(r *core.Request) (any, error) {
		return struct {
			Name string `json:"name"`
			Open bool   `json:"open"`
		}{path.Join("billingAccounts", r.Vars["id"]), true}, nil
	})
}

var validAccount = regexp.MustCompile(`^(billingAccounts/[-\w]+)?$`)

func relink(r *core.Request, p *core.Project) (any, error) {
	var sent link
	if err := r.Decode(&sent); err != nil {
		return nil, err
	}
	if !validAccount.MatchString(sent.Account) {
		return nil, rpc.InvalidArgument("Request contains an invalid argument.")
	}
	p.BillingAccount = sent.Account
	return linkOf(p), nil
}
