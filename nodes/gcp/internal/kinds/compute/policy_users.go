package compute

import (
	"fmt"

	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

// policiesField is the key by which a disk or an instance names its policies.
func policiesField(reset kind.Reset, doc string) kind.Field {
	return kind.Field{
		Key: "resource-policies", Path: "resourcePolicies", Type: kind.SetOf(kind.RefTo("resource-policy")),
		Change: kind.Live,
		Mend:   mendPolicies, Reset: reset, Doc: doc,
	}
}

// mendPolicies removes first, since an instance holds only one schedule.
func mendPolicies(o kind.Observed, c kind.Change) (calls []kind.Call) {
	if removed := c.Live.Minus(c.Declared); len(removed) > 0 {
		calls = append(calls, o.Call("remove-resource-policies", c.Field.Flags(o, kind.Set(removed...))...))
	}
	if added := c.Declared.Minus(c.Live); len(added) > 0 {
		calls = append(calls, o.Call("add-resource-policies", c.Field.Flags(o, kind.Set(added...))...))
	}
	return calls
}

// checkSchedule keeps salmon from undoing what an instance's schedule does.
func checkSchedule(d kind.Declared) []kind.Flaw {
	for _, path := range d.Value("resource-policies").Items {
		if schedule := d.Stack().Of("resource-policy", path); schedulesInstances(schedule) &&
			d.Text("power") != string(keys.PowerAny) {
			return []kind.Flaw{{Key: "resource-policies", Message: fmt.Sprintf(
				"resource-policies: %s starts and stops it, and salmon would undo that: add power: any",
				schedule.ID())}}
		}
	}
	return nil
}
