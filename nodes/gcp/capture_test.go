package gcp_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"salmon/internal/sandbox"
	"salmon/nodes/gcp/internal/kindtest"
)

func TestCaptureCompute(t *testing.T) {
	w := kindtest.NewCapture(t)
	w.Up(kindtest.CapturedStack).Clean()
	w.Unchanging(func() {
		for command, name := range kindtest.CapturedLists {
			w.Save(name, command, kindtest.CapturedStack)
		}
	})
}

// TestCaptureErrors keeps what gcloud prints to standard error, for the tests of the package gcloud.
func TestCaptureErrors(t *testing.T) {
	w := kindtest.NewCapture(t)
	w.Environ = append(w.Environ, "CLOUDSDK_COMPUTE_ALLOW_PARTIAL_ERROR=false",
		"CLOUDSDK_CORE_SHOULD_PROMPT_TO_ENABLE_API=false")
	const (
		where  = " --project=demo-project --zone=europe-west1-b"
		list   = "compute instances list --project=demo-project --zones=europe-west1-b"
		create = "compute instances create vm" + where
	)
	w.Gcloud(strings.Fields("compute instances create there" + where)...)
	w.DisableServices("off-project", "compute.googleapis.com")
	folder := filepath.Join(filepath.Dir(kindtest.CapturedPath("")), "errors")
	require.NoError(t, os.MkdirAll(folder, 0o755))
	for name, call := range map[string]struct {
		command string
		fault   sandbox.Fault
	}{
		"list-401":        {list, sandbox.Fault{Match: ".", Status: 401}},
		"list-403":        {list, sandbox.Fault{Match: ".", Status: 403}},
		"list-404":        {list, sandbox.Fault{Match: ".", Status: 404}},
		"list-429":        {list, sandbox.Fault{Match: ".", Status: 429}},
		"list-503":        {list, sandbox.Fault{Match: ".", Status: 503}},
		"list-api-off":    {command: "compute networks list --project=off-project"},
		"create-429":      {create, sandbox.Fault{Match: "POST .*instances", Status: 429}},
		"create-503":      {create, sandbox.Fault{Match: "POST .*instances", Status: 503}},
		"create-dropped":  {create, sandbox.Fault{Match: "POST .*instances", Drop: true}},
		"create-stockout": {create, sandbox.Fault{Match: "POST .*instances", Operation: "stockout"}},
		"create-quota":    {create, sandbox.Fault{Match: "POST .*instances", Operation: "quota"}},
		"create-exists":   {command: "compute instances create there" + where},
		"create-no-image": {command: create + " --image=nothing"},
		"create-account":  {command: create + " --service-account=nobody@demo-project.iam.gserviceaccount.com"},
		"create-usage":    {command: create + " --no-such-flag"},
		"stop-503":        {"compute instances stop there" + where, sandbox.Fault{Match: "POST .*stop", Status: 503}},
		"stop-429-poll":   {"compute instances stop there" + where, sandbox.Fault{Match: "operations", Status: 429}},
		"delete-absent":   {command: "compute instances delete nothing" + where},
		"delete-in-use":   {command: "compute disks delete there" + where},
	} {
		if call.fault.Match != "" {
			w.MustAddFault(call.fault)
		}
		result := w.TryGcloud(strings.Fields(call.command)...)
		w.ClearFaults()
		require.NotZero(t, result.Exit, name)
		stderr := strings.ReplaceAll(result.Stderr, w.URL(), "http://127.0.0.1")
		require.NoError(t, os.WriteFile(filepath.Join(folder, name+".txt"), []byte(stderr), 0o644))
	}
}
