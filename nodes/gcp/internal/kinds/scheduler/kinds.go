// Package scheduler has the kind of Cloud Scheduler.
package scheduler

import "salmon/nodes/gcp/internal/kind"

// Kinds returns the package's kinds.
func Kinds() []*kind.Kind {
	return []*kind.Kind{jobKind}
}
