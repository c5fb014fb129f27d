package kind

import (
	"fmt"
	"strings"
	"time"

	"salmon/internal/decl"
)

// Day is the unit of many of GCP's limits.
const Day = 24 * time.Hour

// Duration is whole seconds within bounds, spelled as 1d12h, or one of some words such as none.
// GCP writes it as "3600s", or as a number of seconds.
func Duration(least, most time.Duration, words ...string) Type {
	t := Scalar(strings.Join(append([]string{"duration"}, words...), " or "), func(text string) (string, error) {
		if word, err := decl.Choice(text, words); err == nil {
			return word, nil
		}
		d, err := decl.Duration(text)
		if err == nil && (d < least || d > most || d%time.Second != 0) {
			err = fmt.Errorf("%s will not do: write whole seconds, from %s to %s",
				text, decl.FormatDuration(least), decl.FormatDuration(most))
		}
		return decl.FormatDuration(d), err
	})
	t.FromJSON = func(text string) (string, error) {
		d, err := decl.Duration(text)
		return decl.FormatDuration(d), err
	}
	return t
}

// Duration returns a value of the type duration. A word is 0.
func (v Value) Duration() time.Duration {
	d, _ := decl.Duration(v.Text())
	return d
}

// Unless is the export that leaves out what GCP sets by itself.
func Unless(usual string) func(Observed, Value) Value {
	return func(_ Observed, v Value) Value {
		if v.Text() == usual {
			return Value{}
		}
		return v
	}
}
