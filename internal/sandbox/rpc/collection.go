package rpc

import (
	"cmp"
	"net/http"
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

// A Collection is a kind of resource with the standard methods. T is a struct that embeds Header.
// An API that has its own way with one of the methods routes that before it calls Serve.
type Collection[T any] struct {
	// Pattern routes it, as in "/NAME/v1/projects/{project}/things".
	Pattern string
	// Field holds the items of a list, if that is not the pattern's last segment.
	Field string
	// Wrapper is the member of a PATCH's body that holds the resource, with updateMask beside it.
	// Without it the body is the resource, and the mask is in the query.
	Wrapper string
	// Whole lets a PATCH without a mask replace the resource.
	Whole bool
	// ByNumber names the project by its number in what is sent back.
	ByNumber bool
	// ID is the form of a new resource's id.
	ID *regexp.Regexp
	// Missing and Taken word a 404 and a 409. %s is the resource's name.
	Missing, Taken string
	// Fixed are the fields that an update mask may not name.
	Fixed []string
	// Parent refuses a call under a path that is not there, such as an unknown location. Optional.
	Parent func(at string) error
	// Listed says whether a list shows a resource. Optional.
	Listed func(*core.Request, *T) bool
	// Complete checks next and adds what GCP adds. current is nil for a new one.
	Complete func(next, current *T) error
	// Answer carries out a write that has been checked, by calling commit, and gives the reply.
	// Without it that is done at once, and the reply is the resource.
	Answer func(r *core.Request, written *T, commit func()) (any, error)

	server *core.Server
}

// Serve adds the routes and the loader. A create is a PUT of the resource, or a POST with its id in
// the query, as ?thingId=ID, or with its name in the body.
func (c *Collection[T]) Serve(s *core.Server) {
	c.server = s
	one := c.Pattern + "/{name}"
	s.Route("GET "+c.Pattern, c.list)
	s.Route("POST "+c.Pattern, func(r *core.Request) (any, error) { return c.create(r, r.Path()+"/"+idIn(r)) })
	s.Route("PUT "+one, func(r *core.Request) (any, error) { return c.create(r, r.Path()) })
	s.Route("GET "+one, c.On(func(_ *core.Request, found *T) (any, error) { return found, nil }))
	s.Route("PATCH "+one, c.On(c.patch))
	s.Route("DELETE "+one, c.On(func(r *core.Request, found *T) (any, error) {
		return c.answer(r, found, func() { s.Store.Remove(r.Path()) })
	}))
	core.LoadAs[T](s, wildcards.ReplaceAllString(core.Relative(one), "*"))
}

var wildcards = regexp.MustCompile(`\{\w+\}`)

func idIn(r *core.Request) string {
	for parameter := range r.Query {
		if strings.HasSuffix(parameter, "Id") && parameter != "requestId" {
			return r.Query.Get(parameter)
		}
	}
	_, id := path.Split(gjson.GetBytes(r.Body, "name").Str)
	return id
}

// On makes a handler of a method of the resource that a request is about.
func (c *Collection[T]) On(handle func(*core.Request, *T) (any, error)) core.Handler {
	return func(r *core.Request) (any, error) {
		found, err := c.At(r.Path())
		if err != nil {
			return nil, err
		}
		return handle(r, found)
	}
}

// At gives the resource at a path.
func (c *Collection[T]) At(at string) (*T, error) {
	if found, ok := c.server.Store.View(at).(*T); ok {
		return found, nil
	}
	return nil, core.FirstError(c.checkParent(path.Dir(at)), NotFound("%s", c.word(c.Missing, at)))
}

func (c *Collection[T]) word(message, at string) string {
	return strings.ReplaceAll(message, "%s", c.nameOf(at))
}

func (c *Collection[T]) nameOf(at string) string {
	if c.ByNumber {
		return c.server.ByProjectNumber(at)
	}
	return at
}

func (c *Collection[T]) checkParent(collection string) error {
	if c.Parent == nil {
		return nil
	}
	return c.Parent(path.Dir(collection))
}

func (c *Collection[T]) list(r *core.Request) (any, error) {
	if err := c.checkParent(r.Path()); err != nil {
		return nil, err
	}
	store := c.server.Store
	paths := slices.DeleteFunc(slices.Clone(store.Paths(r.Path())), func(at string) bool {
		return c.Listed != nil && !c.Listed(r, core.Find[T](store, at))
	})
	return List(r, cmp.Or(c.Field, path.Base(c.Pattern)), 100, 1000, paths, store.View)
}

func (c *Collection[T]) create(r *core.Request, at string) (any, error) {
	created := new(T)
	collection, id := path.Split(at)
	switch err := core.FirstError(r.Decode(created), c.checkParent(path.Clean(collection))); {
	case err != nil:
		return nil, err
	case !c.ID.MatchString(id):
		return nil, InvalidArgument("The ID %q is invalid. It must match %s.", id, c.ID)
	case c.server.Store.Has(at):
		return nil, Exists("%s", c.word(c.Taken, at))
	}
	if err := c.check(at, created, nil); err != nil {
		return nil, err
	}
	return c.answer(r, created, func() { c.server.Store.Put(at, created) })
}

func (c *Collection[T]) check(at string, next, current *T) error {
	headOf(next).Name = c.nameOf(at)
	return core.FirstError(CheckLabels(headOf(next).Labels), c.Complete(next, current))
}

func (c *Collection[T]) patch(r *core.Request, current *T) (any, error) {
	sent, mask := gjson.ParseBytes(r.Body), r.Query.Get("updateMask")
	if c.Wrapper != "" {
		sent, mask = sent.Get(c.Wrapper), cmp.Or(sent.Get("updateMask").Str, mask)
	}
	for _, field := range maskedFields(mask) {
		if slices.Contains(c.Fixed, field) {
			return nil, InvalidArgument("The field '%s' in the update mask cannot be updated.", field)
		}
	}
	next, err := Masked(current, sent, mask)
	if mask == "" && c.Whole {
		next, err = core.Patched(new(T), []byte(sent.Raw))
	}
	if err != nil {
		return nil, err
	}
	if err := c.check(r.Path(), next, current); err != nil {
		return nil, err
	}
	return c.answer(r, next, func() {
		core.Overwrite(current, next)
		c.server.Store.Reindex(r.Path())
	})
}

func (c *Collection[T]) answer(r *core.Request, written *T, commit func()) (any, error) {
	if c.Answer != nil {
		return c.Answer(r, written, commit)
	}
	return AtOnce(r, written, commit)
}

// AtOnce is the Answer of an API without operations.
func AtOnce(r *core.Request, written core.Resource, commit func()) (any, error) {
	commit()
	if r.Method == http.MethodDelete {
		return struct{}{}, nil
	}
	return written, nil
}
