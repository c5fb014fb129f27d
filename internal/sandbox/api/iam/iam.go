// Package iam imitates iam.googleapis.com, and keeps the IAM policy of every API's resources.
package iam

import (
	"regexp"

	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/rpc"
)

type API struct {
	*core.Server
	// policies are kept by the path of their resource.
	policies   map[string]*rpc.Policy
	accountLag core.Lag
	// agents are the emails of the service agents that have been asked for.
	agents map[string]bool
}

func New(server *core.Server) *API {
	s := &API{
		Server: server, policies: map[string]*rpc.Policy{}, accountLag: core.Lag{Time: server.Options.Lag},
		agents: map[string]bool{},
	}
	s.Register(core.Service{
		Name: "iam", Title: "Identity and Access Management (IAM) API", NewProject: s.addDefaultAccount,
		Reads: regexp.MustCompile(`:queryTestablePermissions$`),
	})
	s.Store.OnRemove = append(s.Store.OnRemove, func(at string) { delete(s.policies, at) })
	s.serveAccounts()
	s.serveRoles()
	s.serveAgents()
	return s
}
