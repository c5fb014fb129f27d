package sql

import (
	"crypto/rand"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

type instance struct{ kind.Default }

func (instance) Normalize(v kind.Values) {
	if v.Place().Region != "" {
		v.Set("region", kind.One(v.Place().Region))
	}
}

func (instance) Validate(d kind.Declared) []kind.Flaw {
	flaw := func(key, message string) []kind.Flaw { return []kind.Flaw{{Key: key, Message: message}} }
	switch recovers := d.IsTrue("enable-point-in-time-recovery"); {
	case !d.Has("region"):
		return flaw("name", "it has no region: set region: on this node or at the top of the recipe, or pass --region")
	case d.Text("tier") != "" && d.Text("edition") != "" && d.Text("edition") != editionOf(d.Text("tier")):
		return flaw("edition", "the tier "+d.Text("tier")+" is of the edition "+editionOf(d.Text("tier")))
	case d.Text("assign-ip") == "false" && !d.Has("network") && len(d.ExtraArgs()) == 0:
		return flaw("assign-ip", "with no public IP it needs a private one: add network")
	case d.Has("enable-point-in-time-recovery") && engineOf(d.Text("database-version")) == mySQL:
		return flaw("enable-point-in-time-recovery",
			"MySQL has that by extra-args: [--enable-bin-log]: remove this key")
	case recovers && (!d.Has("backup-start-time") || d.Text("backup-start-time") == kind.None):
		return flaw("enable-point-in-time-recovery", "recovery needs backups: add backup-start-time")
	case !d.Value("storage-size").Empty() && d.Value("storage-size").Number() < 10:
		return flaw("storage-size", "storage-size must be at least 10GB")
	}
	return kind.Together(d, "maintenance-window-day", "maintenance-window-hour")
}

// lockOf keeps the calls to an instance, its databases and its users apart, as GCP demands.
func lockOf(instance kind.Declared) string { return "the SQL instance " + instance.Path() }

func (instance) Links(d kind.Declared) kind.Links {
	links := kind.Links{Lock: lockOf(d)}
	if network := d.Text("network"); network != "" {
		links.Needs = []string{keys.PrivateAccessName(network)}
	}
	return links
}

// stopped is gcloud's word for an instance whose activation policy is NEVER.
const stopped = "STOPPED"

const howToStart = "start it with gcloud sql instances patch --activation-policy=always"

func (instance) State(o kind.Observed) kind.State {
	switch state := o.Get("state").Str; state {
	case stopped:
		return kind.State{Verdict: engine.Refused, Reason: "stopped", Mendable: true,
			Message: "it is stopped: " + howToStart}
	case "FAILED", "SUSPENDED":
		return kind.State{Verdict: engine.Refused, Reason: "bad-state",
			Message: "it is " + state + ": see why at " + kind.ConsoleLink(o, "sql", "instances", o.Name())}
	}
	return kind.StateBy(o, "state", []string{"RUNNABLE"},
		[]string{"PENDING_CREATE", "PENDING_DELETE", "MAINTENANCE", "ONLINE_MAINTENANCE", "REPAIRING"})
}

// onBeta moves a call to the track that has labels. Its read makes a missing component known before any write.
func onBeta(o kind.Observed, call kind.Call) kind.Call {
	o.List(kind.NewQuery("beta sql instances list", "name", nil, "--limit=1", "--project="+o.Project()))
	return kind.OnTrack("beta", call)
}

// unknownPassword is made once, so that planning again gives the same step. Its start meets any password policy.
var unknownPassword = "aA1-" + rand.Text()

func (instance) Create(o kind.Observed) kind.Decision {
	call := onBeta(o, o.CreateCall("create"))
	if why := standbyLacksBackups(o, kind.Change{}); why != "" {
		return kind.Decision{Refusal: kind.Objection{Reason: "not-creatable", Message: why}}
	}
	if !isMySQL(o) || isReplica(o) || len(call.Secrets) > 0 {
		return kind.Do(call)
	}
	// MySQL's root would let anyone in with no password, where PostgreSQL's administrator lets in nobody.
	closed := kind.InPlaceOf(call, call)
	closed.Secrets = []kind.Secret{o.Kind().Field("root-password").Secret(kind.One(unknownPassword))}
	decision := kind.Do(closed)
	decision.Note.Message = "its root gets a random password: to choose one, add root-password"
	return decision
}

// Update is the only guard against a restart: under --quiet, gcloud agrees to one by itself.
func (instance) Update(o kind.Observed, all kind.Changes) kind.Decision {
	restarts := all.OfClass(kind.Stopped)
	switch {
	case len(all) == 0:
		return kind.Decision{}
	case o.Get("state").Str == stopped:
		return kind.Refuse(all, all, "GCP changes nothing on a stopped instance")
	case len(restarts) > 0 && !o.Permitted(decl.StopToReconfigure):
		return kind.Refuse(all, restarts, "that restarts the database: "+kind.HowToPermit(decl.StopToReconfigure))
	}
	decision := kind.Mend(all, kind.UpdateCalls(o, all.OfKeys("labels"))...)
	// An upgrade goes first and alone, since the other keys may need the new version.
	rest := all.Without("labels", "database-version")
	patches := []kind.Changes{all.OfKeys("database-version"), rest}
	if o.Text("backup-start-time") == kind.None { // gcloud takes --no-backup with no other flag about backups.
		patches = append(patches[:1], rest.Without("backup-start-time"), rest.OfKeys("backup-start-time"))
	}
	for _, changes := range patches {
		if len(changes) > 0 {
			patch := kind.UpdateCall(o, changes)
			patch.Disruptive = len(changes.OfClass(kind.Stopped)) > 0
			decision.Calls = append(decision.Calls, patch)
		}
	}
	decision.TakesTurn = len(restarts) > 0
	return decision
}

func mendLabels(o kind.Observed, c kind.Change) []kind.Call {
	return []kind.Call{onBeta(o, o.Call("update", kind.LabelsField.UpdateFlags(o, c)...))}
}

func (i instance) Delete(o kind.Observed, purpose kind.Purpose) kind.Decision {
	decision := i.Default.Delete(o, purpose)
	if o.Live("deletion-protection").Text() == "true" {
		how := "declare deletion-protection: false, and run up first"
		if o.Leftover() {
			how = "to lift that, run " + o.Call("update", "--no-deletion-protection").String()
		}
		return decision.Unless(
			kind.Objection{Reason: "deletion-protection", Message: "it has deletion protection: " + how})
	}
	if purpose == kind.ForReplace && o.Permitted(decl.DeleteData) {
		return decision.Unless(holdsGuardedData(o))
	}
	return decision
}

// holdsGuardedData objects to a replacement that would take a database along without that one's own permission.
func holdsGuardedData(o kind.Observed) kind.Objection {
	if o.Get("state").Str == stopped {
		return kind.Objection{Reason: "has-children", Message: "its databases cannot be seen now"}
	}
	for _, declared := range o.Stack().All("sql-database") {
		if declared.Parent().Path() != o.Path() {
			continue
		}
		if held := o.Of(declared); held.Exists() && !held.Permitted(decl.DeleteData) {
			return kind.Objection{Reason: "holds-data", Message: "its sql-database " + held.Name() +
				" would go with it: add may: [replace, delete-data] to that node too"}
		}
	}
	return kind.Objection{}
}

func (instance) Status(o kind.Observed) kind.Status {
	state := o.Get("state").Str
	return kind.Status{
		Status: engine.Status{State: state, Size: o.Live("tier").Text(), Location: o.Live("region").Text()},
		Off:    state == stopped, Unavailable: state != "RUNNABLE" && state != stopped && state != "ONLINE_MAINTENANCE",
	}
}
