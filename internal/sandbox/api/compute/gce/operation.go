package gce

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"salmon/internal/sandbox/core"
)

// A Change is a write that has been checked but not made. Begin runs at once, and Finish when the operation ends. A
// Change with a Finish keeps its resource busy until then. Either may be nil.
type Change struct {
	Begin, Finish func()
}

func Run(step func()) {
	if step != nil {
		step()
	}
}

type operation struct {
	Header
	OperationType       string           `json:"operationType"`
	TargetLink          string           `json:"targetLink"`
	TargetID            core.Int64String `json:"targetId,omitempty"`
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

// Operate starts the operation for a write whose check gave planned and err.
func (s *Base) operate(r *core.Request, verb string, target *Header, planned Change, err error) (any, error) {
	at := target.Path()
	if planned.Finish != nil && s.Busy[at] != "" {
		return nil, NotReady(at)
	}
	failure := FailureAsked(r, target.Location())
	if err != nil && !errors.As(err, &failure) {
		return nil, err
	}
	op := s.newOperation(r, verb, target)
	if failure == nil {
		s.CarryOut(at, verb, planned, op.ends)
	}
	s.Clock.At(op.ends, func() { op.end(s.Timestamp(), failure, target.Location()) })
	return op, nil
}

func (s *Base) CarryOut(at, verb string, planned Change, ends time.Time) {
	Run(planned.Begin)
	if planned.Finish != nil {
		s.Busy[at] = verb
		s.Clock.At(ends, func() {
			delete(s.Busy, at)
			planned.Finish()
		})
	}
}

func (s *Base) ComingOrGoing(at string) bool {
	return s.Busy[at] == "insert" || s.Busy[at] == "delete"
}

func (s *Base) newOperation(r *core.Request, verb string, target *Header) *operation {
	now := s.Clock.Now()
	op := &operation{
		Header:        Header{ID: core.Int64String(s.NewID())},
		OperationType: verb,
		TargetLink:    target.SelfLink,
		TargetID:      target.ID,
		Status:        "RUNNING",
		User:          "user@example.com",
		InsertTime:    FormatTime(now),
		StartTime:     FormatTime(now),
		ends:          now.Add(s.Options.OperationTime),
	}
	op.Place("operation", fmt.Sprintf("%s/operations/operation-%d-%x", ScopePath(r), now.UnixMilli(), int64(op.ID)))
	s.operations[op.Path()] = op
	return op
}

func (op *operation) end(now string, failure *OperationFailure, location string) {
	op.Status, op.Progress, op.EndTime = "DONE", 100, now
	if failure != nil {
		op.Error = &operationErrors{[]operationError{{failure.Code, failure.Message, failure.details(location)}}}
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

func (f *OperationFailure) details(location string) []operationDetail {
	switch f.Code {
	case "ZONE_RESOURCE_POOL_EXHAUSTED":
		return []operationDetail{{LocalizedMessage: &localizedMessage{"en-US",
			"A VM instance is currently unavailable in the " +
				location +
				" zone. Alternatively, you can try your request again with a different VM hardware configuration " +
				"or at a later time. For more information, see the troubleshooting documentation."}}}
	case "QUOTA_EXCEEDED":
		region := map[string]string{"region": core.RegionOf(location)}
		return []operationDetail{{QuotaInfo: &quotaInfo{"compute.googleapis.com/cpus", "CPUS-per-project-region",
			region, 24}}}
	}
	return nil
}

func (s *Base) serveOperations() {
	for _, scope := range []string{Zonal, Regional, Global} {
		s.RouteIn("GET", scope, "/operations/{name}", func(r *core.Request) (any, error) { return s.operation(r) })
		s.RouteIn("POST", scope, "/operations/{name}/wait", s.waitForOperation)
	}
}

func (s *Base) operation(r *core.Request) (*operation, error) {
	at := ScopePath(r) + "/operations/" + r.Vars["name"]
	if op := s.operations[at]; op != nil {
		return op, nil
	}
	return nil, NotFound(at)
}

// longestWait is how long Compute holds a wait before it answers with an unfinished operation.
const longestWait = 2 * time.Minute

func (s *Base) waitForOperation(r *core.Request) (any, error) {
	op, err := s.operation(r)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithDeadline(r.Ctx, r.Arrived.Add(longestWait))
	defer cancel()
	s.WaitUntil(ctx, op.ends)
	return op, nil
}
