//go:build linux

package warm

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"salmon/internal/proc"
)

// A call hands the loader a socket of its own and three streams. On that socket go four lines of JSON:
// an order to the loader, an answer from the fork once it is in its process group, the request, and the outcome.
// Until the request is sent, gcloud has done nothing. From then on, the fork does not need the loader.
type (
	order struct {
		Group int `json:"group"`
		// Words come before the first flag, and name the command.
		Words   []string `json:"words"`
		Modules []string `json:"modules"`
	}
	answer struct {
		Stale bool `json:"stale"`
	}
	request struct {
		Args [][]byte `json:"args"`
		// Set and Unset are how the environment differs from the loader's, so what the launcher added stays.
		Set   [][]byte `json:"set"`
		Unset [][]byte `json:"unset"`
		Dir   []byte   `json:"dir"`
	}
	outcome struct {
		Exit    int      `json:"exit"`
		Modules []string `json:"modules"`
	}
)

// pipeGrace is how long to wait for output that a process which has left the call's group holds open.
const pipeGrace = 10 * time.Second

// forkPatience is how long the loader may go without taking a call. It is less than the time that a read gets.
const forkPatience = 15 * time.Second

func (l *loader) call(ctx context.Context, c proc.Command) (proc.Result, error) {
	notRun := func(cause error) (proc.Result, error) {
		if ctx.Err() != nil {
			return proc.Result{}, ctx.Err()
		}
		return proc.Result{}, fmt.Errorf("%w: %w", ErrNotRun, cause)
	}
	req, err := l.newRequest(c)
	if err != nil {
		return proc.Result{}, err
	}
	if err := l.wait(ctx); err != nil {
		return notRun(err)
	}
	group, err := proc.NewGroup()
	if err != nil {
		return proc.Result{}, err
	}
	defer group.End()
	f, err := l.connect()
	if err != nil {
		return notRun(err)
	}
	defer f.close()
	defer context.AfterFunc(ctx, f.close)()

	line := bufio.NewReader(f.line)
	to, from := json.NewEncoder(f.line), json.NewDecoder(line)
	var ready answer
	if err = to.Encode(order{group.ID(), commandWords(c.Argv[1:]), l.takeLearned()}); err == nil {
		err = l.awaitAnswer(f, line)
	}
	if err == nil {
		err = from.Decode(&ready)
	}
	if err != nil {
		return notRun(err)
	} else if ready.Stale {
		return notRun(errStale)
	}

	output := f.stream(c.Stdin)
	end := outcome{Exit: -1} // a fork that says nothing was ended by a signal
	if to.Encode(req) == nil && from.Decode(&end) == nil {
		l.learn(end.Modules)
	} else if ctx.Err() != nil {
		return proc.Result{}, ctx.Err()
	}
	group.End() // what gcloud left running would hold its streams open
	stdout, stderr, err := output()
	if err != nil {
		return proc.Result{}, cmp.Or(ctx.Err(), err)
	}
	return proc.Result{Stdout: stdout, Stderr: stderr, Exit: end.Exit}, nil
}

// awaitAnswer waits for as long as the loader answers other calls, since it takes them one at a time.
func (l *loader) awaitAnswer(f *fork, line *bufio.Reader) error {
	defer func() { _ = f.line.SetReadDeadline(time.Time{}) }()
	for {
		before := l.answers.Load()
		_ = f.line.SetReadDeadline(time.Now().Add(forkPatience))
		if _, err := line.Peek(1); !errors.Is(err, os.ErrDeadlineExceeded) {
			l.answers.Add(1)
			return err
		}
		if l.answers.Load() == before {
			return errHung
		}
	}
}

func (l *loader) newRequest(c proc.Command) (request, error) {
	hasNUL := func(text string) bool { return strings.Contains(text, "\x00") }
	if slices.ContainsFunc(c.Argv, hasNUL) || slices.ContainsFunc(c.Env, hasNUL) {
		return request{}, errors.New("an argument or a variable holds a NUL byte")
	}
	dir, err := filepath.Abs(c.Dir)
	if err != nil && c.Dir == "" {
		dir, err = ".", nil // the folder has been deleted, which gcloud tolerates
	}
	req := request{Args: [][]byte{}, Set: [][]byte{}, Unset: [][]byte{}, Dir: []byte(dir)}
	for _, arg := range c.Argv[1:] {
		req.Args = append(req.Args, []byte(arg))
	}
	env := byName(c.Env)
	for name, value := range env {
		if loaded, ok := l.env[name]; !ok || loaded != value {
			req.Set = append(req.Set, []byte(name+"="+value))
		}
	}
	for name := range l.env {
		if _, ok := env[name]; !ok {
			req.Unset = append(req.Unset, []byte(name))
		}
	}
	return req, err
}

func commandWords(args []string) []string {
	isFlag := func(arg string) bool { return strings.HasPrefix(arg, "-") }
	const deepest = 6
	words := []string{}
	for _, arg := range args {
		if len(words) == deepest || len(words) > 0 && isFlag(arg) {
			break
		} else if !isFlag(arg) {
			words = append(words, arg)
		}
	}
	return words
}

// A fork is salmon's side of the socket and the streams of one call.
type fork struct {
	line                  *net.UnixConn
	stdin, stdout, stderr *os.File
}

func (l *loader) connect() (*fork, error) {
	line, theirLine, err := socketPair()
	if err != nil {
		return nil, err
	}
	theirStdin, stdin, errIn := os.Pipe()
	stdout, theirStdout, errOut := os.Pipe()
	stderr, theirStderr, errErr := os.Pipe()
	defer closeAll(theirLine, theirStdin, theirStdout, theirStderr)
	f := &fork{line, stdin, stdout, stderr}
	if err = errors.Join(errIn, errOut, errErr); err == nil {
		fds := syscall.UnixRights(int(theirLine.Fd()), int(theirStdin.Fd()), int(theirStdout.Fd()),
			int(theirStderr.Fd()))
		_, _, err = l.control.WriteMsgUnix([]byte{0}, fds, nil)
	}
	if err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

func (f *fork) close() { closeAll(f.line, f.stdin, f.stdout, f.stderr) }

// stream feeds the fork and collects what it prints. Call the result once the fork has ended.
func (f *fork) stream(input []byte) func() (stdout, stderr string, err error) {
	go func() {
		_, _ = f.stdin.Write(input) // gcloud need not read it
		closeAll(f.stdin)
	}()
	var stdout, stderr proc.Output
	var errOut, errErr error
	var copying sync.WaitGroup
	copying.Go(func() { _, errOut = io.Copy(&stdout, f.stdout) })
	copying.Go(func() { _, errErr = io.Copy(&stderr, f.stderr) })
	return func() (string, string, error) {
		deadline := time.Now().Add(pipeGrace)
		_, _ = f.stdout.SetReadDeadline(deadline), f.stderr.SetReadDeadline(deadline)
		copying.Wait()
		for _, err := range []error{errOut, errErr} {
			if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
				return "", "", err
			}
		}
		return stdout.String(), stderr.String(), nil
	}
}
