package compute

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

const (
	runLimitDiffers engine.Reason = "run-limit-differs"
	runLimitExpired engine.Reason = "run-limit-expired"

	// stopGrace is how long GCP may take to stop an instance at its deadline.
	stopGrace = 5 * time.Minute
)

// runDuration is a duration as gcloud writes it, in whole seconds, or none.
var runDuration = func() kind.Type {
	t := kind.Scalar("duration, or none", func(text string) (string, error) {
		if strings.EqualFold(text, kind.None) {
			return kind.None, nil
		}
		d, err := decl.Duration(text)
		if err == nil && (d < 30*time.Second || d > 120*24*time.Hour) {
			err = fmt.Errorf("GCP takes 30s to 120d, and this is %s: a bare number counts seconds",
				decl.FormatDuration(d))
		}
		return decl.FormatDuration(d), err
	})
	return t.ReadBy(func(text string) (string, error) {
		seconds, err := strconv.ParseUint(text, 10, 30)
		if err != nil {
			return "", fmt.Errorf("%q is not a number of seconds", text)
		}
		return decl.FormatDuration(time.Duration(seconds) * time.Second), nil
	})
}()

// A runLimit is a duration from each start, a fixed time, or neither.
type runLimit struct {
	duration time.Duration
	at       time.Time
}

// limitOf reads the two keys, whose values have been checked; "none" and no value parse as zero.
func limitOf(duration, at kind.Value) (limit runLimit) {
	limit.duration, _ = decl.Duration(duration.Text())
	limit.at, _ = time.Parse(time.RFC3339, at.Text())
	return limit
}

func (l runLimit) isNone() bool { return l.duration == 0 && l.at.IsZero() }

func (l runLimit) equal(other runLimit) bool {
	return l.duration == other.duration && l.at.Equal(other.at)
}

func declaredLimit(d kind.Declared) (_ runLimit, declared bool) {
	return limitOf(d.Value("max-run-duration"), d.Value("termination-time")),
		d.Has("max-run-duration") || d.Has("termination-time")
}

func liveLimit(o kind.Observed) runLimit {
	return limitOf(o.Live("max-run-duration"), o.Live("termination-time"))
}

func limitAction(o kind.Observed) string {
	return o.Get("scheduling.instanceTerminationAction").Str
}

// holdsRunLimit reports whether the instance has exactly the declared limit and its action.
func holdsRunLimit(o kind.Observed) bool {
	declared, _ := declaredLimit(o)
	return declared.equal(liveLimit(o)) && (declared.isNone() || limitAction(o) == wantedAction(o))
}

// sameRunLimit ignores a declared action that differs, since that key reports its own difference.
func sameRunLimit(o kind.Observed, _, _ kind.Value) bool {
	declared, _ := declaredLimit(o)
	return holdsRunLimit(o) || declared.equal(liveLimit(o)) && o.Has(terminationAction) && limitAction(o) != ""
}

// A deadline is when an instance's run limit expires. The zero value never expires.
type deadline struct {
	at time.Time
	// renewable is true for a duration, which counts again from each start.
	renewable bool
	// margin is how much earlier GCP may have stopped the instance. It is set only for a stopped one.
	margin time.Duration
}

func (d deadline) passed(now time.Time) bool {
	return !d.at.IsZero() && !now.Before(d.at.Add(-d.margin))
}

// runDeadline computes the deadline. An undeclared live limit counts too, or serve would keep restarting the VM.
func runDeadline(o kind.Observed) deadline {
	limit, declared := declaredLimit(o)
	if !declared {
		limit = liveLimit(o)
	}
	if limit.duration == 0 || declared && !holdsRunLimit(o) {
		return deadline{at: limit.at}
	}
	started, err := time.Parse(time.RFC3339, o.Get("lastStartTimestamp").Str)
	if err != nil {
		o.Fail(kind.Unreadable("lastStartTimestamp",
			errors.New("it is missing or invalid, and the run limit counts from it")))
	}
	end := deadline{at: started.Add(limit.duration), renewable: true}
	if statusOf(o) == statusTerminated {
		// GCP counts from some moment during the start, and lastStartTimestamp is when the start finished.
		end.margin = min(limit.duration/10, time.Minute)
	}
	return end
}

func (d deadline) describe() string {
	return "its run limit expired at " + d.at.UTC().Format(time.RFC3339)
}

func (d deadline) howToRestart(o kind.Observed) string {
	if d.renewable && o.Has(keys.HoursField.Key) {
		return "it is started when its running-hours next begin, or by salmon up --renew"
	}
	if d.renewable {
		return "to run it for one more period, run salmon up --renew, or declare a new limit"
	}
	return "to run it again, declare a later termination-time, or max-run-duration: none"
}

func endsBeforeItStarts(o kind.Observed) kind.Refusal {
	limit, _ := declaredLimit(o)
	if end := (deadline{at: limit.at}); end.passed(o.Run().Now) {
		return kind.Refusal{Reason: runLimitExpired,
			Message: end.describe() + ", so it is not created: declare a later termination-time"}
	}
	return kind.Refusal{}
}

// flags sets a limit, on a create or in set-scheduling.
func (l runLimit) flags() []string {
	switch {
	case l.duration > 0:
		return []string{"--max-run-duration=" + decl.FormatDuration(l.duration)}
	case !l.at.IsZero():
		return []string{"--termination-time=" + l.at.Format(time.RFC3339)}
	}
	return nil
}
