package gcp

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes"
)

// The order of nodePool's fields is that of its steps: how to roll is set before any roll,
// and autoscaling is off and the zones are known before a resize.
var nodePool = kind{
	name: "node-pool", doc: "A group of like nodes in a GKE cluster. It is where its cluster is.",
	example: "- kind: node-pool\n  name: apps\n  cluster: prod\n  machine-type: e2-standard-4\n  enable-autoscaling: true\n  max-nodes: 5\n",
	notes: []string{
		"Rolling keys re-create the nodes, and need may: [roll-nodes].",
		"What GKE adds is no drift, and updates carry it over: goog-* labels, taints such as nvidia.com/gpu, and the scopes monitoring, monitoring-write and logging-write.",
		"For accelerator, may: [replace] will do too. The change is still made in place, unless the GPUs are removed or the machine family changes with them.",
		"Marking an existing pool rolls it. Without roll-nodes, adopt manages it unmarked, and a new lifecycle is not recorded on it.",
		"The pools of one cluster change one after another, and an operation that GKE started itself is waited out.",
	},
	roles: []string{"roles/container.clusterAdmin", "roles/iam.serviceAccountUser", "roles/compute.viewer"},
	api:   containerAPI, command: "container node-pools", collection: "nodePools", scope: ofParent, parent: "cluster",
	mark: mark{key: "labels", label: poolLabel}, loses: "its nodes and the data on their disks",
	fields: []field{
		{key: "cluster", value: refTo("cluster"), change: fixed, required: true, doc: "The cluster that it is in, by name or path."},

		{key: "enable-autoscaling", path: "autoscaling.enabled", value: boolean, change: live, call: "autoscaling", absent: "false",
			doc: "Lets GKE choose its size. It needs a maximum, and any of the next keys implies it."},
		limitField("min-nodes", "minNodeCount", 0, "The fewest nodes in each zone."),
		limitField("max-nodes", "maxNodeCount", 1, "The most nodes in each zone."),
		limitField("total-min-nodes", "totalMinNodeCount", 0, "The fewest nodes in all zones together."),
		limitField("total-max-nodes", "totalMaxNodeCount", 1, "The most nodes in all zones together."),
		{key: "location-policy", path: "autoscaling.locationPolicy", value: oneOf("BALANCED", "ANY"), change: live, call: "autoscaling", export: onlyIfAutoscaled,
			doc: "Whether new nodes are spread evenly, or go where there is room."},
		{key: "enable-autoprovisioning", path: "autoscaling.autoprovisioned", value: boolean, change: live, call: "autoscaling", absent: "false", export: onlyIfAutoscaled,
			doc: "Lets GKE's node auto-provisioning manage it, and delete it when it is empty."},
		{key: "enable-autorepair", path: "management", value: boolean, change: live, call: "management", initial: "true", read: trueAt("management.autoRepair"),
			doc: "Lets GKE re-create unhealthy nodes. It can be off only with release-channel: None."},
		{key: "enable-autoupgrade", path: "management", value: boolean, change: live, call: "management", initial: "true", read: trueAt("management.autoUpgrade"),
			doc: "Lets GKE upgrade it. It can be off only with release-channel: None."},
		upgradeField("max-surge-upgrade", "maxSurge", nodeCount, "0", "How many extra nodes a roll may add."),
		upgradeField("max-unavailable-upgrade", "maxUnavailable", nodeCount, "0", "How many nodes a roll may take away at once."),
		upgradeField("upgrade-strategy", "strategy", upgradeStrategy, surge, "Whether a roll replaces nodes a few at a time, or beside a whole new set."),

		{key: "node-labels", path: "config.labels", value: kubernetesLabels, change: live, call: "node-labels", export: withoutKeys("sandbox.gke.io/", "cloud.google.com/"),
			createFlags: createNodeLabelFlags, updateFlags: updateNodeLabelFlags,
			doc: "Kubernetes labels of its nodes. Others than these stay; null removes one."},
		{key: "node-taints", path: "config.taints", value: taints, change: live, call: "taints", read: readTaints, createFlags: createTaintFlags, updateFlags: taintFlags,
			doc: "Kubernetes taints of its nodes, as KEY=VALUE:NoSchedule, PreferNoSchedule or NoExecute."},
		{key: "tags", path: "config.tags", value: setOf(resourceName), change: live, call: "tags", doc: "Network tags, by which firewall rules find its nodes."},
		{key: "node-locations", path: "locations", value: zones, change: rolling, call: "zones", export: unlessClustersZones, doc: "The zones of its nodes; else the cluster's."},
		{key: "num-nodes", path: "instanceGroupUrls", value: nodeCount, change: live, initial: "1", read: readSize, same: sameSize, createFlags: firstSizeFlags, mend: resizePool, export: exportSize,
			doc: "Its nodes in each zone. Under autoscaling it counts only at creation, and is at least min-nodes if left out."},

		{key: "node-version", path: "version", value: versionFloor, change: rolling, read: versionAt("version"), same: meetsFloor, createFlags: firstVersionFlags, mend: upgradePool,
			export: exportMinor, doc: "The least version of its nodes; else it is created with the control plane's. latest and - count only at creation."},
		{key: "image-type", path: "config.imageType", value: imageType, change: rolling, mend: upgradePool, doc: "Its nodes' image, such as COS_CONTAINERD. A change keeps their version."},
		{key: "machine-type", path: "config.machineType", value: machineType, change: rolling, call: "machine", initial: "e2-medium", doc: "The size of each node."},
		{key: "disk-size", path: "config.diskSizeGb", value: gigabytes, change: rolling, call: "machine", initial: "20", doc: "The size of each node's boot disk."},
		{key: "disk-type", path: "config.diskType", value: catalogName("disk type", "pd-balanced"), change: rolling, call: "machine", initial: "pd-standard",
			createFlags: diskTypeFlags, doc: "The type of that disk. Left out, GKE chooses it for a machine type that takes no pd-standard, such as N4 or C3."},
		{key: "labels", path: "config.resourceLabels", value: labels, change: rolling, call: "labels", read: readPoolLabels,
			updateFlags: func(s *situation, c change) []string { return []string{"--labels=" + applied(heldLabels(s), c)} },
			doc:         "Labels of its VMs and disks. Others than these stay; null removes one."},
		{key: "workload-metadata", path: "config.workloadMetadataConfig.mode", value: oneOf(gkeMetadata, "GCE_METADATA"), change: rolling, call: "metadata", absent: "GCE_METADATA",
			doc: "Whether pods get their own identity or the node's. GKE_METADATA needs a workload-pool on the cluster, and is the default there."},
		{key: "enable-gvnic", path: "config.gvnic.enabled", value: boolean, change: rolling, call: "gvnic", absent: "false", doc: "Uses Google's virtual network card."},
		{key: "accelerator", path: "config.accelerators", value: nodeAccelerators, change: rolling, orReplace: true, call: "accelerator",
			same: orBuiltInGPUs(sameAccelerator), updateFlags: acceleratorFlags, whyFixed: whyAcceleratorIsFixed,
			doc: "Each node's GPUs, as type=nvidia-tesla-t4,count=1,gpu-driver-version=default."},

		{key: "spot", path: "config.spot", value: boolean, change: fixed, absent: "false", doc: "Uses Spot VMs, which are cheaper and which GCP may take away."},
		{key: "preemptible", path: "config.preemptible", value: boolean, change: fixed, absent: "false", doc: "Uses the older sort of Spot VM, which runs for a day at most."},
		{key: "service-account", path: "config.serviceAccount", value: accountOr(defaultAccount), change: fixed, absent: defaultAccount,
			same: sameAccount, createFlags: unlessDefaultAccount, export: exportAccount, doc: "The account that its nodes run as."},
		{key: "scopes", path: "config.oauthScopes", value: scopes, change: fixed, reason: "scopes-mismatch", same: scopesAnd("monitoring", "monitoring.write", "logging.write"),
			export:      exportScopes,
			createFlags: func(_ *situation, v value) []string { return []string{"--scopes=" + v.text()} }, doc: "What that account's token may be used for."},
		{key: "local-ssd-count", path: "config.localSsdCount", value: number(0, mostLocalSSDs), change: fixed, absent: "0", doc: "Each node's SCSI local SSDs."},
		{key: "local-nvme-ssd-block", path: "config.localNvmeSsdBlockConfig", value: localSSDs, change: fixed, same: sameLocalSSDs,
			doc: "Each node's NVMe local SSDs as raw devices, as count=2. A count of 0 means those that the machine type comes with."},
		{key: "ephemeral-storage-local-ssd", path: "config.ephemeralStorageLocalSsdConfig", value: localSSDs, change: fixed, same: sameLocalSSDs, export: unlessOnlyDataCache,
			doc: "Each node's NVMe local SSDs as pods' scratch space, counted likewise."},
		{key: "data-cache-count", path: "config.ephemeralStorageLocalSsdConfig.dataCacheCount", value: number(0, mostLocalSSDs), change: fixed, absent: "0",
			doc: "Each node's local SSDs that cache disks."},
		{key: "boot-disk-kms-key", path: "config.bootDiskKmsKey", value: kmsKey, change: fixed, doc: "The key that encrypts the boot disks."},
		{key: "max-pods-per-node", path: "maxPodsConstraint.maxPodsPerNode", value: number(8, 512), change: fixed, doc: "The most pods on a node."},
		{key: "metadata", path: "config.metadata", value: metadata, change: fixed, export: withoutKeys("disable-legacy-endpoints"), doc: "Metadata of its VMs. Values are never shown."},
		{key: "shielded-secure-boot", path: "config.shieldedInstanceConfig.enableSecureBoot", value: boolean, change: fixed, absent: "false", createFlags: noFlags,
			doc: "Boots only signed software."},
		{key: "shielded-integrity-monitoring", path: "config.shieldedInstanceConfig", value: boolean, change: fixed, initial: "true", createFlags: noFlags,
			read: trueAt("config.shieldedInstanceConfig.enableIntegrityMonitoring"), doc: "Measures each boot."},
		{key: "sandbox", path: "config.sandboxConfig", value: podSandbox, change: fixed, doc: "Isolates its pods from the kernel, as type=gvisor."},
		{key: "reservation-affinity", path: "config.reservationAffinity.consumeReservationType", value: reservationAffinity, change: fixed, absent: "any",
			doc: "Which reservations its nodes use."},
		{key: "reservation", path: "config.reservationAffinity.values.0", value: imageName, change: fixed, doc: "The one reservation that they use. It implies the affinity specific."},
	},
	reserved:  []string{"enable-surge-upgrade", "enable-blue-green-upgrade", "workload-metadata-from-node"},
	rejected:  map[string]string{"location": "a pool is where its cluster is: remove it, and name a cluster elsewhere by its path, projects/PROJECT/locations/LOCATION/clusters/NAME"},
	checkName: nameUpTo(40),
	identify:  locatePool,
	validate:  validatePool,

	query:         poolQuery,
	find:          func(s *situation) (gjson.Result, error) { return named(s.of(s.parent).live.Get("nodePools"), s.name) },
	state:         gkeState,
	where:         func(n *node) []string { return append([]string{"--cluster=" + n.parent.name}, n.locationFlags()...) },
	lock:          func(n *node) string { return clusterLock(n.parent) },
	create:        createPool,
	mend:          planPool,
	whyNotCreate:  poolDoesNotFit,
	whyNotReplace: func(s *situation) objection { return comesBackOlder(s, "node-version") },
	unavailable:   isNotSteady,
	survey:        everyChild,
	namesIn:       poolNames,
	preflight:     poolCannotBe,
	madeByOthers:  poolMadeByGKE,
}

