package hours

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // containers and Windows have none
)

const example = "Mon-Fri 08:00-19:00 Europe/Berlin"

var (
	spanPattern = regexp.MustCompile(`^([^0-9]*?) ?(\d{1,2}):(\d\d) ?- ?(\d{1,2}):(\d\d)(?: (\S+))?$`)
	dashes      = strings.NewReplacer("–", "-", "—", "-")
)

// Parse reads days, two times and a time zone. With no days it is every day.
func Parse(text string) (s Span, err error) {
	s.text = strings.Join(strings.Fields(dashes.Replace(text)), " ")
	parts := spanPattern.FindStringSubmatch(s.text)
	if parts == nil {
		return s, fmt.Errorf("%q is no span of hours: write it as %s, and several as a list", text, example)
	}
	if s.days, err = parseDays(parts[1]); err != nil {
		return s, err
	}
	s.from, s.to = sinceMidnight(parts[2], parts[3]), sinceMidnight(parts[4], parts[5])
	switch {
	case s.from >= day || s.to > day || parts[3] > "59" || parts[5] > "59":
		return s, fmt.Errorf("%q has an invalid time: write 00:00 to 23:59, or 24:00 for the end", text)
	case s.from == s.to:
		return s, fmt.Errorf("%q ends as it begins: write 00:00-24:00 for whole days", text)
	case s.to < s.from:
		s.to += day
	}
	s.zone, err = zoneNamed(parts[6])
	return s, err
}

func sinceMidnight(hour, minute string) time.Duration {
	h, _ := strconv.Atoi(hour) // the pattern has checked these
	m, _ := strconv.Atoi(minute)
	return time.Duration(h*60+m) * time.Minute
}

func parseDays(text string) (days [7]bool, err error) {
	if text == "" || strings.EqualFold(text, "daily") {
		text = "Mon-Sun"
	}
	for item := range strings.SplitSeq(text, ",") {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, last := weekdayNamed(from), weekdayNamed(to)
		if first < 0 || last < 0 {
			return days, fmt.Errorf("%q names no days: write them as Mon-Fri or Sat,Sun", strings.TrimSpace(item))
		}
		for days[last] = true; first != last; first = (first + 1) % 7 {
			days[first] = true
		}
	}
	return days, nil
}

func weekdayNamed(text string) time.Weekday {
	const shortest = 3
	text = strings.ToLower(strings.TrimSpace(text))
	for weekday := range time.Weekday(7) {
		if len(text) >= shortest && strings.HasPrefix(strings.ToLower(weekday.String()), text) {
			return weekday
		}
	}
	return -1
}

// zones spares thousands of copies from each loading the same time zone.
var zones sync.Map

// zoneNamed takes no abbreviation: EST would ignore summer time, and Local differ between machines.
func zoneNamed(name string) (*time.Location, error) {
	if known, ok := zones.Load(name); ok {
		return known.(*time.Location), nil
	}
	switch {
	case name == "":
		return nil, errors.New("it has no time zone, so it would mean other hours on each machine: write it as " +
			example)
	case strings.EqualFold(name, "UTC"):
		return time.UTC, nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil || !strings.Contains(name, "/") {
		return nil, fmt.Errorf("%q is no time zone: write UTC, or a name such as America/New_York, with its capitals",
			name)
	}
	zones.Store(name, zone)
	return zone, nil
}
