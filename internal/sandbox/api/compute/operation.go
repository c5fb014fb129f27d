package compute

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"salmon/internal/sandbox/core"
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

// operate starts the operation for a write whose check gave planned and err.
func (s *API) operate(r *core.Request, verb string, target *Header, planned change, err error) (any, error) {
	at := target.Path()
	if planned.finish != nil && s.busy[at] != "" {
		return nil, notReady(at)
	}
	failure := FailureAsked(r, target.Location())
	if err != nil && !errors.As(err, &failure) {
		return nil, err
	}
	op := s.newOperation(r, verb, target)
	if failure == nil {
		s.carryOut(at, verb, planned, op.ends)
	}
	s.Clock.At(op.ends, func() { op.end(s.timestamp(), failure, target.Location()) })
	return op, nil
}

func (s *API) carryOut(at, verb string, planned change, ends time.Time) {
	run(planned.begin)
	if planned.finish != nil {
		s.busy[at] = verb
		s.Clock.At(ends, func() {
			delete(s.busy, at)
			planned.finish()
		})
	}
}

func (s *API) comingOrGoing(at string) bool {
	return s.busy[at] == "insert" || s.busy[at] == "delete"
}

func (s *API) newOperation(r *core.Request, verb string, target *Header) *operation {
	now := s.Clock.Now()
	op := &operation{
		Header:        Header{ID: core.Int64String(s.NewID())},
		OperationType: verb,
		TargetLink:    target.SelfLink,
		TargetID:      target.ID,
		Status:        "RUNNING",
		User:          "user@example.com",
		InsertTime:    formatTime(now),
		StartTime:     formatTime(now),
		ends:          now.Add(s.Options.OperationTime),
	}
	op.Place("operation", fmt.Sprintf("%s/operations/operation-%d-%x", scopePath(r), now.UnixMilli(), int64(op.ID)))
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

func (s *API) serveOperations() {
	for _, scope := range []string{zonal, regional, global} {
		s.routeIn("GET", scope, "/operations/{name}", func(r *core.Request) (any, error) { return s.operation(r) })
		s.routeIn("POST", scope, "/operations/{name}/wait", s.waitForOperation)
	}
}

func (s *API) operation(r *core.Request) (*operation, error) {
	at := scopePath(r) + "/operations/" + r.Vars["name"]
	if op := s.operations[at]; op != nil {
		return op, nil
	}
	return nil, notFound(at)
}

// longestWait is how long Compute holds a wait before it answers with an unfinished operation.
const longestWait = 2 * time.Minute

func (s *API) waitForOperation(r *core.Request) (any, error) {
	op, err := s.operation(r)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithDeadline(r.Ctx, r.Arrived.Add(longestWait))
	defer cancel()
	s.WaitUntil(ctx, op.ends)
	return op, nil
}
