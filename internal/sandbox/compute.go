package sandbox

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"strings"
	"time"
)

const (
	computeProjectPath = "/compute/v1/projects/{project}"

	zonal    = "/zones/{zone}"
	regional = "/regions/{region}"
	global   = "/global"
)

// computeState is what Compute keeps beside its resources.
type computeState struct {
	operations map[string]*operation
	// busy gives the verb of the operation that holds a resource.
	busy        map[string]string
	externalIPs int
}

func serveCompute(s *Server) {
	s.compute = computeState{operations: map[string]*operation{}, busy: map[string]string{}}
	s.serveOperations()
	s.serveCatalog()
	s.serveImages()
	s.serveNetworks()
	s.serveSubnetworks()
	s.serveFirewalls()
	s.serveAddresses()
	s.serveDisks()
	s.serveInstances()
	s.serveInstanceGroups()
	s.serveManagedGroups()
	s.serveForwardingRules()
	s.serveRouters()
	s.serveSharedVPC()
}

// header holds the fields that Compute's resources share.
type header struct {
	Kind              string        `json:"kind"`
	ID                int64String   `json:"id,omitempty"`
	CreationTimestamp string        `json:"creationTimestamp,omitempty"`
	Name              string        `json:"name"`
	Description       *string       `json:"description,omitempty"`
	Zone              string        `json:"zone,omitempty"`
	Region            string        `json:"region,omitempty"`
	SelfLink          string        `json:"selfLink"`
	Unknown           unknownFields `json:"-"`
}

func (h *header) head() *header   { return h }
func (h *header) path() string    { return relative(h.SelfLink) }
func (h *header) project() string { return segmentAfter(h.SelfLink, "projects") }

// location is the name of the zone or region, or "" for a global resource.
func (h *header) location() string {
	return segmentAfter(h.SelfLink, "zones") + segmentAfter(h.SelfLink, "regions")
}

// place fills in what follows from a resource's path.
func (h *header) place(kind, at string) {
	h.Kind, h.Name, h.SelfLink = "compute#"+kind, path.Base(at), computeURL(at)
	switch scope := path.Dir(path.Dir(at)); path.Base(path.Dir(scope)) {
	case "zones":
		h.Zone = computeURL(scope)
	case "regions":
		h.Region = computeURL(scope)
	}
}

// stamp makes h the header of a resource that is created now.
func (s *Server) stamp(h *header, kind, at string) {
	h.place(kind, at)
	h.ID, h.CreationTimestamp = int64String(s.newID()), s.timestamp()
}

func computeURL(at string) string { return "https://www.googleapis.com/compute/v1/" + at }

// Compute gives its times in Pacific time, which shows up clients that compare them as text.
var pacific = time.FixedZone("", -7*60*60)

func computeTime(t time.Time) string { return t.In(pacific).Format("2006-01-02T15:04:05.000-07:00") }

func (s *Server) timestamp() string { return computeTime(s.clock.now()) }

// scopePath is projects/P/zones/Z, projects/P/regions/R or projects/P/global.
func (r *request) scopePath() string {
	project := "projects/" + r.vars["project"]
	switch {
	case r.vars["zone"] != "":
		return project + "/zones/" + r.vars["zone"]
	case r.vars["region"] != "":
		return project + "/regions/" + r.vars["region"]
	}
	return project + global
}

// routeIn serves a path under a scope, and refuses a zone or region that does not exist.
func (s *Server) routeIn(method, scope, rest string, handle handler) {
	s.route(method+" "+computeProjectPath+scope+rest, func(r *request) (any, error) {
		if zone := r.vars["zone"]; zone != "" && !isZone(zone) {
			return nil, invalid("zone", zone, "Unknown zone.")
		}
		if region := r.vars["region"]; region != "" && !isRegion(region) {
			return nil, invalid("region", region, "Unknown region.")
		}
		return handle(r)
	})
}

// resolve turns a URL, or a path with or without its project, into a full path.
func resolve(project, link string) string {
	if link = relative(link); strings.HasPrefix(link, "projects/") {
		return link
	}
	return "projects/" + project + "/" + link
}

// referTo gives the T that a field of a request names, which must be ready for use.
func referTo[T any](s *Server, project, field, link string) (*T, error) {
	if !strings.Contains(link, "/") {
		return nil, invalid(field, link, "The URL is malformed.")
	}
	at := s.byProjectID(resolve(project, link))
	found := find[T](&s.store, at)
	if found == nil {
		return nil, notFound(at)
	}
	if s.comingOrGoing(at) {
		return nil, notReady(at)
	}
	return found, nil
}

const namePattern = `[a-z](?:[-a-z0-9]{0,61}[a-z0-9])?`

var validName = regexp.MustCompile("^" + namePattern + "$")

func checkName(field, name string) error {
	if !validName.MatchString(name) {
		return invalid(field, name, "Must be a match of regex '(?:%s)'", namePattern)
	}
	return nil
}

// fingerprint changes when any of the values does.
func fingerprint(values ...any) string {
	sum := sha256.Sum256(encode(values))
	return base64.URLEncoding.EncodeToString(sum[:8])
}

func notFound(at string) error {
	return computeError(http.StatusNotFound, "notFound", "The resource '%s' was not found", at)
}

func alreadyExists(at string) error {
	return computeError(http.StatusConflict, "alreadyExists", "The resource '%s' already exists", at)
}

func notReady(at string) error {
	return computeError(http.StatusBadRequest, "resourceNotReady", "The resource '%s' is not ready", at)
}

func invalid(field string, value any, format string, args ...any) error {
	return computeError(http.StatusBadRequest, "invalid", "Invalid value for field '%s': '%v'. %s",
		field, value, fmt.Sprintf(format, args...))
}

func badRequest(format string, args ...any) error {
	return computeError(http.StatusBadRequest, "badRequest", format, args...)
}

func staleFingerprint(message string) error {
	return computeError(http.StatusPreconditionFailed, "conditionNotMet", "%s", message)
}

func inUse(kind, at, by string) *apiError {
	return computeError(http.StatusBadRequest, "resourceInUseByAnotherResource",
		"The %s resource '%s' is already being used by '%s'", kind, at, by)
}

func crossProject(field, link string) error {
	return invalid(field, link, "Cross-project references for this resource are not allowed.")
}

// firstError gives the first check that failed: an API names one fault at a time.
func firstError(checks ...error) error {
	for _, err := range checks {
		if err != nil {
			return err
		}
	}
	return nil
}

// orDefault gives the value that was sent, or the default if none was.
func orDefault[T any](sent *T, fallback T) *T {
	if sent == nil {
		return &fallback
	}
	return sent
}

func computeURLs(paths []string) []string {
	var urls []string
	for _, at := range paths {
		urls = append(urls, computeURL(at))
	}
	return urls
}
