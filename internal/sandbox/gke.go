package sandbox

import (
	"net/http"
	"regexp"
	"strings"
)

const gkeBase = "https://container.googleapis.com/v1/"

// gkeState is what GKE knows besides its clusters and pools.
type gkeState struct {
	operations []*gkeOperation
	queues     map[string]*gkeQueue // by the cluster's path
}

func serveGKE(s *Server) {
	s.gke.queues = map[string]*gkeQueue{}
	s.loader(s.loadGKE)
	// GKE makes none of these, but gcloud asks for them when it lists the pools' managed groups.
	collection[struct{ header }]{name: "autoscalers", kind: "autoscaler", scopes: []string{zonal}}.serve(s)

	const (
		location = "/container/v1/projects/{project}/locations/{location}"
		cluster  = location + "/clusters/{cluster}"
		pool     = cluster + "/nodePools/{pool}"
	)
	s.route("GET "+location+"/serverConfig", gkeServerConfig)
	s.route("GET "+location+"/operations", s.listGKEOperations)
	s.route("GET "+location+"/operations/{operation}", s.getGKEOperation)

	s.route("GET "+location+"/clusters", s.listClusters)
	s.route("POST "+location+"/clusters", s.createCluster)
	s.route("GET "+cluster, s.onCluster(s.getCluster))
	s.route("PUT "+cluster, s.onCluster(s.updateCluster))
	s.route("DELETE "+cluster, s.onCluster(s.deleteCluster))
	s.route("POST "+cluster+":setResourceLabels", s.onCluster(s.setClusterLabels))
	s.route("POST "+cluster+":setMaintenancePolicy", s.onCluster(s.setMaintenancePolicy))
	for _, verb := range []string{"setAddons", "setLocations", "setLogging", "setMonitoring", "updateMaster"} {
		s.route("POST "+cluster+":"+verb, s.onCluster(s.setClusterField))
	}

	s.route("GET "+cluster+"/nodePools", s.onCluster(s.listPools))
	s.route("POST "+cluster+"/nodePools", s.onCluster(s.createPool))
	s.route("GET "+pool, s.onPool(getPool))
	s.route("PUT "+pool, s.onPool(s.updatePool))
	s.route("DELETE "+pool, s.onPool(s.deletePool))
	s.route("POST "+pool+":setSize", s.onPool(s.setPoolSize))
	s.route("POST "+pool+":setAutoscaling", s.onPool(s.setPoolAutoscaling))
	s.route("POST "+pool+":setManagement", s.onPool(s.setPoolManagement))
}

func (s *Server) onCluster(handle func(*request, *gkeCluster) (any, error)) handler {
	return func(r *request) (any, error) {
		at := locationPath(r) + "/clusters/" + r.vars["cluster"]
		cluster := find[gkeCluster](&s.store, at)
		if cluster == nil {
			return nil, rpcNotFound("Not found: %s.", at)
		}
		return handle(r, cluster)
	}
}

func (s *Server) onPool(handle func(*request, *gkeCluster, *gkePool) (any, error)) handler {
	return s.onCluster(func(r *request, cluster *gkeCluster) (any, error) {
		pool, err := s.poolNamed(cluster, r.vars["pool"])
		if err != nil {
			return nil, err
		}
		return handle(r, cluster, pool)
	})
}

func locationPath(r *request) string {
	return "projects/" + r.vars["project"] + "/locations/" + r.vars["location"]
}

// findInLocation gives the Ts of a collection in the request's location, where "-" means all.
func findInLocation[T any](st *store, r *request, collection string) []*T {
	locations := []string{r.vars["location"]}
	if r.vars["location"] == "-" {
		locations = nil
		for _, region := range regions {
			locations = append(append(locations, region.name), zonesOf(region.name)...)
		}
	}
	var all []*T
	for _, location := range locations {
		all = append(all, findAll[T](st, "projects/"+r.vars["project"]+"/locations/"+location+"/"+collection)...)
	}
	return all
}

func checkGKELocation(location string) error {
	if !isZone(location) && !isRegion(location) {
		return invalidArgument("Location %q does not exist.", location)
	}
	return nil
}

// gkePath gives the path that a link is stored at. GKE's own links say "zones" for a zone.
func gkePath(link string) string { return strings.Replace(relative(link), "/zones/", "/locations/", 1) }

func (c *gkeCluster) path() string    { return gkePath(c.SelfLink) }
func (c *gkeCluster) project() string { return segmentAfter(c.SelfLink, "projects") }
func (p *gkePool) path() string       { return gkePath(p.SelfLink) }

func gkeLink(project, location, rest string) string {
	if isZone(location) {
		return gkeBase + "projects/" + project + "/zones/" + location + "/" + rest
	}
	return gkeBase + "projects/" + project + "/locations/" + location + "/" + rest
}

var gkeName = regexp.MustCompile(`^[a-z]([-a-z0-9]{0,38}[a-z0-9])?$`)

func checkGKEName(field, name string) error {
	if !gkeName.MatchString(name) {
		return invalidArgument("Invalid value for field %q: %q. Must be a match of regex '(?:[a-z](?:[-a-z0-9]{0,38}[a-z0-9])?)' "+
			"(only alphanumerics and '-' allowed, must start with a letter and end with an alphanumeric, "+
			"and must be no longer than 40 characters).", field, name)
	}
	return nil
}

func checkLabelSet(labels map[string]string) error {
	return (&labelled{Labels: labels}).checkLabels()
}

// checkNodeAccount refuses to run VMs as a service account that IAM does not know.
func (s *Server) checkNodeAccount(project, email string) error {
	if email != "" && email != "default" && !s.accountIsKnown(project, email) {
		return invalidArgument("Service account %q does not exist.", email)
	}
	return nil
}

func rpcNotFound(format string, args ...any) *apiError {
	return rpcError(http.StatusNotFound, "NOT_FOUND", format, args...)
}

func rpcNotNow(format string, args ...any) *apiError {
	return rpcError(http.StatusBadRequest, "FAILED_PRECONDITION", format, args...)
}

func rpcExists(format string, args ...any) *apiError {
	return rpcError(http.StatusConflict, "ALREADY_EXISTS", format, args...)
}
