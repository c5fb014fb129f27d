package tpu

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

func lacksHardware(o kind.Observed, u kind.Upheaval, versionKey string) kind.Objection {
	lacks := func(key, what, command string) kind.Objection {
		// What it has needs no proof.
		wanted := u.Value(o, key).Text()
		if !u.Anew || wanted == "" || wanted == o.Live(key).Text() || key == "accelerator-type" && o.Has("type") {
			return kind.Objection{}
		}
		var offered []string
		for path := range o.List(kind.NewQuery(command+" list", "name", nil, o.Place().Flags()...)) {
			offered = append(offered, kind.BaseName(path))
		}
		if slices.Contains(offered, wanted) {
			return kind.Objection{}
		}
		return kind.NotOffered(key, fmt.Sprintf("%s has no %s %s", o.Place().Zone, what, wanted), wanted, offered,
			fmt.Sprintf("gcloud %s list --zone=%s shows those that it has", command, o.Place().Zone))
	}
	objection := cmp.Or(lacks("accelerator-type", "TPU type", "compute tpus tpu-vm accelerator-types"),
		lacks(versionKey, "runtime version", "compute tpus tpu-vm versions"))
	if u.Anew && o.Has("type") {
		objection = cmp.Or(objection, lacksTopology(o))
	}
	return objection
}

func (tpu) Preflight(o kind.Observed, u kind.Upheaval) kind.Objection {
	objection := lacksHardware(o, u, "version")
	for _, disk := range dataDisksOf(o) {
		// Its own workers are in a project of Google's.
		users := slices.DeleteFunc(kind.LinksIn(o.Of(disk), "users"), func(user string) bool {
			return kind.ProjectIn(user) != o.Project() || user == o.Path()
		})
		writes := slices.Contains(o.Value("data-disks").Items, "source="+disk.Path()+",mode=read-write")
		if len(users) > 0 && writes && u.Touches("data-disks") {
			objection = cmp.Or(objection,
				kind.Objection{Reason: "in-use",
					Message: fmt.Sprintf("data-disks: %s uses %s: name another", kind.SomeOf(users), disk.Path())})
		}
	}
	return objection
}

func lacksTopology(o kind.Observed) kind.Objection {
	var offered []string
	for _, item := range o.List(kind.NewQuery("compute tpus tpu-vm accelerator-types list", "name",
		[]string{"acceleratorConfigs"}, o.Place().Flags()...)) {
		for _, config := range gjson.Get(item, "acceleratorConfigs").Array() {
			if generation, _ := tpuType.ReadValue(config.Get("type")); generation.Text() == o.Text("type") {
				offered = append(offered, config.Get("topology").Str)
			}
		}
	}
	if wanted := o.Text("topology"); !slices.Contains(offered, wanted) {
		return kind.NotOffered("topology", fmt.Sprintf("%s has no %s of %s", o.Place().Zone, o.Text("type"), wanted),
			wanted, offered,
			"gcloud compute tpus tpu-vm accelerator-types list shows what it has")
	}
	return kind.Objection{}
}

func lacksDataDisk(o kind.Observed) kind.Objection {
	for _, disk := range dataDisksOf(o) {
		if kind.IsAbsent(o, disk) {
			return kind.Objection{
				Reason: "not-found", Message: disk.Path() + " does not exist: declare that disk, or mend data-disks",
			}
		}
	}
	return kind.Objection{}
}

func lacksGoogleAccess(o kind.Observed) kind.Objection {
	if !o.IsTrue("internal-ips") {
		return kind.Objection{}
	}
	subnet := keys.Subnetwork(o)
	if subnet == nil && !o.Has("subnetwork") {
		// An auto-mode network, such as the default one, has a subnet of its own name in each region.
		network := cmp.Or(kind.RefersTo(o, "network"),
			o.Stack().At("network", o.Place().Within(kind.Global), "default"))
		subnet = o.Stack().At("subnet", kind.Place{Project: network.Project(), Region: o.Place().Region},
			network.Name())
	}
	if subnet == nil {
		return kind.Objection{}
	}
	if found := o.Of(subnet); (subnet.InRecipe() || found.Exists()) &&
		kind.Expected(found, keys.GoogleAccess).Text() != "true" {
		return kind.Objection{Reason: "no-google-access", Message: fmt.Sprintf(
			"with internal-ips it needs Private Google Access, which %s lacks: give the subnet %s: true", subnet.Path(),
			keys.GoogleAccess)}
	}
	return kind.Objection{}
}
