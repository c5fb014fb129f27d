package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const exitDrift = 2

type trial struct {
	options
	out io.Writer
	// prefix starts the name of all that it makes.
	prefix string
	log    strings.Builder
	// printed is the standard output of the last stage.
	printed strings.Builder
}

// try stops at the first stage that goes wrong, and takes the stack down whatever has happened.
func (t *trial) try(interrupted context.Context, s stack) (err error) {
	if interrupted.Err() != nil {
		return fmt.Errorf("the stack %s was not tried, since the trial was interrupted", s.name)
	}
	dir, err := os.MkdirTemp("", "salmon-trial-")
	if err != nil {
		return err
	}
	name := t.prefix + "-" + s.name
	recipe, imported := filepath.Join(dir, "salmon.yaml"), filepath.Join(dir, "imported.yaml")
	text := fmt.Sprintf("stack: %s\nproject: %q\nzone: %q\n%s", name, t.project, t.zone, s.nodes)
	if err := os.WriteFile(recipe, []byte(text), 0o600); err != nil {
		return err
	}
	salmon := func(title string, want int, args ...string) func() error {
		return func() error { return t.stage(s.name+": "+title, want, t.salmon, args...) }
	}
	byHand := strings.Fields(strings.NewReplacer("STACK", name, "ZONE", t.zone).Replace(s.byHand))
	for _, stage := range []func() error{
		salmon("check", exitDrift, "check", "-f", recipe),
		salmon("up", 0, "up", "-v", "-f", recipe),
		salmon("up again", 0, "up", "--json", "-f", recipe),
		func() error { return t.wroteNothing(s) },
		func() error {
			return t.stage(s.name+": a change by hand", 0, t.gcloud,
				append(byHand, "--project="+t.project, "--quiet")...)
		},
		salmon("check finds it", exitDrift, "check", "-f", recipe),
		salmon("up mends it", 0, "up", "-v", "-f", recipe),
		salmon("import", 0, "import", "--project", t.project, "--stack", name, "--name", name+"*", "--kind", s.kinds),
		func() error { return os.WriteFile(imported, []byte(t.printed.String()), 0o600) },
		salmon("check the import", 0, "check", "-f", imported),
	} {
		if err = stage(); interrupted.Err() != nil {
			err = fmt.Errorf("%s: the trial was interrupted", s.name)
		}
		if err != nil {
			break
		}
	}
	down := salmon("down", 0, "down", "-v", "--yes", "-f", recipe)
	if failure := down(); failure != nil {
		if err = errors.Join(err, failure); down() != nil { // a signal may have ended the first
			return errors.Join(err, fmt.Errorf("SOME OF %s MAY BE LEFT: run %s down -f %s", name, t.salmon, recipe))
		}
	}
	return errors.Join(err, os.RemoveAll(dir))
}

func (t *trial) wroteNothing(s stack) error {
	if strings.Contains(t.printed.String(), `"type":"step"`) {
		return fmt.Errorf("%s: up again: it ran a step, where the first up had left nothing to do", s.name)
	}
	return nil
}

// stage runs a program to its end, and records it.
func (t *trial) stage(title string, want int, program string, args ...string) error {
	fmt.Fprintf(t.out, "\n%s ... ", title)
	var stderr strings.Builder
	t.printed.Reset()
	cmd, began := exec.Command(program, args...), time.Now()
	cmd.Stdout, cmd.Stderr = &t.printed, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		stderr.WriteString(err.Error() + "\n")
	}
	status, took := cmd.ProcessState.ExitCode(), time.Since(began).Round(time.Second)
	fmt.Fprintf(&t.log, "\n## %s\n\nExit status %d, after %s.\n\n````\n$ %s %s\n%s%s````\n",
		title, status, took, filepath.Base(program), strings.Join(args, " "), t.printed.String(), stderr.String())
	if status != want {
		fmt.Fprintf(t.out, "FAILED\n%s%s", t.printed.String(), stderr.String())
		return fmt.Errorf("%s: the exit status is %d, not %d", title, status, want)
	}
	fmt.Fprintf(t.out, "ok (%s)", took)
	return nil
}
