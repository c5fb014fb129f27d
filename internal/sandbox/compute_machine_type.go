package sandbox

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type machineType struct {
	header
	GuestCPUs   int  `json:"guestCpus"`
	MemoryMB    int  `json:"memoryMb"`
	IsSharedCPU bool `json:"isSharedCpu"`
}

// machineSeries gives the sizes of each series, and its memory per CPU in MB.
var machineSeries = []struct {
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
	{"t2a", []int{1, 2, 4, 8, 16, 32, 48}, 4096, 0, 0},
	{"t2d", []int{1, 2, 4, 8, 16, 32, 48, 60}, 4096, 0, 0},
	{"g2", []int{4, 8, 12, 16, 24, 32, 48, 96}, 4096, 0, 0},
}

var predefinedMachineTypes = func() map[string]machineType {
	types := map[string]machineType{
		"f1-micro":      {GuestCPUs: 1, MemoryMB: 614, IsSharedCPU: true},
		"g1-small":      {GuestCPUs: 1, MemoryMB: 1740, IsSharedCPU: true},
		"e2-micro":      {GuestCPUs: 2, MemoryMB: 1024, IsSharedCPU: true},
		"e2-small":      {GuestCPUs: 2, MemoryMB: 2048, IsSharedCPU: true},
		"e2-medium":     {GuestCPUs: 2, MemoryMB: 4096, IsSharedCPU: true},
		"a3-highgpu-8g": {GuestCPUs: 208, MemoryMB: 1916928},
	}
	for _, gpus := range []int{1, 2, 4, 8} {
		types[fmt.Sprintf("a2-highgpu-%dg", gpus)] = machineType{GuestCPUs: 12 * gpus, MemoryMB: 87040 * gpus}
		types[fmt.Sprintf("a2-ultragpu-%dg", gpus)] = machineType{GuestCPUs: 12 * gpus, MemoryMB: 174080 * gpus}
	}
	for _, series := range machineSeries {
		for class, perCPU := range map[string]int{"standard": series.standard, "highmem": series.highmem, "highcpu": series.highcpu} {
			for _, cpus := range series.cpus {
				if perCPU == 0 {
					continue
				}
				name := fmt.Sprintf("%s-%s-%d", series.name, class, cpus)
				types[name] = machineType{GuestCPUs: cpus, MemoryMB: cpus * perCPU}
				if series.name == "c3" && class == "standard" || series.name == "c3d" && class != "highcpu" && cpus > 4 {
					types[name+"-lssd"] = types[name]
				}
			}
		}
	}
	return types
}()

func predefinedMachineTypeNames() []string { return slices.Sorted(maps.Keys(predefinedMachineTypes)) }

var customMachineType = regexp.MustCompile(`^(?:(?:e2|n1|n2|n2d|n4|g2)-)?custom-(\d{1,3}|micro|small|medium)-(\d{3,7})(-ext)?$`)

// lookUpMachineType knows predefined and custom types. Its Name is the one that GCP reports.
func lookUpMachineType(name string) (machineType, bool) {
	found, ok := predefinedMachineTypes[name]
	found.Name = name
	match := customMachineType.FindStringSubmatch(name)
	if match == nil {
		return found, ok
	}
	cpus, err := strconv.Atoi(match[1])
	found.Name, found.IsSharedCPU = strings.TrimPrefix(name, "n1-"), err != nil
	found.GuestCPUs = cmp.Or(cpus, 2)
	found.MemoryMB, _ = strconv.Atoi(match[2]) // The pattern admits only digits.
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

func machineTypeAt(at string) resource {
	found, ok := lookUpMachineType(path.Base(at))
	if !ok {
		return nil
	}
	found.place("machineType", path.Dir(at)+"/"+found.Name)
	found.Zone = path.Base(found.Zone) // Here alone, Compute gives a zone by name.
	return &found
}

// machineTypeFor gives the URL that an instance reports for the type that link names.
func machineTypeFor(vm *instance, link string) (string, error) {
	const field = "resource.machineType"
	if zone := segmentAfter(link, "zones"); zone == "" {
		return "", invalid(field, link, "The URL is malformed.")
	} else if zone != vm.location() {
		return "", invalid(field, link, "Machine type specified '%s' is in a different scope than the instance.", link)
	}
	found, ok := lookUpMachineType(path.Base(link))
	if !ok {
		return "", invalid(field, link, "Machine type with name '%s' does not exist in zone '%s'.", path.Base(link), vm.location())
	}
	return vm.Zone + "/machineTypes/" + found.Name, nil
}
