//go:build unix

package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// It builds what is committed, as someone who clones the project would.
func TestInstalledBinaryWorksOutsideTheCheckout(t *testing.T) {
	if testing.Short() {
		t.Skip("builds salmon, and runs the real gcloud")
	}
	checkout, err := filepath.Abs("../..")
	require.NoError(t, err)
	if _, err := os.Stat(filepath.Join(checkout, ".git")); err != nil {
		t.Skip("this copy of the source is no git checkout, so it cannot be cloned")
	}
	in := func(dir string, argv ...string) string {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
		// As in make dist, so that the two builds share their cache.
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "CGO_ENABLED=0", "MAKEFLAGS=")
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s\n%s", argv, out)
		return string(out)
	}
	work := t.TempDir()
	clone := filepath.Join(work, "clone")
	in(work, "git", "clone", "--quiet", "--depth=1", "file://"+checkout, clone)
	commit := in(clone, "git", "rev-parse", "HEAD")[:12]

	in(clone, "make", "install", "DESTDIR="+work, "PREFIX=/opt/my tools")
	in(clone, "make", "dist", "VERSION=v9.9.9", "DIST="+work, "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH)
	require.NoError(t, os.RemoveAll(clone))

	name := fmt.Sprintf("salmon-v9.9.9-%s-%s", runtime.GOOS, runtime.GOARCH)
	archive, err := os.ReadFile(filepath.Join(work, name+".tar.gz"))
	require.NoError(t, err)
	require.Equal(t, fmt.Sprintf("%x  %s.tar.gz", sha256.Sum256(archive), name), strings.TrimSpace(in(work, "cat", "SHA256SUMS")))
	in(work, "tar", "-xzf", name+".tar.gz")

	for _, salmon := range []string{filepath.Join(work, "opt/my tools/bin/salmon"), filepath.Join(work, name, "salmon")} {
		empty := t.TempDir()
		require.Contains(t, in(empty, salmon, "version"), "(commit "+commit+")")
		in(empty, salmon, "init", "web", "--project", "demo-project")
		require.Contains(t, in(empty, salmon, "sandbox", "--", "salmon", "up", "network/*"), "1 node: 1 created")
	}
}
