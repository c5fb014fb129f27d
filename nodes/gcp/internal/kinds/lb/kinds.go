// Package lb has the kinds from which load balancers are made.
package lb

import "salmon/nodes/gcp/internal/kind"

// Kinds returns the package's kinds.
func Kinds() []*kind.Kind {
	return kind.OnTopic("load-balancing", []*kind.Kind{
		healthCheckKind, endpointGroupKind, backendServiceKind, backendBucketKind, urlMapKind, certificateKind,
		httpProxyKind,
		httpsProxyKind, legacyHealthCheckKind, targetPoolKind, forwardingRuleKind, attachmentKind,
	})
}
