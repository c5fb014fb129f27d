package gcp

import (
	"slices"

	"salmon/engine"
	"salmon/internal/decl"
)

// The statuses in which an instance rests. STOPPED counts as TERMINATED.
const (
	statusRunning    = "RUNNING"
	statusTerminated = "TERMINATED"
	statusSuspended  = "SUSPENDED"
)

// startOwed is the memo of a plan that leaves the instance off on the way to starting it. A later
// plan of the same run must not take what it finds, a stop or a new limit, for a reason to leave it off.
const startOwed = "start-owed"

var (
	accountKeys    = []string{"service-account", "scopes"}
	limitKeys      = []string{"max-run-duration", "termination-time"}
	schedulingKeys = []string{"maintenance-policy", "restart-on-failure"}
	interfaceKeys  = []string{"network", "subnet", "private-network-ip"}
	// reconfigureKeys need stop-to-reconfigure even if the instance is stopped.
	reconfigureKeys = slices.Concat(accountKeys, interfaceKeys, []string{"provisioning-model", "shielded-secure-boot"})
)

func instanceState(s *situation) state {
	st := s.stateBy("status", []string{statusRunning, statusTerminated, "STOPPED", statusSuspended},
		[]string{"PENDING", "PROVISIONING", "STAGING", "PENDING_STOP", "STOPPING", "SUSPENDING", "REPAIRING", "DEPROVISIONING"})
	st.deletable = slices.Contains([]string{"PENDING", "REPAIRING"}, s.status()) // these can last for hours
	return st
}

func (s *situation) status() string {
	if status := s.live.Get("status").Str; status != "STOPPED" {
		return status
	}
	return statusTerminated
}

// A course is what an instance that rests is, and what it should be.
type course struct {
	status string
	// wanted is running or stopped; any only for one that is suspended, and may stay so.
	wanted   power
	deadline deadline
	expired  bool
	// changes leaves out the run limit if it has expired, and needStop are those that only a stopped instance takes.
	changes, needStop changes
	// discardSSD is what a stop says about local SSD: true, false, or nothing if nobody has decided.
	discardSSD string
}

func courseOf(s *situation, all changes) course {
	c := course{status: s.status(), wanted: s.power(), deadline: judgeRunLimit(s), changes: all, discardSSD: s.text("discard-local-ssd")}
	owed := s.Memo == startOwed
	if c.wanted == powerAny && (c.status == statusRunning || owed) {
		c.wanted = powerRunning
	} else if c.wanted == powerAny && c.status == statusTerminated {
		c.wanted = powerStopped
	}
	renewed := c.deadline.renewable && c.status == statusTerminated && (owed || s.permitted(decl.Renew))
	if c.expired = c.deadline.passed(s.Now) && !renewed; c.expired {
		c.changes = all.without(limitKeys...)
	}
	c.needStop = c.changes.ofClass(stopped)
	if c.changes.has(schedulingKeys...) && !s.heldLimit().isNone() {
		c.needStop = append(c.needStop, c.changes.ofKeys(schedulingKeys...)...)
	}
	return c
}

// planInstance decides for an instance that exists, rests, and has its fixed keys. The first case that applies counts.
func planInstance(s *situation, all changes) engine.Plan {
	c := courseOf(s, all)
	// Once the instance is off, what is left of the edit must not be refused.
	if s.replaceStandsIn(all) || s.Memo == startOwed && c.status == statusTerminated && s.permitted(decl.Replace) {
		s = s.granted(decl.StopToReconfigure, decl.StopToResize)
		if c.discardSSD == "" && !s.kept() && !s.claim.kept && len(c.needStop) > 0 {
			c.discardSSD = "true" // as a replacement would
		}
	}
	cannotConnect := whyInterfaceStays(s, c.changes)
	running, shouldRun := c.status == statusRunning, c.wanted == powerRunning
	refuse := func(cause changes, why string) engine.Plan { return s.refuse(c.changes, cause, why) }
	overdue := func(verdict engine.Verdict, message string) engine.Plan {
		return engine.Plan{Verdict: verdict, Reasons: []engine.Reason{runLimitExpired}, Diffs: s.diffs(c.changes), Message: c.deadline.describe() + message}
	}
	switch {
	case cannotConnect.message != "":
		return s.refuseFor(c.changes, c.changes.ofKeys(append([]string{"address"}, interfaceKeys...)...), cannotConnect)
	case c.changes.has(limitKeys...) && takesNoLimit(s):
		return refuse(c.changes.ofKeys(limitKeys...), preemptibleTakesNoLimit)
	case c.changes.has(reconfigureKeys...) && !s.permitted(decl.StopToReconfigure):
		return refuse(c.changes.ofKeys(reconfigureKeys...), needsAStop+howToPermit(decl.StopToReconfigure))
	case c.dropsConnections() && !s.permitted(decl.StopToReconfigure):
		return refuse(c.changes.ofKeys("address"), "that drops its connections: "+howToPermit(decl.StopToReconfigure))
	case c.changes.has("machine-type") && !s.permitted(decl.StopToResize):
		return refuse(c.changes.ofKeys("machine-type"), needsAStop+howToPermit(decl.StopToResize))
	case c.expired && shouldRun && running && s.Now.Before(c.deadline.at.Add(stopGrace)):
		plan := overdue(engine.Settling, ", and GCP is stopping it")
		plan.RecheckAt = c.deadline.at.Add(stopGrace)
		return plan
	case c.expired && shouldRun && c.status != statusTerminated:
		return overdue(engine.Refused, ", yet it is "+c.status+": stop it yourself, or declare a new limit")
	case c.status == statusSuspended && c.wanted == powerStopped:
		return s.refuse(append(c.changes, s.powerChange(c.status)), changes{s.powerChange(c.status)}, resumeFirst)
	case c.status == statusSuspended && len(c.needStop) > 0:
		return refuse(c.needStop, resumeFirst)
	case running && shouldRun && len(c.needStop) > 0 && !c.needStop.has("machine-type") && !s.permitted(decl.StopToReconfigure):
		return refuse(c.needStop, c.limitNote(s)+needsAStop+howToPermit(decl.StopToReconfigure))
	case c.changes.has("scopes") && !s.has("service-account") && s.liveValue("service-account").text() == none:
		return refuse(c.changes.ofKeys("scopes"), "it has no service account to have scopes: declare service-account too")
	case c.stops() && hasLocalSSD(s) && c.discardSSD == "":
		return s.refuseFor(c.withPower(s), c.withPower(s),
			objection{"local-ssd", "a stop may lose the data on its local SSD: declare discard-local-ssd, true or false"})
	}
	return c.plan(s)
}

