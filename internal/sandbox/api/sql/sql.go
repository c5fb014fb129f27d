// Package sql imitates sqladmin.googleapis.com: instances, and their databases and users. No database runs.
package sql

import (
	"net/http"

	"salmon/internal/sandbox/api/iam"
	"salmon/internal/sandbox/core"
)

type api struct {
	*core.Server
	iam        *iam.API
	operations map[string]*operation
	addresses  int
}

func New(server *core.Server, accounts *iam.API) {
	s := &api{Server: server, iam: accounts, operations: map[string]*operation{}}
	s.Register(core.Service{
		Name: "sqladmin", Title: "Cloud SQL Admin API", Property: "sql", FaultError: faultError, Older: true,
	})
	for _, version := range []string{"sql/v1beta4", "v1"} {
		project := "/sqladmin/" + version + "/projects/{project}"
		s.Route("GET "+project+"/operations/{operation}", s.getOperation)
		s.Route("GET "+project+"/tiers", listTiers)
		s.serveInstances(project + "/instances")
		s.serveDatabases(project + "/instances/{instance}/databases")
		s.serveUsers(project + "/instances/{instance}/users")
	}
	core.LoadAs[instance](server, "projects/*/instances/*")
	core.LoadAs[database](server, "projects/*/instances/*/databases/*")
}

func link(at string) string { return "https://sqladmin.googleapis.com/sql/v1beta4/" + at }

func invalid(format string, args ...any) error {
	return core.ReasonError(http.StatusBadRequest, "invalid", "Invalid request: "+format+".", args...)
}

func notFound() error {
	return core.NewError(http.StatusNotFound, "NOT_FOUND", "Not Found").WithReason("global", "notFound")
}

func faultError(r *core.Request) *core.Error {
	switch {
	case r.Fault.Error == "in-progress":
		return inProgress()
	case r.Fault.Status == http.StatusForbidden:
		return core.ReasonError(http.StatusForbidden, "notAuthorized",
			"The client is not authorized to make this request.")
	}
	return nil
}
