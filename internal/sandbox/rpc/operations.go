package rpc

import (
	"cmp"
	"fmt"
	"path"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"salmon/internal/sandbox/core"
)

// Status is how a long-running operation failed.
type Status struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

// The codes of a Status.
const (
	ResourceExhausted = 8
	Internal          = 13
)

// FailureAsked gives the failure that a fault asks of this call's operation, or nil.
func FailureAsked(r *core.Request) *Status {
	switch r.Fault.Operation {
	case "":
		return nil
	case "stockout", "quota":
		return &Status{ResourceExhausted, cmp.Or(r.Fault.Message, "Resource has been exhausted (e.g. check quota).")}
	}
	return &Status{Internal, cmp.Or(r.Fault.Message, "Internal error encountered.")}
}

// Time is a time as these APIs write it.
func Time(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }

// An Operation is a google.longrunning.Operation.
type Operation struct {
	Name     string        `json:"name"`
	Metadata core.Resource `json:"metadata,omitzero"`
	Done     bool          `json:"done"`
	Error    *Status       `json:"error,omitempty"`
	Response core.Resource `json:"response,omitzero"`
}

// Any gives a message as it is now, tagged with a type such as google.protobuf.Empty.
func Any(typeName string, message core.Resource) core.Unknown {
	var members core.Unknown
	if err := core.Decode(core.Encode(message), &members); err != nil {
		panic(err) // A message is an object.
	}
	members["@type"] = jsontext.Value(core.Encode("type.googleapis.com/" + typeName))
	return members
}

// Empty is the response of an operation that has nothing to show.
func Empty() core.Unknown { return Any("google.protobuf.Empty", struct{}{}) }

// Operations are those of one API.
type Operations struct {
	server *core.Server
	byID   map[string]*Operation
}

// ServeOperations serves the operations under a parent such as "/NAME/v1/projects/{project}/locations/{location}".
func ServeOperations(s *core.Server, parent string) *Operations {
	o := &Operations{s, map[string]*Operation{}}
	s.Route("GET "+parent+"/operations/{operation}", func(r *core.Request) (any, error) {
		if operation := o.byID[r.Vars["operation"]]; operation != nil {
			return operation, nil
		}
		return nil, NotFound("Resource '%s' was not found", r.Path())
	})
	return o
}

// Start begins an operation under a parent's path, which may be empty. When its time is up, end
// makes the change and gives the response, or gives the failure.
func (o *Operations) Start(parent string, metadata core.Resource, end func() (core.Resource, *Status)) *Operation {
	id := fmt.Sprintf("operation-%d-%s", o.server.Clock.Now().UnixMilli(), o.server.NewHex(8))
	operation := &Operation{Name: path.Join(parent, "operations", id), Metadata: metadata}
	o.byID[id] = operation
	o.server.AfterOperation(func() {
		operation.Done = true
		operation.Response, operation.Error = end()
	})
	return operation
}

// Run is Start for a change that only a fault can make fail. commit makes it, and gives the response.
// An operation that takes no time is returned as done, so gcloud does not pause to poll it.
func (o *Operations) Run(r *core.Request, parent string, metadata core.Resource,
	commit func() core.Resource,
) *Operation {
	failure := FailureAsked(r)
	operation := o.Start(parent, metadata, func() (core.Resource, *Status) {
		if failure != nil {
			return nil, failure
		}
		return commit(), nil
	})
	o.server.Clock.CatchUp()
	return operation
}
