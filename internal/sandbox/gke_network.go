package sandbox

import (
	"cmp"
	"fmt"
	"net/netip"
	"path"
	"slices"
	"strings"
)

// gkeServicesRange is Google's own, and takes no secondary range.
const gkeServicesRange = "34.118.224.0/20"

func (c *gkeCluster) uses() []string {
	network, subnet := c.NetworkConfig.Network, c.NetworkConfig.Subnetwork
	used := []string{
		network, subnet, c.PrivateClusterConfig.PrivateEndpointSubnetwork,
		externalIPKey(c.PrivateClusterConfig.PublicEndpoint),
		internalIPKey(network, c.PrivateClusterConfig.PrivateEndpoint),
	}
	for _, name := range []string{c.IPAllocationPolicy.ClusterSecondaryRangeName, c.IPAllocationPolicy.ServicesSecondaryRangeName} {
		if name != "" {
			used = append(used, subnet+"#"+name)
		}
	}
	return used
}

// subnetNamed resolves a network and a subnet as GKE and TPU take them: names or paths, or nothing.
func (s *Server) subnetNamed(project, location, network, subnet string) (*subnetwork, error) {
	region := regionOf(location)
	if network != "" && !strings.Contains(network, "/") {
		network = "projects/" + project + "/global/networks/" + network
	}
	if subnet != "" && !strings.Contains(subnet, "/") {
		subnet = "projects/" + project + "/regions/" + region + "/subnetworks/" + subnet
	}
	return s.resolveSubnet(project, region, network, subnet)
}

// planClusterNetwork checks a new cluster's network settings and picks its ranges and endpoints.
func (s *Server) planClusterNetwork(c *gkeCluster) error {
	if c.IPAllocationPolicy.CreateSubnetwork {
		return notImitated("creating a subnet along with a cluster")
	}
	subnet, err := s.subnetNamed(c.project(), c.Location, cmp.Or(c.Network, "default"), c.Subnetwork)
	if err != nil {
		return err
	}
	c.NetworkConfig.Network, c.NetworkConfig.Subnetwork = relative(subnet.Network), subnet.path()
	c.Network, c.Subnetwork = path.Base(subnet.Network), subnet.Name
	if err := s.planClusterRanges(c, subnet); err != nil {
		return err
	}
	return s.planClusterEndpoints(c, subnet)
}

func (s *Server) planClusterRanges(c *gkeCluster, subnet *subnetwork) error {
	policy := &c.IPAllocationPolicy
	policy.StackType = cmp.Or(policy.StackType, "IPV4")
	if policy.UseRoutes {
		c.ClusterIPv4CIDR, c.ServicesIPv4CIDR = cmp.Or(c.ClusterIPv4CIDR, s.freeRange(subnet)), gkeServicesRange
		return nil
	}
	policy.UseIPAliases = true
	c.DefaultMaxPodsConstraint = cmp.Or(c.DefaultMaxPodsConstraint, gkeMaxPods{110})

	asked := cmp.Or(policy.ClusterIPv4CIDRBlock, c.ClusterIPv4CIDR, s.freeRange(subnet))
	pods, err := c.secondaryRange(subnet, "pods", policy.ClusterSecondaryRangeName, asked)
	if err != nil {
		return err
	}
	services := secondaryRange{IPCidrRange: gkeServicesRange}
	if policy.ServicesSecondaryRangeName != "" || policy.ServicesIPv4CIDRBlock != "" {
		services, err = c.secondaryRange(subnet, "services", policy.ServicesSecondaryRangeName, policy.ServicesIPv4CIDRBlock)
		if err != nil {
			return err
		}
	}
	if pods.RangeName == services.RangeName {
		return invalidArgument("Pods and services cannot share the secondary range %q.", pods.RangeName)
	}
	policy.ClusterSecondaryRangeName, policy.ClusterIPv4CIDRBlock = pods.RangeName, pods.IPCidrRange
	policy.ServicesSecondaryRangeName, policy.ServicesIPv4CIDRBlock = services.RangeName, services.IPCidrRange
	c.ClusterIPv4CIDR, c.ServicesIPv4CIDR = pods.IPCidrRange, services.IPCidrRange

	extended := *subnet
	extended.SecondaryIPRanges = slices.Concat(subnet.SecondaryIPRanges, c.ownRanges())
	return s.checkRanges(&extended)
}

