// Package compute imitates compute.googleapis.com. Each kind of resource is a collection in a file of its own.
package compute

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"path"
	"regexp"
	"strings"
	"time"

	"salmon/internal/sandbox/api/iam"
	"salmon/internal/sandbox/core"
)

const (
	computeProjectPath = "/compute/v1/projects/{project}"

	zonal    = "/zones/{zone}"
	regional = "/regions/{region}"
	global   = "/global"

	defaultNetwork = "global/networks/default"
)

type API struct {
	*core.Server
	iam *iam.API

	operations map[string]*operation
	// busy gives the verb of the operation that holds a resource.
	busy        map[string]string
	sharedVPCs  map[string]*sharedVPC
	externalIPs int
	// commonMetadata is kept by project.
	commonMetadata map[string][]keyValue
}

func New(server *core.Server, accounts *iam.API) *API {
	s := &API{
		Server: server, iam: accounts, commonMetadata: map[string][]keyValue{},
		operations: map[string]*operation{}, busy: map[string]string{}, sharedVPCs: map[string]*sharedVPC{},
	}
	s.Register(core.Service{
		Name: "compute", Title: "Compute Engine API", Version: "v1/",
		Reads:      regexp.MustCompile(`/(operations/[^/]+/wait|listInstances|listManagedInstances)$`),
		NewProject: s.addDefaultNetwork, FaultError: faultError, IsPublic: hasPublicImages,
		UnknownProject: func(_ *core.Request, project string) error { return notFound("projects/" + project) },
	})
	s.serveOperations()
	s.serveCatalog()
	s.serveProjectMetadata()
	s.serveSubnetPolicies()
	s.serveImages()
	s.serveNetworks()
	s.serveSubnetworks()
	s.serveFirewalls()
	s.serveAddresses()
	s.serveDisks()
	s.serveInstances()
	s.serveInstanceGroups()
	s.serveManagedGroups()
	s.serveAutoscalers()
	s.serveInstanceTemplates()
	s.serveMachineImages()
	s.serveResourcePolicies()
	s.serveHealthChecks()
	s.serveEndpointGroups()
	s.serveBackendServices()
	s.serveCertificates()
	s.serveEdgePolicies()
	s.serveProxies()
	s.serveTargetPools()
	s.serveForwardingRules()
	s.serveServiceAttachments()
	s.serveRoutes()
	s.serveFirewallPolicies()
	s.serveBackendBuckets()
	s.serveURLMaps()
	s.serveRouters()
	s.serveSharedVPC()
	return s
}

// Header holds the fields that Compute's resources share.
type Header struct {
	Kind              string           `json:"kind"`
	ID                core.Int64String `json:"id,omitempty"`
	CreationTimestamp string           `json:"creationTimestamp,omitempty"`
	Name              string           `json:"name"`
	Description       *string          `json:"description,omitempty"`
	Zone              string           `json:"zone,omitempty"`
	Region            string           `json:"region,omitempty"`
	SelfLink          string           `json:"selfLink"`
	Unknown           core.Unknown     `json:",embed"`
}

func (h *Header) head() *Header   { return h }
func (h *Header) Path() string    { return core.Relative(h.SelfLink) }
func (h *Header) Project() string { return core.SegmentAfter(h.SelfLink, "projects") }

// Location is the name of the zone or region, or "" for a global resource.
func (h *Header) Location() string {
	return core.SegmentAfter(h.SelfLink, "zones") + core.SegmentAfter(h.SelfLink, "regions")
}

func (h *Header) linkWithID() string { return fmt.Sprint(strings.TrimSuffix(h.SelfLink, h.Name), h.ID) }

// Place fills in what follows from a resource's path.
func (h *Header) Place(kind, at string) {
	h.Kind, h.Name, h.SelfLink = "compute#"+kind, path.Base(at), URL(at)
	switch scope := path.Dir(path.Dir(at)); path.Base(path.Dir(scope)) {
	case "zones":
		h.Zone = URL(scope)
	case "regions":
		h.Region = URL(scope)
	}
}

// Stamp makes h the header of a resource that is created now.
func (s *API) Stamp(h *Header, kind, at string) {
	h.Place(kind, at)
	h.ID, h.CreationTimestamp = core.Int64String(s.NewID()), s.timestamp()
}

func URL(at string) string { return "https://www.googleapis.com/compute/v1/" + at }

// Compute gives its times in Pacific time, which shows up clients that compare them as text.
var pacific = time.FixedZone("", -7*60*60)

func formatTime(t time.Time) string { return t.In(pacific).Format("2006-01-02T15:04:05.000-07:00") }

func (s *API) timestamp() string { return formatTime(s.Clock.Now()) }

// scopePath is projects/P/zones/Z, projects/P/regions/R or projects/P/global.
func scopePath(r *core.Request) string {
	project := "projects/" + r.Vars["project"]
	switch {
	case r.Vars["zone"] != "":
		return project + "/zones/" + r.Vars["zone"]
	case r.Vars["region"] != "":
		return project + "/regions/" + r.Vars["region"]
	}
	return project + global
}

// routeIn serves a path under a scope, and refuses a zone or region that does not exist.
func (s *API) routeIn(method, scope, rest string, handle core.Handler) {
	s.Route(method+" "+computeProjectPath+scope+rest, func(r *core.Request) (any, error) {
		if zone := r.Vars["zone"]; zone != "" && !core.IsZone(zone) {
			return nil, invalid("zone", zone, "Unknown zone.")
		}
		if region := r.Vars["region"]; region != "" && !core.IsRegion(region) {
			return nil, invalid("region", region, "Unknown region.")
		}
		r.Body = core.WithoutNullItems(r.Body) // Compute passes them by.
		return handle(r)
	})
}

// resolve turns a URL, or a path with or without its project, into a full path.
func resolve(project, link string) string {
	if link = core.Relative(link); strings.HasPrefix(link, "projects/") {
		return link
	}
	return "projects/" + project + "/" + link
}

// referTo gives the T that a field of a request names, which must be ready for use.
func referTo[T any](s *API, project, field, link string) (*T, error) {
	if !strings.Contains(link, "/") {
		return nil, invalid(field, link, "The URL is malformed.")
	}
	at := s.ByProjectID(resolve(project, link))
	found := core.Find[T](s.Store, at)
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
	sum := sha256.Sum256(core.Encode(values))
	return base64.URLEncoding.EncodeToString(sum[:8])
}

func urls(paths []string) []string {
	var urls []string
	for _, at := range paths {
		urls = append(urls, URL(at))
	}
	return urls
}
