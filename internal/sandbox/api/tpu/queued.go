package tpu

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/rpc"
)

// A queuedResource gets its TPUs as soon as its start time allows, unless a stockout fault leaves it waiting.
type queuedResource struct {
	Name       string `json:"name"`
	CreateTime string `json:"createTime"`
	TPU        struct {
		Specs []nodeSpec `json:"nodeSpec"`
	} `json:"tpu"`
	Spot   jsontext.Value `json:"spot,omitempty"`
	Policy queueingPolicy `json:"queueingPolicy"`
	State  queueState     `json:"state"`

	Unknown core.Unknown `json:",embed"`
}

type nodeSpec struct {
	Parent     string `json:"parent"`
	NodeID     string `json:"nodeId,omitempty"`
	Multislice *struct {
		Count  int    `json:"nodeCount"`
		Prefix string `json:"nodeIdPrefix,omitempty"`
	} `json:"multisliceParams,omitempty"`
	Node Node `json:"node"`
}

type queueingPolicy struct {
	AfterDuration string       `json:"validAfterDuration,omitempty"`
	AfterTime     string       `json:"validAfterTime,omitempty"`
	UntilDuration string       `json:"validUntilDuration,omitempty"`
	UntilTime     string       `json:"validUntilTime,omitempty"`
	Unknown       core.Unknown `json:",embed"`
}

type queueState struct {
	State     string      `json:"state"`
	Initiator string      `json:"stateInitiator,omitempty"`
	Failed    *failedData `json:"failedData,omitempty"`
}

type failedData struct {
	Error rpc.Status `json:"error"`
}

func (s *API) serveQueuedResources(location string) {
	all := location + "/queuedResources"
	on := func(handle func(*core.Request, *queuedResource) (any, error)) core.Handler {
		return func(r *core.Request) (any, error) {
			if q, found := s.Store.View(r.Path()).(*queuedResource); found {
				return handle(r, q)
			}
			return nil, rpc.NotFound("Resource '%s' was not found", r.Path())
		}
	}
	s.Route("GET "+all, s.listQueued)
	s.Route("POST "+all, s.createQueued)
	s.Route("GET "+all+"/{name}", on(func(_ *core.Request, q *queuedResource) (any, error) { return q, nil }))
	s.Route("DELETE "+all+"/{name}", on(s.deleteQueued))
	core.LoadAs[queuedResource](s.Server, "projects/*/locations/*/queuedResources/*")
}

// nodesAsked gives what was asked for each TPU, by the path it is to have.
func (q *queuedResource) nodesAsked() (asked []Node) {
	for _, spec := range q.TPU.Specs {
		names := []string{spec.NodeID}
		if spec.Multislice != nil {
			names = nil
			for i := range min(spec.Multislice.Count, 256) {
				names = append(names, fmt.Sprintf("%s-%d", cmp.Or(spec.Multislice.Prefix, path.Base(q.Name)), i))
			}
		}
		for _, name := range names {
			node, _ := core.Patched(&spec.Node, []byte("{}")) // A copy, which cannot fail.
			node.Name, node.QueuedResource = path.Dir(path.Dir(q.Name))+"/nodes/"+name, q.Name
			node.SchedulingConfig.Spot = node.SchedulingConfig.Spot || q.Spot != nil
			asked = append(asked, *node)
		}
	}
	return asked
}

func (q *queuedResource) nodes(st *core.Store) []*Node {
	return slices.DeleteFunc(core.FindAll[Node](st, path.Dir(path.Dir(q.Name))+"/nodes"),
		func(node *Node) bool { return node.QueuedResource != q.Name })
}

// Derive suspends a request whose TPUs were deleted or taken away.
func (q *queuedResource) Derive(st *core.Store) {
	switch nodes := q.nodes(st); {
	case q.State.State != "ACTIVE":
	case len(nodes) == 0:
		q.State = queueState{State: "SUSPENDED", Initiator: "USER"}
	case slices.ContainsFunc(nodes, func(node *Node) bool { return node.State == "PREEMPTED" }):
		q.State = queueState{State: "SUSPENDED", Initiator: "SERVICE"}
	}
}

func (s *API) listQueued(r *core.Request) (any, error) {
	var list struct {
		Resources   []*queuedResource `json:"queuedResources,omitempty"`
		Unreachable []string          `json:"unreachable,omitempty"`
	}
	if err := checkTPUZone(r); err != nil && r.Vars["location"] != "-" {
		return nil, err
	}
	list.Unreachable = rpc.Within(r.Vars["location"], r.Fault.Unreachable)
	for _, q := range rpc.FindInLocation[queuedResource](s.Store, r, "queuedResources") {
		if q.Derive(s.Store); !slices.Contains(list.Unreachable, core.SegmentAfter(q.Name, "locations")) {
			list.Resources = append(list.Resources, q)
		}
	}
	return list, nil
}

