package machines

import (
	"cmp"
	"path"

	"github.com/tidwall/gjson"

	"salmon/internal/sandbox/api/compute/gce"
	"salmon/internal/sandbox/core"
)

type machineImage struct {
	gce.Header
	SourceInstance string             `json:"sourceInstance"`
	Properties     instanceProperties `json:"instanceProperties"`
	Status         string             `json:"status"`
}

func (s *API) serveMachineImages() {
	gce.Collection[machineImage]{
		Name: "machineImages", Kind: "machineImage", Scopes: []string{gce.Global}, Insert: s.insertMachineImage,
	}.Serve(s.Base)
}

func (s *API) insertMachineImage(m *machineImage) (gce.Change, error) {
	vm, err := gce.ReferTo[Instance](s.Base, m.Project(), "resource.sourceInstance", m.SourceInstance)
	if err != nil {
		return gce.Change{}, err
	}
	m.SourceInstance, m.Status = vm.SelfLink, "READY"
	kept := gjson.GetBytes(core.Encode(vm), "{labels,metadata,tags,scheduling,serviceAccounts,canIpForward}")
	err = core.Decode([]byte(kept.Raw), &m.Properties)
	m.Properties.MachineType = path.Base(vm.MachineType)
	for _, nic := range vm.NetworkInterfaces {
		m.Properties.NetworkInterfaces = append(m.Properties.NetworkInterfaces, NetworkInterface{
			Network: nic.Network, Subnetwork: nic.Subnetwork,
			AccessConfigs: make([]accessConfig, len(nic.AccessConfigs)),
		})
	}
	for _, attached := range vm.Disks {
		copied := attachedDisk{Type: attached.Type, Mode: attached.Mode, Boot: attached.Boot,
			AutoDelete: attached.AutoDelete}
		if d := gce.Linked[Disk](s.Store, attached.Source); d != nil {
			copied.InitializeParams = &diskParams{DiskSizeGB: d.SizeGB, DiskType: path.Base(d.Type)}
		}
		m.Properties.Disks = append(m.Properties.Disks, copied)
	}
	return gce.Change{}, err
}

// withSource gives the body of an instance's insert, laid over the template or machine image that it names.
func (s *API) withSource(r *core.Request) ([]byte, error) {
	var properties *instanceProperties
	project, image := r.Vars["project"],
		cmp.Or(gjson.GetBytes(r.Body, "sourceMachineImage").Str, r.Query.Get("sourceMachineImage"))
	switch template := r.Query.Get("sourceInstanceTemplate"); {
	case image != "":
		source, err := gce.ReferTo[machineImage](s.Base, project, "resource.sourceMachineImage", image)
		if err != nil {
			return nil, err
		}
		properties = &source.Properties
	case template != "":
		source, err := gce.ReferTo[instanceTemplate](s.Base, project, "sourceInstanceTemplate", template)
		if err != nil {
			return nil, err
		}
		properties = &source.Properties
	default:
		return r.Body, nil
	}
	base, err := properties.instanceIn(gce.ScopePath(r))
	if err != nil {
		return nil, err
	}
	vm, err := core.Patched(base, r.Body)
	return core.Encode(vm), err
}
