package sandbox

import (
	"cmp"
	"errors"
	"slices"
)

const oauthScope = "https://www.googleapis.com/auth/"

func (s *Server) poolNamed(cluster *gkeCluster, name string) (*gkePool, error) {
	pool := find[gkePool](&s.store, cluster.path()+"/nodePools/"+name)
	if pool == nil {
		return nil, rpcNotFound("Not found: node pool %q not found.", name)
	}
	return pool, nil
}

func getPool(_ *request, _ *gkeCluster, pool *gkePool) (any, error) { return pool, nil }

func (s *Server) listPools(_ *request, cluster *gkeCluster) (any, error) {
	return struct {
		NodePools []*gkePool `json:"nodePools,omitempty"`
	}{cluster.pools(&s.store)}, nil
}

func (s *Server) createPool(r *request, cluster *gkeCluster) (any, error) {
	var body struct {
		Pool gkePool `json:"nodePool"`
	}
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	pool := &body.Pool
	if err := s.completePool(cluster, pool); err != nil {
		return nil, err
	}
	if s.store.has(pool.path()) {
		return nil, rpcExists("Already exists: %s.", relative(pool.SelfLink))
	}
	return s.operateGKE(r, cluster, gkeChange{operationType: "CREATE_NODE_POOL", pool: pool, status: "PROVISIONING", begin: func() {
		s.addPool(cluster, pool)
	}})
}

func (s *Server) deletePool(r *request, cluster *gkeCluster, pool *gkePool) (any, error) {
	return s.operateGKE(r, cluster, gkeChange{operationType: "DELETE_NODE_POOL", pool: pool, status: "STOPPING", apply: func() {
		s.removePool(pool)
	}})
}

// completePool checks a new pool's settings and fills in GKE's defaults.
func (s *Server) completePool(cluster *gkeCluster, pool *gkePool) error {
	pool.SelfLink, pool.Status = cluster.SelfLink+"/nodePools/"+pool.Name, "RUNNING"
	if len(pool.Locations) == 0 {
		pool.Locations = cluster.Locations
	}
	if len(pool.Locations) == 0 {
		pool.Locations = []string{cluster.Location} // A cluster can be loaded without its zones.
	}
	pool.Management = cmp.Or(pool.Management, &gkeManagement{AutoUpgrade: true, AutoRepair: true})
	pool.UpgradeSettings = cmp.Or(pool.UpgradeSettings, &gkeUpgradeSettings{MaxSurge: 1})
	pool.MaxPodsConstraint = cmp.Or(pool.MaxPodsConstraint, cluster.DefaultMaxPodsConstraint)

	network := &pool.NetworkConfig
	network.Subnetwork = cluster.NetworkConfig.Subnetwork
	network.PodRange = cluster.IPAllocationPolicy.ClusterSecondaryRangeName
	network.PodIPv4CIDRBlock = cluster.IPAllocationPolicy.ClusterIPv4CIDRBlock
	if network.EnablePrivateNodes == nil && cluster.hasPrivateNodes() {
		network.EnablePrivateNodes = new(true)
	}

	var badVersion, badImage error
	pool.Version, badVersion = cluster.nodeVersion(pool.Version, "")
	pool.Config.ImageType, badImage = gkeImageType(pool.Config.ImageType)
	reserved := checkNotReserved(pool.Config.Labels, pool.Config.Taints)
	pool.Config.fillDefaults(cluster)
	pool.Config.addBuiltInGPUs(pool.Locations[0])
	pool.Config.addGKEsOwn(cluster, cluster.pools(&s.store))
	return firstError(
		checkGKEName("node_pool.name", pool.Name), badVersion, badImage, reserved,
		checkNodeCount(pool.InitialNodeCount),
		cluster.checkNodeZones(pool.Locations),
		cluster.checkManagement(pool.Management),
		pool.Config.check(cluster, pool.Locations),
		s.checkNodeAccount(cluster.project(), pool.Config.ServiceAccount),
		pool.Autoscaling.complete(pool),
		pool.UpgradeSettings.complete(),
	)
}

