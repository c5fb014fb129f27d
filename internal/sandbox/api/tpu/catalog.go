package tpu

import (
	"fmt"
	"path"
	"slices"

	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/rpc"
)

var runtimes = []string{
	"tpu-ubuntu2004-base", "tpu-ubuntu2204-base", "tpu-vm-base", "tpu-vm-cos-stable", "tpu-vm-pt-2.0",
	"tpu-vm-tf-2.16.1-pjrt", "tpu-vm-tf-2.17.0-pjrt", "tpu-vm-tf-2.17.0-pod-pjrt", "tpu-vm-tf-2.18.0-pjrt",
	"tpu-vm-tf-2.18.0-pod-pjrt", "tpu-vm-v4-base", "tpu-vm-v4-pt-2.0", "v2-alpha-tpuv5", "v2-alpha-tpuv5-lite",
	"v2-alpha-tpuv6e",
}

// acceleratorTypes gives every name that a create accepts, in order.
func acceleratorTypes() []string {
	var names []string
	for _, family := range generations {
		for cores := 1; cores <= maxTPUChips*family.coresPerChip; cores *= 2 {
			name := fmt.Sprintf("%s-%d", family.prefix, cores)
			if _, err := sliceOfType(name); err == nil {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return names
}

func describeTPUAccelerator(at string) core.Resource {
	slice, _ := sliceOfType(path.Base(at)) // Only those on offer are described.
	return struct {
		Name    string        `json:"name"`
		Type    string        `json:"type"`
		Configs []Accelerator `json:"acceleratorConfigs"`
	}{at, path.Base(at), []Accelerator{{slice.family.name, slice.topology}}}
}

func describeTPURuntime(at string) core.Resource {
	return map[string]string{"name": at, "version": path.Base(at)}
}

func serveTPUCatalog(s *API, location, collection string, names []string, describe func(string) core.Resource) {
	s.Route("GET "+location+"/"+collection, func(r *core.Request) (any, error) {
		var items []core.Resource
		for _, name := range names {
			items = append(items, describe(core.Relative(r.URL.Path)+"/"+name))
		}
		return map[string][]core.Resource{collection: items}, checkTPUZone(r)
	})
	s.Route("GET "+location+"/"+collection+"/{name}", func(r *core.Request) (any, error) {
		if !slices.Contains(names, r.Vars["name"]) {
			return nil, rpc.NotFound("Resource '%s' was not found", core.Relative(r.URL.Path))
		}
		return describe(core.Relative(r.URL.Path)), checkTPUZone(r)
	})
}
