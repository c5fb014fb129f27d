// Package pubsub has the kinds of Pub/Sub.
package pubsub

import "salmon/nodes/gcp/internal/kind"

// Kinds returns the package's kinds.
func Kinds() []*kind.Kind {
	return []*kind.Kind{topicKind, subscriptionKind}
}
