package gcp

import (
	"cmp"
	"slices"
	"strconv"

	"salmon/engine"
)

// Provisioning models.
const (
	standard  = "STANDARD"
	spot      = "SPOT"
	flexStart = "FLEX_START"
)

const preemptibleTakesNoLimit = "a preemptible instance takes no run limit: declare provisioning-model: SPOT in its place"

// modelFlags leaves STANDARD out beside --preemptible, which GCP takes for a contradiction.
func modelFlags(s *situation, model value) []string {
	if model.text() == standard && s.isTrue("preemptible") {
		return nil
	}
	return []string{"--provisioning-model=" + model.text()}
}

func whyModelIsFixed(s *situation, c change) string {
	from, to := c.live.text(), c.declared.text()
	if from == standard && to == spot || from == spot && to == standard && !s.isTrue("preemptible") {
		return ""
	}
	return "only STANDARD and SPOT change into each other, and neither into preemptible"
}

func whyPreemptibleIsFixed(s *situation, c change) string {
	if s.liveValue("provisioning-model").text() == spot {
		return "it is a Spot instance, which provisioning-model: STANDARD changes in place"
	}
	return byHand("gcloud compute instances set-scheduling --[no-]preemptible does, on a stopped instance")(s, c)
}

// needsGrantedCapacity keeps an instance from being deleted for one that nothing shows GCP would create.
func needsGrantedCapacity(s *situation) objection {
	if model := s.text("provisioning-model"); model != "" && model != standard && model != spot {
		return objection{"not-creatable", "GCP creates a " + model + " instance only if it has capacity set aside: take it down first"}
	}
	return objection{}
}

func leavesSpot(s *situation) bool {
	return s.text("provisioning-model") == standard && s.liveValue("provisioning-model").text() == spot
}

// samePreemptible allows for a Spot instance, which GCP calls preemptible until its model changes.
func samePreemptible(s *situation, live, declared value) bool {
	return live.text() == declared.text() || leavesSpot(s)
}

// staysPreemptible reports whether the instance is of the older sort of Spot, and is not to become the newer.
func staysPreemptible(s *situation) bool {
	return s.liveValue("preemptible").text() == "true" &&
		s.liveValue("provisioning-model").text() == standard && s.text("provisioning-model") != spot
}

func takesNoLimit(s *situation) bool {
	limit, _ := s.declaredLimit()
	return !limit.isNone() && staysPreemptible(s)
}

// reschedules is also true before a resize to a type that GCP takes only with TERMINATE.
func (c course) reschedules(s *situation) bool {
	return c.changes.has(limitKeys...) || c.changes.has(schedulingKeys...) || c.changes.has("provisioning-model") ||
		c.changes.has("machine-type") && neverMigrates(s.text("machine-type")) &&
			s.liveValue("maintenance-policy").text() != "TERMINATE"
}

// policyFlags give what is declared, else what the model and the hardware ask for, else what is held.
// An instance that leaves Spot gets what a new one would.
func policyFlags(s *situation) []string {
	policy, restart := s.liveValue("maintenance-policy").text(), s.liveValue("restart-on-failure").text()
	if leavesSpot(s) {
		restart = "true"
		if s.liveValue("accelerator").empty() && !s.live.Get("confidentialInstanceConfig").IsObject() {
			policy = "MIGRATE"
		}
	}
	isSpot := s.expected("provisioning-model").text() == spot
	if isSpot || neverMigrates(s.text("machine-type")) {
		policy = "TERMINATE"
	}
	restart = cmp.Or(s.text("restart-on-failure"), strconv.FormatBool(restart == "true" && !isSpot))
	return []string{
		"--maintenance-policy=" + cmp.Or(s.text("maintenance-policy"), policy),
		switchFlag("--restart-on-failure", restart == "true"),
	}
}

// setScheduling restates all that the instance holds, since GCP may reset what a call leaves out.
func setScheduling(s *situation, all changes) engine.Step {
	var flags []string
	model := s.expected("provisioning-model").text()
	if !staysPreemptible(s) && model != flexStart { // set-scheduling does not know that one
		flags = append(flags, "--provisioning-model="+model)
	}
	flags = append(flags, policyFlags(s)...)
	if all.has("provisioning-model") {
		flags = append(flags, switchFlag("--preemptible", model == spot))
	} else if s.liveValue("preemptible").text() == "true" {
		flags = append(flags, "--preemptible")
	}
	return s.step("set-scheduling", slices.Concat(flags, limitFlags(s, all))...)
}

// limitFlags restate the run limit and its action, or set the declared ones.
func limitFlags(s *situation, all changes) (flags []string) {
	limit, action := s.heldLimit(), s.limitAction()
	if all.has(limitKeys...) {
		if limit, _ = s.declaredLimit(); !limit.isNone() {
			action = "STOP"
		}
		if limit.duration == 0 {
			flags = append(flags, "--clear-max-run-duration")
		}
		if limit.at.IsZero() {
			flags = append(flags, "--clear-termination-time")
		}
	}
	if s.expected("provisioning-model").text() == spot {
		action = cmp.Or(action, "STOP")
	} else if limit.isNone() && action != "" {
		action, flags = "", append(flags, "--clear-instance-termination-action")
	}
	discards := cmp.Or(s.text("discard-local-ssd"), s.live.Get("scheduling.onInstanceStopAction.discardLocalSsd").String())
	if action == "STOP" && !limit.isNone() && hasLocalSSD(s) && discards == "true" {
		flags = append(flags, discardAtDeadline)
	}
	return slices.Concat(flags, limit.flags(), optionalFlag("--instance-termination-action", action))
}
