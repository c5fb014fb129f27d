package machines

import (
	"cmp"
	"fmt"
	"strings"

	"salmon/internal/sandbox/api/compute/gce"
	"salmon/internal/sandbox/api/compute/networks"
	"salmon/internal/sandbox/core"
)

// An instanceTemplate keeps nothing that it names from being deleted.
type instanceTemplate struct {
	gce.Header
	Properties instanceProperties `json:"properties"`
}

// instanceProperties are an instance's fields, with bare names for what is zonal.
type instanceProperties struct {
	gce.Labelled
	MachineType       string             `json:"machineType"`
	Disks             []attachedDisk     `json:"disks,omitempty"`
	NetworkInterfaces []NetworkInterface `json:"networkInterfaces,omitempty"`
	Metadata          gce.Metadata       `json:"metadata"`
	Tags              *tags              `json:"tags,omitempty"`
	Scheduling        scheduling         `json:"scheduling"`
	Unknown           core.Unknown       `json:",embed"`
}

func (s *API) serveInstanceTemplates() {
	gce.Collection[instanceTemplate]{
		Name: "instanceTemplates", Kind: "instanceTemplate", Scopes: []string{gce.Regional, gce.Global},
		Insert: func(t *instanceTemplate) (gce.Change, error) { return gce.Change{}, s.completeTemplate(t) },
	}.Serve(s.Base)
}

func (s *API) completeTemplate(t *instanceTemplate) error {
	const field = "resource.properties."
	p := &t.Properties
	t.Description = core.OrDefault(t.Description, "")
	p.Metadata.Kind, p.Metadata.Fingerprint = "compute#metadata", gce.Fingerprint(p.Metadata.Items)
	p.Scheduling.addDefaults()
	switch {
	case p.MachineType == "" || strings.Contains(p.MachineType, "/"):
		return gce.Invalid(field+"machineType", p.MachineType, "Must be the name of a machine type.")
	case len(p.Disks) == 0 || !p.Disks[0].Boot:
		return gce.Invalid(field+"disks", "", "The first disk must be a boot disk.")
	case len(p.NetworkInterfaces) == 0:
		return gce.Invalid(field+"networkInterfaces", "", "At least one network interface is required.")
	}
	checks := []error{p.CheckLabels(), p.Metadata.Check(), gce.CheckTags(core.OrDefault(p.Tags, tags{}).Items),
		p.Scheduling.check()}
	for i := range p.Disks {
		checks = append(checks, s.completeTemplateDisk(t, i))
	}
	for i := range p.NetworkInterfaces {
		checks = append(checks, s.completeTemplateInterface(t, i))
	}
	return core.FirstError(checks...)
}

func (s *API) completeTemplateDisk(t *instanceTemplate, i int) error {
	d := &t.Properties.Disks[i]
	d.Kind, d.Index = "compute#attachedDisk", i
	d.Type, d.Mode = cmp.Or(d.Type, "PERSISTENT"), cmp.Or(d.Mode, "READ_WRITE")
	if d.Type != "SCRATCH" {
		d.DeviceName = cmp.Or(d.DeviceName, fmt.Sprintf("persistent-disk-%d", i))
	}
	if d.InitializeParams == nil || d.InitializeParams.SourceImage == "" {
		return nil
	}
	_, err := s.image(gce.Resolve(t.Project(), d.InitializeParams.SourceImage))
	return err
}

func (s *API) completeTemplateInterface(t *instanceTemplate, i int) error {
	const field = "resource.properties.networkInterfaces."
	nic := &t.Properties.NetworkInterfaces[i]
	nic.Kind, nic.Name = "compute#networkInterface", fmt.Sprintf("nic%d", i)
	for j := range nic.AccessConfigs {
		nic.AccessConfigs[j].addDefaults()
	}
	if nic.Subnetwork != "" {
		if err := s.CompleteLink(&t.Header, field+"subnetwork", &nic.Subnetwork, "subnetworks"); err != nil {
			return err
		}
		nic.Network = cmp.Or(nic.Network, gce.Linked[networks.Subnetwork](s.Store, nic.Subnetwork).Network)
	}
	nic.Network = cmp.Or(nic.Network, gce.DefaultNetwork)
	return s.CompleteLink(&t.Header, field+"network", &nic.Network, "networks")
}

// instanceIn gives the request for an instance with these properties, in the zone at a path.
func (p *instanceProperties) instanceIn(zone string) (*Instance, error) {
	vm := &Instance{}
	err := core.Decode(core.Encode(p), vm)
	vm.MachineType = zone + "/machineTypes/" + p.MachineType
	for i, policy := range vm.ResourcePolicies {
		vm.ResourcePolicies[i] = "regions/" + gce.RegionOfLink(zone) + "/resourcePolicies/" + policy
	}
	for i, d := range vm.Disks {
		if d.Source != "" && !strings.Contains(d.Source, "/") {
			vm.Disks[i].Source = zone + "/disks/" + d.Source
		}
	}
	return vm, err
}
