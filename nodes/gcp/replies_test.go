package gcp_test

import (
	"context"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/nodes/gcp/gcloud"
)

// replies is what gcloud prints, by the start of its command, as in "compute instances list".
// A list that it lacks is empty.
type replies map[string]string

func (r replies) listing(q engine.Query) engine.Listing {
	line := strings.Join(q.Argv[1:], " ") + " "
	for command, stdout := range r {
		if strings.HasPrefix(line, command+" ") {
			return gcloud.Interpret(q, stdout, "", 0)
		}
	}
	for command, stdout := range catalogues {
		if strings.HasPrefix(line, command+" ") {
			return gcloud.Interpret(q, stdout, "", 0)
		}
	}
	return engine.Listing{}
}

// catalogues offer what the tables ask for.
var catalogues = replies{
	"compute machine-types list":     namedItems("small big e2-small e2-medium e2-standard-2 e2-standard-4 n1-standard-4 n2-standard-2 n2-standard-4"),
	"compute machine-types describe": "{}",
	"compute disk-types list":        namedItems("pd-standard pd-balanced pd-ssd"),
	"compute accelerator-types list": namedItems("nvidia-tesla-t4 nvidia-tesla-p4 nvidia-tesla-v100"),
	"container get-server-config": `{"validImageTypes":["COS_CONTAINERD","UBUNTU_CONTAINERD"],
		"validMasterVersions":["1.34.1-gke.1","1.33.5-gke.1","1.32.9-gke.1"],"validNodeVersions":["1.33.5-gke.1","1.32.9-gke.1","1.31.9-gke.1"]}`,
}

func namedItems(names string) string {
	return `[{"name":"` + strings.Join(strings.Fields(names), `"},{"name":"`) + `"}]`
}

// Read and Run make replies a backend.
func (r replies) Read(_ context.Context, q engine.Query) engine.Listing { return r.listing(q) }

func (r replies) Run(context.Context, engine.Batch) error { return errors.New("replies are only read") }

// plan plans a recipe's last node, with no engine. The snapshot gives the goal, the time and so on.
func (r replies) plan(t testing.TB, recipe string, s engine.Snapshot) engine.Plan {
	t.Helper()
	all := load(t, recipe).Graph.Nodes()
	return r.planNode(all[len(all)-1], s)
}

func (r replies) planNode(node engine.Node, s engine.Snapshot) engine.Plan {
	s.Listings = map[string]engine.Listing{}
	if s.Now.IsZero() {
		s.Now = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	for queries := node.Reads(s); len(queries) > 0; queries = node.Reads(s) {
		for _, q := range queries {
			s.Listings[q.Key()] = r.listing(q)
		}
	}
	return node.Plan(s)
}

var capture = flag.Bool("capture", false, "write testdata/gcloud again, from real gcloud and the sandbox")

func capturedPath(name string) string {
	return filepath.Join("..", "..", "testdata", "gcloud", name+".json")
}

// captured returns what real gcloud printed for a query of salmon's. `make testdata` runs the TestCapture tests that write it.
func captured(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(capturedPath(name))
	require.NoError(t, err)
	return string(data)
}

// newCapture is newWorld for a test that only writes testdata. Such a test is named TestCapture….
func newCapture(t *testing.T) *world {
	t.Helper()
	if !*capture {
		t.Skip("only writes testdata: run make testdata")
	}
	return newWorld(t)
}

// save checks the recipe, and keeps what gcloud prints for its query that starts with the command.
func (w *world) save(name, command, recipe string) {
	w.t.Helper()
	reads := w.check(recipe).reads
	i := slices.IndexFunc(reads, func(read string) bool { return strings.HasPrefix(read, "gcloud "+command+" ") })
	require.GreaterOrEqual(w.t, i, 0, "no %s among %v", command, reads)
	require.NoError(w.t, os.MkdirAll(filepath.Dir(capturedPath(name)), 0o755))
	require.NoError(w.t, os.WriteFile(capturedPath(name), []byte(w.Gcloud(strings.Fields(reads[i])[1:]...)), 0o644))
}

// recordedFolder holds replies of real GCP, a folder per kind, which are not part of this repository.
func recordedFolder(t testing.TB) string {
	t.Helper()
	folder := os.Getenv("SALMON_RECORDED")
	if folder == "" {
		t.Skip("set SALMON_RECORDED to a folder of replies recorded from GCP")
	}
	return folder
}

// recorded returns one recorded resource, such as "instance/suspended".
func recorded(t testing.TB, name string) gjson.Result {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(recordedFolder(t), name+".json"))
	require.NoError(t, err)
	return gjson.ParseBytes(data)
}
