package rpc

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/internal/sandbox/core"
)

// Header starts a resource that goes by its full path.
type Header struct {
	Name    string            `json:"name"`
	Labels  map[string]string `json:"labels,omitempty"`
	Unknown core.Unknown      `json:",embed"`
}

func (h *Header) head() *Header { return h }

func headOf(r core.Resource) *Header { return r.(interface{ head() *Header }).head() }

// A Collection is a kind of resource with the standard methods, each done at once. T is a struct that embeds Header.
type Collection[T any] struct {
	// Pattern routes it, as in "/NAME/v1/projects/{project}/things".
	Pattern string
	// Wrapper is the member of a PATCH's body that holds the resource, with updateMask beside it.
	// Without it the body is the resource, and the mask is in the query.
	Wrapper string
	// Complete checks next and adds what GCP adds. current is nil for a new one.
	Complete func(next, current *T) error

	server *core.Server
}

// Serve adds the routes and the loader. A create is a PUT of the resource, or a POST with ?thingId=NAME.
func (c Collection[T]) Serve(s *core.Server) {
	c.server = s
	one := c.Pattern + "/{name}"
	s.Route("GET "+c.Pattern, func(r *core.Request) (any, error) {
		return List(r, path.Base(c.Pattern), 100, 1000, s.Store.Paths(r.Path()), s.Store.View)
	})
	s.Route("POST "+c.Pattern, func(r *core.Request) (any, error) { return c.create(r, r.Path()+"/"+idIn(r)) })
	s.Route("PUT "+one, func(r *core.Request) (any, error) { return c.create(r, r.Path()) })
	s.Route("GET "+one, func(r *core.Request) (any, error) { return c.Target(r) })
	s.Route("PATCH "+one, c.patch)
	s.Route("DELETE "+one, func(r *core.Request) (any, error) {
		_, err := c.Target(r)
		s.Store.Remove(r.Path())
		return struct{}{}, err
	})
	core.LoadAs[T](s, wildcards.ReplaceAllString(core.Relative(one), "*"))
}

var wildcards = regexp.MustCompile(`\{\w+\}`)

func idIn(r *core.Request) string {
	for parameter := range r.Query {
		if strings.HasSuffix(parameter, "Id") && parameter != "requestId" {
			return r.Query.Get(parameter)
		}
	}
	return ""
}

// Target gives the resource that a request is about.
func (c Collection[T]) Target(r *core.Request) (*T, error) {
	if found, ok := c.server.Store.View(r.Path()).(*T); ok {
		return found, nil
	}
	return nil, NotFound("Resource not found (resource=%s).", r.Path())
}

func (c Collection[T]) create(r *core.Request, at string) (any, error) {
	created := new(T)
	switch err := r.Decode(created); {
	case err != nil:
		return nil, err
	case strings.HasSuffix(at, "/"):
		return nil, InvalidArgument("The new resource needs an ID.")
	case c.server.Store.Has(at):
		return nil, Exists("Resource already exists in the project (resource=%s).", at)
	}
	if err := c.check(at, created, nil); err != nil {
		return nil, err
	}
	c.server.Store.Put(at, created)
	return created, nil
}

func (c Collection[T]) check(at string, next, current *T) error {
	headOf(next).Name = at
	return core.FirstError(CheckLabels(headOf(next).Labels), c.Complete(next, current))
}

func (c Collection[T]) patch(r *core.Request) (any, error) {
	current, err := c.Target(r)
	if err != nil {
		return nil, err
	}
	sent, mask := gjson.ParseBytes(r.Body), r.Query.Get("updateMask")
	if c.Wrapper != "" {
		sent, mask = sent.Get(c.Wrapper), sent.Get("updateMask").Str
	}
	next, err := Masked(current, sent, mask)
	if err != nil {
		return nil, err
	}
	if err := c.check(r.Path(), next, current); err != nil {
		return nil, err
	}
	core.Overwrite(current, next)
	c.server.Store.Reindex(r.Path())
	return current, nil
}

var snake = regexp.MustCompile(`_[a-z]`)

// Masked gives a copy of current in which each field of an update mask is as it was sent, or gone if it was not.
func Masked[T any](current *T, sent gjson.Result, mask string) (next *T, err error) {
	if mask == "" {
		return nil, InvalidArgument("The update_mask must be set, and must contain a non-empty paths list.")
	}
	next = current
	for field := range strings.SplitSeq(mask, ",") {
		field = snake.ReplaceAllStringFunc(field, func(s string) string { return strings.ToUpper(s[1:]) })
		// A merge patch would merge a map, so the field is cleared first.
		for _, patch := range []string{"null", cmp.Or(sent.Get(field).Raw, "null")} {
			for _, name := range slices.Backward(strings.Split(field, ".")) {
				patch = fmt.Sprintf("{%q:%s}", name, patch)
			}
			if next, err = core.Patched(next, []byte(patch)); err != nil {
				return nil, err
			}
		}
	}
	return next, nil
}
