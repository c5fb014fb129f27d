package gcp_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"salmon/internal/sandbox"
)

// capturedStack is what the captured lists of Compute hold.
const capturedStack = `
  - {kind: network, name: shop}
  - {kind: subnet, name: shop, network: shop, range: 10.0.0.0/24, secondary-ranges: {pods: 10.4.0.0/14}}
  - {kind: firewall-rule, name: web, network: shop, allow: ["tcp:80", "tcp:81-90", icmp], source-ranges: [0.0.0.0/0], target-tags: [web]}
  - {kind: address, name: web}
  - {kind: address, name: spare}
  - {kind: disk, name: data, size: 20}
  - {kind: router, name: shop, network: shop}
  - {kind: nat, name: out, router: shop}
  - kind: instance
    name: web
    machine-type: e2-small
    subnet: shop
    address: web
    disks: [data]
    tags: [web]
    labels: {team: shop}
    metadata: {token: hunter2}
  - {kind: instance, name: limited, machine-type: e2-small, max-run-duration: 8h}
  - {kind: instance, name: spot, machine-type: e2-small, provisioning-model: SPOT, max-run-duration: 8h}
  - {kind: instance, name: stopped, machine-type: e2-small, power: stopped, service-account: none}
  - {kind: instance, name: scratch, machine-type: n1-standard-1, extra-args: --local-ssd=interface=NVME}
  - {kind: instance-group, name: web, named-ports: ["http:80"]}
  - {kind: instance-group-member, group: web, instance: web}
`

// capturedLists are the files, by the command that printed them.
var capturedLists = map[string]string{
	"compute networks list":                            "networks",
	"compute networks subnets list":                    "subnets",
	"compute firewall-rules list":                      "firewall-rules",
	"compute addresses list":                           "addresses",
	"compute disks list":                               "disks",
	"compute routers list":                             "routers",
	"compute instances list":                           "instances",
	"compute instance-groups unmanaged list":           "instance-groups",
	"compute instance-groups unmanaged list-instances": "instance-group-members",
}

func capturedReplies(t testing.TB) replies {
	r := replies{}
	for command, name := range capturedLists {
		r[command] = captured(t, name)
	}
	return r
}

func TestCaptureCompute(t *testing.T) {
	w := newCapture(t)
	w.up(capturedStack).clean()
	w.unchanging(func() {
		for command, name := range capturedLists {
			w.save(name, command, capturedStack)
		}
	})
}

// TestCaptureErrors keeps what gcloud prints to standard error, for the tests of the package gcloud.
func TestCaptureErrors(t *testing.T) {
	w := newCapture(t)
	w.Environ = append(w.Environ, "CLOUDSDK_COMPUTE_ALLOW_PARTIAL_ERROR=false", "CLOUDSDK_CORE_SHOULD_PROMPT_TO_ENABLE_API=false")
	const (
		where  = " --project=demo-project --zone=europe-west1-b"
		list   = "compute instances list --project=demo-project --zones=europe-west1-b"
		create = "compute instances create vm" + where
	)
	w.Gcloud(strings.Fields("compute instances create there" + where)...)
	w.DisableServices("off-project", "compute.googleapis.com")
	folder := filepath.Join(filepath.Dir(capturedPath("")), "errors")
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
