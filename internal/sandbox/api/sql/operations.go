package sql

import (
	"net/http"

	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/rpc"
)

type operation struct {
	Kind       string           `json:"kind"`
	Name       string           `json:"name"`
	Type       string           `json:"operationType"`
	Status     string           `json:"status"`
	User       string           `json:"user"`
	InsertTime string           `json:"insertTime"`
	StartTime  string           `json:"startTime,omitempty"`
	EndTime    string           `json:"endTime,omitempty"`
	SelfLink   string           `json:"selfLink"`
	TargetID   string           `json:"targetId"`
	TargetLink string           `json:"targetLink"`
	Project    string           `json:"targetProject"`
	Error      *operationErrors `json:"error,omitempty"`
}

type operationErrors struct {
	Kind   string           `json:"kind"`
	Errors []operationError `json:"errors"`
}

type operationError struct {
	Kind    string `json:"kind"`
	Code    string `json:"code"`
	Message string `json:"message"`
}

func inProgress() *core.Error {
	return core.ReasonError(http.StatusConflict, "operationInProgress",
		"Operation failed because another operation was already in progress. "+
			"Try your request after the current operation is complete.")
}

// operate starts an operation. An instance runs one at a time, counting those on its databases and users.
// finish makes the change, unless a fault has the operation fail.
func (s *api) operate(r *core.Request, in *instance, kind, target string, finish func()) (any, error) {
	if in.busy {
		return nil, inProgress()
	}
	name, failure := s.NewHex(32), rpc.FailureAsked(r)
	op := &operation{
		Kind: "sql#operation", Name: name, Type: kind, Status: "PENDING", User: "user@example.com",
		InsertTime: rpc.Time(s.Clock.Now()), SelfLink: link("projects/" + in.Project + "/operations/" + name),
		TargetID: in.Name, TargetLink: link(target), Project: in.Project,
	}
	s.operations[name], in.busy = op, true
	s.AfterOperation(func() {
		op.Status, op.StartTime, op.EndTime, in.busy = "DONE", op.InsertTime, rpc.Time(s.Clock.Now()), false
		if failure == nil {
			finish()
			return
		}
		op.Error = &operationErrors{
			"sql#operationErrors", []operationError{{"sql#operationError", "INTERNAL_ERROR", failure.Message}},
		}
	})
	s.Clock.CatchUp()
	return op, nil
}

func (s *api) getOperation(r *core.Request) (any, error) {
	if op := s.operations[r.Vars["operation"]]; op != nil {
		return op, nil
	}
	return nil, core.ReasonError(http.StatusNotFound, "operationDoesNotExist",
		"The Cloud SQL instance operation does not exist.")
}
