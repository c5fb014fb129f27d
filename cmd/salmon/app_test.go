package main

import (
	"io"
	"strings"
	"testing"

	"github.com/google/shlex"
	"github.com/stretchr/testify/require"

	"salmon/engine"
)

func newTestApp(stdout, stderr io.Writer) *app {
	return &app{stdout: &output{to: stdout}, stderr: &output{to: stderr}}
}

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	for _, cmd := range newTestApp(io.Discard, io.Discard).rootCommand().Commands() {
		require.Contains(t, cmd.Example, "salmon "+cmd.Name())
		for line := range strings.Lines(cmd.Example) {
			words, err := shlex.Split(strings.FieldsFunc(line, func(r rune) bool { return r == '>' || r == '|' })[0])
			require.NoError(t, err, line)
			if len(words) > 1 && words[0] == "salmon" && words[1] == cmd.Name() {
				cmd, _, _ := newTestApp(io.Discard, io.Discard).rootCommand().Find(words[1:2])
				require.NoError(t, cmd.ParseFlags(words[2:]), line)
				require.NoError(t, cmd.ValidateArgs(cmd.Flags().Args()), line)
			}
		}
	}
}

func TestOnlyDriftExitsTwo(t *testing.T) {
	of := func(verdicts ...engine.Verdict) (results []engine.Result) {
		for _, verdict := range verdicts {
			results = append(results, engine.Result{Plan: engine.Plan{Verdict: verdict}})
		}
		return results
	}
	require.Equal(t, exitOK, statusOf(of(engine.OK), true))
	for _, verdict := range []engine.Verdict{engine.Missing, engine.Differs, engine.Settling, engine.Refused} {
		require.Equal(t, exitDrift, statusOf(of(verdict, engine.OK), true), verdict)
		require.Equal(t, exitFailure, statusOf(of(verdict, engine.OK), false), verdict)
		require.Equal(t, exitFailure, statusOf(of(engine.Unknown, verdict), true), verdict)
	}
}

type panickyReader struct{}

func (panickyReader) Read([]byte) (int, error) { panic("boom") }

func TestPanicExitsOne(t *testing.T) {
	var stderr strings.Builder
	require.Equal(t, 1, run([]string{"validate", "-f", "-"}, panickyReader{}, io.Discard, &stderr))
	require.Contains(t, stderr.String(), "salmon: a bug in salmon: boom")
}

func TestPanicInAReportEndsNoWork(t *testing.T) {
	var stderr strings.Builder
	a := newTestApp(io.Discard, &stderr)
	seen := 0
	a.contained(func(engine.Event) { panic("boom") }, func(engine.Event) { seen++ })(engine.Result{})
	require.Equal(t, 1, seen)
	require.Equal(t, 1, a.conclude(a.rootCommand(), exitDrift))
	require.Contains(t, stderr.String(), "boom")
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestLostOutputIsAFailure(t *testing.T) {
	var stderr strings.Builder
	require.Equal(t, 1, run([]string{"schema"}, nil, fullDisk{}, &stderr))
	require.Contains(t, stderr.String(), "the output is incomplete")
}
