package tpu

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

func lacksHardware(o kind.Observed, d kind.Disruption, versionKey string) kind.Refusal {
	lacks := func(key, what, command string) kind.Refusal {
		// A value that the TPU already has need not be checked.
		wanted := d.Value(o, key).Text()
		if !d.Anew || wanted == "" || wanted == o.Live(key).Text() || key == "accelerator-type" && o.Has("type") {
			return kind.Refusal{}
		}
		var offered []string
		for path := range o.List(kind.NewQuery(command+" list", "name", nil, o.Place().Flags()...)) {
			offered = append(offered, kind.BaseName(path))
		}
		if slices.Contains(offered, wanted) {
			return kind.Refusal{}
		}
		return kind.NotOffered(key, fmt.Sprintf("%s has no %s %s", o.Place().Zone, what, wanted), wanted, offered,
			fmt.Sprintf("gcloud %s list --zone=%s shows those that it has", command, o.Place().Zone))
	}
	refusal := cmp.Or(lacks("accelerator-type", "TPU type", "compute tpus tpu-vm accelerator-types"),
		lacks(versionKey, "runtime version", "compute tpus tpu-vm versions"))
	if d.Anew && o.Has("type") {
		refusal = cmp.Or(refusal, lacksTopology(o))
	}
	return refusal
}

func (tpu) Preflight(o kind.Observed, d kind.Disruption) kind.Refusal {
	refusal := lacksHardware(o, d, "version")
	for _, disk := range dataDisksOf(o) {
		// The TPU's own workers are in a Google project, so they are skipped.
		users := slices.DeleteFunc(kind.LinksIn(o.Of(disk), "users"), func(user string) bool {
			return kind.ProjectIn(user) != o.Place().Project || user == o.Path()
		})
		writes := slices.Contains(o.Value("data-disks").Items, "source="+disk.Path()+",mode=read-write")
		if len(users) > 0 && writes && d.Touches("data-disks") {
			refusal = cmp.Or(refusal, kind.Refusal{Reason: "in-use",
				Message: fmt.Sprintf("data-disks: %s uses %s: name another", kind.SomeOf(users), disk.Path())})
		}
	}
	return refusal
}

func lacksTopology(o kind.Observed) kind.Refusal {
	var offered []string
	for _, item := range o.List(kind.NewQuery("compute tpus tpu-vm accelerator-types list", "name",
		[]string{"acceleratorConfigs"}, o.Place().Flags()...)) {
		for _, config := range gjson.Get(item, "acceleratorConfigs").Array() {
			if generation, _ := tpuType.ReadValue(config.Get("type")); generation.Text() == o.Value("type").Text() {
				offered = append(offered, config.Get("topology").Str)
			}
		}
	}
	if wanted := o.Value("topology").Text(); !slices.Contains(offered, wanted) {
		return kind.NotOffered("topology",
			fmt.Sprintf("%s has no %s of %s", o.Place().Zone, o.Value("type").Text(), wanted),
			wanted, offered,
			"gcloud compute tpus tpu-vm accelerator-types list shows what it has")
	}
	return kind.Refusal{}
}

func lacksDataDisk(o kind.Observed) kind.Refusal {
	for _, disk := range dataDisksOf(o) {
		if kind.IsAbsent(o, disk) {
			return kind.Refusal{
				Reason: "not-found", Message: disk.Path() + " does not exist: declare that disk, or fix data-disks",
			}
		}
	}
	return kind.Refusal{}
}

func lacksGoogleAccess(o kind.Observed) kind.Refusal {
	if !o.Value("internal-ips").IsTrue() {
		return kind.Refusal{}
	}
	subnet := keys.Subnetwork(o)
	if subnet == nil && !o.Has("subnetwork") {
		// An auto-mode network, such as the default one, has a subnet of its own name in each region.
		network := cmp.Or(kind.RefersTo(o, "network"),
			o.Stack().At("network", o.Place().Within(kind.Global), "default"))
		subnet = o.Stack().At("subnet", kind.Place{Project: network.Place().Project, Region: o.Place().Region},
			network.Name())
	}
	if subnet == nil {
		return kind.Refusal{}
	}
	if found := o.Of(subnet); (subnet.Options().InRecipe() || found.Exists()) &&
		kind.Expected(found, keys.GoogleAccess).Text() != "true" {
		return kind.Refusal{Reason: "no-google-access", Message: fmt.Sprintf(
			"with internal-ips it needs Private Google Access, which %s lacks: give the subnet %s: true", subnet.Path(),
			keys.GoogleAccess)}
	}
	return kind.Refusal{}
}
