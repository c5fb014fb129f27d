package hours_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/internal/hours"
)

func spansOf(t *testing.T, text string) (spans hours.Spans) {
	t.Helper()
	for part := range strings.SplitSeq(text, ";") {
		span, err := hours.Parse(part)
		require.NoError(t, err)
		spans = append(spans, span)
	}
	return spans
}

const layout = "01-02 15:04"

func utc(t *testing.T, text string) time.Time {
	t.Helper()
	moment, err := time.Parse("2006 "+layout, "2026 "+text)
	require.NoError(t, err)
	return moment
}

// All times are UTC in 2026. Berlin's clocks change on the Sundays 03-29 and 10-25, at 01:00 UTC.
func TestAt(t *testing.T) {
	const office, night = "Mon-Fri 08:00-19:00 Europe/Berlin", "Fri 22:00-02:00 UTC"
	for _, c := range []struct{ name, spans, at, from, to string }{
		{"just before", office, "01-05 06:59", "01-05 07:00", "01-05 18:00"},
		{"at the start", office, "01-05 07:00", "01-05 07:00", "01-05 18:00"},
		{"at the end", office, "01-05 18:00", "01-06 07:00", "01-06 18:00"},
		{"on a weekend", office, "01-10 12:00", "01-12 07:00", "01-12 18:00"},
		{"in summer", office, "07-06 06:00", "07-06 06:00", "07-06 17:00"},
		{"past midnight", night, "01-10 01:59", "01-09 22:00", "01-10 02:00"},
		{"not the night before", night, "01-09 01:00", "01-09 22:00", "01-10 02:00"},
		{"a day ahead of UTC", "Mon 00:00-01:00 Pacific/Auckland", "01-04 11:30", "01-04 11:00", "01-04 12:00"},
		{"days that wrap, and touch", "fri–monday 00:00 - 24:00 utc", "01-11 12:00", "01-09 00:00", "01-13 00:00"},
		{"spans that overlap", "8:00-12:00 UTC;Sat, Sun 09:00-10:00 UTC;Daily 11:00-14:00 UTC", "01-10 09:00",
			"01-10 08:00", "01-10 14:00"},
		{"a short night", "Sat 22:00-06:00 Europe/Berlin", "03-29 01:30", "03-28 21:00", "03-29 04:00"},
		{"a start that is skipped", "Sun 02:30-04:00 Europe/Berlin", "03-29 00:00", "03-29 01:00", "03-29 02:00"},
		{"a span that is skipped", "Sun 02:00-02:45 Europe/Berlin", "03-22 02:00", "04-05 00:00", "04-05 00:45"},
		{"a long night", "Sat 22:00-06:00 Europe/Berlin", "10-25 01:30", "10-24 20:00", "10-25 05:00"},
		{"a start that comes twice", "Sun 02:30-04:00 Europe/Berlin", "10-25 01:10", "10-25 00:30", "10-25 03:00"},
		{"an end that comes twice", "Sun 01:00-02:30 Europe/Berlin", "10-25 01:10", "11-01 00:00", "11-01 01:30"},
		{"a midnight that is skipped", "Sun 00:00-02:00 America/Santiago", "09-06 03:00", "09-06 04:00", "09-06 05:00"},
	} {
		at, got := utc(t, c.at), spansOf(t, c.spans).At(utc(t, c.at))
		assert.Equal(t, c.from+" to "+c.to, got.From.UTC().Format(layout)+" to "+got.To.UTC().Format(layout), c.name)
		assert.Equal(t, c.from <= c.at, got.Holds(at), c.name)
	}
}

func TestEdgesWithinAStretch(t *testing.T) {
	always, at := spansOf(t, "00:00-24:00 UTC"), utc(t, "01-05 12:00")
	assert.True(t, always.At(at).Holds(at))
	assert.Equal(t, utc(t, "01-05 00:00"), always.LastStart(at))
	assert.Equal(t, "Tue 2026-01-06 00:00 UTC", hours.Describe(always.NextChange(at)))
}

func TestWhatIsNoSpan(t *testing.T) {
	for text, want := range map[string]string{
		"":                                "no span of hours",
		"Mon-Fri 8am-7pm UTC":             "no span of hours",
		"08:00-12:00,13:00-17:00 UTC":     "several as a list",
		"Mon-Fri 08:00-19:00":             "no time zone, so",
		"Mon-Fri 08:00-19:00 EST":         `"EST" is no time zone`,
		"Mon-Fri 08:00-19:00 Local":       `"Local" is no time zone`,
		"Mon-Fri 08:00-19:00 Europe/Bonn": "is no time zone",
		"Mo-Fr 08:00-19:00 UTC":           `"Mo-Fr" names no days`,
		"Sat, 08:00-19:00 UTC":            "names no days",
		"24:00-02:00 UTC":                 "an invalid time",
		"08:60-19:00 UTC":                 "an invalid time",
		"08:00-08:00 UTC":                 "ends as it begins",
	} {
		_, err := hours.Parse(text)
		assert.ErrorContains(t, err, want, text)
	}
}
