package report_test

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/require"

	"salmon/engine"
	"salmon/report"
)

func TestCheckLeadsWithWhatIsWrong(t *testing.T) {
	refused := resized("db")
	refused.Plan.Verdict, refused.Plan.Steps = engine.Refused, nil
	refused.Plan.Message += "; that needs a stop"
	options := check
	options.Sandbox = true

	require.Equal(t, `salmon check: stack shop (sandbox)

unknown   address/web, disk/data
          gcloud is logged out:
          run gcloud auth login

refused   instance/db
          machine-type: e2-small -> e2-medium
          that needs a stop

differs   instance/app-{1..2}
          machine-type: e2-small -> e2-medium
          gcloud compute instances stop app-1
          gcloud compute instances set-machine-type app-1 --machine-type=e2-medium
          gcloud compute instances start app-1
          # likewise for 1 more; --verbose shows each

missing   instance/web-{1..2}
          gcloud compute instances create web-1 web-2 --description='the shop'

ok        instance/job
          it has run out its time

10 nodes: 2 unknown, 1 refused, 2 differs, 2 missing, 3 ok (2.0s)
`, textOf(t, options, nil,
		ok("network/shop"), ok("subnet/shop"), judged("instance/job", engine.OK, "it has run out its time"),
		missing("web-1", "--description=the shop"), missing("web-2", "--description=the shop"),
		resized("app-1"), resized("app-2"), refused,
		judged("address/web", engine.Unknown, "gcloud is logged out:\nrun gcloud auth login"),
		judged("disk/data", engine.Unknown, "gcloud is logged out:\nrun gcloud auth login")))
}

func TestCleanCheckIsACount(t *testing.T) {
	require.Equal(t, "salmon check: stack shop\n\n2 nodes: 2 ok (2.0s)\n",
		textOf(t, check, nil, ok("network/a"), ok("subnet/a")))
}

func TestCallsThatDifferAreNotShownAsOne(t *testing.T) {
	text := textOf(t, check, nil, missing("web-1", "--address=web-1"), missing("web-2", "--address=web-2"))
	require.NotContains(t, text, "web-1 web-2")
	require.Contains(t, text, "instance/web-{1..2}\n          gcloud compute instances create web-1 "+
		"--address=web-1\n          # likewise for 1 more")

	text = textOf(t, check, nil, missing("web-1", "--tags=a"), missing("web-2", "--tags=b"))
	require.Contains(t, text, "create web-1 --tags=a\n")
	require.Contains(t, text, "create web-2 --tags=b\n")
}

func TestUpTellsWhatChangedAndTheOutputs(t *testing.T) {
	web := fixed(missing("web-1"))
	web.Plan.Outputs = map[string]string{
		"ip": "203.0.113.7", "internal-ip": "10.0.0.2", "self-link": "https://www.googleapis.com/x",
	}
	broken := missing("gpu")
	broken.Outcome, broken.Ran, broken.Plan.Message = engine.Failed, broken.Plan.Steps, "create failed: no capacity"
	create := engine.StepEvent{
		Nodes: []engine.ID{"instance/web-2", "instance/web-1"}, Batch: engine.Batch{Step: step("create", "")},
	}
	wait := engine.WaitEvent{Node: "instance/db", Why: "it is stopping"}

	require.Equal(t, `salmon up: stack shop

running   create instance/web-{1..2}
waiting   instance/db: it is stopping

failed    instance/gpu
          create failed: no capacity
          gcloud compute instances create gpu

blocked   command/train
          it needs instance/gpu, which did not end ok

created   instance/web-{1..2}

changed   instance/db (stop, set-machine-type, start)
          machine-type: e2-small -> e2-medium

outputs   instance/web-1  internal-ip 10.0.0.2  ip 203.0.113.7

6 nodes: 1 failed, 1 blocked, 2 created, 1 changed, 1 ok (2.0s)
`, textOf(t, up, []engine.Event{create, wait, wait},
		ended(ok("network/shop"), engine.Unchanged), web, fixed(missing("web-2")), fixed(resized("db")), broken,
		ended(judged("command/train", engine.Missing, "it needs instance/gpu, which did not end ok"), engine.Blocked)))
}

func TestDownSaysGoneAndKept(t *testing.T) {
	require.Equal(t, `salmon down: stack shop

deleted   instance/web-1

kept      disk/data
          its lifecycle is keep

3 nodes: 1 deleted, 1 kept, 1 gone (2.0s)
`, textOf(t, down, nil, ended(ok("network/shop"), engine.Unchanged), fixed(resized("web-1")),
		ended(judged("disk/data", engine.OK, "its lifecycle is keep"), engine.Kept)))
}

func TestPreviewNamesEveryNode(t *testing.T) {
	var results []engine.Result
	for name := range strings.FieldsSeq("a b c d e f g h") {
		r := judged(engine.ID("disk/"+name), engine.Differs, "it exists; deleting it loses its data")
		r.Plan.Restated = "it exists"
		results = append(results, r)
	}
	var out strings.Builder
	report.Preview(&out, down, append(results, ok("network/gone")))
	require.Equal(t, "to delete disk/a, disk/b, disk/c, disk/d, disk/e, disk/f, disk/g, disk/h\n"+
		"          deleting it loses its data\n\n", out.String())
}

func TestVerboseShowsEachNodeAndCall(t *testing.T) {
	options := check
	options.Verbose = true
	list := engine.Query{Argv: []string{"gcloud", "compute", "instances", "list", "--format=json(name)"}}
	text := textOf(t, options, []engine.Event{
		engine.ReadEvent{Query: list, Done: true, Elapsed: 1300 * time.Millisecond, Err: errors.New("rate limit")},
	}, ok("network/shop"), resized("web-1"), resized("web-2"))

	require.Contains(t, text,
		"read      gcloud compute instances list --format='json(name)'  # 1.3s, failed: rate limit\n")
	require.Contains(t, text, "gcloud compute instances stop web-2\n")
	require.Contains(t, text, "ok        network/shop\n")
}

