package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"

	"salmon/internal/sandbox"
)

func (a *app) sandboxCommand() *cobra.Command {
	var options sandbox.Options
	var loads []string
	cmd := &cobra.Command{
		Use:   "sandbox [-- COMMAND...]",
		Short: "Run a command, or your shell, against a local imitation of GCP",
		Long: `Run a command, or your shell, against a local imitation of GCP.

Inside, the real gcloud talks to an in-memory server, and sees none of your credentials.
It needs no account, and forgets everything when the command ends. Command nodes still run for real.
The exit status is the command's.`,
		Example: `  salmon sandbox
  salmon sandbox -- sh -c 'salmon up && salmon check'
  salmon sandbox --load instances.json --operation-time 5s -- salmon check
  salmon sandbox --apis-off --lag 30s -- salmon up`,
		RunE: func(_ *cobra.Command, argv []string) error {
			options.ListLag = options.Lag
			return a.runInSandbox(options, loads, argv)
		},
	}
	f := cmd.Flags()
	f.SetInterspersed(false)
	f.Var(duration(&options.Latency), "latency", "delay each request")
	f.Var(duration(&options.OperationTime), "operation-time", "how long a resource stays in its transitional status")
	f.Var(duration(&options.Lag), "lag", "how long a new project, API, account, role or grant is unknown to other APIs")
	f.BoolVar(&options.APIsOff, "apis-off", false, "start each project with its APIs off, as a new one is")
	f.StringArrayVar(&loads, "load", nil, "start from the resources in REST JSON at this `path`, a file or a folder")
	return cmd
}

func (a *app) runInSandbox(options sandbox.Options, loads, argv []string) error {
	server, err := sandbox.Start(options)
	if err != nil {
		return err
	}
	defer server.Close()
	for _, path := range loads {
		if err := server.Load(path); err != nil {
			return fmt.Errorf("--load: %w", err)
		}
	}
	config, err := os.MkdirTemp("", "salmon-sandbox-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(config)

	if len(argv) == 0 {
		argv = []string{userShell()}
		a.notice("gcloud in this shell talks to the sandbox at %s; exit to leave it", server.URL())
		defer a.notice("the sandbox has ended; gcloud is your own again")
	}
	putSalmonOnPath()
	child := exec.Command(argv[0], argv[1:]...)
	child.Env = server.Env(config, os.Environ())
	child.Stdin, child.Stdout, child.Stderr = a.stdin, a.stdout.to, a.stderr.to
	return a.runInForeground(child)
}

// putSalmonOnPath lets someone who has only built or unpacked salmon call it by name inside.
func putSalmonOnPath() {
	self, err := os.Executable()
	if _, absent := exec.LookPath("salmon"); absent != nil && err == nil {
		_ = os.Setenv("PATH", os.Getenv("PATH")+string(os.PathListSeparator)+filepath.Dir(self))
	}
}

func userShell() string {
	if runtime.GOOS == "windows" {
		return cmp.Or(os.Getenv("COMSPEC"), "cmd.exe")
	}
	return cmp.Or(os.Getenv("SHELL"), "/bin/sh")
}

// runInForeground waits for the child whatever the signal, since the child needs the sandbox to shut down cleanly. Its
// exit statuses are a shell's.
func (a *app) runInForeground(child *exec.Cmd) error {
	const cannotRun, notFound, signalled = 126, 127, 128
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer signal.Stop(signals)
	endWithSalmon(child)
	if err := child.Start(); err != nil {
		a.tell(err)
		if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
			return exitStatus(notFound)
		}
		return exitStatus(cannotRun)
	}

	ended := make(chan error)
	go func() { ended <- child.Wait() }()
	for {
		select {
		case s := <-signals:
			// A terminal has sent these to the child already.
			if typed := s == os.Interrupt || s == syscall.SIGQUIT; !typed || !isTerminal(a.stdin) {
				_ = child.Process.Signal(s)
			}
		case err := <-ended:
			exit, ok := errors.AsType[*exec.ExitError](err)
			if !ok {
				return err
			}
			if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
				return exitStatus(signalled + status.Signal())
			}
			return exitStatus(exit.ExitCode())
		}
	}
}
