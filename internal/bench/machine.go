package main

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"runtime"
	"strings"
)

// describeMachine names the hardware and the versions.
func (w *world) describeMachine(ctx context.Context) (string, error) {
	var versions []string
	for _, program := range []string{w.bench.salmon, w.bench.gcloud, w.bench.tofu.Program} {
		version, err := firstLineOf(w.command(ctx, program, "version"))
		if err != nil {
			return "", err
		}
		versions = append(versions, version)
	}
	return fmt.Sprintf("%d cores of %s, %.0f GiB, %s/%s. %s; Google provider %s.",
		runtime.NumCPU(), cmp.Or(procValue("/proc/cpuinfo", "model name"), "an unnamed CPU"),
		float64(procBytes("/proc/meminfo", "MemTotal"))/(1<<30), runtime.GOOS, runtime.GOARCH,
		strings.Join(versions, "; "), w.bench.tofu.ProviderVersion), nil
}

func firstLineOf(cmd *exec.Cmd) (string, error) {
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w", cmd, err)
	}
	line, _, _ := strings.Cut(string(output), "\n")
	return line, nil
}
