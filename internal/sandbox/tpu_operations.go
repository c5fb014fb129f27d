package sandbox

import (
	"cmp"
	"fmt"
)

// A tpuChange is a request that has been found valid.
type tpuChange struct {
	verb  string
	state string // The node's meanwhile.
	apply func()
	undo  func() // Optional. It runs in place of apply if the operation fails.
}

func (s *Server) operateTPU(r *request, node *tpuNode, change tpuChange) *tpuOperation {
	version := r.vars["version"]
	messages := "type.googleapis.com/google.cloud.tpu." + version
	operation := &tpuOperation{Name: fmt.Sprintf("%s/operations/operation-%d-%s", locationPath(r), s.clock.now().UnixMilli(), s.newHex(8))}
	about := &operation.Metadata
	about.Type, about.APIVersion = messages+".OperationMetadata", version
	about.Verb, about.Target, about.CreateTime = change.verb, node.Name, s.rpcTime()
	s.tpu.operations[operation.Name] = operation

	before, failure := node.State, tpuFailure(r)
	node.State, node.running = change.state, operation
	s.afterOperation(func() {
		node.State, node.running = before, nil
		operation.Done, about.EndTime, operation.Error = true, s.rpcTime(), failure
		if failure != nil {
			if change.undo != nil {
				change.undo()
			}
			return
		}
		change.apply()
		operation.Response = []byte(`{"@type":"type.googleapis.com/google.protobuf.Empty"}`)
		if s.store.has(node.Name) {
			operation.Response = mergePatch(encode(node.in(version)), fmt.Appendf(nil, `{"@type":%q}`, messages+".Node"))
		}
	})
	return operation
}

// tpuFailure gives the error that a fault asks of this call's operation, or nil.
func tpuFailure(r *request) *rpcStatus {
	const internal = 13
	zone := r.vars["location"]
	switch cause := r.operationFailure(zone); r.fault.Operation {
	case "":
		return nil
	case "stockout":
		return &rpcStatus{resourceExhausted, cmp.Or(r.fault.Message, fmt.Sprintf("There is no more capacity in the zone %q; "+
			"you can try in another zone where Cloud TPU Nodes are offered (see https://cloud.google.com/tpu/docs/regions)", zone))}
	case "quota":
		return &rpcStatus{resourceExhausted, cause.message}
	default:
		return &rpcStatus{internal, cause.message}
	}
}

func (s *Server) getTPUOperation(r *request) (any, error) {
	at := locationPath(r) + "/operations/" + r.vars["operation"]
	if operation := s.tpu.operations[at]; operation != nil {
		return operation, nil
	}
	return nil, rpcNotFound("Resource '%s' was not found", at)
}
