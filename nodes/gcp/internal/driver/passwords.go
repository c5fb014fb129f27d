package driver

import (
	"fmt"
	"slices"
	"strings"

	"salmon/engine"
	"salmon/nodes"
	"salmon/nodes/gcp/internal/kind"
	"salmon/redact"
)

// A password is a key that cannot be read, and a key of another node that keeps a copy of it.
type password struct {
	holder      *node
	field, copy *kind.Field
}

// linkPasswords finds the nodes that keep a copy of a password, and has them come after its holder.
func (st *stack) linkPasswords() {
	var all []password
	for _, n := range st.nodes {
		for i := range n.kind.Fields {
			if f := &n.kind.Fields[i]; f.SetAgain != nil && n.Text(f.Key) != "" && n.meta.Lifecycle != engine.Observe {
				all = append(all, password{holder: n, field: f})
			}
		}
	}
	st.passwords = map[engine.ID][]password{}
	for _, n := range st.nodes {
		for i := range n.kind.Fields {
			f := &n.kind.Fields[i]
			if !f.KeepsCopy || !n.Has(f.Key) {
				continue
			}
			for _, p := range all {
				if p.copy = f; p.isKeptBy(n) {
					st.passwords[n.meta.ID] = append(st.passwords[n.meta.ID], p)
					n.meta.After = append(slices.Clip(n.meta.After), p.holder.meta.ID)
				}
			}
		}
	}
}

// isKeptBy also finds a password within other text, as in a connection string or a file with a line end.
func (p password) isKeptBy(n *node) bool {
	text, kept := p.holder.Text(p.field.Key), n.Text(p.copy.Key)+n.deferred[p.copy.Key].String()
	if strings.TrimSpace(kept) == text || strings.Contains(kept, ":"+text+"@") ||
		len(text) >= redact.Distinctive && strings.Contains(kept, text) {
		return true
	}
	return n.secrecy != nil && p.holder.secrecy != nil && strings.Contains(kept, text) &&
		slices.ContainsFunc(p.holder.secrecy.sources[p.field.Key], func(source *nodes.Source) bool {
			return slices.Contains(n.secrecy.sources[p.copy.Key], source)
		})
}

// withPasswordsFirst sets the passwords of which a plan writes a copy, as the first steps of that same plan.
// Only the copy shows that a password is new, so a run that ends between the two leaves the next to do both.
func (s *situation) withPasswordsFirst(plan engine.Plan) engine.Plan {
	for _, p := range s.stack.passwords[s.meta.ID] {
		at := slices.IndexFunc(plan.Steps, func(step engine.Step) bool {
			return slices.Contains(step.InputKeys, p.copy.Key)
		})
		if at < 0 || !s.mayChange() {
			continue
		}
		holder := s.of(p.holder)
		if holder.fillInputs(); !holder.Exists() {
			continue // It is created with this password.
		}
		if why := holder.whyNoReset(); why != "" {
			refused := refusal(kind.Objection{Reason: "password-not-set", Message: fmt.Sprintf(
				"its %s holds the %s of %s, which must be set first and cannot be: %s",
				p.copy.Key, p.field.Key, p.holder.meta.ID, why)})
			refused.Diffs = plan.Diffs
			return refused
		}
		// The holder may not have existed at the review. Its create and the new copy then stand for this.
		reset := s.stack.stepOf(p.field.SetAgain(holder))
		reset.Formerly, reset.For = new(plan.Steps[at]), p.holder.meta.ID
		plan.Steps, plan.Lock = slices.Concat([]engine.Step{reset}, plan.Steps), holder.links().Lock
		plan = withNote(plan, kind.Objection{
			Message: fmt.Sprintf("the %s of %s is set first", p.field.Key, p.holder.meta.ID),
		})
	}
	return plan
}

func (s *situation) whyNoReset() string {
	if !s.Claim().Ours {
		return s.whoseItIs()
	}
	// A holder that its own node is about to start is no obstacle.
	if state := s.state(); state.Verdict == engine.Refused && !s.mayBeCured(state) {
		return state.Message
	}
	return ""
}
