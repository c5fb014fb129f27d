// Package servicenetworking imitates servicenetworking.googleapis.com: a network's private connections to producers.
package servicenetworking

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"salmon/internal/sandbox/api/compute/networks"
	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/rpc"
)

type api struct {
	*core.Server
	compute    *networks.API
	operations *rpc.Operations
}

// A connection is stored at its peering's path, and deleted with it. A producer's resource uses that path.
type connection struct {
	Network string   `json:"network"`
	Peering string   `json:"peering"`
	Ranges  []string `json:"reservedPeeringRanges"`
	Service string   `json:"service"`

	network string // By its project's id.
}

func (c *connection) path() string { return networks.PeeringPath(c.network, c.Peering) }

const failedPrecondition = 9

func New(server *core.Server, compute *networks.API) {
	s := api{server, compute, rpc.ServeOperations(server, "/servicenetworking/v1")}
	s.Register(core.Service{Name: "servicenetworking", Title: "Service Networking API"})

	const connections = "/servicenetworking/v1/services/{service}/connections"
	s.Route("GET "+connections, s.list)
	s.Route("POST "+connections, s.connect)
	s.Route("PATCH "+connections+"/{name}", s.connect)
	s.Route("POST "+connections+"/{name}", s.disconnect)
}

// connectionOf gives the connection, with no ranges, that a request means by a network.
func (s api) connectionOf(r *core.Request, network string) (*connection, error) {
	if core.SegmentAfter(network, "projects") == "" || core.SegmentAfter(network, "networks") == "" {
		return nil, rpc.InvalidArgument("The network must be given as projects/{project}/global/networks/{network}.")
	}
	p, err := s.ProjectFor(r, core.SegmentAfter(network, "projects"))
	name, service := "/global/networks/"+core.SegmentAfter(network, "networks"), r.Vars["service"]
	return &connection{
		Network: "projects/" + p.Number + name, network: "projects/" + p.ID + name,
		Service: "services/" + service, Peering: strings.ReplaceAll(service, ".", "-"),
	}, err
}

func (s api) list(r *core.Request) (any, error) {
	asked, err := s.connectionOf(r, r.Query.Get("network"))
	if err != nil {
		return nil, err
	}
	if !s.Store.Has(asked.network) {
		return nil, rpc.InvalidArgument("The resource '%s' was not found", asked.network)
	}
	found := slices.DeleteFunc(core.FindAll[connection](s.Store, asked.network+"/peerings"),
		func(c *connection) bool { return r.Vars["service"] != "-" && c.Service != asked.Service })
	return struct {
		Connections []*connection `json:"connections,omitempty"`
	}{found}, nil
}

// connect serves a create and a patch, which also creates.
func (s api) connect(r *core.Request) (any, error) {
	var sent connection
	err := r.Decode(&sent)
	next, refusal := s.connectionOf(r, sent.Network)
	if err = core.FirstError(err, refusal); err != nil {
		return nil, err
	}
	next.Ranges = sent.Ranges
	return s.operate(r, func() (core.Resource, string) {
		if problem := s.check(r, next); problem != "" {
			return nil, problem
		}
		producer := fmt.Sprintf("projects/p%s-tp/global/networks/servicenetworking", core.HexDigest(next.path(), 16))
		s.compute.PeerWithProducer(next.network, next.Peering, producer)
		s.Store.Put(next.path(), next)
		return rpc.Any("google.cloud.servicenetworking.v1.Connection", next), ""
	}), nil
}

func (s api) check(r *core.Request, next *connection) (problem string) {
	if len(next.Ranges) == 0 {
		return "At least one allocated IP range must be given."
	}
	for _, name := range next.Ranges {
		if !s.compute.HasPeeringRange(next.network, name) {
			return fmt.Sprintf("Allocated IP range '%s' not found in network.", name)
		}
	}
	current := core.Find[connection](s.Store, next.path())
	if current == nil {
		return ""
	}
	lacks := func(ranges []string) func(string) bool {
		return func(name string) bool { return !slices.Contains(ranges, name) }
	}
	drops, adds := slices.ContainsFunc(current.Ranges, lacks(next.Ranges)),
		slices.ContainsFunc(next.Ranges, lacks(current.Ranges))
	switch {
	case r.Method == http.MethodPost && (drops || adds):
		return fmt.Sprintf("Cannot modify allocated ranges in CreateConnection. Please use UpdateConnection. "+
			"Existing allocated IP ranges: %v", current.Ranges)
	case drops && !strings.EqualFold(r.Query.Get("force"), "true"):
		return fmt.Sprintf("Cannot modify allocated ranges without force. Existing allocated IP ranges: %v",
			current.Ranges)
	}
	return ""
}

func (s api) disconnect(r *core.Request) (any, error) {
	var sent struct {
		Network string `json:"consumerNetwork"`
	}
	err := r.Decode(&sent)
	asked, refusal := s.connectionOf(r, sent.Network)
	if err = core.FirstError(err, refusal); err != nil {
		return nil, err
	}
	return s.operate(r, func() (core.Resource, string) {
		if len(s.Store.UsersOf(asked.path())) > 0 {
			return nil, "Failed to delete connection; Producer services (e.g. CloudSQL, Cloud Memstore, etc.) " +
				"are still using this connection."
		}
		s.compute.Unpeer(asked.network, asked.Peering)
		return rpc.Empty(), ""
	}), nil
}

// operate reports refusals through the operation, as this API does.
func (s api) operate(r *core.Request, end func() (response core.Resource, problem string)) *rpc.Operation {
	failure := rpc.FailureAsked(r)
	return s.operations.Start("", nil, func() (core.Resource, *rpc.Status) {
		if failure != nil {
			return nil, failure
		}
		response, problem := end()
		if problem != "" {
			return nil, &rpc.Status{Code: failedPrecondition, Message: problem}
		}
		return response, nil
	})
}
