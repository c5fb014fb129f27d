package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"salmon/engine"
)

const (
	savedPlanType    = "salmon-plan"
	savedPlanVersion = 1
)

// A SavedPlan holds the steps of a check, so that a later up can be held to them.
// It has no secret value, and no hash of one.
type SavedPlan struct {
	stack             string
	prune, everywhere bool
	nodes             map[engine.ID]savedNode
}

type savedPlanJSON struct {
	Type       string      `json:"type"`
	Version    int         `json:"version"`
	Stack      string      `json:"stack"`
	Prune      bool        `json:"prune,omitempty"`
	Everywhere bool        `json:"everywhere,omitempty"`
	Nodes      []savedNode `json:"nodes"`
}

type savedNode struct {
	Node    engine.ID   `json:"node"`
	Verdict string      `json:"verdict"`
	Diffs   []diffJSON  `json:"diffs,omitempty"`
	Steps   []savedStep `json:"steps"`
	// Fallbacks are run in place of a step that is turned down.
	Fallbacks []savedStep `json:"fallbacks,omitempty"`
	// Awaits are the outputs that were not known, and Pending the keys that take them.
	Awaits  []string          `json:"awaits,omitempty"`
	Pending map[string]string `json:"pending,omitempty"`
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
	plan := savedPlanJSON{Type: savedPlanType, Version: savedPlanVersion, Stack: options.Stack, Prune: options.Prune,
		Everywhere: options.Everywhere, Nodes: []savedNode{}}
	for _, r := range results {
		if r.Plan.Verdict == engine.OK {
			continue
		}
		node := savedNode{
			Node: r.ID, Verdict: r.Plan.Verdict.String(), Diffs: findingJSONOf(r.Plan).Diffs,
			Steps: []savedStep{}, Pending: r.Plan.Pending,
		}
		for _, input := range r.Plan.Awaits {
			node.Awaits = append(node.Awaits, input.String())
		}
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
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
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
	saved := &SavedPlan{stack: plan.Stack, prune: plan.Prune, everywhere: plan.Everywhere,
		nodes: map[engine.ID]savedNode{}}
	for _, node := range plan.Nodes {
		node.Steps = slices.Concat(node.Steps, node.Fallbacks)
		saved.nodes[node.Node] = node
	}
	return saved, nil
}

// Stack is the one for which the plan was made.
func (p *SavedPlan) Stack() string { return p.stack }

// Prunes returns the [Options.Prune] and Everywhere with which it was saved.
func (p *SavedPlan) Prunes() (prunes, everywhere bool) { return p.prune, p.everywhere }

// Secrets returns the keys of the values that the plan's steps are given out of sight, and that it cannot vouch for.
func (p *SavedPlan) Secrets() []string {
	keys := map[string]bool{}
	for _, node := range p.nodes {
		for _, step := range node.Steps {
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
