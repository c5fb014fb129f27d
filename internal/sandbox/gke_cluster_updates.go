package sandbox

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
)

type gkeClusterUpdate struct {
	MasterVersion       string                 `json:"desiredMasterVersion"`
	NodePoolID          string                 `json:"desiredNodePoolId"`
	NodeVersion         string                 `json:"desiredNodeVersion"`
	ImageType           string                 `json:"desiredImageType"`
	NodePoolAutoscaling *gkeAutoscaling        `json:"desiredNodePoolAutoscaling"`
	Locations           []string               `json:"desiredLocations"`
	ReleaseChannel      *gkeReleaseChannel     `json:"desiredReleaseChannel"`
	WorkloadIdentity    *gkeWorkloadIdentity   `json:"desiredWorkloadIdentityConfig"`
	Addons              map[string]gkeAddon    `json:"desiredAddonsConfig"`
	Logging             *gkeTelemetry          `json:"desiredLoggingConfig"`
	Monitoring          *gkeTelemetry          `json:"desiredMonitoringConfig"`
	LoggingService      string                 `json:"desiredLoggingService"`
	MonitoringService   string                 `json:"desiredMonitoringService"`
	AuthorizedNetworks  *gkeAuthorizedNetworks `json:"desiredMasterAuthorizedNetworksConfig"`
	ControlPlane        *gkeControlPlane       `json:"desiredControlPlaneEndpointsConfig"`
	PrivateEndpoint     *bool                  `json:"desiredEnablePrivateEndpoint"`
	PrivateNodes        *bool                  `json:"desiredDefaultEnablePrivateNodes"`

	Unknown unknownFields `json:"-"`
}

func (s *Server) updateCluster(r *request, cluster *gkeCluster) (any, error) {
	var body struct {
		Update gkeClusterUpdate `json:"update"`
	}
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	return s.changeCluster(r, cluster, body.Update)
}

// setClusterField serves the methods that each set one field of a cluster update.
func (s *Server) setClusterField(r *request, cluster *gkeCluster) (any, error) {
	var body struct {
		MasterVersion     string              `json:"masterVersion"`
		Locations         []string            `json:"locations"`
		Addons            map[string]gkeAddon `json:"addonsConfig"`
		LoggingService    string              `json:"loggingService"`
		MonitoringService string              `json:"monitoringService"`
	}
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	return s.changeCluster(r, cluster, gkeClusterUpdate{
		MasterVersion: body.MasterVersion, Locations: body.Locations, Addons: body.Addons,
		LoggingService: body.LoggingService, MonitoringService: body.MonitoringService,
	})
}

func (s *Server) changeCluster(r *request, cluster *gkeCluster, update gkeClusterUpdate) (any, error) {
	if err := refuseUnknown("a cluster", update.Unknown); err != nil {
		return nil, err
	}
	if update.NodeVersion != "" || update.ImageType != "" || update.NodePoolAutoscaling != nil {
		return s.changePoolOfCluster(r, cluster, update)
	}
	if update.AuthorizedNetworks != nil {
		update.ControlPlane = &gkeControlPlane{IPEndpointsConfig: gkeIPEndpoints{AuthorizedNetworksConfig: update.AuthorizedNetworks}}
	}
	if private := update.PrivateEndpoint; private != nil {
		update.ControlPlane = &gkeControlPlane{IPEndpointsConfig: gkeIPEndpoints{EnablePublicEndpoint: new(!*private)}}
	}

	var err error
	change := gkeChange{operationType: "UPDATE_CLUSTER"}
	switch {
	case update.MasterVersion != "":
		version, unsupported := cluster.masterVersion(update.MasterVersion)
		err = firstError(unsupported, cluster.checkMasterUpgrade(version))
		change = gkeChange{operationType: "UPGRADE_MASTER", apply: func() { cluster.CurrentMasterVersion = version }}
	case len(update.Locations) > 0:
		err = cluster.checkLocations(update.Locations)
		change.apply = func() {
			cluster.Locations = update.Locations
			for _, pool := range cluster.pools(&s.store) {
				s.movePool(cluster, pool, update.Locations)
			}
		}
	case update.ReleaseChannel != nil:
		for _, pool := range cluster.pools(&s.store) {
			err = firstError(err, pool.Management.checkOn(update.ReleaseChannel.Channel))
		}
		change.apply = func() { cluster.setChannel(update.ReleaseChannel.Channel) }
	case update.WorkloadIdentity != nil:
		err = cluster.checkWorkloadPool(update.WorkloadIdentity.WorkloadPool)
		change.apply = func() { cluster.WorkloadIdentityConfig = update.WorkloadIdentity }
	case update.Addons != nil:
		change.apply = func() { cluster.setAddons(update.Addons) }
	case update.Logging != nil || update.Monitoring != nil || update.LoggingService != "" || update.MonitoringService != "":
		change.apply = func() { cluster.setTelemetry(update) }
	case update.ControlPlane != nil:
		endpoints := update.ControlPlane.IPEndpointsConfig
		next := *cluster
		next.setEndpointAccess(endpoints)
		err = firstError(refuseUnknown("a cluster", update.ControlPlane.Unknown), next.checkEndpointAccess())
		change.apply = func() { cluster.setEndpointAccess(endpoints) }
	case update.PrivateNodes != nil:
		// This is the default for new pools. Those that exist keep what they have.
		change.apply = func() { cluster.setPrivateNodes(*update.PrivateNodes) }
		err = cluster.checkPrivateNodes(*update.PrivateNodes)
	default:
		err = invalidArgument("Must specify a field to update.")
	}
	if err != nil {
		return nil, err
	}
	return s.operateGKE(r, cluster, change)
}

