package compute

import (
	"net/http"
	"path"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/internal/sandbox/core"
)

// A collection is a kind of Compute resource. T is a struct that embeds header.
type collection[T any] struct {
	name   string
	kind   string
	scopes []string
	// insert checks a new resource and adds what GCP adds. Without it the collection is read-only.
	insert func(*T) (change, error)
	// complete stands in for insert, for a resource that a PATCH or a PUT can change as a whole. It checks
	// next and adds what GCP adds. current is nil for a new one.
	complete func(next, current *T) error
	// written sees a resource once a write that complete has checked is done.
	written func(*T)
	// request gives the body of an insert, where that is more than was sent.
	request func(*core.Request) ([]byte, error)
	// remove checks a delete. Without it, what nothing uses can go.
	remove func(*T) (change, error)
	// loaded sees a resource that Load has stored.
	loaded func(*T)

	s *API
}

func headOf(r core.Resource) *Header { return r.(interface{ head() *Header }).head() }

// serve adds the routes that all collections have.
func (c collection[T]) serve(s *API) collection[T] {
	c.s = s
	if c.complete != nil {
		c.insert = func(created *T) (change, error) {
			return c.thenWritten(change{}, created),
				c.complete(created, nil)
		}
		c.action("patch", c.rewrite)
		c.action("update", c.rewrite)
	}
	for _, scope := range c.scopes {
		s.routeIn("GET", scope, "/"+c.name, func(r *core.Request) (any, error) { return s.list(r, c.name, c.kind) })
		s.routeIn("GET", scope, "/"+c.name+"/{name}", func(r *core.Request) (any, error) { return c.target(r) })
		if c.insert != nil {
			s.routeIn("POST", scope, "/"+c.name, c.serveInsert)
			s.routeIn("DELETE", scope, "/"+c.name+"/{name}", c.serveDelete)
		}
	}
	if c.scopes[0] != global || c.name == "backendBuckets" { // GCP has regional ones too, which are not imitated.
		s.Route("GET "+computeProjectPath+"/aggregated/"+c.name, func(r *core.Request) (any, error) {
			return aggregatedList(r, c.name, c.kind, c.scopes, s.Store.Paths, s.Store.View)
		})
	}
	s.AddLoader(c.load)
	return c
}

// action serves a write to one resource, at POST …/NAME/VERB. "patch" and "update" are a PATCH and a PUT
// of …/NAME, and verbs such as updateNetworkInterface go by PATCH.
func (c collection[T]) action(verb string, plan func(*core.Request, *T) (change, error)) {
	method, suffix := http.MethodPost, "/"+verb
	switch {
	case verb == "patch":
		method, suffix = http.MethodPatch, ""
	case verb == "update":
		method, suffix = http.MethodPut, ""
	case strings.HasPrefix(verb, "update"):
		method = http.MethodPatch
	}
	for _, scope := range c.scopes {
		c.s.routeIn(method, scope, "/"+c.name+"/{name}"+suffix, func(r *core.Request) (any, error) {
			return c.write(r, verb, func(target *T) (change, error) { return plan(r, target) })
		})
	}
}

// read serves a verb that changes nothing, at …/NAME/VERB.
func (c collection[T]) read(method, verb string, answer func(*core.Request, *T) (any, error)) {
	for _, scope := range c.scopes {
		c.s.routeIn(method, scope, "/"+c.name+"/{name}/"+verb, func(r *core.Request) (any, error) {
			target, err := c.target(r)
			if err != nil {
				return nil, err
			}
			return answer(r, target)
		})
	}
}

func (c collection[T]) target(r *core.Request) (*T, error) {
	at := scopePath(r) + "/" + c.name + "/" + r.Vars["name"]
	if found, ok := c.s.Store.View(c.byName(at)).(*T); ok {
		return found, nil
	}
	return nil, notFound(at)
}

// byName respells a path that ends in a resource's id, which Compute takes wherever it takes the name.
func (c collection[T]) byName(at string) string {
	id, err := strconv.ParseInt(path.Base(at), 10, 64)
	if err != nil {
		return at
	}
	for _, other := range core.FindAll[T](c.s.Store, path.Dir(at)) {
		if h := headOf(other); int64(h.ID) == id {
			return h.Path()
		}
	}
	return at
}

