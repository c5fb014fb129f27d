//go:build linux

package warm_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/internal/proc"
	"salmon/internal/sandbox"
	"salmon/internal/sandbox/sandboxtest"
	"salmon/internal/warm"
)

// patience is a timeout that only a failing test reaches.
const patience = 3 * time.Minute

// A rig is a sandbox and a gcloud loaded for it, from an SDK that the test may change.
type rig struct {
	*sandboxtest.Sandbox
	*warm.Gcloud
	t        *testing.T
	sdk      string
	mark     string
	failures []error
}

func newRig(t *testing.T, env ...string) *rig {
	t.Parallel()
	r := &rig{Sandbox: sandboxtest.New(t, sandbox.Options{}), t: t, sdk: linkSDK(t)}
	r.mark = "MARK=" + r.sdk
	r.Environ = slices.Concat(r.Environ, []string{r.mark, "CLOUDSDK_CORE_DISABLE_FILE_LOGGING=true"}, env)
	var err error
	r.Gcloud, err = warm.Load(r.launcher(), r.Environ, func(err error) { r.failures = append(r.failures, err) })
	require.NoError(t, err)
	t.Cleanup(r.Close)
	return r
}

// linkSDK makes an SDK of links to the real one, but for a launcher and a VERSION of its own.
func linkSDK(t *testing.T) string {
	launcher, err := exec.LookPath("gcloud")
	require.NoError(t, err)
	launcher, err = filepath.EvalSymlinks(launcher)
	require.NoError(t, err)
	script, err := os.ReadFile(launcher)
	require.NoError(t, err)
	sdk := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(sdk, "bin"), 0o755))
	// A process that another test starts must not inherit the file while it is open, or it could not be run.
	syscall.ForkLock.RLock()
	err = os.WriteFile(filepath.Join(sdk, "bin/gcloud"), script, 0o755)
	syscall.ForkLock.RUnlock()
	require.NoError(t, err)
	for _, name := range []string{"lib", "platform"} {
		require.NoError(t, os.Symlink(filepath.Join(launcher, "../..", name), filepath.Join(sdk, name)))
	}
	return sdk
}

func (r *rig) launcher() string { return filepath.Join(r.sdk, "bin/gcloud") }

func (r *rig) command(args string, env ...string) proc.Command {
	return proc.Command{
		Argv: append([]string{r.launcher()}, strings.Fields(args)...), Env: slices.Concat(r.Environ, env),
	}
}

func (r *rig) call(args string, env ...string) proc.Result {
	r.t.Helper()
	result, err := r.Run(r.t.Context(), r.command(args, env...))
	require.NoError(r.t, err)
	return result
}

// processes are those of the rig's gcloud, the loader first.
func (r *rig) processes() (pids []int) {
	files, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, file := range files {
		if env, _ := os.ReadFile(file); strings.Contains(string(env), r.mark+"\x00") {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(file)))
			if parentOf(pid) == os.Getpid() {
				pids = slices.Insert(pids, 0, pid)
			} else {
				pids = append(pids, pid)
			}
		}
	}
	return pids
}

func parentOf(pid int) (parent int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "PPid:")
	_, _ = fmt.Sscan(rest, &parent)
	return parent
}

func (r *rig) awaitProcesses(n int) []int {
	r.t.Helper()
	require.Eventually(r.t, func() bool { return len(r.processes()) == n }, patience, 20*time.Millisecond)
	return r.processes()
}

// hold starts a create, and returns while that waits for the sandbox's answer. Finish lets it go on.
func (r *rig) hold(ctx context.Context, name string) (finish func() (proc.Result, error)) {
	arrived, release, ended := make(chan struct{}), make(chan struct{}), make(chan struct{})
	r.OnWrite(func(sandbox.Request) {
		close(arrived)
		<-release
	})
	var result proc.Result
	var err error
	go func() {
		defer close(ended)
		result, err = r.Run(ctx,
			r.command("compute networks create "+name+" --subnet-mode=custom --project=demo-project"))
	}()
	select {
	case <-arrived:
	case <-ended:
		require.FailNow(r.t, "the call ended early", "%v %v", result, err)
	}
	return func() (proc.Result, error) {
		close(release)
		<-ended
		return result, err
	}
}

