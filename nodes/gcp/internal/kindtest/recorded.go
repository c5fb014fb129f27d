package kindtest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/nodes/gcp"
)

// RecordedFolder holds replies of real GCP, a folder per kind, which are not part of this repository.
func RecordedFolder(t testing.TB) string {
	t.Helper()
	folder := os.Getenv("SALMON_RECORDED")
	if folder == "" {
		t.Skip("set SALMON_RECORDED to a folder of replies recorded from GCP")
	}
	return folder
}

// Recorded returns one recorded resource, such as "instance/suspended".
func Recorded(t testing.TB, name string) gjson.Result {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(RecordedFolder(t), name+".json"))
	require.NoError(t, err)
	return gjson.ParseBytes(data)
}

// A RecordedCase declares a recorded resource as a person who had read it would.
type RecordedCase struct {
	File, Keys string
	Verdict    engine.Verdict
	Says       string
}

func (c RecordedCase) Judge(t *testing.T, r Replies, identity string, kinds ...string) engine.Plan {
	plan := r.Plan(t, "  - {"+identity+", lifecycle: observe, "+c.Keys+"}", engine.Snapshot{})
	assert.Equal(t, c.Verdict.String(), plan.Verdict.String(), "%s: %s", c.File, plan.Message)
	assert.Contains(t, plan.Message, c.Says, c.File)

	// What import writes of it has no diff either.
	e := engine.Engine{Backends: map[string]engine.Backend{"gcloud": r}}
	imported, err := gcp.Import(t.Context(), e, Load(t, "  []").Stack, kinds)
	require.NoError(t, err, c.File)
	assert.NotRegexp(t, `Skipped|is left out:`, string(imported), c.File)
	for _, result := range e.Check(t.Context(), Load(t, string(imported)).Graph) {
		assert.Empty(t, result.Plan.Diffs, "%s: %s", c.File, imported)
		assert.Empty(t, result.Plan.Strays, "%s: %s", c.File, imported)
		assert.NotEqual(t, engine.Unknown, result.Plan.Verdict, "%s: %s", c.File, result.Plan.Message)
	}
	return plan
}
