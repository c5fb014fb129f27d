package sql

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/nodes/gcp/internal/kind"
)

var instanceField = kind.Field{
	Key: "instance", Type: kind.RefTo("sql-instance"), Change: kind.Fixed, Required: true,
	Doc: "The instance that it lives in.",
}

const childNote = "It belongs to the stack that owns its instance, and is never pruned. " +
	"While the instance is stopped it cannot be read."

var databaseKind = &kind.Kind{
	Name: "sql-database", Doc: "A database in a Cloud SQL instance.",
	Example: "- kind: sql-database\n  name: shop\n  instance: db\n",
	Notes:   []string{childNote, "It is deleted only with delete-data, also when its instance is replaced."},
	Roles:   []string{"roles/cloudsql.admin"},
	API:     api, Command: "sql databases", Collection: "databases", Scope: kind.OfParent, Parent: "instance",
	OutlivesAPI: true,
	CheckName:   kind.CheckBy("database name", `\w[-\w]{0,63}`, "use letters, digits, hyphens and underscores"),
	Owner:       kind.Owner{Parent: true, NeverPruned: true},
	Delete:      kind.Delete{Loses: "its tables"},
	Fields: []kind.Field{
		instanceField,
		{Key: "charset", Path: "charset", Type: setting, Change: kind.Fixed, Same: sameInAnyCase,
			Doc: "Its character set."},
		{Key: "collation", Path: "collation", Type: setting, Change: kind.Fixed, Same: sameInAnyCase,
			Doc: "How it sorts text."},
	},
	Locator: childLocator{kind.Listed{ParentFlag: "--instance"}}, Behavior: database{},
}

var setting = kind.Matching("name", `\w[-.@\w]*`, "write one such as UTF8 or en_US.UTF8")

func sameInAnyCase(_ kind.Observed, live, declared kind.Value) bool {
	return strings.EqualFold(live.Text(), declared.Text())
}

type childLocator struct{ kind.Listed }

// canHoldAny reports whether a node's instance is far enough along to be asked.
func canHoldAny(r kind.Reader) bool {
	instance := r.Of(r.Parent())
	return instance.Exists() && !slices.Contains([]string{"PENDING_CREATE", "FAILED"}, instance.Get("state").Str)
}

func (l childLocator) Observe(r kind.Reader) (gjson.Result, error) {
	if !canHoldAny(r) {
		return gjson.Result{}, nil
	}
	return l.Listed.Observe(r)
}

// Survey passes over an instance that cannot be asked, and a replica, whose children are its primary's.
func (l childLocator) Survey(r kind.Reader, locations []string) []kind.Declared {
	if instance := r.Of(r.Parent()); instance.Get("state").Str != "RUNNABLE" ||
		instance.Get("masterInstanceName").Exists() {
		return nil
	}
	return l.Listed.Survey(r, locations)
}

type database struct{ kind.Default }

// Links has the instance's users come first, and so go last: PostgreSQL deletes none that owns a table.
func (database) Links(d kind.Declared) kind.Links {
	links := kind.Links{Lock: lockOf(d.Parent())}
	for _, user := range d.Stack().All("sql-user") {
		if user.Parent().Path() == d.Parent().Path() {
			links.Needs = append(links.Needs, user.Path())
		}
	}
	return links
}

func (database) MadeBy(o kind.Observed) kind.Maker {
	return builtIn(o, "postgres", "cloudsqladmin", "mysql", "sys", "information_schema", "performance_schema",
		"master", "model", "msdb", "tempdb")
}

func builtIn(o kind.Observed, names ...string) kind.Maker {
	if slices.Contains(names, o.Name()) {
		return kind.Maker{Name: "Cloud SQL"}
	}
	return kind.Maker{}
}
