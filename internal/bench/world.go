package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"salmon/internal/sandbox"
)

const stateFile = "terraform.tfstate"

// A world is a sandbox, and the size of the stack that is declared in it. Every command is made by one,
// so that none can reach another host.
type world struct {
	*sandbox.Server
	bench     *bench
	instances int
	env       []string
}

// newWorld starts with no resources and no state file.
func (b *bench) newWorld(instances int, operationTime time.Duration) (*world, error) {
	if err := os.RemoveAll(b.path(stateFile)); err != nil {
		return nil, err
	}
	server, err := sandbox.Start(sandbox.Options{Latency: b.latency, OperationTime: operationTime})
	if err != nil {
		return nil, err
	}
	// Many container images set this. gcloud then writes a few bytes at a time, which would raise the floor.
	base := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "PYTHONUNBUFFERED=") })
	return &world{server, b, instances, server.Env(b.path("gcloud-config"), tofuEnviron(b.dir, base))}, nil
}

// newSeededWorld starts with the stack up, and in OpenTofu's state file.
func (b *bench) newSeededWorld(instances int) (*world, error) {
	w, err := b.newWorld(instances, 0)
	if err != nil {
		return nil, err
	}
	state, err := b.seed.stateFor(instances)
	err = errors.Join(err, w.LoadJSON(b.seed.resourcesFor(instances).json()), os.WriteFile(b.path(stateFile), state, 0o600))
	if err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

func (w *world) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = w.bench.dir, slices.Clone(w.env)
	// An interrupt, unlike a kill, lets OpenTofu end its provider.
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 30 * time.Second
	return cmd
}

func (w *world) salmonCommand(ctx context.Context, verb work, flags ...string) *exec.Cmd {
	args := []string{string(verb), fmt.Sprint("--var=instances=", w.instances), "--gcloud=" + shellQuote(w.bench.path("gcloud"))}
	if verb == down {
		args = append(args, "--yes")
	}
	if w.bench.jobs > 0 {
		args = append(args, fmt.Sprint("--jobs=", w.bench.jobs))
	}
	return w.command(ctx, w.bench.salmon, append(args, flags...)...)
}

var tofuVerbs = map[work][]string{
	check: {"plan", "-detailed-exitcode"}, // a plan with changes exits 2
	up:    {"apply", "-auto-approve"},
	down:  {"destroy", "-auto-approve"},
}

func (w *world) tofuCommand(ctx context.Context, verb work) *exec.Cmd {
	args := slices.Concat(tofuVerbs[verb], []string{"-no-color", fmt.Sprint("-var=instances=", w.instances), "-var=sandbox=" + w.URL()})
	if w.bench.parallelism > 0 {
		args = append(args, fmt.Sprint("-parallelism=", w.bench.parallelism))
	}
	return w.command(ctx, w.bench.tofu.program, args...)
}

// sample runs the commands together, and also returns what they started.
func (w *world) sample(ctx context.Context, commands ...*exec.Cmd) (sample, []start, error) {
	used, err := runTogether(ctx, commands...)
	if err != nil {
		return sample{}, nil, err
	}
	s, starts, err := w.count()
	s.usage = used
	return s, starts, err
}

// count takes the processes and requests since it was last called.
func (w *world) count() (sample, []start, error) {
	starts, err := w.bench.starts.take()
	s := sample{processes: len(starts), mostLists: mostListsOfAKind(starts)}
	for _, request := range w.Requests() {
		// The others are the provider's look-ups of its identity, which the sandbox refuses.
		if strings.HasPrefix(request.Path, "/compute/") {
			s.requests++
		}
	}
	w.ClearRequests()
	return s, starts, err
}

func mostListsOfAKind(starts []start) (most int) {
	lists := map[string]int{}
	for _, s := range starts {
		if i := slices.Index(s.args, "list"); i >= 0 {
			kind := strings.Join(s.args[:i], " ")
			lists[kind]++
			most = max(most, lists[kind])
		}
	}
	return most
}

func (w *world) resources() resources {
	all := resources{}
	for _, path := range w.Resources() {
		all[path], _ = w.Resource(path)
	}
	return all
}
