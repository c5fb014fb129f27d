package gcp

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"salmon/engine"
	"salmon/internal/decl"
)

// These are on users' resources, and can never change.
const (
	stackLabel   = "salmon-stack"
	clusterLabel = "salmon-cluster-stack"
	poolLabel    = "salmon-pool-stack"
	keepLabel    = "salmon-keep"
)

var markLabels = []string{stackLabel, clusterLabel, poolLabel, keepLabel}

const notOwned engine.Reason = "not-owned"

// A mark says where a kind carries its owner's name. A kind with none goes with its parent, if it has one.
type mark struct {
	key   string // of the field that holds it
	label string // the label, if that field is a map
}

var (
	inLabels      = mark{key: "labels", label: stackLabel}
	inDescription = mark{key: "description"}
)

// descriptionField holds the mark of a kind whose create takes no labels.
func descriptionField(change class) field {
	return field{key: "description", path: "description", value: freeText, change: change, doc: "Free text. The ownership mark is added at its end."}
}

var marksPattern = regexp.MustCompile(`\s*(\[salmon-keep=true\] )?\[salmon-stack=([-_a-z0-9]+)\]\s*$`)

// A claim is whose a resource is, as the node sees it.
type claim struct {
	// owner is the stack that marked it, if one did.
	owner string
	// kept says that its lifecycle is recorded as keep or protect.
	kept bool
	// ours says that the stack may change it: it is the owner, or adopts it.
	ours bool
}

func (s *situation) readClaim() claim {
	m := s.kind.mark
	var c claim
	switch {
	case m.key == "" && s.parent != nil:
		parent := s.of(s.parent)
		if !parent.live.Exists() {
			return claim{ours: true}
		}
		c = parent.readClaim()
	case m.key == "" || !s.live.Exists():
		return claim{ours: true}
	case m.label != "":
		pairs := s.liveValue(m.key).pairs
		c = claim{owner: pairs[m.label], kept: pairs[keepLabel] == "true"}
	default:
		if found := marksPattern.FindStringSubmatch(s.liveValue(m.key).text()); found != nil {
			c = claim{owner: found[2], kept: found[1] != ""}
		}
	}
	c.ours = c.ours || c.owner == s.stack.name || c.owner == "" && s.adopts()
	return c
}

// adopts needs a standing permission where the mark cannot be added, since one run's would be forgotten.
func (s *situation) adopts() bool {
	return slices.Contains(s.may, decl.Adopt) || s.kind.markable() && s.permitted(decl.Adopt)
}

// markable reports whether an existing resource of the kind can be given the mark.
func (k *kind) markable() bool {
	return k.mark.key != "" && (k.field(k.mark.key).change == live || k.field(k.mark.key).change == rolling)
}

// withMark returns what the field that holds the mark should be. The marks are
// left as they are on a resource that is not ours, or where changing them would roll it unasked.
func (s *situation) withMark(c change, managed bool) value {
	write := !s.live.Exists() || s.claim.ours && s.meta.Lifecycle != engine.Observe && (c.field.change == live || c.field.change == rolling && s.permitted(decl.RollNodes))
	if label := s.kind.mark.label; label != "" {
		if !write {
			return c.declared
		}
		marked := value{pairs: map[string]string{label: s.stack.name}, unset: slices.Clone(c.declared.unset)}
		maps.Copy(marked.pairs, c.declared.pairs)
		if s.keepMarked {
			marked.pairs[keepLabel] = "true"
		} else {
			marked.unset = append(marked.unset, keepLabel)
		}
		return marked
	}

	liveMarks := marksPattern.FindString(c.live.text())
	text, marks := c.declared.text(), liveMarks
	if !managed {
		text = strings.TrimSuffix(c.live.text(), liveMarks)
	}
	if write {
		marks = "[" + stackLabel + "=" + s.stack.name + "]"
		if s.keepMarked {
			marks = "[" + keepLabel + "=true] " + marks
		}
	}
	marks = strings.TrimSpace(marks)
	if marks == strings.TrimSpace(liveMarks) && strings.TrimSpace(text) == strings.TrimSpace(strings.TrimSuffix(c.live.text(), liveMarks)) {
		return c.live
	}
	return one(strings.TrimSpace(text + " " + marks))
}

// checkMarkIsNotDeclared keeps a recipe from claiming resources for another stack, or giving them up.
func (d *draft) checkMarkIsNotDeclared() {
	const why = "it is salmon's ownership mark, which it sets by itself: remove it"
	declared := d.values["labels"]
	for _, label := range markLabels {
		_, set := declared.pairs[label]
		_, deferred := d.deferred["labels"].Keys[label]
		if set || deferred || slices.Contains(declared.unset, label) {
			d.report.Addf(d.keys["labels"].Pos, "labels: %s: %s", label, why)
		}
	}
	if text := d.text("description"); strings.Contains(text, "["+stackLabel+"=") || strings.Contains(text, "["+keepLabel+"=") {
		d.report.Addf(d.keys["description"].Pos, "description: the part in brackets: %s", why)
	}
}

// whoseItIs explains why the stack may not touch the resource, with the way out.
func (s *situation) whoseItIs() string {
	it := "it"
	if s.kind.mark.key == "" {
		it = "its " + s.parent.kind.name
	}
	switch {
	case s.claim.owner != "":
		return fmt.Sprintf("%s belongs to the stack %q: change it from there, or use another name", it, s.claim.owner)
	case s.kind.markable():
		return fmt.Sprintf("the stack %q did not create %s: to take it over, %s", s.stack.name, it, howToPermit(decl.Adopt))
	}
	return fmt.Sprintf("the stack %q did not create %s, and it cannot be marked now: to take it over, add a standing may: [adopt] to the node", s.stack.name, it)
}

// mayChange reports whether a plan's steps could ever be run.
func (s *situation) mayChange() bool { return s.claim.ours && s.meta.Lifecycle != engine.Observe }

// onlyIfOurs takes the steps out of the plan of a resource that the stack does not own.
func (s *situation) onlyIfOurs(plan engine.Plan) engine.Plan {
	if s.claim.ours || s.meta.Lifecycle == engine.Observe || plan.Verdict == engine.Unknown || plan.Verdict == engine.Settling {
		return plan
	}
	plan.Reasons = append([]engine.Reason{notOwned}, plan.Reasons...)
	if plan.Verdict == engine.OK {
		plan.Message = sentence(plan.Message, "it is as declared, but "+s.whoseItIs())
		return plan
	}
	return engine.Plan{Verdict: engine.Refused, Reasons: plan.Reasons, Diffs: plan.Diffs, Message: sentence(describeDiffs(plan.Diffs), s.whoseItIs()), Restated: describeDiffs(plan.Diffs)}
}
