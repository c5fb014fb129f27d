package tpu

import (
	"cmp"
	"net/netip"

	"salmon/internal/sandbox/api/compute/networks"
	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/rpc"
)

// Uses returns what the node's VMs use. The VMs themselves are in a project of Google's.
func (n *Node) Uses() []string {
	used := []string{n.NetworkConfig.Network, n.NetworkConfig.Subnetwork}
	for _, endpoint := range n.NetworkEndpoints {
		used = append(used, networks.InternalIPKey(n.NetworkConfig.Network, endpoint.IPAddress))
	}
	for _, attached := range n.DataDisks {
		used = append(used, core.Relative(attached.SourceDisk))
	}
	return used
}

// planTPUNetwork checks a new node's network settings and gives each worker an internal IP.
func (s *API) planTPUNetwork(node *Node, workers int) error {
	config := &node.NetworkConfig
	subnet, err := s.compute.SubnetNamed(node.project(), node.zone(), config.Network, config.Subnetwork)
	if err != nil {
		return err
	}
	config.Network, config.Subnetwork = core.Relative(subnet.Network), subnet.Path()
	if block, err := netip.ParsePrefix(node.CIDRBlock); node.CIDRBlock != "" && (err != nil || block.Bits() != 29) {
		return rpc.InvalidArgument("The CIDR block %q must be a /29.", node.CIDRBlock)
	}
	node.CIDRBlock, node.NetworkEndpoints = cmp.Or(node.CIDRBlock, subnet.IPCidrRange), nil
	for range workers {
		ip, err := s.compute.FreeInternalIP(subnet)
		if err != nil {
			return rpc.NotNow("%v", err)
		}
		node.NetworkEndpoints = append(node.NetworkEndpoints, Endpoint{IPAddress: ip, Port: 8470})
	}
	return s.checkGoogleAccess(node)
}

func (s *API) checkGoogleAccess(node *Node) error {
	subnet := core.Find[networks.Subnetwork](s.Store, node.NetworkConfig.Subnetwork)
	if !node.NetworkConfig.EnableExternalIPs && subnet != nil && !subnet.PrivateIPGoogleAccess {
		return rpc.InvalidArgument(
			"Subnetwork %q must have Private Google Access enabled for a node without external IPs.", subnet.Path())
	}
	return nil
}

// syncExternalIPs gives ephemeral IPs to the workers that should have one, and takes the others' away.
func (s *API) syncExternalIPs(node *Node) {
	for i := range node.NetworkEndpoints {
		switch access := &node.NetworkEndpoints[i].AccessConfig; {
		case node.State != "READY" || !node.NetworkConfig.EnableExternalIPs:
			access.ExternalIP = ""
		case access.ExternalIP == "":
			access.ExternalIP = s.compute.FreeExternalIP()
		}
	}
}
