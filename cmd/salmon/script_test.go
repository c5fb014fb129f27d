//go:build unix

package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"salmon/internal/sandbox"
	"salmon/internal/sandbox/sandboxtest"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"salmon": main}) }

// TestScripts runs the scripts that testdata/scripts/README.md describes.
func TestScripts(t *testing.T) {
	// Under nohup, salmon would inherit that SIGHUP is ignored. A signal that is caught is not inherited.
	if signal.Ignored(syscall.SIGHUP) {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "../../testdata/scripts",
		Setup:               enterSandbox,
		RequireExplicitExec: true,
		Condition:           func(name string) (bool, error) { return name == "beta" && sandboxtest.HasBeta(), nil },
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "start": start, "signal": send, "ends": ends, "await": await, "gone": gone,
			"listening": listening, "get": get, "fault": fault, "writes": writes,
		},
	})
}

// A scene is what a script's commands share.
type scene struct {
	server  *sandbox.Server
	process *exec.Cmd
}

func sceneOf(ts *testscript.TestScript) *scene { return ts.Value(scene{}).(*scene) }

// enterSandbox gives every script one, so that no mistake in a script can reach Google.
func enterSandbox(env *testscript.Env) error {
	server, err := sandbox.Start(sandbox.Options{})
	if err != nil {
		return err
	}
	env.Defer(func() { _ = server.Close() })
	env.Values[scene{}] = &scene{server: server}
	if python := os.Getenv("CLOUDSDK_PYTHON"); python != "" {
		env.Setenv("CLOUDSDK_PYTHON", python)
	}
	env.Setenv("HOME", env.WorkDir)
	env.Setenv("GORACE", "atexit_sleep_ms=0")
	config := env.WorkDir + "/.gcloud"
	err = os.Mkdir(config, 0o700) // The sandbox's certificate goes there.
	env.Vars = server.Env(config, env.Vars)
	return err
}

func requireStatus(ts *testscript.TestScript, want string, err error) {
	status := "0"
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = strconv.Itoa(exit.ExitCode())
	} else {
		ts.Check(err)
	}
	if status != want {
		ts.Fatalf("the exit status is %s, not %s", status, want)
	}
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	requireStatus(ts, args[0], ts.Exec(args[1], args[2:]...))
}

func start(ts *testscript.TestScript, _ bool, args []string) {
	// Only Exec knows the script's environment.
	ts.Check(ts.Exec("sh", "-c", "export -p >.env"))
	log, err := os.Create(ts.MkAbs("log"))
	ts.Check(err)
	defer log.Close()
	process := exec.Command("sh", append([]string{"-c", `. ./.env && exec "$@"`, "sh"}, args...)...)
	process.Dir, process.Env, process.Stdout, process.Stderr = ts.MkAbs("."), []string{}, log, log
	ts.Check(process.Start())
	sceneOf(ts).process = process
	ts.Defer(func() { _ = process.Process.Kill(); _ = process.Wait() })
}

func send(ts *testscript.TestScript, _ bool, args []string) {
	signals := map[string]syscall.Signal{
		"INT": syscall.SIGINT, "TERM": syscall.SIGTERM, "HUP": syscall.SIGHUP, "KILL": syscall.SIGKILL,
	}
	ts.Check(sceneOf(ts).process.Process.Signal(signals[args[0]]))
}

// patience is a timeout that only a failing test reaches.
const patience = 3 * time.Minute

func ends(ts *testscript.TestScript, _ bool, args []string) {
	process := sceneOf(ts).process
	defer time.AfterFunc(patience, func() { _ = process.Process.Signal(syscall.SIGQUIT) }).Stop()
	err := process.Wait()
	fmt.Fprint(ts.Stdout(), ts.ReadFile("log"))
	requireStatus(ts, args[0], err)
}

func eventually(ts *testscript.TestScript, what string, holds func() bool) {
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			ts.Fatalf("waited in vain for %s; the log has:\n%s", what, ts.ReadFile("log"))
		}
	}
}

func await(ts *testscript.TestScript, _ bool, args []string) {
	pattern := regexp.MustCompile("(?m)" + append(args, "")[1])
	eventually(ts, strings.Join(args, " "), func() bool {
		text, err := os.ReadFile(ts.MkAbs(args[0]))
		return err == nil && pattern.Match(text)
	})
}

func gone(ts *testscript.TestScript, _ bool, args []string) {
	pid, err := strconv.Atoi(strings.TrimSpace(ts.ReadFile(args[0])))
	ts.Check(err)
	eventually(ts, "the end of the process in "+args[0], func() bool {
		// In a container nothing may be there to reap an orphan.
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		return syscall.Kill(pid, 0) != nil || strings.Contains(string(stat), ") Z ")
	})
}

func listening(ts *testscript.TestScript, _ bool, _ []string) {
	const line = `listening on (http://127\.0\.0\.1:\d+)\n`
	await(ts, false, []string{"log", line})
	ts.Setenv("URL", regexp.MustCompile(line).FindStringSubmatch(ts.ReadFile("log"))[1])
}

func get(ts *testscript.TestScript, _ bool, args []string) {
	reply, err := http.Get(args[0])
	ts.Check(err)
	defer reply.Body.Close()
	fmt.Fprintln(ts.Stdout(), reply.Status)
	_, err = io.Copy(ts.Stdout(), reply.Body)
	ts.Check(err)
}

func fault(ts *testscript.TestScript, _ bool, args []string) {
	reply, err := http.Post(sceneOf(ts).server.URL()+"/sandbox/faults", "application/json", strings.NewReader(args[0]))
	ts.Check(err)
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		ts.Fatalf("the sandbox refused the fault: %s", reply.Status)
	}
}

func writes(ts *testscript.TestScript, _ bool, args []string) {
	server := sceneOf(ts).server
	if made := server.Writes(); strconv.Itoa(len(made)) != args[0] {
		ts.Fatalf("the sandbox was asked for %d writes, not %s: %v", len(made), args[0], made)
	}
	server.ClearRequests()
}
