package iam

import (
	"strings"

	"github.com/tidwall/gjson"

	"salmon/nodes"
	"salmon/nodes/gcp/internal/kind"
)

// Roles, pools and providers linger after a delete, and hold their names.

const lingerNote = "A deleted one lingers, and holds its name. up undeletes one that has the stack's mark, " +
	"which revives the access that it gave."

// A lingeringLocator lists the deleted ones too, and takes them for absent.
type lingeringLocator struct{ kind.Listed }

func lingering(l kind.Listed) lingeringLocator {
	l.ListFlags = []string{"--show-deleted"}
	return lingeringLocator{l}
}

func (l lingeringLocator) Observe(r kind.Reader) (gjson.Result, error) {
	found, err := l.Listed.Observe(r)
	if isDeleted(found) {
		return gjson.Result{}, err
	}
	return found, err
}

func isDeleted(found gjson.Result) bool {
	return found.Get("deleted").Bool() || found.Get("state").Str == "DELETED"
}

func createOrUndelete(o kind.Observed, l lingeringLocator) kind.Decision {
	old, _ := l.Listed.Observe(o) // That locator never fails.
	if !isDeleted(old) {
		return kind.Do(o.CreateCall("create"))
	}
	if !strings.HasSuffix(old.Get("description").Str, "["+kind.StackLabel+"="+o.OwnClaim().Owner+"]") {
		return kind.Decision{Refusal: kind.Objection{Reason: kind.NotOwned, Message: "a deleted one that is not this " +
			"stack's still holds the name: choose another, or undelete that with gcloud and adopt it"}}
	}
	var flags []string
	for _, f := range o.Kind().Fields {
		if f.Change == kind.Live && f.Type.Form == nodes.FormBoolean && o.Has(f.Key) {
			flags = append(flags, f.Flags(o, o.Value(f.Key))...)
		} else if f.Change == kind.Live {
			flags = append(flags, o.CreateFlags(f.Key)...)
		}
	}
	decision := kind.Do(o.Call("undelete"), o.Call("update", flags...))
	decision.Note = kind.Objection{Reason: "undelete",
		Message: "it was deleted lately, and undeleting it revives the access that it gave"}
	return decision
}
