package gke

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/nodes/gcp/gcloud"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

func (nodePool) Preflight(o kind.Observed, u kind.Upheaval) kind.Objection {
	var objection kind.Objection
	if u.Touches("machine-type", "disk-type", "accelerator", "node-locations") {
		zones := u.Value(o, "node-locations").Items
		if len(zones) == 0 {
			zones = kind.Expected(o.Of(o.Parent()), "node-locations").Items
		}
		m := keys.Machine{MachineType: u.Value(o, "machine-type").Text(), DiskTypes: u.Value(o, "disk-type").Items}
		if o.Has("accelerator") || !keys.ComesWithGPUs(o.Live("machine-type").Text()) {
			m.Attach(u.Value(o, "accelerator"))
		}
		m.LocalSSD = u.Value(o, "local-ssd-count").Number() > 0 || !u.Value(o, "local-nvme-ssd-block").Empty() ||
			!u.Value(o, "ephemeral-storage-local-ssd").Empty()
		objection = cmp.Or(keys.DiskTypes.Lacks(o, "disk-type", o.Text("disk-type"), zones), m.Misfit(o, zones))
	}
	if image := o.Text("image-type"); image != "" && u.Touches("image-type") {
		if offered := kind.TextsAt(serverConfig(o), "validImageTypes"); !slices.Contains(offered, image) {
			objection = cmp.Or(objection,
				kind.NotOffered("image-type", "GKE has no image type "+image, image, offered,
					"it has "+strings.Join(offered, ", ")))
		}
	}
	if u.Touches("node-version") && len(versionOf(o.Value("node-version"))) > 0 &&
		versionFor(o, o.Value("node-version")) != o.Of(o.Parent()).Get("currentMasterVersion").Str {
		objection = cmp.Or(objection, lacksVersion(o, "node-version", "validNodeVersions"))
	}
	return objection
}

func (cluster) Preflight(o kind.Observed, u kind.Upheaval) kind.Objection {
	var objection kind.Objection
	zones := kind.Expected(o, "node-locations").Items
	switch {
	case u.Anew:
		objection = keys.MachineTypes.Lacks(o, "machine-type", o.Text("machine-type"), zones)
		if network, subnet := kind.RefersTo(o, "network"), keys.Subnetwork(o); network != nil && subnet != nil {
			_, apart := keys.SubnetAfter(o, u)
			objection = cmp.Or(objection, apart)
		}
	case u.Touches("machine-type", "node-locations"):
		for _, pool := range poolsOf(o) {
			m := keys.Machine{MachineType: pool.Live("machine-type").Text(), DiskTypes: pool.Live("disk-type").Items}
			if pool.Name() == defaultPoolName && o.Has("machine-type") {
				m.MachineType = o.Text("machine-type")
			} else if !u.Touches("node-locations") {
				continue
			}
			objection = cmp.Or(objection, m.Misfit(o, zones))
		}
	}
	if u.Touches("cluster-version") {
		objection = cmp.Or(objection, lacksVersion(o, "cluster-version", "validMasterVersions"))
	}
	return objection
}

func serverConfig(o kind.Observed) gjson.Result {
	projection := []string{"validImageTypes", "validMasterVersions", "validNodeVersions", "channels"}
	return gjson.Parse(
		o.List(kind.NewQuery("container get-server-config", "", projection, o.Place().LocationFlags()...))[""])
}

func lacksVersion(o kind.Observed, key, path string) kind.Objection {
	wanted := versionOf(o.Value(key))
	if len(wanted) == 0 {
		return kind.Objection{}
	}
	config := serverConfig(o)
	var minors []string
	for _, offered := range append(kind.TextsAt(config, path),
		kind.TextsAt(config, "channels.#.validVersions|@flatten")...) {
		if versionOf(kind.One(offered)).within(wanted) {
			return kind.Objection{}
		}
		minors = append(minors, exportMinor(o, kind.One(offered)).Text())
	}
	return kind.Objection{Reason: gcloud.NotFound,
		Message: fmt.Sprintf("%s: GKE does not offer %s in %s: it has %s", key, o.Text(key), o.Place().Location(),
			strings.Join(kind.Set(minors...).Items, ", "))}
}
