// Package tpu imitates tpu.googleapis.com: TPU VMs, and queued requests for them.
package tpu

import (
	"cmp"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"salmon/internal/sandbox/api/compute/machines"
	"salmon/internal/sandbox/api/compute/networks"
	"salmon/internal/sandbox/api/iam"
	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/rpc"
)

type API struct {
	*core.Server
	iam        *iam.API
	compute    *networks.API
	operations *rpc.Operations
}

func New(server *core.Server, accounts *iam.API, compute *networks.API) *API {
	s := &API{Server: server, iam: accounts, compute: compute}
	s.Register(core.Service{Name: "tpu", Title: "Cloud TPU API"})
	s.AddLoader(s.loadTPU)

	const (
		location = "/tpu/{version}/projects/{project}/locations/{location}"
		node     = location + "/nodes/{node}"
	)
	s.operations = rpc.ServeOperations(server, location)
	serveTPUCatalog(s, location, "acceleratorTypes", acceleratorTypes(), describeTPUAccelerator)
	serveTPUCatalog(s, location, "runtimeVersions", runtimes, describeTPURuntime)
	s.Route("GET "+location+"/nodes", s.listTPUs)
	s.Route("POST "+location+"/nodes", s.createTPU)
	s.Route("GET "+node, s.onTPU(getTPU))
	s.Route("PATCH "+node, s.onTPU(s.patchTPU))
	s.Route("DELETE "+node, s.onTPU(s.deleteTPU))
	s.Route("POST "+node+":start", s.onTPU(s.startTPU))
	s.Route("POST "+node+":stop", s.onTPU(s.stopTPU))
	s.serveQueuedResources(location)
	return s
}

func (s *API) onTPU(handle func(*core.Request, *Node) (any, error)) core.Handler {
	return func(r *core.Request) (any, error) {
		at := rpc.LocationPath(r) + "/nodes/" + r.Vars["node"]
		node := core.Find[Node](s.Store, at)
		switch {
		case node == nil:
			return nil, rpc.NotFound("Resource '%s' was not found", at)
		case node.busy && r.IsWrite():
			return nil, core.NewError(http.StatusConflict, "ABORTED", "unable to queue the operation")
		}
		return handle(r, node)
	}
}

// in gives the node as a version of the API shows it.
func (n Node) in(version string) Node {
	if version == "v2" {
		n.BootDiskConfig, n.SchedulingConfig.ProvisioningModel, n.SchedulingConfig.ReservationName = nil, "", ""
	}
	return n
}

func getTPU(r *core.Request, node *Node) (any, error) { return node.in(r.Vars["version"]), nil }

func (s *API) listTPUs(r *core.Request) (any, error) {
	var list struct {
		Nodes       []Node   `json:"nodes,omitempty"`
		Unreachable []string `json:"unreachable,omitempty"`
	}
	if err := checkTPUZone(r); err != nil && r.Vars["location"] != "-" {
		return nil, err
	}
	list.Unreachable = rpc.Within(r.Vars["location"], r.Fault.Unreachable)
	for _, node := range rpc.FindInLocation[Node](s.Store, r, "nodes") {
		if !slices.Contains(list.Unreachable, node.zone()) {
			list.Nodes = append(list.Nodes, node.in(r.Vars["version"]))
		}
	}
	return list, nil
}

func checkTPUZone(r *core.Request) error {
	if zone := r.Vars["location"]; !core.IsZone(zone) {
		return core.NewError(http.StatusForbidden, "PERMISSION_DENIED",
			"Location %s is not found or access is unauthorized.", zone)
	}
	return nil
}

func (n *Node) zone() string    { return core.SegmentAfter(n.Name, "locations") }
func (n *Node) project() string { return core.SegmentAfter(n.Name, "projects") }

var validName = regexp.MustCompile(`^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$`)

var defaultScopes = []string{
	iam.OAuthScope + "devstorage.read_write", iam.OAuthScope + "logging.write", iam.OAuthScope + "service.management",
	iam.OAuthScope + "servicecontrol", iam.OAuthScope + "cloud-platform", iam.OAuthScope + "pubsub",
}

