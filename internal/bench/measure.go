package main

import (
	"context"
	"fmt"
	"log"
	"os/exec"
	"slices"
)

func (b *bench) measure(ctx context.Context, r row) error {
	switch r.work {
	case check:
		return b.measureCheck(ctx, r)
	case serve:
		return b.measureServe(ctx, r)
	default:
		return b.interleave([]tool{salmon, tofu}, func(t tool) error { return b.upAndDown(ctx, t, r.instances) })
	}
}

// interleave gives each tool a turn in each run, and lets another go first each time.
func (b *bench) interleave(tools []tool, turn func(tool) error) error {
	for run := range b.runs {
		first := run % len(tools)
		for _, t := range slices.Concat(tools[first:], tools[:first]) {
			if err := turn(t); err != nil {
				return fmt.Errorf("%s: %w", t, err)
			}
		}
	}
	return nil
}

// measureCheck has all tools read the same resources. Any drift that one finds is a bad exit status.
func (b *bench) measureCheck(ctx context.Context, r row) error {
	w, err := b.newSeededWorld(r.instances)
	if err != nil {
		return err
	}
	defer w.Close()
	tools := []tool{salmon, floor, strictFloor} // salmon first: the strict floor repeats its calls
	if r.instances <= mostForTofu {
		tools = append(tools, tofu)
	}
	return b.interleave(tools, func(t tool) error {
		s, starts, err := w.sample(ctx, w.commands(ctx, t, check)...)
		if err != nil {
			return err
		}
		if t == salmon {
			b.salmonLists = w.withAddedSettings(starts)
		}
		b.record(series{r, t}, s)
		return nil
	})
}

// upAndDown holds every up against the seed, so the two tools agree if both pass.
func (b *bench) upAndDown(ctx context.Context, t tool, instances int) error {
	w, err := b.newWorld(instances, b.operationTime)
	if err != nil {
		return err
	}
	defer w.Close()
	endStates := map[work]resources{up: b.seed.resourcesFor(instances), down: {}}
	for _, verb := range []work{up, down} {
		s, _, err := w.sample(ctx, w.commands(ctx, t, verb)...)
		if err != nil {
			return err
		}
		if err := sameEndState(w.resources(), endStates[verb]); err != nil {
			return fmt.Errorf("after %s %w", verb, err)
		}
		b.record(series{row{verb, instances}, t}, s)
	}
	return nil
}

func (w *world) commands(ctx context.Context, t tool, verb work) []*exec.Cmd {
	switch t {
	case floor:
		return w.listCommands(ctx, bareLists)
	case strictFloor:
		return w.listCommands(ctx, w.bench.salmonLists)
	case tofu:
		return []*exec.Cmd{w.tofuCommand(ctx, verb)}
	default:
		return []*exec.Cmd{w.salmonCommand(ctx, verb)}
	}
}

func (b *bench) record(of series, s sample) {
	b.results[of] = append(b.results[of], s)
	log.Printf("%s, %s, run %d: %s", of.row, of.tool, len(b.results[of]), s.summary())
}