func (n *gkeNodeConfig) fillDefaults(cluster *gkeCluster) {
	n.MachineType = cmp.Or(n.MachineType, "e2-medium")
	n.DiskSizeGB = cmp.Or(n.DiskSizeGB, 100)
	if slices.Contains(diskTypesFor(n.MachineType), pdBalanced) {
		n.DiskType = cmp.Or(n.DiskType, pdBalanced)
	}
	n.DiskType = cmp.Or(n.DiskType, hyperBalanced)
	n.ServiceAccount = cmp.Or(n.ServiceAccount, "default")
	n.ShieldedInstanceConfig = cmp.Or(n.ShieldedInstanceConfig, &gkeShielding{EnableIntegrityMonitoring: true})
	n.Metadata = mergedLabels(map[string]string{"disable-legacy-endpoints": "true"}, n.Metadata)
	if n.WorkloadMetadataConfig.Mode == "" && cluster.workloadPool() != "" {
		n.WorkloadMetadataConfig.Mode = "GKE_METADATA"
	}
}

// addGKEsOwn adds the labels, taints and scopes that nobody asked for.
func (n *gkeNodeConfig) addGKEsOwn(cluster *gkeCluster, others []*gkePool) {
	model := "on-demand"
	if n.Spot || n.Preemptible {
		model = "spot"
	}
	n.ResourceLabels = mergedLabels(n.ResourceLabels, map[string]string{"goog-gke-node-pool-provisioning-model": model})

	if len(n.Accelerators) > 0 {
		n.ResourceLabels["goog-gke-accelerator-type"] = n.Accelerators[0].Type
		// GKE keeps ordinary pods off the GPUs only if they have somewhere else to run.
		if slices.ContainsFunc(others, func(p *gkePool) bool { return len(p.Config.Accelerators) == 0 }) {
			n.Taints = withMember(n.Taints, gkeTaint{"nvidia.com/gpu", "present", "NO_SCHEDULE"})
		}
	}
	n.markSandboxed()

	if slices.Contains(n.OAuthScopes, oauthScope+"cloud-platform") {
		return
	}
	if cluster.MonitoringService != "none" && !slices.Contains(n.OAuthScopes, oauthScope+"monitoring") {
		n.OAuthScopes = withMember(append(n.OAuthScopes, oauthScope+"monitoring"), oauthScope+"monitoring.write")
	}
	if cluster.LoggingService != "none" {
		n.OAuthScopes = withMember(n.OAuthScopes, oauthScope+"logging.write")
	}
}

const sandboxKey = "sandbox.gke.io/runtime"

func (n *gkeNodeConfig) markSandboxed() {
	if n.SandboxConfig.Type == "GVISOR" {
		n.Labels = mergedLabels(n.Labels, map[string]string{sandboxKey: "gvisor"})
		n.Taints = withMember(n.Taints, gkeTaint{sandboxKey, "gvisor", "NO_SCHEDULE"})
	}
}

// checkNotReserved refuses the label and the taint that only GKE may set.
func checkNotReserved(labels map[string]string, taints []gkeTaint) error {
	if _, sent := labels[sandboxKey]; sent {
		return invalidArgument("Node label %q is reserved for gke sandbox.", sandboxKey)
	}
	if slices.ContainsFunc(taints, func(t gkeTaint) bool { return t.Key == sandboxKey }) {
		return invalidArgument("Node taints with key %q are managed by GKE and must not be manually specified.", sandboxKey)
	}
	return nil
}

func (n *gkeNodeConfig) addBuiltInGPUs(zone string) {
	if machine, _ := lookUpMachineType(n.MachineType, zone); machine.hasGPUs() && len(n.Accelerators) == 0 {
		gpus := machine.Accelerators[0]
		n.Accelerators = []gkeAccelerator{{Type: gpus.Type, Count: int64String(gpus.Count)}}
	}
}

func (n *gkeNodeConfig) checkHardware(zone string) error {
	if _, known := lookUpMachineType(n.MachineType, zone); !known {
		return invalidArgument("Invalid machine type %q in zone %s.", n.MachineType, zone)
	}
	parts := hardware{Zone: zone, MachineType: n.MachineType, LocalSSD: n.LocalSSDCount > 0}
	if n.DiskType != "" {
		parts.DiskTypes = []string{n.DiskType}
	}
	for _, gpus := range n.Accelerators {
		parts.GPUs = append(parts.GPUs, accelerator{gpus.Type, int(gpus.Count)})
	}
	if refusal, ok := errors.AsType[*apiError](parts.check()); ok {
		return invalidArgument("%s", refusal.Message)
	}
	return nil
}

