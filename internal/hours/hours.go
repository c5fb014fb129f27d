// Package hours holds weekly spans of wall-clock time, such as Mon-Fri 08:00-19:00 Europe/Berlin. It reads no clock.
package hours

import (
	"slices"
	"strings"
	"time"
)

const day = 24 * time.Hour

// A Span begins on each of its days, and may end on the next.
type Span struct {
	days [7]bool
	// from and to count from the midnight before it begins.
	from, to time.Duration
	zone     *time.Location
	text     string
}

func (s Span) String() string { return s.text }

// Spans hold a moment if any of them does.
type Spans []Span

func (spans Spans) String() string {
	var texts []string
	for _, s := range spans {
		texts = append(texts, s.text)
	}
	return strings.Join(texts, " and ")
}

// A Stretch is a time without a gap. It holds From, and not To.
type Stretch struct{ From, To time.Time }

// Holds reports whether the moment is in the stretch.
func (s Stretch) Holds(moment time.Time) bool { return !moment.Before(s.From) && moment.Before(s.To) }

// At returns the stretch that holds the moment, or else the next. Spans that touch or overlap make one stretch.
func (spans Spans) At(moment time.Time) (found Stretch) {
	for _, s := range spans.around(moment) {
		switch {
		case !s.From.After(found.To):
			if s.To.After(found.To) {
				found.To = s.To
			}
		case found.To.After(moment):
			return found
		default:
			found = s
		}
	}
	return found
}

// LastStart returns when a span last began, even within a stretch.
func (spans Spans) LastStart(moment time.Time) (last time.Time) {
	for _, s := range spans.around(moment) {
		if !s.From.After(moment) {
			last = s.From
		}
	}
	return last
}

// NextChange returns when a span next begins or ends.
func (spans Spans) NextChange(moment time.Time) (next time.Time) {
	for _, s := range spans.around(moment) {
		for _, edge := range []time.Time{s.From, s.To} {
			if edge.After(moment) && (next.IsZero() || edge.Before(next)) {
				next = edge
			}
		}
	}
	return next
}

// around returns, by their starts, the times of the spans in the fortnights before and after the moment.
// One week would not do, since the clocks may skip a span.
func (spans Spans) around(moment time.Time) (all []Stretch) {
	const reach = 15
	for _, s := range spans {
		year, month, today := moment.In(s.zone).Date()
		for i := -reach; i <= reach; i++ {
			midnight := time.Date(year, month, today+i, 0, 0, 0, 0, time.UTC)
			if !s.days[midnight.Weekday()] {
				continue
			}
			from, to := s.whenClocksReach(midnight.Add(s.from)), s.whenClocksReach(midnight.Add(s.to))
			if to.After(from) {
				all = append(all, Stretch{from, to})
			}
		}
	}
	slices.SortFunc(all, func(a, b Stretch) int { return a.From.Compare(b.From) })
	return all
}

// whenClocksReach returns the first moment at which the zone's clocks show what wall does in UTC,
// or have jumped past it.
func (s Span) whenClocksReach(wall time.Time) time.Time {
	before := wall.Add(-day).In(s.zone)
	_, offset := before.Zone()
	moment := wall.Add(-time.Duration(offset) * time.Second)
	if _, change := before.ZoneBounds(); !change.IsZero() && !moment.Before(change) {
		_, offset = change.Zone()
		if moment = wall.Add(-time.Duration(offset) * time.Second); moment.Before(change) {
			moment = change
		}
	}
	return moment.In(s.zone)
}

// Describe spells a moment that the package gave, in the zone of its span.
func Describe(moment time.Time) string {
	return moment.Format("Mon 2006-01-02 15:04 ") + moment.Location().String()
}
