package tpu

import (
	"cmp"
	"fmt"

	"salmon/internal/sandbox/api/compute/gce"
	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/rpc"
)

// A change is a request that has been found valid.
type change struct {
	verb  string
	state string // The node's state during the operation.
	apply func()
	undo  func() // Optional. It runs in place of apply if the operation fails.
}

func (s *API) describeOperation(r *core.Request, verb, target string) *operationMetadata {
	version := r.Vars["version"]
	return &operationMetadata{
		Type: "type.googleapis.com/google.cloud.tpu." + version + ".OperationMetadata", APIVersion: version,
		Verb: verb, Target: target, CreateTime: rpc.Time(s.Clock.Now()),
	}
}

func (s *API) operate(r *core.Request, node *Node, change change) *rpc.Operation {
	version := r.Vars["version"]
	messages := "google.cloud.tpu." + version
	about := s.describeOperation(r, change.verb, node.Name)
	before, failure := node.State, tpuFailure(r)
	node.State, node.busy = change.state, true
	return s.operations.Start(rpc.LocationPath(r), about, func() (core.Resource, *rpc.Status) {
		node.State, node.busy, about.EndTime = before, false, rpc.Time(s.Clock.Now())
		if failure != nil {
			if change.undo != nil {
				change.undo()
			}
			return nil, failure
		}
		if change.apply(); !s.Store.Has(node.Name) {
			return rpc.Empty(), nil
		}
		return rpc.Any(messages+".Node", node.in(version)), nil
	})
}

// tpuFailure gives the error that a fault asks of this call's operation, or nil.
func tpuFailure(r *core.Request) *rpc.Status {
	zone := r.Vars["location"]
	switch cause := gce.FailureAsked(r, zone); r.Fault.Operation {
	case "":
		return nil
	case "stockout":
		return &rpc.Status{Code: rpc.ResourceExhausted,
			Message: cmp.Or(r.Fault.Message, fmt.Sprintf("There is no more capacity in the zone %q; "+
				"you can try in another zone where Cloud TPU Nodes are offered (see "+
				"https://cloud.google.com/tpu/docs/regions)", zone))}
	case "quota":
		return &rpc.Status{Code: rpc.ResourceExhausted, Message: cause.Message}
	default:
		return &rpc.Status{Code: rpc.Internal, Message: cause.Message}
	}
}