func (s *API) createTPU(r *core.Request) (any, error) {
	node, name := &Node{}, r.Query.Get("nodeId")
	if err := core.FirstError(checkTPUZone(r), r.Decode(node)); err != nil {
		return nil, err
	}
	node.Name = rpc.LocationPath(r) + "/nodes/" + name
	if err := s.completeTPU(node, r.Vars["version"]); err != nil {
		return nil, err
	}
	s.Store.Put(node.Name, node)
	return s.operate(r, node, change{
		verb: "create", state: "CREATING",
		apply: func() { s.setTPUState(node, "READY") },
		undo:  func() { s.Store.Remove(node.Name) },
	}), nil
}

// completeTPU checks a new node, and adds what GCP adds.
func (s *API) completeTPU(node *Node, version string) error {
	_, name := path.Split(node.Name)
	switch {
	case !validName.MatchString(name) || path.Base(path.Dir(node.Name)) != "nodes":
		return rpc.InvalidArgument("Invalid node ID %q: it must match %s.", name, validName)
	case s.Store.Has(node.Name):
		return rpc.Exists("Resource '%s' already exists", node.Name)
	case node.RuntimeVersion == "":
		return rpc.InvalidArgument("Runtime version must be specified.")
	case !slices.Contains(runtimes, node.RuntimeVersion):
		return rpc.InvalidArgument("Runtime version %q is not supported in zone %s.", node.RuntimeVersion, node.zone())
	}
	slice, err := node.slice()
	if err != nil {
		return err
	}
	if err := core.FirstError(
		rpc.CheckLabels(node.Labels), s.iam.CheckAccount(node.project(), node.ServiceAccount.Email),
		s.planTPUNetwork(node, slice.workers()), s.planTPUDisks(node),
	); err != nil {
		return err
	}

	node.ID, node.CreateTime = strconv.FormatInt(s.NewID(), 10), rpc.Time(s.Clock.Now())
	node.APIVersion = strings.ToUpper(strings.Replace(version, "alpha", "_alpha", 1))
	node.AcceleratorType, node.AcceleratorConfig = slice.acceleratorType(),
		Accelerator{slice.family.name, slice.topology}
	node.ServiceAccount.Email = cmp.Or(node.ServiceAccount.Email, iam.DefaultAccount(s.Project(node.project())))
	if len(node.ServiceAccount.Scope) == 0 {
		node.ServiceAccount.Scope = slices.Clone(defaultScopes)
	}
	node.ServiceAccount.Scope = core.WithMember(node.ServiceAccount.Scope, iam.OAuthScope+"pubsub")
	return nil
}

func (s *API) planTPUDisks(node *Node) error {
	for i := range node.DataDisks {
		attached := &node.DataDisks[i]
		attached.Mode = cmp.Or(attached.Mode, "READ_WRITE")
		switch source := core.Relative(attached.SourceDisk); {
		case !strings.HasPrefix(source, "projects/") || core.SegmentAfter(source, "zones") != node.zone():
			return rpc.InvalidArgument("Source disk %q must be the full path of a disk in zone %s.",
				attached.SourceDisk, node.zone())
		case core.Find[machines.Disk](s.Store, source) == nil:
			return rpc.NotFound("The resource '%s' was not found", source)
		case attached.Mode == "READ_WRITE" && len(node.NetworkEndpoints) > 1 && len(attached.WorkerIDs) != 1:
			return rpc.InvalidArgument("Disk %q can be attached to several workers only in READ_ONLY mode.",
				path.Base(source))
		case attached.Mode == "READ_WRITE":
			for _, user := range s.Store.UsersOf(source) {
				if user != node.Name {
					return rpc.NotNow("The disk resource '%s' is already being used by '%s'", source, user)
				}
			}
		}
	}
	return nil
}

func (s *API) deleteTPU(r *core.Request, node *Node) (any, error) {
	return s.operate(r, node, change{verb: "delete", state: "DELETING", apply: func() { s.Store.Remove(node.Name) }}),
		nil
}

func (s *API) startTPU(r *core.Request, node *Node) (any, error) {
	if err := node.requireState("start", "STOPPED"); err != nil {
		return nil, err
	}
	return s.operate(r, node, change{verb: "start", state: "STARTING", apply: func() { s.setTPUState(node, "READY") }}),
		nil
}

