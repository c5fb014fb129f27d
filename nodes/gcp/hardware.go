package gcp

import (
	"fmt"
	"slices"
	"strings"

	"salmon/engine"
)

const incompatible engine.Reason = "incompatible"

// No API says which hardware goes together. These are the rules of Google's documentation
// that hold without exception. A series that is in none of them is taken to fit anything.
var (
	armSeries           = []string{"t2a", "c4a", "n4a", "a4x"}
	hyperdiskOnlySeries = []string{"n4", "n4a", "n4d", "c4", "c4a", "c4d", "a4", "a4x", "g4", "h4d", "m4", "x4"}
	noStandardPDSeries  = []string{"c3", "c3d", "a3", "g2", "h3", "m3", "z3"}
	noHyperdiskSeries   = []string{"e2", "n1", "f1", "g1", "t2a", "c2"}
	// noBalancedSeries take other Hyperdisks, but not the one that boots.
	noBalancedSeries = []string{"n2", "n2d", "t2d", "c2d", "a2", "g2"}
	noLocalSSDSeries = []string{"e2", "f1", "g1", "t2a", "t2d", "n4", "n4a", "n4d"}
)

const arm64, x86 = "ARM64", "X86_64"

// A machine is the hardware of a VM as it will be. What is not known is empty.
type machine struct {
	machineType string
	diskTypes   []string
	// architecture is that of the software on its boot disk.
	architecture string
	gpuType      string
	gpuCount     int
	localSSD     bool
	// terminates says that host maintenance stops it, though it is no Spot VM.
	terminates bool
}

func architectureOf(machineType string) string {
	if slices.Contains(armSeries, familyOf(machineType)) {
		return arm64
	}
	return x86
}

// conflict says what in the machine does not go together, or nothing.
func (m machine) conflict() string {
	series := familyOf(m.machineType)
	among := func(all []string) bool { return slices.Contains(all, series) }
	if own := architectureOf(m.machineType); (m.architecture == arm64 || m.architecture == x86) && m.architecture != own {
		return fmt.Sprintf("is %s, and cannot boot a disk for %s: choose a type and an image of one architecture", own, m.architecture)
	}
	for _, diskType := range m.diskTypes {
		switch {
		case strings.HasPrefix(diskType, "pd-") && (among(hyperdiskOnlySeries) || strings.HasPrefix(m.machineType, "a3-ultragpu")):
			return fmt.Sprintf("takes no %s disk: use hyperdisk-balanced, or another series", diskType)
		case diskType == "pd-standard" && among(noStandardPDSeries),
			strings.HasPrefix(diskType, "hyperdisk-") && among(noHyperdiskSeries),
			diskType == "hyperdisk-balanced" && among(noBalancedSeries):
			return fmt.Sprintf("takes no %s disk: use pd-balanced, or another series", diskType)
		}
	}
	switch {
	case m.gpuType != "" && !comesWithGPUs(m.machineType) && (series != "n1" || !strings.HasPrefix(m.gpuType, "nvidia-tesla-") || m.gpuType == "nvidia-tesla-a100"):
		return fmt.Sprintf("takes no %s: attach a T4, P4, P100 or V100 to an n1 type, or use a type that has its own GPUs", m.gpuType)
	case m.localSSD && among(noLocalSSDSeries):
		return "takes no local SSD: use another series, such as n2"
	case m.terminates && series == "e2":
		return "takes maintenance-policy: TERMINATE only as a Spot VM: declare MIGRATE, or use another series"
	}
	return ""
}

// misfit objects to a machine that one of the zones cannot give.
func (m machine) misfit(s *situation, zones []string) objection {
	if m.machineType == "" {
		return objection{}
	}
	if o := machineTypes.lacks(s, "machine-type", m.machineType, zones); o.message != "" {
		return o
	}
	if o := acceleratorTypes.lacks(s, "accelerator", m.gpuType, zones); o.message != "" {
		return o
	}
	why := m.conflict()
	if why == "" && m.gpuType != "" && len(zones) > 0 {
		why = m.gpuConflict(s, zones[0])
	}
	if why != "" {
		return objection{incompatible, "the machine type " + m.machineType + " " + why}
	}
	return objection{}
}

func (m machine) gpuConflict(s *situation, zone string) string {
	offer, _ := machineTypes.lookUp(s, zone, m.machineType)
	if own := offer.Get("accelerators.0"); own.Exists() {
		ownType, count := own.Get("guestAcceleratorType").Str, int(own.Get("guestAcceleratorCount").Int())
		if strings.TrimSuffix(m.gpuType, "-vws") != ownType || m.gpuCount != count {
			return fmt.Sprintf("comes with its GPUs: declare accelerator: type=%s,count=%d", ownType, count)
		}
		return ""
	}
	card, _ := acceleratorTypes.lookUp(s, zone, m.gpuType)
	if most := int(card.Get("maximumCardsPerInstance").Int()); most > 0 && m.gpuCount > most || m.gpuCount&(m.gpuCount-1) != 0 {
		return fmt.Sprintf("cannot have %d of %s: declare a power of two, up to %d", m.gpuCount, m.gpuType, most)
	}
	return ""
}

func (m *machine) attach(accelerator value) {
	if len(accelerator.items) > 0 {
		m.gpuType, m.gpuCount = subKeyOf(accelerator.items[0], "type"), one(subKeyOf(accelerator.items[0], "count")).number()
	}
}
