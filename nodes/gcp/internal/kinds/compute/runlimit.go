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

// runDuration is spelled as people and gcloud write it, to the second.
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
	t.FromJSON = func(text string) (string, error) {
		seconds, err := strconv.ParseUint(text, 10, 30)
		if err != nil {
			return "", fmt.Errorf("%q is no number of seconds", text)
		}
		return decl.FormatDuration(time.Duration(seconds) * time.Second), nil
	}
	return t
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

func heldLimit(o kind.Observed) runLimit {
	return limitOf(o.Live("max-run-duration"), o.Live("termination-time"))
}

func limitAction(o kind.Observed) string {
	return o.Get("scheduling.instanceTerminationAction").Str
}

// holdsRunLimit asks for the declared value, no limit of the other sort, and its action.
func holdsRunLimit(o kind.Observed) bool {
	declared, _ := declaredLimit(o)
	return declared.equal(heldLimit(o)) && (declared.isNone() || limitAction(o) == wantedAction(o))
}

// sameRunLimit leaves a declared action to the diff of its own key.
func sameRunLimit(o kind.Observed, _, _ kind.Value) bool {
	declared, _ := declaredLimit(o)
	return holdsRunLimit(o) || declared.equal(heldLimit(o)) && o.Has(terminationAction) && limitAction(o) != ""
}

// A deadline is when an instance's time is up. The zero one never comes.
type deadline struct {
	at time.Time
	// renewable says that it comes from a duration, which a start begins anew.
	renewable bool
	// margin is how much sooner GCP's own deadline may have come, for an instance that is found stopped.
	margin time.Duration
}

func (d deadline) passed(now time.Time) bool {
	return !d.at.IsZero() && !now.Before(d.at.Add(-d.margin))
}

// judgeRunLimit finds the deadline. A limit that is held and not declared sets one too,
// or serve would start the instance again for ever.
func judgeRunLimit(o kind.Observed) deadline {
	limit, declared := declaredLimit(o)
	if !declared {
		limit = heldLimit(o)
	}
	if limit.duration == 0 || declared && !holdsRunLimit(o) {
		return deadline{at: limit.at}
	}
	started, err := time.Parse(time.RFC3339, o.Get("lastStartTimestamp").Str)
	if err != nil {
		o.Fail(kind.Unreadable("lastStartTimestamp",
			errors.New("it is missing or no time, and the run limit counts from it")))
	}
	end := deadline{at: started.Add(limit.duration), renewable: true}
	if statusOf(o) == statusTerminated {
		// GCP counts from a moment within the start, and lastStartTimestamp is its end.
		end.margin = min(limit.duration/10, time.Minute)
	}
	return end
}

func (d deadline) describe() string {
	return "its run limit expired at " + d.at.UTC().Format(time.RFC3339)
}

func (d deadline) howToGoOn(o kind.Observed) string {
	if d.renewable && o.Has(keys.HoursField.Key) {
		return "it is started when its running-hours next begin, or by salmon up --renew"
	}
	if d.renewable {
		return "to run it for one more period, run salmon up --renew, or declare a new limit"
	}
	return "to run it again, declare a later termination-time, or max-run-duration: none"
}

func endsBeforeItStarts(o kind.Observed) kind.Objection {
	limit, _ := declaredLimit(o)
	if end := (deadline{at: limit.at}); end.passed(o.Now()) {
		return kind.Objection{Reason: runLimitExpired,
			Message: end.describe() + ", so it is not created: declare a later termination-time"}
	}
	return kind.Objection{}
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
