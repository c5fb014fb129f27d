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

func (s *situation) readClaim() kind.Claim {
	var c kind.Claim
	switch {
	case s.kind.Owner.Guest && (!s.Exists() || s.adopts()):
		return kind.Claim{Ours: true}
	case s.kind.Owner.Guest && s.parent == nil:
		if host := s.asFound().goesWith(); host != nil && s.of(host).Exists() {
			c = s.of(host).Claim()
		}
	case s.kind.Owner.Mark == nil && s.parent != nil:
		parent := s.of(s.parent)
		if !parent.Exists() {
			return kind.Claim{Ours: true}
		}
		c = parent.Claim()
	case s.kind.Owner.Mark == nil || !s.Exists():
		return kind.Claim{Ours: true}
	default:
		c = s.kind.Owner.Mark.Read(s)
	}
	c.Ours = c.Ours || c.Owner == s.stack.name || c.Owner == "" && s.adopts()
	return c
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
	class := c.Field.Change
	if !s.Exists() || s.mayChange() && (class == kind.Live || class == kind.Rolling && s.Permitted(decl.RollNodes)) {
		claim = s.OwnClaim()
	}
	return s.kind.Owner.Mark.Write(c, managed, claim)
}

// whoseItIs explains why the stack may not touch the resource, with the way out.
func (s *situation) whoseItIs() string {
	it := "it"
	if s.kind.Owner.Mark == nil && s.parent != nil {
		it = "its " + s.parent.kind.Name
	} else if s.kind.Owner.Mark == nil {
		it = "what it leads to"
	}
	switch {
	case s.kind.Owner.Guest:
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
	if s.Claim().Ours || s.meta.Lifecycle == engine.Observe || plan.Verdict == engine.Unknown ||
		plan.Verdict == engine.Settling {
		return plan
	}
	plan.Reasons = append([]engine.Reason{kind.NotOwned}, plan.Reasons...)
	if plan.Verdict == engine.OK {
		plan.Message = kind.Sentence(plan.Message, "it is as declared, but "+s.whoseItIs())
		return plan
	}
	return engine.Plan{
		Verdict: engine.Refused, Reasons: plan.Reasons, Diffs: plan.Diffs,
		Message: kind.Sentence(describe(plan.Diffs), s.whoseItIs()), Restated: describe(plan.Diffs),
	}
}
