package driver

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes/gcp/internal/kind"
)

func (s *situation) planReplacement(all kind.Changes) engine.Plan {
	cause := all.OfClass(kind.Fixed)
	if o := s.madeFromThis(cause); o.Message != "" {
		return s.planOf(kind.RefuseFor(all, cause, o))
	}
	if o := s.changesInPlace(cause); o.Message != "" {
		return s.planOf(kind.RefuseFor(all, cause, o))
	}
	if len(cause.Without(extraArgs.Key)) == 0 && (!s.Permitted(decl.Replace) || !s.Permitted(decl.Named)) {
		return s.planOf(kind.Refuse(all, cause, fmt.Sprintf("they count only at creation: take the edit back, or add "+
			"ignore: [extra-args] or, to %s, run salmon up %s --may replace", s.whatReplacingDoes(), s.meta.ID)))
	}
	why := cmp.Or(cause[0].WhyFixed, "that cannot change on an existing "+s.kind.Name)
	if !s.Permitted(decl.Replace) {
		return s.planOf(kind.Refuse(all, cause,
			fmt.Sprintf("%s: declare the live value or, to %s, %s", why, s.whatReplacingDoes(),
				kind.HowToPermit(decl.Replace))))
	}
	return s.replace(s.planOf(kind.Refuse(all, cause, why)))
}

// changesInPlace objects to a replacement if gcloud can make every change that calls for it.
func (s *situation) changesInPlace(cause kind.Changes) kind.Objection {
	var commands []string
	for _, c := range cause {
		if c.Field.InPlace == nil || c.Field.InPlace(s, c) == "" {
			return kind.Objection{}
		}
		commands = append(commands, c.Field.InPlace(s, c))
	}
	return kind.Objection{Reason: "changes-in-place",
		Message: "salmon does not make that change, and replaces nothing for it: " +
			"declare the live value, or run " + kind.Sentence(commands...)}
}

func (s *situation) planRevival(state kind.State) engine.Plan {
	plan := planOfState(state)
	if !s.Permitted(decl.Revive) {
		plan.Message = fmt.Sprintf("%s: to %s, %s", plan.Message, s.whatReplacingDoes(), kind.HowToPermit(decl.Revive))
		return plan
	}
	return s.replace(plan)
}

func (s *situation) whatReplacingDoes() string {
	if s.kind.Delete.Loses == "" {
		return "delete it and create it anew"
	}
	return "delete it and create it anew, which loses " + s.kind.Delete.Loses
}

// replace turns a refusal into a delete and a create, unless either would fail or lose what must stay.
func (s *situation) replace(plan engine.Plan) engine.Plan {
	both, o := s.replacement()
	if o.Message != "" {
		return withNote(plan, kind.Objection{Reason: o.Reason, Message: "it cannot be replaced: " + o.Message})
	}
	plan.Verdict, plan.TakesTurn, plan.Steps = engine.Differs, true, s.steps(both.Calls)
	plan.Fallback = s.fallbackOf(both)
	plan.Replaces, plan.Message = true, kind.Sentence(plan.Message, "up will "+s.whatReplacingDoes(), s.lostForGood())
	return plan
}

// replacement stops at the first objection, so that nothing is read for a plan that is refused anyway.
func (s *situation) replacement() (both kind.Decision, _ kind.Objection) {
	if o := s.isKept(); o.Message != "" {
		return both, o
	}
	deletion := s.deletion(kind.ForReplace)
	if deletion.Stays != "" {
		return both, kind.Objection{Reason: kept, Message: deletion.Stays}
	}
	if deletion.Refused() {
		return both, deletion.Refusal
	}
	if o := s.childrenPermit(); o.Message != "" {
		return both, o
	}
	anew := *s
	anew.node, anew.live = s.asCreated(), gjson.Result{}
	creation := s.kind.Behavior.Create(&anew)
	if !creation.Refused() && s.mayChange() {
		creation = creation.Unless(s.mistypedExtraArg(), s.preflightAnew(), s.childrenComeBack())
	}
	both.Calls, both.Fallback = slices.Concat(deletion.Calls, creation.Calls), creation.Fallback
	return both, creation.Refusal
}

// childrenPermit is the objection to replacing a parent whose children, which go with it, do not all permit that.
func (s *situation) childrenPermit() kind.Objection {
	for _, k := range s.stack.childrenOf(s.kind) {
		for _, child := range s.children(k) {
			if !child.InRecipe() && child.maker().Name != "" {
				continue
			}
			if !child.Permitted(decl.Replace) || kind.IsKept(child) {
				return kind.Objection{Reason: "has-children", Message: fmt.Sprintf(
					"its %s %s would go with it: declare that with may: [replace] and no lifecycle, or delete it first",
					k.Name, child.name)}
			}
			if o := child.holdsData(); o.Message != "" {
				o.Message = fmt.Sprintf("its %s %s would go with it: add may: [replace, delete-data] to that node too",
					k.Name, child.name)
				return o
			}
		}
	}
	return kind.Objection{}
}

// childrenComeBack is the objection to replacing a parent whose declared children could not be created again.
func (s *situation) childrenComeBack() kind.Objection {
	for _, k := range s.stack.childrenOf(s.kind) {
		for _, child := range s.children(k) {
			if !child.InRecipe() || child.partial {
				continue
			}
			if o := cmp.Or(child.mistypedExtraArg(), child.preflightAnew()); o.Message != "" {
				o.Message = fmt.Sprintf("its %s %s would not come back: %s", k.Name, child.name, o.Message)
				return o
			}
		}
	}
	return kind.Objection{}
}

// asCreated returns the node with the values that count at creation: those that it ignores, and none from exact.
func (s *situation) asCreated() *node {
	if s.asDeclared == nil {
		return s.node
	}
	declared := s.beside(s.asDeclared)
	declared.fillInputs() // its own plan has told what is wrong with them
	declared.spellProjectsByID()
	return declared.node
}

func (s *situation) preflightAnew() kind.Objection {
	declared := *s
	declared.node = s.asCreated()
	return declared.preflight(kind.Upheaval{Anew: true})
}
