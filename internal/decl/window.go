package decl

import (
	"errors"
	"fmt"
	"time"

	"salmon/internal/hours"
	"salmon/nodes"
)

const maxSpans = 50

// Hours reads one span of hours, or a list of them. Commas separate days, not spans.
func Hours(v nodes.Value) (spans hours.Spans, err error) {
	items := v.Items
	switch {
	case v.Shape != nodes.Listed:
		items = []nodes.Value{v}
	case len(items) == 0:
		return nil, errors.New("it has no span of hours, so it would never apply: add one, or leave the key out")
	case len(items) > maxSpans:
		return nil, fmt.Errorf("it has more than %d spans: join some", maxSpans)
	}
	for _, item := range items {
		text, err := Text(item)
		if err != nil {
			return nil, At(item, err)
		}
		span, err := hours.Parse(text)
		if err != nil {
			return nil, At(item, err)
		}
		spans = append(spans, span)
	}
	return spans, nil
}

type changeWindow struct{ hours.Spans }

func (w changeWindow) Closed(now time.Time) (why string, opens time.Time) {
	next := w.At(now)
	if next.Holds(now) {
		return "", opens
	}
	return fmt.Sprintf("the change may begin only in its change-window, %s: run up again from %s",
		w.Spans, hours.Describe(next.From)), next.From
}
