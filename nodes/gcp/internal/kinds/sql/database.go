package sql

import (
	"slices"
	"strings"

	"salmon/nodes/gcp/internal/kind"
	"salmon/nodes/gcp/internal/kinds"
)

var databaseKind = kinds.MustLoad("sql-database", kind.Kind{
	Locator: childLocator{kind.Listed{ParentFlag: "--instance", Complete: true}},
	Fields: []kind.Field{
		{Key: "charset", Same: sameSetting, Check: unlessMySQL},
		{Key: "collation", Same: sameSetting, Check: unlessMySQL},
	},
	Rules:    []kind.Rule{validateDatabase},
	Behavior: database{},
})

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

func unlessMySQL(o kind.Observed, _ kind.Change) kind.Obstacle {
	if isMySQL(o.Of(o.Parent())) {
		return kind.Obstacle{}
	}
	return kind.Obstacle{Replace: "only MySQL can change that on an existing database"}
}

type database struct{ child }

// validateDatabase catches what MySQL would refuse, before a replacement of the instance relies on it.
func validateDatabase(d kind.Values) []kind.FieldError {
	charset, collation := plainSetting(d.Value("charset")), plainSetting(d.Value("collation"))
	if d.Parent() == nil || engineOf(d.Parent().Value("database-version").Text()) != mySQL ||
		charset == "" || collation == "" || isOf(collation, charset) {
		return nil
	}
	return kind.Invalid("collation", "the collation "+d.Value("collation").Text()+
		" is of another character set: write one that starts with "+d.Value("charset").Text()+"_")
}

// Links makes the database depend on the users, so they are deleted last: PostgreSQL keeps one that owns a table.
func (database) Links(d kind.Declared) (links kind.Links) {
	for _, user := range d.Stack().All("sql-user") {
		if user.Parent().Path() == d.Parent().Path() {
			links.Needs = append(links.Needs, user.Path())
		}
	}
	return links
}

func builtIn(o kind.Observed, names ...string) kind.Manager {
	if slices.Contains(names, o.Name()) {
		return kind.Manager{Name: "Cloud SQL"}
	}
	return kind.Manager{}
}
