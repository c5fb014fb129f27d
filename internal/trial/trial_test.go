//go:build unix

package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/recipes"
)

// failingSalmon notes its commands, and fails every up as GCP might. make test-trial runs the real one.
const failingSalmon = `#!/bin/sh
echo "$1" >>"$0.calls"
case $1 in
check) exit 2 ;;
up) echo "ada@example.com may not use acme-prod (123456789012) from 198.51.100.7, in 10.250.0.0/24" >&2; exit 1 ;;
esac
`

func runWith(t *testing.T, answer string) (calls, report string, err error) {
	dir := t.TempDir()
	o := options{salmon: filepath.Join(dir, "salmon"), gcloud: "false", project: "acme-prod",
		report: filepath.Join(dir, "report")}
	require.NoError(t, os.WriteFile(o.salmon, []byte(failingSalmon), 0o700))
	err = run(o, strings.NewReader(answer), io.Discard)
	called, _ := os.ReadFile(o.salmon + ".calls")
	written, _ := os.ReadFile(o.report)
	return strings.Join(strings.Fields(string(called)), " "), string(written), err
}

func TestNothingRunsUnasked(t *testing.T) {
	for _, answer := range []string{"", "yes\n"} {
		calls, _, err := runWith(t, answer)
		assert.ErrorContains(t, err, "nothing was created")
		assert.Empty(t, calls)
	}
}

func TestAFailureIsCleanedUpAndToldWithoutNames(t *testing.T) {
	calls, report, err := runWith(t, "acme-prod\n")
	assert.ErrorContains(t, err, "vm: up: the exit status is 1, not 0")
	assert.Equal(t, "version check up down check up down", calls)
	assert.Contains(t, report, "EMAIL may not use PROJECT (NUMBER) from IP, in 10.250.0.0/24")
	assert.NotContains(t, report, "acme")
}

func TestTheStacksLoad(t *testing.T) {
	for _, s := range stacks {
		top := recipes.Options{Stack: "salmon-trial-abcdefgh-" + s.name, Project: "demo-project", Zone: "us-central1-a"}
		_, err := recipes.Parse(s.name, []byte(s.nodes), top)
		assert.NoError(t, err)
	}
}
