package gke_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/nodes/gcp"
	"salmon/nodes/gcp/internal/kindtest"
)

func kubeconfigOf(cluster, endpoint string) string {
	return strings.NewReplacer("NAME", "gke_demo-project_europe-west1-b_"+cluster, "ENDPOINT",
		endpoint).Replace(`kind: Config
clusters: [{name: NAME, cluster: {server: "https://ENDPOINT"}}]
users: [{name: NAME}]
contexts: [{name: NAME}]
current-context: NAME
`)
}

func TestKubeconfigPlans(t *testing.T) {
	clusters := kindtest.Edited(t, kindtest.Captured(t, "cluster"),
		kindtest.Edits{"0.createTime": "2020-01-01T00:00:00+00:00"})
	current := kubeconfigOf("prod", gjson.Get(clusters, "0.endpoint").Str)
	e := engine.Engine{Backends: gcp.Backends(nil), DryRun: true}
	e.Backends["gcloud"] = kindtest.Replies{"container clusters list": clusters}
	for _, c := range []struct {
		name, text string
		then       func(path string) error
		up, down   engine.Verdict
		says       string
	}{
		{name: "current", text: current, up: engine.OK, down: engine.Differs},
		{name: "absent", then: os.Remove, up: engine.Missing, down: engine.OK},
		{name: "left empty by a kill", up: engine.Differs, down: engine.Differs},
		{name: "another endpoint", text: kubeconfigOf("prod", "192.0.2.1"), up: engine.Differs, down: engine.Differs,
			says: "server is https://192.0.2.1"},
		{name: "readable by all", text: current, up: engine.Differs, down: engine.Differs,
			says: "mode is 0644, declared 0600",
			then: func(path string) error { return os.Chmod(path, 0o644) }},
		{name: "older than the cluster", text: current, up: engine.Differs, down: engine.Differs,
			says: "after the cluster's creation",
			then: func(path string) error { return os.Chtimes(path, time.Time{}, time.Unix(1e9, 0)) }},
		{name: "another cluster's", text: kubeconfigOf("other", "192.0.2.1"), up: engine.Refused, down: engine.Refused},
		{name: "shared with another user", text: strings.Replace(current, "users: [", "users: [{name: me}, ", 1),
			up: engine.Refused, down: engine.Refused},
		{name: "no kubeconfig", text: "dear diary", up: engine.Refused, down: engine.Refused},
		{name: "a link", text: current, up: engine.Refused, down: engine.Refused, then: func(path string) error {
			if err := os.Rename(path, path+".real"); err != nil {
				return err
			}
			return os.Symlink(path+".real", path)
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "config")
			require.NoError(t, os.WriteFile(path, []byte(c.text), 0o600))
			if c.then != nil {
				require.NoError(t, c.then(path))
			}
			g := kindtest.Load(t, `  - {kind: kubeconfig, cluster: prod, path: "`+path+`"}`).Graph
			up, down := e.Up(t.Context(), g)[0].Plan, e.Down(t.Context(), g)[0].Plan
			assert.Equal(t, c.up.String(), up.Verdict.String(), up.Message)
			assert.Contains(t, up.Message, c.says)
			assert.Equal(t, c.down.String(), down.Verdict.String(), down.Message)
		})
	}
}

func TestKubeconfigIsUpdated(t *testing.T) {
	w := kindtest.NewWorld(t)
	makeCluster(w, "prod")
	w.MustPatch(zonalClusters+"prod", `{"resourceLabels":{"salmon-cluster-stack":"other"}}`)
	path := filepath.Join(t.TempDir(), "config")
	require.NoError(t, os.WriteFile(path, []byte(kubeconfigOf("prod", "192.0.2.1")), 0o644))

	o := w.Up(`  - {kind: kubeconfig, cluster: prod, path: "` + path + `", extra-args: --internal-ip}`).Clean()
	assert.Equal(t, []string{"get-credentials prod"}, o.Actions())
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Contains(t, string(text),
		"server: https://"+w.MustGet(zonalClusters+"prod").Get("privateClusterConfig.privateEndpoint").Str)
}
