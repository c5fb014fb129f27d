package sandboxtest

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/stretchr/testify/require"

	"salmon/internal/proc"
	"salmon/internal/sandbox"
	"salmon/internal/warm"
	"salmon/nodes/gcp/gcloud"
)

// Tests share a loaded gcloud, which ends with the test binary. Each call brings its own sandbox's environment.
// SALMON_GCLOUD_START=plain runs them without it.
func start() gcloud.Start {
	return cmp.Or(gcloud.Start(os.Getenv("SALMON_GCLOUD_START")), gcloud.Auto)
}

// lost fails a run that asks for a warm start. Otherwise it would fall back to a plain one and test nothing.
func lost(why string) {
	if start() == gcloud.Warm {
		panic("SALMON_GCLOUD_START is warm, but " + why)
	}
}

// loadingEnv is that of a sandbox which no test uses. Loading writes nothing, so its folder is never made.
var loadingEnv = sync.OnceValues(func() ([]string, error) {
	server, err := sandbox.Start(sandbox.Options{})
	if err != nil {
		return nil, err
	}
	return server.Env(filepath.Join(os.TempDir(), "salmon-unused-"+rand.Text()), os.Environ()), nil
})

var sharedCLI = sync.OnceValues(func() (*gcloud.CLI, error) {
	cli, err := gcloud.New("")
	if err != nil {
		return nil, err
	}
	if cli.Env, err = loadingEnv(); err != nil {
		return nil, err
	}
	return cli, cli.Load(context.Background(), start(), func(how string) {
		if !strings.HasPrefix(how, "gcloud starts warm") {
			lost(how)
		}
	})
})

// CLI returns salmon's gcloud backend, pointed at the sandbox. Do not close it.
func (s *Sandbox) CLI() *gcloud.CLI {
	s.t.Helper()
	shared, err := sharedCLI()
	require.NoError(s.t, err)
	cli := *shared
	cli.Env = s.Environ
	return &cli
}

// bareGcloud has none of the backend's settings.
var bareGcloud = sync.OnceValues(func() (*warm.Gcloud, error) {
	launcher, err := exec.LookPath("gcloud")
	if err != nil {
		return nil, err
	}
	env, err := loadingEnv()
	if err != nil {
		return nil, err
	}
	return warm.Load(launcher, env, func(err error) { lost(err.Error()) })
})

func run(ctx context.Context, command proc.Command) (proc.Result, error) {
	if start() != gcloud.Plain {
		if loaded, err := bareGcloud(); err == nil {
			if result, err := loaded.Run(ctx, command); !errors.Is(err, warm.ErrNotRun) {
				return result, err
			}
		}
	}
	return proc.Run(ctx, command)
}
