//go:build unix

package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"
)

// TestTutorial saves the files of docs/tutorial.md, runs its commands, and looks for each line of output that it shows.
func TestTutorial(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the real gcloud")
	}
	t.Parallel()
	page, err := os.ReadFile("../../docs/tutorial.md")
	require.NoError(t, err)
	quoted := func(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
	var script, files strings.Builder
	for i, block := range regexp.MustCompile("(?ms)^```(yaml\n# (\\S+)|console)\n(.*?)^```").FindAllStringSubmatch(
		string(page), -1) {
		if name := block[2]; name != "" {
			fmt.Fprintf(&script, "cp block%d %s\n", i, name)
			fmt.Fprintf(&files, "-- block%d --\n%s", i, block[3])
			continue
		}
		for line := range strings.SplitSeq(strings.TrimSpace(block[3]), "\n") {
			if command, ok := strings.CutPrefix(line, "$ "); ok {
				_, status, _ := strings.Cut(command, "# exits ")
				fmt.Fprintf(&script, "exits %s sh -c %s\n", cmp.Or(status, "0"), quoted(command))
			} else {
				fmt.Fprintf(&script, "stdout %s\n", quoted("^"+strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".*")))
			}
		}
	}
	require.Contains(t, script.String(), "salmon down")

	path := filepath.Join(t.TempDir(), "tutorial.txtar")
	require.NoError(t, os.WriteFile(path, []byte(script.String()+files.String()), 0o600))
	testscript.Run(t, testscript.Params{
		Files: []string{path}, Setup: enterSandbox,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}
