package compute

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kind"
)

var policyKind = &kind.Kind{
	Name: "resource-policy", Doc: "A schedule: of snapshots for disks, or of starts and stops for instances.",
	Example: `- kind: resource-policy
  name: nightly
  daily-schedule: true
  start-time: "03:00"
  max-retention-days: 14
`,
	Notes: []string{
		"Disks and instances name it under resource-policies. " +
			"It does not change from one sort of schedule into the other.",
		"An instance schedule works only if Compute's service agent may start and stop instances.",
	},
	Roles: []string{"roles/compute.instanceAdmin.v1"},
	API:   kind.ComputeAPI, Command: "compute resource-policies", Collection: "resourcePolicies", Scope: kind.Regional,
	Owner:  kind.Owner{Mark: kind.InDescription},
	Delete: kind.Delete{Data: kind.NoData, Guarded: true},
	Fields: []kind.Field{
		{Key: "hourly-schedule", Path: snapshotTimes + "hourlySchedule.hoursInCycle", Type: kind.Number(1, 23),
			Change: kind.Live, UpdateFlags: frequencyFlags, WhyFixed: whySortIsFixed, Reset: kind.ResetElsewhere,
			Doc: "Takes a snapshot every so many hours."},
		{Key: "daily-schedule", Path: snapshotTimes + "dailySchedule", Type: kind.Boolean, Change: kind.Live,
			Absent: "false", Read: readDaily, UpdateFlags: frequencyFlags, WhyFixed: whySortIsFixed,
			Reset: kind.ResetElsewhere,
			Doc:   "Takes a snapshot every day."},
		{Key: "weekly-schedule", Path: snapshotTimes + "weeklySchedule.dayOfWeeks.#.day", Type: weekday,
			Change: kind.Live, Read: readWeekdays, UpdateFlags: frequencyFlags, WhyFixed: whySortIsFixed,
			Reset: kind.ResetElsewhere,
			Doc:   "Takes a snapshot on this day of every week."},
		{Key: "start-time", Path: "snapshotSchedulePolicy", Type: wholeHour, Change: kind.Live,
			Read: readStartTime, UpdateFlags: frequencyFlags, Reset: kind.NotReset,
			Doc: "When the snapshots start, in UTC and on the hour."},
		{Key: "max-retention-days", Path: "snapshotSchedulePolicy.retentionPolicy.maxRetentionDays",
			Type: kind.Number(1, 36500), Change: kind.Live,
			UpdateFlags: kind.Restated("max-retention-days", "on-source-disk-delete"),
			Reset:       kind.NotReset,
			Doc:         "How long a snapshot is kept."},
		{Key: "on-source-disk-delete", Path: "snapshotSchedulePolicy.retentionPolicy.onSourceDiskDelete",
			Type: kind.OneOf("keep-auto-snapshots", "apply-retention-policy"), Change: kind.Live,
			UpdateFlags: kind.Restated("max-retention-days", "on-source-disk-delete"),
			Reset:       kind.NotReset,
			Doc:         "Whether a deleted disk's snapshots still expire."},
		{Key: "storage-location", Path: "snapshotSchedulePolicy.snapshotProperties.storageLocations.0",
			Type: kind.CatalogName("location", "eu"), Change: kind.Fixed, Reset: kind.NotReset,
			Doc: "The region or multi-region that holds the snapshots."},
		{Key: "guest-flush", Path: "snapshotSchedulePolicy.snapshotProperties.guestFlush", Type: kind.Boolean,
			Change: kind.Fixed, Absent: "false", Reset: kind.NotReset,
			Doc: "Has the guest write its buffers out first."},
		{Key: "vm-start-schedule", Path: "instanceSchedulePolicy.vmStartSchedule.schedule", Type: cronLine,
			Change: kind.Live, WhyFixed: whySortIsFixed, Reset: kind.ResetTo(),
			Doc: "When instances are started, as a cron line."},
		{Key: "vm-stop-schedule", Path: "instanceSchedulePolicy.vmStopSchedule.schedule", Type: cronLine,
			Change: kind.Live, WhyFixed: whySortIsFixed, Reset: kind.ResetTo(),
			Doc: "When instances are stopped, as a cron line."},
		{Key: "timezone", Path: "instanceSchedulePolicy.timeZone", Change: kind.Live, Absent: "UTC",
			Type: kind.Matching("time zone", `[A-Za-z][-+_/A-Za-z0-9]*`, "write one such as Europe/Berlin"),
			Doc:  "The time zone of those two."},
		kind.DescriptionField(kind.Live),
	},
	AlsoReads: []string{"status"},
	Reserved:  []string{"weekly-schedule-from-file"},
	Unsaid: []string{
		"groupPlacementPolicy", "snapshotSchedulePolicy.snapshotProperties.labels", "instanceSchedulePolicy.startTime",
		"instanceSchedulePolicy.expirationTime",
	},
	Locator: policyLocator{}, Behavior: policy{},
}

const snapshotTimes = "snapshotSchedulePolicy.schedule."

