package keys

import (
	"time"

	"salmon/internal/decl"
	"salmon/internal/hours"
	"salmon/nodes"
	"salmon/nodes/gcp/internal/kind"
)

// HoursField is read by PowerOf. A kind that has it passes its decisions through ByHours.
var HoursField = kind.Field{
	Key: "running-hours", Type: kind.Type{Name: "span of hours", Form: nodes.FormList, Parse: parseHours},
	Doc: "In place of power: it runs within these hours and is stopped outside them, " +
		"as Mon-Fri 08:00-19:00 Europe/Berlin.",
}

func parseHours(_ kind.Declared, v nodes.Value) (texts kind.Value, err error) {
	spans, err := decl.Hours(v)
	for _, span := range spans {
		texts.Items = append(texts.Items, span.String())
	}
	return texts, err
}

// hoursOf returns none for a node that has no running-hours.
func hoursOf(d kind.Declared) (spans hours.Spans) {
	for _, text := range d.Value(HoursField.Key).Items {
		span, _ := hours.Parse(text) // it has been parsed before
		spans = append(spans, span)
	}
	return spans
}

// CheckHours checks running-hours among a node's other keys.
func CheckHours(d kind.Declared) []kind.FieldError {
	if d.Value(HoursField.Key).Waits() {
		return kind.Invalid(HoursField.Key, "running-hours cannot take an output: use a variable")
	}
	return kind.Exclusive(d, PowerField.Key, HoursField.Key)
}

// ByHours schedules a recheck for when the running-hours next start or end, and exempts their stop from change-window.
func ByHours(o kind.Observed, decision kind.Decision) kind.Decision {
	spans := hoursOf(o)
	if len(spans) == 0 {
		return decision
	}
	turn := spans.NextChange(o.Run().Now)
	if !decision.RecheckAt.After(o.Run().Now) || turn.Before(decision.RecheckAt) {
		decision.RecheckAt = turn
	}
	decision.Scheduled = decision.Changes.Has(PowerField.Key) && !decision.TakesTurn
	return decision
}

// HoursBeganAfter reports whether the machine is in its running-hours, and a span of them began after the moment.
func HoursBeganAfter(o kind.Observed, moment time.Time) bool {
	spans := hoursOf(o)
	return spans.At(o.Run().Now).Holds(o.Run().Now) && !spans.LastStart(o.Run().Now).Before(moment)
}

// UnstableIP marks an external IP as unstable under running-hours, unless one of the keys reserves it.
func UnstableIP(wayOut string, unless ...string) kind.Unstable {
	return kind.Unstable{With: HoursField.Key, Unless: unless,
		Why: "that IP is given back outside the running-hours, and may then be a stranger's: " + wayOut}
}
