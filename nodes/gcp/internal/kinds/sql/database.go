package sql

import (
	"slices"
	"strings"

	"salmon/nodes/gcp/internal/kind"
)

var databaseKind = &kind.Kind{
	Name: "sql-database", Doc: "A database in a Cloud SQL instance.",
	Example: "- kind: sql-database\n  name: shop\n  instance: db\n",
	Notes:   []string{childNote, "It is deleted only with delete-data, also when its instance is replaced."},
	Roles:   []string{"roles/cloudsql.admin"},
	API:     api, Command: "sql databases", Collection: "databases", Scope: kind.OfParent, Parent: "instance",
	OutlivesAPI: true,
	CheckName:   kind.CheckBy("database name", `\w[-\w]{0,63}`, "use letters, digits, hyphens and underscores"),
	Owner:       kind.Owner{Parent: true, OnlyIfNamed: kind.MayBeByHand},
	Delete:      kind.Delete{Loses: "its tables"},
	Fields: []kind.Field{
		instanceField,
		{Key: "charset", Path: "charset", Type: setting, Change: kind.Live, Same: sameSetting,
			WhyFixed: unlessMySQL,
			Reset:    kind.NotReset,
			Doc:      "Its character set. Only MySQL changes it in place, and then only for new tables."},
		{Key: "collation", Path: "collation", Type: setting, Change: kind.Live, Same: sameSetting,
			WhyFixed: unlessMySQL,
			Reset:    kind.NotReset,
			Doc:      "How it sorts text. It changes as charset does."},
	},
	Locator: childLocator{kind.Listed{ParentFlag: "--instance", Complete: true}}, Behavior: database{},
}

var setting = kind.Matching("name", `\w[-.@\w]*`, "write one such as UTF8 or en_US.UTF8")

// otherSpellings has MySQL 8's name for utf8, and PostgreSQL's aliases of it.
var otherSpellings = strings.NewReplacer("utf8mb3", "utf8", "-", "")

func plainSetting(v kind.Value) string {
	if text := strings.ToLower(v.Text()); text != "unicode" {
		return otherSpellings.Replace(text)
	}
	return "utf8"
}

func sameSetting(_ kind.Observed, live, declared kind.Value) bool {
	return plainSetting(live) == plainSetting(declared)
}

func unlessMySQL(o kind.Observed, _ kind.Change) string {
	if isMySQL(o.Of(o.Parent())) {
		return ""
	}
	return "only MySQL can change that on an existing database"
}

type database struct{ child }

// Validate catches what MySQL would refuse, before a replacement of the instance relies on it.
func (database) Validate(d kind.Declared) []kind.Flaw {
	charset, collation := plainSetting(d.Value("charset")), plainSetting(d.Value("collation"))
	if d.Parent() == nil || engineOf(d.Parent().Text("database-version")) != mySQL ||
		charset == "" || collation == "" || isOf(collation, charset) {
		return nil
	}
	return []kind.Flaw{{Key: "collation", Message: "the collation " + d.Text("collation") +
		" is of another character set: write one that starts with " + d.Text("charset") + "_"}}
}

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
