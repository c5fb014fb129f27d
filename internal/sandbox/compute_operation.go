package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// A change is a write that has been checked but not made. begin runs at once,
// and finish when the operation ends. A change with a finish holds its resource
// until then. Either may be nil.
type change struct {
	begin, finish func()
}

func run(step func()) {
	if step != nil {
		step()
	}
}

type operation struct {
	header
	OperationType       string           `json:"operationType"`
	TargetLink          string           `json:"targetLink"`
	TargetID            int64String      `json:"targetId,omitempty"`
	Status              string           `json:"status"`
	User                string           `json:"user"`
	Progress            int              `json:"progress"`
	InsertTime          string           `json:"insertTime"`
	StartTime           string           `json:"startTime"`
	EndTime             string           `json:"endTime,omitempty"`
	Error               *operationErrors `json:"error,omitempty"`
	HTTPErrorStatusCode int              `json:"httpErrorStatusCode,omitempty"`
	HTTPErrorMessage    string           `json:"httpErrorMessage,omitempty"`

	ends time.Time
}

type operationErrors struct {
	Errors []operationError `json:"errors"`
}

type operationError struct {
	Code    string            `json:"code"`
	Message string            `json:"message"`
	Details []operationDetail `json:"errorDetails,omitempty"`
}

// Error lets a check return a failure that GCP reports through the operation, not the reply.
func (f *operationFailure) Error() string { return f.message }

// operate starts the operation for a write whose check gave planned and err.
func (s *Server) operate(r *request, verb string, target *header, planned change, err error) (any, error) {
	at := target.path()
	if planned.finish != nil && s.compute.busy[at] != "" {
		return nil, notReady(at)
	}
	failure := r.operationFailure(target.location())
	if err != nil && !errors.As(err, &failure) {
		return nil, err
	}
	op := s.newOperation(r, verb, target)
	if failure == nil {
		s.carryOut(at, verb, planned, op.ends)
	}
	s.clock.at(op.ends, func() { op.end(s.timestamp(), failure, target.location()) })
	return op, nil
}

func (s *Server) carryOut(at, verb string, planned change, ends time.Time) {
	run(planned.begin)
	if planned.finish != nil {
		s.compute.busy[at] = verb
		s.clock.at(ends, func() {
			delete(s.compute.busy, at)
			planned.finish()
		})
	}
}

func (s *Server) comingOrGoing(at string) bool {
	return s.compute.busy[at] == "insert" || s.compute.busy[at] == "delete"
}

func (s *Server) newOperation(r *request, verb string, target *header) *operation {
	now := s.clock.now()
	op := &operation{
		header:        header{ID: int64String(s.newID())},
		OperationType: verb,
		TargetLink:    target.SelfLink,
		TargetID:      target.ID,
		Status:        "RUNNING",
		User:          "user@example.com",
		InsertTime:    computeTime(now),
		StartTime:     computeTime(now),
		ends:          now.Add(s.options.OperationTime),
	}
	op.place("operation", fmt.Sprintf("%s/operations/operation-%d-%x", r.scopePath(), now.UnixMilli(), int64(op.ID)))
	s.compute.operations[op.path()] = op
	return op
}

func (op *operation) end(now string, failure *operationFailure, location string) {
	op.Status, op.Progress, op.EndTime = "DONE", 100, now
	if failure != nil {
		op.Error = &operationErrors{[]operationError{{failure.code, failure.message, failure.details(location)}}}
		op.HTTPErrorStatusCode = failure.httpStatus
		op.HTTPErrorMessage = strings.ToUpper(http.StatusText(failure.httpStatus))
	}
}

// operationDetail matters because gcloud prints an error that has one quite differently.
type operationDetail struct {
	LocalizedMessage *localizedMessage `json:"localizedMessage,omitempty"`
	QuotaInfo        *quotaInfo        `json:"quotaInfo,omitempty"`
}

type localizedMessage struct {
	Locale  string `json:"locale"`
	Message string `json:"message"`
}

type quotaInfo struct {
	MetricName string            `json:"metricName"`
	LimitName  string            `json:"limitName"`
	Dimensions map[string]string `json:"dimensions"`
	Limit      int               `json:"limit"`
}

func (f *operationFailure) details(location string) []operationDetail {
	switch f.code {
	case "ZONE_RESOURCE_POOL_EXHAUSTED":
		return []operationDetail{{LocalizedMessage: &localizedMessage{"en-US", "A VM instance is currently unavailable in the " +
			location + " zone. Alternatively, you can try your request again with a different VM hardware configuration " +
			"or at a later time. For more information, see the troubleshooting documentation."}}}
	case "QUOTA_EXCEEDED":
		region := map[string]string{"region": regionOf(location)}
		return []operationDetail{{QuotaInfo: &quotaInfo{"compute.googleapis.com/cpus", "CPUS-per-project-region", region, 24}}}
	}
	return nil
}

func (s *Server) serveOperations() {
	for _, scope := range []string{zonal, regional, global} {
		s.routeIn("GET", scope, "/operations/{name}", func(r *request) (any, error) { return s.operation(r) })
		s.routeIn("POST", scope, "/operations/{name}/wait", s.waitForOperation)
	}
}

func (s *Server) operation(r *request) (*operation, error) {
	at := r.scopePath() + "/operations/" + r.vars["name"]
	if op := s.compute.operations[at]; op != nil {
		return op, nil
	}
	return nil, notFound(at)
}

// longestWait is how long Compute holds a wait before it answers with an unfinished operation.
const longestWait = 2 * time.Minute

func (s *Server) waitForOperation(r *request) (any, error) {
	op, err := s.operation(r)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithDeadline(r.ctx, r.arrived.Add(longestWait))
	defer cancel()
	s.waitUntil(ctx, op.ends)
	return op, nil
}
