// Package storage has the kind of Cloud Storage.
package storage

import "salmon/nodes/gcp/internal/kind"

// Kinds returns the package's kinds.
func Kinds() []*kind.Kind {
	return []*kind.Kind{bucketKind}
}
