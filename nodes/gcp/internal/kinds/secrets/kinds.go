// Package secrets has the kind of Secret Manager.
package secrets

import "salmon/nodes/gcp/internal/kind"

// Kinds returns the package's kinds.
func Kinds() []*kind.Kind {
	return []*kind.Kind{secretKind}
}
