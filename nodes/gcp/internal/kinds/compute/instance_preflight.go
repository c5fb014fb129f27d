package compute

import (
	"cmp"
	"slices"

	"github.com/tidwall/gjson"

	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

func (instance) Preflight(o kind.Observed, u kind.Upheaval) kind.Objection {
	var objection kind.Objection
	if u.Touches("machine-type", "accelerator", "maintenance-policy", "provisioning-model") {
		objection = instanceHardwareMisfit(o, u)
	}
	if u.Touches("machine-type", "min-cpu-platform") {
		objection = cmp.Or(objection, platformMisfit(o, u))
	}
	if u.Anew && o.Text("address") != "" {
		objection = cmp.Or(objection, cannotHaveAddress(o))
	}
	if u.Touches("network", "subnet", "private-network-ip") && !o.Has("network-interface") {
		subnet, none := keys.SubnetAfter(o, u)
		objection = cmp.Or(objection, none, keys.ClaimedIP(o, "private-network-ip").NotFreeIn(o, subnet))
	}
	return objection
}

func instanceHardwareMisfit(o kind.Observed, u kind.Upheaval) (objection kind.Objection) {
	zones := []string{o.Place().Zone}
	m := keys.Machine{MachineType: o.Text("machine-type")}
	interruptible := u.Value(o, "provisioning-model").Text() == spot || o.IsTrue("preemptible") ||
		!u.Anew && !o.Has("provisioning-model") && o.Live("preemptible").Text() == "true"
	m.Terminates = u.Value(o, "maintenance-policy").Text() == "TERMINATE" && !interruptible &&
		(o.Has("maintenance-policy") || !u.Touches("provisioning-model"))
	disks := o.Value("disks").Items
	if u.Anew {
		image, lacksImage := keys.DeclaredImage(o)
		if !image.Exists() {
			image = gjson.Parse(`{"name":"a boot disk","diskSizeGb":10}`) // the least of any image
		}
		bootType := o.Text("boot-disk-type")
		objection = cmp.Or(lacksImage, lacksMachineImage(o), keys.HoldsSource(o, "boot-disk-size", image),
			keys.DiskTypes.Lacks(o, "boot-disk-type", bootType, zones))
		m.Architecture, m.DiskTypes = image.Get("architecture").Str, kind.One(bootType).Items
		objection = cmp.Or(objection, noSuchDisk(o, "boot-disk-type", "boot-disk-size"))
		m.LocalSSD = !o.Value("local-ssd").Empty()
		m.Attach(o.Value("accelerator"))
	} else {
		before := o.Live("machine-type").Text()
		m.Architecture, m.LocalSSD = keys.ArchitectureOf(before), hasLocalSSD(o)
		if o.Has("accelerator") || !keys.ComesWithGPUs(before) {
			m.Attach(kind.Expected(o, "accelerator"))
		}
		// Within a series the disks go on fitting, and need not be read.
		if keys.FamilyOf(before) != keys.FamilyOf(m.MachineType) {
			disks = slices.Concat(disks, kind.LinksIn(o, "disks.#.source"))
		}
	}
	for _, path := range disks {
		if disk := o.Stack().Of("disk", path); disk != nil {
			m.DiskTypes = append(m.DiskTypes, kind.Expected(o.Of(disk), "type").Items...)
		}
	}
	return cmp.Or(objection, m.Misfit(o, zones))
}
