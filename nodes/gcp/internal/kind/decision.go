package kind

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"salmon/engine"
	"salmon/internal/suggest"
	"salmon/nodes/gcp/gcloud"
)

// A Decision is a planner's answer: calls, a refusal, or that the resource stays. A refusal overrules the calls.
type Decision struct {
	Calls []Call
	// Undo takes back what could keep a machine from starting again, if the calls fail after its stop.
	Undo []Call
	// Recover puts back what calls with no stop and start have taken away, if they fail and leave it unavailable.
	Recover []Call
	// Changes are shown as the diffs. Cause are those that the refusal is about.
	Changes, Cause Changes
	Refusal        Objection
	// Passing says that the refusal will end by itself, so that the node is settling.
	Passing bool
	// Note is added to whatever is decided.
	Note Objection
	// Stays says why a down leaves the resource, which is no failure.
	Stays string
	// Fallback is for a create that may be turned down.
	Fallback Fallback
	// Lags says of one create what [Kind.Lags] says of all.
	Lags bool

	// These are as in [engine.Plan].
	TakesTurn bool
	Scheduled bool
	RecheckAt time.Time
	Memo      string
}

// A Fallback has the kind asked again, with the memo, after one of some failures. Calls are what it will then add.
type Fallback struct {
	On    []engine.Reason
	Memo  string
	Calls []Call
}

// An Objection is why a person must decide. Its message gives the cause and the way out. The zero one is none.
type Objection struct {
	Reason  engine.Reason
	Message string
}

// WouldDrop is the reason of a change that is refused because it would also remove something else.
const WouldDrop engine.Reason = "would-drop"

// Do is the decision to make the calls.
func Do(calls ...Call) Decision { return Decision{Calls: calls} }

// Mend is the decision to mend changes with calls. With no call, the resource is as declared.
func Mend(all Changes, calls ...Call) Decision { return Decision{Changes: all, Calls: calls} }

// Refuse shows all changes, and explains those that are the cause.
func Refuse(all, cause Changes, why string) Decision {
	return RefuseFor(all, cause, Objection{Message: why})
}

// RefuseFor is Refuse with a reason of its own.
func RefuseFor(all, cause Changes, objection Objection) Decision {
	return Decision{Changes: all, Cause: cause, Refusal: objection}
}

// Unless refuses the decision for the first objection that there is.
func (d Decision) Unless(objections ...Objection) Decision {
	d.Refusal = cmp.Or(d.Refusal, cmp.Or(objections...))
	return d
}

func (d Decision) Refused() bool { return d.Refusal.Message != "" }

// HowToPermit ends a refusal.
func HowToPermit(permission string) string {
	return "add may: [" + permission + "] to the node, or run up --may " + permission
}

// Sentence joins the clauses that are not empty.
func Sentence(clauses ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(clauses), func(clause string) bool { return clause == "" }),
		"; ")
}

// SomeOf names a few of a list.
func SomeOf(names []string) string {
	const most = 3
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// NotOffered objects to a name. It gives the nearest right one, or else the advice.
func NotOffered(key, what, typed string, offered []string, advice string) Objection {
	slices.Sort(offered)
	return Objection{gcloud.NotFound, fmt.Sprintf("%s: %s: %s", key, what, suggest.Or(typed, offered, advice))}
}

// And joins all of a short list.
func And(items []string) string { return strings.Join(items, ", and ") }
