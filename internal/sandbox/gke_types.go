package sandbox

// The messages of container.googleapis.com/v1. GKE leaves zero values out of
// its JSON but keeps an empty message, so a pointer marks what can be "{}".

type gkeCluster struct {
	Name                  string            `json:"name"`
	Description           string            `json:"description,omitempty"`
	ID                    string            `json:"id,omitempty"`
	SelfLink              string            `json:"selfLink,omitempty"`
	Location              string            `json:"location,omitempty"`
	Zone                  string            `json:"zone,omitempty"`
	Locations             []string          `json:"locations,omitempty"`
	InitialNodeCount      int               `json:"initialNodeCount,omitempty"`
	CreateTime            string            `json:"createTime,omitempty"`
	InitialClusterVersion string            `json:"initialClusterVersion,omitempty"`
	CurrentMasterVersion  string            `json:"currentMasterVersion,omitempty"`
	ResourceLabels        map[string]string `json:"resourceLabels,omitempty"`
	LabelFingerprint      string            `json:"labelFingerprint,omitempty"`
	gkeHealth

	ReleaseChannel         *gkeReleaseChannel   `json:"releaseChannel,omitempty"`
	WorkloadIdentityConfig *gkeWorkloadIdentity `json:"workloadIdentityConfig,omitempty"`
	LoggingConfig          gkeTelemetry         `json:"loggingConfig,omitzero"`
	LoggingService         string               `json:"loggingService,omitempty"`
	MonitoringConfig       gkeTelemetry         `json:"monitoringConfig,omitzero"`
	MonitoringService      string               `json:"monitoringService,omitempty"`
	MaintenancePolicy      gkeMaintenancePolicy `json:"maintenancePolicy,omitzero"`
	AddonsConfig           map[string]gkeAddon  `json:"addonsConfig,omitempty"`
	Autopilot              gkeSwitch            `json:"autopilot"`
	MasterAuth             gkeMasterAuth        `json:"masterAuth,omitzero"`

	Network                        string                 `json:"network,omitempty"`
	Subnetwork                     string                 `json:"subnetwork,omitempty"`
	NetworkConfig                  gkeNetworkConfig       `json:"networkConfig,omitzero"`
	IPAllocationPolicy             gkeIPAllocation        `json:"ipAllocationPolicy,omitzero"`
	ClusterIPv4CIDR                string                 `json:"clusterIpv4Cidr,omitempty"`
	ServicesIPv4CIDR               string                 `json:"servicesIpv4Cidr,omitempty"`
	DefaultMaxPodsConstraint       gkeMaxPods             `json:"defaultMaxPodsConstraint,omitzero"`
	Endpoint                       string                 `json:"endpoint,omitempty"`
	PrivateClusterConfig           gkePrivateCluster      `json:"privateClusterConfig,omitzero"`
	ControlPlaneEndpointsConfig    gkeControlPlane        `json:"controlPlaneEndpointsConfig,omitzero"`
	MasterAuthorizedNetworksConfig *gkeAuthorizedNetworks `json:"masterAuthorizedNetworksConfig,omitempty"`

	// The pools are stored apart, and these follow from them.
	NodePools          []*gkePool    `json:"nodePools,omitempty"`
	NodeConfig         gkeNodeConfig `json:"nodeConfig,omitzero"`
	CurrentNodeVersion string        `json:"currentNodeVersion,omitempty"`
	CurrentNodeCount   int           `json:"currentNodeCount,omitempty"`
	InstanceGroupURLs  []string      `json:"instanceGroupUrls,omitempty"`

	Unknown unknownFields `json:"-"`
}

// gkeHealth is how a cluster or a pool is doing.
type gkeHealth struct {
	Status        string         `json:"status,omitempty"`
	StatusMessage string         `json:"statusMessage,omitempty"`
	Conditions    []gkeCondition `json:"conditions,omitempty"`
}

type gkeCondition struct {
	CanonicalCode string `json:"canonicalCode,omitempty"`
	Message       string `json:"message,omitempty"`
}

type gkeSwitch struct {
	Enabled bool `json:"enabled,omitempty"`
}

// A gkeAddon has one of the two fields, depending on which add-on it is.
type gkeAddon struct {
	Enabled  bool `json:"enabled,omitempty"`
	Disabled bool `json:"disabled,omitempty"`
}

type gkeReleaseChannel struct {
	Channel string `json:"channel,omitempty"`
}

type gkeWorkloadIdentity struct {
	WorkloadPool string `json:"workloadPool,omitempty"`
}

type gkeTelemetry struct {
	ComponentConfig         *gkeComponents `json:"componentConfig,omitempty"`
	ManagedPrometheusConfig *gkeSwitch     `json:"managedPrometheusConfig,omitempty"`

	Unknown unknownFields `json:"-"`
}

type gkeComponents struct {
	EnableComponents []string `json:"enableComponents,omitempty"`
}

