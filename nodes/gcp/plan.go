package gcp

import (
	"fmt"
	"slices"

	"salmon/engine"
	"salmon/internal/decl"
)

const absent = "it does not exist"

// plan is the one way to a verdict. A read that failed anywhere on that way overrules it.
func (s *situation) plan() engine.Plan {
	s.observe()
	s.claim = s.readClaim()
	var plan engine.Plan
	switch {
	case *s.failed != nil:
	case s.Goal == engine.Down:
		plan = s.planDown()
	default:
		plan = s.planUp()
	}
	plan.Unavailable = !s.live.Exists() || s.kind.unavailable != nil && s.kind.unavailable(s)
	if *s.failed != nil {
		return engine.Unread(*s.failed)
	}
	if plan.Verdict != engine.Unknown {
		plan.Outputs = s.outputs()
	}
	plan = s.withNamesakes(plan)
	if s.kind.lock != nil {
		plan.Lock = s.kind.lock(s.node)
	}
	return plan
}

func (s *situation) planUp() engine.Plan {
	plan := s.planDeclared()
	if plan.Verdict == engine.Refused {
		plan.Safeguards = s.recordLifecycle()
	}
	return plan
}

func (s *situation) planDeclared() engine.Plan {
	if o := s.fillInputs(); o.message != "" {
		return o.refusal()
	}
	if !s.spellProjectsByID() {
		return engine.Plan{Verdict: engine.Unknown}
	}
	var plan engine.Plan
	if s.live.Exists() {
		plan = s.planExisting()
	} else {
		plan = s.planCreate()
	}
	plan = s.onlyIfOurs(plan)
	plan.Diffs = append(plan.Diffs, s.pendingDiffs()...)
	return plan
}

func (s *situation) planCreate() engine.Plan {
	if o := s.objection(s.kind.whyNotCreate); o.message != "" {
		return o.refusal()
	}
	return engine.Plan{Verdict: engine.Missing, Reasons: []engine.Reason{"absent"}, Message: absent, Restated: absent, Steps: s.createSteps()}
}

func (s *situation) planExisting() engine.Plan {
	state := s.state()
	switch {
	case state.dead:
		return s.planRevival(state)
	case state.verdict == engine.Refused && s.permitted(decl.Replace) && len(s.compare().ofClass(fixed)) > 0:
		// The change of a fixed key may be the cure of its bad state.
	case state.verdict != engine.OK:
		return state.plan()
	}
	all := s.compare()
	var plan engine.Plan
	switch impossible, why := s.firstImpossible(all); {
	case len(all.ofClass(fixed)) > 0:
		plan = s.planReplacement(all)
	case why != "":
		plan = s.refuse(all, changes{impossible}, why)
	case s.kind.mend != nil:
		plan = s.kind.mend(s, all)
	default:
		plan = s.planUpdates(all)
	}
	if len(all.ofClass(fixed)) == 0 && s.mayChange() {
		plan = s.withRecovery(s.afterPreflight(plan, all), all)
	}
	if state.reason != "" {
		plan.Reasons = append(plan.Reasons, state.reason)
	}
	plan.Message = sentence(plan.Message, state.message)
	return plan
}

// withRecovery says how a plan that stops a machine and starts it gets it running again if it fails between.
func (s *situation) withRecovery(plan engine.Plan, all changes) engine.Plan {
	at := func(action string) int {
		return slices.IndexFunc(plan.Steps, func(step engine.Step) bool { return step.Action == action })
	}
	if stop, start := at("stop"), at("start"); stop >= 0 && start > stop {
		if s.kind.undo != nil {
			plan.Recover = s.kind.undo(s, all)
		}
		plan.Recover = append(plan.Recover, plan.Steps[start])
	}
	return plan
}

func (s *situation) firstImpossible(all changes) (_ change, why string) {
	for _, c := range all {
		if c.field.whyNot == nil {
			continue
		}
		if why := c.field.whyNot(s, c); why != "" {
			return c, why
		}
	}
	return change{}, ""
}

