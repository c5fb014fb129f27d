package sandbox

import (
	"cmp"
	"fmt"
	"time"
)

type gkeOperation struct {
	Name          string     `json:"name"`
	OperationType string     `json:"operationType"`
	Status        string     `json:"status"`
	Zone          string     `json:"zone"`
	Location      string     `json:"location"`
	SelfLink      string     `json:"selfLink"`
	TargetLink    string     `json:"targetLink"`
	StartTime     string     `json:"startTime"`
	EndTime       string     `json:"endTime,omitempty"`
	StatusMessage string     `json:"statusMessage,omitempty"`
	Error         *rpcStatus `json:"error,omitempty"`

	byGKE bool
	// waits counts what has yet to happen before it ends: its time passing, and a test letting go.
	waits int
	end   func()
}

// rpcStatus is how a long-running operation failed.
type rpcStatus struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

const resourceExhausted = 8

// A gkeQueue lets a cluster run one operation at a time. It is kept by path,
// so that a test can prepare for a cluster that does not exist yet.
type gkeQueue struct {
	running  *gkeOperation
	nextHold *gkeHold
	nextFail *ClusterFailure
	refused  BusyRefusals
}

type gkeHold struct {
	operation *gkeOperation
}

func (s *Server) gkeQueue(cluster string) *gkeQueue {
	at := gkePath(cluster)
	if s.gke.queues[at] == nil {
		s.gke.queues[at] = &gkeQueue{}
	}
	return s.gke.queues[at]
}

// A gkeChange is a request that has been found valid.
type gkeChange struct {
	operationType string
	pool          *gkePool // Nil for a change of the cluster itself.
	status        string   // That of its target meanwhile; by default RECONCILING.
	begin         func()   // Optional.
	apply         func()   // Optional. It runs at the end, unless the operation fails.
}

// operateGKE starts the operation that makes a change, unless the cluster is busy.
func (s *Server) operateGKE(r *request, cluster *gkeCluster, change gkeChange) (*gkeOperation, error) {
	queue := s.gkeQueue(cluster.path())
	if running := queue.running; running != nil {
		if running.byGKE {
			queue.refused.BehindGKE++
		} else {
			queue.refused.BehindClient++
		}
		return nil, rpcNotNow("Cluster is running incompatible operation %s.", running.Name).
			withInfo("CLUSTER_ALREADY_HAS_OPERATION", nil)
	}
	failure := queue.nextFail
	if cause := r.operationFailure(cluster.Location); cause != nil {
		failure = &ClusterFailure{Message: fmt.Sprintf("Not all instances running in IGM. Current errors: [%s]: %s", cause.code, cause.message)}
	}
	operation := s.startGKEOperation(cluster, change, failure)
	if queue.nextHold != nil {
		queue.nextHold.operation = operation
		operation.waits++
	}
	queue.nextHold, queue.nextFail = nil, nil
	s.afterOperation(operation.proceed)
	return operation, nil
}

// startGKEOperation makes the cluster busy until the operation is told to proceed.
func (s *Server) startGKEOperation(cluster *gkeCluster, change gkeChange, failure *ClusterFailure) *gkeOperation {
	operation := s.newGKEOperation(cluster, change)
	queue := s.gkeQueue(cluster.path())
	queue.running = operation
	if change.begin != nil {
		change.begin()
	}
	restore := s.showTransition(cluster, change)

	operation.end = func() {
		queue.running = nil
		operation.Status, operation.EndTime = "DONE", s.rpcTime()
		restore()
		if failure != nil {
			s.failGKEOperation(operation, cluster, change, *failure)
		} else if change.apply != nil {
			change.apply()
		}
	}
	return operation
}

func (o *gkeOperation) proceed() {
	if o.waits--; o.waits == 0 {
		o.end()
	}
}

func (s *Server) newGKEOperation(cluster *gkeCluster, change gkeChange) *gkeOperation {
	name := fmt.Sprintf("operation-%d-%s", s.clock.now().UnixMilli(), s.newHex(8))
	operation := &gkeOperation{
		Name:          name,
		OperationType: change.operationType,
		Status:        "RUNNING",
		Zone:          cluster.Location,
		Location:      cluster.Location,
		SelfLink:      gkeLink(cluster.project(), cluster.Location, "operations/"+name),
		TargetLink:    cluster.SelfLink,
		StartTime:     s.rpcTime(),
		waits:         1,
	}
	if change.pool != nil {
		operation.TargetLink = change.pool.SelfLink
	}
	s.gke.operations = append(s.gke.operations, operation)
	return operation
}

// targets gives the health of what a change is about. A cluster's pools come and go with it.
func (s *Server) targets(cluster *gkeCluster, change gkeChange) []*gkeHealth {
	if change.pool != nil {
		return []*gkeHealth{&change.pool.gkeHealth}
	}
	targets := []*gkeHealth{&cluster.gkeHealth}
	if change.status == "PROVISIONING" || change.status == "STOPPING" {
		for _, pool := range cluster.pools(&s.store) {
			targets = append(targets, &pool.gkeHealth)
		}
	}
	return targets
}

func (s *Server) showTransition(cluster *gkeCluster, change gkeChange) (restore func()) {
	before := map[*gkeHealth]string{&cluster.gkeHealth: cluster.Status}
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

// failGKEOperation leaves what was being created in ERROR, and anything else as it was.
func (s *Server) failGKEOperation(operation *gkeOperation, cluster *gkeCluster, change gkeChange, failure ClusterFailure) {
	message := cmp.Or(failure.Message, "Requested resource is exhausted: Not all instances running in IGM. "+
		"Current errors: [GCE_STOCKOUT]: The zone does not have enough resources available to fulfill the request.")
	operation.Error = &rpcStatus{resourceExhausted, message}
	if !failure.Quiet {
		operation.StatusMessage = message
	}
	if change.status == "PROVISIONING" {
		for _, target := range s.targets(cluster, change) {
			*target = gkeHealth{"ERROR", message, []gkeCondition{{"RESOURCE_EXHAUSTED", message}}}
		}
	}
}

func (s *Server) visibleGKEOperations(r *request) []*gkeOperation {
	var visible []*gkeOperation
	for _, operation := range s.gke.operations {
		if segmentAfter(operation.SelfLink, "projects") == r.vars["project"] &&
			(r.vars["location"] == "-" || r.vars["location"] == operation.Location) {
			visible = append(visible, operation)
		}
	}
	return visible
}

func (s *Server) listGKEOperations(r *request) (any, error) {
	return struct {
		Operations []*gkeOperation `json:"operations,omitempty"`
	}{s.visibleGKEOperations(r)}, nil
}

func (s *Server) getGKEOperation(r *request) (any, error) {
	for _, operation := range s.visibleGKEOperations(r) {
		if operation.Name == r.vars["operation"] {
			return operation, nil
		}
	}
	return nil, rpcNotFound("Not found: %s/operations/%s.", locationPath(r), r.vars["operation"])
}

// rpcTime is the present as the newer APIs write it.
func (s *Server) rpcTime() string { return s.clock.now().UTC().Format(time.RFC3339Nano) }