// poolQuery is its cluster's, read again if that has just been changed: a pool's steps depend on its version and settings.
func poolQuery(n *node) engine.Query {
	q := n.parent.query()
	q.Late = true
	return q
}

func locatePool(n *node, keys nodes.Keys, _ *decl.Report) {
	if !n.parent.declared() && saysOnlyRegion(keys) && !strings.Contains(keys["cluster"].String(), "/") {
		n.place = n.within(regional)
		n.parent = n.stack.nodeAt(n.parent.kind, n.place, n.parent.name)
	}
}

func validatePool(n *node) []flaw {
	flaws := slices.Concat(checkAutoscaling(n), checkUpgradeSettings(n), checkNodeLocations(n), checkTaints(n),
		n.atMostOneTrue("spot", "preemptible"), n.exclusive("local-ssd-count", "local-nvme-ssd-block", "ephemeral-storage-local-ssd"))
	for _, key := range []string{"accelerator", "local-nvme-ssd-block", "ephemeral-storage-local-ssd", "sandbox"} {
		if len(n.values[key].items) > 1 {
			flaws = append(flaws, flaw{key, key + ": a pool takes one: remove the others"})
		}
	}
	if n.has("reservation") && !n.has("reservation-affinity") {
		n.values["reservation-affinity"] = one("specific")
	}
	if affinity := n.text("reservation-affinity"); affinity != "" && (affinity == "specific") != n.has("reservation") {
		flaws = append(flaws, flaw{"reservation-affinity", "reservation-affinity: specific and reservation go together: declare both, or neither"})
	}
	return flaws
}

