package machines

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"salmon/internal/sandbox/api/compute/gce"
	"salmon/internal/sandbox/core"
)

type MachineType struct {
	gce.Header
	GuestCPUs    int           `json:"guestCpus"`
	MemoryMB     int           `json:"memoryMb"`
	IsSharedCPU  bool          `json:"isSharedCpu"`
	Architecture string        `json:"architecture,omitempty"`
	Accelerators []builtInGPUs `json:"accelerators,omitempty"`
}

type builtInGPUs struct {
	Type  string `json:"guestAcceleratorType"`
	Count int    `json:"guestAcceleratorCount"`
}

// machineSizes gives the sizes of each series, and its memory per CPU in MB.
var machineSizes = []struct {
	name                       string
	cpus                       []int
	standard, highmem, highcpu int
}{
	{"e2", []int{2, 4, 8, 16, 32}, 4096, 8192, 1024},
	{"n1", []int{1, 2, 4, 8, 16, 32, 64, 96}, 3840, 6656, 922},
	{"n2", []int{2, 4, 8, 16, 32, 48, 64, 80, 96, 128}, 4096, 8192, 1024},
	{"n2d", []int{2, 4, 8, 16, 32, 48, 64, 80, 96, 128, 224}, 4096, 8192, 1024},
	{"n4", []int{2, 4, 8, 16, 32, 48, 64, 80}, 4096, 8192, 2048},
	{"c2", []int{4, 8, 16, 30, 60}, 4096, 0, 0},
	{"c2d", []int{2, 4, 8, 16, 32, 56, 112}, 4096, 8192, 2048},
	{"c3", []int{4, 8, 22, 44, 88, 176}, 4096, 8192, 2048},
	{"c3d", []int{4, 8, 16, 30, 60, 90, 180, 360}, 4096, 8192, 2048},
	{"c4", []int{2, 4, 8, 16, 32, 48, 96, 192}, 3840, 7936, 2048},
	{"c4a", []int{1, 2, 4, 8, 16, 32, 48, 64, 72}, 4096, 8192, 2048},
	{"c4d", []int{2, 4, 8, 16, 32, 48, 64, 96, 192, 384}, 3968, 8064, 1920},
	{"t2a", []int{1, 2, 4, 8, 16, 32, 48}, 4096, 0, 0},
	{"t2d", []int{1, 2, 4, 8, 16, 32, 48, 60}, 4096, 0, 0},
}

var predefinedMachineTypes = func() map[string]MachineType {
	types := map[string]MachineType{
		"f1-micro":  {GuestCPUs: 1, MemoryMB: 614, IsSharedCPU: true},
		"g1-small":  {GuestCPUs: 1, MemoryMB: 1740, IsSharedCPU: true},
		"e2-micro":  {GuestCPUs: 2, MemoryMB: 1024, IsSharedCPU: true},
		"e2-small":  {GuestCPUs: 2, MemoryMB: 2048, IsSharedCPU: true},
		"e2-medium": {GuestCPUs: 2, MemoryMB: 4096, IsSharedCPU: true},
	}
	withGPUs := func(name string, cpus, memoryMB int, gpu string, gpus int) {
		types[name] = MachineType{GuestCPUs: cpus, MemoryMB: memoryMB, Accelerators: []builtInGPUs{{gpu, gpus}}}
	}
	withGPUs("a2-megagpu-16g", 96, 1392640, "nvidia-tesla-a100", 16)
	withGPUs("a3-megagpu-8g", 208, 1916928, "nvidia-h100-mega-80gb", 8)
	withGPUs("a3-ultragpu-8g", 224, 3022848, "nvidia-h200-141gb", 8)
	withGPUs("a4-highgpu-8g", 224, 4063232, "nvidia-b200", 8)
	for _, cpus := range []int{4, 8, 12, 16, 24, 32, 48, 96} {
		withGPUs(fmt.Sprintf("g2-standard-%d", cpus), cpus, 4096*cpus, "nvidia-l4", l4sFor(cpus))
	}
	for _, gpus := range []int{1, 2, 4, 8} {
		withGPUs(fmt.Sprintf("a2-highgpu-%dg", gpus), 12*gpus, 87040*gpus, "nvidia-tesla-a100", gpus)
		withGPUs(fmt.Sprintf("a2-ultragpu-%dg", gpus), 12*gpus, 174080*gpus, "nvidia-a100-80gb", gpus)
		withGPUs(fmt.Sprintf("a3-highgpu-%dg", gpus), 26*gpus, 239616*gpus, "nvidia-h100-80gb", gpus)
	}
	for _, series := range machineSizes {
		for class, perCPU := range map[string]int{"standard": series.standard, "highmem": series.highmem,
			"highcpu": series.highcpu} {
			for _, cpus := range series.cpus {
				if perCPU == 0 {
					continue
				}
				name := fmt.Sprintf("%s-%s-%d", series.name, class, cpus)
				types[name] = MachineType{GuestCPUs: cpus, MemoryMB: cpus * perCPU}
				if series.name == "c3" && class == "standard" || series.name == "c3d" && class != "highcpu" &&
					cpus > 4 {
					types[name+"-lssd"] = types[name]
				}
			}
		}
	}
	return types
}()

