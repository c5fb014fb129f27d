// Judge checks the sandbox, and salmon's import, against OpenTofu's Google provider. docs/sandbox.md describes it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"salmon/internal/opentofu"
)

func main() {
	log.SetFlags(log.Ltime)
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "judge:", err)
		os.Exit(1)
	}
}

func run() error {
	salmon := flag.String("salmon", "bin/salmon", "the `binary` to judge")
	from := flag.String("from", "internal/judge/apis", "the `folder` of the configurations")
	keep := flag.String("keep", "", "a `folder` in which to leave each configuration's recipe, requests and log")
	tofuEnv := flag.String("tofu-env", "", opentofu.EnvUsage)
	flag.Parse()
	names, err := choose(*from, flag.Args())
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	j := judge{from: *from, keep: *keep != ""}
	if j.salmon, err = filepath.Abs(*salmon); err != nil {
		return err
	}
	if _, err := exec.LookPath(j.salmon); err != nil {
		return fmt.Errorf("%w: run make judge, or name a binary with --salmon", err)
	}
	if j.tofu, err = opentofu.Need(ctx, *tofuEnv); err != nil {
		return err
	}
	if *keep != "" {
		if err := os.MkdirAll(*keep, 0o700); err != nil {
			return err
		}
	}
	dir, err := os.MkdirTemp(*keep, "salmon-judge-")
	if err != nil {
		return err
	}
	if *keep == "" {
		defer os.RemoveAll(dir)
	}
	if j.dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	return j.judgeAll(ctx, names)
}

// choose gives the names of the configurations that were asked for, or of all.
func choose(from string, asked []string) ([]string, error) {
	files, _ := filepath.Glob(filepath.Join(from, "*.tf"))
	var all []string
	for _, file := range files {
		all = append(all, strings.TrimSuffix(filepath.Base(file), ".tf"))
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("%s has no .tf file: run make judge, or name a folder with --from", from)
	}
	for _, name := range asked {
		if !slices.Contains(all, name) {
			return nil, fmt.Errorf("%q is none of %s", name, strings.Join(all, ", "))
		}
	}
	if len(asked) == 0 {
		return all, nil
	}
	return asked, nil
}

func (j judge) judgeAll(ctx context.Context, names []string) error {
	var failed []string
	for _, name := range names {
		err := j.judge(ctx, name)
		if ctx.Err() != nil {
			return errors.New("interrupted")
		}
		if err != nil {
			failed = append(failed, name)
			fmt.Printf("FAIL %s\n%v\n", name, err)
			continue
		}
		fmt.Printf("ok   %s\n", name)
	}
	if len(failed) > 0 {
		return fmt.Errorf("%d of %d failed: %s", len(failed), len(names), strings.Join(failed, ", "))
	}
	return nil
}