func poolMadeByGKE(s *situation) string {
	autoProvisioned := strings.HasPrefix(s.name, "nap-") && s.live.Get("autoscaling.autoprovisioned").Bool()
	if s.name == defaultPoolName || autoProvisioned || isAutopilot(s.of(s.parent)) {
		return "GKE"
	}
	return ""
}

// heldLabels are the labels that a pool really has.
func heldLabels(pool *situation) map[string]string {
	held, err := labels.readValue(pool.live.Get("config.resourceLabels"))
	if err != nil {
		pool.fail(unreadable("labels", err))
	}
	return held.pairs
}

// readPoolLabels gives a default pool its cluster's mark, which is not worth a roll to write.
func readPoolLabels(s *situation) (value, error) {
	held := heldLabels(s)
	if s.name != defaultPoolName || held[poolLabel] != "" {
		return value{pairs: held}, nil
	}
	owner := s.of(s.parent).readClaim().owner
	if owner == "" {
		return value{pairs: held}, nil
	}
	marked := map[string]string{poolLabel: owner}
	maps.Copy(marked, held)
	if delete(marked, keepLabel); s.keepMarked {
		marked[keepLabel] = "true"
	}
	return value{pairs: marked}, nil
}

func unlessClustersZones(s *situation, zones value) value {
	if slices.Equal(zones.items, s.of(s.parent).liveValue("node-locations").items) {
		return value{}
	}
	return zones
}

func createPool(s *situation) []engine.Step {
	flags := upgradeFlags(s)
	// gcloud takes both or neither.
	if s.has("shielded-secure-boot") || s.has("shielded-integrity-monitoring") {
		flags = append(flags, switchFlag("--shielded-secure-boot", s.isTrue("shielded-secure-boot")),
			switchFlag("--shielded-integrity-monitoring", cmp.Or(s.text("shielded-integrity-monitoring"), "true") == "true"))
	}
	return []engine.Step{s.createStep(flags...)}
}
