package sql

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kind"
)

const (
	withPassword = "BUILT_IN"
	anyHost      = "%"
)

var userKind = &kind.Kind{
	Name: "sql-user", Doc: "A user of a Cloud SQL instance.",
	Example: "- kind: sql-user\n  name: ann@example.com\n  instance: db\n  type: CLOUD_IAM_USER\n",
	Notes: []string{childNote,
		passwordNote,
		"An IAM user's name is its whole email, though the database shortens that."},
	Roles: []string{"roles/cloudsql.admin"},
	API:   api, Command: "sql users", Collection: "users", Scope: kind.OfParent, Parent: "instance",
	Qualifier:   "host",
	OutlivesAPI: true,
	CheckName:   kind.CheckBy("user name", `\w[-+.@\w]{0,127}`, "use letters, digits and any of -_.+@"),
	Owner:       kind.Owner{Parent: true, OnlyIfNamed: kind.MayBeByHand},
	Delete:      kind.Delete{Loses: "its grants in the databases", Data: kind.NoData},
	Fields: []kind.Field{
		instanceField,
		{Key: "host", Path: "host", Change: kind.Fixed, Absent: anyHost,
			Type: kind.Matching("host", `[%\w][-%./:\w]*`, "write one such as 10.0.0.%"),
			Doc:  "From where it may connect. Only for MySQL, where a user with another host is another user."},
		{Key: "type", Path: "type", Change: kind.Fixed, Absent: withPassword,
			Type: kind.OneOf(withPassword, "CLOUD_IAM_USER", "CLOUD_IAM_SERVICE_ACCOUNT", "CLOUD_IAM_GROUP"),
			Doc:  "How it logs in."},
		{Key: "password", Type: kind.SecretText, Change: kind.AtCreate, SetAgain: resetPassword,
			Doc: "Its password. Only an IAM user is created without one."},
	},
	AlsoUses: []string{"service-account"},
	Locator:  userLocator{childLocator{kind.Listed{ParentFlag: "--instance", Complete: true}}}, Behavior: user{},
}

// A userLocator keys a list by NAME/HOST, since in MySQL several users can have one name.
type userLocator struct{ childLocator }

func (l userLocator) List(d kind.Declared, w kind.Where) engine.Query {
	q := l.Listed.List(d, w)
	q.Index = "name host?"
	return q
}

func (userLocator) NodeOf(d kind.Declared, key string) kind.Declared {
	name, host, _ := strings.Cut(key, "/")
	return d.Stack().Qualified(d.Parent(), d.Kind().Name, name, host)
}

func (userLocator) Observe(r kind.Reader) (gjson.Result, error) {
	switch {
	case !canHoldAny(r):
		return gjson.Result{}, nil
	case inStoppedInstance(r):
		return asDeclared(r), nil
	case r.Waits("host"):
		return gjson.Result{}, nil
	}
	return gjson.Parse(byHost(r)[hostOf(r)]), nil
}

func hostOf(d kind.Declared) string { return cmp.Or(d.Text("host"), anyHost) }

// byHost returns the users that have the node's name.
func byHost(r kind.Reader) map[string]string {
	name, found := nameInDatabase(r), map[string]string{}
	for key, item := range r.List(r.Query()) {
		if host, named := strings.CutPrefix(key, name+"/"); named {
			found[cmp.Or(host, anyHost)] = item
		}
	}
	return found
}

// nameInDatabase is what is left of an IAM user's email.
func nameInDatabase(r kind.Reader) string {
	if sort := r.Text("type"); isMySQL(r.Of(r.Parent())) &&
		(sort == "CLOUD_IAM_USER" || sort == "CLOUD_IAM_SERVICE_ACCOUNT") {
		name, _, _ := strings.Cut(r.Name(), "@")
		return name
	}
	return strings.TrimSuffix(r.Name(), ".gserviceaccount.com")
}

type user struct{ child }

func (user) Validate(d kind.Declared) []kind.Flaw {
	if d.Has("password") && d.Has("type") && d.Text("type") != withPassword {
		return []kind.Flaw{{Key: "password", Message: "an IAM user has no password: remove it"}}
	}
	if d.Has("password") && isAdministrator(d) {
		return []kind.Flaw{{Key: "password",
			Message: d.Name() +
				" comes with the instance, so this would set nothing: give the instance a root-password"}}
	}
	return nil
}

func isAdministrator(d kind.Declared) bool {
	if d.Parent() == nil || hostOf(d) != anyHost {
		return false
	}
	return d.Name() == administrators[engineOf(d.Parent().Text("database-version"))]
}

func (user) Links(d kind.Declared) kind.Links {
	return kind.Links{Lock: lockOf(d.Parent()), Needs: []string{d.Name()}} // An account is known by its email.
}

func (user) Create(o kind.Observed) kind.Decision {
	refuse := func(why string) kind.Decision {
		return kind.Decision{Refusal: kind.Objection{Reason: "not-creatable", Message: why}}
	}
	call, instance := o.CreateCall("create"), o.Of(o.Parent())
	switch {
	case !isMySQL(instance) && hostOf(o) != anyHost:
		return refuse("only MySQL has hosts: remove host")
	case isAdministrator(o) && !canHoldAny(o):
		return kind.Do(call) // It comes with the instance, and so this never runs.
	case len(call.Secrets) == 0 && cmp.Or(o.Text("type"), withPassword) == withPassword:
		return refuse("a new user of this database needs a password: add one")
	case !isMySQL(instance):
		call.Name = nameInDatabase(o)
	}
	decision := kind.Do(call)
	if canHoldAny(o) && !inStoppedInstance(o) && !o.Waits("host") {
		others := slices.DeleteFunc(slices.Sorted(maps.Keys(byHost(o))), func(host string) bool {
			return host == hostOf(o) || o.Stack().Qualified(o.Parent(), o.Kind().Name, o.Name(), host).InRecipe()
		})
		if len(others) > 0 {
			decision.Note.Message = "the user of that name for " + kind.SomeOf(others) + " is another, and stays"
		}
	}
	return decision
}

func (user) Delete(o kind.Observed, _ kind.Purpose) kind.Decision {
	call := o.Call("delete", kind.OptionalFlag("--host", o.Get("host").Str)...)
	call.Name = nameInDatabase(o)
	return kind.Do(kind.Disruptive(call))
}

func (user) MadeBy(o kind.Observed) kind.Maker {
	if strings.HasPrefix(o.Get("type").Str, "CLOUD_IAM_GROUP_") {
		return kind.Maker{Name: "a group's first login"}
	}
	if !slices.Contains([]string{"", "%", "localhost", "127.0.0.1", "::1"}, o.Get("host").Str) {
		return kind.Maker{}
	}
	return builtIn(o, "postgres", "root", "sqlserver", "mysql.sys", "mysql.session", "mysql.infoschema")
}
