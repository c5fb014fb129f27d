package kind

import "github.com/tidwall/gjson"

// SoftDeleted locates resources that linger after a delete, and hold their names. It lists the deleted ones too,
// and treats them as absent.
type SoftDeleted struct{ Listed }

func (l SoftDeleted) Observe(r Reader) (gjson.Result, error) {
	found, err := l.Listed.Observe(r)
	if isDeleted(found) {
		return gjson.Result{}, err
	}
	return found, err
}

func isDeleted(found gjson.Result) bool {
	return found.Get("deleted").Bool() || found.Get("state").Str == "DELETED"
}

// undelete replaces the create if a deleted resource still holds the name.
func (l SoftDeleted) undelete(o Observed) (_ Decision, found bool) {
	old, _ := l.Listed.Observe(o) // That locator never fails.
	if !isDeleted(old) {
		return Decision{}, false
	}
	was := o.As(old)
	if o.Kind().Owner.Mark.Read(was).Owner != o.Stack().Name() {
		return Decision{Refusal: Refusal{Reason: NotOwned, Message: "a deleted one that is not this " +
			"stack's still holds the name: choose another, or undelete that with gcloud and adopt it"}}, true
	}
	// gcloud does not wait for a pool's undelete. An update that comes too early fails, and the next run makes it.
	decision := Do(append([]Call{o.Call("undelete")}, UpdateCalls(was, was.Changes())...)...)
	decision.Note = Note{Reason: "undelete",
		Message: "it was deleted recently, and undeleting it restores the access that it gave"}
	return decision, true
}
