package gcp

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/engine"
)

// instanceCannotBe is the preflight of an instance.
func instanceCannotBe(s *situation, u upheaval) objection {
	var o objection
	if u.touches("machine-type", "accelerator", "maintenance-policy", "provisioning-model") {
		o = instanceHardwareMisfit(s, u)
	}
	if u.anew && s.text("address") != "" {
		o = cmp.Or(o, cannotHaveAddress(s))
	}
	if u.touches("network", "subnet", "private-network-ip") {
		subnet, none := subnetAfter(s, u)
		o = cmp.Or(o, none, claimedIP(s, "private-network-ip").notFreeIn(s, subnet))
	}
	return o
}

func instanceHardwareMisfit(s *situation, u upheaval) (o objection) {
	zones := []string{s.zone}
	m := machine{machineType: s.text("machine-type")}
	interruptible := u.value(s, "provisioning-model").text() == spot || s.isTrue("preemptible") || !u.anew && !s.has("provisioning-model") && s.liveValue("preemptible").text() == "true"
	m.terminates = u.value(s, "maintenance-policy").text() == "TERMINATE" && !interruptible && (s.has("maintenance-policy") || !u.touches("provisioning-model"))
	disks := s.values["disks"].items
	if u.anew {
		image, lacksImage := declaredImage(s)
		bootType := s.text("boot-disk-type")
		o = cmp.Or(lacksImage, holdsSource(s, "boot-disk-size", image), diskTypes.lacks(s, "boot-disk-type", bootType, zones))
		m.architecture, m.diskTypes = image.Get("architecture").Str, one(bootType).items
		m.attach(s.values["accelerator"])
	} else {
		before := s.liveValue("machine-type").text()
		m.architecture, m.localSSD = architectureOf(before), hasLocalSSD(s)
		if s.has("accelerator") || !comesWithGPUs(before) {
			m.attach(s.expected("accelerator"))
		}
		// Within a series the disks go on fitting, and need not be read.
		if familyOf(before) != familyOf(m.machineType) {
			disks = slices.Concat(disks, s.linksIn("disks.#.source"))
		}
	}
	for _, path := range disks {
		if disk := s.stack.nodeOf("disk", path); disk != nil {
			m.diskTypes = append(m.diskTypes, s.of(disk).expected("type").items...)
		}
	}
	return cmp.Or(o, m.misfit(s, zones))
}

// poolCannotBe is the preflight of a pool.
func poolCannotBe(s *situation, u upheaval) objection {
	var o objection
	if u.touches("machine-type", "disk-type", "accelerator", "node-locations") {
		zones := u.value(s, "node-locations").items
		if len(zones) == 0 {
			zones = s.of(s.parent).expected("node-locations").items
		}
		m := machine{machineType: u.value(s, "machine-type").text(), diskTypes: u.value(s, "disk-type").items}
		if s.has("accelerator") || !comesWithGPUs(s.liveValue("machine-type").text()) {
			m.attach(u.value(s, "accelerator"))
		}
		m.localSSD = u.value(s, "local-ssd-count").number() > 0 || !u.value(s, "local-nvme-ssd-block").empty() || !u.value(s, "ephemeral-storage-local-ssd").empty()
		o = cmp.Or(diskTypes.lacks(s, "disk-type", s.text("disk-type"), zones), m.misfit(s, zones))
	}
	if image := s.text("image-type"); image != "" && u.touches("image-type") {
		if offered := textsAt(serverConfig(s), "validImageTypes"); !slices.Contains(offered, image) {
			o = cmp.Or(o, notOffered("image-type", "GKE has no image type "+image, image, offered, "it has "+strings.Join(offered, ", ")))
		}
	}
	if u.touches("node-version") && len(versionOf(s.values["node-version"])) > 0 && versionFor(s, s.values["node-version"]) != s.of(s.parent).live.Get("currentMasterVersion").Str {
		o = cmp.Or(o, lacksVersion(s, "node-version", "validNodeVersions"))
	}
	return o
}

