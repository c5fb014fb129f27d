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

func TestInstalledBinaryWorksOutsideTheCheckout(t *testing.T) {
	if testing.Short() {
		t.Skip("builds salmon, and runs the real gcloud")
	}
	in := func(dir string, argv ...string) string {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
		// As in make dist, so that the archive gets the packages that were compiled for the install.
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "CGO_ENABLED=0", "MAKEFLAGS=")
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s\n%s", argv, out)
		return string(out)
	}
	work := t.TempDir()
	in("../..", "make", "install", "dist", "BIN="+work, "DESTDIR="+work, "PREFIX=/opt/my tools", "DIST="+work,
		"VERSION=v9.9.9", "COMMIT=c0ffee", "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH)

	name := fmt.Sprintf("salmon-v9.9.9-%s-%s", runtime.GOOS, runtime.GOARCH)
	archive, err := os.ReadFile(filepath.Join(work, name+".tar.gz"))
	require.NoError(t, err)
	sums := strings.TrimSpace(in(work, "cat", "SHA256SUMS"))
	require.Equal(t, fmt.Sprintf("%x  %s.tar.gz", sha256.Sum256(archive), name), sums)
	in(work, "tar", "-xzf", name+".tar.gz")

	// They are the same build, so one run shows that both work.
	salmon, empty := filepath.Join(work, "opt/my tools/bin/salmon"), t.TempDir()
	in(work, "cmp", salmon, filepath.Join(name, "salmon"))
	require.Contains(t, in(empty, salmon, "version"), "v9.9.9 (commit c0ffee)")
	in(empty, salmon, "init", "web", "--project", "demo-project")
	require.Contains(t, in(empty, salmon, "sandbox", "--", "salmon", "up", "network/*"), "2 nodes: 1 created")
}
