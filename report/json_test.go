package report_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"salmon/engine"
	"salmon/nodes"
	"salmon/report"
)

func TestJSONLinesOfCheck(t *testing.T) {
	r := resized("web-1")
	r.Plan.Steps, r.Plan.Outputs = r.Plan.Steps[:1], map[string]string{"ip": "203.0.113.7"}
	var out strings.Builder
	j := report.NewJSON(&out, check)
	j.Observe(engine.ReadEvent{})
	j.Observe(ok("network/shop"))
	j.Observe(r)
	j.Finish(2)
	require.Equal(t, `{"type":"start","version":1,"command":"check","stack":"shop"}
{"type":"node","node":"network/shop","verdict":"ok","reasons":[],"message":"","diffs":[],"steps":[],"outputs":{}}
{"type":"node","node":"instance/web-1","verdict":"differs","reasons":["machine-type-differs"],"message":"machine-type is e2-small, declared e2-medium","diffs":[{"key":"machine-type","live":"e2-small","declared":"e2-medium"}],"steps":[{"action":"stop","argv":["gcloud","compute","instances","stop","web-1"]}],"outputs":{"ip":"203.0.113.7"}}
{"type":"summary","exit":2,"verdicts":{"differs":1,"ok":1}}
`, out.String())
}

func TestJSONLinesOfUp(t *testing.T) {
	call := engine.StepEvent{
		Nodes: []engine.ID{"instance/a"}, Batch: engine.Batch{Step: step("create", ""), Names: []string{"a"}},
	}
	var out strings.Builder
	j := report.NewJSON(&out, up)
	j.Observe(call)
	call.Done, call.Elapsed, call.Err = true, 1500*time.Millisecond, errors.New("503")
	j.Observe(call)
	j.Observe(fixed(missing("a")))
	require.Equal(t, `{"type":"start","version":1,"command":"up","stack":"shop"}
{"type":"step","phase":"start","nodes":["instance/a"],"action":"create","argv":["gcloud","compute","instances","create","a"]}
{"type":"step","phase":"end","seconds":1.5,"error":"503","nodes":["instance/a"],"action":"create","argv":["gcloud","compute","instances","create","a"]}
{"type":"node","node":"instance/a","verdict":"ok","reasons":[],"message":"","diffs":[],"steps":[],"outputs":{},"outcome":"changed","found":{"verdict":"missing","reasons":[],"message":"it does not exist","diffs":[]},"ran":[{"action":"create","argv":["gcloud","compute","instances","create","a"]}]}
`, out.String())
}

func TestJSONHasAnErrorPerProblem(t *testing.T) {
	var out strings.Builder
	j := report.NewJSON(&out, report.Options{Command: "validate"})
	j.Error(nodes.Problems{{Pos: nodes.Pos{File: "a.yaml", Line: 3, Column: 5}, Message: "<bad>"}, {Message: "worse"}})
	j.Finish(1)
	require.Equal(t, `{"type":"start","version":1,"command":"validate"}
{"type":"error","file":"a.yaml","line":3,"column":5,"message":"<bad>"}
{"type":"error","message":"worse"}
{"type":"summary","exit":1,"verdicts":{}}
`, out.String())
}

func TestJSONOfServeLeavesOutRepeats(t *testing.T) {
	var out strings.Builder
	j := report.NewJSON(&out, report.Options{Command: "serve"})
	j.Observe(repeated(ok("network/a")))
	j.Observe(repeated(ok("network/b")))
	j.Observe(engine.PassEvent{Good: true})
	j.Observe(engine.ReloadEvent{Left: []engine.ID{"network/b"}})
	j.Finish(0)
	require.Equal(t, `{"type":"start","version":1,"command":"serve"}
{"type":"reload","left":["network/b"]}
{"type":"summary","exit":0,"verdicts":{"ok":1}}
`, out.String())
}
