package sandbox

import "cmp"

// Each list or map in a gkePoolUpdate replaces the pool's, GKE's own entries included, but for gVisor's.
type gkePoolUpdate struct {
	Name string `json:"name"` // Repeats the path.

	// Running nodes take these as they are.
	Locations       []string            `json:"locations"`
	UpgradeSettings *gkeUpgradeSettings `json:"upgradeSettings"`
	NodeLabels      *gkeLabelSet        `json:"labels"`
	Tags            *struct {
		Tags []string `json:"tags"`
	} `json:"tags"`
	Taints *struct {
		Taints []gkeTaint `json:"taints"`
	} `json:"taints"`

	// These re-create the nodes, even if the value is the one they have.
	NodeVersion      string              `json:"nodeVersion"`
	ImageType        string              `json:"imageType"`
	MachineType      string              `json:"machineType"`
	DiskType         string              `json:"diskType"`
	DiskSizeGB       int64String         `json:"diskSizeGb"`
	ResourceLabels   *gkeLabelSet        `json:"resourceLabels"`
	WorkloadMetadata gkeWorkloadMetadata `json:"workloadMetadataConfig"`
	GVNIC            *gkeSwitch          `json:"gvnic"`
	Accelerators     []gkeAccelerator    `json:"accelerators"`
	Network          gkePoolNetwork      `json:"nodeNetworkConfig"`

	Unknown unknownFields `json:"-"`
}

type gkeLabelSet struct {
	Labels map[string]string `json:"labels"`
}

func (u gkePoolUpdate) rollsNodes() bool {
	return cmp.Or(u.NodeVersion, u.ImageType, u.MachineType, u.DiskType, u.WorkloadMetadata.Mode) != "" ||
		u.DiskSizeGB != 0 || u.ResourceLabels != nil || u.GVNIC != nil ||
		len(u.Accelerators) > 0 || u.Network.EnablePrivateNodes != nil
}

func (u gkePoolUpdate) isEmpty() bool {
	return !u.rollsNodes() && len(u.Locations) == 0 && u.UpgradeSettings == nil && u.NodeLabels == nil && u.Tags == nil && u.Taints == nil
}

func (u gkePoolUpdate) appliedTo(pool *gkePool) gkeNodeConfig {
	config := pool.Config
	if len(u.Accelerators) > 0 {
		config.Accelerators = u.Accelerators
	}
	config.ImageType = cmp.Or(u.ImageType, config.ImageType)
	config.MachineType = cmp.Or(u.MachineType, config.MachineType)
	config.DiskType = cmp.Or(u.DiskType, config.DiskType)
	config.DiskSizeGB = cmp.Or(int64(u.DiskSizeGB), config.DiskSizeGB)
	config.WorkloadMetadataConfig = cmp.Or(u.WorkloadMetadata, config.WorkloadMetadataConfig)
	config.GVNIC = cmp.Or(u.GVNIC, config.GVNIC)
	if u.ResourceLabels != nil {
		config.ResourceLabels = u.ResourceLabels.Labels
	}
	if u.NodeLabels != nil {
		config.Labels = u.NodeLabels.Labels
	}
	if u.Tags != nil {
		config.Tags = u.Tags.Tags
	}
	if u.Taints != nil {
		config.Taints = u.Taints.Taints
	}
	config.markSandboxed()
	return config
}

// complete checks an update and resolves its aliases.
func (u *gkePoolUpdate) complete(cluster *gkeCluster, pool *gkePool) error {
	if err := refuseUnknown("a node pool", u.Unknown); err != nil {
		return err
	}
	if u.isEmpty() {
		return invalidArgument("Must specify a field to update.")
	}
	var badVersion, badImage, badSettings error
	if u.NodeVersion != "" {
		u.NodeVersion, badVersion = cluster.nodeVersion(u.NodeVersion, pool.Version)
	}
	if u.ImageType != "" {
		u.ImageType, badImage = gkeImageType(u.ImageType)
	}
	if u.UpgradeSettings != nil {
		badSettings = u.UpgradeSettings.complete()
	}
	config, sent, zones := u.appliedTo(pool), u.appliedTo(&gkePool{}), pool.Locations
	if len(u.Locations) > 0 {
		zones = u.Locations
	}
	return firstError(badVersion, badImage, badSettings, cluster.checkNodeZones(u.Locations), config.check(cluster, zones),
		checkNotReserved(sent.Labels, sent.Taints), cluster.checkPrivateNodes(*orDefault(u.Network.EnablePrivateNodes, false)))
}

func (s *Server) updatePool(r *request, cluster *gkeCluster, pool *gkePool) (any, error) {
	var update gkePoolUpdate
	if err := r.decode(&update); err != nil {
		return nil, err
	}
	return s.changePool(r, cluster, pool, update)
}

func (s *Server) changePool(r *request, cluster *gkeCluster, pool *gkePool, update gkePoolUpdate) (any, error) {
	if err := update.complete(cluster, pool); err != nil {
		return nil, err
	}
	return s.operateGKE(r, cluster, gkeChange{operationType: "UPGRADE_NODES", pool: pool, apply: func() {
		pool.Config = update.appliedTo(pool)
		pool.NetworkConfig.EnablePrivateNodes = cmp.Or(update.Network.EnablePrivateNodes, pool.NetworkConfig.EnablePrivateNodes)
		pool.Version = cmp.Or(update.NodeVersion, pool.Version)
		pool.UpgradeSettings = cmp.Or(update.UpgradeSettings, pool.UpgradeSettings)
		if len(update.Locations) > 0 {
			s.movePool(cluster, pool, update.Locations)
		}
		if update.rollsNodes() {
			pool.rolls++
			s.recreateNodes(cluster, pool)
		} else {
			s.retagNodes(cluster, pool)
		}
	}})
}

func (s *Server) setPoolSize(r *request, cluster *gkeCluster, pool *gkePool) (any, error) {
	var body struct {
		NodeCount int `json:"nodeCount"`
	}
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	if err := checkNodeCount(body.NodeCount); err != nil {
		return nil, err
	}
	return s.operateGKE(r, cluster, gkeChange{operationType: "SET_NODE_POOL_SIZE", pool: pool, apply: func() {
		for _, group := range pool.groups(&s.store) {
			s.resizeGroup(cluster, pool, group, body.NodeCount)
		}
	}})
}

func (s *Server) setPoolAutoscaling(r *request, cluster *gkeCluster, pool *gkePool) (any, error) {
	var body struct {
		Autoscaling gkeAutoscaling `json:"autoscaling"`
	}
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	return s.changeAutoscaling(r, cluster, pool, &body.Autoscaling)
}

func (s *Server) changeAutoscaling(r *request, cluster *gkeCluster, pool *gkePool, autoscaling *gkeAutoscaling) (any, error) {
	if err := autoscaling.complete(pool); err != nil {
		return nil, err
	}
	return s.operateGKE(r, cluster, gkeChange{operationType: "UPDATE_CLUSTER", pool: pool, apply: func() {
		pool.Autoscaling = autoscaling
	}})
}

func (s *Server) setPoolManagement(r *request, cluster *gkeCluster, pool *gkePool) (any, error) {
	var body struct {
		Management gkeManagement `json:"management"`
	}
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	if err := cluster.checkManagement(&body.Management); err != nil {
		return nil, err
	}
	return s.operateGKE(r, cluster, gkeChange{operationType: "SET_NODE_POOL_MANAGEMENT", pool: pool, apply: func() {
		pool.Management = &body.Management
	}})
}
