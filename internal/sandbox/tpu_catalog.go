package sandbox

import (
	"fmt"
	"path"
	"slices"
)

var tpuRuntimes = []string{
	"tpu-ubuntu2004-base", "tpu-ubuntu2204-base", "tpu-vm-base", "tpu-vm-cos-stable", "tpu-vm-pt-2.0",
	"tpu-vm-tf-2.16.1-pjrt", "tpu-vm-tf-2.17.0-pjrt", "tpu-vm-tf-2.17.0-pod-pjrt", "tpu-vm-tf-2.18.0-pjrt",
	"tpu-vm-tf-2.18.0-pod-pjrt", "tpu-vm-v4-base", "tpu-vm-v4-pt-2.0", "v2-alpha-tpuv5", "v2-alpha-tpuv5-lite",
	"v2-alpha-tpuv6e",
}

// tpuAcceleratorTypes gives every name that a create accepts, in order.
func tpuAcceleratorTypes() []string {
	var names []string
	for _, family := range tpuFamilies {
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

func describeTPUAccelerator(at string) resource {
	slice, _ := sliceOfType(path.Base(at)) // Only those on offer are described.
	return struct {
		Name    string           `json:"name"`
		Type    string           `json:"type"`
		Configs []tpuAccelerator `json:"acceleratorConfigs"`
	}{at, path.Base(at), []tpuAccelerator{{slice.family.name, slice.topology}}}
}

func describeTPURuntime(at string) resource {
	return map[string]string{"name": at, "version": path.Base(at)}
}

func serveTPUCatalog(s *Server, location, collection string, names []string, describe func(string) resource) {
	s.route("GET "+location+"/"+collection, func(r *request) (any, error) {
		var items []resource
		for _, name := range names {
			items = append(items, describe(relative(r.url.Path)+"/"+name))
		}
		return map[string][]resource{collection: items}, checkTPUZone(r)
	})
	s.route("GET "+location+"/"+collection+"/{name}", func(r *request) (any, error) {
		if !slices.Contains(names, r.vars["name"]) {
			return nil, rpcNotFound("Resource '%s' was not found", relative(r.url.Path))
		}
		return describe(relative(r.url.Path)), checkTPUZone(r)
	})
}
