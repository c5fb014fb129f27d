// Package sandboxtest gives a test a sandbox, and the real gcloud pointed at it.
package sandboxtest

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"salmon/internal/proc"
	"salmon/internal/sandbox"
)

// A Sandbox is a running server that ends with its test.
type Sandbox struct {
	*sandbox.Server
	// Environ is the whole environment for a process that is to use the sandbox.
	Environ []string

	t testing.TB
	// config is the folder of its gcloud.
	config string
	// cleared are the requests that ClearRequests has taken from the server.
	cleared []sandbox.Request
	// handler is the server's own. reads are those under way, by their access token.
	handler http.Handler
	reads   sync.Map
	// ran and replayed count the calls of gcloud.
	ran, replayed atomic.Int64
}

// New starts a sandbox. It skips the test under -short, and fails it when
// gcloud is not on PATH.
func New(t testing.TB, options sandbox.Options) *Sandbox {
	t.Helper()
	if testing.Short() {
		t.Skip("runs the real gcloud")
	}
	_, err := exec.LookPath("gcloud")
	require.NoError(t, err, "this test runs the real gcloud: use `make test`, or `go test -short` to leave it out")

	s := &Sandbox{t: t, config: t.TempDir()}
	options.Intercept = s.intercept
	s.Server, err = sandbox.Start(options)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	s.Environ = s.Env(s.config, os.Environ())
	t.Cleanup(s.saveTranscript)
	s.holdToBudget()
	return s
}

// HasAlpha reports whether the gcloud on PATH has its alpha component, which conda-forge's lacks.
// make test says so when it does not.
func HasAlpha() bool { return hasTrack("alpha") }

// HasBeta is the same for the beta component.
func HasBeta() bool { return hasTrack("beta") }

func hasTrack(track string) bool {
	program, err := exec.LookPath("gcloud")
	if err == nil {
		program, err = filepath.EvalSymlinks(program)
	}
	if err == nil {
		_, err = os.Stat(filepath.Join(filepath.Dir(program), "..", "lib", "surface", track))
	}
	return err == nil
}

// A Result is what a gcloud call printed, and how it exited.
type Result struct {
	Stdout, Stderr string
	Exit           int
}

// TryGcloud runs gcloud with --quiet, however that ends.
func (s *Sandbox) TryGcloud(args ...string) Result {
	s.t.Helper()
	s.ran.Add(1)
	result, err := run(s.t.Context(),
		proc.Command{Argv: append([]string{"gcloud", "--quiet"}, args...), Env: s.Environ})
	require.NoError(s.t, err)
	return Result(result)
}

// Gcloud runs gcloud with --quiet, requires it to succeed, and gives its standard output.
func (s *Sandbox) Gcloud(args ...string) string {
	s.t.Helper()
	result := s.TryGcloud(args...)
	require.Zero(s.t, result.Exit, "gcloud %s\n%s", strings.Join(args, " "), result.Stderr)
	return result.Stdout
}

// MustDo is Server.Do, required to succeed.
func (s *Sandbox) MustDo(method, target, body string) gjson.Result {
	s.t.Helper()
	answer, err := s.Do(method, target, body)
	require.NoError(s.t, err)
	return gjson.Parse(answer)
}

// MustGet is Server.Resource, required to exist.
func (s *Sandbox) MustGet(path string) gjson.Result {
	s.t.Helper()
	found, ok := s.Resource(path)
	require.True(s.t, ok, "the sandbox has no %s", path)
	return gjson.Parse(found)
}

// MustPatch is Server.Patch, required to succeed.
func (s *Sandbox) MustPatch(path, patch string) {
	s.t.Helper()
	require.NoError(s.t, s.Patch(path, patch))
}

// MustAddFault is Server.AddFault, required to succeed.
func (s *Sandbox) MustAddFault(fault sandbox.Fault) {
	s.t.Helper()
	require.NoError(s.t, s.AddFault(fault))
}
