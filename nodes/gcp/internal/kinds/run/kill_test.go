package run_test

import (
	"context"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
	"salmon/internal/sandbox"
	"salmon/internal/sandbox/sandboxtest"
	"salmon/nodes/gcp/internal/kindtest"
)

func TestTheReadyApplicationSurvivesAKillAfterEachWrite(t *testing.T) {
	if !sandboxtest.HasBeta() {
		t.Skip("only gcloud's beta component can label a SQL instance, and this gcloud has none")
	}
	w := kindtest.NewWorld(t)
	recipe := kindtest.Ready(t, "run-sql")
	// These take no mark: they go with what they are in.
	unmarked := regexp.MustCompile(`/(versions|databases|revisions)/`)
	kills := 0
	for killed := true; killed; kills++ {
		require.Less(t, kills, 30)
		ctx, kill := context.WithCancel(t.Context())
		w.OnWrite(func(sandbox.Request) { kill() })
		w.Engine.Up(ctx, kindtest.Load(t, recipe).Graph)
		killed = ctx.Err() != nil
		kill()
		for _, path := range w.Resources() {
			if !unmarked.MatchString(path) {
				assert.Regexp(t, `salmon-stack(":"|=)shop`, w.MustGet(path).Raw, path)
			}
		}
	}
	assert.Greater(t, kills, 3)
	w.OnWrite(nil)
	done := w.Up(recipe).Good().WroteNothing()
	assert.Equal(t, "1", done.Of("secret/shop-token").Plan.Outputs["version"])
	assert.EqualValues(t, 1,
		w.MustGet("projects/demo-project/locations/europe-west1/services/shop").Get("metadata.generation").Int())

	w.Prune("  []", false).Is("sql-instance/shop-db", engine.Refused, "holds-data").Is("secret/shop-token",
		engine.Refused, "holds-data")
	w.May("delete-data")
	w.Down(recipe).Clean()
	assert.Empty(t, w.Resources())
}
