//go:build unix

package gcloud_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
	"salmon/nodes/gcp/gcloud"
)

func TestTheBatchFileOfAnSDKIsPassedBy(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	sdk, called := filepath.Join(root, "Google", "Cloud SDK", "google-cloud-sdk"), filepath.Join(root, "called")
	for _, file := range []string{"bin/gcloud.cmd", "lib/gcloud.py", "platform/bundledpython/python.exe", "my python"} {
		path := filepath.Join(sdk, file)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte("#!/bin/sh\nprintf '%s\\n' \"$0\" \"$@\" >\"$CALLED\"\n"), 0o700))
	}
	const flag = `--description=Managed by salmon, "100%" ^ a|b`
	words := func(env ...string) []string {
		cli, err := gcloud.New("'" + filepath.Join(sdk, "bin/gcloud.cmd") + "'")
		require.NoError(t, err)
		cli.Env = slices.Concat(env, []string{"CALLED=" + called})
		step := engine.Step{Command: []string{"gcloud", "create"}, Flags: []string{flag}}
		require.NoError(t, cli.Run(t.Context(), engine.Batch{Step: step}))
		text, err := os.ReadFile(called)
		require.NoError(t, err)
		before, _, _ := strings.Cut(strings.ReplaceAll(string(text), sdk+"/", ""), "\n--format=none")
		return strings.Split(before, "\n")
	}

	assert.Equal(t, []string{"platform/bundledpython/python.exe", "-S", "lib/gcloud.py", "create", flag}, words())
	assert.Equal(t, []string{"my python", "-B", "lib/gcloud.py", "create", flag},
		words(`CLOUDSDK_PYTHON="`+sdk+`/my python"`, "cloudsdk_python_args=-B", "CLOUDSDK_PYTHON_SITEPACKAGES=1"))

	require.NoError(t, os.Remove(filepath.Join(sdk, "lib/gcloud.py")))
	assert.Equal(t, []string{"bin/gcloud.cmd", "create", flag}, words(), "somebody's wrapper is run as it is")
}
