package iam

import (
	"github.com/tidwall/gjson"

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
	was := o.As(old)
	if o.Kind().Owner.Mark.Read(was).Owner != o.OwnClaim().Owner {
		return kind.Decision{Refusal: kind.Objection{Reason: kind.NotOwned, Message: "a deleted one that is not this " +
			"stack's still holds the name: choose another, or undelete that with gcloud and adopt it"}}
	}
	// gcloud does not wait for a pool's undelete. An update that comes too early fails, and the next run makes it.
	decision := kind.Do(append([]kind.Call{o.Call("undelete")}, kind.UpdateCalls(was, was.Changes())...)...)
	decision.Note = kind.Objection{Reason: "undelete",
		Message: "it was deleted lately, and undeleting it revives the access that it gave"}
	return decision
}
