package compute

import (
	"cmp"
	"slices"
	"strconv"

	"salmon/engine"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

// Provisioning models.
const (
	standard  = "STANDARD"
	spot      = "SPOT"
	flexStart = "FLEX_START"
)

const preemptibleTakesNoLimit = "a preemptible instance takes no run limit: declare provisioning-model: " +
	"SPOT in its place"

// modelFlags leaves STANDARD out beside --preemptible, which GCP takes for a contradiction.
func modelFlags(o kind.Observed, model kind.Value) []string {
	if model.Text() == standard && o.IsTrue("preemptible") {
		return nil
	}
	return []string{"--provisioning-model=" + model.Text()}
}

func whyModelIsFixed(o kind.Observed, c kind.Change) string {
	from, to := c.Live.Text(), c.Declared.Text()
	if from == standard && to == spot || from == spot && to == standard && !o.IsTrue("preemptible") {
		return ""
	}
	return "only STANDARD and SPOT change into each other, and neither into preemptible"
}

func changePreemptible(o kind.Observed, c kind.Change) string {
	if o.Live("provisioning-model").Text() == spot {
		return "up with provisioning-model: STANDARD, which changes a Spot instance in place"
	}
	flags := c.Field.Flags(o, c.Declared)
	if c.Declared.Text() == "true" {
		flags = append(flags, "--no-restart-on-failure", "--maintenance-policy=TERMINATE")
	}
	return o.Call("set-scheduling", flags...).String() + ", once it is stopped"
}

// needsGrantedCapacity keeps an instance from being deleted for one that nothing shows GCP would create.
func needsGrantedCapacity(o kind.Observed) kind.Objection {
	if model := o.Text("provisioning-model"); model != "" && model != standard && model != spot {
		return kind.Objection{Reason: "not-creatable",
			Message: "GCP creates a " + model + " instance only if it has capacity set aside: take it down first"}
	}
	return kind.Objection{}
}

func leavesSpot(o kind.Observed) bool {
	return o.Text("provisioning-model") == standard && o.Live("provisioning-model").Text() == spot
}

// samePreemptible allows for a Spot instance, which GCP calls preemptible until its model changes.
func samePreemptible(o kind.Observed, live, declared kind.Value) bool {
	return live.Text() == declared.Text() || leavesSpot(o)
}

// staysPreemptible reports whether the instance is of the older sort of Spot, and is not to become the newer.
func staysPreemptible(o kind.Observed) bool {
	return o.Live("preemptible").Text() == "true" &&
		o.Live("provisioning-model").Text() == standard && o.Text("provisioning-model") != spot
}

func takesNoLimit(o kind.Observed) bool {
	limit, _ := declaredLimit(o)
	return !limit.isNone() && staysPreemptible(o)
}

// reschedules is also true before a resize to a type that GCP takes only with TERMINATE.
func (c course) reschedules(o kind.Observed) bool {
	return c.changes.Has(limitKeys...) || c.changes.Has(schedulingKeys...) || c.changes.Has("provisioning-model") ||
		c.changes.Has("machine-type") && keys.NeverMigrates(o.Text("machine-type")) &&
			o.Live("maintenance-policy").Text() != "TERMINATE"
}

// policyFlags give what is declared, else what the model and the hardware ask for, else what is held.
// An instance that leaves Spot gets what a new one would.
func policyFlags(o kind.Observed) []string {
	policy, restart := o.Live("maintenance-policy").Text(), o.Live("restart-on-failure").Text()
	if leavesSpot(o) {
		restart = "true"
		if o.Live("accelerator").Empty() && !o.Get("confidentialInstanceConfig").IsObject() {
			policy = "MIGRATE"
		}
	}
	isSpot := kind.Expected(o, "provisioning-model").Text() == spot
	if isSpot || keys.NeverMigrates(o.Text("machine-type")) {
		policy = "TERMINATE"
	}
	restart = cmp.Or(o.Text("restart-on-failure"), strconv.FormatBool(restart == "true" && !isSpot))
	return []string{
		"--maintenance-policy=" + cmp.Or(o.Text("maintenance-policy"), policy),
		kind.SwitchFlag("--restart-on-failure", restart == "true"),
	}
}

// setScheduling restates all that the instance holds, since GCP may reset what a call leaves out.
func setScheduling(o kind.Observed, all kind.Changes) kind.Call {
	var flags []string
	model := kind.Expected(o, "provisioning-model").Text()
	if !staysPreemptible(o) && model != flexStart { // set-scheduling does not know that one
		flags = append(flags, "--provisioning-model="+model)
	}
	flags = append(flags, policyFlags(o)...)
	if all.Has("provisioning-model") {
		flags = append(flags, kind.SwitchFlag("--preemptible", model == spot))
	} else if o.Live("preemptible").Text() == "true" {
		flags = append(flags, "--preemptible")
	}
	call := o.Call("set-scheduling", slices.Concat(flags, limitFlags(o, all), hostFlags(o))...)
	if affinities := o.Get("scheduling.nodeAffinities"); len(affinities.Array()) > 0 {
		call.Flags = append(call.Flags, "--node-affinity-file="+engine.StepFile)
		call.File = affinities.Get("@ugly").Raw
	}
	return call
}

// hostFlags restate the settings that have a flag and no key.
func hostFlags(o kind.Observed) (flags []string) {
	for _, setting := range []struct{ flag, path, unit string }{
		{"--min-node-cpu", "minNodeCpus", ""},
		{"--host-error-timeout-seconds", "hostErrorTimeoutSeconds", ""},
		{"--local-ssd-recovery-timeout", "localSsdRecoveryTimeout.seconds", "s"},
	} {
		// A recovery timeout of 0 is a choice. In the others it means none.
		if held := o.Get("scheduling." + setting.path); held.Int() > 0 || held.Str == "0" {
			flags = append(flags, setting.flag+"="+held.String()+setting.unit)
		}
	}
	return flags
}

// schedulingWithoutFlag names a setting that the instance holds and set-scheduling cannot restate.
func schedulingWithoutFlag(o kind.Observed) string {
	for _, path := range []string{
		"availabilityDomain", "locationHint", "skipGuestOsShutdown", "gracefulShutdown.enabled",
	} {
		if !slices.Contains([]string{"", "0", "false"}, o.Get("scheduling."+path).String()) {
			return path
		}
	}
	return ""
}

// limitFlags restate the run limit and its action, or set the declared ones.
func limitFlags(o kind.Observed, all kind.Changes) (flags []string) {
	limit, action := heldLimit(o), limitAction(o)
	if all.Has(limitKeys...) {
		if declared, isDeclared := declaredLimit(o); isDeclared {
			limit = declared
		}
		if !limit.isNone() || o.Has(terminationAction) {
			action = wantedAction(o)
		}
		if limit.duration == 0 {
			flags = append(flags, "--clear-max-run-duration")
		}
		if limit.at.IsZero() {
			flags = append(flags, "--clear-termination-time")
		}
	}
	if kind.Expected(o, "provisioning-model").Text() == spot {
		action = cmp.Or(action, stopAction)
	} else if limit.isNone() && action != "" {
		action, flags = "", append(flags, "--clear-instance-termination-action")
	}
	discards := cmp.Or(o.Text("discard-local-ssd"), o.Get("scheduling.onInstanceStopAction.discardLocalSsd").String())
	if action == stopAction && !limit.isNone() && hasLocalSSD(o) && discards == "true" {
		flags = append(flags, discardAtDeadline)
	}
	return slices.Concat(flags, limit.flags(), kind.OptionalFlag("--instance-termination-action", action))
}
