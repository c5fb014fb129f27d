package gke

import (
	"cmp"
	"fmt"

	"salmon/internal/sandbox/api/compute/gce"
	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/rpc"
)

type Operation struct {
	Name          string      `json:"name"`
	OperationType string      `json:"operationType"`
	Status        string      `json:"status"`
	Zone          string      `json:"zone"`
	Location      string      `json:"location"`
	SelfLink      string      `json:"selfLink"`
	TargetLink    string      `json:"targetLink"`
	StartTime     string      `json:"startTime"`
	EndTime       string      `json:"endTime,omitempty"`
	StatusMessage string      `json:"statusMessage,omitempty"`
	Error         *rpc.Status `json:"error,omitempty"`

	byGKE bool
	// waits counts what the operation still waits for: its time to pass, and a test to release it.
	waits int
	end   func()
}

// A queue lets a cluster run one operation at a time. It is kept by path,
// so that a test can prepare for a cluster that does not exist yet.
type queue struct {
	running  *Operation
	nextHold *hold
	nextFail *ClusterFailure
	refused  BusyRefusals
}

type hold struct {
	operation *Operation
}

func (s *API) queueOf(cluster string) *queue {
	at := pathOf(cluster)
	if s.queues[at] == nil {
		s.queues[at] = &queue{}
	}
	return s.queues[at]
}

// A change is a request that has been found valid.
type change struct {
	operationType string
	pool          *Pool  // Nil for a change of the cluster itself.
	status        string // The target's status during the operation. The default is RECONCILING.
	begin         func() // Optional.
	apply         func() // Optional. It runs at the end, unless the operation fails.
}

// operate starts the operation that makes a change, unless the cluster is busy.
func (s *API) operate(r *core.Request, cluster *Cluster, change change) (*Operation, error) {
	queue := s.queueOf(cluster.path())
	if running := queue.running; running != nil {
		if running.byGKE {
			queue.refused.BehindGKE++
		} else {
			queue.refused.BehindClient++
		}
		return nil, rpc.NotNow("Cluster is running incompatible operation %s.", running.Name).
			WithInfo("CLUSTER_ALREADY_HAS_OPERATION", nil)
	}
	failure := queue.nextFail
	if cause := gce.FailureAsked(r, cluster.Location); cause != nil {
		failure = &ClusterFailure{Message: fmt.Sprintf("Not all instances running in IGM. Current errors: [%s]: %s",
			cause.Code, cause.Message)}
	}
	operation := s.startOperation(cluster, change, failure)
	if queue.nextHold != nil {
		queue.nextHold.operation = operation
		operation.waits++
	}
	queue.nextHold, queue.nextFail = nil, nil
	s.AfterOperation(operation.proceed)
	return operation, nil
}

// startOperation makes the cluster busy until the operation is told to proceed.
func (s *API) startOperation(cluster *Cluster, change change, failure *ClusterFailure) *Operation {
	operation := s.newOperation(cluster, change)
	queue := s.queueOf(cluster.path())
	queue.running = operation
	if change.begin != nil {
		change.begin()
	}
	restore := s.showTransition(cluster, change)

	operation.end = func() {
		queue.running = nil
		operation.Status, operation.EndTime = "DONE", rpc.Time(s.Clock.Now())
		restore()
		if failure != nil {
			s.failOperation(operation, cluster, change, *failure)
		} else if change.apply != nil {
			change.apply()
		}
	}
	return operation
}

func (o *Operation) proceed() {
	if o.waits--; o.waits == 0 {
		o.end()
	}
}

func (s *API) newOperation(cluster *Cluster, change change) *Operation {
	name := fmt.Sprintf("operation-%d-%s", s.Clock.Now().UnixMilli(), s.NewHex(8))
	operation := &Operation{
		Name:          name,
		OperationType: change.operationType,
		Status:        "RUNNING",
		Zone:          cluster.Location,
		Location:      cluster.Location,
		SelfLink:      linkTo(cluster.project(), cluster.Location, "operations/"+name),
		TargetLink:    cluster.SelfLink,
		StartTime:     rpc.Time(s.Clock.Now()),
		waits:         1,
	}
	if change.pool != nil {
		operation.TargetLink = change.pool.SelfLink
	}
	s.operations = append(s.operations, operation)
	return operation
}

// targets returns the Health of what a change affects. A cluster's create or delete also affects its pools.
func (s *API) targets(cluster *Cluster, change change) []*Health {
	if change.pool != nil {
		return []*Health{&change.pool.Health}
	}
	targets := []*Health{&cluster.Health}
	if change.status == "PROVISIONING" || change.status == "STOPPING" {
		for _, pool := range cluster.pools(s.Store) {
			targets = append(targets, &pool.Health)
		}
	}
	return targets
}

func (s *API) showTransition(cluster *Cluster, change change) (restore func()) {
	before := map[*Health]string{&cluster.Health: cluster.Status}
	targets := s.targets(cluster, change)
	for _, target := range targets {
		before[target] = target.Status
	}
	cluster.Status = "RECONCILING"
	for _, target := range targets {
		target.Status = cmp.Or(change.status, "RECONCILING")
	}
	return func() {
		for health, status := range before {
			health.Status = status
		}
	}
}

// failOperation leaves what was being created in ERROR, and anything else as it was.
func (s *API) failOperation(operation *Operation, cluster *Cluster, change change, failure ClusterFailure) {
	message := cmp.Or(failure.Message, "Requested resource is exhausted: Not all instances running in IGM. "+
		"Current errors: [GCE_STOCKOUT]: The zone does not have enough resources available to fulfill the request.")
	operation.Error = &rpc.Status{Code: rpc.ResourceExhausted, Message: message}
	if !failure.Quiet {
		operation.StatusMessage = message
	}
	if change.status == "PROVISIONING" {
		for _, target := range s.targets(cluster, change) {
			*target = Health{"ERROR", message, []Condition{{"RESOURCE_EXHAUSTED", message}}}
		}
	}
}

func (s *API) visibleOperations(r *core.Request) []*Operation {
	var visible []*Operation
	for _, operation := range s.operations {
		if core.SegmentAfter(operation.SelfLink, "projects") == r.Vars["project"] &&
			(r.Vars["location"] == "-" || r.Vars["location"] == operation.Location) {
			visible = append(visible, operation)
		}
	}
	return visible
}

func (s *API) listOperations(r *core.Request) (any, error) {
	return struct {
		Operations []*Operation `json:"operations,omitempty"`
	}{s.visibleOperations(r)}, nil
}

func (s *API) getOperation(r *core.Request) (any, error) {
	for _, operation := range s.visibleOperations(r) {
		if operation.Name == r.Vars["operation"] {
			return operation, nil
		}
	}
	return nil, rpc.NotFound("Not found: %s/operations/%s.", rpc.LocationPath(r), r.Vars["operation"])
}
