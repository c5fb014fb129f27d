package sql

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"salmon/internal/sandbox/core"
)

type user struct {
	child
	Host string `json:"host"`
	// Type is empty for a built-in user, one with a password.
	Type      string         `json:"type,omitempty"`
	Password  string         `json:"password,omitempty"`
	IAMStatus string         `json:"iamStatus"`
	Policy    jsontext.Value `json:"passwordPolicy,omitzero"`
	Unknown   core.Unknown   `json:",embed"`
}

func (s *api) serveUsers(users string) {
	s.Route("GET "+users, s.onRunning(func(r *core.Request, _ *instance) (any, error) {
		return childList[user]{"sql#usersList", core.FindAll[user](s.Store, r.Path())}, nil
	}))
	s.Route("POST "+users, s.onRunning(s.createUser))
	s.Route("GET "+users+"/{name}", s.onRunning(func(r *core.Request, in *instance) (any, error) {
		if found := core.Find[user](s.Store, userPath(in, r.Vars["name"], r.Query.Get("host"))); found != nil {
			return found, nil
		}
		return nil, notFound()
	}))
	s.Route("PUT "+users, s.onRunning(s.updateUser))
	s.Route("DELETE "+users, s.onRunning(s.deleteUser))
}

// userPath tells users apart by their hosts too, which only MySQL has.
func userPath(in *instance, name, host string) string {
	if in.engine() == mysql && host != "" && host != "%" {
		name += "@" + host
	}
	return in.path() + "/users/" + url.PathEscape(name)
}

// completeUser forgets the password, which no call can read.
func (s *api) completeUser(in *instance, u *user) (at string) {
	if u.Type == "BUILT_IN" {
		u.Type = ""
	}
	if in.engine() != mysql {
		u.Host = ""
	} else if u.Host = cmp.Or(u.Host, "%"); u.Type != "" && u.Type != "CLOUD_IAM_GROUP" {
		u.Name, _, _ = strings.Cut(u.Name, "@")
	}
	u.child, u.Password, u.IAMStatus = s.childOf(in, "user", u.Name), "", "IAM_STATUS_UNSPECIFIED"
	if u.Policy == nil {
		u.Policy = jsontext.Value(`{"status":{}}`)
	}
	return userPath(in, u.Name, u.Host)
}

func (s *api) createUser(r *core.Request, in *instance) (any, error) {
	u := &user{}
	if err := r.Decode(u); err != nil {
		return nil, err
	}
	hasPassword := u.Password != ""
	// PostgreSQL has an account's email without its ending.
	email := strings.TrimSuffix(u.Name, ".gserviceaccount.com") + ".gserviceaccount.com"
	if u.Type == "CLOUD_IAM_SERVICE_ACCOUNT" && !s.iam.AccountIsKnown(in.Project, email) {
		return nil, invalid("Provided CLOUD_IAM_SERVICE_ACCOUNT: %s, does not exist", email)
	}
	switch at := s.completeUser(in, u); {
	case u.Name == "":
		return nil, invalid("A user needs a name")
	case u.Type != "" && hasPassword:
		return nil, invalid("Cloud IAM users cannot have a password")
	case u.Type == "" && !hasPassword && in.engine() != mysql:
		return nil, invalid("Missing user password for %s instance", engines[in.engine()].title)
	case strings.HasSuffix(u.Name, ".gserviceaccount.com"):
		return nil, invalid(`Database username for Cloud IAM service account should be created without ` +
			`".gserviceaccount.com" suffix`)
	default:
		// For a user that exists, this sets the password.
		return s.operate(r, in, "CREATE_USER", in.path(), func() { s.Store.Put(at, u) })
	}
}

func (s *api) updateUser(r *core.Request, in *instance) (any, error) {
	current := core.Find[user](s.Store, userPath(in, r.Query.Get("name"), r.Query.Get("host")))
	if current == nil {
		return nil, notFound()
	}
	next, err := core.Patched(current, r.Body)
	if err != nil {
		return nil, err
	}
	next.Name, next.Host = current.Name, current.Host
	at := s.completeUser(in, next)
	return s.operate(r, in, "UPDATE_USER", in.path(), func() { s.Store.Put(at, next) })
}

// deleteUser succeeds for a name that is there under another host, and does not delete that user.
func (s *api) deleteUser(r *core.Request, in *instance) (any, error) {
	name := r.Query.Get("name")
	if !slices.ContainsFunc(core.FindAll[user](s.Store, r.Path()), func(u *user) bool { return u.Name == name }) {
		return nil, notFound()
	}
	return s.operate(r, in, "DELETE_USER", in.path(), func() {
		s.Store.Remove(userPath(in, name, r.Query.Get("host")))
	})
}