type gkeMaintenancePolicy struct {
	ResourceVersion string `json:"resourceVersion,omitempty"`
	Window          struct {
		Daily struct {
			StartTime string `json:"startTime,omitempty"`
			Duration  string `json:"duration,omitempty"`
		} `json:"dailyMaintenanceWindow,omitzero"`
		Recurring struct {
			Window     gkeTimeWindow `json:"window,omitzero"`
			Recurrence string        `json:"recurrence,omitempty"`
		} `json:"recurringWindow,omitzero"`
		Exclusions map[string]gkeTimeWindow `json:"maintenanceExclusions,omitempty"`
	} `json:"window,omitzero"`
}

type gkeTimeWindow struct {
	StartTime string `json:"startTime,omitempty"`
	EndTime   string `json:"endTime,omitempty"`
}

type gkeMasterAuth struct {
	Username             string `json:"username,omitempty"`
	Password             string `json:"password,omitempty"`
	ClusterCACertificate string `json:"clusterCaCertificate,omitempty"`
}

type gkeNetworkConfig struct {
	Network                   string `json:"network,omitempty"`
	Subnetwork                string `json:"subnetwork,omitempty"`
	DatapathProvider          string `json:"datapathProvider,omitempty"`
	DefaultEnablePrivateNodes bool   `json:"defaultEnablePrivateNodes,omitempty"`

	Unknown unknownFields `json:"-"`
}

type gkeIPAllocation struct {
	UseIPAliases               bool   `json:"useIpAliases,omitempty"`
	UseRoutes                  bool   `json:"useRoutes,omitempty"`
	CreateSubnetwork           bool   `json:"createSubnetwork,omitempty"`
	ClusterSecondaryRangeName  string `json:"clusterSecondaryRangeName,omitempty"`
	ClusterIPv4CIDRBlock       string `json:"clusterIpv4CidrBlock,omitempty"`
	ServicesSecondaryRangeName string `json:"servicesSecondaryRangeName,omitempty"`
	ServicesIPv4CIDRBlock      string `json:"servicesIpv4CidrBlock,omitempty"`
	StackType                  string `json:"stackType,omitempty"`

	Unknown unknownFields `json:"-"`
}

type gkeMaxPods struct {
	MaxPodsPerNode int64String `json:"maxPodsPerNode,omitempty"`
}

type gkePrivateCluster struct {
	EnablePrivateNodes        bool   `json:"enablePrivateNodes,omitempty"`
	EnablePrivateEndpoint     bool   `json:"enablePrivateEndpoint,omitempty"`
	MasterIPv4CIDRBlock       string `json:"masterIpv4CidrBlock,omitempty"`
	PrivateEndpoint           string `json:"privateEndpoint,omitempty"`
	PublicEndpoint            string `json:"publicEndpoint,omitempty"`
	PrivateEndpointSubnetwork string `json:"privateEndpointSubnetwork,omitempty"`

	Unknown unknownFields `json:"-"`
}

type gkeControlPlane struct {
	IPEndpointsConfig gkeIPEndpoints `json:"ipEndpointsConfig,omitzero"`

	Unknown unknownFields `json:"-"`
}

type gkeIPEndpoints struct {
	Enabled                   bool                   `json:"enabled,omitempty"`
	EnablePublicEndpoint      *bool                  `json:"enablePublicEndpoint,omitempty"`
	AuthorizedNetworksConfig  *gkeAuthorizedNetworks `json:"authorizedNetworksConfig,omitempty"`
	PublicEndpoint            string                 `json:"publicEndpoint,omitempty"`
	PrivateEndpoint           string                 `json:"privateEndpoint,omitempty"`
	PrivateEndpointSubnetwork string                 `json:"privateEndpointSubnetwork,omitempty"`
}

type gkeAuthorizedNetworks struct {
	Enabled    bool `json:"enabled,omitempty"`
	CIDRBlocks []struct {
		CIDRBlock   string `json:"cidrBlock"`
		DisplayName string `json:"displayName,omitempty"`
	} `json:"cidrBlocks,omitempty"`
	GCPPublicCIDRsAccessEnabled *bool `json:"gcpPublicCidrsAccessEnabled,omitempty"`
}

type gkePool struct {
	Name              string              `json:"name"`
	SelfLink          string              `json:"selfLink,omitempty"`
	Version           string              `json:"version,omitempty"`
	Config            gkeNodeConfig       `json:"config"`
	InitialNodeCount  int                 `json:"initialNodeCount,omitempty"`
	Locations         []string            `json:"locations,omitempty"`
	InstanceGroupURLs []string            `json:"instanceGroupUrls,omitempty"`
	Autoscaling       *gkeAutoscaling     `json:"autoscaling,omitempty"`
	Management        *gkeManagement      `json:"management,omitempty"`
	UpgradeSettings   *gkeUpgradeSettings `json:"upgradeSettings,omitempty"`
	MaxPodsConstraint gkeMaxPods          `json:"maxPodsConstraint,omitzero"`
	NetworkConfig     gkePoolNetwork      `json:"networkConfig,omitzero"`
	gkeHealth

	Unknown unknownFields `json:"-"`
	rolls   int
}

