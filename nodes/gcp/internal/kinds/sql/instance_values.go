package sql

import (
	"strconv"
	"strings"

	"salmon/nodes/gcp/internal/kind"
)

const (
	enterprise     = "enterprise"
	enterprisePlus = "enterprise-plus"
)

func editionOf(tier string) string {
	if strings.Contains(tier, "-optimized-") || strings.HasPrefix(tier, "db-c4a-") {
		return enterprisePlus
	}
	return enterprise
}

// tierFlags always sends an edition, since the default for newer versions lacks the small tiers.
func tierFlags(o kind.Observed, tier kind.Value) []string {
	if o.Has("edition") {
		return []string{"--tier=" + tier.Text()}
	}
	return []string{"--tier=" + tier.Text(), "--edition=" + editionOf(tier.Text())}
}

var databaseFlags = func() kind.Type {
	t := kind.MapOf("text", kind.CheckBy("flag", `[a-zA-Z0-9][-. \w()]*`, "write one such as max_connections"),
		kind.Checked(kind.CheckUTF8))
	t.Read = kind.PairsIn("name", "value")
	return t
}()

func flagsFlag(pairs map[string]string, ifNone string) []string {
	if len(pairs) == 0 {
		return strings.Fields(ifNone)
	}
	return []string{"--database-flags=" + kind.JoinDict(pairs)}
}

// erasesDetails forbids a change if a remaining range has a name or an expiry, since gcloud sends only the range.
func erasesDetails(o kind.Observed, c kind.Change) kind.Obstacle {
	var detailed []string
	for _, entry := range o.Get(ip + "authorizedNetworks").Array() {
		value, _ := kind.CIDR.ReadValue(entry.Get("value")) // The live value has been read from it.
		if entry.Get("name").Str+entry.Get("expirationTime").Str != "" && kind.Includes(o, c.Declared, value) {
			detailed = append(detailed, value.Text())
		}
	}
	if len(detailed) == 0 {
		return kind.Obstacle{}
	}
	return kind.Obstacle{Forbid: "gcloud would erase the name or expiry of " + kind.SomeOf(detailed) +
		": make this change at " +
		kind.ConsoleLink(o, "sql", "instances", o.Name(), "connections", "networking")}
}

var timeOfDay = kind.TimeOfDay("HH:MM, or none")

// readBackupTime ignores the time that GCP shows for backups that are off.
func readBackupTime(o kind.Observed) (kind.Value, error) {
	if !o.Get(backups + "enabled").Bool() {
		return kind.One(kind.None), nil
	}
	return timeOfDay.ReadValue(o.Get(backups + "startTime"))
}

var backupFlags = kind.FlagsOrNone("--backup-start-time", "--no-backup")

// readWindowHour has no value without a day, and is midnight if GCP leaves it out.
func readWindowHour(o kind.Observed) (kind.Value, error) {
	if o.Live("maintenance-window-day").Empty() {
		return kind.Value{}, nil
	}
	return kind.One(strconv.FormatInt(o.Get("settings.maintenanceWindow.hour").Int(), 10)), nil
}

// hasPersistentDisk is false for the tiers that come with a Hyperdisk.
func hasPersistentDisk(o kind.Observed) bool {
	return o.Live("storage-type").Text() != "HYPERDISK_BALANCED"
}

func windowFlags(o kind.Observed, _ kind.Change) []string {
	if kind.Expected(o, "maintenance-window-day").Empty() {
		return []string{"--maintenance-window-any"}
	}
	return kind.ExpectedFlags(o, "maintenance-window-day", "maintenance-window-hour")
}
