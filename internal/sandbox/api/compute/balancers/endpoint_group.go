package balancers

import (
	"cmp"

	"github.com/go-json-experiment/json/jsontext"

	"salmon/internal/sandbox/api/compute/gce"
	"salmon/internal/sandbox/core"
)

// An endpointGroup never has endpoints here. A serverless one's service need not exist, and can be deleted.
type endpointGroup struct {
	gce.Header
	Type          string         `json:"networkEndpointType"`
	Size          int            `json:"size"`
	Network       string         `json:"network,omitempty"`
	Subnetwork    string         `json:"subnetwork,omitempty"`
	CloudRun      jsontext.Value `json:"cloudRun,omitempty"`
	CloudFunction jsontext.Value `json:"cloudFunction,omitempty"`
	AppEngine     jsontext.Value `json:"appEngine,omitempty"`
}

func (g *endpointGroup) Uses() []string { return gce.Relatives(g.Network, g.Subnetwork) }

func (s *API) serveEndpointGroups() {
	gce.Collection[endpointGroup]{
		Name: "networkEndpointGroups", Kind: "networkEndpointGroup",
		Scopes: []string{gce.Zonal, gce.Regional, gce.Global},
		Insert: func(g *endpointGroup) (gce.Change, error) { return gce.Change{}, s.completeEndpointGroup(g) },
	}.Serve(s.Base)
}

func (s *API) completeEndpointGroup(g *endpointGroup) error {
	const field = "resource.networkEndpointType"
	g.Type, g.Size = cmp.Or(g.Type, "GCE_VM_IP_PORT"), 0
	services := 0
	for _, service := range []jsontext.Value{g.CloudRun, g.CloudFunction, g.AppEngine} {
		if service.Kind() == '{' {
			services++
		}
	}
	if services > 1 || (g.Type == "SERVERLESS") != (services == 1) {
		return gce.Invalid(field, g.Type,
			"A serverless group, and no other, names one of cloudRun, cloudFunction and appEngine.")
	}
	types := []string{"INTERNET_IP_PORT", "INTERNET_FQDN_PORT"}
	switch {
	case g.Zone != "":
		types, g.Network = []string{"GCE_VM_IP_PORT", "GCE_VM_IP", "NON_GCP_PRIVATE_IP_PORT"},
			cmp.Or(g.Network, gce.DefaultNetwork)
	case g.Region != "":
		types = append(types, "SERVERLESS", "PRIVATE_SERVICE_CONNECT", "GCE_VM_IP_PORTMAP")
	}
	if g.Network != "" {
		if err := s.CompleteLink(&g.Header, "resource.network", &g.Network, "networks"); err != nil {
			return err
		}
	}
	return core.FirstError(gce.CheckEnum(field, g.Type, types...),
		s.CompleteOptionalLink(&g.Header, "resource.subnetwork", &g.Subnetwork, "subnetworks"))
}
