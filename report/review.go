package report

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"salmon/engine"
)

// knownAfterUp stands in a step for what only an earlier node's steps will decide, such as a new address's IP.
const knownAfterUp = "(known after up)"

// madeMark only repeats the other flags of a create as hashes, and a plan need not have it.
var madeMark = regexp.MustCompile(`salmon-(made|args)=\w+,|,salmon-(made|args)=\w+|\[salmon-(made|args)=\w+\] `)

// Review is for [engine.Engine.Review]. It objects to the steps that the plan lacks, and shows the difference.
func (p *SavedPlan) Review(proposal engine.Proposal) string {
	saved := p.nodes[proposal.Node.Meta().ID]
	lacking, now := saved.lacks(proposal.Plan.Steps), proposal.Plan.Pending
	if len(saved.Awaits) > 0 && len(lacking) > 0 {
		// Planned as it stood in the review, without those outputs, it must be as it was then.
		blank := saved.planWithoutOutputs(proposal)
		if now = blank.Pending; blank.Verdict != engine.Unknown && blank.Verdict != engine.Refused {
			lacking = append(saved.lacks(blank.Steps), saved.disruptionsBeyond(proposal.Plan.Steps)...)
		}
	}
	var lines []string
	for _, step := range lacking {
		lines = append(lines, "now:   "+savedStepOf(step).String())
		for _, then := range saved.Steps {
			if then.Action == step.Action {
				lines = append(lines, "saved: "+then.String())
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(now)) {
		if then, reviewed := saved.Pending[key]; len(lacking) == 0 && (!reviewed || then != now[key]) {
			lines = append(lines, "now:   "+key+": "+now[key], "saved: "+key+": "+then)
		}
	}
	if len(lines) == 0 {
		return ""
	}
	return "it needs a step that the saved plan lacks: review a new one, from salmon check --save\n" +
		strings.Join(lines, "\n")
}

func (n savedNode) lacks(steps []engine.Step) []engine.Step {
	return slices.DeleteFunc(slices.Clone(steps), func(step engine.Step) bool {
		return step.Bookkeeping || slices.ContainsFunc(n.Steps, savedStepOf(step).wasSavedAs) ||
			step.Formerly != nil && slices.ContainsFunc(n.Steps, savedStepOf(*step.Formerly).wasSavedAs)
	})
}

func (s savedStep) wasSavedAs(then savedStep) bool {
	sameWord := func(now, then string) bool {
		now, then = madeMark.ReplaceAllString(now, ""), madeMark.ReplaceAllString(then, "")
		flag, open := strings.CutSuffix(then, "="+knownAfterUp)
		// A pool's version is spelled out once its cluster is there to say which it has.
		narrowed := strings.HasPrefix(now, then+".") || strings.HasPrefix(now, then+"-gke.")
		return now == then || open && strings.HasPrefix(now, flag+"=") ||
			narrowed && (strings.HasPrefix(then, "--node-version=") || strings.HasPrefix(then, "--cluster-version="))
	}
	sameArgv := slices.EqualFunc(s.Argv, then.Argv, sameWord)
	s.Argv = then.Argv
	return sameArgv && reflect.DeepEqual(s, then)
}

func (n savedNode) planWithoutOutputs(proposal engine.Proposal) engine.Plan {
	snapshot := proposal.Snapshot
	snapshot.Inputs = maps.Clone(snapshot.Inputs)
	maps.DeleteFunc(snapshot.Inputs, func(input engine.Output, _ string) bool {
		return slices.Contains(n.Awaits, input.String())
	})
	return proposal.Node.Plan(snapshot)
}

// disruptionsBeyond returns the stops, rolls and deletes that only an output calls for, and that nobody has seen.
func (n savedNode) disruptionsBeyond(steps []engine.Step) []engine.Step {
	return slices.DeleteFunc(slices.Clone(steps), func(step engine.Step) bool {
		return !step.Disruptive || slices.ContainsFunc(n.Steps, func(seen savedStep) bool {
			return seen.Disruptive && seen.Action == step.Action
		})
	})
}

func (s savedStep) String() string {
	line := command{argv: s.Argv, env: s.Env, dir: s.Dir}.String()
	if hidden := slices.Concat(s.InputKeys, s.EnvNames); len(hidden) > 0 {
		line += "  # with " + strings.Join(hidden, ", ")
	} else if s.Document != "" || s.File != "" {
		line += "  # with a document"
	}
	return line
}
