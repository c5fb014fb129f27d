package machines

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"salmon/internal/sandbox/api/compute/gce"
	"salmon/internal/sandbox/core"
)

// A resourcePolicy is stored, and never acted on.
type resourcePolicy struct {
	gce.Header
	Snapshots *snapshotPolicy   `json:"snapshotSchedulePolicy,omitempty"`
	Instances *instanceSchedule `json:"instanceSchedulePolicy,omitempty"`
	Status    string            `json:"status"`
}

type snapshotPolicy struct {
	Schedule struct {
		Hourly *snapshotCycle `json:"hourlySchedule,omitempty"`
		Daily  *snapshotCycle `json:"dailySchedule,omitempty"`
		Weekly *struct {
			Days []*snapshotCycle `json:"dayOfWeeks"`
		} `json:"weeklySchedule,omitempty"`
	} `json:"schedule"`
	Retention *struct {
		Days         int    `json:"maxRetentionDays,omitempty"`
		OnDiskDelete string `json:"onSourceDiskDelete,omitempty"`
	} `json:"retentionPolicy,omitempty"`
	Unknown core.Unknown `json:",embed"`
}

type snapshotCycle struct {
	StartTime string       `json:"startTime"`
	Duration  string       `json:"duration"`
	Unknown   core.Unknown `json:",embed"`
}

type instanceSchedule struct {
	Start    *cronLine    `json:"vmStartSchedule,omitempty"`
	Stop     *cronLine    `json:"vmStopSchedule,omitempty"`
	TimeZone string       `json:"timeZone,omitempty"`
	Unknown  core.Unknown `json:",embed"`
}

type cronLine struct {
	Schedule string `json:"schedule"`
}

func (s *API) serveResourcePolicies() {
	gce.Collection[resourcePolicy]{
		Name: "resourcePolicies", Kind: "resourcePolicy", Scopes: []string{gce.Regional},
		Complete: completeResourcePolicy,
	}.Serve(s.Base)
}

func completeResourcePolicy(p, current *resourcePolicy) error {
	p.Status = "READY"
	switch {
	case p.Snapshots != nil && p.Instances != nil:
		return gce.Invalid("resource", p.Name, "A resource policy can be of only one type.")
	case p.Snapshots != nil:
		return p.Snapshots.complete(current)
	case p.Instances != nil:
		return p.Instances.complete()
	}
	return nil
}

var onTheHour = regexp.MustCompile(`^([01]\d|2[0-3]):00$`)

func (p *snapshotPolicy) complete(current *resourcePolicy) error {
	const field = "resource.snapshotSchedulePolicy.schedule"
	schedule := &p.Schedule
	count := func() int {
		set := []bool{schedule.Hourly != nil, schedule.Daily != nil, schedule.Weekly != nil}
		return len(slices.DeleteFunc(set, func(is bool) bool { return !is }))
	}
	if count() > 1 && current != nil && current.Snapshots != nil { // A patch's new frequency replaces the old one.
		switch old := current.Snapshots.Schedule; {
		case old.Hourly != nil:
			schedule.Hourly = nil
		case old.Daily != nil:
			schedule.Daily = nil
		default:
			schedule.Weekly = nil
		}
	}
	if count() != 1 {
		return gce.Invalid(field, "", "Exactly one of the hourly, daily and weekly schedules must be specified.")
	}
	cycles := []*snapshotCycle{cmp.Or(schedule.Hourly, schedule.Daily)}
	if schedule.Weekly != nil {
		cycles = schedule.Weekly.Days
	}
	for _, cycle := range cycles {
		if cycle == nil || !onTheHour.MatchString(cycle.StartTime) {
			return gce.Invalid(field+".startTime", "", "Must be on the hour, in the format HH:00.")
		}
		cycle.Duration = "PT14400S"
	}
	if p.Retention != nil {
		p.Retention.OnDiskDelete = cmp.Or(p.Retention.OnDiskDelete, "KEEP_AUTO_SNAPSHOTS")
	}
	return nil
}

func (p *instanceSchedule) complete() error {
	const field = "resource.instanceSchedulePolicy"
	p.TimeZone = cmp.Or(p.TimeZone, "UTC")
	if p.Start == nil && p.Stop == nil {
		return gce.Invalid(field, "", "A start schedule or a stop schedule must be specified.")
	}
	for _, line := range []*cronLine{p.Start, p.Stop} {
		if line != nil && len(strings.Fields(line.Schedule)) != 5 {
			return gce.Invalid(field+".schedule", line.Schedule, "Must be in the unix-cron format.")
		}
	}
	return nil
}

// withPolicies is embedded in disks and instances. It is also the body of the verbs that attach and detach.
type withPolicies struct {
	ResourcePolicies []string `json:"resourcePolicies,omitempty"`
}

func (s *API) completePolicies(owner *gce.Header, links []string) error {
	const field = "resource.resourcePolicies"
	if err := s.CompleteLocalLinks(owner, field, links, "resourcePolicies"); err != nil {
		return err
	}
	schedules, onDisk := 0, gce.CollectionOf(owner.SelfLink) == "disks"
	for _, p := range core.FindEach[resourcePolicy](s.Store, gce.Relatives(links...)) {
		if p.Instances != nil {
			schedules++
		}
		if onDisk && p.Instances != nil || !onDisk && p.Snapshots != nil || schedules > 1 {
			return gce.Invalid(field, p.SelfLink,
				"A disk takes snapshot schedules, and an instance one instance schedule.")
		}
	}
	return nil
}

func (s *API) addPolicies(r *core.Request, owner *gce.Header, attached *withPolicies) (gce.Change, error) {
	var sent withPolicies
	err := r.Decode(&sent)
	next := slices.Concat(attached.ResourcePolicies, sent.ResourcePolicies)
	return gce.Change{Begin: func() { attached.ResourcePolicies = next; s.Store.Reindex(owner.Path()) }},
		core.FirstError(err, s.completePolicies(owner, next))
}

func (s *API) removePolicies(r *core.Request, owner *gce.Header, attached *withPolicies) (gce.Change, error) {
	var sent withPolicies
	err, next := r.Decode(&sent), slices.Clone(attached.ResourcePolicies)
	for _, link := range sent.ResourcePolicies {
		i := slices.Index(gce.Relatives(next...), gce.Resolve(owner.Project(), link))
		if i < 0 {
			return gce.Change{},
				gce.Invalid("resource.resourcePolicies", link, "The policy is not attached to the resource.")
		}
		next = slices.Delete(next, i, i+1)
	}
	return gce.Change{Begin: func() { attached.ResourcePolicies = next; s.Store.Reindex(owner.Path()) }}, err
}
