package sql

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/internal/sandbox/core"
)

type database struct {
	child
	SelfLink  string       `json:"selfLink"`
	Charset   string       `json:"charset,omitempty"`
	Collation string       `json:"collation,omitempty"`
	Unknown   core.Unknown `json:",embed"`
}

// child has the fields that databases and users share.
type child struct {
	Kind     string `json:"kind"`
	Name     string `json:"name"`
	Instance string `json:"instance"`
	Project  string `json:"project"`
	Etag     string `json:"etag"`
}

// childList has no pages.
type childList[T any] struct {
	Kind  string `json:"kind"`
	Items []*T   `json:"items,omitempty"`
}

func (s *api) childOf(in *instance, kind, name string) child {
	return child{"sql#" + kind, name, in.Name, in.Project, s.NewHex(64)}
}

func (s *api) serveDatabases(databases string) {
	s.Route("GET "+databases, s.onRunning(func(r *core.Request, _ *instance) (any, error) {
		return childList[database]{"sql#databasesList", core.FindAll[database](s.Store, r.Path())}, nil
	}))
	s.Route("POST "+databases, s.onRunning(s.createDatabase))
	on := func(method string, handle func(*core.Request, *instance, *database) (any, error)) {
		s.Route(method+" "+databases+"/{name}", s.onRunning(func(r *core.Request, in *instance) (any, error) {
			if found := core.Find[database](s.Store, r.Path()); found != nil {
				return handle(r, in, found)
			}
			return nil, notFound()
		}))
	}
	on("GET", func(_ *core.Request, _ *instance, d *database) (any, error) { return d, nil })
	on("PUT", s.updateDatabase)
	on("PATCH", s.updateDatabase)
	on("DELETE", func(r *core.Request, in *instance, d *database) (any, error) {
		if slices.Contains(engines[in.engine()].databases, d.Name) && in.engine() != postgres {
			return nil, invalid("The system database %s cannot be deleted", d.Name)
		}
		return s.operate(r, in, "DELETE_DATABASE", r.Path(), func() { s.Store.Remove(r.Path()) })
	})
}

// utf8 is an alias in MySQL 8, which reports the real name.
var utf8 = regexp.MustCompile(`^utf8(_|$)`)

func (s *api) completeDatabase(in *instance, d *database) (at string) {
	at, family := in.path()+"/databases/"+d.Name, engines[in.engine()]
	d.child, d.SelfLink, d.Charset = s.childOf(in, "database", d.Name), link(at), cmp.Or(d.Charset, family.charset)
	if in.engine() == postgres {
		d.Charset = strings.ToUpper(d.Charset)
	} else if d.Charset != family.charset {
		d.Collation = cmp.Or(d.Collation, d.Charset+"_general_ci")
	}
	d.Collation = cmp.Or(d.Collation, family.collation)
	if strings.HasPrefix(in.Version, "MYSQL_8") {
		d.Charset = utf8.ReplaceAllString(d.Charset, "utf8mb3$1")
		d.Collation = utf8.ReplaceAllString(d.Collation, "utf8mb3$1")
	}
	return at
}

func (s *api) createDatabase(r *core.Request, in *instance) (any, error) {
	d := &database{}
	if err := r.Decode(d); err != nil {
		return nil, err
	}
	at := s.completeDatabase(in, d)
	switch {
	case d.Name == "" || strings.Contains(d.Name, "/"):
		return nil, invalid("Invalid database name (%s)", d.Name)
	case s.Store.Has(at):
		return nil, core.ReasonError(http.StatusBadRequest, "invalid",
			"Invalid request: failed to create database %s. Detail: database %[1]q already exists.", d.Name)
	}
	return s.operate(r, in, "CREATE_DATABASE", at, func() { s.Store.Put(at, d) })
}

func (s *api) updateDatabase(r *core.Request, in *instance, d *database) (any, error) {
	next, err := core.Patched(d, r.Body)
	if err != nil {
		return nil, err
	}
	// As in ALTER DATABASE, a character set or a collation that is given alone decides the other.
	switch sent := gjson.ParseBytes(r.Body); {
	case in.engine() != mysql && (next.Charset != d.Charset || next.Collation != d.Collation):
		return nil, invalid("The character set and collation of an existing database cannot be changed")
	case in.engine() != mysql:
	case sent.Get("charset").Exists() && !sent.Get("collation").Exists():
		next.Collation = ""
	case sent.Get("collation").Exists() && !sent.Get("charset").Exists():
		next.Charset, _, _ = strings.Cut(next.Collation, "_")
	}
	next.Name = d.Name
	at := s.completeDatabase(in, next)
	return s.operate(r, in, "UPDATE_DATABASE", at, func() { s.Store.Put(at, next) })
}

// addBuiltIns gives a new instance its engine's databases, and its administrator.
func (s *api) addBuiltIns(in *instance) {
	family := engines[in.engine()]
	for _, name := range family.databases {
		d := &database{child: child{Name: name}}
		at := s.completeDatabase(in, d)
		s.Store.Put(at, d)
		s.Store.BuiltIn[at] = true
	}
	admin := &user{child: child{Name: family.admin}, Host: family.adminHost}
	at := s.completeUser(in, admin)
	s.Store.Put(at, admin)
	s.Store.BuiltIn[at] = true
}
