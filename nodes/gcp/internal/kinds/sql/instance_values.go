package sql

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"salmon/nodes/gcp/internal/kind"
)

const (
	enterprise     = "enterprise"
	enterprisePlus = "enterprise-plus"
)

var tier = kind.Matching("tier", `db-[-\w]+`, "write one such as db-f1-micro or db-custom-2-7680")

func editionOf(tier string) string {
	if strings.Contains(tier, "-optimized-") || strings.HasPrefix(tier, "db-c4a-") {
		return enterprisePlus
	}
	return enterprise
}

// tierFlags always has an edition sent: the newer versions would get one that lacks the small tiers.
func tierFlags(o kind.Observed, tier kind.Value) []string {
	if o.Has("edition") {
		return []string{"--tier=" + tier.Text()}
	}
	return []string{"--tier=" + tier.Text(), "--edition=" + editionOf(tier.Text())}
}

var databaseFlags = func() kind.Type {
	t := kind.MapOf(kind.CheckBy("flag", `[a-zA-Z0-9][-. \w()]*`, "write one such as max_connections"), kind.FreeText)
	t.ReadWhole = kind.PairsIn("name", "value")
	return t
}()

func flagsFlag(pairs map[string]string, ifNone string) []string {
	if len(pairs) == 0 {
		return strings.Fields(ifNone)
	}
	return []string{"--database-flags=" + kind.JoinDict(pairs)}
}

func networksFlag(o kind.Observed, c kind.Change) []string {
	if c.Declared.Empty() {
		return []string{"--clear-authorized-networks"}
	}
	return c.Field.Flags(o, c.Declared)
}

// erasesDetails objects where a range that stays has more than its value, which is all that gcloud can send.
func erasesDetails(o kind.Observed, c kind.Change) string {
	var detailed []string
	for _, entry := range o.Get(ip + "authorizedNetworks").Array() {
		value, _ := kind.CIDR.ReadValue(entry.Get("value")) // The live value has been read from it.
		if entry.Get("name").Str+entry.Get("expirationTime").Str != "" && kind.Includes(o, c.Declared, value) {
			detailed = append(detailed, value.Text())
		}
	}
	if len(detailed) == 0 {
		return ""
	}
	return "gcloud would erase the name or expiry of " + kind.SomeOf(detailed) + ": make this change at " +
		kind.ConsoleLink(o, "sql", "instances", o.Name(), "connections", "networking")
}

var timeOfDay = kind.Normalised("HH:MM, or none", func(text string) (string, error) {
	if strings.EqualFold(text, kind.None) {
		return kind.None, nil
	}
	at, err := time.Parse("15:04", text)
	if err != nil {
		return "", fmt.Errorf("%q is no time of day: write one such as 03:00, or none", text)
	}
	return at.Format("15:04"), nil
})

// readBackupTime ignores the time that GCP shows for backups that are off.
func readBackupTime(o kind.Observed) (kind.Value, error) {
	if !o.Get(backups + "enabled").Bool() {
		return kind.One(kind.None), nil
	}
	return timeOfDay.ReadValue(o.Get(backups + "startTime"))
}

var backupFlags = kind.FlagsOrNone("--backup-start-time", "--no-backup")

var weekday = kind.Enum(
	map[string]string{
		"0": "UNSPECIFIED", "1": "MON", "2": "TUE", "3": "WED", "4": "THU", "5": "FRI", "6": "SAT", "7": "SUN",
	},
	"MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN")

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
