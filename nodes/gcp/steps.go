package gcp

import (
	"maps"
	"slices"
	"strings"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes"
	"salmon/nodes/gcp/gcloud"
)

// newStep is a gcloud command line. The last word of command is its action.
func newStep(command, name string, flags ...string) engine.Step {
	words := strings.Fields(command)
	return engine.Step{
		Backend: gcloudBackend, Action: words[len(words)-1], Command: append([]string{"gcloud"}, words...),
		Name: name, Flags: append(slices.Clone(flags), "--quiet"),
	}
}

// step applies a verb of the node's kind to the node.
func (n *node) step(verb string, flags ...string) engine.Step {
	step := newStep(n.kind.command+" "+verb, n.name, slices.Concat(flags, n.whereFlags())...)
	step.Merge = slices.Contains(n.kind.merges, verb)
	return step
}

func (n *node) whereFlags() []string {
	if n.kind.where != nil {
		return n.kind.where(n)
	}
	return n.flags()
}

// flags say where a Compute resource is.
func (p place) flags() []string {
	flags := []string{"--project=" + p.project}
	if p.zone != "" {
		return append(flags, "--zone="+p.zone)
	}
	return append(flags, optionalFlag("--region", p.region)...)
}

func optionalFlag(flag, text string) []string {
	if text == "" {
		return nil
	}
	return []string{flag + "=" + text}
}

func switchFlag(flag string, on bool) string {
	if on {
		return flag
	}
	return "--no-" + strings.TrimPrefix(flag, "--")
}

func disruptive(step engine.Step) engine.Step {
	step.Disruptive = true
	return step
}

// withSecrets gives a step a flag whose pairs must not show in argv.
func withSecrets(step engine.Step, flag string, pairs map[string]string) engine.Step {
	if len(pairs) > 0 {
		step.Flags = append([]string{"--flags-file=-"}, step.Flags...)
		step.Input, step.InputKeys = gcloud.FlagsFile(flag, pairs), slices.Sorted(maps.Keys(pairs))
	}
	return step
}

// flags spells a value as gcloud takes it. An empty one clears, where gcloud allows that.
func (f *field) flags(n *node, v value) []string {
	flag, items := f.flagName(), f.value.shown(n, v)
	switch f.value.form {
	case nodes.FormBoolean:
		return []string{switchFlag(flag, v.text() == "true")}
	case nodes.FormMap:
		return []string{flag + "=" + joinPairs(v.pairs)}
	case nodes.FormSubKeys:
		var flags []string
		for _, item := range items {
			flags = append(flags, flag+"="+item)
		}
		return flags
	default:
		return []string{flag + "=" + strings.Join(items, ",")}
	}
}

// noFlags is the createFlags of a key that the kind's own steps take care of.
func noFlags(*situation, value) []string { return nil }

func (s *situation) createSteps() []engine.Step {
	if s.kind.create != nil {
		return s.kind.create(s)
	}
	return []engine.Step{s.createStep()}
}

// createStep is the create call: every declared key, the mark, more flags, and extra-args.
func (s *situation) createStep(more ...string) engine.Step {
	var flags []string
	var secret *field
	for i := range s.kind.fields {
		if f := &s.kind.fields[i]; f.value.secret {
			secret = f
		} else {
			flags = append(flags, s.createFlags(f)...)
		}
	}
	step := s.step("create", slices.Concat(flags, more, s.extraArgs)...)
	if secret == nil {
		return step
	}
	pairs := map[string]string{}
	maps.Copy(pairs, s.values[secret.key].pairs)
	for name, entry := range s.pending[secret.key].Keys {
		if entry.Shape == nodes.Scalar {
			pairs[name] = entry.String()
		}
	}
	return withSecrets(step, secret.flagName(), pairs)
}

func (s *situation) createFlags(f *field) []string {
	v, declared := s.values[f.key]
	if pending, ok := s.pending[f.key]; ok {
		// The engine runs no step of a node that lacks an input: this is for show.
		return []string{f.flagName() + "=" + showPending(pending)}
	}
	switch {
	case f.key == s.kind.mark.key:
		v = s.withMark(change{field: f, declared: v}, true)
	case f.change == option || f.key == s.kind.parent:
		return nil
	case !declared && f.initial == "":
		return nil
	case !declared:
		v = one(f.initial)
	}
	if f.createFlags != nil {
		return f.createFlags(s, v)
	}
	if len(v.items)+len(v.pairs) == 0 || f.value.form == nodes.FormBoolean && v.text() == "false" && f.absent == "false" {
		return nil
	}
	return f.flags(s.node, v)
}

func showPending(v nodes.Value) string {
	var parts []string
	for _, item := range v.Items {
		parts = append(parts, showPending(item))
	}
	for _, key := range decl.Names(v.Keys) {
		parts = append(parts, key+"="+showPending(v.Keys[key]))
	}
	return v.String() + strings.Join(parts, ",")
}

func (s *situation) deleteSteps() []engine.Step {
	if s.kind.delete != nil {
		return s.kind.delete(s)
	}
	return []engine.Step{disruptive(s.step("delete"))}
}

// updateSteps mends changes in the order of the table, with one update for the fields of each call.
func (s *situation) updateSteps(cs changes) (steps []engine.Step) {
	done := map[string]bool{}
	for _, c := range cs {
		if c.field.mend != nil {
			for _, step := range c.field.mend(s, c) {
				step.Disruptive = step.Disruptive || c.field.change == rolling
				steps = append(steps, step)
			}
		} else if !done[c.field.call] {
			done[c.field.call] = true
			steps = append(steps, s.updateStep(slices.DeleteFunc(slices.Clone(cs), func(other change) bool {
				return other.field.mend != nil || other.field.call != c.field.call
			})))
		}
	}
	return steps
}

// updateStep is one update call. Fields may give the same flag, which is then passed once.
func (s *situation) updateStep(cs changes) engine.Step {
	var flags []string
	for _, c := range cs {
		own := c.field.flags(s.node, c.declared)
		if c.field.updateFlags != nil {
			own = c.field.updateFlags(s, c)
		}
		flags = append(flags, value{items: own}.minus(value{items: flags})...)
	}
	step := s.step("update", flags...)
	step.Disruptive = len(cs.ofClass(rolling)) > 0
	return step
}
