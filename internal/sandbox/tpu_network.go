package sandbox

import (
	"cmp"
	"net/netip"
)

// A node's VMs are in a project of Google's, so only the node itself holds what they use.
func (n *tpuNode) uses() []string {
	used := []string{n.NetworkConfig.Network, n.NetworkConfig.Subnetwork}
	for _, endpoint := range n.NetworkEndpoints {
		used = append(used, internalIPKey(n.NetworkConfig.Network, endpoint.IPAddress))
	}
	for _, attached := range n.DataDisks {
		used = append(used, relative(attached.SourceDisk))
	}
	return used
}

// planTPUNetwork checks a new node's network settings and gives each worker an internal IP.
func (s *Server) planTPUNetwork(node *tpuNode, workers int) error {
	config := &node.NetworkConfig
	subnet, err := s.subnetNamed(node.project(), node.zone(), config.Network, config.Subnetwork)
	if err != nil {
		return err
	}
	config.Network, config.Subnetwork = relative(subnet.Network), subnet.path()
	if block, err := netip.ParsePrefix(node.CIDRBlock); node.CIDRBlock != "" && (err != nil || block.Bits() != 29) {
		return invalidArgument("The CIDR block %q must be a /29.", node.CIDRBlock)
	}
	node.CIDRBlock, node.NetworkEndpoints = cmp.Or(node.CIDRBlock, subnet.IPCidrRange), nil
	for range workers {
		ip, err := s.freeInternalIP(subnet)
		if err != nil {
			return rpcNotNow("%v", err)
		}
		node.NetworkEndpoints = append(node.NetworkEndpoints, tpuEndpoint{IPAddress: ip, Port: 8470})
	}
	return s.checkGoogleAccess(node)
}

func (s *Server) checkGoogleAccess(node *tpuNode) error {
	subnet := find[subnetwork](&s.store, node.NetworkConfig.Subnetwork)
	if !node.NetworkConfig.EnableExternalIPs && subnet != nil && !subnet.PrivateIPGoogleAccess {
		return invalidArgument("Subnetwork %q must have Private Google Access enabled for a node without external IPs.", subnet.path())
	}
	return nil
}

// syncExternalIPs gives ephemeral IPs to the workers that should have one, and takes the others' away.
func (s *Server) syncExternalIPs(node *tpuNode) {
	for i := range node.NetworkEndpoints {
		switch access := &node.NetworkEndpoints[i].AccessConfig; {
		case node.State != "READY" || !node.NetworkConfig.EnableExternalIPs:
			access.ExternalIP = ""
		case access.ExternalIP == "":
			access.ExternalIP = s.freeExternalIP()
		}
	}
}
