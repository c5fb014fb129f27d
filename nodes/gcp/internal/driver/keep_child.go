package driver

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kind"
)

// keepLabel is the label on its parent with which a child that has no mark records that it is kept.
// It is on users' resources, so it can never change.
func (n *node) keepLabel() string {
	return kind.KeptChildLabel + shortHash(10, n.kind.Name, n.name+n.suffix)
}

// recordsOnParent reports whether the node's kind has its lifecycle recorded that way.
func (n *node) recordsOnParent() bool {
	if n.kind.Owner.Mark != nil || n.parent == nil {
		return false
	}
	f := markField(n.parent.kind)
	return f != nil && f.Key == "labels" && f.Change == kind.Live
}

func (s *observed) isKeptOnParent() bool {
	return s.recordsOnParent() && s.of(s.parent).Live("labels").Pairs[s.keepLabel()] != ""
}

// mayRecordOnParent is false for a parent that is not ours, is stopped, or would have too many labels.
func (s *observed) mayRecordOnParent() bool {
	const maxLabels = 60 // GCP takes 64, and the parent's own marks need some
	if !s.recordsOnParent() || s.meta.Lifecycle == engine.Observe {
		return false
	}
	parent := s.of(s.parent)
	labels := kind.Set(append(parent.Live("labels").Keys(), parent.Value("labels").Keys()...)...).Items
	others := slices.DeleteFunc(slices.Clone(labels), isKeepLabel)
	if s.keepMarked && max(len(labels), len(others)+s.stack.keptChildren[parent.path]) > maxLabels {
		return false
	}
	return !parent.Exists() && parent.InRecipe() ||
		parent.Exists() && parent.mayChange() && !parent.kind.Behavior.State(parent).Off
}

func isKeepLabel(key string) bool { return strings.HasPrefix(key, kind.KeptChildLabel) }

// recordOnParent returns the calls that bring the parent's label in line with the recipe.
func (s *observed) recordOnParent() (calls []kind.Call) {
	if !s.recordsOnParent() || s.keepMarked == s.isKeptOnParent() || !s.mayRecordOnParent() {
		return nil
	}
	parent := s.of(s.parent)
	c := kind.Change{Field: markField(parent.kind), Live: parent.Live("labels")}
	if c.Declared.Unset = []string{s.keepLabel()}; s.keepMarked {
		c.Declared = kind.Value{Pairs: map[string]string{s.keepLabel(): s.kind.Name}}
	}
	for _, call := range kind.UpdateCalls(parent, kind.Changes{c}) {
		call.Bookkeeping = s.keepMarked // A reviewer should see the label being removed.
		calls = append(calls, call)
	}
	return calls
}

// withRecordOnParent writes the label first, so that an interrupted run never leaves a kept child unrecorded.
func (s *observed) withRecordOnParent(plan engine.Plan) engine.Plan {
	if plan.Verdict != engine.OK && plan.Verdict != engine.Missing && plan.Verdict != engine.Differs {
		return plan
	}
	calls := s.recordOnParent()
	if len(calls) == 0 {
		return plan
	}
	plan.Steps, plan.Lock = slices.Concat(s.steps(calls), plan.Steps), "the labels of "+s.parent.path
	if plan.Verdict == engine.Missing {
		return plan
	}
	diff := engine.Diff{Key: "lifecycle", Live: "manage", Declared: cmp.Or(string(s.meta.Lifecycle), "manage")}
	if !s.keepMarked {
		diff.Live, diff.Declared = string(engine.Keep), "manage"
	}
	plan.Verdict, plan.Diffs = engine.Differs, append(plan.Diffs, diff)
	return withNote(plan, kind.Note{
		Reason: "lifecycle-differs", Message: "its lifecycle is recorded on its " + s.parent.kind.Name,
	})
}

// keepsAChild says why a resource stays, if its labels record a kept child.
func (s *observed) keepsAChild() string {
	if f := markField(s.kind); f == nil || f.Key != "labels" || len(s.stack.childrenOf(s.kind)) == 0 {
		return ""
	}
	labels := s.Live("labels")
	if !slices.ContainsFunc(labels.Keys(), isKeepLabel) {
		return ""
	}
	if s.kind.Behavior.State(s).Off {
		return "something in it is marked to be kept, and cannot be seen while it is stopped: start it first"
	}
	for _, k := range s.stack.childrenOf(s.kind) {
		for _, child := range s.children(k) {
			if labels.Pairs[child.keepLabel()] != "" && !child.managed {
				return fmt.Sprintf("its %s %s is marked to be kept: declare that with lifecycle: manage to overrule it",
					k.Name, child.name)
			}
		}
	}
	return ""
}