func (s *API) createQueued(r *core.Request) (any, error) {
	q, name, now := &queuedResource{}, r.Query.Get("queuedResourceId"), s.Clock.Now()
	if err := core.FirstError(checkTPUZone(r), r.Decode(q)); err != nil {
		return nil, err
	}
	q.Name, q.CreateTime, q.State = r.Path()+"/"+name, rpc.Time(now), queueState{State: "ACCEPTED"}
	switch {
	case !validName.MatchString(name):
		return nil, rpc.InvalidArgument("Invalid queued resource ID %q: it must match %s.", name, validName)
	case s.Store.Has(q.Name):
		return nil, rpc.Exists("Resource '%s' already exists", q.Name)
	case len(q.nodesAsked()) == 0 || q.TPU.Specs[0].Multislice != nil && q.TPU.Specs[0].Multislice.Count < 2:
		return nil, rpc.InvalidArgument("A queued resource needs a node ID, or a node count greater than 1.")
	}
	for _, node := range q.nodesAsked() {
		if err := s.completeTPU(&node, r.Vars["version"]); err != nil {
			return nil, err
		}
	}
	q.Policy.AfterTime, q.Policy.UntilTime = q.Policy.times(now)
	q.Policy.AfterDuration, q.Policy.UntilDuration = "", ""
	s.Store.Put(q.Name, q)
	version, waits := r.Vars["version"], r.Fault.Operation == "stockout"
	return s.operateOnQueue(r, q, "create", func() core.Resource {
		s.enqueue(q, version, waits)
		return rpc.Any("google.cloud.tpu."+version+".QueuedResource", q)
	}), nil
}

// times gives the limits as times, which is how they are read back.
func (p queueingPolicy) times(now time.Time) (after, until string) {
	at := func(duration, otherwise string) string {
		if d, err := time.ParseDuration(duration); err == nil {
			return rpc.Time(now.Add(d))
		}
		return otherwise
	}
	return at(p.AfterDuration, p.AfterTime), at(p.UntilDuration, p.UntilTime)
}

func (s *API) enqueue(q *queuedResource, version string, waits bool) {
	const deadlineExceeded = 4
	q.State.State = "WAITING_FOR_RESOURCES"
	ifWaiting := func(act func()) func() {
		return func() {
			if core.Find[queuedResource](s.Store, q.Name) == q && q.State.State == "WAITING_FOR_RESOURCES" {
				act()
			}
		}
	}
	if until, err := time.Parse(time.RFC3339, q.Policy.UntilTime); err == nil {
		s.Clock.At(until, ifWaiting(func() { q.fail(deadlineExceeded, "The request was not fulfilled in time.") }))
	}
	if !waits {
		after, _ := time.Parse(time.RFC3339, cmp.Or(q.Policy.AfterTime, rpc.Time(s.Clock.Now())))
		s.Clock.At(after, ifWaiting(func() { s.provision(q, version) }))
	}
}

func (q *queuedResource) fail(code int, message string) {
	q.State = queueState{State: "FAILED", Failed: &failedData{rpc.Status{Code: code, Message: message}}}
}

func (s *API) provision(q *queuedResource, version string) {
	for _, node := range q.nodesAsked() {
		if err := s.completeTPU(&node, version); err != nil {
			q.fail(rpc.Internal, err.Error())
			return
		}
		s.Store.Put(node.Name, &node)
		s.setTPUState(&node, "READY")
	}
	q.State.State = "ACTIVE"
}

func (s *API) deleteQueued(r *core.Request, q *queuedResource) (any, error) {
	forced := r.Query.Get("force") == "True" || r.Query.Get("force") == "true"
	if state := q.State.State; state == "DELETING" || (state == "ACTIVE" || state == "PROVISIONING") && !forced {
		return nil, rpc.NotNow("DeleteQueuedResource is not supported when state is %s "+
			"(must be one of [ACCEPTED WAITING_FOR_RESOURCES SUSPENDED FAILED])", state)
	}
	q.State = queueState{State: "DELETING"}
	return s.operateOnQueue(r, q, "delete", func() core.Resource {
		for _, node := range q.nodes(s.Store) {
			s.Store.Remove(node.Name)
		}
		s.Store.Remove(q.Name)
		return rpc.Empty()
	}), nil
}

func (s *API) operateOnQueue(r *core.Request, q *queuedResource, verb string, end func() core.Resource) *rpc.Operation {
	about := s.describeOperation(r, verb, q.Name)
	return s.operations.Start(rpc.LocationPath(r), about, func() (core.Resource, *rpc.Status) {
		about.EndTime = rpc.Time(s.Clock.Now())
		return end(), nil
	})
}
