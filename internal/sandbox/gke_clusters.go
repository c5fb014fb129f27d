package sandbox

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"maps"
	"slices"
	"strings"
)

// ClusterCertificate is in every cluster's masterAuth, so that a test can see where that leaks.
var ClusterCertificate = base64.StdEncoding.EncodeToString([]byte("sandbox dummy cluster CA certificate"))

var errNullPool = invalidArgument("A node pool cannot be null.")

func (c *gkeCluster) pools(st *store) []*gkePool { return findAll[gkePool](st, c.path()+"/nodePools") }

func (c *gkeCluster) derive(st *store) {
	c.NodePools = c.pools(st)
	c.NodeConfig, c.CurrentNodeVersion, c.CurrentNodeCount, c.InstanceGroupURLs = gkeNodeConfig{}, c.CurrentMasterVersion, 0, nil
	for i, pool := range c.NodePools {
		if i == 0 || pool.Name == "default-pool" {
			c.NodeConfig = pool.Config
		}
		if compareGKEVersions(pool.Version, c.CurrentNodeVersion) < 0 {
			c.CurrentNodeVersion = pool.Version
		}
		c.InstanceGroupURLs = append(c.InstanceGroupURLs, pool.InstanceGroupURLs...)
		for _, group := range pool.groups(st) {
			c.CurrentNodeCount += group.TargetSize
		}
	}
}

func (s *Server) getCluster(_ *request, cluster *gkeCluster) (any, error) {
	cluster.derive(&s.store)
	return cluster, nil
}

func (s *Server) listClusters(r *request) (any, error) {
	var list struct {
		Clusters     []*gkeCluster `json:"clusters,omitempty"`
		MissingZones []string      `json:"missingZones,omitempty"`
	}
	location := r.vars["location"]
	if err := checkGKELocation(location); err != nil && location != "-" {
		return nil, err
	}
	list.MissingZones = within(location, r.fault.Unreachable)
	for _, cluster := range findInLocation[gkeCluster](&s.store, r, "clusters") {
		if len(within(cluster.Location, list.MissingZones)) == 0 {
			cluster.derive(&s.store)
			list.Clusters = append(list.Clusters, cluster)
		}
	}
	return list, nil
}

// within gives the zones that lie in a location: a zone, a region, or "-" for all.
func within(location string, zones []string) []string {
	return slices.DeleteFunc(slices.Clone(zones), func(zone string) bool {
		return location != "-" && location != zone && location != regionOf(zone)
	})
}

func (s *Server) createCluster(r *request) (any, error) {
	var body struct {
		Cluster gkeCluster `json:"cluster"`
	}
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	cluster, location := &body.Cluster, r.vars["location"]
	if err := firstError(checkGKELocation(location), checkGKEName("cluster.name", cluster.Name)); err != nil {
		return nil, err
	}
	cluster.SelfLink = gkeLink(r.vars["project"], location, "clusters/"+cluster.Name)
	if s.store.has(cluster.path()) {
		return nil, rpcExists("Already exists: %s.", relative(cluster.SelfLink))
	}
	cluster.Location, cluster.Zone, cluster.ID, cluster.Status = location, location, s.newHex(64), "RUNNING"
	cluster.CreateTime = s.clock.now().UTC().Format("2006-01-02T15:04:05-07:00")
	if slices.Contains(cluster.NodePools, nil) {
		return nil, errNullPool
	}
	if len(cluster.NodePools) == 0 {
		if cluster.InitialNodeCount <= 0 {
			return nil, invalidArgument("Cluster.initial_node_count must be greater than zero.")
		}
		cluster.NodePools = []*gkePool{{Name: "default-pool", InitialNodeCount: cluster.InitialNodeCount, Config: cluster.NodeConfig}}
	}
	if err := cluster.complete(); err != nil {
		return nil, err
	}
	if err := s.planClusterNetwork(cluster); err != nil {
		return nil, err
	}
	pools := cluster.NodePools
	for _, pool := range pools {
		pool.Config.ResourceLabels = mergedLabels(cluster.ResourceLabels, pool.Config.ResourceLabels)
		if err := s.completePool(cluster, pool); err != nil {
			return nil, err
		}
	}
	return s.operateGKE(r, cluster, gkeChange{operationType: "CREATE_CLUSTER", status: "PROVISIONING", begin: func() {
		s.connectCluster(cluster)
		s.store.put(cluster.path(), cluster)
		for _, pool := range pools {
			s.addPool(cluster, pool)
		}
	}})
}

