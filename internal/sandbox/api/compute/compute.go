// Package compute imitates compute.googleapis.com. Each kind of resource is a collection in a file of its own, in one
// of the packages below this one. Their imports run one way: balancers > machines > networks > gce.
package compute

import (
	"regexp"

	"salmon/internal/sandbox/api/compute/balancers"
	"salmon/internal/sandbox/api/compute/gce"
	"salmon/internal/sandbox/api/compute/machines"
	"salmon/internal/sandbox/api/compute/networks"
	"salmon/internal/sandbox/api/iam"
	"salmon/internal/sandbox/core"
)

func New(server *core.Server, accounts *iam.API) *machines.API {
	vpc := networks.New(gce.New(server, accounts))
	server.Register(core.Service{
		Name: "compute", Title: "Compute Engine API", Version: "v1/",
		Reads:      regexp.MustCompile(`/(operations/[^/]+/wait|listInstances|listManagedInstances)$`),
		NewProject: vpc.AddDefaultNetwork, FaultError: gce.FaultError, IsPublic: machines.HasPublicImages,
		UnknownProject: func(_ *core.Request, project string) error { return gce.NotFound("projects/" + project) },
	})
	balancers.New(vpc)
	return machines.New(vpc)
}
