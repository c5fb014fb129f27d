package report

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"salmon/engine"
	"salmon/internal/printable"
)

// Script prints the steps of a check of g as a POSIX shell script. A node that up would not mend, and
// what needs it, becomes a comment. If a node is unknown, or a step cannot be shown whole, it prints
// nothing and says why. The script holds no secret: it reads those from its environment, or from files.
func Script(out io.Writer, options Options, g *engine.Graph, results []engine.Result) error {
	var body script
	var obstacles []error
	stuck := map[engine.ID]bool{}
	for _, r := range results {
		id := printable.Line(string(r.ID))
		needs := g.Needs(r.ID)
		stuckNeed := slices.IndexFunc(needs, func(need engine.ID) bool { return stuck[need] })
		switch {
		case r.Plan.Verdict == engine.Unknown:
			obstacles = append(obstacles, fmt.Errorf("%s is unknown: %s", id, oneLine(r.Plan.Message)))
		case r.Good():
			stuck[r.ID] = stuckNeed >= 0
		case r.Plan.Verdict == engine.Refused && len(r.Plan.Steps) > 0:
			stuck[r.ID] = true
			fmt.Fprintf(&body, "\n# %s is refused, and only its lifecycle is recorded: %s\n",
				id, oneLine(r.Plan.Message))
			if err := body.addSteps(r); err != nil {
				obstacles = append(obstacles, fmt.Errorf("%s %w", id, err))
			}
		case stuckNeed >= 0:
			stuck[r.ID] = true
			fmt.Fprintf(&body, "\n# %s is left out: it needs %s\n", id, printable.Line(string(needs[stuckNeed])))
		case slices.Contains(r.Plan.Reasons, outputPending):
			obstacles = append(obstacles, fmt.Errorf("%s takes an output that is not known yet", id))
		case slices.ContainsFunc(r.Plan.Steps, func(step engine.Step) bool { return step.WaitsFor != "" }):
			obstacles = append(obstacles, fmt.Errorf("%s has a step that must wait, which a script cannot", id))
		case len(r.Plan.Steps) == 0:
			stuck[r.ID] = true
			fmt.Fprintf(&body, "\n# %s is %s, and left out: %s\n", id, r.Plan.Verdict, oneLine(r.Plan.Message))
		default:
			fmt.Fprintf(&body, "\n# %s: %s\n", id, r.Plan.Verdict)
			if err := body.addSteps(r); err != nil {
				obstacles = append(obstacles, fmt.Errorf("%s %w", id, err))
			}
		}
	}
	if len(obstacles) > 0 {
		return noScript(obstacles)
	}
	if body.Len() == 0 {
		body.WriteString("\n# Every node is as declared.\n")
	}
	_, err := io.WriteString(out, "#!/bin/sh\n# "+options.header()+"\n"+scriptStart+
		body.secrets.text.String()+body.String())
	return err
}

// Some gcloud commands rewrite the kubeconfig, so they get one that is thrown away.
const scriptStart = `set -eu
export CLOUDSDK_CORE_DISABLE_PROMPTS=true
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
`

// A script is the steps so far, and the secrets that they take.
type script struct {
	strings.Builder
	secrets scriptSecrets
}

func (s *script) addSteps(r engine.Result) error {
	for _, step := range r.Plan.Steps {
		c := commandOf(engine.Batch{Step: step, Names: []string{step.Name}})
		for _, entry := range step.Env[len(c.env):] {
			name, value, _ := strings.Cut(entry, "=")
			c.assignments = append(c.assignments, name+`="$(cat `+s.secrets.pathOf(r.ID, name, value)+`)"`)
		}
		if step.Backend == "gcloud" && slices.Contains(step.Command, "clusters") &&
			!slices.Contains(envNames(step), "KUBECONFIG") {
			c.assignments = append(c.assignments, `KUBECONFIG="$scratch/kubeconfig"`)
		}
		words := c.words(quoteForAnyShell)
		if c.file != "" {
			words[0] = `file="$scratch/file"`
		}
		input := "/dev/null" // a step must not read the rest of a script that is piped to the shell
		if len(step.Input) > 0 {
			commands, ok := s.secrets.inputOf(r.ID, step)
			if !ok {
				return fmt.Errorf("needs what is never printed (%s)", c.withheld)
			}
			input = `"$scratch/input"`
			s.WriteString("{ " + strings.Join(commands, "; ") + "; } >" + input + "\n")
		}
		s.WriteString(strings.Join(words, " ") + " <" + input + "\n")
	}
	return nil
}

func noScript(obstacles []error) error {
	if rest := len(obstacles) - mostListed; rest > 0 {
		obstacles = append(obstacles[:mostListed], fmt.Errorf("and %d more", rest))
	}
	return fmt.Errorf("this plan cannot be a script:\n%w\n"+
		"run salmon up instead, or leave those nodes out with --exclude", errors.Join(obstacles...))
}