const (
	needsAStop  = "that changes only on a stopped instance: "
	resumeFirst = "it is SUSPENDED, and a stop would lose its memory: resume it first, with gcloud compute instances resume"
)

// limitNote explains a diff whose two values look alike, or that needs a stop only because of the limit.
func (c course) limitNote(s *situation) string {
	switch held := s.heldLimit(); {
	case !c.changes.has(limitKeys...):
		return "it holds a run limit, so "
	case !held.isNone() && s.limitAction() != "STOP":
		return "its limit deletes it instead of stopping it; "
	case !held.at.IsZero() && s.has("max-run-duration"), held.duration > 0 && s.has("termination-time"):
		return "it holds " + held.flags()[0][2:] + "; "
	}
	return ""
}

func (c course) stops() bool {
	return c.status == statusRunning && (c.wanted == powerStopped || len(c.needStop) > 0)
}

// dropsConnections reports whether an instance that keeps running loses its external address.
func (c course) dropsConnections() bool {
	return c.status == statusRunning && !c.stops() &&
		slices.ContainsFunc(c.changes.ofKeys("address"), func(address change) bool { return address.live.text() != none })
}

func (c course) starts() bool {
	return c.wanted == powerRunning && !c.expired && (c.status != statusRunning || c.stops())
}

// withPower adds the change of power, if the instance is to end in another state than it is in.
func (c course) withPower(s *situation) changes {
	if c.stops() != c.starts() {
		return append(slices.Clone(c.changes), s.powerChange(c.status))
	}
	return c.changes
}

func (c course) plan(s *situation) engine.Plan {
	plan := s.planSteps(c.withPower(s), c.steps(s))
	plan.TakesTurn = c.stops() && c.starts() || c.dropsConnections()
	if c.stops() && c.discardSSD == "true" && !s.has("discard-local-ssd") && hasLocalSSD(s) {
		plan.Message = sentence(plan.Message, "the stop loses the data on its local SSD")
	}
	if c.starts() && (c.stops() || c.changes.has(limitKeys...) || s.Memo == startOwed) {
		plan.Memo = startOwed
	}
	switch {
	case c.expired && s.power() == powerRunning:
		plan.Reasons = append(plan.Reasons, runLimitExpired)
		plan.Message = sentence(plan.Message, c.deadline.describe()+", so it stays off", c.deadline.howToGoOn())
	case c.status == statusRunning && plan.Verdict == engine.OK:
		plan.RecheckAt = c.deadline.at
	}
	return plan
}

func hasLocalSSD(s *situation) bool { return s.live.Get(`disks.#(type=="SCRATCH")`).Exists() }

// instanceIsDown reports whether it should be serving and is not. One that has run out its time is meant to be off.
func instanceIsDown(s *situation) bool {
	switch {
	case s.status() == statusRunning || s.power() == powerStopped || s.Goal == engine.Down:
		return false
	case s.power() == powerAny: // it may be off by its own choice, or because a change to it failed
		return s.Memo == startOwed || len(s.compare().ofClass(stopped)) > 0
	}
	return s.status() != statusTerminated || s.Memo == startOwed || !judgeRunLimit(s).passed(s.Now)
}

func isDeletionProtected(s *situation) objection {
	if s.liveValue("deletion-protection").text() == "true" {
		return objection{"deletion-protected", "it is under deletion protection: declare deletion-protection: false and run up first"}
	}
	return objection{}
}
