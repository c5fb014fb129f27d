package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"time"
)

// runTogether starts the commands at once, and adds up what they cost. Each must exit 0.
func runTogether(ctx context.Context, commands ...*exec.Cmd) (usage, error) {
	var (
		total   usage
		errs    []error
		pids    []int
		mu      sync.Mutex
		running sync.WaitGroup
	)
	began := time.Now()
	for _, cmd := range commands {
		var output bytes.Buffer
		cmd.Stdout, cmd.Stderr = &output, &output
		if err := cmd.Start(); err != nil {
			running.Wait()
			return total, err
		}
		pids = append(pids, cmd.Process.Pid)
		running.Go(func() {
			ownCPU, ownErr := ownCPUAtExit(cmd.Process.Pid)
			err := errors.Join(ownErr, cmd.Wait())
			mu.Lock()
			defer mu.Unlock()
			if err != nil {
				errs = append(errs, fmt.Errorf("%s: %w\n%s", cmd, err, lastLines(output.String())))
				return
			}
			total.wall = time.Since(began)
			total.cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
			total.ownCPU += ownCPU
		})
	}
	ended := make(chan struct{})
	go func() {
		running.Wait()
		close(ended)
	}()
	own, tree := watchMemory(pids, ended)
	total.ownMemory, total.treeMemory = own, tree
	if ctx.Err() != nil {
		return total, context.Cause(ctx)
	}
	return total, errors.Join(errs...)
}

// watchMemory samples, since the kernel's figure at exit mixes a process with its parent and its children.
func watchMemory(pids []int, ended <-chan struct{}) (own, tree int64) {
	const (
		period    = 10 * time.Millisecond
		treeEvery = 20 // finding the tree means reading all of /proc
	)
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for i := 0; ; i++ {
		for _, pid := range pids {
			own = max(own, peakMemory(pid))
		}
		if i%treeEvery == 0 {
			tree = max(tree, treeMemory(pids))
		}
		select {
		case <-ticker.C:
		case <-ended:
			return own, max(own, tree)
		}
	}
}

func lastLines(output string) string {
	const most = 30
	lines := strings.Split(strings.TrimSpace(output), "\n")
	return strings.Join(lines[max(0, len(lines)-most):], "\n")
}