type gkeAutoscaling struct {
	Enabled           bool   `json:"enabled,omitempty"`
	MinNodeCount      int    `json:"minNodeCount,omitempty"`
	MaxNodeCount      int    `json:"maxNodeCount,omitempty"`
	TotalMinNodeCount int    `json:"totalMinNodeCount,omitempty"`
	TotalMaxNodeCount int    `json:"totalMaxNodeCount,omitempty"`
	LocationPolicy    string `json:"locationPolicy,omitempty"`
	Autoprovisioned   bool   `json:"autoprovisioned,omitempty"`
}

type gkeManagement struct {
	AutoUpgrade bool `json:"autoUpgrade,omitempty"`
	AutoRepair  bool `json:"autoRepair,omitempty"`
}

type gkeUpgradeSettings struct {
	MaxSurge       int    `json:"maxSurge,omitempty"`
	MaxUnavailable int    `json:"maxUnavailable,omitempty"`
	Strategy       string `json:"strategy,omitempty"`

	Unknown unknownFields `json:"-"`
}

type gkePoolNetwork struct {
	PodRange           string `json:"podRange,omitempty"`
	PodIPv4CIDRBlock   string `json:"podIpv4CidrBlock,omitempty"`
	EnablePrivateNodes *bool  `json:"enablePrivateNodes,omitempty"`
	Subnetwork         string `json:"subnetwork,omitempty"`

	Unknown unknownFields `json:"-"`
}

type gkeNodeConfig struct {
	MachineType    string            `json:"machineType,omitempty"`
	ImageType      string            `json:"imageType,omitempty"`
	DiskSizeGB     int64             `json:"diskSizeGb,omitempty"`
	DiskType       string            `json:"diskType,omitempty"`
	BootDiskKMSKey string            `json:"bootDiskKmsKey,omitempty"`
	ServiceAccount string            `json:"serviceAccount,omitempty"`
	OAuthScopes    []string          `json:"oauthScopes,omitempty"`
	Metadata       map[string]string `json:"metadata,omitempty"`
	Labels         map[string]string `json:"labels,omitempty"`
	ResourceLabels map[string]string `json:"resourceLabels,omitempty"`
	Tags           []string          `json:"tags,omitempty"`
	Taints         []gkeTaint        `json:"taints,omitempty"`
	Spot           bool              `json:"spot,omitempty"`
	Preemptible    bool              `json:"preemptible,omitempty"`
	Accelerators   []gkeAccelerator  `json:"accelerators,omitempty"`
	GVNIC          *gkeSwitch        `json:"gvnic,omitempty"`

	LocalSSDCount                  int           `json:"localSsdCount,omitempty"`
	LocalNVMeSSDBlockConfig        *gkeLocalSSDs `json:"localNvmeSsdBlockConfig,omitempty"`
	EphemeralStorageLocalSSDConfig *gkeLocalSSDs `json:"ephemeralStorageLocalSsdConfig,omitempty"`

	WorkloadMetadataConfig gkeWorkloadMetadata `json:"workloadMetadataConfig,omitzero"`
	ShieldedInstanceConfig *gkeShielding       `json:"shieldedInstanceConfig,omitempty"`
	SandboxConfig          struct {
		Type string `json:"type,omitempty"`
	} `json:"sandboxConfig,omitzero"`
	ReservationAffinity struct {
		ConsumeReservationType string   `json:"consumeReservationType,omitempty"`
		Key                    string   `json:"key,omitempty"`
		Values                 []string `json:"values,omitempty"`
	} `json:"reservationAffinity,omitzero"`

	Unknown unknownFields `json:"-"`
}

type gkeTaint struct {
	Key    string `json:"key"`
	Value  string `json:"value,omitempty"`
	Effect string `json:"effect,omitempty"`
}

type gkeAccelerator struct {
	Count        int64String `json:"acceleratorCount,omitempty"`
	Type         string      `json:"acceleratorType,omitempty"`
	Partition    string      `json:"gpuPartitionSize,omitempty"`
	Installation struct {
		DriverVersion string `json:"gpuDriverVersion,omitempty"`
	} `json:"gpuDriverInstallationConfig,omitzero"`
	Sharing struct {
		Strategy   string      `json:"gpuSharingStrategy,omitempty"`
		MaxClients int64String `json:"maxSharedClientsPerGpu,omitempty"`
	} `json:"gpuSharingConfig,omitzero"`
}

type gkeLocalSSDs struct {
	LocalSSDCount  int `json:"localSsdCount,omitempty"`
	DataCacheCount int `json:"dataCacheCount,omitempty"`
}

type gkeWorkloadMetadata struct {
	Mode string `json:"mode,omitempty"`
}

type gkeShielding struct {
	EnableSecureBoot          bool `json:"enableSecureBoot,omitempty"`
	EnableIntegrityMonitoring bool `json:"enableIntegrityMonitoring,omitempty"`
}
