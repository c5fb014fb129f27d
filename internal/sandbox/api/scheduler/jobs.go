// Package scheduler has the hooks for the overlay of cloudscheduler.googleapis.com.
package scheduler

import (
	"regexp"
	"time"
	_ "time/tzdata" // A job's time zone must not depend on what the machine has.

	"github.com/robfig/cron/v3"

	"salmon/internal/sandbox/api/iam"
	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/regular"
	"salmon/internal/sandbox/rpc"
)

type hooks struct{ *iam.API }

func AddHooks(accounts *iam.API, all regular.Collections) {
	s, jobs := hooks{accounts}, all.Of("cloudscheduler", "projects.locations.jobs")
	jobs.Complete = func(next, current *regular.Resource) error {
		next.Set("userUpdateTime", rpc.Time(s.Clock.Now().Truncate(time.Second)))
		_, err := s.nextRun(next)
		return core.FirstError(err, s.completeTarget(next, current))
	}
	jobs.Written = func(_ *regular.Call, job *regular.Resource) {
		job.Clear("scheduleTime")
		if due, err := s.nextRun(job); err == nil && !due.IsZero() && job.Str("state") == "ENABLED" {
			job.Set("scheduleTime", rpc.Time(due))
		}
	}
}

var (
	// inWords matches the older form of a schedule, such as "every 5 minutes" or "1st monday of month 09:00".
	inWords = regexp.MustCompile(`^(every|first|second|third|\d(st|nd|rd|th))\b`)
	// The parser knows Sunday only as 0.
	sundayAsSeven = regexp.MustCompile(`([-, ])7$`)
)

// nextRun returns when a job is next due. It is zero for a valid schedule that the parser cannot read.
func (s hooks) nextRun(job *regular.Resource) (time.Time, error) {
	text := job.Str("schedule")
	zone, zoneErr := time.LoadLocation(job.Str("timeZone"))
	schedule, err := cron.NewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow).
		Parse(sundayAsSeven.ReplaceAllString(text, "${1}6"))
	switch {
	case zoneErr != nil || err != nil && !inWords.MatchString(text):
		return time.Time{}, rpc.InvalidArgument("The provided schedule or timezone are invalid.")
	case err != nil || sundayAsSeven.MatchString(text):
		return time.Time{}, nil
	}
	return schedule.Next(s.Clock.Now().In(zone)), nil
}
