package driver

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes"
	"salmon/nodes/gcp/internal/kind"
)

// fillInputs parses the keys that take outputs, as far as those are known.
func (s *situation) fillInputs() kind.Objection {
	const badInput = "bad-input"
	if len(s.deferred) == 0 {
		return kind.Objection{}
	}
	filled := *s.node
	filled.values, filled.deferred = maps.Clone(s.values), nodes.Keys{}
	for _, key := range decl.Names(s.deferred) {
		v, complete := decl.Fill(s.deferred[key], s.snapshot.Inputs)
		if !complete {
			filled.deferred[key] = v
			continue
		}
		parsed, err := s.kind.Field(key).Type.ParseValue(s.node, v)
		if err != nil {
			return kind.Objection{
				Reason: badInput, Message: fmt.Sprintf("%s, with its outputs filled in: %v", key, err),
			}
		}
		filled.values[key] = parsed
	}
	if flaws := filled.flaws(); len(flaws) > 0 {
		return kind.Objection{Reason: badInput, Message: "with its outputs filled in: " + flaws[0].Message}
	}
	s.node = &filled
	return kind.Objection{}
}

// refuseLapsingInputs reports a key that would go on holding a value after its source has given that up.
func (d *draft) refuseLapsingInputs() {
	for _, key := range decl.Names(d.deferred) {
		for _, input := range decl.Inputs(d.deferred[key]) {
			if why := d.stack.byID[input.Node].whyLapses(input.Name); why != "" {
				d.report.Addf(d.deferred[key].KeyPos, "%s: it takes %s, but %s", key, input, why)
			}
		}
	}
}

func (n *node) whyLapses(output string) string {
	if n == nil {
		return "" // It is no resource.
	}
	for _, o := range n.kind.Outputs {
		if o.Name == output && o.Lapses != nil {
			return o.Lapses(n)
		}
	}
	return ""
}

func (s *situation) outputs() map[string]string {
	if len(s.kind.Outputs) == 0 || !s.Exists() {
		return nil
	}
	outputs := map[string]string{}
	for _, o := range s.kind.Outputs {
		var found []string
		switch {
		case o.Known != nil:
			found = []string{o.Known(s.node)}
		case o.Read != nil:
			found = []string{o.Read(s)}
		default:
			for _, item := range s.Get(o.Path).Array() {
				found = append(found, item.String())
			}
		}
		if text := strings.Join(found, ","); text != "" {
			outputs[o.Name] = text
		}
	}
	return outputs
}

// withStatus describes the resource. Its location and the usual outputs need no word from its kind.
func (s *situation) withStatus(plan engine.Plan) engine.Plan {
	if plan.Unavailable = true; s.Exists() {
		status := s.kind.Behavior.Status(s)
		plan.Status, plan.Off, plan.Unavailable = status.Status, status.Off, status.Unavailable
	}
	plan.Status.Location = cmp.Or(plan.Status.Location, s.place.LocationOrGlobal())
	if plan.Verdict == engine.Unknown {
		return plan
	}
	plan.Outputs = s.outputs()
	for _, name := range []string{"url", "endpoint", "ip", "internal-ip", "private-ip"} {
		if address := plan.Outputs[name]; address != "" {
			plan.Status.Addresses = append(plan.Status.Addresses, address)
		}
	}
	return plan
}

// outdatedBy returns the outputs that may be others once the changes are made.
func (s *situation) outdatedBy(all kind.Changes) (names []string) {
	for _, o := range s.kind.Outputs {
		affects := func(c kind.Change) bool {
			if o.Follows != nil {
				return slices.Contains(o.Follows, c.Field.Key)
			}
			return o.Read != nil || c.Field.Path != "" && strings.HasPrefix(o.Path, c.Field.Path)
		}
		if o.Known == nil && slices.ContainsFunc(all, affects) {
			names = append(names, o.Name)
		}
	}
	return names
}
