package safety

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"salmon/engine"
	"salmon/internal/sandbox"
	"salmon/nodes/gcp"
	"salmon/recipes"
)

type verb string

const (
	up    verb = "up"
	down  verb = "down"
	prune verb = "prune"
)

// A command is one run of salmon, and what goes wrong around it.
type command struct {
	verb       verb
	everywhere bool
	fault      *sandbox.Fault
	// interruptAt and killAt count writes from 1.
	interruptAt, killAt int
}

// disturb has one of three commands go wrong.
func disturb(d dice, v verb) command {
	c := command{verb: v, everywhere: d.oneIn(2)}
	switch d.IntN(15) {
	case 0, 1, 2:
		c.fault = new(drawFault(d))
	case 3:
		c.interruptAt = 1 + d.IntN(2)
	case 4:
		c.killAt = 1 + d.IntN(2)
	}
	return c
}

func (c command) undisturbed() bool { return c.fault == nil && c.interruptAt == 0 && c.killAt == 0 }

func (c command) String() string {
	switch name := string(c.verb) + map[bool]string{true: " --everywhere"}[c.everywhere && c.verb == prune]; {
	case c.fault != nil:
		return fmt.Sprintf("%s, under %+v", name, *c.fault)
	case c.interruptAt > 0:
		return fmt.Sprintf("%s, interrupted at write %d", name, c.interruptAt)
	case c.killAt > 0:
		return fmt.Sprintf("%s, killed at write %d", name, c.killAt)
	default:
		return name
	}
}

// A run is a command that has ended, and what it did.
type run struct {
	command
	recipe        recipe
	before, after cloud
	// deleted has what was gone at any moment, even if it came back.
	deleted map[string]bool
	writes  []sandbox.Request
	results []engine.Result
	// err is that of a prune which could not read everything.
	err error
}

func (r run) succeeded() bool {
	return r.err == nil && !slices.ContainsFunc(r.results, func(result engine.Result) bool { return !result.Good() })
}

func (s *story) run(c command, loaded *recipes.Recipe) run {
	r := run{command: c, recipe: s.recipe, before: look(s.box), deleted: map[string]bool{}}
	ctx, kill := context.WithCancel(s.t.Context())
	defer kill()
	stop := make(chan struct{})
	// The clock is real, and some faults last.
	e := engine.Engine{Backends: gcp.Backends(nil), Stop: stop, Lag: time.Second}
	e.Backends["gcloud"] = s.box.Backend()
	if c.killAt > 0 {
		e.Jobs = 1 // or another call's request could land after the run
	}
	if c.fault != nil {
		s.box.MustAddFault(*c.fault)
		defer s.box.ClearFaults()
	}

	var mu sync.Mutex
	s.box.OnWrite(func(write sandbox.Request) {
		mu.Lock()
		defer mu.Unlock()
		now := look(s.box)
		for at := range r.before {
			r.deleted[at] = r.deleted[at] || !now.has(at)
		}
		switch r.writes = append(r.writes, write); len(r.writes) {
		case c.interruptAt:
			close(stop)
		case c.killAt:
			kill()
		}
	})
	results, err := walk(ctx, e, c, loaded)
	s.box.OnWrite(nil)

	mu.Lock()
	defer mu.Unlock()
	r.results, r.err, r.after = results, err, look(s.box)
	for at := range r.before {
		r.deleted[at] = r.deleted[at] || !r.after.has(at)
	}
	return r
}

func walk(ctx context.Context, e engine.Engine, c command, loaded *recipes.Recipe) ([]engine.Result, error) {
	switch c.verb {
	case up:
		return e.Up(ctx, loaded.Graph), nil
	case down:
		return e.Down(ctx, loaded.Graph), nil
	}
	strays, err := gcp.Leftovers(ctx, e, loaded.Graph, loaded.Stack, c.everywhere)
	if err != nil {
		return nil, err
	}
	return e.Down(ctx, strays), nil
}