// planUpdates mends live keys, and rolling ones if that is permitted.
func (s *situation) planUpdates(all changes) engine.Plan {
	rolls := all.ofClass(rolling)
	if len(rolls) > 0 && !s.permitted(decl.RollNodes) {
		return s.refuse(all, rolls, "that re-creates the nodes: "+howToPermit(decl.RollNodes))
	}
	plan := s.planSteps(all, s.updateSteps(all))
	plan.TakesTurn = len(rolls) > 0
	return plan
}

// planSteps is the plan that mends the changes with the steps, or is OK if there are none.
func (s *situation) planSteps(all changes, steps []engine.Step) engine.Plan {
	if len(steps) == 0 {
		return engine.Plan{Verdict: engine.OK}
	}
	return engine.Plan{Verdict: engine.Differs, Reasons: all.reasons(), Diffs: s.diffs(all), Message: s.describe(all), Restated: s.describe(all), Steps: steps}
}

// refuse shows all changes, and explains those that are the cause.
func (s *situation) refuse(all, cause changes, why string) engine.Plan {
	return engine.Plan{Verdict: engine.Refused, Reasons: cause.reasons(), Diffs: s.diffs(all), Message: sentence(s.describe(cause), why), Restated: s.describe(cause)}
}

func (s *situation) planDown() engine.Plan {
	if !s.live.Exists() {
		return engine.Plan{Verdict: engine.OK, Reasons: []engine.Reason{"absent"}, Message: absent, Restated: absent}
	}
	if why := s.whyStays(); why != "" {
		return engine.Plan{Verdict: engine.OK, Message: why, Stays: true}
	}
	if !s.claim.ours {
		return objection{notOwned, s.whoseItIs()}.refusal()
	}
	if s.heldByMark() {
		return engine.Plan{Verdict: engine.OK, Reasons: []engine.Reason{kept}, Message: markedKept, Stays: true}
	}
	if served := s.servesWhatIsMarked(); served != "" {
		return engine.Plan{Verdict: engine.OK, Message: fmt.Sprintf("it serves %s, which stays", served), Stays: true}
	}
	if state := s.state(); state.verdict == engine.Unknown || state.verdict == engine.Settling && !state.deletable {
		return state.plan()
	}
	if o := s.objection(s.kind.whyNotDelete); o.message != "" {
		return o.refusal()
	}
	exists, loss := "it exists", ""
	if s.kind.loses != "" {
		exists, loss = "it exists, and ", "deleting it loses "+s.kind.loses
	}
	return engine.Plan{Verdict: engine.Differs, Reasons: []engine.Reason{"exists"}, Message: exists + loss, Restated: exists, Steps: s.deleteSteps(), Memo: deleted}
}

func (s *situation) whyStays() string {
	switch {
	case s.spared != "":
		return s.spared
	case s.onlyIfNamed != "" && !s.permitted(decl.Named):
		return fmt.Sprintf("%s: to delete it, name it, as in salmon prune %s", s.onlyIfNamed, s.meta.ID)
	case s.kind.whyStays != nil:
		return s.kind.whyStays(s)
	}
	return ""
}

func (s *situation) state() state {
	if s.kind.state == nil {
		return steady
	}
	return s.kind.state(s)
}

func (st state) plan() engine.Plan {
	return engine.Plan{Verdict: st.verdict, Reasons: []engine.Reason{st.reason}, Message: st.message}
}

// objection returns the first that the functions have. Nil ones have none.
func (s *situation) objection(asks ...func(*situation) objection) objection {
	for _, ask := range asks {
		if ask != nil {
			if o := ask(s); o.message != "" {
				return o
			}
		}
	}
	return objection{}
}

func (o objection) refusal() engine.Plan {
	return engine.Plan{Verdict: engine.Refused, Reasons: []engine.Reason{o.reason}, Message: o.message}
}