var (
	frequencyKeys = []string{"hourly-schedule", "daily-schedule", "weekly-schedule"}
	snapshotKeys  = append([]string{
		"start-time", "max-retention-days", "on-source-disk-delete", "storage-location", "guest-flush",
	}, frequencyKeys...)

	weekday  = kind.OneOf("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
	cronLine = kind.Normalised("cron line", func(text string) (string, error) {
		if fields := strings.Fields(text); len(fields) == 5 {
			return strings.Join(fields, " "), nil
		}
		return "", fmt.Errorf(`%q is no cron line: write five fields, such as "0 8 * * 1-5"`, text)
	})
	wholeHour = kind.Normalised("time of day", func(text string) (string, error) {
		at, err := time.Parse("15:04", text)
		if err != nil || at.Minute() != 0 {
			return "", fmt.Errorf("%q is no time on the hour: write one in UTC, such as 03:00", text)
		}
		return at.Format("15:04"), nil
	})
)

func schedulesInstances(d kind.Declared) bool {
	return d.Has("vm-start-schedule") || d.Has("vm-stop-schedule")
}

type policyLocator struct{ kind.Compute }

// List filters by region itself: gcloud's list has no --regions.
func (policyLocator) List(d kind.Declared, w kind.Where) engine.Query {
	return kind.NewQuery(d.Kind().Command+" list", "selfLink", w.Fields, "--project="+d.Project())
}

// Observe has describe prove an absence, since that list is silent about a region which did not answer.
func (l policyLocator) Observe(r kind.Reader) (gjson.Result, error) {
	found, err := l.Compute.Observe(r)
	if found.Exists() || r.Peek(r.Query()).Err != nil {
		return found, err
	}
	args := append([]string{r.Name()}, r.Place().Flags()...)
	described, _ := kind.ListIfValid(r, kind.NewQuery(r.Kind().Command+" describe", "", r.Kind().Projection(), args...))
	return gjson.Parse(described[""]), nil
}

func (l policyLocator) Call(d kind.Declared, verb string) kind.Call {
	call := l.Compute.Call(d, verb)
	if call.Holder = "snapshot-schedule"; schedulesInstances(d) {
		call.Holder = "instance-schedule"
	}
	if verb == "delete" {
		call.Holder = ""
	}
	return call
}

type policy struct{ kind.Default }

func (policy) Normalize(d kind.Values) {
	if d.Text("daily-schedule") == "false" {
		d.Unset("daily-schedule")
	}
}

func (policy) Validate(d kind.Declared) []kind.Flaw {
	if i := slices.IndexFunc(snapshotKeys, d.Has); schedulesInstances(d) && i >= 0 {
		return []kind.Flaw{{Key: snapshotKeys[i],
			Message: snapshotKeys[i] + " is for snapshots, and this policy schedules instances: make two policies"}}
	} else if schedulesInstances(d) {
		return nil
	}
	if !slices.ContainsFunc(frequencyKeys, d.Has) || !d.Has("start-time") || !d.Has("max-retention-days") ||
		d.Has("timezone") {
		return []kind.Flaw{{Key: "name",
			Message: "give it vm-start-schedule or vm-stop-schedule; or else start-time, max-retention-days, " +
				"one of hourly-schedule, daily-schedule and weekly-schedule, and no timezone"}}
	}
	return kind.Exclusive(d, frequencyKeys...)
}

func (policy) State(o kind.Observed) kind.State {
	if status := o.Get("status").Str; status == "INVALID" {
		return kind.State{Verdict: engine.Refused, Reason: "in-error",
			Message: "it is INVALID: take it down, and bring it up again"}
	}
	return kind.StateBy(o, "status", []string{"READY", "EXPIRED"}, []string{"CREATING", "DELETING"})
}

func whySortIsFixed(o kind.Observed, c kind.Change) string {
	if sort := map[bool]string{
		true: "instanceSchedulePolicy", false: "snapshotSchedulePolicy",
	}[schedulesInstances(o)]; !o.Get(sort).Exists() {
		return "it is another sort of policy"
	}
	if c.Declared.Empty() {
		return "gcloud cannot take a schedule out of a policy"
	}
	return ""
}

func frequencyFlags(o kind.Observed, _ kind.Change) []string {
	return o.CreateFlags(append([]string{"start-time"}, frequencyKeys...)...)
}

func readDaily(o kind.Observed) (kind.Value, error) {
	return kind.One(strconv.FormatBool(o.Get(snapshotTimes + "dailySchedule").Exists())), nil
}

func readWeekdays(o kind.Observed) (kind.Value, error) {
	if days := o.Get(snapshotTimes + "weeklySchedule.dayOfWeeks.#.day"); days.Exists() {
		return new(kind.SetOf(weekday)).ReadValue(days)
	}
	return kind.Value{}, nil
}

func readStartTime(o kind.Observed) (kind.Value, error) {
	for _, path := range []string{"hourlySchedule", "dailySchedule", "weeklySchedule.dayOfWeeks.0"} {
		if start := o.Get(snapshotTimes + path + ".startTime"); start.Exists() {
			return kind.One(start.Str), nil
		}
	}
	return kind.Value{}, nil
}
