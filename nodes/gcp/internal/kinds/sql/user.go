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
		"A password cannot be read, so a new one changes nothing: use gcloud sql users set-password.",
		"An IAM user's name is its whole email, though the database shortens that."},
	Roles: []string{"roles/cloudsql.admin"},
	API:   api, Command: "sql users", Collection: "users", Scope: kind.OfParent, Parent: "instance",
	OutlivesAPI: true,
	CheckName:   kind.CheckBy("user name", `\w[-+.@\w]{0,127}`, "use letters, digits and any of -_.+@"),
	Owner:       kind.Owner{Parent: true, NeverPruned: true},
	Delete:      kind.Delete{Loses: "its grants in the databases", Data: kind.NoData},
	Fields: []kind.Field{
		instanceField,
		{Key: "host", Path: "host", Change: kind.Fixed, Absent: anyHost,
			Type: kind.Matching("host", `[%\w][-%./:\w]*`, "write one such as 10.0.0.%"),
			Doc:  "From where it may connect. Only for MySQL."},
		{Key: "type", Path: "type", Change: kind.Fixed, Absent: withPassword,
			Type: kind.OneOf(withPassword, "CLOUD_IAM_USER", "CLOUD_IAM_SERVICE_ACCOUNT", "CLOUD_IAM_GROUP"),
			Doc:  "How it logs in."},
		{Key: "password", Type: kind.SecretText, Change: kind.AtCreate, Doc: "Its first password."},
	},
	AlsoUses: []string{"service-account"},
	Locator:  userLocator{childLocator{kind.Listed{ParentFlag: "--instance"}}}, Behavior: user{},
}

// A userLocator keys a list by NAME/HOST, since in MySQL several users can have one name.
type userLocator struct{ childLocator }

func (l userLocator) List(d kind.Declared, w kind.Where) engine.Query {
	q := l.Listed.List(d, w)
	q.Index = "name host?"
	return q
}

func (userLocator) NodeOf(d kind.Declared, key string) kind.Declared {
	name, _, _ := strings.Cut(key, "/")
	return d.Stack().Child(d.Parent(), d.Kind().Name, name)
}

func (l userLocator) Survey(r kind.Reader, locations []string) []kind.Declared {
	return slices.CompactFunc(l.childLocator.Survey(r, locations), func(a, b kind.Declared) bool {
		return a.Path() == b.Path()
	})
}

// Observe takes the user with the declared host, or else the first of that name. A down takes no such namesake:
// after the delete, it would go on to the next.
func (userLocator) Observe(r kind.Reader) (found gjson.Result, _ error) {
	if !canHoldAny(r) {
		return found, nil
	}
	name, items := nameInDatabase(r), r.List(r.Query())
	for _, key := range slices.Sorted(maps.Keys(items)) {
		host, named := strings.CutPrefix(key, name+"/")
		exact := cmp.Or(host, anyHost) == cmp.Or(r.Text("host"), anyHost)
		if named && (exact || !found.Exists() && r.Goal() != engine.Down) {
			found = gjson.Parse(items[key])
		}
	}
	return found, nil
}

func isMySQL(r kind.Reader) bool {
	return strings.HasPrefix(kind.Expected(r.Of(r.Parent()), "database-version").Text(), "MYSQL")
}

// nameInDatabase is what is left of an IAM user's email.
func nameInDatabase(r kind.Reader) string {
	if sort := r.Text("type"); isMySQL(r) && (sort == "CLOUD_IAM_USER" || sort == "CLOUD_IAM_SERVICE_ACCOUNT") {
		name, _, _ := strings.Cut(r.Name(), "@")
		return name
	}
	return strings.TrimSuffix(r.Name(), ".gserviceaccount.com")
}

type user struct{ kind.Default }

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
	if d.Parent() == nil || cmp.Or(d.Text("host"), anyHost) != anyHost {
		return false
	}
	database, _, _ := strings.Cut(d.Parent().Text("database-version"), "_")
	return d.Name() == map[string]string{"POSTGRES": "postgres", "MYSQL": "root", "SQLSERVER": "sqlserver"}[database]
}

func (user) Links(d kind.Declared) kind.Links {
	return kind.Links{Lock: lockOf(d.Parent()), Needs: []string{d.Name()}} // An account is known by its email.
}

func (user) Create(o kind.Observed) kind.Decision {
	call := o.CreateCall("create")
	if isMySQL(o) {
		return kind.Do(call)
	}
	call.Name = nameInDatabase(o)
	switch {
	case cmp.Or(o.Text("host"), anyHost) != anyHost:
		return kind.Decision{
			Refusal: kind.Objection{Reason: "not-creatable", Message: "only MySQL has hosts: remove host"},
		}
	case !o.Has("password") && cmp.Or(o.Text("type"), withPassword) == withPassword:
		return kind.Decision{Refusal: kind.Objection{Reason: "not-creatable",
			Message: "a new user of this database needs a password: add one"}}
	}
	return kind.Do(call)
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
	return builtIn(o, "postgres", "root", "sqlserver", "mysql.sys", "mysql.session", "mysql.infoschema")
}
