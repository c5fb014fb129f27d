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

func wantedAction(d kind.Declared) string {
	return cmp.Or(d.Value(terminationAction).Text(), stopAction)
}

func checkTermination(d kind.Declared) []kind.FieldError {
	limit, declared := declaredLimit(d)
	limited := !limit.isNone() || d.Value("max-run-duration").Waits() || d.Value("termination-time").Waits()
	switch model := d.Value("provisioning-model").Text(); {
	case d.Has(terminationAction) && !limited && model != spot && (declared || !d.Value("provisioning-model").Waits()):
		return kind.Invalid(terminationAction,
			terminationAction+": nothing would end it: add a run limit, or provisioning-model: SPOT")
	case wantedAction(d) == deleteAction && d.Options().IsKept() && d.Kind().Name == "instance":
		return kind.Invalid(terminationAction,
			terminationAction+": GCP would delete what the lifecycle keeps: write STOP")
	}
	return nil
}

// checkSelfDeleting keeps serve from re-creating an instance that deletes itself. FLEX_START also needs a run limit.
func checkSelfDeleting(o kind.Observed) kind.Refusal {
	if wantedAction(o) == deleteAction && o.Run().Serving {
		return kind.Refusal{Reason: "self-deleting",
			Message: "it does not exist, and serve creates no instance that deletes itself: run salmon up"}
	}
	if limit, _ := declaredLimit(o); o.Value("provisioning-model").Text() == flexStart && limit.isNone() &&
		!o.Value("max-run-duration").Waits() {
		return kind.Refusal{Reason: "not-creatable",
			Message: "GCP creates a FLEX_START instance only with a run limit: declare max-run-duration"}
	}
	return kind.Refusal{}
}
