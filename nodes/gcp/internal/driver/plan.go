package driver

import (
	"cmp"
	"slices"
	"strings"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kind"
)

// plan is the one way to a verdict. A read that failed anywhere on that way overrules it.
func (s *situation) plan() engine.Plan {
	if len(s.twins) > 0 {
		return s.planInZones()
	}
	s.observe()
	s.Claim() // the recipe's own node decides that, before outputs are filled in
	var plan engine.Plan
	switch {
	case *s.failed != nil:
	case s.Goal() == engine.Down:
		plan = s.planDown()
	default:
		plan = s.planUp()
	}
	if plan = s.withStatus(plan); *s.failed != nil {
		return engine.Unread(*s.failed)
	}
	plan.Lock, plan.ShowsLate = cmp.Or(s.links().Lock, plan.Lock), s.kind.Lags
	return s.withNamesakes(s.withUncompared(plan))
}

func (s *situation) planUp() engine.Plan {
	plan := s.planDeclared()
	plan.Lags = (plan.Lags || s.kind.Lags) && len(plan.Steps) > 0 && !onlyDescribes(plan)
	if plan.Verdict != engine.OK && plan.Verdict != engine.Unknown {
		plan.Safeguards = s.steps(s.recordLifecycle())
	}
	return plan
}

// onlyDescribes reports whether a plan changes nothing but what is there for people to read, and the mark in it.
func onlyDescribes(plan engine.Plan) bool {
	return plan.Verdict == engine.Differs && len(plan.Diffs) > 0 &&
		!slices.ContainsFunc(plan.Diffs, func(diff engine.Diff) bool {
			key, _, _ := strings.Cut(diff.Key, ".")
			return !slices.Contains([]string{"labels", "description", "display-name", "title"}, key)
		})
}

func (s *situation) planDeclared() engine.Plan {
	if o := s.fillInputs(); o.Message != "" {
		return refusal(o)
	}
	if !s.spellProjectsByID() {
		return engine.Plan{Verdict: engine.Unknown}
	}
	var plan engine.Plan
	if s.Exists() {
		s.fillUndeclared()
		plan = s.withStrays(withNote(s.withWhatOutputsMayCause(s.planExisting()), s.argsNotCompared()))
		plan = withNote(plan, s.passwordNotCompared())
	} else {
		plan = s.planCreate()
	}
	plan = s.withPasswordsFirst(plan)
	plan = withNote(s.withRecordOnParent(s.onlyIfOurs(plan)), s.notRecorded())
	plan.Diffs, plan.Pending = append(plan.Diffs, s.pendingDiffs()...), s.pendingValues()
	return plan
}

func (s *situation) planCreate() engine.Plan {
	var decision kind.Decision
	if !s.partial {
		decision = s.kind.Behavior.Create(s)
	}
	if decision.Refused() {
		return s.planOf(decision)
	}
	return withNote(engine.Plan{
		Verdict: engine.Missing, Reasons: []engine.Reason{"absent"}, Message: absent, Restated: absent,
		Steps: s.steps(decision.Calls), Memo: cmp.Or(decision.Memo, created), RecheckAt: decision.RecheckAt,
		Lags: decision.Lags, Fallback: s.fallbackOf(decision),
	}, decision.Note)
}

func (s *situation) planExisting() engine.Plan {
	state := s.state()
	switch {
	case state.Dead && s.meta.Lifecycle != engine.Observe:
		return s.planRevival(state)
	case state.Verdict == engine.Refused && s.mayBeCured(state):
	case state.Verdict != engine.OK:
		return planOfState(state)
	}
	var plan engine.Plan
	switch all := s.Changes(); {
	case s.partial && len(all) == 0:
		plan = engine.Plan{Verdict: engine.OK}
	case s.partial:
		plan = s.planOf(kind.Refuse(all, all, "it is only observed"))
	case len(all.OfClass(kind.Fixed)) > 0:
		plan = s.planReplacement(all)
	default:
		plan = s.planOf(s.update(all))
		plan.Outdated = s.outdatedBy(all)
	}
	if s.meta.Lifecycle == engine.Observe && len(plan.Diffs) > 0 && (plan.Verdict == engine.Refused || plan.Replaces) {
		// No permission would help, so none is advised. The engine adds that it is only observed.
		diffs := describe(plan.Diffs)
		plan = engine.Plan{
			Verdict: engine.Differs, Reasons: plan.Reasons, Diffs: plan.Diffs, Message: diffs, Restated: diffs,
		}
	}
	if plan.Verdict == engine.OK && state.Verdict != engine.OK {
		return planOfState(state) // The changes that might have cured it came to nothing.
	}
	return withNote(plan, kind.Objection{Reason: state.Reason, Message: state.Message})
}

// update asks the kind, and refuses what would disrupt the resource for a change that cannot succeed.
func (s *situation) update(all kind.Changes) kind.Decision {
	for _, c := range all {
		if o := s.wouldDrop(c.Field); o.Message != "" {
			return kind.RefuseFor(all, kind.Changes{c}, o)
		}
		if c.Field.WhyNot == nil {
			continue
		}
		if why := c.Field.WhyNot(s, c); why != "" {
			return kind.Refuse(all, kind.Changes{c}, why)
		}
	}
	decision := s.guardDisruption(s.kind.Behavior.Update(s, all))
	if len(all) == 0 || decision.Refused() || !slices.ContainsFunc(decision.Calls, isDisruptive) || !s.mayChange() {
		return decision
	}
	if o := s.preflight(kind.Upheaval{Changes: all}); o.Message != "" {
		o.Message = "that cannot succeed, so it is left as it is: " + o.Message
		return kind.RefuseFor(all, all, o)
	}
	return decision
}

// wouldDrop objects to writing a key whose live value has parts that salmon cannot write back.
func (s *situation) wouldDrop(f *kind.Field) kind.Objection {
	if f.Type.Unknown == nil {
		return kind.Objection{}
	}
	unknown := f.Type.Unknown(s.Get(f.Path))
	if len(unknown) == 0 {
		return kind.Objection{}
	}
	return kind.Objection{Reason: kind.WouldDrop, Message: "that would also remove " + kind.SomeOf(unknown) +
		", which salmon does not know: make this change with gcloud or in the console, and then declare it"}
}
