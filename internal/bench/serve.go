package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tidwall/gjson"
)

const (
	// serveInterval must outlast a pass, so that there is a quiet moment in which to count.
	serveInterval = 8 * time.Second
	sharedNodes   = 3 // the network, the subnet and the firewall rule
)

// measureServe gives the floor one run, and each way to start gcloud one serve.
func (b *bench) measureServe(ctx context.Context, r row) error {
	w, err := b.newSeededWorld(r.size())
	if err != nil {
		return err
	}
	defer w.Close()
	for _, t := range b.tools {
		switch t {
		case floor:
			err = w.record(ctx, series{r, floor}, check)
		case salmon, plain:
			err = w.serve(ctx, series{r, t})
		case tofu: // it has no such thing
		}
		if err != nil {
			return fmt.Errorf("%s: %w", t, err)
		}
	}
	return nil
}

func (w *world) serve(ctx context.Context, of series) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var stderr bytes.Buffer
	cmd := w.salmonCommand(ctx, of.tool, serve, "--json", "--verbose", "--interval="+serveInterval.String())
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	err = w.recordPasses(bufio.NewScanner(stdout), of)
	stop()
	_ = cmd.Wait() // it only says that it was stopped
	reapOrphans()
	w.ClearRequests()
	if err != nil {
		return fmt.Errorf("%w\n%s", err, lastLines(stderr.String()))
	}
	return nil
}

// recordPasses takes each pass but the first, with the wait before it.
func (w *world) recordPasses(events *bufio.Scanner, of series) error {
	for pass := range w.bench.runs + 1 {
		before, stopWatching := cpuOfDescendants(), watchMemory()
		err := awaitIdlePass(events, of.n+sharedNodes)
		s := w.sample(usage{memory: stopWatching(), cpu: cpuOfDescendants() - before})
		if err != nil {
			return err
		}
		if pass > 0 {
			w.bench.record(of, s)
		}
	}
	return nil
}

func awaitIdlePass(events *bufio.Scanner, nodes int) error {
	for nodes > 0 {
		if !events.Scan() {
			return cmp.Or(events.Err(), errors.New("serve ended early"))
		}
		if event := gjson.Parse(events.Text()); event.Get("type").Str == "node" {
			if event.Get("outcome").Str != "unchanged" {
				return fmt.Errorf("the pass was not idle: %s", event.Raw)
			}
			nodes--
		}
	}
	return nil
}
