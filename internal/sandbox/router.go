package sandbox

import (
	"context"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"
)

// A handler runs under the lock. What it returns is encoded as the reply.
type handler func(*request) (any, error)

type route struct {
	pattern *regexp.Regexp
	handle  handler
}

var wildcard = regexp.MustCompile(`\\\{(\w+)\\\}`)

// route serves a pattern such as "POST /tpu/v2/projects/{project}/locations/{zone}/nodes/{name}:stop".
// The first match wins. Before the handler runs, {project} has been brought
// into being, and the API is known to be enabled in it.
func (s *Server) route(pattern string, handle handler) {
	expression := wildcard.ReplaceAllString(regexp.QuoteMeta(pattern), `(?P<$1>[^/]+)`)
	s.routes = append(s.routes, route{regexp.MustCompile("^" + expression + "$"), handle})
}

// A request is one API call: a whole HTTP request, or a part of a batch.
type request struct {
	ctx     context.Context
	method  string
	url     *url.URL
	query   url.Values
	body    []byte
	arrived time.Time
	batch   int
	direct  bool // Made by Server.Do, which no disabled API stops.
	vars    map[string]string
	fault   Fault
}

func newRequest(ctx context.Context, method string, target *url.URL, body []byte) *request {
	return &request{ctx: ctx, method: method, url: target, query: target.Query(), body: body, arrived: time.Now()}
}

// decode reads the request's body, which may be empty.
func (r *request) decode(into any) error {
	if len(r.body) == 0 {
		return nil
	}
	if err := decode(r.body, into); err != nil {
		return badJSON(err)
	}
	return nil
}

// service is the API that is called, such as compute.googleapis.com.
func (r *request) service() string {
	name, _, _ := strings.Cut(strings.TrimPrefix(r.url.Path, "/"), "/")
	return name + ".googleapis.com"
}

var readByPost = regexp.MustCompile(`(/operations/[^/]+/wait|/(listInstances|listManagedInstances)|:(getIamPolicy|testIamPermissions))$`)

func (r *request) isWrite() bool {
	return r.method != http.MethodGet && r.method != http.MethodConnect && !readByPost.MatchString(r.url.Path)
}

func (s *Server) dispatch(r *request) (any, error) {
	line := r.method + " " + r.url.Path
	for _, route := range s.routes {
		match := route.pattern.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		r.vars = map[string]string{}
		for i, name := range route.pattern.SubexpNames()[1:] {
			r.vars[name] = match[i+1]
		}
		if id := r.vars["project"]; id != "" && id != "-" {
			p := s.project(id)
			r.vars["project"] = p.id
			if err := s.requireService(p, r.service()); err != nil && !r.direct {
				return nil, err
			}
		}
		return route.handle(r)
	}
	return nil, notImitated("%s", line)
}

// relative cuts a URL or a path down to its part from "projects/" on.
func relative(link string) string {
	if strings.HasPrefix(link, "projects/") {
		return link
	}
	if _, rest, ok := strings.Cut(link, "/projects/"); ok {
		return "projects/" + rest
	}
	return link
}

// segmentAfter gives the name that follows a collection in a path, or "".
func segmentAfter(link, collection string) string {
	segments := strings.Split(relative(link), "/")
	for i := range len(segments) - 1 {
		if segments[i] == collection {
			return segments[i+1]
		}
	}
	return ""
}
