// Package scheduler imitates cloudscheduler.googleapis.com. Its jobs never run.
package scheduler

import (
	"cmp"
	"regexp"
	"time"
	_ "time/tzdata" // A job's time zone must not depend on what the machine has.

	"github.com/go-json-experiment/json/jsontext"
	"github.com/robfig/cron/v3"

	"salmon/internal/sandbox/api/iam"
	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/rpc"
)

const (
	locations = "/cloudscheduler/v1/projects/{project}/locations"
	jobs      = locations + "/{location}/jobs"
)

type api struct {
	*core.Server
	iam *iam.API
}

type job struct {
	rpc.Header
	Description  string         `json:"description,omitempty"`
	Schedule     string         `json:"schedule"`
	TimeZone     string         `json:"timeZone"`
	State        string         `json:"state"`
	Deadline     string         `json:"attemptDeadline,omitempty"`
	ScheduleTime string         `json:"scheduleTime,omitempty"`
	UpdateTime   string         `json:"userUpdateTime"`
	Status       lastAttempt    `json:"status"`
	Retry        *retryConfig   `json:"retryConfig,omitempty"`
	HTTP         *httpTarget    `json:"httpTarget,omitempty"`
	PubSub       *pubsubTarget  `json:"pubsubTarget,omitempty"`
	AppEngine    jsontext.Value `json:"appEngineHttpTarget,omitzero"`
}

type lastAttempt struct {
	Code int `json:"code,omitempty"`
}

type retryConfig struct {
	Count        int    `json:"retryCount,omitempty"`
	MaxDuration  string `json:"maxRetryDuration"`
	MinBackoff   string `json:"minBackoffDuration"`
	MaxBackoff   string `json:"maxBackoffDuration"`
	MaxDoublings int    `json:"maxDoublings"`
}

var validID = regexp.MustCompile(`^[-\w]{1,500}$`)

func New(server *core.Server, accounts *iam.API) {
	s := api{server, accounts}
	s.Register(core.Service{Name: "cloudscheduler", Title: "Cloud Scheduler API", Enums: core.Enums{
		"state":      {1: "ENABLED", "PAUSED", "DISABLED", "UPDATE_FAILED"},
		"httpMethod": {1: "POST", "GET", "HEAD", "PUT", "DELETE", "PATCH", "OPTIONS"},
	}})
	rpc.ServeLocations(server, locations)
	all := &rpc.Collection[job]{
		Pattern: jobs, ID: validID, Missing: "Job not found.", Taken: "Job %s already exists.",
		Whole: true, Parent: rpc.RegionOr(), Complete: s.complete,
	}
	for verb, state := range map[string]string{"pause": "PAUSED", "resume": "ENABLED"} {
		s.Route("POST "+jobs+"/{name}:"+verb, all.On(func(_ *core.Request, j *job) (any, error) {
			j.State = state
			return j, s.plan(j)
		}))
	}
	all.Serve(server)
}

func (s api) complete(next, current *job) error {
	next.State, next.Status = "ENABLED", lastAttempt{-1}
	if current != nil {
		next.State, next.Status = current.State, current.Status
		next.HTTP.keepNewToken(current.HTTP)
	}
	next.UpdateTime = rpc.Time(s.Clock.Now().Truncate(time.Second))
	next.TimeZone = cmp.Or(next.TimeZone, "Etc/UTC")
	if len(next.Description) > 500 {
		return rpc.InvalidArgument("Job.description must not contain more than 500 characters.")
	}
	return core.FirstError(s.plan(next), next.Retry.complete(), s.completeTarget(next))
}

// inWords starts the older form of a schedule, such as "every 5 minutes" or "1st monday of month 09:00".
var inWords = regexp.MustCompile(`^(every|first|second|third|\d(st|nd|rd|th))\b`)

// plan works out when a job is next due.
func (s api) plan(j *job) error {
	zone, zoneErr := time.LoadLocation(j.TimeZone)
	schedule, err := cron.NewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow).
		Parse(sundayAsSeven.ReplaceAllString(j.Schedule, "${1}6")) // The parser knows Sunday only as 0.
	j.ScheduleTime = ""
	switch {
	case zoneErr != nil || err != nil && !inWords.MatchString(j.Schedule):
		return rpc.InvalidArgument("The provided schedule or timezone are invalid.")
	case err == nil && j.State == "ENABLED" && !sundayAsSeven.MatchString(j.Schedule):
		j.ScheduleTime = rpc.Time(schedule.Next(s.Clock.Now().In(zone)))
	}
	return nil
}

var sundayAsSeven = regexp.MustCompile(`([-, ])7$`)

func (c *retryConfig) complete() error {
	if c == nil {
		return nil
	}
	c.MaxDuration, c.MaxDoublings = cmp.Or(c.MaxDuration, "0s"), cmp.Or(c.MaxDoublings, 5)
	c.MinBackoff, c.MaxBackoff = cmp.Or(c.MinBackoff, "5s"), cmp.Or(c.MaxBackoff, "3600s")
	if c.Count < 0 || c.Count > 5 {
		return rpc.InvalidArgument("Job.retry_config.retry_count must be between 0 and 5.")
	}
	return nil
}