func TestACallIsTheSameBothWays(t *testing.T) {
	r := newRig(t)
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "flags.yaml"), []byte("--format: json(name)\n"), 0o600))
	const where = " --project=demo-project --zone=europe-west1-b"
	commands := []proc.Command{
		r.command("compute instances create vm --flags-file=- --format=json(metadata.items)" + where),
		r.command("compute instances describe vm --flags-file=flags.yaml" + where),
		r.command("compute instances describe absent" + where),
		r.command("compute instances list --no-such-flag=\xff"),
		r.command("compute instances lsit"),
		r.command("compute instances delete vm --quiet"+where, "CLOUDSDK_CORE_USER_OUTPUT_ENABLED=false"),
	}
	commands[0].Stdin = []byte(`{"--metadata": {"text": "a,b\r\n🐟 ` + strings.Repeat("x", 100_000) + `"}}`)
	commands[1].Dir = dir

	var exits []int
	transcript := func(run func(context.Context, proc.Command) (proc.Result, error)) (results []proc.Result) {
		for _, c := range commands {
			result, err := run(t.Context(), c)
			require.NoError(t, err)
			results, exits = append(results, result), append(exits, result.Exit)
		}
		return results
	}
	plain, plainRequests := transcript(proc.Run), r.Transcript(r.Requests())
	r.ClearRequests()
	assert.Equal(t, plain, transcript(r.Run))
	assert.Equal(t, plainRequests, r.Transcript(r.Requests()))
	assert.Contains(t, plainRequests, `a,b\r\n`)
	assert.Equal(t, []int{0, 0, 1, 2, 2, 0}, exits[:len(commands)])
}

func TestCallsShareNothing(t *testing.T) {
	r := newRig(t, "CLOUDSDK_COMPUTE_REGION=loaded")
	const show = "config list --format=value(core.project,core.account,compute.zone,compute.region)"
	assert.Equal(t, "first\tme@example.com\tz\tloaded\n",
		r.call(show+" --project=first --account=me@example.com", "CLOUDSDK_COMPUTE_ZONE=z").Stdout)
	without := r.command(show)
	without.Env = slices.DeleteFunc(without.Env, func(entry string) bool { return strings.HasSuffix(entry, "=loaded") })
	result, err := r.Run(t.Context(), without)
	require.NoError(t, err)
	assert.Empty(t, strings.TrimSpace(result.Stdout))

	const token = "auth print-access-token"
	assert.Equal(t, "secret\n", r.call(token, "CLOUDSDK_AUTH_ACCESS_TOKEN=secret").Stdout)
	assert.Equal(t, "dummy\n", r.call(token).Stdout)

	invocation := func() string {
		_, id, found := strings.Cut(r.call("compute networks list --project=demo-project --log-http").Stderr,
			"invocation-id/")
		require.True(t, found)
		return strings.Fields(id)[0]
	}
	assert.NotEqual(t, invocation(), invocation())

	loader := r.awaitProcesses(1)
	require.Zero(t, r.call("config set account new@example.com").Exit)
	assert.Equal(t, "\tnew@example.com\t\tloaded\n", r.call(show).Stdout, "a login counts from the next call")
	assert.NotEqual(t, loader, r.awaitProcesses(1), "imports read the configuration too")
	assert.Equal(t, "\t\t\tloaded\n", r.call(show, "CLOUDSDK_CONFIG="+t.TempDir()).Stdout)
	assert.Empty(t, r.failures)
}

func TestForksInheritNoFile(t *testing.T) {
	for setting, wantLogs := range map[string]int{"DISABLE_FILE_LOGGING=true": 0, "DISABLE_FILE_LOGGING=false": 2} {
		t.Run(setting, func(t *testing.T) {
			config := t.TempDir()
			r := newRig(t, "CLOUDSDK_CORE_"+setting, "CLOUDSDK_CONFIG="+config)
			for range 2 {
				require.Zero(t, r.call("compute networks list --project=demo-project").Exit)
			}
			logs, _ := filepath.Glob(filepath.Join(config, "logs/*/*.log"))
			assert.Len(t, logs, wantLogs, "each call has a log of its own, or none")

			descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", r.awaitProcesses(1)[0]))
			require.NotEmpty(t, descriptors)
			for _, descriptor := range descriptors {
				target, _ := os.Readlink(descriptor)
				assert.NotContains(t, target, config, "a log or a database is open")
			}
		})
	}
}

func TestAnUpdatedSDKIsLoadedAfresh(t *testing.T) {
	r := newRig(t)
	finish := r.hold(t.Context(), "old")
	old := r.awaitProcesses(2)
	require.NoError(t, os.WriteFile(filepath.Join(r.sdk, "VERSION"), []byte("9999.0.0\n"), 0o644))
	assert.Zero(t, r.call("config list").Exit)

	result, err := finish()
	require.NoError(t, err)
	assert.Zero(t, result.Exit, "the call under way goes on")
	assert.NotContains(t, old, r.awaitProcesses(1)[0])
	assert.Empty(t, r.failures)

	r.Close()
	r.awaitProcesses(0)
	_, err = r.Run(t.Context(), r.command("config list"))
	assert.ErrorIs(t, err, warm.ErrNotRun)
}

