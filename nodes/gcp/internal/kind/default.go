package kind

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"salmon/engine"
	"salmon/internal/decl"
)

// Default is the behavior of a kind that its table describes in full: create, update and delete, with flags.
type Default struct{}

func (Default) Prepare(Draft)            {}
func (Default) Normalize(Values)         {}
func (Default) Validate(Declared) []Flaw { return nil }
func (Default) Links(Declared) Links     { return Links{} }

func (Default) State(Observed) State       { return Steady }
func (Default) Create(o Observed) Decision { return Do(o.CreateCall("create")) }

// Update changes keys in place. The driver sees to the permission for a stop or a roll.
func (Default) Update(o Observed, all Changes) Decision {
	decision := Mend(all, UpdateCalls(o, all)...)
	decision.TakesTurn = len(all.OfClass(Rolling)) > 0
	return decision
}

func (Default) Delete(o Observed, _ Purpose) Decision { return Do(Disruptive(o.Call("delete"))) }

func (Default) Preflight(Observed, Upheaval) Objection { return Objection{} }
func (Default) Uses(Observed) []string                 { return nil }
func (Default) MadeBy(Observed) Maker                  { return Maker{} }
func (Default) Status(Observed) Status                 { return Status{} }

// CannotBeAskedFor objects to creating a resource with a value that GCP returns and gcloud does not take.
func CannotBeAskedFor(d Declared, key string, values ...string) Objection {
	if !slices.Contains(values, d.Text(key)) {
		return Objection{}
	}
	return Objection{"not-creatable",
		"gcloud cannot create one whose " + key + " is " + d.Text(key) + ": declare another"}
}

// ConsoleLink is the address of a page of the Google Cloud console, in the node's project.
func ConsoleLink(d Declared, page ...string) string {
	return "https://console.cloud.google.com/" + strings.Join(page, "/") + "?project=" + url.QueryEscape(d.Project())
}

// ReplaceStandsIn reports whether the node may be replaced for one of the changes. Whoever permits
// that permits the lesser downtime of making the whole edit in place.
func ReplaceStandsIn(o Observed, all Changes) bool {
	return o.Permitted(decl.Replace) && slices.ContainsFunc(all, func(c Change) bool { return c.Field.OrReplace })
}

// StateBy judges a resource by its status, given those that are steady and those that are passing.
func StateBy(o Observed, path string, steadyOnes, passingOnes []string) State {
	status := o.Get(path).String()
	if slices.Contains(steadyOnes, status) {
		return Steady
	}
	if slices.Contains(passingOnes, status) {
		return State{Verdict: engine.Settling, Reason: "in-transition", Message: "it is " + status}
	}
	return State{Verdict: engine.Unknown, Reason: UnreadableReason,
		Message: fmt.Sprintf(
			"its %s is %q, which salmon does not know: look at the resource, and see that salmon is up to date", path,
			status)}
}

// UpdateCalls mends changes in the order of the table, with one update for the fields of each group.
func UpdateCalls(o Observed, cs Changes) (calls []Call) {
	done := map[string]bool{}
	for _, c := range cs {
		if c.Field.Mend != nil {
			for _, call := range c.Field.Mend(o, c) {
				call.Disruptive = call.Disruptive || c.Field.Change == Rolling
				calls = append(calls, call)
			}
		} else if !done[c.Field.Group] {
			done[c.Field.Group] = true
			calls = append(calls, UpdateCall(o, slices.DeleteFunc(slices.Clone(cs), func(other Change) bool {
				return other.Field.Mend != nil || other.Field.Group != c.Field.Group
			})))
		}
	}
	return calls
}

// UpdateCall is one update call. Fields may give the same flag, which is then passed once.
func UpdateCall(o Observed, cs Changes) Call {
	var flags []string
	var secrets []Secret
	for _, c := range cs {
		var own []string
		switch {
		case c.Field.UpdateFlags != nil:
			own = c.Field.UpdateFlags(o, c)
		case c.Field.Type.Secret:
			secrets = append(secrets, c.Field.Secret(c.Declared))
		default:
			own = c.Field.Flags(o, c.Declared)
		}
		flags = append(flags, Value{Items: own}.Minus(Value{Items: flags})...)
	}
	call := o.Call("update", flags...)
	call.Secrets, call.Disruptive = secrets, len(cs.OfClass(Rolling)) > 0
	return call
}
