//go:build unix

package command_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
	"salmon/nodes"
	"salmon/nodes/command"
)

var runner = engine.Engine{Backends: command.Backends()}

// A source is a node whose plan is given.
type source engine.Plan

func (source) Meta() engine.Meta                    { return engine.Meta{ID: "source/s", Outputs: []string{"v"}} }
func (source) Reads(engine.Snapshot) []engine.Query { return nil }
func (s source) Plan(engine.Snapshot) engine.Plan   { return engine.Plan(s) }

func shell(script string) nodes.Value { return nodes.List("sh", "-c", script) }

// graphOf returns a graph that ends with a command node, and the folder in which that runs.
func graphOf(t *testing.T, changes nodes.Keys, before ...engine.Node) (*engine.Graph, string) {
	t.Helper()
	dir := t.TempDir()
	made, err := command.New(nodes.Stack{Dir: dir}, spec(changes))
	require.NoError(t, err)
	graph, err := engine.NewGraph(append(before, made...)...)
	require.NoError(t, err)
	return graph, dir
}

func TestUpAndDown(t *testing.T) {
	graph, dir := graphOf(t, nodes.Keys{"down": nodes.Text("rm made")})
	made := filepath.Join(dir, "made")

	assert.Equal(t, engine.Missing, runner.Check(t.Context(), graph)[0].Plan.Verdict)
	assert.NoFileExists(t, made)
	assert.Equal(t, engine.Changed, runner.Up(t.Context(), graph)[0].Outcome)
	assert.FileExists(t, made)
	assert.Equal(t, engine.Unchanged, runner.Up(t.Context(), graph)[0].Outcome)
	assert.Equal(t, engine.Changed, runner.Down(t.Context(), graph)[0].Outcome)
	assert.NoFileExists(t, made)
	assert.Equal(t, engine.Unchanged, runner.Down(t.Context(), graph)[0].Outcome)
}

func TestWithoutDownItHoldsNothingUp(t *testing.T) {
	graph, dir := graphOf(t, nodes.Keys{"check": nodes.Text("touch ran"), "needs": nodes.Text("source/s")},
		source{Verdict: engine.OK})
	for _, result := range runner.Down(t.Context(), graph) {
		assert.Equal(t, engine.Unchanged, result.Outcome)
	}
	assert.NoFileExists(t, filepath.Join(dir, "ran"))
}

func TestACheckThatGivesNoAnswerIsUnknown(t *testing.T) {
	for want, changes := range map[string]nodes.Keys{
		"sh exited with status 3, and a check must exit 0 for ok or 1 for missing: no route": {
			"check": shell("echo no route >&2; exit 3")},
		"is not on the PATH": {"check": nodes.Text("salmon-no-such-program")},
		"does not exist":     {"check": nodes.Text("./absent")},
		"chmod +x":           {"check": nodes.Text("./plain")},
		"100ms":              {"check": nodes.Text("sleep 600"), "timeout": nodes.Text("100ms")},
	} {
		graph, dir := graphOf(t, changes)
		require.NoError(t, os.WriteFile(filepath.Join(dir, "plain"), nil, 0o600))
		result := runner.Up(t.Context(), graph)[0]
		assert.Equal(t, engine.Unknown, result.Plan.Verdict, want)
		assert.Contains(t, result.Plan.Message, want)
		assert.NoFileExists(t, filepath.Join(dir, "made"))
	}
}

func TestAFailureShowsTheEndOfStderrAndNoSecret(t *testing.T) {
	graph, _ := graphOf(t, nodes.Keys{
		"up": shell(`seq 1000 >&2; echo "bad token $TOKEN" >&2; exit 7`),
		"env": nodes.Map(nodes.Keys{
			"PART": nodes.Text("hunt"), "TOKEN": nodes.Text("hunter2"), "DEBUG": nodes.Text("1"),
		}),
	})
	result := runner.Up(t.Context(), graph)[0]
	assert.Equal(t, engine.Failed, result.Outcome)
	assert.Equal(t,
		"up failed: sh exited with status 7: …992\n993\n994\n995\n996\n997\n998\n999\n1000\nbad token $TOKEN",
		result.Plan.Message)
}

func TestAnOutputStaysOneArgument(t *testing.T) {
	const value = `a b 'c' "d" $(echo e) #f`
	output := nodes.OutputOf("source/s", "v")
	up := nodes.Text(`sh -c 'printf "[%s]" "$@" "$V" > made' sh `)
	up.Parts = append(up.Parts, output.Parts...)
	graph, dir := graphOf(t, nodes.Keys{"up": up, "env": nodes.Map(nodes.Keys{"V": output})},
		source{Verdict: engine.OK, Outputs: map[string]string{"v": value}})

	require.Equal(t, engine.Changed, runner.Up(t.Context(), graph)[1].Outcome)
	written, err := os.ReadFile(filepath.Join(dir, "made"))
	require.NoError(t, err)
	assert.Equal(t, "["+value+"]["+value+"]", string(written))
}

func TestNothingRunsOnAGuess(t *testing.T) {
	trace := nodes.Text("touch ran")
	takesOutput := nodes.Keys{"check": trace, "up": trace, "down": trace,
		"env": nodes.Map(nodes.Keys{"V": nodes.OutputOf("source/s", "v")})}
	for _, changes := range []nodes.Keys{takesOutput, {"check": trace, "up": trace, "needs": nodes.Text("source/s")}} {
		graph, dir := graphOf(t, changes, source{Verdict: engine.Missing})
		plan := runner.Check(t.Context(), graph)[1].Plan
		assert.Equal(t, engine.Missing, plan.Verdict)
		assert.Contains(t, plan.Message, "known after up")
		assert.Equal(t, engine.Blocked, runner.Up(t.Context(), graph)[1].Outcome)
		assert.NoFileExists(t, filepath.Join(dir, "ran"))
	}

	graph, dir := graphOf(t, takesOutput, source{Verdict: engine.OK})
	for _, result := range runner.Down(t.Context(), graph) {
		assert.Equal(t, engine.Unchanged, result.Outcome)
	}
	assert.NoFileExists(t, filepath.Join(dir, "ran"))
}

func TestMissingWhen(t *testing.T) {
	for script, want := range map[string]engine.Verdict{
		"echo 404 no such thing; exit 22": engine.Missing,
		"printf 'a\\n404' >&2; exit 1":    engine.Missing,
		"echo 403 >&2; exit 1":            engine.Unknown,
		"echo 404; kill $$":               engine.Unknown,
		"echo 404":                        engine.OK,
	} {
		graph, _ := graphOf(t, nodes.Keys{"check": shell(script), "missing-when": nodes.Text("^404")})
		assert.Equal(t, want, runner.Check(t.Context(), graph)[0].Plan.Verdict, script)
	}
	for _, pattern := range []string{"(", "", ".*", "gone|"} {
		_, err := command.New(nodes.Stack{}, spec(nodes.Keys{"missing-when": nodes.Text(pattern)}))
		assert.ErrorContains(t, err, "missing-when: ", pattern)
	}
}
