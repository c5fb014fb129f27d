package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"

	"salmon/engine"
)

const (
	savedPlanType    = "salmon-plan"
	savedPlanVersion = 1
)

// A SavedPlan holds the steps of a check, so that a later up can be held to them.
// It has no secret value, and no hash of one.
type SavedPlan struct {
	stack string
	steps map[engine.ID][]savedStep
}

type savedPlanJSON struct {
	Type    string      `json:"type"`
	Version int         `json:"version"`
	Stack   string      `json:"stack"`
	Nodes   []savedNode `json:"nodes"`
}

type savedNode struct {
	Node    engine.ID   `json:"node"`
	Verdict string      `json:"verdict"`
	Diffs   []diffJSON  `json:"diffs,omitempty"`
	Steps   []savedStep `json:"steps"`
	// Fallbacks are run in place of a step that is turned down.
	Fallbacks []savedStep `json:"fallbacks,omitempty"`
}

type savedStep struct {
	stepJSON
	// Document is what gcloud gets on standard input, if that is no secret.
	Document string `json:"document,omitempty"`
}

// savedStepOf gives a step as it reads back from a file.
func savedStepOf(step engine.Step) (saved savedStep) {
	whole := savedStep{stepJSON: stepJSONOf(engine.Batch{Step: step, Names: []string{step.Name}})}
	if step.Backend == "gcloud" && len(step.InputKeys) == 0 {
		whole.Document = string(step.Input)
	}
	text, _ := json.Marshal(whole) // it holds only text
	_ = json.Unmarshal(text, &saved)
	return saved
}

// SavePlan writes the steps of a check as JSON. A node's message is left out, since a command may have printed it.
func SavePlan(out io.Writer, options Options, results []engine.Result) error {
	plan := savedPlanJSON{Type: savedPlanType, Version: savedPlanVersion, Stack: options.Stack, Nodes: []savedNode{}}
	for _, r := range results {
		if r.Plan.Verdict == engine.OK {
			continue
		}
		node := savedNode{r.ID, r.Plan.Verdict.String(), findingJSONOf(r.Plan).Diffs, []savedStep{}, nil}
		for _, step := range r.Plan.Steps {
			node.Steps = append(node.Steps, savedStepOf(step))
		}
		for _, step := range r.Plan.Fallback.Steps {
			node.Fallbacks = append(node.Fallbacks, savedStepOf(step))
		}
		plan.Nodes = append(plan.Nodes, node)
	}
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(plan)
}

// ParsePlan reads what [SavePlan] wrote.
func ParsePlan(data []byte) (*SavedPlan, error) {
	const advice = "make one with salmon check --save"
	var plan savedPlanJSON
	err := json.Unmarshal(data, &plan)
	switch syntax, broken := errors.AsType[*json.SyntaxError](err); {
	case broken:
		line := bytes.Count(data[:syntax.Offset], []byte("\n")) + 1
		return nil, fmt.Errorf("it is cut off, or is no JSON (line %d): %s", line, advice)
	case plan.Type == savedPlanType && plan.Version != savedPlanVersion:
		return nil, fmt.Errorf("it is a plan of version %d, and this salmon reads version %d: %s",
			plan.Version, savedPlanVersion, advice)
	case err != nil || plan.Type != savedPlanType || plan.Nodes == nil:
		return nil, errors.New("it is no saved plan: " + advice)
	}
	saved := &SavedPlan{stack: plan.Stack, steps: map[engine.ID][]savedStep{}}
	for _, node := range plan.Nodes {
		saved.steps[node.Node] = slices.Concat(node.Steps, node.Fallbacks)
	}
	return saved, nil
}

// Stack is the one for which the plan was made.
func (p *SavedPlan) Stack() string { return p.stack }

// Secrets returns the keys of the values that the plan's steps are given out of sight, and that it cannot vouch for.
func (p *SavedPlan) Secrets() []string {
	keys := map[string]bool{}
	for _, steps := range p.steps {
		for _, step := range steps {
			hidden := step.InputKeys
			if len(step.Env) == 0 {
				hidden = slices.Concat(hidden, step.EnvNames)
			}
			for _, key := range hidden {
				keys[key] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(keys))
}

// Review is for [engine.Engine.Review]. It objects to the steps that the plan lacks, and shows the difference.
func (p *SavedPlan) Review(proposal engine.Proposal) string {
	saved, steps := p.steps[proposal.Node.Meta().ID], proposal.Plan.Steps
	holds := func(step engine.Step) bool {
		now := savedStepOf(step)
		return slices.ContainsFunc(saved, func(then savedStep) bool { return reflect.DeepEqual(then, now) })
	}
	var lines []string
	for i, step := range steps {
		if holds(step) {
			continue
		}
		if blank := withoutOutputs(proposal, saved); len(blank) == len(steps) && blank[i].Action == step.Action &&
			holds(blank[i]) && strings.Contains(savedStepOf(blank[i]).text(), "${{") {
			continue
		}
		lines = append(lines, "now:   "+savedStepOf(step).String())
		for _, then := range saved {
			if then.Action == step.Action {
				lines = append(lines, "saved: "+then.String())
			}
		}
	}
	if len(lines) == 0 {
		return ""
	}
	return "it needs a step that the saved plan lacks: review a new one, from salmon check --save\n" +
		strings.Join(lines, "\n")
}

// withoutOutputs plans a node as it stood in the review, where the outputs that its saved steps name were not known.
func withoutOutputs(proposal engine.Proposal, saved []savedStep) []engine.Step {
	snapshot := proposal.Snapshot
	snapshot.Inputs = maps.Clone(snapshot.Inputs)
	maps.DeleteFunc(snapshot.Inputs, func(input engine.Output, _ string) bool {
		placeholder := "${{ " + input.String() + " }}"
		return slices.ContainsFunc(saved, func(step savedStep) bool { return strings.Contains(step.text(), placeholder) })
	})
	return proposal.Node.Plan(snapshot).Steps
}

func (s savedStep) text() string { return strings.Join(s.Argv, " ") + s.Document }

func (s savedStep) String() string {
	line := command{argv: s.Argv, env: s.Env, dir: s.Dir}.String()
	if hidden := slices.Concat(s.InputKeys, s.EnvNames); len(hidden) > 0 {
		line += "  # with " + strings.Join(hidden, ", ")
	} else if s.Document != "" {
		line += "  # with a document on standard input"
	}
	return line
}
