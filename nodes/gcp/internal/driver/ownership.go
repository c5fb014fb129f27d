package driver

import (
	"fmt"
	"slices"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes/gcp/internal/kind"
)

func (s *situation) Claim() kind.Claim {
	if s.claim == nil {
		s.claim = new(s.readClaim())
	}
	return *s.claim
}

func (s *situation) readClaim() (c kind.Claim) {
	switch owner := s.kind.Owner; {
	case owner.Mark != nil && s.Exists():
		c = owner.Mark.Read(s)
	case owner.Mark != nil, owner.Rule != nil, owner.Guest && !s.Exists():
		return kind.Claim{Ours: true}
	case owner.Guest && s.adopts(), s.stray:
		return kind.Claim{Ours: true}
	case owner.Guest && s.Absent() && s.parent != nil && (s.hostClaim().Owner == "" || s.holdsDeclaredData()):
		return kind.Claim{Ours: true}
	case owner.Parent && !s.of(s.parent).Exists():
		return kind.Claim{Ours: true}
	case !owner.Parent && !s.Exists():
		return kind.Claim{Ours: true}
	default:
		c = s.hostClaim()
	}
	c.Ours = c.Ours || c.Owner == s.stack.name || c.Owner == "" && s.adopts()
	return c
}

// hostClaim is that of the resource through which one with no mark is owned, if there is any.
func (s *situation) hostClaim() kind.Claim {
	host := s.parent
	if !s.kind.Owner.Parent {
		host = s.asFound().goesWith()
	}
	if host == nil || !s.of(host).Exists() {
		return kind.Claim{}
	}
	return s.of(host).Claim()
}

// ruleObjects asks a kind that has a rule of its own. That may take reads, so it is asked only before a write.
func (s *situation) ruleObjects() string {
	if s.kind.Owner.Mark != nil || s.kind.Owner.Rule == nil || s.stray {
		return ""
	}
	return s.kind.Owner.Rule(s)
}

// planNamesake is the way down of a guest that only adopt makes ours, and that holds other data than the recipe's.
// Nothing else could show that another stack has taken the name since.
func (s *situation) planNamesake() (_ engine.Plan, is bool) {
	if !s.kind.Owner.Guest || s.leftover || s.Absent() || s.hostClaim().Ours {
		return engine.Plan{}, false
	}
	filled := *s
	filled.fillInputs()
	for _, f := range s.kind.Fields {
		changes := filled.Changes().OfKeys(f.Key)
		switch {
		case !f.Required || len(changes) == 0 && !filled.Waits(f.Key):
		case len(changes) > 0 && len(changes[0].Declared.Minus(changes[0].Live)) < len(changes[0].Declared.Items):
			return s.planOf(kind.RefuseFor(changes, changes, kind.Objection{Reason: kind.NotOwned,
				Message: "only some of that is the stack's: remove that part with gcloud or, if all is yours, run up first",
			})), true
		default:
			return engine.Plan{Verdict: engine.OK, Reasons: []engine.Reason{kind.NotOwned}, Message: "one of that name " +
				"is left, since it is not as declared and so may be somebody else's: if it is yours, run up first"}, true
		}
	}
	return engine.Plan{}, false
}

// holdsDeclaredData reports whether the recipe names a guest in full: with its data, which is what the resource has.
func (s *situation) holdsDeclaredData() bool {
	return !slices.ContainsFunc(s.kind.Fields, func(f kind.Field) bool {
		return f.Required && f.Change == kind.Live && !s.Live(f.Key).Equal(s.Value(f.Key))
	})
}

// adopts needs a standing permission where the mark cannot be added, since one run's would be forgotten.
func (s *situation) adopts() bool {
	return slices.Contains(s.may, decl.Adopt) || isMarkable(s.kind) && s.Permitted(decl.Adopt)
}

// isMarkable reports whether an existing resource of the kind can be given the mark.
func isMarkable(k *kind.Kind) bool {
	f := markField(k)
	return f != nil && (f.Change == kind.Live || f.Change == kind.Rolling)
}

// mayChange reports whether a plan's steps could ever be run.
func (s *situation) mayChange() bool { return s.Claim().Ours && s.meta.Lifecycle != engine.Observe }

// withMark returns what the field that holds the mark should be. The marks are
// left as they are on a resource that is not ours, or where changing them would roll it unasked.
func (s *situation) withMark(c kind.Change, managed bool) kind.Value {
	var claim kind.Claim
	if !s.Exists() || s.mayChange() && s.mayWriteMark(c.Field) {
		claim = s.OwnClaim()
	}
	return s.kind.Owner.Mark.Write(c, managed, claim)
}

func (s *situation) mayWriteMark(f *kind.Field) bool {
	return f.Change == kind.Live || f.Change == kind.Rolling && s.Permitted(decl.RollNodes)
}

// whoseItIs explains why the stack may not touch the resource, with the way out.
func (s *situation) whoseItIs() string {
	it := "it"
	if s.kind.Owner.Mark == nil && s.parent != nil {
		it = "its " + s.parent.kind.Name
	} else if s.kind.Owner.Mark == nil {
		it = "what it leads to"
	}
	switch owner := s.kind.Owner; {
	case owner.Mark == nil && !owner.Parent && owner.GoesWith == nil:
		return "nothing on it says whose it is: to change or delete it, add a standing may: [adopt] to the node"
	case owner.Guest:
		return fmt.Sprintf("the stack %q does not own %s: to change or delete it all the same, "+
			"add a standing may: [adopt] to the node", s.stack.name, it)
	case s.Claim().Owner != "":
		return fmt.Sprintf("%s belongs to the stack %q: change it from there, or use another name", it, s.Claim().Owner)
	case s.kind.Owner.Mark == nil:
		return fmt.Sprintf("the stack %q did not create %s: adopt that, or add a standing may: [adopt] to the node",
			s.stack.name, it)
	case isMarkable(s.kind):
		return fmt.Sprintf("the stack %q did not create %s: to take it over, %s", s.stack.name, it,
			kind.HowToPermit(decl.Adopt))
	}
	return fmt.Sprintf("the stack %q did not create %s, and it cannot be marked now: to take it over, "+
		"add a standing may: [adopt] to the node", s.stack.name, it)
}

// onlyIfOurs takes the steps out of the plan of a resource that the stack does not own.
func (s *situation) onlyIfOurs(plan engine.Plan) engine.Plan {
	if (plan.Verdict == engine.Missing || plan.Verdict == engine.Differs) && s.meta.Lifecycle != engine.Observe {
		if why := s.ruleObjects(); why != "" {
			return notOurs(plan, why)
		}
	}
	if s.Claim().Ours || s.meta.Lifecycle == engine.Observe || plan.Verdict == engine.Unknown ||
		plan.Verdict == engine.Settling {
		return plan
	}
	if plan.Verdict != engine.OK {
		return notOurs(plan, s.whoseItIs())
	}
	plan.Reasons = append([]engine.Reason{kind.NotOwned}, plan.Reasons...)
	plan.Message = kind.Sentence(plan.Message, "it is as declared, but "+s.whoseItIs())
	return plan
}

func notOurs(plan engine.Plan, why string) engine.Plan {
	return engine.Plan{
		Verdict: engine.Refused, Reasons: append([]engine.Reason{kind.NotOwned}, plan.Reasons...), Diffs: plan.Diffs,
		Message: kind.Sentence(describe(plan.Diffs), why), Restated: describe(plan.Diffs),
	}
}
