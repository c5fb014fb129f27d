package keys

import (
	"fmt"
	"slices"
	"strings"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kind"
)

const incompatible engine.Reason = "incompatible"

// No API says which hardware goes together. These are the rules of Google's documentation
// that hold without exception. A series that is in none of them is taken to fit anything.
var (
	armSeries           = []string{"t2a", "c4a", "n4a", "a4x"}
	hyperdiskOnlySeries = []string{"n4", "n4a", "n4d", "c4", "c4a", "c4d", "a4", "a4x", "g4", "h4d", "m4", "x4"}
	noStandardPDSeries  = []string{"c3", "c3d", "a3", "g2", "h3", "m3", "z3"}
	noHyperdiskSeries   = []string{"e2", "n1", "f1", "g1", "t2a", "c2"}
	// noBalancedSeries take other Hyperdisks, but not the bootable one.
	noBalancedSeries = []string{"n2", "n2d", "t2d", "c2d", "a2", "g2"}
	noLocalSSDSeries = []string{"e2", "f1", "g1", "t2a", "t2d", "n4", "n4a", "n4d"}
)

const arm64, x86 = "ARM64", "X86_64"

// A Machine is the hardware of a VM as it will be. What is not known is empty.
type Machine struct {
	MachineType string
	DiskTypes   []string
	// Architecture is that of the software on its boot disk.
	Architecture string
	gpuType      string
	gpuCount     int
	LocalSSD     bool
	// Terminates says that host maintenance stops it, though it is not a Spot VM.
	Terminates bool
}

func ArchitectureOf(machineType string) string {
	if slices.Contains(armSeries, FamilyOf(machineType)) {
		return arm64
	}
	return x86
}

// conflict says what in the machine does not go together, or nothing.
func (m Machine) conflict() string {
	series := FamilyOf(m.MachineType)
	among := func(all []string) bool { return slices.Contains(all, series) }
	own := ArchitectureOf(m.MachineType)
	if (m.Architecture == arm64 || m.Architecture == x86) && m.Architecture != own {
		return fmt.Sprintf("is %s, and cannot boot a disk for %s: choose a type and an image of one architecture",
			own, m.Architecture)
	}
	for _, diskType := range m.DiskTypes {
		switch {
		case strings.HasPrefix(diskType, "pd-") &&
			(among(hyperdiskOnlySeries) || strings.HasPrefix(m.MachineType, "a3-ultragpu")):
			return fmt.Sprintf("takes no %s disk: use hyperdisk-balanced, or another series", diskType)
		case diskType == "pd-standard" && among(noStandardPDSeries),
			strings.HasPrefix(diskType, "hyperdisk-") && among(noHyperdiskSeries),
			diskType == "hyperdisk-balanced" && among(noBalancedSeries):
			return fmt.Sprintf("takes no %s disk: use pd-balanced, or another series", diskType)
		}
	}
	switch {
	case m.gpuType != "" && !ComesWithGPUs(m.MachineType) &&
		(series != "n1" || !strings.HasPrefix(m.gpuType, "nvidia-tesla-") || m.gpuType == "nvidia-tesla-a100"):
		return fmt.Sprintf(
			"takes no %s: attach a T4, P4, P100 or V100 to an n1 type, or use a type that has its own GPUs", m.gpuType)
	case m.LocalSSD && among(noLocalSSDSeries):
		return "takes no local SSD: use another series, such as n2"
	case m.Terminates && series == "e2":
		return "takes maintenance-policy: TERMINATE only as a Spot VM: declare MIGRATE, or use another series"
	}
	return ""
}

// Misfit refuses a machine that one of the zones cannot provide.
func (m Machine) Misfit(o kind.Observed, zones []string) kind.Refusal {
	if m.MachineType == "" {
		return kind.Refusal{}
	}
	if refusal := MachineTypes.Lacks(o, "machine-type", m.MachineType, zones); refusal.Message != "" {
		return refusal
	}
	if refusal := acceleratorTypes.Lacks(o, "accelerator", m.gpuType, zones); refusal.Message != "" {
		return refusal
	}
	why := m.conflict()
	if why == "" && m.gpuType != "" && len(zones) > 0 {
		why = m.gpuConflict(o, zones[0])
	}
	if why != "" {
		return kind.Refusal{Reason: incompatible, Message: "the machine type " + m.MachineType + " " + why}
	}
	return kind.Refusal{}
}

func (m Machine) gpuConflict(o kind.Observed, zone string) string {
	offer, _ := MachineTypes.lookUp(o, zone, m.MachineType)
	if own := offer.Get("accelerators.0"); own.Exists() {
		ownType, count := own.Get("guestAcceleratorType").Str, int(own.Get("guestAcceleratorCount").Int())
		if strings.TrimSuffix(m.gpuType, "-vws") != ownType || m.gpuCount != count {
			return fmt.Sprintf("comes with its GPUs: declare accelerator: type=%s,count=%d", ownType, count)
		}
		return ""
	}
	card, _ := acceleratorTypes.lookUp(o, zone, m.gpuType)
	limit := int(card.Get("maximumCardsPerInstance").Int())
	if limit > 0 && m.gpuCount > limit || m.gpuCount&(m.gpuCount-1) != 0 {
		return fmt.Sprintf("cannot have %d of %s: declare a power of two, up to %d", m.gpuCount, m.gpuType, limit)
	}
	return ""
}

func (m *Machine) Attach(accelerator kind.Value) {
	if len(accelerator.Items) > 0 {
		m.gpuType = kind.SubKeyOf(accelerator.Items[0], "type")
		m.gpuCount = kind.One(kind.SubKeyOf(accelerator.Items[0], "count")).Number()
	}
}
