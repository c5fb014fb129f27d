package sql

import (
	"slices"
	"strings"

	"salmon/nodes/gcp/internal/kind"
)

func hasExtraArg(d kind.Declared, flags ...string) bool {
	return slices.ContainsFunc(d.ExtraArgs(), func(arg string) bool {
		flag, _, _ := strings.Cut(arg, "=")
		return slices.Contains(flags, flag)
	})
}

func isReplica(o kind.Observed) bool {
	if o.Exists() {
		return o.Get("masterInstanceName").Exists()
	}
	return hasExtraArg(o, "--master-instance-name")
}

// Inherits implements [kind.Heir]: a replica starts with the settings of its primary.
func (instance) Inherits(o kind.Observed) bool { return isReplica(o) }

// lacksBinaryLog reports whether a MySQL instance is to have a standby, and has no log to feed it.
func lacksBinaryLog(o kind.Observed) bool {
	logs := o.Get(backups+"binaryLogEnabled").Bool() || !o.Exists() && hasExtraArg(o, "--enable-bin-log")
	return o.Text("availability-type") == "regional" && isMySQL(o) && !isReplica(o) && !logs
}

func availabilityFlags(o kind.Observed, v kind.Value) []string {
	flags := []string{"--availability-type=" + v.Text()}
	if lacksBinaryLog(o) {
		flags = append(flags, "--enable-bin-log")
	}
	return flags
}

func standbyLacksBackups(o kind.Observed, _ kind.Change) string {
	if lacksBinaryLog(o) && kind.Expected(o, "backup-start-time").Text() == kind.None {
		return "a regional MySQL instance needs backups: add backup-start-time"
	}
	return ""
}

// logNeedsBackups objects to ending the backups while a log that GCP keeps only with them is to stay.
func logNeedsBackups(o kind.Observed, c kind.Change) string {
	switch {
	case c.Declared.Text() != kind.None:
	case o.Get(backups + "binaryLogEnabled").Bool():
		return "its binary log needs backups: turn that off first, with gcloud sql instances patch --no-enable-bin-log"
	case kind.Expected(o, "enable-point-in-time-recovery").Text() == "true":
		return "its point-in-time recovery needs backups: add enable-point-in-time-recovery: false"
	}
	return ""
}

// recoveryFlags spells a false out for Enterprise Plus, which would turn recovery on.
// gcloud takes no word of it beside --no-backup.
func recoveryFlags(o kind.Observed, v kind.Value) []string {
	byDefault := editionOf(o.Text("tier")) == enterprisePlus && !isMySQL(o) && o.Text("backup-start-time") != kind.None
	if on := v.Text() == "true"; on || byDefault {
		return []string{kind.SwitchFlag("--enable-point-in-time-recovery", on)}
	}
	return nil
}