func withMember[T comparable](set []T, member T) []T {
	if slices.Contains(set, member) {
		return set
	}
	return append(set, member)
}

func (n *gkeNodeConfig) check(cluster *gkeCluster, zones []string) error {
	for _, zone := range zones {
		if err := n.checkHardware(zone); err != nil {
			return err
		}
	}
	ephemeral, nvme := n.EphemeralStorageLocalSSDConfig != nil, n.LocalNVMeSSDBlockConfig != nil
	switch {
	case n.WorkloadMetadataConfig.Mode == "GKE_METADATA" && cluster.workloadPool() == "":
		return invalidArgument("Workload Identity must be enabled on the cluster before GKE_METADATA can be used on a node pool.")
	case n.Spot && n.Preemptible:
		return invalidArgument("A node pool cannot be both spot and preemptible.")
	case n.DiskSizeGB < 10:
		return invalidArgument("Node_pool.config.disk_size_gb must be at least 10.")
	case ephemeral && nvme, n.LocalSSDCount > 0 && (ephemeral || nvme):
		return invalidArgument("Only one of local_ssd_count, local_nvme_ssd_block_config and ephemeral_storage_local_ssd_config can be set.")
	}
	return checkLabelSet(n.ResourceLabels)
}

// maxNodesPerZone is GKE's limit for one pool.
const maxNodesPerZone = 1000

func checkNodeCount(count int) error {
	if count < 0 || count > maxNodesPerZone {
		return invalidArgument("The node count must be between 0 and %d per zone.", maxNodesPerZone)
	}
	return nil
}

func (p *gkePool) fitsNoChannel() bool { return p.Management.checkOn("REGULAR") != nil }

func (c *gkeCluster) checkManagement(management *gkeManagement) error {
	return management.checkOn(c.channel())
}

func (m *gkeManagement) checkOn(channel string) error {
	switch {
	case m == nil || channel == "" || channel == "UNSPECIFIED":
		return nil
	case !m.AutoUpgrade:
		return invalidArgument("Auto_upgrade cannot be false when release_channel %s is set.", channel)
	case !m.AutoRepair:
		return invalidArgument("Auto_repair cannot be false when release_channel %s is set.", channel)
	}
	return nil
}

func (a *gkeAutoscaling) complete(pool *gkePool) error {
	if a == nil {
		return nil
	}
	if !a.Enabled {
		*a = gkeAutoscaling{}
		return nil
	}
	if a.LocationPolicy == "" || a.LocationPolicy == "LOCATION_POLICY_UNSPECIFIED" {
		a.LocationPolicy = "BALANCED"
		if pool.Config.Spot || pool.Config.Preemptible {
			a.LocationPolicy = "ANY"
		}
	}
	perZone, total := a.MinNodeCount != 0 || a.MaxNodeCount != 0, a.TotalMinNodeCount != 0 || a.TotalMaxNodeCount != 0
	switch {
	case perZone && total:
		return invalidArgument("The total_*_node_count fields are mutually exclusive with the *_node_count fields.")
	case a.MaxNodeCount <= 0 && a.TotalMaxNodeCount <= 0:
		return invalidArgument("Node_pool_autoscaling.max_node_count or total_max_node_count must be greater than 0.")
	case a.MinNodeCount > a.MaxNodeCount || a.TotalMinNodeCount > a.TotalMaxNodeCount:
		return invalidArgument("Node_pool_autoscaling's maximum node count must be at least its minimum.")
	}
	return nil
}

func (u *gkeUpgradeSettings) complete() error {
	u.Strategy = cmp.Or(u.Strategy, "SURGE")
	if u.Strategy == "SURGE" && u.MaxSurge+u.MaxUnavailable <= 0 {
		return invalidArgument("Upgrade_settings.max_surge and max_unavailable cannot both be zero.")
	}
	return nil
}
