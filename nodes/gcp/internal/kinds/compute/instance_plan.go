package compute

import (
	"slices"

	"salmon/internal/decl"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

var (
	accountKeys    = []string{"service-account", "scopes"}
	limitKeys      = []string{"max-run-duration", "termination-time", terminationAction}
	schedulingKeys = []string{"maintenance-policy", "restart-on-failure"}
	interfaceKeys  = []string{"network", "subnet", "private-network-ip"}
	// reconfigureKeys need stop-to-reconfigure even if the instance is stopped.
	reconfigureKeys = slices.Concat(accountKeys, interfaceKeys,
		[]string{"provisioning-model", "shielded-secure-boot", "min-cpu-platform"})
)

func (instance) State(o kind.Observed) kind.State {
	st := kind.StateBy(o, "status", []string{statusRunning, statusTerminated, "STOPPED", statusSuspended},
		[]string{"PENDING", "PROVISIONING", "STAGING", "PENDING_STOP", "STOPPING", "SUSPENDING", "REPAIRING",
			"DEPROVISIONING"})
	st.Deletable = slices.Contains([]string{"PENDING", "REPAIRING"}, statusOf(o)) // these can last for hours
	return st
}

// A course is what an instance that rests is, and what it should be.
type course struct {
	status string
	// wanted is running or stopped; any only for one that is suspended, and may stay so.
	wanted   keys.Power
	deadline deadline
	expired  bool
	// changes leaves out the run limit if it has expired, and needStop are those that only a stopped instance takes.
	changes, needStop kind.Changes
	// discardSSD is what a stop says about local SSD: true, false, or nothing if nobody has decided.
	discardSSD string
}

func courseOf(o kind.Observed, all kind.Changes) course {
	c := course{status: statusOf(o), wanted: keys.PowerOf(o), deadline: judgeRunLimit(o), changes: all,
		discardSSD: o.Text("discard-local-ssd")}
	owed := owesStart(o)
	if c.wanted == keys.PowerAny && (c.status == statusRunning || owed) {
		c.wanted = keys.PowerRunning
	} else if c.wanted == keys.PowerAny && c.status == statusTerminated {
		c.wanted = keys.PowerStopped
	}
	renewed := c.deadline.renewable && c.status == statusTerminated &&
		(owed || o.Permitted(decl.Renew) || keys.HoursBeganAfter(o, c.deadline.at.Add(-c.deadline.margin)))
	if c.expired = c.deadline.passed(o.Now()) && !renewed; c.expired {
		c.changes = all.Without(limitKeys...)
	}
	c.needStop = c.changes.OfClass(kind.Stopped)
	if c.changes.Has(schedulingKeys...) && !heldLimit(o).isNone() {
		c.needStop = append(c.needStop, c.changes.OfKeys(schedulingKeys...)...)
	}
	return c
}

func (instance) Update(o kind.Observed, all kind.Changes) kind.Decision {
	return keys.ByHours(o, updateInstance(o, all))
}

// updateInstance decides for one that exists, rests, and has its fixed keys. The first case that applies counts.
func updateInstance(o kind.Observed, all kind.Changes) kind.Decision {
	c := courseOf(o, all)
	// Once the instance is off, what is left of the edit must not be refused.
	if kind.ReplaceStandsIn(o, all) ||
		owesStart(o) && c.status == statusTerminated && o.Permitted(decl.Replace) {
		o = o.With(decl.StopToReconfigure, decl.StopToResize)
		if c.discardSSD == "" && !kind.IsKept(o) && !o.Claim().Kept && len(c.needStop) > 0 {
			c.discardSSD = "true" // as a replacement would
		}
	}
	cannotConnect := whyInterfaceStays(o, c.changes)
	running, shouldRun := c.status == statusRunning, c.wanted == keys.PowerRunning
	refuse := func(cause kind.Changes, why string) kind.Decision { return kind.Refuse(c.changes, cause, why) }
	overdue := func(message string) kind.Decision {
		return kind.RefuseFor(c.changes, nil,
			kind.Objection{Reason: runLimitExpired, Message: c.deadline.describe() + message})
	}
	switch {
	case cannotConnect.Message != "":
		return kind.RefuseFor(c.changes, c.changes.OfKeys(append([]string{"address"}, interfaceKeys...)...),
			cannotConnect)
	case c.changes.Has(limitKeys...) && takesNoLimit(o):
		return refuse(c.changes.OfKeys(limitKeys...), preemptibleTakesNoLimit)
	case c.changes.Has(reconfigureKeys...) && !o.Permitted(decl.StopToReconfigure):
		return refuse(c.changes.OfKeys(reconfigureKeys...), needsAStop+kind.HowToPermit(decl.StopToReconfigure))
	case c.dropsConnections() && !o.Permitted(decl.StopToReconfigure):
		return refuse(c.changes.OfKeys("address"),
			"that drops its connections: "+kind.HowToPermit(decl.StopToReconfigure))
	case c.changes.Has("machine-type") && !o.Permitted(decl.StopToResize):
		return refuse(c.changes.OfKeys("machine-type"), needsAStop+kind.HowToPermit(decl.StopToResize))
	case c.expired && shouldRun && running && o.Now().Before(c.deadline.at.Add(stopGrace)):
		decision := overdue(", and GCP is stopping it")
		decision.Passing, decision.RecheckAt = true, c.deadline.at.Add(stopGrace)
		return decision
	case c.expired && shouldRun && c.status != statusTerminated:
		return overdue(", yet it is " + c.status + ": stop it yourself, or declare a new limit")
	case c.status == statusSuspended && c.wanted == keys.PowerStopped:
		return kind.Refuse(append(c.changes, keys.PowerChange(o, c.status)),
			kind.Changes{keys.PowerChange(o, c.status)}, resumeFirst)
	case c.status == statusSuspended && len(c.needStop) > 0:
		return refuse(c.needStop, resumeFirst)
	case running && shouldRun && len(c.needStop) > 0 && !c.needStop.Has("machine-type") &&
		!o.Permitted(decl.StopToReconfigure):
		return refuse(c.needStop, c.limitNote(o)+needsAStop+kind.HowToPermit(decl.StopToReconfigure))
	case c.reschedules(o) && schedulingWithoutFlag(o) != "":
		return kind.RefuseFor(c.changes, c.changes, kind.Objection{Reason: kind.WouldDrop,
			Message: "gcloud has no flag for its " + schedulingWithoutFlag(o) + ", which set-scheduling may reset: " +
				"make this change with gcloud compute instances export and update-from-file"})
	case c.changes.Has("scopes") && !o.Has("service-account") && o.Live("service-account").Text() == kind.None:
		return refuse(c.changes.OfKeys("scopes"),
			"it has no service account to have scopes: declare service-account too")
	case c.stops() && hasLocalSSD(o) && c.discardSSD == "":
		return kind.RefuseFor(c.withPower(o), c.withPower(o),
			kind.Objection{Reason: "local-ssd",
				Message: "a stop may lose the data on its local SSD: declare discard-local-ssd, true or false"})
	}
	return c.decide(o)
}

const (
	needsAStop  = "that changes only on a stopped instance: "
	resumeFirst = "it is SUSPENDED, and a stop would lose its memory: resume it first, " +
		"with gcloud compute instances resume"
)

// limitNote explains a diff whose two values look alike, or that needs a stop only because of the limit.
func (c course) limitNote(o kind.Observed) string {
	switch held := heldLimit(o); {
	case !c.changes.Has(limitKeys...):
		return "it holds a run limit, so "
	case !held.isNone() && limitAction(o) != stopAction && !o.Has(terminationAction):
		return "its limit deletes it instead of stopping it; "
	case !held.at.IsZero() && o.Has("max-run-duration"), held.duration > 0 && o.Has("termination-time"):
		return "it holds " + held.flags()[0][2:] + "; "
	}
	return ""
}

func (c course) stops() bool {
	return c.status == statusRunning && (c.wanted == keys.PowerStopped || len(c.needStop) > 0)
}

// dropsConnections reports whether an instance that keeps running loses its external address.
func (c course) dropsConnections() bool {
	return c.status == statusRunning && !c.stops() &&
		slices.ContainsFunc(c.changes.OfKeys("address"), func(address kind.Change) bool {
			return address.Live.Text() != kind.None
		})
}

func (c course) starts() bool {
	return c.wanted == keys.PowerRunning && !c.expired && (c.status != statusRunning || c.stops())
}

// withPower adds the change of power, if the instance is to end in another state than it is in.
func (c course) withPower(o kind.Observed) kind.Changes {
	if c.stops() != c.starts() {
		return append(slices.Clone(c.changes), keys.PowerChange(o, c.status))
	}
	return c.changes
}

func (c course) decide(o kind.Observed) kind.Decision {
	decision := kind.Mend(c.withPower(o), c.withStartMark(o, c.calls(o))...)
	decision.TakesTurn = c.stops() && c.starts() || c.dropsConnections()
	decision.Recover = restoreExternalIP(o, c.changes)
	decision.Undo = append(restoreMachineType(o, c.changes), decision.Recover...)
	if len(decision.Changes) == 0 && len(decision.Calls) > 0 {
		decision.Note = kind.Objection{Reason: "mark-left",
			Message: "an earlier run left the label " + kind.StartLabel + " on it"}
	}
	if c.stops() && c.discardSSD == "true" && !o.Has("discard-local-ssd") && hasLocalSSD(o) {
		decision.Note.Message = "the stop loses the data on its local SSD"
	}
	if c.starts() && (c.stops() || c.changes.Has(limitKeys...) || o.Memo() == startOwed) {
		decision.Memo = startOwed
	} else if len(decision.Recover) > 0 || lacksOwedAddress(o) {
		decision.Memo = addressOwed
	}
	switch {
	case c.expired && keys.PowerOf(o) == keys.PowerRunning:
		decision.Note = kind.Objection{
			Reason: runLimitExpired,
			Message: kind.Sentence(decision.Note.Message, c.deadline.describe()+", so it stays off",
				c.deadline.howToGoOn(o)),
		}
	case c.status == statusRunning && len(decision.Calls) == 0:
		decision.RecheckAt = c.deadline.at
	}
	return decision
}
