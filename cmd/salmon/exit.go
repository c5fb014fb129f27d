package main

import (
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"salmon/engine"
	"salmon/internal/printable"
	"salmon/nodes"
	"salmon/report"
)

// An exitStatus ends a command that has already said why.
type exitStatus int

const (
	exitOK exitStatus = iota
	exitFailure
	exitDrift
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func statusOf(results []engine.Result, dryRun bool) exitStatus {
	status := exitOK
	for _, r := range results {
		switch {
		case r.Good() && dryRun && len(r.Plan.Strays) > 0:
			status = exitDrift
		case r.Good():
		case dryRun && r.Plan.Verdict != engine.Unknown:
			status = exitDrift
		default:
			return exitFailure
		}
	}
	return status
}

// A usageError is a mistake in the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// guarded turns a panic into an error.
func guarded(do func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("a bug in salmon: %v\n%s", r, strings.ReplaceAll(string(debug.Stack()), "\t", "  "))
		}
	}()
	return do()
}

// conclude tells the user the command's error, unless that has been done, and returns the exit status.
func (a *app) conclude(cmd *cobra.Command, err error) int {
	status, told := errors.AsType[exitStatus](err)
	if err != nil && !told {
		status = exitFailure
		if a.json && a.events == nil {
			a.events = report.NewJSON(a.stdout, report.Options{Command: cmd.Name()})
		}
		a.tell(err)
		if _, ok := errors.AsType[usageError](err); ok && !a.json {
			fmt.Fprintf(a.stderr, "See %s --help.\n", cmd.CommandPath())
		}
	}
	if a.events != nil {
		a.events.Finish(int(status))
	}
	if err := a.stdout.failure(); err != nil {
		a.notice("the output is incomplete: %v", err)
		status = exitFailure
	}
	return int(status)
}

func (a *app) tell(err error) {
	if a.events != nil {
		a.events.Error(err)
		return
	}
	problems, ok := errors.AsType[nodes.Problems](err)
	if !ok {
		problems = nodes.Problems{{Message: err.Error()}}
	}
	for _, problem := range problems {
		text := strings.Join(printable.Lines(problem.Error()), "\n  ")
		if problem.Pos.File == "" { // a position comes first, for editors to find
			text = "salmon: " + text
		}
		fmt.Fprintln(a.stderr, text)
	}
}