// secondaryRange gives the subnet's range of that name, or with no name one for GKE to add.
func (c *gkeCluster) secondaryRange(subnet *subnetwork, purpose, name, cidr string) (secondaryRange, error) {
	if name == "" {
		return secondaryRange{RangeName: c.ownRangeName(purpose), IPCidrRange: cidr}, nil
	}
	for _, existing := range subnet.SecondaryIPRanges {
		if existing.RangeName == name {
			return existing, nil
		}
	}
	return secondaryRange{}, rpcNotFound("Secondary range %q does not exist in network %q, subnetwork %q.", name, c.Network, c.Subnetwork)
}

func (c *gkeCluster) ownRangeName(purpose string) string {
	return "gke-" + c.Name + "-" + purpose + "-" + c.shortID()
}

func (c *gkeCluster) shortID() string { return c.ID[:min(8, len(c.ID))] }

// ownRanges are the secondary ranges that come and go with the cluster.
func (c *gkeCluster) ownRanges() []secondaryRange {
	var own []secondaryRange
	if name := c.IPAllocationPolicy.ClusterSecondaryRangeName; name == c.ownRangeName("pods") {
		own = append(own, secondaryRange{RangeName: name, IPCidrRange: c.ClusterIPv4CIDR})
	}
	if name := c.IPAllocationPolicy.ServicesSecondaryRangeName; name == c.ownRangeName("services") {
		own = append(own, secondaryRange{RangeName: name, IPCidrRange: c.ServicesIPv4CIDR})
	}
	return own
}

// freeRange gives a /14 in 10.0.0.0/9 that no subnet of the same network touches, or "".
func (s *Server) freeRange(subnet *subnetwork) string {
	var taken []string
	for _, sibling := range usersOfType[subnetwork](&s.store, relative(subnet.Network)) {
		taken = append(taken, sibling.ranges()...)
	}
	// From the top, away from the ranges that people tend to pick.
	for second := 124; second >= 0; second -= 4 {
		candidate := fmt.Sprintf("10.%d.0.0/14", second)
		if !slices.ContainsFunc(taken, func(cidr string) bool { return overlap(cidr, candidate) }) {
			return candidate
		}
	}
	return ""
}

// planClusterEndpoints fills in both the current fields and the deprecated ones that mirror them.
func (s *Server) planClusterEndpoints(c *gkeCluster, subnet *subnetwork) error {
	private, endpoints := &c.PrivateClusterConfig, &c.ControlPlaneEndpointsConfig.IPEndpointsConfig
	c.setPrivateNodes(c.hasPrivateNodes())
	err := c.checkPrivateNodes(c.hasPrivateNodes())
	if err != nil {
		return err
	}
	if private.MasterIPv4CIDRBlock == "" {
		if private.PrivateEndpoint, err = s.freeInternalIP(subnet); err != nil {
			err = rpcNotNow("%v", err)
		}
	} else if block, bad := netip.ParsePrefix(private.MasterIPv4CIDRBlock); bad != nil || block.Bits() != 28 {
		err = invalidArgument("The given master_ipv4_cidr %s is not a /28.", private.MasterIPv4CIDRBlock)
	} else {
		private.PrivateEndpoint = block.Addr().Next().Next().String()
		own := c.endpointSubnet()
		private.PrivateEndpointSubnetwork, endpoints.PrivateEndpointSubnetwork = own.path(), own.path()
		err = s.checkRanges(own)
	}
	private.PublicEndpoint = s.freeExternalIP()
	endpoints.Enabled, endpoints.PublicEndpoint, endpoints.PrivateEndpoint = true, private.PublicEndpoint, private.PrivateEndpoint

	c.setEndpointAccess(gkeIPEndpoints{
		EnablePublicEndpoint:     cmp.Or(endpoints.EnablePublicEndpoint, new(!private.EnablePrivateEndpoint)),
		AuthorizedNetworksConfig: cmp.Or(endpoints.AuthorizedNetworksConfig, c.MasterAuthorizedNetworksConfig, &gkeAuthorizedNetworks{}),
	})
	return firstError(err, c.checkEndpointAccess())
}

