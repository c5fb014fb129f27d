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

func (nodePool) Preflight(o kind.Observed, d kind.Disruption) kind.Refusal {
	var refusal kind.Refusal
	if d.Touches("machine-type", "disk-type", "accelerator", "node-locations") {
		zones := d.Value(o, "node-locations").Items
		if len(zones) == 0 {
			zones = kind.Expected(o.Of(o.Parent()), "node-locations").Items
		}
		m := keys.Machine{MachineType: d.Value(o, "machine-type").Text(), DiskTypes: d.Value(o, "disk-type").Items}
		if o.Has("accelerator") || !keys.ComesWithGPUs(o.Live("machine-type").Text()) {
			m.Attach(d.Value(o, "accelerator"))
		}
		m.LocalSSD = d.Value(o, "local-ssd-count").Number() > 0 || !d.Value(o, "local-nvme-ssd-block").Empty() ||
			!d.Value(o, "ephemeral-storage-local-ssd").Empty()
		refusal = cmp.Or(keys.DiskTypes.Lacks(o, "disk-type", o.Value("disk-type").Text(), zones), m.Misfit(o, zones))
	}
	if image := o.Value("image-type").Text(); image != "" && d.Touches("image-type") {
		if offered := kind.TextsAt(serverConfig(o), "validImageTypes"); !slices.Contains(offered, image) {
			refusal = cmp.Or(refusal, kind.NotOffered("image-type", "GKE has no image type "+image, image, offered,
				"it has "+strings.Join(offered, ", ")))
		}
	}
	if d.Touches("node-version") && len(versionOf(o.Value("node-version"))) > 0 &&
		versionFor(o, o.Value("node-version")) != o.Of(o.Parent()).Get("currentMasterVersion").Str {
		refusal = cmp.Or(refusal, lacksVersion(o, "node-version", "validNodeVersions"))
	}
	return refusal
}

func (cluster) Preflight(o kind.Observed, d kind.Disruption) kind.Refusal {
	var refusal kind.Refusal
	zones := kind.Expected(o, "node-locations").Items
	switch {
	case d.Anew:
		refusal = keys.MachineTypes.Lacks(o, "machine-type", o.Value("machine-type").Text(), zones)
		if network, subnet := kind.RefersTo(o, "network"), keys.Subnetwork(o); network != nil && subnet != nil {
			_, apart := keys.SubnetAfter(o, d)
			refusal = cmp.Or(refusal, apart)
		}
	case d.Touches("machine-type", "node-locations"):
		for _, pool := range poolsOf(o) {
			m := keys.Machine{MachineType: pool.Live("machine-type").Text(), DiskTypes: pool.Live("disk-type").Items}
			if pool.Name() == defaultPoolName && o.Has("machine-type") {
				m.MachineType = o.Value("machine-type").Text()
			} else if !d.Touches("node-locations") {
				continue
			}
			refusal = cmp.Or(refusal, m.Misfit(o, zones))
		}
	}
	if d.Touches("cluster-version") {
		refusal = cmp.Or(refusal, lacksVersion(o, "cluster-version", "validMasterVersions"))
	}
	return refusal
}

func serverConfig(o kind.Observed) gjson.Result {
	projection := []string{"validImageTypes", "validMasterVersions", "validNodeVersions", "channels"}
	return gjson.Parse(
		o.List(kind.NewQuery("container get-server-config", "", projection, o.Place().LocationFlags()...))[""])
}

func lacksVersion(o kind.Observed, key, path string) kind.Refusal {
	wanted := versionOf(o.Value(key))
	if len(wanted) == 0 {
		return kind.Refusal{}
	}
	config := serverConfig(o)
	var minors []string
	for _, offered := range append(kind.TextsAt(config, path),
		kind.TextsAt(config, "channels.#.validVersions|@flatten")...) {
		if versionOf(kind.One(offered)).within(wanted) {
			return kind.Refusal{}
		}
		minors = append(minors, exportMinor(o, kind.One(offered)).Text())
	}
	return kind.Refusal{Reason: gcloud.NotFound,
		Message: fmt.Sprintf("%s: GKE does not offer %s in %s: it has %s", key, o.Value(key).Text(),
			o.Place().Location(),
			strings.Join(kind.Set(minors...).Items, ", "))}
}
