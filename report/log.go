package report

import (
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"salmon/engine"
	"salmon/internal/plural"
)

// foldTime is how long a result waits for others like it.
const foldTime = 250 * time.Millisecond

// Log reports the events of Serve to a person, with their times. It prints only what has changed.
type Log struct {
	options Options

	mu      sync.Mutex
	out     io.Writer
	news    []engine.Result
	flusher *time.Timer
	// troubled holds the nodes whose return to ok is worth reporting.
	troubled map[engine.ID]bool
	// waits holds what each node was last said to wait for.
	waits  map[engine.ID]string
	strays strayNews
	// settled says that the stack was last said to be ok.
	settled bool
}

// NewLog prints the header.
func NewLog(out io.Writer, options Options) *Log {
	l := &Log{options: options, out: out, troubled: map[engine.ID]bool{}, waits: map[engine.ID]string{}}
	l.strays = strayNews{}
	p := newPage(options)
	p.line(p.paint(strong, options.header()) + ", " + plural.Nodes(options.Nodes))
	p.writeTo(out)
	return l
}

// Observe takes the engine's events.
func (l *Log) Observe(event engine.Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if r, ok := event.(engine.Result); ok {
		l.note(r)
		p := l.page()
		p.strays(l.strays.in(r), l.options.Verbose)
		p.writeTo(l.out)
		return
	}
	p := l.page()
	switch event := event.(type) {
	case engine.WaitEvent:
		if l.waits[event.Node] != event.Why {
			l.waits[event.Node] = event.Why
			p.wait(event)
		}
	case engine.PassEvent:
		l.flush()
		if event.Good && !l.settled {
			p.labelled(good, "ok", plain, "every node is as declared")
		}
		l.settled = event.Good
	case engine.ReloadEvent:
		l.settled = false
		p.labelled(strong, "reloaded", plain, "the new recipe is in force")
		for _, id := range event.Left {
			delete(l.troubled, id)
			delete(l.waits, id)
		}
		if len(event.Left) > 0 {
			p.labelled(pending, "left", plain, listIDs(event.Left, len(event.Left)))
			p.detail(plain, "no longer in the recipe, and left running; salmon prune deletes it")
		}
	default:
		p.call(event, l.options.Verbose)
	}
	if p.text.Len() > 0 {
		l.flush()
		p.writeTo(l.out)
	}
}

// Finish prints what is still held back.
func (l *Log) Finish() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.flush()
}

func (l *Log) page() *page {
	p := newPage(l.options)
	p.stamp = time.Now().Format(time.DateTime) + "  "
	return p
}

func (l *Log) note(r engine.Result) {
	recovered := r.Good() && l.troubled[r.ID]
	l.troubled[r.ID] = !r.Good()
	delete(l.waits, r.ID)
	if !l.options.Verbose && (r.Repeat || !recovered && !newEntry(r, engine.Up).noteworthy()) {
		return
	}
	if !r.RetryAt.IsZero() {
		r.Plan.Message += fmt.Sprintf("\nnext try in %s", time.Until(r.RetryAt).Round(time.Second))
	}
	l.news = append(l.news, r)
	if l.flusher == nil {
		l.flusher = time.AfterFunc(foldTime, l.Finish)
	}
}

func (l *Log) flush() {
	if l.flusher == nil {
		return
	}
	l.flusher.Stop()
	slices.SortStableFunc(l.news, func(a, b engine.Result) int { return compareIDs(a.ID, b.ID) })
	p := l.page()
	for _, e := range entriesOf(l.news, l.options) {
		p.entry(e, maxListed)
	}
	p.writeTo(l.out)
	l.news, l.flusher = nil, nil
}
