// Package dns has the kinds of Cloud DNS.
package dns

import "salmon/nodes/gcp/internal/kind"

const api = "dns.googleapis.com"

// Kinds returns the package's kinds.
func Kinds() []*kind.Kind { return []*kind.Kind{zoneKind, recordKind} }
