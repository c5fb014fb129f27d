// Package gce has what all of Compute's resources share: collections, operations, lists, links, errors and projects.
package gce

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
	ProjectPath = "/compute/v1/projects/{project}"

	Zonal    = "/zones/{zone}"
	Regional = "/regions/{region}"
	Global   = "/global"

	DefaultNetwork = "global/networks/default"
)

type Base struct {
	*core.Server
	IAM *iam.API

	operations map[string]*operation
	// Busy gives the verb of the operation that holds a resource.
	Busy       map[string]string
	sharedVPCs map[string]*sharedVPC
	// commonMetadata is kept by project.
	commonMetadata map[string][]KeyValue
}

func New(server *core.Server, accounts *iam.API) *Base {
	s := &Base{
		Server: server, IAM: accounts, commonMetadata: map[string][]KeyValue{},
		operations: map[string]*operation{}, Busy: map[string]string{}, sharedVPCs: map[string]*sharedVPC{},
	}
	s.serveOperations()
	s.serveCatalog()
	s.serveProjectMetadata()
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

func (h *Header) LinkWithID() string { return fmt.Sprint(strings.TrimSuffix(h.SelfLink, h.Name), h.ID) }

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
func (s *Base) Stamp(h *Header, kind, at string) {
	h.Place(kind, at)
	h.ID, h.CreationTimestamp = core.Int64String(s.NewID()), s.Timestamp()
}

func URL(at string) string { return "https://www.googleapis.com/compute/v1/" + at }

// Compute gives its times in Pacific time, which exposes clients that compare them as text.
var pacific = time.FixedZone("", -7*60*60)

func FormatTime(t time.Time) string { return t.In(pacific).Format("2006-01-02T15:04:05.000-07:00") }

func (s *Base) Timestamp() string { return FormatTime(s.Clock.Now()) }

// ScopePath is projects/P/zones/Z, projects/P/regions/R or projects/P/global.
func ScopePath(r *core.Request) string {
	project := "projects/" + r.Vars["project"]
	switch {
	case r.Vars["zone"] != "":
		return project + "/zones/" + r.Vars["zone"]
	case r.Vars["region"] != "":
		return project + "/regions/" + r.Vars["region"]
	}
	return project + Global
}

// RouteIn serves a path under a scope, and refuses a zone or region that does not exist.
func (s *Base) RouteIn(method, scope, rest string, handle core.Handler) {
	s.Route(method+" "+ProjectPath+scope+rest, func(r *core.Request) (any, error) {
		if zone := r.Vars["zone"]; zone != "" && !core.IsZone(zone) {
			return nil, Invalid("zone", zone, "Unknown zone.")
		}
		if region := r.Vars["region"]; region != "" && !core.IsRegion(region) {
			return nil, Invalid("region", region, "Unknown region.")
		}
		r.Body = core.WithoutNullItems(r.Body) // Compute ignores them.
		return handle(r)
	})
}

// Resolve turns a URL, or a path with or without its project, into a full path.
func Resolve(project, link string) string {
	if link = core.Relative(link); strings.HasPrefix(link, "projects/") {
		return link
	}
	return "projects/" + project + "/" + link
}

// ReferTo gives the T that a field of a request names, which must be ready for use.
func ReferTo[T any](s *Base, project, field, link string) (*T, error) {
	if !strings.Contains(link, "/") {
		return nil, Invalid(field, link, "The URL is malformed.")
	}
	at := s.ByProjectID(Resolve(project, link))
	found := core.Find[T](s.Store, at)
	if found == nil {
		return nil, NotFound(at)
	}
	if s.ComingOrGoing(at) {
		return nil, NotReady(at)
	}
	return found, nil
}

const namePattern = `[a-z](?:[-a-z0-9]{0,61}[a-z0-9])?`

var ValidName = regexp.MustCompile("^" + namePattern + "$")

func CheckName(field, name string) error {
	if !ValidName.MatchString(name) {
		return Invalid(field, name, "Must be a match of regex '(?:%s)'", namePattern)
	}
	return nil
}

func CheckTags(tags []string) error {
	if len(tags) > 64 {
		return Invalid("resource.tags.items", "", "An instance can have at most 64 tags.")
	}
	for i, tag := range tags {
		if err := CheckName(fmt.Sprintf("resource.tags.items[%d]", i), tag); err != nil {
			return err
		}
	}
	return nil
}

var ValidDomain = regexp.MustCompile(`^(?i)([a-z0-9]([-a-z0-9]*[a-z0-9])?\.)+[a-z][-a-z0-9]*\.?$`)

// Fingerprint changes when any of the values does.
func Fingerprint(values ...any) string {
	sum := sha256.Sum256(core.Encode(values))
	return base64.URLEncoding.EncodeToString(sum[:8])
}

func URLs(paths []string) []string {
	var urls []string
	for _, at := range paths {
		urls = append(urls, URL(at))
	}
	return urls
}