// endpointSubnet is the subnet that GKE makes of the master's range, and deletes with the cluster.
func (c *gkeCluster) endpointSubnet() *subnetwork {
	network := c.NetworkConfig.Network
	subnet := &subnetwork{Network: computeURL(network), IPCidrRange: c.PrivateClusterConfig.MasterIPv4CIDRBlock}
	subnet.place("subnetwork", fmt.Sprintf("projects/%s/regions/%s/subnetworks/gke-%s-%s-pe-subnet",
		segmentAfter(network, "projects"), regionOf(c.Location), c.Name, c.shortID()))
	subnet.addDefaults()
	return subnet
}

func (c *gkeCluster) hasPrivateNodes() bool {
	return c.PrivateClusterConfig.EnablePrivateNodes || c.NetworkConfig.DefaultEnablePrivateNodes
}

func (c *gkeCluster) setPrivateNodes(private bool) {
	c.PrivateClusterConfig.EnablePrivateNodes, c.NetworkConfig.DefaultEnablePrivateNodes = private, private
}

func (c *gkeCluster) checkPrivateNodes(private bool) error {
	if private && c.IPAllocationPolicy.UseRoutes {
		return invalidArgument("Alias IP addresses are required for private cluster.")
	}
	return nil
}

func (c *gkeCluster) checkEndpointAccess() error {
	networks := c.MasterAuthorizedNetworksConfig
	if c.PrivateClusterConfig.EnablePrivateEndpoint && (networks == nil || !networks.Enabled) {
		return invalidArgument("Master authorized networks must be enabled if private endpoint is enabled.")
	}
	return networks.check()
}

// setEndpointAccess changes who can reach the master, as far as asked says anything.
func (c *gkeCluster) setEndpointAccess(asked gkeIPEndpoints) {
	private, endpoints := &c.PrivateClusterConfig, &c.ControlPlaneEndpointsConfig.IPEndpointsConfig
	if networks := asked.AuthorizedNetworksConfig; networks != nil {
		endpoints.AuthorizedNetworksConfig, c.MasterAuthorizedNetworksConfig = networks, networks
	}
	if public := asked.EnablePublicEndpoint; public != nil {
		endpoints.EnablePublicEndpoint, private.EnablePrivateEndpoint = public, !*public
		c.Endpoint = private.PrivateEndpoint
		if *public {
			c.Endpoint = private.PublicEndpoint
		}
	}
}

func (a *gkeAuthorizedNetworks) check() error {
	if a == nil {
		return nil
	}
	for _, block := range a.CIDRBlocks {
		if prefix, err := netip.ParsePrefix(block.CIDRBlock); err != nil || prefix != prefix.Masked() {
			return invalidArgument("Invalid master authorized networks: network %q is not a valid CIDR block.", block.CIDRBlock)
		}
	}
	return nil
}

// connectCluster makes GKE's changes to a new cluster's subnet.
func (s *Server) connectCluster(c *gkeCluster) {
	subnet := find[subnetwork](&s.store, c.NetworkConfig.Subnetwork)
	subnet.SecondaryIPRanges = append(subnet.SecondaryIPRanges, c.ownRanges()...)
	subnet.PrivateIPGoogleAccess = subnet.PrivateIPGoogleAccess || c.PrivateClusterConfig.EnablePrivateNodes
	s.store.put(subnet.path(), subnet)
	if own := c.endpointSubnet(); own.IPCidrRange != "" {
		s.stamp(&own.header, "subnetwork", own.path())
		s.store.put(own.path(), own)
	}
}

func (s *Server) disconnectCluster(c *gkeCluster) {
	s.store.remove(c.endpointSubnet().path())
	subnet := find[subnetwork](&s.store, c.NetworkConfig.Subnetwork)
	if subnet == nil {
		return // A cluster can be loaded without it.
	}
	for _, own := range c.ownRanges() {
		subnet.SecondaryIPRanges = slices.DeleteFunc(subnet.SecondaryIPRanges, func(r secondaryRange) bool { return r.RangeName == own.RangeName })
	}
	s.store.put(subnet.path(), subnet)
}