// changePoolOfCluster serves the changes to a pool that gcloud sends as updates of its cluster.
func (s *Server) changePoolOfCluster(r *request, cluster *gkeCluster, update gkeClusterUpdate) (any, error) {
	if update.NodePoolID == "" {
		pools := cluster.pools(&s.store)
		if len(pools) != 1 {
			return nil, invalidArgument("Node_pool_id must be specified.")
		}
		update.NodePoolID = pools[0].Name
	}
	pool, err := s.poolNamed(cluster, update.NodePoolID)
	if err != nil {
		return nil, err
	}
	if update.NodePoolAutoscaling != nil {
		return s.changeAutoscaling(r, cluster, pool, update.NodePoolAutoscaling)
	}
	return s.changePool(r, cluster, pool, gkePoolUpdate{NodeVersion: update.NodeVersion, ImageType: update.ImageType})
}

// refuseUnknown keeps an update that would do nothing here from passing for done.
func refuseUnknown(what string, unknown unknownFields) error {
	if len(unknown) > 0 {
		return notImitated("updating %s of %s", strings.Join(slices.Sorted(maps.Keys(unknown)), ", "), what)
	}
	return nil
}

func (s *Server) setClusterLabels(r *request, cluster *gkeCluster) (any, error) {
	var body struct {
		Labels      map[string]string `json:"resourceLabels"`
		Fingerprint string            `json:"labelFingerprint"`
	}
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	if body.Fingerprint != cluster.LabelFingerprint {
		return nil, rpcNotNow("Labels could not be set due to fingerprint mismatch; try again with the proper fingerprint: "+
			"incorrect fingerprint supplied was %q, the expected one is %q.", body.Fingerprint, cluster.LabelFingerprint)
	}
	if err := checkLabelSet(body.Labels); err != nil {
		return nil, err
	}
	return s.operateGKE(r, cluster, gkeChange{operationType: "SET_LABELS", apply: func() {
		cluster.setLabels(body.Labels)
		for _, pool := range cluster.pools(&s.store) {
			s.retagNodes(cluster, pool)
		}
	}})
}

func (c *gkeCluster) setLabels(labels map[string]string) {
	c.ResourceLabels, c.LabelFingerprint = labels, hexDigest(mergedLabels(labels), 8)
}

func (s *Server) setMaintenancePolicy(r *request, cluster *gkeCluster) (any, error) {
	var body struct {
		Policy gkeMaintenancePolicy `json:"maintenancePolicy"`
	}
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	if sent := body.Policy.ResourceVersion; sent != "" && sent != cluster.MaintenancePolicy.ResourceVersion {
		return nil, rpcNotNow("Maintenance policy resource version %q does not match the current one.", sent)
	}
	if err := body.Policy.check(); err != nil {
		return nil, err
	}
	return s.operateGKE(r, cluster, gkeChange{operationType: "SET_MAINTENANCE_POLICY", apply: func() {
		cluster.setMaintenancePolicy(body.Policy)
	}})
}

func (p gkeMaintenancePolicy) check() error {
	if start := p.Window.Daily.StartTime; start != "" {
		if _, err := time.Parse("15:04", start); err != nil {
			return invalidArgument("Invalid daily maintenance window start time %q: must be HH:MM.", start)
		}
	}
	if recurring := p.Window.Recurring; recurring.Recurrence != "" {
		start, badStart := time.Parse(time.RFC3339, recurring.Window.StartTime)
		end, badEnd := time.Parse(time.RFC3339, recurring.Window.EndTime)
		if badStart != nil || badEnd != nil || !end.After(start) {
			return invalidArgument("A recurring maintenance window needs a start time, and an end time after it.")
		}
	}
	return nil
}