func TestLargeStackStaysShort(t *testing.T) {
	text := textOf(t, check, nil, copies(10_000, func(name string) engine.Result { return missing(name) })...)
	require.Equal(t, `salmon check: stack shop

missing   instance/web-{1..10000}
          gcloud compute instances create web-1
          # likewise for 9999 more; --verbose shows each

10000 nodes: 10000 missing (2.0s)
`, text)

	text = textOf(t, up, nil, copies(10_000, func(name string) engine.Result {
		r := fixed(missing(name))
		r.Plan.Outputs = map[string]string{"ip": "203.0.113.7"}
		return r
	})...)
	require.Contains(t, text, "and those of 9988 more; salmon output shows all")
	require.Less(t, strings.Count(text, "\n"), 24)
}

// everyReport gives the results in every format.
func everyReport(t *testing.T, options report.Options, r engine.Result) map[string]string {
	call := engine.StepEvent{Nodes: []engine.ID{r.ID},
		Batch: engine.Batch{Step: r.Plan.Steps[0], Names: []string{r.Plan.Steps[0].Name}}}
	done := call
	done.Done, done.Err = true, errors.New(r.Plan.Message)
	read := engine.ReadEvent{
		Done: true, Query: engine.Query{Backend: "command", Argv: call.Batch.Argv(), Env: r.Plan.Steps[0].Env},
	}
	changed := fixed(r)
	changed.Plan.Outputs = r.Plan.Outputs
	events := []engine.Event{call, done, read, engine.WaitEvent{Node: r.ID, Why: r.Plan.Message}, r, changed,
		engine.ReloadEvent{Left: []engine.ID{r.ID}}}
	options.Verbose = true

	var lines, log, markdown, script strings.Builder
	j, l := report.NewJSON(&lines, options), report.NewLog(&log, options)
	for _, event := range events {
		j.Observe(event)
		l.Observe(event)
	}
	l.Finish()
	require.NoError(t, report.Markdown(&markdown, options, []engine.Result{r}))
	if err := report.Script(&script, options, graphOf(t, []engine.ID{r.ID}), []engine.Result{r}); err != nil {
		script.WriteString(err.Error())
	}
	return map[string]string{
		"text": textOf(t, options, events, r, changed), "json": lines.String(), "log": log.String(),
		"markdown": markdown.String(), "script": script.String(),
	}
}

func TestControlCharactersNeverComeOutRaw(t *testing.T) {
	r := missing(hostile, "--description="+hostile)
	r.Plan.Message, r.Plan.Steps[0].Action, r.Plan.Steps[0].Dir = hostile, hostile, hostile
	r.Plan.Diffs = []engine.Diff{{Key: hostile, Live: hostile, Declared: hostile}}
	r.Plan.Outputs = map[string]string{hostile: hostile}
	for name, text := range everyReport(t, report.Options{Command: "up", Stack: hostile}, r) {
		t.Run(name, func(t *testing.T) {
			require.Contains(t, text, "title")
			requireHarmless(t, text)
		})
	}
}

func TestSecretsAreOnlyNamed(t *testing.T) {
	r := missing("web")
	r.Plan.Steps[0].Backend, r.Plan.Steps[0].Env = "command", []string{"TOKEN=hunter2"}
	r.Plan.Steps[0].Input, r.Plan.Steps[0].InputKeys = []byte("hunter3"), []string{"startup-script"}
	for name, text := range everyReport(t, up, r) {
		require.NotContains(t, text, "hunter", name)
		require.Contains(t, text, "TOKEN", name)
		require.Contains(t, text, "startup-script", name)
	}
}

func TestTerminalWrapsCommandsSoThatTheyPaste(t *testing.T) {
	options := check
	options.Terminal = func() (int, int) { return 60, 24 }
	text := textOf(t, options, nil,
		missing("web", "--machine-type=e2-small", "--description=a long one", "--zone=europe-west1-b"))
	require.Contains(t, text, "\x1b[33mmissing")
	require.Contains(t, ansi.Strip(text), `missing   instance/web
          gcloud compute instances create web \
            --machine-type=e2-small \
            --description='a long one' \
            --zone=europe-west1-b
`)
}

func TestTerminalShowsProgressAndThenErasesIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		options := up
		options.Nodes, options.Terminal = 30, func() (int, int) { return 50, 7 }
		var out strings.Builder
		text := report.NewText(&out, options)
		text.Observe(ended(judged("disk/a", engine.Refused, "it is not ours"), engine.Failed))
		text.Observe(engine.StepEvent{
			Nodes: []engine.ID{"cluster/" + hostile}, Batch: engine.Batch{Step: step("create", "")},
		})
		time.Sleep(time.Minute)
		for _, r := range copies(20, resized) {
			text.Observe(engine.StepEvent{Nodes: []engine.ID{r.ID}, Batch: engine.Batch{Step: step("stop", "")}})
		}
		time.Sleep(5*time.Second + 50*time.Millisecond)
		text.Finish(nil)

		frames := strings.Split(out.String(), "\r\x1b[6A\x1b[J")
		require.Equal(t, `✗         disk/a: it is not ours
    1m5s  create cluster/a\x1b]0;title\a\x1b[2J\…
      5s  stop instance/web-1
      5s  stop instance/web-10
          and 18 more
⠋   1m5s  1 of 30 nodes done
`, ansi.Strip(frames[len(frames)-2]))
		require.Equal(t, "nothing to do (1m5s)\n", ansi.Strip(frames[len(frames)-1]))
	})
}