// complete checks a new cluster's settings and fills in GKE's defaults.
func (c *gkeCluster) complete() error {
	if c.Autopilot.Enabled {
		return notImitated("creating an Autopilot cluster")
	}
	if c.MasterAuth.Username != "" || c.MasterAuth.Password != "" {
		return invalidArgument("Basic authentication was removed for GKE cluster versions >= 1.19. " +
			"The cluster cannot be created with basic authentication enabled.")
	}
	c.MasterAuth.ClusterCACertificate = ClusterCertificate

	if c.ReleaseChannel == nil && !slices.ContainsFunc(c.NodePools, (*gkePool).fitsNoChannel) {
		c.ReleaseChannel = &gkeReleaseChannel{"REGULAR"}
	}
	c.setChannel(c.channel())
	version, err := c.masterVersion(c.InitialClusterVersion)
	c.InitialClusterVersion, c.CurrentMasterVersion = version, version

	if len(c.Locations) == 0 {
		c.Locations = []string{c.Location}
		if isRegion(c.Location) {
			c.Locations = zonesOf(c.Location)[:3]
		}
	}
	c.setLabels(c.ResourceLabels)
	c.setMaintenancePolicy(c.MaintenancePolicy)
	c.setLogging(cmp.Or(c.LoggingConfig.ComponentConfig, defaultLogging(c.LoggingService)))
	c.setMonitoring(cmp.Or(c.MonitoringConfig.ComponentConfig, defaultMonitoring(c.MonitoringService)))
	c.MonitoringConfig.ManagedPrometheusConfig = cmp.Or(c.MonitoringConfig.ManagedPrometheusConfig, &gkeSwitch{true})

	addons := map[string]gkeAddon{
		"kubernetesDashboard":              {Disabled: true},
		"dnsCacheConfig":                   {Enabled: true},
		"networkPolicyConfig":              {Disabled: true},
		"gcePersistentDiskCsiDriverConfig": {Enabled: true},
	}
	maps.Copy(addons, c.AddonsConfig)
	c.AddonsConfig = addons

	return firstError(err, c.checkLocations(c.Locations), c.checkWorkloadPool(c.workloadPool()), c.MaintenancePolicy.check())
}

func (s *Server) deleteCluster(r *request, cluster *gkeCluster) (any, error) {
	return s.operateGKE(r, cluster, gkeChange{operationType: "DELETE_CLUSTER", status: "STOPPING", apply: func() {
		for _, pool := range cluster.pools(&s.store) {
			s.removePool(pool)
		}
		s.disconnectCluster(cluster)
		s.store.remove(cluster.path())
	}})
}

// loadGKE stores a cluster with its pools, or a pool, which shows once its cluster is there.
func (s *Server) loadGKE(link string, data []byte) (bool, error) {
	var pools []*gkePool
	switch {
	case !strings.Contains(link, "/clusters/"):
		return false, nil
	case strings.Contains(link, "/nodePools/"):
		pool := &gkePool{SelfLink: link}
		if err := decode(data, pool); err != nil {
			return true, err
		}
		pools = append(pools, pool)
	default:
		cluster := &gkeCluster{SelfLink: link, Location: segmentAfter(gkePath(link), "locations")}
		if err := decode(data, cluster); err != nil {
			return true, err
		}
		s.store.put(cluster.path(), cluster)
		pools = cluster.NodePools
	}
	for _, pool := range pools {
		if pool == nil {
			return true, errNullPool
		}
		pool.SelfLink = cmp.Or(pool.SelfLink, link+"/nodePools/"+pool.Name)
		s.store.put(pool.path(), pool)
		s.assumeGroups(pool)
	}
	return true, nil
}

func mergedLabels(layers ...map[string]string) map[string]string {
	merged := map[string]string{}
	for _, layer := range layers {
		maps.Copy(merged, layer)
	}
	return merged
}

func hexDigest(value any, digits int) string {
	sum := sha256.Sum256(encode(value))
	return hex.EncodeToString(sum[:])[:digits]
}

// newHex gives the random-looking part of a name or an id.
func (s *Server) newHex(digits int) string { return hexDigest(s.newID(), digits) }
