package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"
)

// runTogether starts the commands at once, and adds up what they cost. Each must exit 0.
func runTogether(ctx context.Context, commands ...*exec.Cmd) (total usage, err error) {
	outputs := make([]bytes.Buffer, len(commands))
	stopWatching := watchMemory()
	began := time.Now()
	for i, cmd := range commands {
		cmd.Stdout, cmd.Stderr = &outputs[i], &outputs[i]
		err = errors.Join(err, cmd.Start())
	}
	for i, cmd := range commands {
		if failure := cmd.Wait(); failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w\n%s", cmd, failure, lastLines(outputs[i].String())))
		} else {
			total.cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
		}
	}
	total.wall, total.memory = time.Since(began), stopWatching()
	total.cpu += reapOrphans()
	if ctx.Err() != nil {
		return total, context.Cause(ctx)
	}
	return total, err
}

// watchMemory samples, since the kernel keeps no peak of a sum.
func watchMemory() (stop func() (peak int64)) {
	ended, result := make(chan struct{}), make(chan int64)
	go func() {
		var peak int64
		for tick := time.Tick(100 * time.Millisecond); ; {
			select {
			case <-tick:
				peak = max(peak, memoryOfDescendants())
			case <-ended:
				result <- peak
				return
			}
		}
	}()
	return func() int64 {
		close(ended)
		return <-result
	}
}

func lastLines(output string) string {
	const most = 30
	lines := strings.Split(strings.TrimSpace(output), "\n")
	return strings.Join(lines[max(0, len(lines)-most):], "\n")
}
