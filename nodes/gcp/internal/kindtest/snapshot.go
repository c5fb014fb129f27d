package kindtest

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"salmon/engine"
)

// byChance matches what the sandbox picks: times, ids, and IPs, which go to whoever asks first.
var byChance = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:]{8}Z|\b\d{13,}\b|/tmp/\S+/|` +
	`\b(3[45]|203|198)\.\d+\.\d+\.\d+|\b10\.132\.0\.\d\b|2001:db8:0:\w+::`)

// describe writes what goes into a pass's events. It leaves out the order of nodes and which of their steps merged.
func (o Outcome) describe(out io.Writer) {
	fmt.Fprintln(out, "== pass")
	for _, read := range slices.Compact(slices.Sorted(slices.Values(o.Reads))) {
		fmt.Fprintln(out, "read", read)
	}
	for _, id := range slices.Sorted(maps.Keys(o.Results)) {
		r := o.Results[id]
		fmt.Fprintln(out, id, r.Outcome, slices.Sorted(maps.Keys(r.Plan.Outputs)))
		if len(r.Ran) > 0 {
			describePlan(out, r.Found)
		}
		for _, step := range r.Ran {
			fmt.Fprintf(out, "  $ %s %v merge=%t disruptive=%t\n",
				strings.Join(step.Argv(), " "), step.InputKeys, step.Merge, step.Disruptive)
		}
		describePlan(out, r.Plan)
	}
}

func describePlan(out io.Writer, plan engine.Plan) {
	if plan.Verdict == engine.Unknown {
		plan.Message = "" // gcloud's own words, which change with its version
	}
	fmt.Fprintf(out, "  %s %v %v turn=%t %s\n", plan.Verdict, plan.Reasons, plan.Diffs, plan.TakesTurn, plan.Message)
}

func requireSnapshot(t *testing.T, text string) {
	text = byChance.ReplaceAllString(text, "(any)")
	path := filepath.Join("testdata", fileName(t)+".txt")
	if os.Getenv("SALMON_UPDATE") != "" {
		require.NoError(t, os.MkdirAll("testdata", 0o755))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	}
	want, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, string(want), text, "if the change is meant, run the test with SALMON_UPDATE=1")
}

func fileName(t *testing.T) string { return strings.ReplaceAll(t.Name(), "/", "-") }