// l4sFor gives the number of GPUs in a G2 machine.
func l4sFor(cpus int) int { return cmp.Or(map[int]int{24: 2, 48: 4, 96: 8}[cpus], 1) }

func predefinedMachineTypeNames() []string { return slices.Sorted(maps.Keys(predefinedMachineTypes)) }

var customMachineType = regexp.MustCompile(
	`^(?:(?:e2|n1|n2|n2d|n4|g2)-)?custom-(\d{1,3}|micro|small|medium)-(\d{3,7})(-ext)?$`)

// LookUpMachineType knows predefined and custom types. Its Name is the one that GCP reports.
func LookUpMachineType(name, zone string) (MachineType, bool) {
	if !offeredIn(seriesOf(name), zone) {
		return MachineType{}, false
	}
	found, ok := predefinedMachineTypes[name]
	found.Name, found.Architecture = name, architectureOf(name)
	match := customMachineType.FindStringSubmatch(name)
	if match == nil {
		return found, ok
	}
	cpus, err := strconv.Atoi(match[1])
	found.Name, found.IsSharedCPU = strings.TrimPrefix(name, "n1-"), err != nil
	found.GuestCPUs = cmp.Or(cpus, 2)
	found.MemoryMB, _ = strconv.Atoi(match[2]) // The pattern admits only digits.
	if seriesOf(name) == "g2" {
		found.Accelerators = []builtInGPUs{{"nvidia-l4", l4sFor(cpus)}}
	}
	perCPU, extended := found.MemoryMB/found.GuestCPUs, match[3] != ""
	return found, match[1] != "0" && (cpus == 1 || cpus%2 == 0) && found.MemoryMB%256 == 0 &&
		perCPU >= 512 && (perCPU <= 8192 || extended)
}

// seriesOf gives "e2" for e2-medium.
func seriesOf(machineType string) string {
	series, _, _ := strings.Cut(path.Base(machineType), "-")
	if series == "custom" {
		return "n1"
	}
	return series
}

func machineTypeAt(at string) core.Resource {
	found, ok := LookUpMachineType(path.Base(at), core.SegmentAfter(at, "zones"))
	if !ok {
		return nil
	}
	found.Place("machineType", path.Dir(at)+"/"+found.Name)
	found.Zone = path.Base(found.Zone) // Here alone, Compute gives a zone by name.
	return &found
}

// machineTypeFor gives the type that an instance names by a link.
func machineTypeFor(vm *Instance, link string) (MachineType, error) {
	const field = "resource.machineType"
	found, ok := LookUpMachineType(path.Base(link), vm.Location())
	switch zone := core.SegmentAfter(link, "zones"); {
	case zone == "":
		return found, gce.Invalid(field, link, "The URL is malformed.")
	case zone != vm.Location():
		return found, gce.Invalid(field, link,
			"Machine type specified '%s' is in a different scope than the instance.", link)
	case !ok:
		return found, gce.Invalid(field, link,
			"Machine type with name '%s' does not exist in zone '%s'.", path.Base(link), vm.Location())
	}
	return found, nil
}

// useMachineType gives an instance a type, with the GPUs that come with it in place of those of its old one.
func (vm *Instance) useMachineType(link string) error {
	next, err := machineTypeFor(vm, link)
	if old, _ := LookUpMachineType(path.Base(vm.MachineType), vm.Location()); old.Name != next.Name && old.HasGPUs() {
		vm.GuestAccelerators = nil
	}
	vm.MachineType = vm.Zone + "/machineTypes/" + next.Name
	if next.HasGPUs() && len(vm.GuestAccelerators) == 0 {
		gpus := next.Accelerators[0]
		vm.GuestAccelerators = []GPUs{{vm.Zone + "/acceleratorTypes/" + gpus.Type, gpus.Count}}
	}
	return err
}

func (m MachineType) HasGPUs() bool { return len(m.Accelerators) > 0 }
