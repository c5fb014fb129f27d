package gke_test

import (
	"strings"
	"testing"

	"salmon/internal/sandbox"
	"salmon/internal/sandbox/apitest"
)

func TestRecordingReplays(t *testing.T) {
	ignored := []string{
		// What GKE picks, or was made constant at the recording's source.
		`[vV]ersion$|[eE]ndpoint$|clusterIpv4Cidr|podIpv4|podRange|instanceGroupUrls|clusterCaCertificate`,
		// The reference has the nodes of all pools, the network's path, and these two only in v1beta1.
		`^currentNodeCount$|^networkConfig.network$|^clusterTelemetry|^protectConfig`,
		// The sandbox does not imitate these.
		`autoprovisioningNodePoolDefaults|bootDisk`,
	}
	newGKE(t, sandbox.Options{}).Replay(apitest.Recording{
		Name: "cluster", Only: `//container\.`, Ignore: strings.Join(ignored, "|"),
	})
}
