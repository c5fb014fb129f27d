package compute

import (
	"fmt"
	"slices"

	"salmon/internal/decl"
	"salmon/nodes"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

var instanceKind = &kind.Kind{
	Name: "instance", Doc: "A virtual machine.",
	Example: `- kind: instance
  name: web
  machine-type: e2-medium
  image-family: debian-12
  image-project: debian-cloud
  tags: [web]
  max-run-duration: 8h
  may: [stop-to-resize]
`,
	Notes: []string{
		"A new machine type needs may: [stop-to-resize], and the other stopped keys may: [stop-to-reconfigure]; " +
			"a new run limit only while it runs. One stop serves all changes.",
		"To move to another network or subnet it leaves its instance groups, and their member nodes put it back. " +
			"That takes a group with no other member, or may: [replace].",
		"While it holds a run limit, maintenance-policy and restart-on-failure need a stop too.",
		"An external address is added with no permission. To change or remove that of a running instance drops its " +
			"connections, and needs may: [stop-to-reconfigure], though it is not stopped.",
		"For address, network, subnet, private-network-ip, provisioning-model and shielded-secure-boot, may: " +
			"[replace] will do too. The change is still made in place, but its stop discards local SSD.",
		"When its run limit is reached GCP stops it. It is then ok, " +
			"and nothing starts it but up --renew or a new limit. Each start begins a duration anew.",
		"If salmon is killed between giving a long-stopped instance a new max-run-duration and starting it, " +
			"the instance reads as expired: use up --renew.",
		"An instance that deletes itself is created again, but with instance-termination-action: " +
			"DELETE not by serve. For a job that turns itself off, declare power: any.",
		"Metadata values are never shown, and keys that the recipe does not name, such as ssh-keys, are left alone.",
	},
	Roles: []string{"roles/compute.instanceAdmin.v1", "roles/iam.serviceAccountUser"},
	API:   kind.ComputeAPI, Command: "compute instances", Collection: "instances", Scope: kind.Zonal,
	Merges: []string{"create", "start", "stop", "resume", "delete"},
	Owner:  kind.Owner{Mark: kind.InLabels},
	Delete: kind.Delete{Loses: "its boot disk and any local SSD", Data: dataDisksOf, TakesAlong: "disk"},
	Fields: slices.Concat([]kind.Field{
		{Key: "machine-type", Path: "machineType", Type: kind.MachineType, Change: kind.Stopped, Required: true,
			Permission: decl.StopToResize,
			Doc:        "Its size, such as e2-medium or n2-custom-4-8192."},
		keys.PowerField.Exporting(exportInstancePower), keys.HoursField, keys.ZonesField,
	}, keys.ImageFields, []kind.Field{
		{Key: "boot-disk-type", Type: kind.CatalogName("disk type", "pd-balanced"), Change: kind.AtCreate,
			Doc: "The type of its boot disk."},
		{Key: "boot-disk-size", Path: "disks.#(boot==true).diskSizeGb", Type: kind.Gigabytes, Change: kind.Live,
			Read: readBootDiskSize, WhyNot: kind.OnlyGrows, Mend: growBootDisk, Reset: kind.NotReset,
			Doc: "The size of its boot disk. It can only grow."},
		{Key: "disks", Path: "disks", Type: kind.SetOf(kind.RefTo("disk")), Exclusive: true, Change: kind.Live,
			Read: readDataDisks, Same: kind.Includes, CreateFlags: diskFlags, Mend: attachDisks,
			Aliases: []kind.Alias{{Name: "disk", Convert: diskNames}}, Reset: kind.NotReset,
			Doc: "Disks to attach, each with its name as the device name. None is ever detached."},
		{Key: "discard-local-ssd", Type: kind.Boolean,
			Doc: "Whether a stop discards local SSD. An instance that has some is only stopped if this is declared."},

		{Key: "network", Path: "networkInterfaces.0.network", Type: kind.RefTo("network"), Change: kind.Stopped,
			OrReplace: true, Export: ofOneInterface(unlessSubnetSaysIt), Reset: kind.ResetElsewhere,
			Doc: "The network of its first interface."},
		{Key: "subnet", Path: "networkInterfaces.0.subnetwork", Type: kind.RefTo("subnet"), Change: kind.Stopped,
			OrReplace: true, Export: ofOneInterface(nil), Reset: resetSubnet,
			Doc: "The subnet of its first interface."},
		{Key: "address", Path: externalIP, Type: keys.ReservedAddress(kind.None), Exclusive: true,
			Change: kind.Live, OrReplace: true, Read: readExternalIP, Same: keys.SameIP,
			CreateFlags: addressFlags,
			Aliases:     []kind.Alias{{Name: "no-address", Convert: kind.WhenTrue(nodes.Text(kind.None))}},
			Export:      ofOneInterface(exportExternalIP),
			Reset:       resetAddress,
			Doc:         "Its external address; else it gets one that changes with each start."},
		{Key: "private-network-ip", Path: internalIP, Type: keys.ReservedAddress(), Exclusive: true,
			Change: kind.Stopped, OrReplace: true, Same: keys.SameIP, Export: ofOneInterface(keys.Reservation),
			Reset: kind.NotReset,
			Doc:   "Its internal address."},
		{Key: "can-ip-forward", Path: "canIpForward", Type: kind.Boolean, Change: kind.Fixed, Absent: "false",
			WhyFixed: kind.ByHand(updateFromFile),
			Doc:      "Lets it route others' packets."},
		{Key: "tags", Path: "tags.items", Type: kind.SetOf(kind.ResourceName), Change: kind.Live, Mend: mendTags,
			Reset: kind.ResetTo(),
			Doc:   "Network tags, by which firewall rules find it."},

		{Key: "service-account", Path: "serviceAccounts.0.email",
			Type: keys.AccountOr(keys.DefaultAccount, kind.None), Change: kind.Stopped,
			Read: readInstanceAccount, Same: keys.SameAccount, CreateFlags: keys.AccountFlags,
			Aliases: []kind.Alias{{Name: "no-service-account", Convert: kind.WhenTrue(nodes.Text(kind.None))}},
			Export:  exportInstanceAccount,
			Reset:   resetAccount,
			Doc:     "The account that it runs as."},
		{Key: "scopes", Path: "serviceAccounts.0.scopes", Type: keys.Scopes, Change: kind.Stopped,
			Reason: "scopes-mismatch", CreateFlags: scopeFlags,
			Aliases: []kind.Alias{{Name: "no-scopes", Convert: kind.WhenTrue(nodes.List())}},
			Export:  keys.ExportScopes,
			Reset:   resetScopes,
			Doc:     "What its account's token may be used for; [] for nothing."},

		kind.LabelsField,
		{Key: "metadata", Path: "metadata.items", Type: metadataItems, Change: kind.Live, Mend: mendMetadata,
			Doc: "Metadata, such as startup-script. null removes a key."},
		keys.MetadataFromFile,
		{Key: "deletion-protection", Path: "deletionProtection", Type: kind.Boolean, Change: kind.Live,
			Absent: "false",
			Reset:  kind.NotReset,
			Doc:    "Makes GCP, and down, refuse to delete it."},

		{Key: "provisioning-model", Path: "scheduling.provisioningModel",
			Type: kind.OneOf(standard, spot, "RESERVATION_BOUND", flexStart), Change: kind.Stopped,
			OrReplace: true, Absent: standard, CreateFlags: modelFlags, WhyFixed: whyModelIsFixed,
			Reset: kind.ResetTo(standard).If(isNotPreemptible),
			Doc: "SPOT is cheaper, and GCP may stop it at any time; up and serve start it again. " +
				"Only STANDARD and SPOT change into each other."},
		{Key: "preemptible", Path: "scheduling.preemptible", Type: kind.Boolean, Change: kind.Fixed,
			Absent: "false", Export: unlessSpot, Same: samePreemptible, InPlace: changePreemptible,
			Doc: "The older sort of Spot, which runs for a day at most and takes no run limit."},
		{Key: "max-run-duration", Path: "scheduling.maxRunDuration.seconds", Type: runDuration,
			Change: kind.Stopped, Absent: kind.None, Reason: runLimitDiffers, Same: sameRunLimit,
			CreateFlags: kind.NoFlags,
			Reset:       kind.ResetTo(kind.None).Unless("termination-time"),
			Doc:         "How long after each start GCP stops it: 30s to 120d, or none."},
		{Key: "termination-time", Path: "scheduling.terminationTime", Type: kind.Instant, Change: kind.Stopped,
			Reason: runLimitDiffers, Same: sameRunLimit, CreateFlags: kind.NoFlags,
			Reset: kind.ResetTo().Unless("max-run-duration"),
			Doc:   "When GCP stops it, with a time zone."},
		{Key: "maintenance-policy", Path: "scheduling.onHostMaintenance",
			Type: kind.OneOf("MIGRATE", "TERMINATE"), Change: kind.Live, Absent: "MIGRATE",
			Reset: kind.ResetTo("MIGRATE").If(isOnDemand).If(canMigrate),
			Doc: "What host maintenance does to it. With GPUs, its own or its machine type's, " +
				"it is created as TERMINATE."},
		{Key: "restart-on-failure", Path: "scheduling.automaticRestart", Type: kind.Boolean, Change: kind.Live,
			Absent: "true",
			Reset:  kind.ResetTo("true").If(isOnDemand),
			Doc:    "Whether GCP restarts it after a host failure."},
		{Key: "accelerator", Path: "guestAccelerators", Type: accelerators, Change: kind.Fixed,
			Same: keys.OrBuiltInGPUs(kind.SameItems), WhyFixed: kind.ByHand(updateFromFile), Reset: kind.ResetTo(),
			Doc: "Its GPUs, as type=nvidia-tesla-t4,count=1."},
		{Key: "shielded-secure-boot", Path: "shieldedInstanceConfig.enableSecureBoot", Type: kind.Boolean,
			Change: kind.Stopped, OrReplace: true, Absent: "false",
			Doc: "Boots only signed software."},
	}, kind.Added(moreInstanceFields...)),
	Outputs: []kind.Output{
		{Name: "ip", Path: externalIP, Lapses: ipLapses,
			Doc: "Its external IP. A stopped instance has one only if it is reserved."},
		{Name: "internal-ip", Path: internalIP, Doc: "Its internal IP."},
		keys.ZoneOutput,
	},
	AlsoReads: []string{"status", "lastStartTimestamp", "scheduling", "confidentialInstanceConfig"},
	Reserved: []string{
		"custom-cpu", "custom-memory", "custom-vm-type", "custom-extensions",
	},
	Unsaid: []string{
		"networkInterfaces.#.aliasIpRanges", "networkInterfaces.0.stackType=IPV4_ONLY", "networkInterfaces.0.nicType",
		"networkInterfaces.0.accessConfigs.0.networkTier=PREMIUM",
		"networkInterfaces.0.accessConfigs.0.publicPtrDomainName", "scheduling.nodeAffinities",
		"scheduling.minNodeCpus", "scheduling.hostErrorTimeoutSeconds", "scheduling.availabilityDomain",
		"advancedMachineFeatures.threadsPerCore", "advancedMachineFeatures.visibleCoreCount",
		"advancedMachineFeatures.enableUefiNetworking", "confidentialInstanceConfig.enableConfidentialCompute",
		"confidentialInstanceConfig.confidentialInstanceType", "displayDevice.enableDisplay",
		"networkPerformanceConfig.totalEgressBandwidthTier=DEFAULT", "privateIpv6GoogleAccess=INHERIT_FROM_SUBNETWORK",
		"keyRevocationActionType=NONE", "disks.#.diskEncryptionKey.kmsKeyName",
	},
	Choices: [][][]string{{{"network-interface"},
		{"network", "subnet", "address", "no-address", "private-network-ip"}}},
	Numerous: true, Roams: true,
	Locator: kind.Compute{}, Behavior: instance{},
}

type instance struct{ kind.Default }

func (instance) Prepare(d kind.Draft) {
	keys.ReadMetadataFiles(d)
	spellInterfaces(d)
}

func (instance) Normalize(d kind.Values) {
	keys.ImplyAffinity(d)
	if d.Text("max-run-duration") == kind.None && d.Has("termination-time") {
		d.Unset("max-run-duration")
	}
	if d.Text("service-account") == kind.None && !d.Has("scopes") {
		d.Set("scopes", kind.Value{})
	}
	if d.Text("provisioning-model") == spot {
		d.Unset("preemptible") // GCP calls every Spot VM preemptible
	}
}

func (instance) Validate(d kind.Declared) []kind.Flaw {
	return slices.Concat(checkMachine(d), keys.CheckSubnet(d), checkDisks(d), checkSchedule(d))
}

// checkMachine has the rules that hold for a template too.
func checkMachine(d kind.Declared) []kind.Flaw {
	flaws := slices.Concat(kind.Exclusive(d, "image", "image-family", "source-machine-image"),
		keys.CheckImageProject(d),
		keys.CheckReservation(d), checkInterfaces(d), checkTermination(d))
	fail := func(key, message string) { flaws = append(flaws, kind.Flaw{Key: key, Message: message}) }
	flaws = slices.Concat(flaws, kind.Exclusive(d, "max-run-duration", "termination-time"), keys.CheckHours(d))

	switch account, noScopes := d.Text("service-account"),
		d.Has("scopes") && d.Value("scopes").Empty() && !d.Waits("scopes"); {
	case account == kind.None && d.Has("scopes") && !noScopes:
		fail("scopes", "scopes are those of a service account, and it has none: remove scopes")
	case account == keys.DefaultAccount && noScopes:
		fail("scopes", "with no scopes gcloud attaches no default account: write service-account: none, "+
			"or the account's email")
	}

	interruptible := d.Text("provisioning-model") == spot || d.IsTrue("preemptible")
	if interruptible && d.IsTrue("restart-on-failure") {
		fail("restart-on-failure", "GCP does not restart a Spot or preemptible instance: remove restart-on-failure, "+
			"and let salmon serve do it")
	}
	if limit, _ := declaredLimit(d); d.IsTrue("preemptible") && !limit.isNone() {
		fail("preemptible", preemptibleTakesNoLimit)
	}
	if (interruptible || cannotMigrate(d)) &&
		d.Text("maintenance-policy") == "MIGRATE" {
		fail("maintenance-policy", "a Spot, preemptible, GPU or bare-metal instance cannot migrate: "+
			"write maintenance-policy: TERMINATE, or leave it out")
	}
	if len(d.Value("accelerator").Items) > 1 {
		fail("accelerator", "an instance has one type of accelerator: keep one")
	}
	return flaws
}

func checkDisks(d kind.Declared) (flaws []kind.Flaw) {
	for _, path := range d.Value("disks").Items {
		disk := d.Stack().Of("disk", path)
		at := func(p kind.Place) bool { return kind.SameItem(path, disk.Kind().PathOf(p, disk.Name())) }
		if !at(d.Place().Within(kind.Regional)) && (!at(d.Place()) || disk.Name() == d.Name()) {
			flaws = append(flaws, kind.Flaw{Key: "disks", Message: fmt.Sprintf(
				"disks: %s must be in the instance's project and zone, and not have its name, "+
					"which the boot disk takes", path)})
		} else if zones := disk.Value("replica-zones").Items; len(zones) > 0 &&
			!slices.Contains(zones, d.Place().Zone) {
			flaws = append(flaws, kind.Flaw{Key: "disks", Message: fmt.Sprintf(
				"disks: %s has no replica in %s: move the instance to one of its replica-zones", path, d.Place().Zone)})
		}
	}
	return flaws
}
