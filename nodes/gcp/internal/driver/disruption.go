package driver

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes"
	"salmon/nodes/gcp/internal/kind"
)

// guardDisruption enforces the change classes on a kind's decision: a stop or a roll needs its permission, and copies
// take turns.
func (s *observed) guardDisruption(d kind.Decision) kind.Decision {
	if d.Refused() || len(d.Calls) == 0 {
		return d
	}
	rolls, stops := d.Changes.OfClass(kind.Rolling), d.Changes.OfClass(kind.Stopped)
	if state := s.kind.Behavior.State(s); state.Off || state.Unavailable {
		stops = nil // It is out of service already.
	}
	// One permitted stop serves all the keys that need one.
	mayStop := slices.ContainsFunc(stops, func(c kind.Change) bool { return s.Permitted(permissionToStop(c)) })
	switch {
	case len(rolls)+len(stops) == 0:
		return d
	case len(rolls) > 0 && !s.Permitted(decl.RollNodes):
		return kind.Refuse(d.Changes, rolls, "that re-creates the nodes: "+kind.HowToPermit(decl.RollNodes))
	case len(stops) > 0 && !mayStop:
		return kind.Refuse(d.Changes, stops, "that stops or restarts it: "+kind.HowToPermit(permissionToStop(stops[0])))
	}
	if !slices.ContainsFunc(d.Calls, isDisruptive) {
		d.Calls, d.TakesTurn = slices.Clone(d.Calls), true
		for i := range d.Calls {
			d.Calls[i].Disruptive = true
		}
	}
	return d
}

func isDisruptive(call kind.Call) bool { return call.Disruptive }

func permissionToStop(c kind.Change) string {
	return cmp.Or(c.Field.Permission, decl.StopToReconfigure)
}

// withWhatOutputsMayCause adds the stop, roll or replacement that follows if a key that waits for an output turns out
// to differ. A saved plan then has those steps, and a reviewer sees them.
func (s *observed) withWhatOutputsMayCause(plan engine.Plan) engine.Plan {
	if plan.Verdict != engine.OK && plan.Verdict != engine.Differs || plan.Replaces || len(s.deferred) == 0 {
		return plan
	}
	supposed, keys := s.supposingOtherOutputs()
	if len(keys) == 0 {
		return plan
	}
	other := supposed.planExisting()
	condition := fmt.Sprintf("if %s then differs, ", kind.SomeOf(keys))
	switch {
	case *supposed.failed != nil || other.Verdict != engine.Differs:
		return withNote(plan, kind.Note{Message: condition + "up may refuse it"})
	case other.Replaces:
		plan = withNote(plan, kind.Note{Message: condition + "up will " + s.whatReplacingDoes()})
	default:
		plan = withNote(plan, kind.Note{Message: condition + "up will stop or roll it"})
	}
	plan.Replaces, plan.Outdated, plan.Fallback.Steps = other.Replaces, s.meta.Outputs, other.Steps
	return plan
}

// supposingOtherOutputs observes the node as if the disruptive keys that wait for outputs got new values.
func (s *observed) supposingOtherOutputs() (_ *observed, keys []string) {
	n, supposed := *s.node, *s
	n.values, n.deferred = maps.Clone(n.values), maps.Clone(n.deferred)
	supposed.node, supposed.failed, supposed.supposing = &n, new(error), true
	for _, key := range decl.Names(s.deferred) {
		f := s.kind.Field(key)
		if f.Change != kind.Fixed && f.Change != kind.Stopped && f.Change != kind.Rolling {
			continue
		}
		keys, n.values[key] = append(keys, key), kind.One(kind.KnownAfterUp)
		if delete(n.deferred, key); f.Type.Form == nodes.FormMap {
			n.values[key] = kind.Value{Pairs: map[string]string{"key": kind.KnownAfterUp}}
		}
	}
	return &supposed, keys
}
