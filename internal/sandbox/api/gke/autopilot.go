package gke

import (
	"cmp"

	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/rpc"
)

// takeOver sets what GKE manages in an Autopilot cluster. Its pools are empty, since no pod runs.
func (c *Cluster) takeOver() error {
	if !core.IsRegion(c.Location) {
		return rpc.InvalidArgument("Autopilot clusters must be regional clusters.")
	}
	c.ReleaseChannel = cmp.Or(c.ReleaseChannel, &ReleaseChannel{"REGULAR"})
	if c.channel() == "" {
		return rpc.InvalidArgument("Autopilot clusters must be subscribed to a release channel.")
	}
	c.WorkloadIdentityConfig = &WorkloadIdentity{c.project() + ".svc.id.goog"}
	c.NetworkConfig.DatapathProvider, c.ShieldedNodes = "ADVANCED_DATAPATH", &Switch{true}
	config := c.NodeConfig
	if len(c.NodePools) > 0 {
		config = c.NodePools[0].Config
	}
	c.NodePools = nil
	for _, name := range []string{"default-pool", "pool-1"} {
		c.NodePools = append(c.NodePools, &Pool{
			Name:        name,
			Config:      NodeConfig{ServiceAccount: config.ServiceAccount, OAuthScopes: config.OAuthScopes},
			Autoscaling: &Autoscaling{Enabled: true, MaxNodeCount: 1000, Autoprovisioned: true},
		})
	}
	return nil
}

func (c *Cluster) checkPoolsAreOwn() error {
	if c.Autopilot.Enabled {
		return rpc.InvalidArgument("Autopilot node pools cannot be accessed or modified.")
	}
	return nil
}
