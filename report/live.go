package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"salmon/engine"
	"salmon/internal/plural"
	"salmon/internal/printable"
)

const (
	frameTime = 100 * time.Millisecond
	// maxLive bounds the lines of progress, and maxLiveFailures how many of them may be failures.
	maxLive, maxLiveFailures = 12, 3
)

var spinner = []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")

// live redraws what is running at the foot of a terminal. Its owner's lock guards it. A nil live does nothing.
type live struct {
	out     io.Writer
	options Options
	began   time.Time
	// halt waits for the last frame, so it must be called without the lock.
	halt func()

	calls    map[string]activity
	waits    map[engine.ID]activity
	troubles []string
	done     int
	drawn    int // lines on the screen
}

type activity struct {
	text  string
	since time.Time
}

func startLive(out io.Writer, options Options, lock sync.Locker) *live {
	l := &live{out: out, options: options, began: time.Now(), calls: map[string]activity{},
		waits: map[engine.ID]activity{}}
	stop := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		ticker := time.NewTicker(frameTime)
		defer ticker.Stop()
		for {
			select {
			case <-stop:
				return
			case <-ticker.C:
				lock.Lock()
				l.draw()
				lock.Unlock()
			}
		}
	})
	l.halt = sync.OnceFunc(func() { close(stop); drawing.Wait() })
	return l
}

func (l *live) stop() {
	if l != nil {
		l.halt()
	}
}

func (l *live) observe(event engine.Event) {
	if l == nil {
		return
	}
	switch event := event.(type) {
	case engine.ReadEvent:
		l.track("read "+event.Query.Key(), describeRead(event.Query), event.Done)
	case engine.StepEvent:
		l.track(fmt.Sprint("step ", event.Nodes), describeStep(event), event.Done)
		for _, id := range event.Nodes {
			delete(l.waits, id)
		}
	case engine.WaitEvent:
		l.waits[event.Node] = activity{event.Why, cmp.Or(l.waits[event.Node].since, time.Now())}
	case engine.Result:
		l.done++
		delete(l.waits, event.ID)
		if event.Outcome == engine.Failed && len(l.troubles) < maxLiveFailures {
			l.troubles = append(l.troubles, printable.Line(string(event.ID))+": "+oneLine(event.Plan.Message))
		}
	}
}

func (l *live) track(key, text string, done bool) {
	if done {
		delete(l.calls, key)
	} else {
		l.calls[key] = activity{text, time.Now()}
	}
}

// describeRead leaves out the flags, which are long and alike.
func describeRead(q engine.Query) string {
	words := q.Argv
	if i := slices.IndexFunc(words, func(word string) bool { return strings.HasPrefix(word, "-") }); i > 0 {
		words = words[:i]
	}
	return printable.Line(strings.Join(words, " "))
}

func (l *live) draw() {
	columns, rows := l.options.Terminal()
	p := newPage(l.options)
	var lines []string
	for _, trouble := range l.troubles {
		lines = append(lines, p.paint(bad, padded("✗", margin))+trouble)
	}
	for _, a := range slices.Concat(oldestFirst(slices.Collect(maps.Values(l.calls))), l.foldedWaits()) {
		lines = append(lines,
			p.paint(faint, fmt.Sprintf("%*s  ", margin-2, time.Since(a.since).Truncate(time.Second)))+a.text)
	}
	// What scrolls off the screen or wraps could not be erased.
	if room := max(0, min(maxLive, rows-3)); len(lines) > room {
		lines = append(lines[:room], p.paint(faint, fmt.Sprintf("%sand %d more", indent, len(lines)-room)))
	}
	elapsed := time.Since(l.began)
	lines = append(lines,
		fmt.Sprintf("%s %*s  %d of %s done", p.paint(pending, string(spinner[int(elapsed/frameTime)%len(spinner)])),
			margin-4, elapsed.Truncate(time.Second), l.done, plural.Nodes(l.options.Nodes)))

	p.text.WriteString(l.eraser())
	for _, line := range lines {
		p.line(ansi.Truncate(line, columns-1, "…"))
	}
	p.writeTo(l.out)
	l.drawn = len(lines)
}

// foldedWaits gives one line to the nodes that wait for the same thing.
func (l *live) foldedWaits() (folded []activity) {
	byCause := map[string][]engine.ID{}
	for id, wait := range l.waits {
		byCause[wait.text] = append(byCause[wait.text], id)
	}
	for cause, ids := range byCause {
		first := slices.MinFunc(ids, compareIDs)
		who := printable.Line(string(first))
		if len(ids) > 1 {
			who += fmt.Sprintf(" and %d more", len(ids)-1)
		}
		folded = append(folded, activity{"waiting: " + who + ": " + oneLine(cause), l.waits[first].since})
	}
	return oldestFirst(folded)
}

func oldestFirst(activities []activity) []activity {
	slices.SortFunc(activities, func(a, b activity) int {
		return cmp.Or(a.since.Compare(b.since), cmp.Compare(a.text, b.text))
	})
	return activities
}

func (l *live) eraser() string {
	if l.drawn == 0 {
		return ""
	}
	return "\r" + ansi.CursorUp(l.drawn) + ansi.EraseScreenBelow
}

func (l *live) erase() {
	if l != nil && l.drawn > 0 {
		_, _ = io.WriteString(l.out, l.eraser())
		l.drawn = 0
	}
}
