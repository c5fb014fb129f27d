package gcp

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"salmon/engine"
	"salmon/internal/decl"
)

const (
	runLimitDiffers engine.Reason = "run-limit-differs"
	runLimitExpired engine.Reason = "run-limit-expired"

	// stopGrace is how long GCP may take to stop an instance at its deadline.
	stopGrace = 5 * time.Minute
)

// runDuration is spelled as people and gcloud write it, to the second.
var runDuration = func() valueType {
	t := scalar("duration, or none", func(text string) (string, error) {
		if strings.EqualFold(text, none) {
			return none, nil
		}
		d, err := decl.Duration(text)
		if err == nil && (d < 30*time.Second || d > 120*24*time.Hour) {
			err = fmt.Errorf("GCP takes 30s to 120d, and this is %s: a bare number counts seconds", decl.FormatDuration(d))
		}
		return decl.FormatDuration(d), err
	})
	t.fromJSON = func(text string) (string, error) {
		seconds, err := strconv.ParseUint(text, 10, 30)
		if err != nil {
			return "", fmt.Errorf("%q is no number of seconds", text)
		}
		return decl.FormatDuration(time.Duration(seconds) * time.Second), nil
	}
	return t
}()

var instantPattern = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)[T ] *(\d\d:\d\d)(:\d\d)?(?:\.\d+)? *(Z|UTC|GMT|[-+]\d\d:?\d\d)?$`)

// instant is a time in UTC, to the second.
var instant = normalised("time with a zone", func(text string) (string, error) {
	const advice = "write it as 2030-01-31T18:00:00Z or 2030-01-31 19:00 +01:00"
	parts := instantPattern.FindStringSubmatch(strings.ToUpper(text))
	if parts == nil {
		return "", fmt.Errorf("%q is no date with a time and a zone: %s", text, advice)
	}
	if parts[4] == "" {
		return "", fmt.Errorf("%q has no time zone, so it would mean another moment on each machine: %s", text, advice)
	}
	zone := strings.NewReplacer("UTC", "Z", "GMT", "Z", ":", "").Replace(parts[4])
	at, err := time.Parse("2006-01-02 15:04:05 Z0700", parts[1]+" "+parts[2]+(parts[3] + ":00")[:3]+" "+zone)
	if err != nil || at.UTC().Year() < 1970 || at.UTC().Year() > 9999 {
		return "", fmt.Errorf("%q is no real date and time: %s", text, advice)
	}
	return at.UTC().Format(time.RFC3339), nil
})

// A runLimit is a duration from each start, a fixed time, or neither.
type runLimit struct {
	duration time.Duration
	at       time.Time
}

// limitOf reads the two keys, whose values have been checked; "none" and no value parse as zero.
func limitOf(duration, at value) (limit runLimit) {
	limit.duration, _ = decl.Duration(duration.text())
	limit.at, _ = time.Parse(time.RFC3339, at.text())
	return limit
}

func (l runLimit) isNone() bool { return l.duration == 0 && l.at.IsZero() }

func (n *node) declaredLimit() (_ runLimit, declared bool) {
	return limitOf(n.values["max-run-duration"], n.values["termination-time"]), n.has("max-run-duration") || n.has("termination-time")
}

func (s *situation) heldLimit() runLimit {
	return limitOf(s.liveValue("max-run-duration"), s.liveValue("termination-time"))
}

func (s *situation) limitAction() string {
	return s.live.Get("scheduling.instanceTerminationAction").Str
}

// holdsRunLimit asks for the declared value, no limit of the other sort, and the action STOP.
func holdsRunLimit(s *situation, _, _ value) bool {
	declared, _ := s.declaredLimit()
	held := s.heldLimit()
	return held.duration == declared.duration && held.at.Equal(declared.at) && (declared.isNone() || s.limitAction() == "STOP")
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
func judgeRunLimit(s *situation) deadline {
	limit, declared := s.declaredLimit()
	if !declared {
		limit = s.heldLimit()
	}
	if limit.duration == 0 || declared && !holdsRunLimit(s, value{}, value{}) {
		return deadline{at: limit.at}
	}
	started, err := time.Parse(time.RFC3339, s.live.Get("lastStartTimestamp").Str)
	if err != nil {
		s.fail(unreadable("lastStartTimestamp", errors.New("it is missing or no time, and the run limit counts from it")))
	}
	end := deadline{at: started.Add(limit.duration), renewable: true}
	if s.status() == statusTerminated {
		// GCP counts from a moment within the start, and lastStartTimestamp is its end.
		end.margin = min(limit.duration/10, time.Minute)
	}
	return end
}

func (d deadline) describe() string {
	return "its run limit expired at " + d.at.UTC().Format(time.RFC3339)
}

func (d deadline) howToGoOn() string {
	if d.renewable {
		return "to run it for one more period, run salmon up --renew, or declare a new limit"
	}
	return "to run it again, declare a later termination-time, or max-run-duration: none"
}

func endsBeforeItStarts(s *situation) objection {
	limit, _ := s.declaredLimit()
	if end := (deadline{at: limit.at}); end.passed(s.Now) {
		return objection{runLimitExpired, end.describe() + ", so it is not created: declare a later termination-time"}
	}
	return objection{}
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

// exportRunLimit leaves out a limit that deletes, since declaring it would change it to one that stops.
func exportRunLimit(s *situation, v value) value {
	if s.limitAction() != "STOP" || v.text() == none {
		return value{}
	}
	return v
}