func (s *API) stopTPU(r *core.Request, node *Node) (any, error) {
	if err := node.requireState("stop", "READY"); err != nil {
		return nil, err
	}
	if len(node.NetworkEndpoints) > 1 {
		return nil, rpc.InvalidArgument("\"StopNode\" is not supported on pod nodes: %q", node.AcceleratorType)
	}
	return s.operate(r, node,
		change{verb: "stop", state: "STOPPING", apply: func() { s.setTPUState(node, "STOPPED") }}), nil
}

func (n *Node) requireState(verb string, allowed ...string) error {
	if !slices.Contains(allowed, n.State) {
		return rpc.NotNow("Cannot %s node %q in state %s; it must be %s.", verb, path.Base(n.Name), n.State,
			strings.Join(allowed, " or "))
	}
	return nil
}

func (s *API) setTPUState(node *Node, state string) {
	node.State, node.Health = state, ""
	if state == "READY" {
		node.Health = "HEALTHY"
	}
	s.syncExternalIPs(node)
}

func (s *API) patchTPU(r *core.Request, node *Node) (any, error) {
	var sent Node
	if err := core.FirstError(r.Decode(&sent), node.requireState("update", "READY", "STOPPED")); err != nil {
		return nil, err
	}
	next := *node
	for field := range strings.SplitSeq(r.Query.Get("updateMask"), ",") {
		switch field {
		case "description":
			next.Description = sent.Description
		case "labels":
			next.Labels = sent.Labels
			if err := rpc.CheckLabels(next.Labels); err != nil {
				return nil, err
			}
		case "metadata":
			next.Metadata = sent.Metadata
		case "tags":
			next.Tags = sent.Tags
		case "network_config.enable_external_ips", "networkConfig.enableExternalIps":
			next.NetworkConfig.EnableExternalIPs = sent.NetworkConfig.EnableExternalIPs
			if err := s.checkGoogleAccess(&next); err != nil {
				return nil, err
			}
		case "data_disks", "dataDisks":
			if r.Vars["version"] == "v2" {
				return nil, rpc.InvalidArgument("Data disks can be updated only through v2alpha1.")
			}
			next.DataDisks = sent.DataDisks
			if err := s.planTPUDisks(&next); err != nil {
				return nil, err
			}
		default:
			return nil, rpc.InvalidArgument("Field %q in the update mask is not supported. Supported fields: "+
				"[description, tags, labels, metadata, network_config.enable_external_ips].", field)
		}
	}
	return s.operate(r, node, change{verb: "update", state: node.State, apply: func() {
		*node = next
		s.Store.Reindex(node.Name)
		s.syncExternalIPs(node)
	}}), nil
}

func (s *API) loadTPU(link string, data []byte) (bool, error) {
	if core.SegmentAfter(link, "locations") == "" || core.SegmentAfter(link, "nodes") == "" {
		return false, nil
	}
	node := &Node{}
	if err := core.Decode(data, node); err != nil {
		return true, err
	}
	delete(node.Unknown, "@type") // It is there if the node was saved from an operation's response.
	s.Store.Put(node.Name, node)
	return true, nil
}

// PreemptTPU takes away the hardware of the node projects/P/locations/Z/nodes/NAME, for good.
func (s *API) PreemptTPU(node string) error {
	defer s.Lock()()
	found := core.Find[Node](s.Store, node)
	switch {
	case found == nil:
		return fmt.Errorf("the sandbox has no TPU %s", node)
	case !found.SchedulingConfig.Spot && !found.SchedulingConfig.Preemptible:
		return fmt.Errorf("%s is neither Spot nor preemptible", node)
	case found.State != "READY" || found.busy:
		return fmt.Errorf("%s is not READY and idle", node)
	}
	s.setTPUState(found, "PREEMPTED")
	return nil
}

// ExhaustTPUCapacity adds the fault with which that many creations and starts of TPUs meet a stockout. 0 is all.
func (s *API) ExhaustTPUCapacity(times int) error {
	return s.AddFault(core.Fault{Match: `^POST /tpu/.*(/nodes\?|:start)`, Operation: "stockout", Times: times})
}

// MissTPUZones adds the fault with which lists of TPUs name these zones as unreachable, and leave out their nodes.
func (s *API) MissTPUZones(zones ...string) error {
	return s.AddFault(core.Fault{Match: `^GET /tpu/.*/nodes(\?|$)`, Unreachable: zones})
}
