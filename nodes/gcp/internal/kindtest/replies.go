package kindtest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"salmon/engine"
	"salmon/nodes/gcp/gcloud"
)

// Replies is what gcloud prints, by the start of its command, as in "compute instances list".
// A reply that starts with ERROR: is a failure.
// A command that it lacks fails, so that a typo in a test cannot pass for an absence.
type Replies map[string]string

const anyOther = "*"

// OrEmpty answers every other list with no items.
func (r Replies) OrEmpty() Replies {
	all := Replies{anyOther: ""}
	maps.Copy(all, r)
	return all
}

// looksForStrays matches the reads that find nothing unless a test says so.
var looksForStrays = regexp.MustCompile(` (get-iam-policy|providers list|list-instances) `)

var errNoReply = errors.New("the test has no reply")

// Listing takes the reply of the longest command that fits.
func (r Replies) Listing(q engine.Query) engine.Listing {
	for end := len(q.Argv); end > 1; end-- {
		command := strings.Join(q.Argv[1:end], " ")
		for _, known := range []Replies{r, Catalogues} {
			if printed, ok := known[command]; ok && strings.HasPrefix(printed, "ERROR:") {
				return gcloud.Interpret(q, "", printed, 1)
			} else if ok {
				return gcloud.Interpret(q, printed, "", 0)
			}
		}
	}
	if _, ok := r[anyOther]; ok || looksForStrays.MatchString(strings.Join(q.Argv, " ")) {
		return engine.Listing{}
	}
	return engine.Listing{Err: fmt.Errorf("%w to %s", errNoReply, strings.Join(q.Argv, " "))}
}

// Catalogues offer what the tables ask for.
var Catalogues = Replies{
	"compute machine-types list": namedItems(
		"small big e2-small e2-medium e2-standard-2 e2-standard-4 n1-standard-4 n2-standard-2 n2-standard-4"),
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
func (r Replies) Read(_ context.Context, q engine.Query) engine.Listing { return r.Listing(q) }

func (r Replies) Run(context.Context, engine.Batch) error { return errors.New("replies are only read") }

// Plan plans a recipe's last node, with no engine. The snapshot gives the goal, the time and so on.
func (r Replies) Plan(t testing.TB, recipe string, s engine.Snapshot) engine.Plan {
	t.Helper()
	all := Load(t, recipe).Graph.Nodes()
	plan := r.PlanNode(all[len(all)-1], s)
	require.NotContains(t, plan.Message, errNoReply.Error())
	return plan
}

func (r Replies) PlanNode(node engine.Node, s engine.Snapshot) engine.Plan {
	s.Listings = map[string]engine.Listing{}
	if s.Now.IsZero() {
		s.Now = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	for queries := node.Reads(s); len(queries) > 0; queries = node.Reads(s) {
		for _, q := range queries {
			s.Listings[q.Key()] = r.Listing(q)
		}
	}
	return node.Plan(s)
}