// clusterCannotBe is the preflight of a cluster.
func clusterCannotBe(s *situation, u upheaval) objection {
	var o objection
	zones := s.expected("node-locations").items
	switch {
	case u.anew:
		o = machineTypes.lacks(s, "machine-type", s.text("machine-type"), zones)
		if network, subnet := s.refersTo("network"), s.subnetwork(); network != nil && subnet != nil {
			_, apart := subnetAfter(s, u)
			o = cmp.Or(o, apart)
		}
	case u.touches("machine-type", "node-locations"):
		for _, pool := range poolsOf(s) {
			m := machine{machineType: pool.liveValue("machine-type").text(), diskTypes: pool.liveValue("disk-type").items}
			if pool.name == defaultPoolName && s.has("machine-type") {
				m.machineType = s.text("machine-type")
			} else if !u.touches("node-locations") {
				continue
			}
			o = cmp.Or(o, m.misfit(s, zones))
		}
	}
	if u.touches("cluster-version") {
		o = cmp.Or(o, lacksVersion(s, "cluster-version", "validMasterVersions"))
	}
	return o
}

func serverConfig(s *situation) gjson.Result {
	projection := []string{"validImageTypes", "validMasterVersions", "validNodeVersions", "channels"}
	return gjson.Parse(s.list(newQuery("container get-server-config", "", projection, s.locationFlags()...))[""])
}

func lacksVersion(s *situation, key, path string) objection {
	wanted := versionOf(s.values[key])
	if len(wanted) == 0 {
		return objection{}
	}
	config := serverConfig(s)
	var minors []string
	for _, offered := range append(textsAt(config, path), textsAt(config, "channels.#.validVersions|@flatten")...) {
		if versionOf(one(offered)).within(wanted) {
			return objection{}
		}
		minors = append(minors, exportMinor(s, one(offered)).text())
	}
	return objection{notFound, fmt.Sprintf("%s: GKE does not offer %s in %s: it has %s", key, s.text(key), s.location(), strings.Join(set(minors...).items, ", "))}
}

func textsAt(found gjson.Result, path string) (texts []string) {
	for _, item := range found.Get(path).Array() {
		texts = append(texts, item.Str)
	}
	return texts
}

// tpuCannotBe is the preflight of a TPU.
func tpuCannotBe(s *situation, u upheaval) objection {
	lacks := func(key, what, command string) objection {
		// What it has needs no proof.
		wanted := u.value(s, key).text()
		if !u.anew || wanted == "" || wanted == s.liveValue(key).text() || key == "accelerator-type" && s.has("type") {
			return objection{}
		}
		var offered []string
		for path := range s.list(newQuery(command+" list", "name", nil, s.flags()...)) {
			offered = append(offered, baseName(path))
		}
		if slices.Contains(offered, wanted) {
			return objection{}
		}
		return notOffered(key, fmt.Sprintf("%s has no %s %s", s.zone, what, wanted), wanted, offered,
			fmt.Sprintf("gcloud %s list --zone=%s shows those that it has", command, s.zone))
	}
	o := cmp.Or(lacks("accelerator-type", "TPU type", "compute tpus tpu-vm accelerator-types"), lacks("version", "runtime version", "compute tpus tpu-vm versions"))
	if u.anew && s.has("type") {
		o = cmp.Or(o, lacksTopology(s))
	}
	for _, disk := range dataDisksOf(s.node) {
		// Its own workers are in a project of Google's.
		users := slices.DeleteFunc(s.of(disk).linksIn("users"), func(user string) bool { return projectIn(user) != s.project || user == s.path })
		writes := slices.Contains(s.values["data-disks"].items, "source="+disk.path+",mode=read-write")
		if len(users) > 0 && writes && u.touches("data-disks") {
			o = cmp.Or(o, objection{"in-use", fmt.Sprintf("data-disks: %s uses %s: name another", someOf(users), disk.path)})
		}
	}
	return o
}

func lacksTopology(s *situation) objection {
	var offered []string
	for _, item := range s.list(newQuery("compute tpus tpu-vm accelerator-types list", "name", []string{"acceleratorConfigs"}, s.flags()...)) {
		for _, config := range gjson.Get(item, "acceleratorConfigs").Array() {
			if generation, _ := tpuType.readValue(config.Get("type")); generation.text() == s.text("type") {
				offered = append(offered, config.Get("topology").Str)
			}
		}
	}
	if wanted := s.text("topology"); !slices.Contains(offered, wanted) {
		return notOffered("topology", fmt.Sprintf("%s has no %s of %s", s.zone, s.text("type"), wanted), wanted, offered,
			"gcloud compute tpus tpu-vm accelerator-types list shows what it has")
	}
	return objection{}
}

// restoreMachineType lets an instance start again where the zone has no room for its new type.
func restoreMachineType(s *situation, all changes) (steps []engine.Step) {
	for _, c := range all.ofKeys("machine-type") {
		steps = append(steps, s.step("set-machine-type", c.field.flags(s.node, c.live)...))
	}
	return steps
}