func TestHowACallEnds(t *testing.T) {
	r := newRig(t)
	ctx, cancel := context.WithCancel(t.Context())
	finish := r.hold(ctx, "given-up")
	cancel()
	loader := r.awaitProcesses(1)[0]
	_, err := finish()
	require.ErrorIs(t, err, context.Canceled)

	finish = r.hold(t.Context(), "killed")
	require.NoError(t, syscall.Kill(r.awaitProcesses(2)[1], syscall.SIGKILL))
	result, err := finish()
	require.NoError(t, err, "it may have written, so it must not count as not run")
	assert.Equal(t, -1, result.Exit)

	finish = r.hold(t.Context(), "orphaned")
	require.NoError(t, syscall.Kill(loader, syscall.SIGKILL))
	result, err = finish()
	require.NoError(t, err)
	assert.Zero(t, result.Exit, "a fork does not need the loader")

	for range 2 {
		_, err = r.Run(t.Context(), r.command("compute networks create never --project=demo-project"))
		require.ErrorIs(t, err, warm.ErrNotRun)
	}
	assert.Len(t, r.failures, 1)
	assert.Len(t, r.Writes(), 3)
	r.awaitProcesses(0)
}

func TestAHungLoaderIsGivenUp(t *testing.T) {
	r := newRig(t)
	require.NoError(t, r.Wait(t.Context()))
	require.NoError(t, syscall.Kill(r.awaitProcesses(1)[0], syscall.SIGSTOP))
	_, err := r.Run(t.Context(), r.command("compute networks create never --project=demo-project"))
	require.ErrorIs(t, err, warm.ErrNotRun)
	require.Len(t, r.failures, 1)
	assert.ErrorContains(t, r.failures[0], "does not answer")
	r.awaitProcesses(0)
	assert.Empty(t, r.Writes())
}

// removal makes a bucket and returns the command that removes it, for which gcloud starts workers.
func (r *rig) removal(env ...string) proc.Command {
	r.MustDo("POST", "/storage/v1/b?project=demo-project", `{"name": "shop-data"}`)
	r.MustDo("POST", "/upload/storage/v1/b/shop-data/o?name=report", "text")
	return r.command("storage rm gs://shop-data --recursive --project=demo-project",
		append(env, "CLOUDSDK_STORAGE_PROCESS_COUNT=2", "CLOUDSDK_STORAGE_THREAD_COUNT=1")...)
}

func TestACallCanSpawnWorkers(t *testing.T) {
	// Loaded for client certificates, gcloud makes each worker a new Python. The call itself has no certificate.
	const certificates = "CLOUDSDK_CONTEXT_AWARE_USE_CLIENT_CERTIFICATE="
	r := newRig(t, certificates+"true")
	removal := r.removal(certificates + "false")
	r.OnWrite(func(sandbox.Request) {
		assert.True(t, slices.ContainsFunc(r.processes(), func(pid int) bool {
			argv, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
			return strings.Contains(string(argv), "spawn_main")
		}), "no worker was spawned")
	})
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	result, err := r.Run(ctx, removal)
	require.NoError(t, err)
	assert.Zero(t, result.Exit, result.Stderr)
	assert.Len(t, r.Writes(), 2)
}

func TestAKilledCallDoesNotWaitForItsWorkers(t *testing.T) {
	r := newRig(t)
	removal := r.removal()
	r.OnWrite(func(sandbox.Request) {
		all := r.processes()
		for _, pid := range all {
			if parentOf(pid) == all[0] {
				assert.NoError(t, syscall.Kill(pid, syscall.SIGKILL))
			}
		}
	})
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	result, err := r.Run(ctx, removal)
	require.NoError(t, err)
	assert.Equal(t, -1, result.Exit)
	r.awaitProcesses(1)
}

func TestALoaderThatCannotStartSaysWhy(t *testing.T) {
	r := newRig(t, "CLOUDSDK_PYTHON_ARGS=/no/such/script")
	require.ErrorContains(t, r.Wait(t.Context()), "/no/such/script")
	_, err := r.Run(t.Context(), r.command("config list"))
	assert.ErrorIs(t, err, warm.ErrNotRun)
}
