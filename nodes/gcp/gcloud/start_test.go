//go:build linux

package gcloud_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
	"salmon/internal/sandbox"
	"salmon/internal/sandbox/sandboxtest"
	"salmon/nodes/gcp/gcloud"
)

func children(t *testing.T) (found []string) {
	files, err := filepath.Glob("/proc/[0-9]*/status")
	require.NoError(t, err)
	for _, file := range files {
		if status, _ := os.ReadFile(file); bytes.Contains(status, fmt.Appendf(nil, "PPid:\t%d\n", os.Getpid())) {
			found = append(found, file)
		}
	}
	return found
}

func TestNoProcessIsLeft(t *testing.T) {
	box := sandboxtest.New(t, sandbox.Options{})
	box.MustDo("POST", "/compute/v1/projects/demo-project/global/networks",
		`{"name": "a", "description": "é 🐟", "autoCreateSubnetworks": false}`)
	cli, err := gcloud.New("")
	require.NoError(t, err)
	cli.Env = box.Environ
	read := func() {
		listing := cli.Read(t.Context(), engine.Query{Index: "description", Argv: []string{
			"gcloud", "compute", "networks", "list", "--project=demo-project", "--format=json(description)"}})
		require.NoError(t, listing.Err)
		assert.Contains(t, listing.Items, "é 🐟")
	}

	read()
	assert.Empty(t, children(t), "a program that knows nothing of Load has nothing to close")
	require.NoError(t, cli.Load(t.Context(), gcloud.Warm, nil))
	read()
	assert.NotEmpty(t, children(t))
	cli.Close()
	assert.Empty(t, children(t))
	read()
	assert.Empty(t, children(t))
}

func TestAKilledWriteIsReadAgain(t *testing.T) {
	sh, err := exec.LookPath("sh")
	require.NoError(t, err)
	cli, err := gcloud.New(sh + ` -c 'kill -s KILL $$'`)
	require.NoError(t, err)
	var failure *engine.Failure
	write := engine.Batch{Step: engine.Step{Command: []string{"gcloud", "compute"}}}
	require.ErrorAs(t, cli.Run(t.Context(), write), &failure)
	assert.Equal(t, engine.Passing, failure.Class)
}
