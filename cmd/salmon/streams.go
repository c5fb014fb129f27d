package main

import (
	"errors"
	"io"
	"os"
	"sync"
	"syscall"

	"charm.land/lipgloss/v2"
	"golang.org/x/term"
)

// An output is a stream that remembers its first failed write.
type output struct {
	to io.Writer

	mu  sync.Mutex
	err error
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	n, err := o.to.Write(p)
	if o.err == nil {
		o.err = err
	}
	return n, err
}

// fail records that something which belonged in the stream is not there.
func (o *output) fail(err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.err = err
}

// failure leaves out a closed pipe: its reader had what it wanted.
func (o *output) failure() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if errors.Is(o.err, syscall.EPIPE) {
		return nil
	}
	return o.err
}

func (o *output) isTerminal() bool {
	file, ok := o.to.(*os.File)
	return ok && isTerminal(file)
}

// screen returns how to measure the terminal, or nil if plain lines are wanted.
func (o *output) screen() func() (columns, rows int) {
	if !o.isTerminal() || os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb" {
		return nil
	}
	file := o.to.(*os.File)
	lipgloss.EnableLegacyWindowsANSI(file)
	return func() (int, int) {
		if columns, rows, err := term.GetSize(int(file.Fd())); err == nil && columns > 0 && rows > 0 {
			return columns, rows
		}
		return 80, 24
	}
}

func isTerminal(stream io.Reader) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
