// Package kms has the kinds of Cloud KMS.
package kms

import "salmon/nodes/gcp/internal/kind"

// Kinds returns the package's kinds.
func Kinds() []*kind.Kind {
	return []*kind.Kind{ringKind, keyKind}
}
