package sandbox

import (
	"cmp"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// tpuState is what the TPU API knows besides its nodes.
type tpuState struct {
	operations map[string]*tpuOperation
}

func serveTPU(s *Server) {
	s.tpu.operations = map[string]*tpuOperation{}
	s.loader(s.loadTPU)

	const (
		location = "/tpu/{version}/projects/{project}/locations/{location}"
		node     = location + "/nodes/{node}"
	)
	s.route("GET "+location+"/operations/{operation}", s.getTPUOperation)
	serveTPUCatalog(s, location, "acceleratorTypes", tpuAcceleratorTypes(), describeTPUAccelerator)
	serveTPUCatalog(s, location, "runtimeVersions", tpuRuntimes, describeTPURuntime)
	s.route("GET "+location+"/nodes", s.listTPUs)
	s.route("POST "+location+"/nodes", s.createTPU)
	s.route("GET "+node, s.onTPU(getTPU))
	s.route("PATCH "+node, s.onTPU(s.patchTPU))
	s.route("DELETE "+node, s.onTPU(s.deleteTPU))
	s.route("POST "+node+":start", s.onTPU(s.startTPU))
	s.route("POST "+node+":stop", s.onTPU(s.stopTPU))
}

func (s *Server) onTPU(handle func(*request, *tpuNode) (any, error)) handler {
	return func(r *request) (any, error) {
		at := locationPath(r) + "/nodes/" + r.vars["node"]
		node := find[tpuNode](&s.store, at)
		switch {
		case node == nil:
			return nil, rpcNotFound("Resource '%s' was not found", at)
		case node.running != nil && r.isWrite():
			return nil, rpcError(http.StatusConflict, "ABORTED", "unable to queue the operation")
		}
		return handle(r, node)
	}
}

// in gives the node as a version of the API shows it.
func (n tpuNode) in(version string) tpuNode {
	if version == "v2" {
		n.BootDiskConfig, n.SchedulingConfig.ProvisioningModel, n.SchedulingConfig.ReservationName = nil, "", ""
	}
	return n
}

func getTPU(r *request, node *tpuNode) (any, error) { return node.in(r.vars["version"]), nil }

func (s *Server) listTPUs(r *request) (any, error) {
	var list struct {
		Nodes       []tpuNode `json:"nodes,omitempty"`
		Unreachable []string  `json:"unreachable,omitempty"`
	}
	if err := checkTPUZone(r); err != nil && r.vars["location"] != "-" {
		return nil, err
	}
	list.Unreachable = within(r.vars["location"], r.fault.Unreachable)
	for _, node := range findInLocation[tpuNode](&s.store, r, "nodes") {
		if !slices.Contains(list.Unreachable, node.zone()) {
			list.Nodes = append(list.Nodes, node.in(r.vars["version"]))
		}
	}
	return list, nil
}

func checkTPUZone(r *request) error {
	if zone := r.vars["location"]; !isZone(zone) {
		return rpcError(http.StatusForbidden, "PERMISSION_DENIED", "Location %s is not found or access is unauthorized.", zone)
	}
	return nil
}

func (n *tpuNode) zone() string    { return segmentAfter(n.Name, "locations") }
func (n *tpuNode) project() string { return segmentAfter(n.Name, "projects") }

var tpuName = regexp.MustCompile(`^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$`)

var tpuDefaultScopes = []string{
	oauthScope + "devstorage.read_write", oauthScope + "logging.write", oauthScope + "service.management",
	oauthScope + "servicecontrol", oauthScope + "cloud-platform", oauthScope + "pubsub",
}

func (s *Server) createTPU(r *request) (any, error) {
	node, name := &tpuNode{}, r.query.Get("nodeId")
	if err := firstError(checkTPUZone(r), r.decode(node)); err != nil {
		return nil, err
	}
	node.Name = locationPath(r) + "/nodes/" + name
	switch {
	case !tpuName.MatchString(name):
		return nil, invalidArgument("Invalid node ID %q: it must match %s.", name, tpuName)
	case s.store.has(node.Name):
		return nil, rpcExists("Resource '%s' already exists", node.Name)
	case node.RuntimeVersion == "":
		return nil, invalidArgument("Runtime version must be specified.")
	case !slices.Contains(tpuRuntimes, node.RuntimeVersion):
		return nil, invalidArgument("Runtime version %q is not supported in zone %s.", node.RuntimeVersion, node.zone())
	}
	slice, err := node.slice()
	if err != nil {
		return nil, err
	}
	if err := firstError(
		checkLabelSet(node.Labels), s.checkNodeAccount(node.project(), node.ServiceAccount.Email),
		s.planTPUNetwork(node, slice.workers()), s.planTPUDisks(node),
	); err != nil {
		return nil, err
	}

	node.ID, node.CreateTime = strconv.FormatInt(s.newID(), 10), s.rpcTime()
	node.APIVersion = strings.ToUpper(strings.Replace(r.vars["version"], "alpha", "_alpha", 1))
	node.AcceleratorType, node.AcceleratorConfig = slice.acceleratorType(), tpuAccelerator{slice.family.name, slice.topology}
	node.ServiceAccount.Email = cmp.Or(node.ServiceAccount.Email, s.project(node.project()).defaultServiceAccount())
	if len(node.ServiceAccount.Scope) == 0 {
		node.ServiceAccount.Scope = slices.Clone(tpuDefaultScopes)
	}
	node.ServiceAccount.Scope = withMember(node.ServiceAccount.Scope, oauthScope+"pubsub")
	s.store.put(node.Name, node)
	return s.operateTPU(r, node, tpuChange{
		verb: "create", state: "CREATING",
		apply: func() { s.setTPUState(node, "READY") },
		undo:  func() { s.store.remove(node.Name) },
	}), nil
}

func (s *Server) planTPUDisks(node *tpuNode) error {
	for i := range node.DataDisks {
		attached := &node.DataDisks[i]
		attached.Mode = cmp.Or(attached.Mode, "READ_WRITE")
		switch source := relative(attached.SourceDisk); {
		case !strings.HasPrefix(source, "projects/") || segmentAfter(source, "zones") != node.zone():
			return invalidArgument("Source disk %q must be the full path of a disk in zone %s.", attached.SourceDisk, node.zone())
		case find[disk](&s.store, source) == nil:
			return rpcNotFound("The resource '%s' was not found", source)
		case attached.Mode == "READ_WRITE" && len(node.NetworkEndpoints) > 1 && len(attached.WorkerIDs) != 1:
			return invalidArgument("Disk %q can be attached to several workers only in READ_ONLY mode.", path.Base(source))
		case attached.Mode == "READ_WRITE":
			for _, user := range s.store.usersOf(source) {
				if user != node.Name {
					return rpcNotNow("The disk resource '%s' is already being used by '%s'", source, user)
				}
			}
		}
	}
	return nil
}

func (s *Server) deleteTPU(r *request, node *tpuNode) (any, error) {
	return s.operateTPU(r, node, tpuChange{verb: "delete", state: "DELETING", apply: func() { s.store.remove(node.Name) }}), nil
}

func (s *Server) startTPU(r *request, node *tpuNode) (any, error) {
	if err := node.requireState("start", "STOPPED"); err != nil {
		return nil, err
	}
	return s.operateTPU(r, node, tpuChange{verb: "start", state: "STARTING", apply: func() { s.setTPUState(node, "READY") }}), nil
}

func (s *Server) stopTPU(r *request, node *tpuNode) (any, error) {
	if err := node.requireState("stop", "READY"); err != nil {
		return nil, err
	}
	if len(node.NetworkEndpoints) > 1 {
		return nil, invalidArgument("\"StopNode\" is not supported on pod nodes: %q", node.AcceleratorType)
	}
	return s.operateTPU(r, node, tpuChange{verb: "stop", state: "STOPPING", apply: func() { s.setTPUState(node, "STOPPED") }}), nil
}

func (n *tpuNode) requireState(verb string, allowed ...string) error {
	if !slices.Contains(allowed, n.State) {
		return rpcNotNow("Cannot %s node %q in state %s; it must be %s.", verb, path.Base(n.Name), n.State, strings.Join(allowed, " or "))
	}
	return nil
}

func (s *Server) setTPUState(node *tpuNode, state string) {
	node.State, node.Health = state, ""
	if state == "READY" {
		node.Health = "HEALTHY"
	}
	s.syncExternalIPs(node)
}

func (s *Server) patchTPU(r *request, node *tpuNode) (any, error) {
	var sent tpuNode
	if err := firstError(r.decode(&sent), node.requireState("update", "READY", "STOPPED")); err != nil {
		return nil, err
	}
	next := *node
	for field := range strings.SplitSeq(r.query.Get("updateMask"), ",") {
		switch field {
		case "description":
			next.Description = sent.Description
		case "labels":
			next.Labels = sent.Labels
			if err := checkLabelSet(next.Labels); err != nil {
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
			if r.vars["version"] == "v2" {
				return nil, invalidArgument("Data disks can be updated only through v2alpha1.")
			}
			next.DataDisks = sent.DataDisks
			if err := s.planTPUDisks(&next); err != nil {
				return nil, err
			}
		default:
			return nil, invalidArgument("Field %q in the update mask is not supported. Supported fields: "+
				"[description, tags, labels, metadata, network_config.enable_external_ips].", field)
		}
	}
	return s.operateTPU(r, node, tpuChange{verb: "update", state: node.State, apply: func() {
		*node = next
		s.store.reindex(node.Name)
		s.syncExternalIPs(node)
	}}), nil
}

func (s *Server) loadTPU(link string, data []byte) (bool, error) {
	if segmentAfter(link, "locations") == "" || segmentAfter(link, "nodes") == "" {
		return false, nil
	}
	node := &tpuNode{}
	if err := decode(data, node); err != nil {
		return true, err
	}
	delete(node.Unknown, "@type") // It is there if the node was saved from an operation's response.
	s.store.put(node.Name, node)
	return true, nil
}

// PreemptTPU takes away the hardware of the node projects/P/locations/Z/nodes/NAME, for good.
func (s *Server) PreemptTPU(node string) error {
	defer s.lock()()
	found := find[tpuNode](&s.store, node)
	switch {
	case found == nil:
		return fmt.Errorf("the sandbox has no TPU %s", node)
	case !found.SchedulingConfig.Spot && !found.SchedulingConfig.Preemptible:
		return fmt.Errorf("%s is neither Spot nor preemptible", node)
	case found.State != "READY" || found.running != nil:
		return fmt.Errorf("%s is not READY and idle", node)
	}
	s.setTPUState(found, "PREEMPTED")
	return nil
}

// ExhaustTPUCapacity adds the fault with which that many creations and starts of TPUs meet a stockout. 0 is all.
func (s *Server) ExhaustTPUCapacity(times int) error {
	return s.AddFault(Fault{Match: `^POST /tpu/.*(/nodes\?|:start)`, Operation: "stockout", Times: times})
}

// MissTPUZones adds the fault with which lists of TPUs name these zones as unreachable, and leave out their nodes.
func (s *Server) MissTPUZones(zones ...string) error {
	return s.AddFault(Fault{Match: `^GET /tpu/.*/nodes(\?|$)`, Unreachable: zones})
}
