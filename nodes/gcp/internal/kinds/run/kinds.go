// Package run has the kinds of Cloud Run.
package run

import "salmon/nodes/gcp/internal/kind"

// Kinds returns the package's kinds.
func Kinds() []*kind.Kind {
	return []*kind.Kind{serviceKind, jobKind}
}
