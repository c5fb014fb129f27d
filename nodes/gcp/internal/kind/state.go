package kind

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"salmon/engine"
)

// States says how to judge a resource by a field such as its status.
type States struct {
	Path string
	// Ready are the values of a working resource, and Busy the temporary ones. If Ready is set, an unlisted value makes
	// the plan unknown.
	Ready, Busy []string
	// Cases are tried first, in order.
	Cases []StateCase
}

// A StateCase gives the state of a resource that has one of some values. Its message may hold {state}.
type StateCase struct {
	// Path defaults to [States.Path].
	Path  string
	Is    []string
	State State
}

// Of judges a resource.
func (s States) Of(o Observed) State {
	state := s.judge(o)
	state.Status.State = o.Get(s.Path).Str
	return state
}

func (s States) judge(o Observed) State {
	for _, c := range s.Cases {
		if value := o.Get(cmp.Or(c.Path, s.Path)).String(); slices.Contains(c.Is, value) {
			c.State.Message = strings.ReplaceAll(c.State.Message, "{state}", value)
			return c.State
		}
	}
	if s.Path == "" {
		return Steady
	}
	switch value := o.Get(s.Path).String(); {
	case slices.Contains(s.Busy, value):
		return State{Verdict: engine.Settling, Reason: "in-transition", Message: "it is " + value}
	case len(s.Ready) == 0 || slices.Contains(s.Ready, value):
		return Steady
	default:
		return State{Verdict: engine.Unknown, Reason: UnreadableReason, Message: fmt.Sprintf(
			"its %s is %q, which salmon does not know: look at the resource, and see that salmon is up to date",
			s.Path, value)}
	}
}
