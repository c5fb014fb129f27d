package watch

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
}

func watching(t *testing.T, path string) *Files {
	f := New()
	t.Cleanup(f.Close)
	require.True(t, f.Set(path))
	require.False(t, f.Set(path))
	require.False(t, f.Changed())
	return f
}

func awaitChange(t *testing.T, f *Files) {
	t.Helper()
	for {
		select {
		case <-f.Hints():
			if f.Changed() {
				return
			}
		case <-time.After(time.Minute):
			t.Fatal("the change was not noticed")
		}
	}
}

func TestSaves(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "recipe", "one")
	f := watching(t, "recipe")

	write(t, "recipe~", "two")
	<-f.Hints()
	require.False(t, f.Changed(), "a neighbour, such as a log, is no change")

	require.NoError(t, os.Rename("recipe~", "recipe"))
	awaitChange(t, f)
	require.NoError(t, os.Remove("recipe"))
	awaitChange(t, f)
	write(t, "recipe", "three")
	awaitChange(t, f)
}

func TestConfigMapSwaps(t *testing.T) {
	t.Chdir(t.TempDir())
	publish := func(version string) {
		write(t, version+"/recipe", "the same size")
		require.NoError(t, os.Symlink(version, "..data_tmp"))
		require.NoError(t, os.Rename("..data_tmp", "..data"))
	}
	publish("..1")
	require.NoError(t, os.Symlink("..data/recipe", "recipe"))
	f := watching(t, "recipe")

	publish("..2")
	awaitChange(t, f)
	require.NoError(t, os.RemoveAll("..1"))
	publish("..3")
	awaitChange(t, f)

	write(t, "..3/recipe", "written behind the link")
	awaitChange(t, f)
}

func TestAwaitQuietOutlastsASlowWriter(t *testing.T) {
	path := filepath.Join(t.TempDir(), "recipe")
	const whole = "a recipe, in pieces"
	synctest.Test(t, func(t *testing.T) {
		f := &Files{}
		f.Set(path)
		go func() {
			for i := range len(whole) {
				time.Sleep(quietTime * 9 / 10)
				_ = os.WriteFile(path, []byte(whole[:i+1]), 0o644)
			}
		}()
		require.NoError(t, f.AwaitQuiet(t.Context()))
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Equal(t, whole, string(text))
	})
}

func TestAGlobChangesWithItsMatches(t *testing.T) {
	dir, files := t.TempDir(), New()
	defer files.Close()
	glob := filepath.Join(dir, "*.yaml")
	require.True(t, files.SetGlobs(glob))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "a.log"), nil, 0o600))
	require.False(t, files.Changed())
	require.NoError(t, os.WriteFile(filepath.Join(dir, "a.yaml"), nil, 0o600))
	require.False(t, files.SetGlobs(glob))
	require.True(t, files.Changed())
	require.False(t, files.Changed())
}
