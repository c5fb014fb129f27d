package report_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"salmon/engine"
	"salmon/report"
)

func TestScriptLeavesOutWhatUpWouldNotFix(t *testing.T) {
	cluster := missing("prod")
	cluster.ID, cluster.Plan.Steps[0].Command = "cluster/prod", []string{"gcloud", "container", "clusters", "create"}
	g := graphOf(t, []engine.ID{"network/shop"}, []engine.ID{"subnet/shop", "network/shop"},
		[]engine.ID{"instance/web", "subnet/shop"}, []engine.ID{"instance/db"}, []engine.ID{"cluster/prod"})
	var out strings.Builder
	require.NoError(t, report.Script(&out, check, g, []engine.Result{
		judged("network/shop", engine.Refused, "it is not ours\necho oops"), ok("subnet/shop"), missing("web"),
		missing("db", "--description=it's $HOME"), cluster,
	}))
	require.Equal(t, `#!/bin/sh
# salmon check: stack shop
set -eu
export CLOUDSDK_CORE_DISABLE_PROMPTS=true
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# network/shop is refused, and left out: it is not ours echo oops

# instance/web is left out: it needs subnet/shop

# instance/db: missing
gcloud compute instances create db --description='it'\''s $HOME' </dev/null

# cluster/prod: missing
KUBECONFIG="$scratch/kubeconfig" gcloud container clusters create prod </dev/null
`, out.String())
}

func TestScriptRefusesAPlanThatItCannotHold(t *testing.T) {
	waiting := missing("a")
	waiting.Plan.Steps[0].WaitsFor = "b to be healthy"
	secret, pending := missing("a"), missing("a")
	secret.Plan.Steps[0].Input, secret.Plan.Steps[0].InputKeys = []byte("{}"), []string{"startup-script"}
	pending.Plan.Reasons = []engine.Reason{"output-pending"}
	for why, r := range map[string]engine.Result{
		"instance/a needs a value that is never printed (values for startup-script on standard input)": secret,
		"instance/a takes an output that is not known yet":                                             pending,
		"instance/a has a step that must wait":                                                         waiting,
		"instance/a is unknown: denied": judged("instance/a",
			engine.Unknown, "denied"),
	} {
		var out strings.Builder
		g := graphOf(t, []engine.ID{"instance/fine"}, []engine.ID{"instance/a"})
		require.ErrorContains(t, report.Script(&out, check, g, []engine.Result{missing("fine"), r}), why)
		require.Empty(t, out.String())
	}
}

// A script must mean the same to any shell, and a line of the report to bash.
func FuzzWordsSurviveTheShell(f *testing.F) {
	for _, word := range []string{
		"", "plain", "two words", "it's", `"$HOME"`, "$(echo x)", "`echo x`", "a\nb\n", "tab\t", `back\slash`, "*", "~",
		"{a,b}", "#", "!",
		"a=b c", "=x", "--flag=~", "é🐟", "'\x1b\\'", hostile,
	} {
		f.Add(word)
	}
	f.Fuzz(func(t *testing.T, word string) {
		if strings.Contains(word, "\x00") || len(word) > 1000 {
			t.Skip("no argument can be that")
		}
		r := missing("")
		r.Plan.Steps = []engine.Step{{Command: []string{"printf", "[%s]", word}, Dir: "/"}}
		var script strings.Builder
		require.NoError(t, report.Script(&script, check, graphOf(t, []engine.ID{r.ID}), []engine.Result{r}))
		line := strings.Split(textOf(t, check, nil, r), "\n")[3]

		for shell, text := range map[string]string{"sh": script.String(), "bash": line} {
			printed, err := exec.Command(shell, "-c", text).Output()
			require.NoError(t, err, text)
			require.Equal(t, "["+word+"]", string(printed), text)
		}
	})
}

func TestScriptReadsSecretsWhenItRuns(t *testing.T) {
	const secret = "é🐟€ \"\\ $HOME\n\tx\n"
	r := missing("a")
	r.Plan.Steps = []engine.Step{
		{Command: []string{"cat"}, Input: []byte("s3cret"), InputKeys: []string{"a-b", "a_b"},
			InputParts: []engine.InputPart{
				{Lead: "k: ", Key: "a-b", Value: "s3cret"}, {Key: "a_b", Value: "s3cret"}, {Lead: "end\n"},
			}},
		{Command: []string{"printenv", "TOKEN"}, Env: []string{"TOKEN=s3cret"}, Dir: "/"},
	}
	var script strings.Builder
	require.NoError(t, report.Script(&script, check, graphOf(t, []engine.ID{r.ID}), []engine.Result{r}))
	require.NotContains(t, script.String(), "s3cret")
	file := filepath.Join(t.TempDir(), "value")
	require.NoError(t, os.WriteFile(file, []byte("raw\n"), 0o600))
	run := func(env ...string) (string, error) {
		sh := exec.Command("sh", "-c", script.String())
		sh.Env = append([]string{"PATH=" + os.Getenv("PATH"), "SECRET_A_B=" + secret, "SECRET_A_B_2_FILE=" + file},
			env...)
		printed, err := sh.Output()
		return string(printed), err
	}

	printed, err := run()
	require.Error(t, err)
	require.Empty(t, printed, "no step runs while a value is lacking")
	printed, err = run("SECRET_TOKEN=t k")
	require.NoError(t, err)
	quoted, rest, _ := strings.Cut(strings.TrimPrefix(printed, "k: "), "\n")
	unquoted, err := strconv.Unquote(quoted)
	require.NoError(t, err)
	require.Equal(t, []string{secret, "raw\nend\nt k\n"}, []string{unquoted, rest})
}
