package machines

import (
	"maps"
	"path"
	"slices"
	"strings"

	"salmon/internal/sandbox/api/compute/gce"
	"salmon/internal/sandbox/core"
)

// These say which hardware is compatible, by machine series.

const (
	PDBalanced                   = "pd-balanced"
	pdStandard, pdSSD, pdExtreme = "pd-standard", "pd-ssd", "pd-extreme"

	HyperBalanced, hyperAvailable = "hyperdisk-balanced", "hyperdisk-balanced-high-availability"
	hyperExtreme, hyperML         = "hyperdisk-extreme", "hyperdisk-ml"
	hyperThroughput               = "hyperdisk-throughput"
)

var (
	zonalDiskTypes = []string{
		HyperBalanced, hyperExtreme, hyperML, hyperThroughput, "local-ssd", PDBalanced, pdExtreme, pdSSD, pdStandard,
	}
	regionalDiskTypes = []string{hyperAvailable, PDBalanced, pdSSD, pdStandard}
)

// DiskTypesFor gives the disk types that a machine type can use. The first is Compute's default.
func DiskTypesFor(machineType string) []string {
	hyperdisks := []string{HyperBalanced, hyperAvailable, hyperExtreme, hyperML, hyperThroughput}
	persistent := []string{pdStandard, PDBalanced, pdSSD}
	if strings.HasPrefix(path.Base(machineType), "a3-ultragpu") {
		return hyperdisks
	}
	switch seriesOf(machineType) {
	case "n4":
		return []string{HyperBalanced, hyperAvailable, hyperThroughput}
	case "c4", "c4a", "c4d", "a4":
		return hyperdisks
	case "c3", "c3d", "a3":
		return append([]string{PDBalanced, pdSSD}, hyperdisks...)
	case "g2":
		return []string{PDBalanced, pdSSD, hyperML, hyperThroughput}
	case "a2":
		return append(persistent, hyperML)
	case "n2":
		return append(persistent, pdExtreme, hyperExtreme, hyperThroughput)
	case "n2d", "t2d":
		return append(persistent, hyperThroughput)
	}
	return persistent
}

func architectureOf(machineType string) string {
	if series := seriesOf(machineType); series == "t2a" || series == "c4a" {
		return "ARM64"
	}
	return "X86_64"
}

// rareHardware gives the zones of the few machine series and GPUs that are not everywhere.
var rareHardware = map[string][]string{
	"t2a": {
		"asia-southeast1-b", "asia-southeast1-c", "europe-west4-a", "europe-west4-b", "europe-west4-c",
		"us-central1-a", "us-central1-b", "us-central1-f",
	},
	"nvidia-tesla-p4": {"europe-west4-b", "europe-west4-c", "us-central1-a", "us-central1-c", "us-east4-a"},
}

func offeredIn(hardware, zone string) bool {
	return rareHardware[hardware] == nil || slices.Contains(rareHardware[hardware], zone)
}

// gpuTypes gives the most cards that one machine can have. N1 takes the attachable ones; the rest come built in.
var gpuTypes = map[string]struct {
	most       int
	attachable bool
}{
	"nvidia-tesla-t4": {4, true}, "nvidia-tesla-t4-vws": {4, true}, "nvidia-tesla-p4": {4, true},
	"nvidia-tesla-p100": {4, true}, "nvidia-tesla-v100": {8, true},
	"nvidia-l4": {8, false}, "nvidia-tesla-a100": {16, false}, "nvidia-a100-80gb": {8, false},
	"nvidia-h100-80gb": {8, false}, "nvidia-h100-mega-80gb": {8, false}, "nvidia-h200-141gb": {8, false},
	"nvidia-b200": {8, false},
}

type acceleratorType struct {
	gce.Header
	MaximumCards int `json:"maximumCardsPerInstance"`
}

func acceleratorTypeAt(at string) core.Resource {
	gpu, known := gpuTypes[path.Base(at)]
	if !known || !offeredIn(path.Base(at), core.SegmentAfter(at, "zones")) {
		return nil
	}
	found := &acceleratorType{MaximumCards: gpu.most}
	found.Place("acceleratorType", at)
	return found
}

// Hardware is what a VM is made of. Types are given by name or by link.
type Hardware struct {
	Zone        string
	MachineType string
	GPUs        []GPUs
	DiskTypes   []string
	// Architecture is that of the boot disk, if it is known.
	Architecture string
	LocalSSD     bool
}

func (h Hardware) Check() error {
	name := path.Base(h.MachineType)
	for _, link := range h.DiskTypes {
		if diskType := path.Base(link); !slices.Contains(DiskTypesFor(name), diskType) {
			return gce.BadRequest("%s disk type cannot be used by %s machine type.", diskType, name)
		}
	}
	if own := architectureOf(name); h.Architecture != "" && h.Architecture != own {
		return gce.BadRequest("Invalid resource usage: 'Requested boot disk architecture (%s) is not compatible "+
			"with machine type architecture (%s).'.", h.Architecture, own)
	}
	if h.LocalSSD && slices.Contains([]string{"e2", "f1", "g1", "n4", "t2a", "t2d"}, seriesOf(name)) {
		return incompatible(name, "local-ssd")
	}
	for _, gpus := range h.GPUs {
		if err := h.checkGPUs(path.Base(gpus.Type), gpus.Count); err != nil {
			return err
		}
	}
	return nil
}

func (h Hardware) checkGPUs(name string, count int) error {
	const field = "resource.guestAccelerators[0]"
	machine, _ := LookUpMachineType(path.Base(h.MachineType), h.Zone)
	switch gpu, known := gpuTypes[name]; {
	case !known || !offeredIn(name, h.Zone):
		return gce.Invalid(field+".acceleratorType", name, "Accelerator type '%s' does not exist in zone '%s'.", name,
			h.Zone)
	case slices.Contains(machine.Accelerators, builtInGPUs{name, count}):
		return nil
	case !gpu.attachable || seriesOf(h.MachineType) != "n1":
		return incompatible(path.Base(h.MachineType), name)
	case count < 1 || count > gpu.most || count&(count-1) != 0:
		return gce.Invalid(field+".acceleratorCount", count, "Must be a power of two, from 1 to %d.", gpu.most)
	}
	return nil
}

func incompatible(machineType, feature string) error {
	return gce.BadRequest("[%s, %s] features are not compatible for creating instance.", machineType, feature)
}

func diskTypeAt(at string) core.Resource {
	offered := zonalDiskTypes
	if core.SegmentAfter(at, "regions") != "" {
		offered = regionalDiskTypes
	}
	if !slices.Contains(offered, path.Base(at)) {
		return nil
	}
	diskType := &gce.Header{}
	diskType.Place("diskType", at)
	return diskType
}

func (s *API) serveHardware() {
	s.ServeCatalogOf(gce.Zonal, "machineTypes", "machineType", predefinedMachineTypeNames(), machineTypeAt)
	s.ServeCatalogOf(gce.Zonal, "diskTypes", "diskType", zonalDiskTypes, diskTypeAt)
	s.ServeCatalogOf(gce.Regional, "diskTypes", "diskType", regionalDiskTypes, diskTypeAt)
	s.ServeCatalogOf(gce.Zonal, "acceleratorTypes", "acceleratorType", slices.Sorted(maps.Keys(gpuTypes)),
		acceleratorTypeAt)
}
