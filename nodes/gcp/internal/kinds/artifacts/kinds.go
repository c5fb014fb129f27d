// Package artifacts has the kind of Artifact Registry.
package artifacts

import "salmon/nodes/gcp/internal/kind"

// Kinds returns the package's kinds.
func Kinds() []*kind.Kind {
	return []*kind.Kind{repositoryKind}
}
