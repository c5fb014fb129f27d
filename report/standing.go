package report

import (
	"fmt"
	"slices"
	"strings"

	"salmon/engine"
	"salmon/internal/plural"
)

// A standing is a result in one word. The worst comes first.
type standing int

const (
	unknown standing = iota
	failed
	refused
	blocked
	differs
	missing
	toDelete
	settling
	created
	changed
	deleted
	kept
	fine
	gone
)

var words = [...]string{
	"unknown", "failed", "refused", "blocked", "differs", "missing", "to delete",
	"settling", "created", "changed", "deleted", "kept", "ok", "gone",
}

func (s standing) String() string { return words[s] }

func (s standing) style() style {
	switch {
	case s <= refused || s == toDelete:
		return bad
	case s <= settling:
		return pending
	}
	return good
}

const (
	interrupted   engine.Reason = "interrupted"
	recovered     engine.Reason = "recovered"
	timedOut      engine.Reason = "timed-out"
	changedAgain  engine.Reason = "changed-again"
	outputPending engine.Reason = "output-pending"
)

func standingOf(r engine.Result, goal engine.Goal) standing {
	if r.Absent {
		goal = engine.Down
	}
	// If no step ran, the node's verdict says more than its outcome.
	onlySafeguarded := r.Found.Verdict == engine.Refused && len(r.Plan.Steps) == 0
	ownTrouble := (len(r.Ran) == 0 || onlySafeguarded) &&
		(r.Plan.Verdict == engine.Unknown || r.Plan.Verdict == engine.Refused) &&
		!slices.Contains(r.Plan.Reasons, interrupted)
	switch {
	case r.Outcome == engine.Kept:
		return kept
	case r.Outcome == engine.Failed && !ownTrouble:
		return failed
	case r.Outcome == engine.Blocked && !ownTrouble:
		return blocked
	case r.Outcome == engine.Changed && goal == engine.Down:
		return deleted
	case r.Outcome == engine.Changed && r.Found.Verdict == engine.Missing:
		return created
	case r.Outcome == engine.Changed:
		return changed
	}
	return standingByVerdict(r.Plan.Verdict, goal)
}

func standingByVerdict(verdict engine.Verdict, goal engine.Goal) standing {
	switch {
	case verdict == engine.OK && goal == engine.Down:
		return gone
	case verdict == engine.Differs && goal == engine.Down:
		return toDelete
	}
	return map[engine.Verdict]standing{
		engine.OK: fine, engine.Missing: missing, engine.Differs: differs, engine.Settling: settling,
		engine.Refused: refused,
	}[verdict]
}

// A tally counts results by standing.
type tally [len(words)]int

func tallyOf(results []engine.Result, goal engine.Goal) (t tally) {
	for _, r := range results {
		t[standingOf(r, goal)]++
	}
	return t
}

// format gives "4 nodes: 1 refused, 3 ok".
func (t tally) format(paint func(style, string) string) string {
	var parts []string
	total := 0
	for s, n := range t {
		if total += n; n > 0 {
			parts = append(parts, paint(standing(s).style(), fmt.Sprintf("%d %s", n, standing(s))))
		}
	}
	if total == 0 {
		return "nothing to do"
	}
	return plural.Nodes(total) + ": " + strings.Join(parts, ", ")
}
