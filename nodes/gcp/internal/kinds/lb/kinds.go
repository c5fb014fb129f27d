// Package lb has the kinds from which load balancers are made.
package lb

import "salmon/nodes/gcp/internal/kind"

// Kinds returns the package's kinds.
func Kinds() []*kind.Kind {
	return []*kind.Kind{
		healthCheckKind, endpointGroupKind, backendServiceKind, backendBucketKind, urlMapKind, certificateKind,
		httpsProxyKind, targetPoolKind, forwardingRuleKind, attachmentKind,
	}
}
