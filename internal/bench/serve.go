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
	serveInterval = 15 * time.Second
	sharedNodes   = 3 // the network, the subnet and the firewall rule
)

// measureServe counts each pass of one serve but the first.
func (b *bench) measureServe(ctx context.Context, r row) error {
	w, err := b.newSeededWorld(r.instances)
	if err != nil {
		return err
	}
	defer w.Close()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var stderr bytes.Buffer
	cmd := w.salmonCommand(ctx, serve, "--json", "--verbose", "--interval="+serveInterval.String())
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	err = w.countPasses(bufio.NewScanner(stdout), r)
	stop()
	_ = cmd.Wait() // it only says that it was stopped
	if err != nil {
		return fmt.Errorf("%w\n%s", err, lastLines(stderr.String()))
	}
	_, _, err = w.count() // a pass that had just begun must not count towards the next row
	return err
}

func (w *world) countPasses(events *bufio.Scanner, r row) error {
	for pass := range w.bench.runs + 1 {
		if err := awaitIdlePass(events, r.instances+sharedNodes); err != nil {
			return err
		}
		s, _, err := w.count()
		if err != nil {
			return err
		}
		if pass > 0 {
			w.bench.record(series{r, salmon}, s)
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
