// Package proc runs child processes that cannot outlive salmon.
package proc

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"time"
)

// A Command is a process to run, with no shell and no terminal.
type Command struct {
	Argv []string
	// Env is the whole environment. Of two values for a name the last counts.
	Env   []string
	Dir   string
	Stdin []byte
	// Files are inherited as descriptors 3 and up.
	Files []*os.File
}

// A Result is what a process that ran to its end left behind.
type Result struct {
	Stdout, Stderr string
	// Exit is the exit status, or -1 if a signal ended the process.
	Exit int
}

// pipeGrace is how long to wait for output that a process's own children hold open.
const pipeGrace = time.Second

// Run runs the command to its end. The error is that of a process which could not start, or was ended by the context; a
// bad exit status is not an error.
func Run(ctx context.Context, c Command) (Result, error) {
	var stdout, stderr Output
	cmd := exec.CommandContext(ctx, c.Argv[0], c.Argv[1:]...)
	cmd.Env, cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = c.Env, c.Dir, &stdout, &stderr, pipeGrace
	cmd.ExtraFiles = c.Files
	if c.Stdin != nil {
		cmd.Stdin = bytes.NewReader(c.Stdin)
	}
	release, err := confine(cmd)
	if err != nil {
		return Result{}, err
	}
	defer release()

	err = cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && ctx.Err() != nil {
		return Result{}, ctx.Err()
	} else if err != nil && !exited && !errors.Is(err, exec.ErrWaitDelay) {
		return Result{}, err
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Exit: cmd.ProcessState.ExitCode()}, nil
}

// An Output collects what a process prints without the copies that a growing buffer leaves behind,
// which for a long list are most of salmon's memory.
type Output []string

func (p *Output) String() string { return strings.Join(*p, "") }

func (p *Output) Write(data []byte) (int, error) {
	*p = append(*p, string(data))
	return len(data), nil
}
