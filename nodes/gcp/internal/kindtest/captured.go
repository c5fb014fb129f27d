package kindtest

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var capture = os.Getenv("SALMON_CAPTURE") != ""

func CapturedPath(name string) string {
	_, thisFile, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(thisFile), "..", "..", "..", "..", "testdata", "gcloud", name+".json")
}

// Captured returns what real gcloud printed for a query of salmon's.
// `make testdata` runs the TestCapture tests that write it.
func Captured(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(CapturedPath(name))
	require.NoError(t, err)
	return string(data)
}

// NewCapture is NewWorld for a test that only writes testdata. Such a test is named TestCapture….
func NewCapture(t *testing.T) *World {
	t.Helper()
	if !capture {
		t.Skip("only writes testdata: run make testdata")
	}
	return NewWorld(t)
}

// Save checks the recipe, and keeps what gcloud prints for its query that starts with the command.
func (w *World) Save(name, command, recipe string) {
	w.T.Helper()
	reads := w.Check(recipe).Reads
	i := slices.IndexFunc(reads, func(read string) bool { return strings.HasPrefix(read, "gcloud "+command+" ") })
	require.GreaterOrEqual(w.T, i, 0, "no %s among %v", command, reads)
	require.NoError(w.T, os.MkdirAll(filepath.Dir(CapturedPath(name)), 0o755))
	require.NoError(w.T, os.WriteFile(CapturedPath(name), []byte(w.Gcloud(strings.Fields(reads[i])[1:]...)), 0o644))
}

// CapturedStack is what the captured lists of Compute hold.
const CapturedStack = `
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

// CapturedLists are the files, by the command that printed them.
var CapturedLists = map[string]string{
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

func CapturedReplies(t testing.TB) Replies {
	r := Replies{}
	for command, name := range CapturedLists {
		r[command] = Captured(t, name)
	}
	return r
}
