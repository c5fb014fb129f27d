//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/internal/sandbox"
	"salmon/internal/sandbox/sandboxtest"
)

const killedRecipe = `stack: shop
project: demo-project
zone: europe-west1-b
vars: {size: e2-small}
nodes:
  - {kind: instance, name: web, machine-type: "${{ vars.size }}", may: stop-to-resize}
  - {kind: instance-group, name: web, named-ports: "http:80", needs: instance/web}
  - {kind: instance-group-member, group: web, instance: web}
`

// TestKillAfterEveryWrite ends each run as its first write lands. So every state
// between two writes is one that a run starts from, and no write may come twice.
func TestKillAfterEveryWrite(t *testing.T) {
	t.Parallel()
	box := sandboxtest.New(t, sandbox.Options{})
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "salmon.yaml"), []byte(killedRecipe), 0o644))

	finish := func(args ...string) (writes []string) {
		for range 10 {
			var output strings.Builder
			run := exec.CommandContext(t.Context(), "salmon", args...)
			run.Dir, run.Env, run.Stdout, run.Stderr = dir, box.Environ, &output, &output
			var mu sync.Mutex
			mu.Lock()
			box.OnWrite(func(r sandbox.Request) {
				mu.Lock()
				defer mu.Unlock()
				writes = append(writes,
					r.Method+" "+strings.TrimPrefix(r.Path, "/compute/v1/projects/demo-project/zones/europe-west1-b"))
				assert.NoError(t, run.Process.Kill())
			})
			require.NoError(t, run.Start())
			mu.Unlock()
			err := run.Wait()
			if run.ProcessState.Exited() {
				require.NoError(t, err, output.String())
				break
			}
		}
		return writes
	}

	assert.Equal(t,
		[]string{"POST /instances", "POST /instanceGroups", "POST /instanceGroups/web/setNamedPorts",
			"POST /instanceGroups/web/addInstances"}, finish("up"))
	assert.Equal(t,
		[]string{"POST /instances/web/stop", "POST /instances/web/setMachineType", "POST /instances/web/start"},
		finish("up", "instance/web", "--var", "size=e2-medium"))
	assert.Equal(t, "RUNNING",
		box.MustGet("projects/demo-project/zones/europe-west1-b/instances/web").Get("status").Str)
	assert.Equal(t,
		[]string{"POST /instanceGroups/web/removeInstances", "DELETE /instanceGroups/web", "DELETE /instances/web"},
		finish("down", "--yes"))
	assert.Empty(t, box.Resources())
}
