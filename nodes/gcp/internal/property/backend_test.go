package property

import (
	"context"
	"errors"
	"hash/fnv"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"time"

	"salmon/engine"
	"salmon/nodes/gcp/gcloud"
	"salmon/nodes/gcp/internal/kindtest"
)

// A trouble is what goes wrong around one command.
type trouble struct {
	// denied is the start of the reads that the caller may not make.
	denied string
	// flaky has one call in six fail. A write that fails may have landed.
	flaky bool
	// killAt counts writes from 1.
	killAt int
}

// A backend stands between one command and the cloud. It makes the trouble, and notes what lands.
type backend struct {
	*world
	trouble
	recipe  recipe
	goingUp bool
	kill    context.CancelFunc
	seed    uint64

	mu sync.Mutex
	// nodes are those of the batches that have started, and calls counts each command line.
	nodes  map[string][]engine.ID
	calls  map[string]int
	events []event
	// failedWrites counts those that did not land, and refusedReads those that were denied.
	failedWrites, refusedReads int
	unplanned                  string
}

func (b *backend) observe(e engine.Event) {
	if step, ok := e.(engine.StepEvent); ok && !step.Done {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.nodes[strings.Join(step.Batch.Argv(), " ")] = step.Nodes
	}
}

// begin takes the time of a call. Its dice depend on the call alone, and not on the order of goroutines.
func (b *backend) begin(ctx context.Context, call string) dice {
	b.mu.Lock()
	b.calls[call]++
	hash := fnv.New64()
	hash.Write([]byte(call + strconv.Itoa(b.calls[call])))
	b.mu.Unlock()
	d := dice{rand.New(rand.NewPCG(b.seed, hash.Sum64()))}
	if b.real == nil {
		select {
		case <-time.After(time.Duration(d.Int64N(int64(2 * time.Second)))):
		case <-ctx.Done():
		}
	}
	return d
}

func (b *backend) someFailure(d dice) error {
	if b.real == nil && d.oneIn(2) { // a real clock would have to wait for the next try
		return &engine.Failure{Class: engine.Passing, Reason: "unavailable", Message: "the service is unavailable"}
	}
	return errors.New("gcloud crashed")
}

func (b *backend) Read(ctx context.Context, q engine.Query) engine.Listing {
	call := strings.Join(q.Argv, " ")
	switch d := b.begin(ctx, call); {
	case ctx.Err() != nil:
		return engine.Listing{Err: ctx.Err()}
	case b.denied != "" && strings.HasPrefix(call, b.denied):
		b.mu.Lock()
		defer b.mu.Unlock()
		b.refusedReads++
		return gcloud.Interpret(q, "", "ERROR: PERMISSION_DENIED: The caller does not have permission", 1)
	case b.flaky && d.oneIn(6):
		return engine.Listing{Err: b.someFailure(d)}
	}
	return b.read(ctx, q)
}

func (b *backend) Run(ctx context.Context, batch engine.Batch) (err error) {
	call := strings.Join(batch.Argv(), " ")
	d := b.begin(ctx, call)
	b.mu.Lock()
	ids := b.nodes[call]
	b.mu.Unlock()
	for i, name := range batch.Names {
		step := batch.Step
		step.Name = name
		if failure := b.runStep(ctx, d, ids[i], step); failure != nil {
			err = failure
		}
	}
	return err
}

func (b *backend) runStep(ctx context.Context, d dice, id engine.ID, step engine.Step) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	id, known := b.cloud.idOf(id, kindtest.CallOf(step))
	w := write{Step: step, id: id, stack: b.recipe.stack}
	if b.goingUp {
		w.declared = b.recipe.line(id)
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case !known:
		return b.fail(errors.New("a write for " + string(id) + ", which is not recorded: run make recordings"))
	case b.flaky && d.oneIn(12):
		return b.someFailure(d)
	}
	e, err := b.write(w)
	if err != nil {
		b.failedWrites++
		return err
	}
	if b.events = append(b.events, e); len(b.events) == b.killAt {
		b.kill()
	} else if b.flaky && d.oneIn(12) {
		return b.someFailure(d)
	}
	return nil
}
