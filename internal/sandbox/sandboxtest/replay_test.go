package sandboxtest

import (
	"crypto/rand"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
	"salmon/internal/sandbox"
)

func TestAReadIsReplayedOnlyIfNothingDiffers(t *testing.T) {
	if _, ok := sequels(); !ok {
		t.Skip("nothing is replayed in this run")
	}
	const project = "projects/demo-project/"
	// No other test may have made the same read.
	own := []string{"TEST=" + rand.Text()}
	s := New(t, sandbox.Options{})
	read := func(s *Sandbox, wantRuns, wantRequests int) ([]string, error) {
		t.Helper()
		s.ClearRequests()
		before := s.ran.Load()
		// gcloud sends the requests for two regions as one batch.
		listing := s.Backend().Read(t.Context(), engine.Query{Index: "name", Env: own, Argv: strings.Fields(
			"gcloud compute addresses list --regions=europe-west1,us-central1 --project=demo-project --format=json")})
		assert.EqualValues(t, wantRuns, s.ran.Load()-before, "runs of gcloud")
		assert.Len(t, s.Requests(), wantRequests)
		return slices.Sorted(maps.Keys(listing.Items)), listing.Err
	}
	finds := func(s *Sandbox, wantRuns int, want ...string) {
		t.Helper()
		names, err := read(s, wantRuns, 2)
		require.NoError(t, err)
		assert.Equal(t, want, names)
	}

	finds(s, 1)
	finds(s, 0)
	other := New(t, sandbox.Options{})
	finds(other, 0)

	s.MustDo("POST", project+"regions/us-central1/addresses", `{"name": "web"}`)
	finds(s, 1, "web")
	finds(s, 0, "web")

	for range 2 {
		s.MustAddFault(sandbox.Fault{Match: "us-central1", Status: 403, Times: 1})
		_, err := read(s, 1, 2)
		require.Error(t, err, "a fault that strikes once must reach gcloud, and a failure is never replayed")
	}
	s.MustAddFault(sandbox.Fault{Match: "europe-west1", Drop: true, Times: 1})
	_, err := read(s, 1, 3)
	require.NoError(t, err, "gcloud sends a dropped batch again")
	finds(s, 0, "web")

	other.Environ = append(other.Environ, "CLOUDSDK_CORE_PROJECT=another")
	finds(other, 1)
	require.NoError(t, os.MkdirAll(filepath.Join(other.config, "configurations"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(other.config, "configurations", "config_default"),
		[]byte("[compute]\nzone = us-central1-a\n"), 0o600))
	finds(other, 1)
}
