package sql

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"salmon/nodes/gcp/gcloud"
	"salmon/nodes/gcp/internal/kind"
)

const mySQL = "MYSQL"

var version = func() kind.Type {
	check := kind.CheckBy("database version", `(MYSQL|POSTGRES|SQLSERVER)_\d\w*`, "write one such as POSTGRES_16")
	return kind.Scalar("database version", func(text string) (string, error) {
		text = strings.ToUpper(strings.ReplaceAll(text, "-", "_"))
		return text, check(text)
	})
}()

func engineOf(version string) string {
	name, _, _ := strings.Cut(version, "_")
	return name
}

// isMySQL reports whether an instance is, or will be, one of MySQL.
func isMySQL(instance kind.Observed) bool {
	return engineOf(kind.Expected(instance, "database-version").Text()) == mySQL
}

// isOf reports whether a version is the other, or a minor one of it.
func isOf(version, other string) bool { return strings.HasPrefix(version+"_", other+"_") }

// installed is the live version, as exactly as GCP tells it.
func installed(o kind.Observed) string {
	live := o.Live("database-version").Text()
	if exact := o.Get("databaseInstalledVersion").Str; isOf(exact, live) {
		return exact
	}
	return live
}

func sameVersion(o kind.Observed, _, declared kind.Value) bool {
	return isOf(installed(o), declared.Text())
}

func otherEngine(_ kind.Observed, c kind.Change) string {
	if engineOf(c.Live.Text()) == engineOf(c.Declared.Text()) {
		return ""
	}
	return "an instance cannot change its engine"
}

// downgrade is never a cause to replace: the instance may have been upgraded by hand.
func downgrade(o kind.Observed, c kind.Change) string {
	if slices.Compare(rankOf(c.Declared.Text()), rankOf(installed(o))) >= 0 {
		return ""
	}
	return "Cloud SQL cannot downgrade an instance: declare the live version, or create one under a new name"
}

// rankOf orders an engine's versions. SQL Server's end in an edition.
func rankOf(version string) (rank []int) {
	for _, part := range strings.Split(version, "_")[1:] {
		number, err := strconv.Atoi(part)
		if err != nil {
			number = slices.Index([]string{"EXPRESS", "WEB", "STANDARD", "ENTERPRISE"}, part)
		}
		rank = append(rank, number)
	}
	return rank
}

var majorVersion = regexp.MustCompile(`^(MYSQL_\d_\d|POSTGRES_(9_6|\d+)|SQLSERVER_\d+)`)

// versionsKnown are for where GCP does not tell, since no call lists the versions.
var versionsKnown = []string{
	"MYSQL_5_7", "MYSQL_8_0", "MYSQL_8_4", "POSTGRES_13", "POSTGRES_14", "POSTGRES_15", "POSTGRES_16", "POSTGRES_17",
	"POSTGRES_18", "SQLSERVER_2017", "SQLSERVER_2019", "SQLSERVER_2022",
}

func unknownVersion(o kind.Observed, advice string) kind.Objection {
	declared := o.Text("database-version")
	if slices.Contains(versionsKnown, majorVersion.FindString(declared)) || isOf(installed(o), declared) {
		return kind.Objection{}
	}
	return kind.NotOffered("database-version", "salmon cannot tell that "+declared+" exists", declared,
		slices.Clone(versionsKnown), advice)
}

// lacksUpgrade goes by the major versions that the instance itself offers.
func lacksUpgrade(o kind.Observed) kind.Objection {
	declared := o.Text("database-version")
	major := cmp.Or(majorVersion.FindString(declared), declared)
	offered := kind.TextsAt(o.Get("upgradableDatabaseVersions"), "#.name")
	switch {
	case isOf(installed(o), major), slices.ContainsFunc(offered, func(name string) bool { return isOf(name, major) }):
		return kind.Objection{}
	case len(offered) == 0:
		return unknownVersion(o, "upgrade it with gcloud sql instances patch --database-version")
	}
	return kind.Objection{Reason: gcloud.NotFound, Message: "database-version: it cannot be upgraded to " + declared +
		": declare one that it offers, such as " + kind.SomeOf(offered)}
}
