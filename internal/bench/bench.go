package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"salmon/internal/opentofu"
)

var (
	//go:embed salmon.yaml
	recipe []byte
	//go:embed stack.tf
	tofuStack []byte
)

// A bench holds the tools, the folder that they run in, and what has been measured.
type bench struct {
	options
	dir    string
	gcloud string
	tofu   opentofu.Install
	seed   seed

	machine string
	results results
}

func newBench(ctx context.Context, o options, dir string) (b *bench, err error) {
	b = &bench{options: o, dir: dir, results: results{}}
	if b.salmon, err = findProgram(o.salmon); err != nil {
		return nil, fmt.Errorf("%w: run make bench, or name a binary with --salmon", err)
	}
	if b.gcloud, err = findProgram("gcloud"); err != nil {
		return nil, fmt.Errorf("%w: run make bench, which installs it", err)
	}
	if b.tofu, err = opentofu.Need(ctx, o.tofuEnv); err != nil {
		return nil, err
	}
	if err := b.setUp(recipe, tofuStack); err != nil {
		return nil, err
	}
	return b, b.warmUp(ctx)
}

// setUp makes the folder that the tools run in, with one stack as each of them declares it.
func (b *bench) setUp(forSalmon, forTofu []byte) error {
	return errors.Join(
		os.MkdirAll(b.dir, 0o700),
		os.WriteFile(b.path("salmon.yaml"), forSalmon, 0o600),
		os.WriteFile(b.path("stack.tf"), forTofu, 0o600),
		b.tofu.Configure(b.dir),
	)
}

// warmUp runs each tool once untimed, and keeps what OpenTofu made as the seed of all larger stacks.
func (b *bench) warmUp(ctx context.Context) error {
	log.Print("warming up on a stack of one instance")
	w, err := b.newWorld(size{instances: 1, rules: 1}, 0)
	if err != nil {
		return err
	}
	defer w.Close()
	if b.machine, err = w.describeMachine(ctx); err != nil {
		return err
	}
	for _, cmd := range []*exec.Cmd{
		w.tofuInit(ctx), w.tofuCommand(ctx, up), w.salmonCommand(ctx, salmon, check),
	} {
		if _, err := runTogether(ctx, cmd); err != nil {
			return err
		}
	}
	b.seed.resources = w.resources()
	b.seed.state, err = os.ReadFile(b.path(opentofu.StateFile))
	return err
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

func findProgram(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}
