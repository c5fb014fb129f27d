package main

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"
)

// adoptOrphans makes this process the parent of what a tool does not wait for, so that its CPU time counts too.
func adoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// reapOrphans waits for every child, and returns their CPU time.
func reapOrphans() (cpu time.Duration) {
	for {
		var used unix.Rusage
		if _, err := unix.Wait4(-1, nil, 0, &used); err != nil && !errors.Is(err, unix.EINTR) {
			return cpu
		}
		cpu += time.Duration(used.Utime.Nano() + used.Stime.Nano())
	}
}
