package engine

import (
	"time"

	"salmon/redact"
)

// An Event is something that happened in a pass: a [Result], a [StepEvent], a [ReadEvent],
// a [WaitEvent] or, under Serve, a [PassEvent] or a [ReloadEvent]. More sorts may be added.
type Event interface{ event() }

// An Outcome is what a pass did to a node. A dry run has none.
type Outcome string

// The outcomes.
const (
	Unchanged Outcome = "unchanged"
	Changed   Outcome = "changed"
	Failed    Outcome = "failed"  // it did not end OK: refused, unknown, or a step failed
	Blocked   Outcome = "blocked" // it was not tried
	Kept      Outcome = "kept"    // it is meant to stay; a dry run says so too
)

// A Result is how a node ended. A pass returns exactly one per selected node, and emits each as an event. An up adds
// one for each stray that it removes. A node gets a second event only if the up changed it, and at the end finds that
// something else has changed it again.
type Result struct {
	ID ID
	// Plan is the last one made. After a failure or a block, its message says why.
	Plan    Plan
	Outcome Outcome
	// Found is the plan that was first acted on, and Ran the steps that were started.
	Found   Plan
	Ran     []Step
	Elapsed time.Duration
	// Absent says that an up has taken the node down, so Plan was made for the goal Down. Undeclared says that it is a
	// stray, and not a node of the graph.
	Absent, Undeclared bool
	// Repeat says, under Serve, that nothing has changed since the node's last result.
	Repeat bool
	// RetryAt is when Serve next tries a node that is backing off.
	RetryAt time.Time

	unfinished unfinished
	// hidden holds the secrets of all the plans that the node has had.
	hidden *redact.Set
}

// unfinished is what a failed node passes on to its next try.
type unfinished struct {
	memo     string
	recovery []Step
	// showsBy is when reads are sure to show a create whose answer was lost, if it was carried out.
	showsBy time.Time
}

// Good reports whether the node has reached the goal, or is meant to stay.
func (r Result) Good() bool {
	return r.Outcome == Kept || r.Plan.Verdict == OK && r.Outcome != Failed && r.Outcome != Blocked
}

// A StepEvent comes when a write starts, and again when it is Done.
type StepEvent struct {
	// Nodes go with Batch.Names, one for one.
	Nodes   []ID
	Batch   Batch
	Done    bool
	Err     error
	Elapsed time.Duration
}

// A ReadEvent comes when a read starts, and again when it is Done.
type ReadEvent struct {
	Query   Query
	Done    bool
	Err     error
	Elapsed time.Duration
}

// A WaitEvent says that a node is waiting, until its next event.
type WaitEvent struct {
	Node ID
	Why  string
}

// A PassEvent comes when a pass of Serve has ended.
type PassEvent struct {
	// Good says that every node of the graph was OK when last seen.
	Good bool
}

// A ReloadEvent comes when Serve takes a new graph.
type ReloadEvent struct {
	// Left are the nodes that it lacks. Nothing is done to them.
	Left []ID
}

// A NoticeEvent reports that something was skipped which belongs to no node.
type NoticeEvent struct{ Message string }

func (NoticeEvent) event() {}
func (Result) event()      {}
func (StepEvent) event()   {}
func (ReadEvent) event()   {}
func (WaitEvent) event()   {}
func (PassEvent) event()   {}
func (ReloadEvent) event() {}