func (c *gkeCluster) setMaintenancePolicy(policy gkeMaintenancePolicy) {
	if policy.Window.Daily.StartTime != "" {
		policy.Window.Daily.Duration = "PT4H0M0S"
	}
	// These are protobuf timestamps, which forget their offset.
	window := &policy.Window.Recurring.Window
	for _, text := range []*string{&window.StartTime, &window.EndTime} {
		if t, err := time.Parse(time.RFC3339, *text); err == nil {
			*text = t.UTC().Format(time.RFC3339)
		}
	}
	policy.ResourceVersion = hexDigest(policy.Window, 8)
	c.MaintenancePolicy = policy
}

func (c *gkeCluster) setChannel(channel string) {
	if channel == "UNSPECIFIED" {
		channel = ""
	}
	c.ReleaseChannel = &gkeReleaseChannel{channel}
}

func (c *gkeCluster) setAddons(changed map[string]gkeAddon) {
	if c.AddonsConfig == nil {
		c.AddonsConfig = map[string]gkeAddon{}
	}
	maps.Copy(c.AddonsConfig, changed)
}

func (c *gkeCluster) setTelemetry(update gkeClusterUpdate) {
	if update.LoggingService != "" {
		c.setLogging(defaultLogging(update.LoggingService))
	}
	if update.MonitoringService != "" {
		c.setMonitoring(defaultMonitoring(update.MonitoringService))
	}
	if logging := update.Logging; logging != nil && logging.ComponentConfig != nil {
		c.setLogging(logging.ComponentConfig)
	}
	if monitoring := update.Monitoring; monitoring != nil {
		if monitoring.ComponentConfig != nil {
			c.setMonitoring(monitoring.ComponentConfig)
		}
		c.MonitoringConfig.ManagedPrometheusConfig = cmp.Or(monitoring.ManagedPrometheusConfig, c.MonitoringConfig.ManagedPrometheusConfig)
	}
}

func (c *gkeCluster) setLogging(components *gkeComponents) {
	c.LoggingConfig.ComponentConfig, c.LoggingService = components, components.service("logging")
}

func (c *gkeCluster) setMonitoring(components *gkeComponents) {
	c.MonitoringConfig.ComponentConfig, c.MonitoringService = components, components.service("monitoring")
}

func (c *gkeComponents) service(api string) string {
	if len(c.EnableComponents) == 0 {
		return "none"
	}
	return api + ".googleapis.com/kubernetes"
}

func defaultLogging(service string) *gkeComponents {
	if service == "none" {
		return &gkeComponents{}
	}
	return &gkeComponents{[]string{"SYSTEM_COMPONENTS", "WORKLOADS"}}
}

func defaultMonitoring(service string) *gkeComponents {
	if service == "none" {
		return &gkeComponents{}
	}
	return &gkeComponents{[]string{"SYSTEM_COMPONENTS", "STORAGE", "HPA", "POD", "DAEMONSET", "DEPLOYMENT", "STATEFULSET", "CADVISOR", "KUBELET"}}
}

func (c *gkeCluster) workloadPool() string {
	if c.WorkloadIdentityConfig == nil {
		return ""
	}
	return c.WorkloadIdentityConfig.WorkloadPool
}

func (c *gkeCluster) checkWorkloadPool(pool string) error {
	if only := c.project() + ".svc.id.goog"; pool != "" && pool != only {
		return invalidArgument("Currently, the only supported workload pool is %q, not %q.", only, pool)
	}
	return nil
}

func (c *gkeCluster) checkLocations(zones []string) error {
	if isZone(c.Location) && !slices.Contains(zones, c.Location) {
		return invalidArgument("Cluster.locations must contain the cluster's primary zone %q.", c.Location)
	}
	return c.checkNodeZones(zones)
}

func (c *gkeCluster) checkNodeZones(zones []string) error {
	for i, zone := range zones {
		if !slices.Contains(zonesOf(regionOf(c.Location)), zone) {
			return invalidArgument("Specified location %q is not a valid zone in the cluster's region %q.", zone, regionOf(c.Location))
		}
		if slices.Contains(zones[:i], zone) {
			return invalidArgument("Specified location %q is duplicated.", zone)
		}
	}
	return nil
}
