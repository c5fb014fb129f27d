package networks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"salmon/internal/sandbox/api/compute/gce"
	"salmon/internal/sandbox/core"
)

type peering struct {
	Name                 string `json:"name"`
	Network              string `json:"network"`
	State                string `json:"state"`
	StateDetails         string `json:"stateDetails"`
	AutoCreateRoutes     bool   `json:"autoCreateRoutes"`
	ExchangeSubnetRoutes bool   `json:"exchangeSubnetRoutes"`
	ExportCustomRoutes   bool   `json:"exportCustomRoutes"`
	ImportCustomRoutes   bool   `json:"importCustomRoutes"`
	ExportPublicRoutes   *bool  `json:"exportSubnetRoutesWithPublicIp,omitempty"`
	ImportPublicRoutes   bool   `json:"importSubnetRoutesWithPublicIp"`
	StackType            string `json:"stackType"`

	Unknown core.Unknown `json:",embed"`
}

// PeeringPath is where another API stores what is deleted along with a network's peering.
func PeeringPath(network, name string) string { return core.Relative(network) + "/peerings/" + name }

func (n *Network) peeringNamed(name string) int {
	return slices.IndexFunc(n.Peerings, func(p peering) bool { return p.Name == name })
}

func (n *Network) peeringWith(other string) *peering {
	if i := slices.IndexFunc(n.Peerings, func(p peering) bool { return core.Relative(p.Network) == other }); i >= 0 {
		return &n.Peerings[i]
	}
	return nil
}

func (s *API) setPeeringState(p *peering, active bool) {
	p.State, p.StateDetails = "INACTIVE", "["+s.Timestamp()+"]: Waiting for peer network to connect."
	if active {
		p.State, p.StateDetails = "ACTIVE", "["+s.Timestamp()+"]: Connected."
	}
}

func (p *peering) addDefaults() {
	p.AutoCreateRoutes, p.ExchangeSubnetRoutes = true, true
	p.ExportPublicRoutes, p.StackType = core.OrDefault(p.ExportPublicRoutes, true), cmp.Or(p.StackType, "IPV4_ONLY")
}

func (s *API) checkPeeringsIdle(networks ...string) error {
	for _, at := range gce.Relatives(networks...) {
		if strings.HasSuffix(s.Busy[at], "Peering") {
			return gce.BadRequest(
				"There is a peering operation in progress on the local or peer network. Try again later.")
		}
	}
	return nil
}

// addPeering takes a peer that does not exist yet: the peering waits for it.
func (s *API) addPeering(r *core.Request, n *Network) (gce.Change, error) {
	var sent struct {
		Peering *peering `json:"networkPeering"`
		Name    string   `json:"name"`
		Network string   `json:"peerNetwork"`
	}
	err := r.Decode(&sent)
	p := *core.OrDefault(sent.Peering, peering{Name: sent.Name, Network: sent.Network})
	p.addDefaults()
	p.Network = gce.URL(s.ByProjectID(gce.Resolve(n.Project(), p.Network)))
	switch err = core.FirstError(err, gce.CheckName("name", p.Name), s.checkPeeringsIdle(n.Path(), p.Network)); {
	case err != nil:
		return gce.Change{}, err
	case gce.CollectionOf(p.Network) != "networks" || p.Network == n.SelfLink:
		return gce.Change{}, gce.Invalid("networkPeering.network", p.Network, "Must be another network.")
	case n.peeringNamed(p.Name) >= 0:
		return gce.Change{}, gce.BadRequest("There is already a peering %s on network %s.", p.Name, n.Name)
	case n.peeringWith(core.Relative(p.Network)) != nil:
		return gce.Change{},
			gce.BadRequest("There is already a peering with the network '%s'.", core.Relative(p.Network))
	}
	peer := gce.Linked[Network](s.Store, p.Network)
	mutual := peer != nil && peer.peeringWith(n.Path()) != nil
	if mutual {
		err = s.checkPeerRanges(n, peer)
	}
	return gce.Change{Finish: func() {
		if s.setPeeringState(&p, mutual); mutual {
			s.setPeeringState(peer.peeringWith(n.Path()), true)
		}
		n.Peerings = append(n.Peerings, p)
	}}, err
}

func (s *API) checkPeerRanges(n, peer *Network) error {
	theirs := s.subnetRangesOf(peer)
	for _, own := range s.subnetRangesOf(n) {
		if i := slices.IndexFunc(theirs, func(other string) bool { return Overlap(own, other) }); i >= 0 {
			return gce.Failed("INVALID_USAGE", fmt.Sprintf(
				"An IP range in the peer network (%s) overlaps with an IP range in the local network (%s).", theirs[i],
				own))
		}
	}
	return nil
}

func (s *API) peeringSentTo(n *Network, name string) (*peering, error) {
	i := n.peeringNamed(name)
	if i < 0 {
		return nil, gce.BadRequest("There is no peering with the name '%s' on network '%s'.", name, n.Name)
	}
	return &n.Peerings[i], s.checkPeeringsIdle(n.Path(), n.Peerings[i].Network)
}

func (s *API) updatePeering(r *core.Request, n *Network) (gce.Change, error) {
	var sent struct {
		Peering jsontext.Value `json:"networkPeering"`
	}
	err := r.Decode(&sent)
	p, missing := s.peeringSentTo(n, gjson.GetBytes(sent.Peering, "name").Str)
	if err = core.FirstError(err, missing); err != nil {
		return gce.Change{}, err
	}
	next, err := core.Patched(p, sent.Peering)
	return gce.Change{Finish: func() {
		next.Network, next.State, next.StateDetails = p.Network, p.State, p.StateDetails
		next.addDefaults()
		*p = *next
	}}, err
}

func (s *API) removePeering(r *core.Request, n *Network) (gce.Change, error) {
	name := gjson.GetBytes(r.Body, "name").Str
	_, err := s.peeringSentTo(n, name)
	return gce.Change{Finish: func() { s.Unpeer(n.Path(), name) }}, err
}

// Unpeer removes a network's peering at once, if it has one of that name.
func (s *API) Unpeer(at, name string) {
	s.Store.Remove(PeeringPath(at, name))
	n := gce.Linked[Network](s.Store, at)
	if n == nil || n.peeringNamed(name) < 0 {
		return
	}
	i := n.peeringNamed(name)
	if peer := gce.Linked[Network](s.Store, n.Peerings[i].Network); peer != nil && peer.peeringWith(at) != nil {
		s.setPeeringState(peer.peeringWith(at), false)
	}
	n.Peerings = slices.Delete(n.Peerings, i, i+1)
}

// PeerWithProducer gives a network an active peering with one of Google's, unless it has it.
func (s *API) PeerWithProducer(at, name, producer string) {
	if n := gce.Linked[Network](s.Store, at); n != nil && n.peeringNamed(name) < 0 {
		p := peering{Name: name, Network: gce.URL(producer), ExportPublicRoutes: new(false)}
		p.addDefaults()
		s.setPeeringState(&p, true)
		n.Peerings = append(n.Peerings, p)
	}
}

// HasPeeringRange reports whether a network has a range of that name set aside for producers.
func (s *API) HasPeeringRange(network, name string) bool {
	return slices.ContainsFunc(core.UsersOfType[Address](s.Store, network), func(a *Address) bool {
		return a.Name == name && a.Purpose == "VPC_PEERING" && !s.ComingOrGoing(a.Path())
	})
}
