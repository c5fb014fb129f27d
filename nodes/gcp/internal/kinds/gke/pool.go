package gke

import (
	"maps"
	"slices"
	"strings"

	"salmon/engine"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

// The order of nodePool's fields is that of its steps: how to roll is set before any roll,
// and autoscaling is off and the zones are known before a resize.
var nodePoolKind = &kind.Kind{
	Name: "node-pool", Doc: "A group of like nodes in a GKE cluster. It is where its cluster is.",
	Example: `- kind: node-pool
  name: apps
  cluster: prod
  machine-type: e2-standard-4
  enable-autoscaling: true
  max-nodes: 5
`,
	Notes: []string{
		"Rolling keys re-create the nodes, and need may: [roll-nodes].",
		"What GKE adds is no drift, and updates carry it over: goog-* labels, taints such as nvidia.com/gpu, " +
			"and the scopes monitoring, monitoring-write and logging-write.",
		"For accelerator, may: [replace] will do too. The change is still made in place, " +
			"unless the GPUs are removed or the machine family changes with them.",
		"Marking an existing pool rolls it. Without roll-nodes, adopt manages it unmarked, " +
			"and a new lifecycle is not recorded on it.",
		"The pools of one cluster change one after another, and an operation that GKE started itself is waited out.",
	},
	Roles: []string{"roles/container.clusterAdmin", "roles/iam.serviceAccountUser", "roles/compute.viewer"},
	API:   containerAPI, Command: "container node-pools", Collection: "nodePools", Scope: kind.OfParent,
	Parent: "cluster",
	Owner:  kind.Owner{Mark: kind.InLabel(kind.PoolLabel)},
	Delete: kind.Delete{Loses: "its nodes and the data on their disks", Data: kind.NoData},
	Fields: []kind.Field{
		{Key: "cluster", Type: kind.RefTo("cluster"), Change: kind.Fixed, Required: true,
			Doc: "The cluster that it is in, by name or path."},

		{Key: "enable-autoscaling", Path: "autoscaling.enabled", Type: kind.Boolean, Change: kind.Live,
			Group: "autoscaling", Absent: "false",
			Doc: "Lets GKE choose its size. It needs a maximum, and any of the next keys implies it."},
		limitField("min-nodes", "minNodeCount", 0, "The fewest nodes in each zone."),
		limitField("max-nodes", "maxNodeCount", 1, "The most nodes in each zone."),
		limitField("total-min-nodes", "totalMinNodeCount", 0, "The fewest nodes in all zones together."),
		limitField("total-max-nodes", "totalMaxNodeCount", 1, "The most nodes in all zones together."),
		{Key: "location-policy", Path: "autoscaling.locationPolicy", Type: kind.OneOf("BALANCED", "ANY"),
			Change: kind.Live, Group: "autoscaling", Export: onlyIfAutoscaled, Reset: resetLocationPolicy,
			Doc: "Whether new nodes are spread evenly, or go where there is room."},
		{Key: "enable-autoprovisioning", Path: "autoscaling.autoprovisioned", Type: kind.Boolean,
			Change: kind.Live, Group: "autoscaling", Absent: "false", Export: onlyIfAutoscaled,
			Doc: "Lets GKE's node auto-provisioning manage it, and delete it when it is empty."},
		{Key: "enable-autorepair", Path: "management", Type: kind.Boolean, Change: kind.Live,
			Group: "management", Initial: "true", Read: kind.TrueAt("management.autoRepair"),
			Doc: "Lets GKE re-create unhealthy nodes. It can be off only with release-channel: None."},
		{Key: "enable-autoupgrade", Path: "management", Type: kind.Boolean, Change: kind.Live,
			Group: "management", Initial: "true", Read: kind.TrueAt("management.autoUpgrade"),
			Doc: "Lets GKE upgrade it. It can be off only with release-channel: None."},
		upgradeField("max-surge-upgrade", "maxSurge", nodeCount, "0", kind.ResetTo("1").If(willSurge),
			"How many extra nodes a roll may add."),
		upgradeField("max-unavailable-upgrade", "maxUnavailable", nodeCount, "0", kind.ResetTo("0").If(willSurge),
			"How many nodes a roll may take away at once."),
		upgradeField("upgrade-strategy", "strategy", upgradeStrategy, surge, kind.ResetTo(surge).If(willSurge),
			"Whether a roll replaces nodes a few at a time, or beside a whole new set."),

		{Key: "node-labels", Path: "config.labels", Type: kubernetesLabels, Change: kind.Live,
			Group: "node-labels", Export: kind.WithoutKeys("sandbox.gke.io/", "cloud.google.com/"),
			CreateFlags: createNodeLabelFlags, UpdateFlags: updateNodeLabelFlags,
			Doc: "Kubernetes labels of its nodes. Others than these stay; null removes one."},
		{Key: "node-taints", Path: "config.taints", Type: taints, Change: kind.Live, Group: "taints",
			Read: readTaints, CreateFlags: createTaintFlags, UpdateFlags: taintFlags, Reset: kind.ResetTo(),
			Doc: "Kubernetes taints of its nodes, as KEY=VALUE:NoSchedule, PreferNoSchedule or NoExecute."},
		{Key: "tags", Path: "config.tags", Type: kind.SetOf(kind.ResourceName), Change: kind.Live, Group: "tags",
			Reset: kind.ResetTo(),
			Doc:   "Network tags, by which firewall rules find its nodes."},
		{Key: "node-locations", Path: "locations", Type: zones, Change: kind.Rolling, Group: "zones",
			Export: unlessClustersZones,
			Reset:  resetPoolZones,
			Doc:    "The zones of its nodes; else the cluster's."},
		{Key: "num-nodes", Path: "instanceGroupUrls", Type: nodeCount, Change: kind.Live, Initial: "1",
			Read: readSize, Same: sameSize, CreateFlags: firstSizeFlags, Mend: resizePool, Export: exportSize,
			Doc: "Its nodes in each zone. Under autoscaling it counts only at creation, " +
				"and is at least min-nodes if left out."},

		{Key: "node-version", Path: "version", Type: versionFloor, Change: kind.Rolling,
			Read: versionAt("version"), Same: meetsFloor, CreateFlags: firstVersionFlags, Mend: upgradePool,
			Export: exportMinor,
			Reset:  kind.NotReset,
			Doc: "The least version of its nodes; else it is created with the control plane's. " +
				"latest and - count only at creation."},
		{Key: "image-type", Path: "config.imageType", Type: imageType, Change: kind.Rolling, Mend: upgradePool,
			Reset: kind.ResetTo("COS_CONTAINERD"),
			Doc:   "Its nodes' image, such as COS_CONTAINERD. A change keeps their version."},
		{Key: "machine-type", Path: "config.machineType", Type: kind.MachineType, Change: kind.Rolling,
			Group: "machine", Initial: "e2-medium",
			Doc: "The size of each node."},
		{Key: "disk-size", Path: "config.diskSizeGb", Type: kind.Gigabytes, Change: kind.Rolling,
			Group: "machine", Initial: "20", Reset: resetPoolDiskSize,
			Doc: "The size of each node's boot disk."},
		{Key: "disk-type", Path: "config.diskType", Type: kind.CatalogName("disk type", "pd-balanced"),
			Change: kind.Rolling, Group: "machine", Initial: "pd-standard", CreateFlags: diskTypeFlags,
			Reset: resetPoolDiskType,
			Doc: "The type of that disk. Left out, GKE chooses it for a machine type that takes no " +
				"pd-standard, such as N4 or C3."},
		{Key: "labels", Path: "config.resourceLabels", Type: kind.Labels, Change: kind.Rolling, Group: "labels",
			Read: readPoolLabels,
			UpdateFlags: func(o kind.Observed, c kind.Change) []string {
				return []string{"--labels=" + kind.Applied(heldLabels(o), c)}
			},
			Doc: "Labels of its VMs and disks. Others than these stay; null removes one."},
		{Key: "workload-metadata", Path: "config.workloadMetadataConfig.mode",
			Type: kind.OneOf(gkeMetadata, "GCE_METADATA"), Change: kind.Rolling, Group: "metadata",
			Absent: "GCE_METADATA",
			Reset:  resetWorkloadMetadata,
			Doc: "Whether pods get their own identity or the node's. " +
				"GKE_METADATA needs a workload-pool on the cluster, and is the default there."},
		{Key: "enable-gvnic", Path: "config.gvnic.enabled", Type: kind.Boolean, Change: kind.Rolling,
			Group: "gvnic", Absent: "false", Reset: kind.ResetTo("false").If(hasOlderMachines),
			Doc: "Uses Google's virtual network card."},
		{Key: "accelerator", Path: "config.accelerators", Type: nodeAccelerators, Change: kind.Rolling,
			OrReplace: true, Group: "accelerator", Same: keys.OrBuiltInGPUs(sameAccelerator),
			UpdateFlags: acceleratorFlags, WhyFixed: whyAcceleratorIsFixed, Reset: kind.ResetTo(),
			Doc: "Each node's GPUs, as type=nvidia-tesla-t4,count=1,gpu-driver-version=default."},

		{Key: "spot", Path: "config.spot", Type: kind.Boolean, Change: kind.Fixed, Absent: "false",
			Doc: "Uses Spot VMs, which are cheaper and which GCP may take away."},
		{Key: "preemptible", Path: "config.preemptible", Type: kind.Boolean, Change: kind.Fixed, Absent: "false",
			Doc: "Uses the older sort of Spot VM, which runs for a day at most."},
		{Key: "service-account", Path: "config.serviceAccount", Type: keys.AccountOr(keys.DefaultAccount),
			Change: kind.Fixed, Absent: keys.DefaultAccount, Same: keys.SameAccount,
			CreateFlags: keys.UnlessDefaultAccount, Export: keys.ExportAccount,
			Doc: "The account that its nodes run as."},
		{Key: "scopes", Path: "config.oauthScopes", Type: keys.Scopes, Change: kind.Fixed,
			Reason: "scopes-mismatch", Same: keys.ScopesAnd("monitoring", "monitoring.write", "logging.write"),
			Export: keys.ExportScopes,
			CreateFlags: func(_ kind.Observed, v kind.Value) []string {
				return []string{"--scopes=" + v.Text()}
			},
			Reset: kind.NotReset,
			Doc:   "What that account's token may be used for."},
		{Key: "local-ssd-count", Path: "config.localSsdCount", Type: kind.Number(0, mostLocalSSDs),
			Change: kind.Fixed, Absent: "0",
			Doc: "Each node's SCSI local SSDs."},
		{Key: "local-nvme-ssd-block", Path: "config.localNvmeSsdBlockConfig", Type: localSSDs,
			Change: kind.Fixed, Same: sameLocalSSDs, Reset: kind.ResetTo().If(hasOlderMachines),
			Doc: "Each node's NVMe local SSDs as raw devices, as count=2. " +
				"A count of 0 means those that the machine type comes with."},
		{Key: "ephemeral-storage-local-ssd", Path: "config.ephemeralStorageLocalSsdConfig", Type: localSSDs,
			Change: kind.Fixed, Same: sameLocalSSDs, Export: unlessOnlyDataCache,
			Reset: kind.ResetTo().If(hasOlderMachines),
			Doc:   "Each node's NVMe local SSDs as pods' scratch space, counted likewise."},
		{Key: "data-cache-count", Path: "config.ephemeralStorageLocalSsdConfig.dataCacheCount",
			Type: kind.Number(0, mostLocalSSDs), Change: kind.Fixed, Absent: "0",
			Doc: "Each node's local SSDs that cache disks."},
		{Key: "boot-disk-kms-key", Path: "config.bootDiskKmsKey", Type: keys.KMSKey, Change: kind.Fixed,
			Reset: kind.NotReset,
			Doc:   "The key that encrypts the boot disks."},
		{Key: "max-pods-per-node", Path: "maxPodsConstraint.maxPodsPerNode", Type: kind.Number(8, 512),
			Change: kind.Fixed,
			Reset:  kind.NotReset,
			Doc:    "The most pods on a node."},
		{Key: "metadata", Path: "config.metadata", Type: keys.Metadata, Change: kind.Fixed,
			Export: kind.WithoutKeys("disable-legacy-endpoints"),
			Doc:    "Metadata of its VMs. Values are never shown."},
		{Key: "shielded-secure-boot", Path: "config.shieldedInstanceConfig.enableSecureBoot", Type: kind.Boolean,
			Change: kind.Fixed, Absent: "false", CreateFlags: kind.NoFlags,
			Doc: "Boots only signed software."},
		{Key: "shielded-integrity-monitoring", Path: "config.shieldedInstanceConfig", Type: kind.Boolean,
			Change: kind.Fixed, Initial: "true", CreateFlags: kind.NoFlags,
			Read: kind.TrueAt("config.shieldedInstanceConfig.enableIntegrityMonitoring"),
			Doc:  "Measures each boot."},
		{Key: "sandbox", Path: "config.sandboxConfig", Type: podSandbox, Change: kind.Fixed, Reset: kind.ResetTo(),
			Doc: "Isolates its pods from the kernel, as type=gvisor."},
		{Key: "reservation-affinity", Path: "config.reservationAffinity.consumeReservationType",
			Type: keys.ReservationAffinity, Change: kind.Fixed, Absent: "any",
			Doc: "Which reservations its nodes use."},
		{Key: "reservation", Path: "config.reservationAffinity.values.0", Type: keys.ImageName,
			Change: kind.Fixed,
			Reset:  kind.ResetTo(),
			Doc:    "The one reservation that they use. It implies the affinity specific."},
	},
	Reserved: []string{"enable-surge-upgrade", "enable-blue-green-upgrade", "workload-metadata-from-node"},
	Rejected: map[string]string{"location": "a pool is where its cluster is: remove it, " +
		"and name a cluster elsewhere by its path, projects/PROJECT/locations/LOCATION/clusters/NAME"},
	CheckName: kind.NameUpTo(40),
	AlsoReads: []string{"status", "statusMessage", "conditions", "networkConfig"},
	Unsaid: []string{
		"config.minCpuPlatform", "config.linuxNodeConfig.sysctls", "config.kubeletConfig.cpuManagerPolicy",
		"config.gcfsConfig.enabled", "config.confidentialNodes.enabled",
		"config.advancedMachineFeatures.threadsPerCore", "config.flexStart", "config.secondaryBootDisks",
		"placementPolicy", "queuedProvisioning.enabled", "networkConfig.additionalNodeNetworkConfigs",
	},
	Locator: poolLocator{kind.Nested{At: "nodePools", ParentFlag: "--cluster"}}, Behavior: nodePool{},
}

type poolLocator struct{ kind.Nested }

func (poolLocator) Identify(d kind.Draft) kind.Ref {
	ref := d.Ref()
	if !ref.Parent.InRecipe() && kind.SaysOnlyRegion(d) && !strings.Contains(d.Written()["cluster"].String(), "/") {
		ref.Place = ref.Within(kind.Regional)
		ref.Parent = d.Stack().At("cluster", ref.Place, ref.Parent.Name())
	}
	return ref
}

// List is its cluster's, read again if that has just been changed: a pool's calls depend on its version and settings.
func (l poolLocator) List(d kind.Declared, w kind.Where) engine.Query {
	q := l.Nested.List(d, w)
	q.Late = true
	return q
}

type nodePool struct{ operated }

func (nodePool) Normalize(d kind.Values) {
	keys.ImplyAffinity(d)
	implyAutoscaling(d)
}

func (nodePool) Links(d kind.Declared) kind.Links { return kind.Links{Lock: clusterLock(d.Parent())} }

func (p nodePool) Status(o kind.Observed) kind.Status {
	status := p.operated.Status(o)
	status.Size = o.Get("config.machineType").Str
	status.Link = kind.ConsoleLink(o, "kubernetes/nodepool", o.Place().Location(), o.Parent().Name(), o.Name())
	return status
}

func (nodePool) Validate(d kind.Declared) []kind.Flaw {
	flaws := slices.Concat(checkAutoscaling(d), checkUpgradeSettings(d), checkNodeLocations(d), checkTaints(d),
		kind.AtMostOneTrue(d, "spot", "preemptible"),
		kind.Exclusive(d, "local-ssd-count", "local-nvme-ssd-block", "ephemeral-storage-local-ssd"))
	for _, key := range []string{"accelerator", "local-nvme-ssd-block", "ephemeral-storage-local-ssd", "sandbox"} {
		if len(d.Value(key).Items) > 1 {
			flaws = append(flaws, kind.Flaw{Key: key, Message: key + ": a pool takes one: remove the others"})
		}
	}
	return slices.Concat(flaws, keys.CheckReservation(d), checkNotInAutopilot(d))
}

func (nodePool) MadeBy(o kind.Observed) kind.Maker {
	if isMadeByGKE(o) {
		return kind.Maker{Name: keys.GKE.Name} // it may run as an account of its own
	}
	return kind.Maker{}
}

func isMadeByGKE(pool kind.Observed) bool {
	autoProvisioned := strings.HasPrefix(pool.Name(), "nap-") && pool.Get("autoscaling.autoprovisioned").Bool()
	return pool.Name() == defaultPoolName || autoProvisioned || isAutopilot(pool.Of(pool.Parent()))
}

// heldLabels are the labels that a pool really has.
func heldLabels(pool kind.Observed) map[string]string {
	held, err := kind.Labels.ReadValue(pool.Get("config.resourceLabels"))
	if err != nil {
		pool.Fail(kind.Unreadable("labels", err))
	}
	return held.Pairs
}

// readPoolLabels gives a default pool its cluster's mark, which is not worth a roll to write.
func readPoolLabels(o kind.Observed) (kind.Value, error) {
	held := heldLabels(o)
	if o.Name() != defaultPoolName || held[kind.PoolLabel] != "" {
		return kind.Value{Pairs: held}, nil
	}
	owner := o.Of(o.Parent()).Claim().Owner
	if owner == "" {
		return kind.Value{Pairs: held}, nil
	}
	marked := map[string]string{kind.PoolLabel: owner}
	maps.Copy(marked, held)
	if delete(marked, kind.KeepLabel); o.OwnClaim().Kept {
		marked[kind.KeepLabel] = "true"
	}
	return kind.Value{Pairs: marked}, nil
}

func unlessClustersZones(o kind.Observed, zones kind.Value) kind.Value {
	if slices.Equal(zones.Items, o.Of(o.Parent()).Live("node-locations").Items) {
		return kind.Value{}
	}
	return zones
}
