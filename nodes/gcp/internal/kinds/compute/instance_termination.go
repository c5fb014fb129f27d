package compute

import (
	"cmp"

	"salmon/nodes/gcp/internal/kind"
)

const (
	terminationAction = "instance-termination-action"

	stopAction   = "STOP"
	deleteAction = "DELETE"
)

func wantedAction(d kind.Declared) string { return cmp.Or(d.Text(terminationAction), stopAction) }

func checkTermination(d kind.Declared) []kind.Flaw {
	limit, declared := declaredLimit(d)
	limited := !limit.isNone() || d.Waits("max-run-duration") || d.Waits("termination-time")
	switch model := d.Text("provisioning-model"); {
	case d.Has(terminationAction) && !limited && model != spot && (declared || !d.Waits("provisioning-model")):
		return []kind.Flaw{{Key: terminationAction,
			Message: terminationAction + ": nothing would end it: add a run limit, or provisioning-model: SPOT"}}
	case wantedAction(d) == deleteAction && kind.IsKept(d) && d.Kind().Name == "instance":
		return []kind.Flaw{{Key: terminationAction,
			Message: terminationAction + ": GCP would delete what the lifecycle keeps: write STOP"}}
	}
	return nil
}

// isMeantToEnd keeps serve from running a job again each time that GCP has cleared it away.
func isMeantToEnd(o kind.Observed) kind.Objection {
	if wantedAction(o) == deleteAction && o.Serving() {
		return kind.Objection{Reason: "self-deleting",
			Message: "it does not exist, and serve creates no instance that deletes itself: run salmon up"}
	}
	if limit, _ := declaredLimit(o); o.Text("provisioning-model") == flexStart && limit.isNone() &&
		!o.Waits("max-run-duration") {
		return kind.Objection{Reason: "not-creatable",
			Message: "GCP creates a FLEX_START instance only with a run limit: declare max-run-duration"}
	}
	return kind.Objection{}
}
