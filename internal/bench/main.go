// Bench measures salmon against OpenTofu and against bare gcloud lists, all in the sandbox,
// and prints the results as Markdown. docs/performance.md describes the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"
)

type options struct {
	rows          []row
	runs          int
	latency       time.Duration
	operationTime time.Duration
	jobs          int
	parallelism   int
	salmon        string
	tofuEnv       string
}

func main() {
	log.SetFlags(log.Ltime)
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func parseOptions() (o options, err error) {
	rows := flag.String("rows", defaultRows, "what to measure: check-N, up-down-N and serve-N, for N instances")
	flag.IntVar(&o.runs, "runs", 3, "runs of each tool in each row")
	flag.DurationVar(&o.latency, "latency", 100*time.Millisecond, "the delay of each request")
	flag.DurationVar(&o.operationTime, "operation-time", 0, "how long a create or a delete takes")
	flag.IntVar(&o.jobs, "jobs", 0, "salmon's --jobs, in place of its default")
	flag.IntVar(&o.parallelism, "parallelism", 0, "OpenTofu's -parallelism, in place of its default")
	flag.StringVar(&o.salmon, "salmon", "bin/salmon", "the `binary` to measure")
	flag.StringVar(&o.tofuEnv, "tofu-env", "", "a conda `environment` with OpenTofu and its Google provider; else they are installed in "+defaultTofuEnv)
	flag.Parse()
	switch {
	case flag.NArg() > 0:
		return o, fmt.Errorf("%q is not a flag: see --help", flag.Arg(0))
	case o.runs < 1:
		return o, errors.New("--runs must be at least 1")
	case o.jobs < 0 || o.parallelism < 0 || o.latency < 0 || o.operationTime < 0:
		return o, errors.New("--jobs, --parallelism, --latency and --operation-time cannot be negative")
	}
	o.rows, err = parseRows(*rows)
	return o, err
}

func run() error {
	o, err := parseOptions()
	if err != nil {
		return err
	}
	if runtime.GOOS != "linux" {
		return errors.New("it reads CPU and memory from /proc: run it on Linux")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	dir, err := os.MkdirTemp("", "salmon-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	b, err := newBench(ctx, o, dir)
	if err != nil {
		return err
	}
	for _, r := range o.rows {
		if err := b.measure(ctx, r); err != nil {
			return fmt.Errorf("%s: %w", r, err)
		}
	}
	b.report(os.Stdout)
	return nil
}
