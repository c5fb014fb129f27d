package balancers

import (
	"cmp"
	"slices"

	"salmon/internal/sandbox/api/compute/gce"
	"salmon/internal/sandbox/api/compute/networks"
	"salmon/internal/sandbox/core"
)

type serviceAttachment struct {
	gce.Header
	TargetService string              `json:"targetService"`
	ProducerRule  string              `json:"producerForwardingRule,omitempty"`
	Preference    string              `json:"connectionPreference"`
	NATSubnets    []string            `json:"natSubnets"`
	ProxyProtocol bool                `json:"enableProxyProtocol"`
	Accepted      []acceptedConsumer  `json:"consumerAcceptLists,omitempty"`
	Rejected      []string            `json:"consumerRejectLists,omitempty"`
	Reconcile     bool                `json:"reconcileConnections"`
	Endpoints     []connectedEndpoint `json:"connectedEndpoints,omitempty"`
	Fingerprint   string              `json:"fingerprint,omitempty"`
}

type acceptedConsumer struct {
	Project string `json:"projectIdOrNum,omitempty"`
	Network string `json:"networkUrl,omitempty"`
	Limit   int    `json:"connectionLimit"`
}

type connectedEndpoint struct {
	Endpoint string           `json:"endpoint"`
	Network  string           `json:"consumerNetwork"`
	ID       core.Int64String `json:"pscConnectionId"`
	Status   string           `json:"status"`
}

func (a *serviceAttachment) Uses() []string {
	return gce.Relatives(append([]string{a.TargetService}, a.NATSubnets...)...)
}

// consumers leaves out the endpoints of an earlier attachment of this name, which stay closed.
func (a *serviceAttachment) consumers(st *core.Store) []*forwardingRule {
	return slices.DeleteFunc(core.UsersOfType[forwardingRule](st, consumerKey(a.Path())),
		func(f *forwardingRule) bool { return f.PSCConnectionStatus == "CLOSED" })
}

func (a *serviceAttachment) Derive(st *core.Store) {
	a.Endpoints, a.Fingerprint = nil, ""
	a.Fingerprint = gce.Fingerprint(a)
	for _, f := range a.consumers(st) {
		a.Endpoints = append(a.Endpoints,
			connectedEndpoint{f.SelfLink, f.Network, f.PSCConnectionID, f.PSCConnectionStatus})
	}
}

func (s *API) serveServiceAttachments() {
	gce.Collection[serviceAttachment]{
		Name: "serviceAttachments", Kind: "serviceAttachment", Scopes: []string{gce.Regional},
		Complete: s.completeAttachmentOfService, Written: s.admitConsumers,
		Remove: func(a *serviceAttachment) (gce.Change, error) {
			return gce.Change{Finish: func() {
				for _, f := range a.consumers(s.Store) {
					f.PSCConnectionStatus = "CLOSED"
				}
			}}, nil
		},
	}.Serve(s.Base)
}

func (s *API) completeAttachmentOfService(a, current *serviceAttachment) error {
	const field = "resource.natSubnets"
	a.TargetService = cmp.Or(a.TargetService, a.ProducerRule)
	if err := core.FirstError(
		gce.CheckEnum("resource.connectionPreference", a.Preference, "ACCEPT_AUTOMATIC", "ACCEPT_MANUAL"),
		s.CompleteLocalLink(&a.Header, "resource.targetService", &a.TargetService, "forwardingRules"),
		s.CompleteLocalLinks(&a.Header, field, a.NATSubnets, "subnetworks"),
	); err != nil {
		return err
	}
	rule := gce.Linked[forwardingRule](s.Store, a.TargetService)
	switch {
	case rule.Scheme != "INTERNAL" && rule.Scheme != "INTERNAL_MANAGED":
		return gce.Invalid("resource.targetService", a.TargetService,
			"Must be an internal load balancer's forwarding rule.")
	case len(a.NATSubnets) == 0:
		return gce.Invalid(field, "", "At least one NAT subnetwork must be specified.")
	}
	for _, link := range a.NATSubnets {
		subnet := gce.Linked[networks.Subnetwork](s.Store, link)
		if subnet.Purpose != "PRIVATE_SERVICE_CONNECT" || subnet.Network != rule.Network {
			return gce.Invalid(field, link,
				"Must have purpose PRIVATE_SERVICE_CONNECT, and be in the producer's network.")
		}
		for _, other := range core.UsersOfType[serviceAttachment](s.Store, subnet.Path()) {
			if other != current {
				return gce.InUse("subnetwork", subnet.Path(), other.Path())
			}
		}
	}
	if current == nil {
		return nil
	}
	return gce.CheckUnchanged("resource.targetService", a.TargetService, current.TargetService)
}

// admitConsumers decides on the pending endpoints, and on the others too if the attachment reconciles.
func (s *API) admitConsumers(a *serviceAttachment) {
	admitted := map[int]int{} // By entry of the accept list.
	for _, f := range a.consumers(s.Store) {
		project := s.Project(f.Project())
		names := func(consumer string) bool {
			return consumer == project.ID || consumer == project.Number ||
				core.Relative(consumer) == core.Relative(f.Network)
		}
		entry := slices.IndexFunc(a.Accepted,
			func(c acceptedConsumer) bool { return names(cmp.Or(c.Project, c.Network)) })
		switch {
		case f.PSCConnectionStatus != "PENDING" && !a.Reconcile:
		case slices.ContainsFunc(a.Rejected, names):
			f.PSCConnectionStatus = "REJECTED"
		case a.Preference == "ACCEPT_AUTOMATIC", entry >= 0 && admitted[entry] < a.Accepted[entry].Limit:
			f.PSCConnectionStatus = "ACCEPTED"
		default:
			f.PSCConnectionStatus = "PENDING"
		}
		if f.PSCConnectionStatus == "ACCEPTED" {
			admitted[entry]++
		}
	}
}