func (c collection[T]) write(r *core.Request, verb string, plan func(*T) (change, error)) (any, error) {
	target, err := c.target(r)
	if err != nil {
		return nil, err
	}
	h := headOf(target)
	if c.s.comingOrGoing(h.Path()) {
		return nil, notReady(h.Path())
	}
	planned, err := plan(target)
	return c.s.operate(r, verb, h, planned, err)
}

func (c collection[T]) serveInsert(r *core.Request) (any, error) {
	created := new(T)
	h := headOf(created)
	if c.request != nil {
		body, err := c.request(r)
		if err != nil {
			return nil, err
		}
		r.Body = body
	}
	if err := r.Decode(created); err != nil {
		return nil, err
	}
	if err := checkName("resource.name", h.Name); err != nil {
		return nil, err
	}
	if h.Description != nil && len(*h.Description) > 2048 {
		return nil, invalid("resource.description", "", "Must be at most 2048 characters long.")
	}
	at := scopePath(r) + "/" + c.name + "/" + h.Name
	if c.s.Store.Has(at) {
		return nil, alreadyExists(at)
	}
	c.s.Stamp(h, c.kind, at)
	planned, err := c.insert(created)
	return c.s.operate(r, "insert", h, change{
		begin:  func() { c.s.Store.Put(at, created); run(planned.begin) },
		finish: func() { run(planned.finish) },
	}, err)
}

func (c collection[T]) rewrite(r *core.Request, current *T) (change, error) {
	base := current
	if r.Method == http.MethodPut {
		base = new(T)
	}
	next, err := core.Patched(base, r.Body)
	if err != nil {
		return change{}, err
	}
	sent, live := gjson.GetBytes(r.Body, "fingerprint"), gjson.GetBytes(core.Encode(current), "fingerprint")
	if sent.Exists() && sent.Str != live.Str {
		return change{}, staleFingerprint("Invalid fingerprint.")
	}
	keepIdentity(headOf(current), headOf(next))
	return c.thenWritten(replacing(c.s, current, next), current), c.complete(next, current)
}

func (c collection[T]) thenWritten(planned change, target *T) change {
	if c.written == nil {
		return planned
	}
	return change{planned.begin, func() { run(planned.finish); c.written(target) }}
}

func (c collection[T]) serveDelete(r *core.Request) (any, error) {
	return c.write(r, "delete", func(target *T) (change, error) {
		at := headOf(target).Path()
		planned, err := change{}, c.s.checkUnused(c.kind, at)
		if c.remove != nil {
			planned, err = c.remove(target)
		}
		return change{planned.begin, func() { run(planned.finish); c.s.Store.Remove(at) }}, err
	})
}

func (s *API) checkUnused(kind, at string) error {
	if users := s.Store.UsersOf(at); len(users) > 0 {
		return inUse(kind, at, users[0])
	}
	return nil
}

func (c collection[T]) load(link string, data []byte) (bool, error) {
	at := core.Relative(link)
	if path.Base(path.Dir(at)) != c.name || strings.Contains(at, "/locations/") {
		return false, nil
	}
	loaded := new(T)
	if err := core.Decode(data, loaded); err != nil {
		return true, err
	}
	headOf(loaded).Place(c.kind, at)
	c.s.Store.Put(at, loaded)
	if c.loaded != nil {
		c.loaded(loaded)
	}
	return true, nil
}

// replacing is the change that a PATCH makes.
func replacing[T any](s *API, current, next *T) change {
	return change{finish: func() {
		keepIdentity(headOf(current), headOf(next))
		*current = *next
		s.Store.Put(headOf(current).Path(), current)
	}}
}

// keepIdentity undoes what was sent for a header. Only its description can change.
func keepIdentity(current, next *Header) {
	kept := *current
	kept.Description, kept.Unknown = next.Description, next.Unknown
	*next = kept
}

func checkSameDescription(current, next *Header) error {
	if sent := *core.OrDefault(next.Description, ""); sent != *core.OrDefault(current.Description, "") {
		return invalid("resource.description", sent, "The description can be set only when the resource is created.")
	}
	return nil
}
