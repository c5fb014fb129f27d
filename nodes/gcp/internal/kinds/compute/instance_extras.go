package compute

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

var moreInstanceFields = []kind.Field{
	{Key: "description", Path: "description", Type: kind.FreeText, Change: kind.Fixed,
		WhyFixed: kind.ByHand(updateFromFile),
		Reset:    kind.ResetTo(),
		Doc:      "Free text. An instance is never replaced for this alone."},
	{Key: "hostname", Path: "hostname", Type: hostname, Change: kind.Fixed, Reset: kind.ResetTo(),
		Doc: "Its own fully qualified name."},
	{Key: "source-machine-image", Type: keys.ImageName, Change: kind.AtCreate,
		Doc: "The machine image that its disks start from."},
	{Key: "local-ssd", Path: `disks.#(type=="SCRATCH")#`, Type: localSSDs, Change: kind.Fixed,
		Same: sameDeclaredParts, Export: unlessBuiltIn, Reset: kind.ResetTo(),
		Doc: "Its local SSDs, an item each, as interface=NVME."},
	{Key: "min-cpu-platform", Path: "minCpuPlatform", Type: cpuPlatform, Change: kind.Stopped,
		Absent: anyPlatform,
		Doc:    "The oldest processor that it may run on."},
	{Key: "enable-nested-virtualization", Path: "advancedMachineFeatures.enableNestedVirtualization",
		Type: kind.Boolean, Change: kind.Fixed, Absent: "false", WhyFixed: kind.ByHand(updateFromFile),
		Doc: "Lets it run VMs of its own."},
	{Key: "network-interface", Path: "networkInterfaces", Type: interfaces, Change: kind.Fixed,
		Read: readInterfaces, Same: sameInterfaces, CreateFlags: interfaceCreateFlags, Export: exportInterfaces,
		InPlace: changeInterfaces,
		Reset:   kind.ResetTo(),
		Doc: "Its interfaces in order, if it has several, in place of network, subnet and the two addresses. " +
			"address=none gives no external one."},
	policiesField(kind.ResetTo(), "Its instance schedule, which needs power: any, and placement policies."),
	{Key: "reservation-affinity", Path: "reservationAffinity.consumeReservationType",
		Type: keys.ReservationAffinity, Change: kind.Fixed, Absent: "any",
		Doc: "Which reservations it uses."},
	{Key: "reservation", Path: "reservationAffinity.values.0", Type: keys.ImageName, Change: kind.Fixed,
		Reset: kind.ResetTo(),
		Doc:   "The one reservation that it uses. It implies the affinity specific."},
	{Key: terminationAction, Path: "scheduling.instanceTerminationAction",
		Type: kind.OneOf(stopAction, deleteAction), Change: kind.Stopped, Absent: stopAction,
		CreateFlags: kind.NoFlags,
		Doc: "What its run limit, or a preemption, does to it. After DELETE, up creates it again, " +
			"and serve only reports it."},
}

var hostname = kind.Matching("host name", `[a-z]([-a-z0-9]{0,61}[a-z0-9])?(\.[a-z]([-a-z0-9]{0,61}[a-z0-9])?)+`,
	"write one with a dot, such as db.example.com")

var localSSDs = kind.OrderedSubKeys(kind.SubKey{
	Key: "interface", Path: "interface", Type: kind.OneOf("NVME", "SCSI"), Required: true,
})

// sameDeclaredParts leaves out the order of the items.
func sameDeclaredParts(_ kind.Observed, live, declared kind.Value) bool {
	return slices.Equal(slices.Sorted(slices.Values(live.Items)), slices.Sorted(slices.Values(declared.Items)))
}

// unlessBuiltIn leaves out the SSDs that come with a machine type, which gcloud must not be asked for.
func unlessBuiltIn(o kind.Observed, ssds kind.Value) kind.Value {
	machineType := o.Live("machine-type").Text()
	if strings.Contains(machineType, "lssd") || strings.HasPrefix(machineType, "a2-ultragpu") ||
		slices.Contains([]string{"a3", "a4", "a4x", "z3"}, keys.FamilyOf(machineType)) {
		return kind.Value{}
	}
	return ssds
}

const anyPlatform = "Automatic"

// cpuPlatform is a choice, so that a slip in it stops no machine.
var cpuPlatform = kind.OneOf(anyPlatform, "Intel Sandy Bridge", "Intel Ivy Bridge", "Intel Haswell", "Intel Broadwell",
	"Intel Skylake",
	"Intel Cascade Lake", "Intel Ice Lake", "Intel Sapphire Rapids", "Intel Emerald Rapids", "Intel Granite Rapids",
	"AMD Rome", "AMD Milan", "AMD Genoa", "AMD Turin")

// platformMisfit knows only what holds for every generation.
func platformMisfit(o kind.Observed, u kind.Upheaval) kind.Objection {
	platform, series := cmp.Or(u.Value(o, "min-cpu-platform").Text(), anyPlatform),
		keys.FamilyOf(o.Text("machine-type"))
	if platform == anyPlatform ||
		series != "e2" && strings.HasPrefix(platform, "AMD") == strings.HasSuffix(series, "d") {
		return kind.Objection{}
	}
	return kind.Objection{Reason: "incompatible", Message: fmt.Sprintf(
		"the series %s does not run on %s: declare min-cpu-platform: %s, or another machine type", series, platform,
		anyPlatform)}
}

func lacksMachineImage(o kind.Observed) kind.Objection {
	written := o.Text("source-machine-image")
	if written == "" {
		return kind.Objection{}
	}
	project, name := cmp.Or(kind.ProjectIn(written), o.Project()), kind.BaseName(written)
	images, _ := kind.ListIfValid(o, kind.NewQuery("compute machine-images list", "name", nil, "--project="+project))
	if images[name] != "" {
		return kind.Objection{}
	}
	return kind.NotOffered("source-machine-image", fmt.Sprintf("the project %s has no machine image %s", project, name),
		name,
		slices.Collect(maps.Keys(images)), "gcloud compute machine-images list shows those that it has")
}

// onlyWordsDiffer keeps a standing permission to replace from costing a machine over its description.
func onlyWordsDiffer(o kind.Observed) kind.Objection {
	if fixed := o.Changes().OfClass(kind.Fixed); len(fixed) > 0 && len(fixed.Without("description")) == 0 {
		return kind.Objection{
			Reason: "not-worth-it", Message: "an instance is not deleted for its description: declare the live one",
		}
	}
	return kind.Objection{}
}
