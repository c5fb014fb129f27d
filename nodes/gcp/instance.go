package gcp

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"salmon/nodes"
	"salmon/nodes/gcp/gcloud"
)

var instance = kind{
	name: "instance", doc: "A virtual machine.",
	example: "- kind: instance\n  name: web\n  machine-type: e2-medium\n  image-family: debian-12\n  image-project: debian-cloud\n" +
		"  tags: [web]\n  max-run-duration: 8h\n  may: [stop-to-resize]\n",
	notes: []string{
		"A new machine type needs may: [stop-to-resize], and the other stopped keys may: [stop-to-reconfigure]; a new run limit only while it runs. One stop serves all changes.",
		"To move to another network or subnet it leaves its instance groups, and their member nodes put it back. That takes a group with no other member, or may: [replace].",
		"While it holds a run limit, maintenance-policy and restart-on-failure need a stop too.",
		"An external address is added with no permission. To change or remove that of a running instance drops its connections, and needs may: [stop-to-reconfigure], though it is not stopped.",
		"For address, network, subnet, private-network-ip, provisioning-model and shielded-secure-boot, may: [replace] will do too. The change is still made in place, but its stop discards local SSD.",
		"When its run limit is reached GCP stops it. It is then ok, and nothing starts it but up --renew or a new limit. Each start begins a duration anew.",
		"If salmon is killed between giving a long-stopped instance a new max-run-duration and starting it, the instance reads as expired: use up --renew.",
		"An instance that deletes itself is created again. For a job that turns itself off, declare power: any.",
		"Metadata values are never shown, and keys that the recipe does not name, such as ssh-keys, are left alone.",
	},
	roles: []string{"roles/compute.instanceAdmin.v1", "roles/iam.serviceAccountUser"},
	api:   computeAPI, command: "compute instances", collection: "instances", scope: zonal,
	takesAlong: "disk",
	alsoUses: []string{
		"disks.#.source", "networkInterfaces.#.network", "networkInterfaces.#.subnetwork", "networkInterfaces.#.networkIP",
		"networkInterfaces.#.accessConfigs.0.natIP",
	},
	mark: inLabels, merges: []string{"create", "start", "stop", "resume", "delete"}, loses: "its boot disk and any local SSD",
	fields: slices.Concat([]field{
		{key: "machine-type", path: "machineType", value: machineType, change: stopped, required: true, doc: "Its size, such as e2-medium or n2-custom-4-8192."},
		powerField.exporting(exportInstancePower),
	}, imageFields, []field{
		{key: "boot-disk-type", value: catalogName("disk type", "pd-balanced"), change: atCreate, doc: "The type of its boot disk."},
		{key: "boot-disk-size", path: "disks.#(boot==true).diskSizeGb", value: gigabytes, change: live,
			read: readBootDiskSize, whyNot: onlyGrows, mend: growBootDisk, doc: "The size of its boot disk. It can only grow."},
		{key: "disks", path: "disks", value: setOf(refTo("disk")), change: live, read: readDataDisks,
			same: includes, createFlags: diskFlags, mend: attachDisks, aliases: []alias{{"disk", diskNames}},
			doc: "Disks to attach, each with its name as the device name. None is ever detached."},
		{key: "discard-local-ssd", value: boolean, doc: "Whether a stop discards local SSD. An instance that has some is only stopped if this is declared."},

		{key: "network", path: "networkInterfaces.0.network", value: refTo("network"), change: stopped, orReplace: true,
			export: unlessSubnetSaysIt, doc: "The network of its first interface."},
		{key: "subnet", path: "networkInterfaces.0.subnetwork", value: refTo("subnet"), change: stopped, orReplace: true,
			doc: "The subnet of its first interface."},
		{key: "address", path: externalIP, value: reservedAddress(none), change: live, orReplace: true,
			read: readExternalIP, same: sameIP, createFlags: addressFlags,
			aliases: []alias{{"no-address", whenTrue(nodes.Text(none))}}, export: exportExternalIP, doc: "Its external address; else it gets one that changes with each start."},
		{key: "private-network-ip", path: internalIP, value: reservedAddress(), change: stopped, orReplace: true,
			same: sameIP, export: reservation, doc: "Its internal address."},
		{key: "can-ip-forward", path: "canIpForward", value: boolean, change: fixed, absent: "false", whyFixed: byHand(updateFromFile),
			doc: "Lets it route others' packets."},
		{key: "tags", path: "tags.items", value: setOf(resourceName), change: live, mend: mendTags, doc: "Network tags, by which firewall rules find it."},

		{key: "service-account", path: "serviceAccounts.0.email", value: accountOr(defaultAccount, none), change: stopped, read: readInstanceAccount,
			same: sameAccount, createFlags: accountFlags, aliases: []alias{{"no-service-account", whenTrue(nodes.Text(none))}}, export: exportInstanceAccount,
			doc: "The account that it runs as."},
		{key: "scopes", path: "serviceAccounts.0.scopes", value: scopes, change: stopped, reason: "scopes-mismatch", createFlags: scopeFlags,
			aliases: []alias{{"no-scopes", whenTrue(nodes.List())}}, export: exportScopes, doc: "What its account's token may be used for; [] for nothing."},

		labelsField,
		{key: "metadata", path: "metadata.items", value: metadataItems, change: live, mend: mendMetadata, doc: "Metadata, such as startup-script. null removes a key."},
		metadataFromFile,
		{key: "deletion-protection", path: "deletionProtection", value: boolean, change: live, absent: "false", doc: "Makes GCP, and down, refuse to delete it."},

		{key: "provisioning-model", path: "scheduling.provisioningModel", value: oneOf(standard, spot, "RESERVATION_BOUND", flexStart),
			change: stopped, orReplace: true, absent: standard, createFlags: modelFlags, whyFixed: whyModelIsFixed,
			doc: "SPOT is cheaper, and GCP may stop it at any time; up and serve start it again. Only STANDARD and SPOT change into each other."},
		{key: "preemptible", path: "scheduling.preemptible", value: boolean, change: fixed, absent: "false", export: unlessSpot,
			same: samePreemptible, whyFixed: whyPreemptibleIsFixed,
			doc: "The older sort of Spot, which runs for a day at most and takes no run limit."},
		{key: "max-run-duration", path: "scheduling.maxRunDuration.seconds", value: runDuration, change: stopped, absent: none, reason: runLimitDiffers,
			same: holdsRunLimit, createFlags: noFlags, export: exportRunLimit, doc: "How long after each start GCP stops it: 30s to 120d, or none."},
		{key: "termination-time", path: "scheduling.terminationTime", value: instant, change: stopped, reason: runLimitDiffers,
			same: holdsRunLimit, createFlags: noFlags, export: exportRunLimit, doc: "When GCP stops it, with a time zone."},
		{key: "maintenance-policy", path: "scheduling.onHostMaintenance", value: oneOf("MIGRATE", "TERMINATE"), change: live, absent: "MIGRATE",
			doc: "What host maintenance does to it. With GPUs, its own or its machine type's, it is created as TERMINATE."},
		{key: "restart-on-failure", path: "scheduling.automaticRestart", value: boolean, change: live, absent: "true", doc: "Whether GCP restarts it after a host failure."},
		{key: "accelerator", path: "guestAccelerators", value: accelerators, change: fixed,
			same: orBuiltInGPUs(sameItems), whyFixed: byHand(updateFromFile), doc: "Its GPUs, as type=nvidia-tesla-t4,count=1."},
		{key: "shielded-secure-boot", path: "shieldedInstanceConfig.enableSecureBoot", value: boolean, change: stopped, orReplace: true,
			absent: "false", doc: "Boots only signed software."},
	}),
	outputs: []output{
		{name: "ip", path: externalIP, doc: "Its external IP. A stopped instance has one only if it is reserved."},
		{name: "internal-ip", path: internalIP, doc: "Its internal IP."},
	},
	alsoReads: []string{"status", "lastStartTimestamp", "confidentialInstanceConfig"},
	reserved:  []string{"custom-cpu", "custom-memory", "custom-vm-type", "custom-extensions", "instance-termination-action"},
	prepare:   readMetadataFiles,
	validate:  validateInstance,

	state:         instanceState,
	create:        createInstance,
	delete:        deleteInstance,
	mend:          planInstance,
	whyNotCreate:  endsBeforeItStarts,
	whyNotDelete:  isDeletionProtected,
	whyNotReplace: func(s *situation) objection { return s.objection(bootDiskIsInTheWay, needsGrantedCapacity) },
	unavailable:   instanceIsDown,
	madeByOthers:  madeByAGroup,
	preflight:     instanceCannotBe,
	undo:          restoreMachineType,
}

const (
	externalIP = "networkInterfaces.0.accessConfigs.0.natIP"
	internalIP = "networkInterfaces.0.networkIP"

	updateFromFile = "gcloud compute instances export and update-from-file do"
)

var metadataItems = func() valueType {
	t := metadata
	t.readWhole = pairsIn("key", "value")
	return t
}()

var accelerators = subKeys(
	subKey{key: "type", path: "acceleratorType", value: catalogName("accelerator type", "nvidia-tesla-t4"), required: true},
	subKey{key: "count", path: "acceleratorCount", value: number(1, 64), absent: "1"},
)

// whenTrue converts a flag such as no-address into the value that says the same.
func whenTrue(meaning nodes.Value) func(nodes.Value) (nodes.Value, error) {
	return func(v nodes.Value) (nodes.Value, error) {
		on, err := boolean.parseValue(nil, v)
		if err != nil || on.text() != "true" {
			return nodes.Value{}, err
		}
		return meaning, nil
	}
}

// diskNames converts gcloud's --disk, as far as disks can say the same.
func diskNames(v nodes.Value) (nodes.Value, error) {
	t := subKeys(subKey{key: "name", value: resourceName, required: true}, subKey{key: "device-name", value: resourceName},
		subKey{key: "mode", value: oneOf("rw")}, subKey{key: "auto-delete", value: oneOf("no", "false")}, subKey{key: "boot", value: oneOf("no", "false")})
	parsed, err := t.parseValue(nil, v)
	var names []string
	for _, item := range parsed.items {
		name, device := subKeyOf(item, "name"), subKeyOf(item, "device-name")
		if names = append(names, name); device != "" && device != name {
			err = fmt.Errorf("the device name of %s is always its name: remove device-name", name)
		}
	}
	return nodes.List(names...), err
}

func validateInstance(n *node) []flaw {
	flaws := slices.Concat(n.exclusive("image", "image-family"), checkImageProject(n), checkSubnet(n))
	fail := func(key, message string) { flaws = append(flaws, flaw{key, message}) }
	if n.text("max-run-duration") == none && n.has("termination-time") {
		delete(n.values, "max-run-duration")
	}
	flaws = append(flaws, n.exclusive("max-run-duration", "termination-time")...)

	switch account, noScopes := n.text("service-account"), n.has("scopes") && n.values["scopes"].empty() && len(n.deferred["scopes"].Parts) == 0; {
	case account == none && n.has("scopes") && !noScopes:
		fail("scopes", "scopes are those of a service account, and it has none: remove scopes")
	case account == none:
		n.values["scopes"] = value{}
	case account == defaultAccount && noScopes:
		fail("scopes", "with no scopes gcloud attaches no default account: write service-account: none, or the account's email")
	}

	interruptible := n.text("provisioning-model") == spot || n.isTrue("preemptible")
	if n.text("provisioning-model") == spot {
		delete(n.values, "preemptible") // GCP calls every Spot VM preemptible
	}
	if interruptible && n.isTrue("restart-on-failure") {
		fail("restart-on-failure", "GCP does not restart a Spot or preemptible instance: remove restart-on-failure, and let salmon serve do it")
	}
	if limit, _ := n.declaredLimit(); n.isTrue("preemptible") && !limit.isNone() {
		fail("preemptible", preemptibleTakesNoLimit)
	}
	if (interruptible || !n.values["accelerator"].empty() || neverMigrates(n.text("machine-type"))) && n.text("maintenance-policy") == "MIGRATE" {
		fail("maintenance-policy", "a Spot, preemptible, GPU or bare-metal instance cannot migrate: write maintenance-policy: TERMINATE, or leave it out")
	}
	if len(n.values["accelerator"].items) > 1 {
		fail("accelerator", "an instance has one type of accelerator: keep one")
	}
	for _, path := range n.values["disks"].items {
		if disk := n.stack.nodeOf("disk", path); !sameItem(path, disk.kind.pathOf(n.place, disk.name)) || disk.name == n.name {
			fail("disks", fmt.Sprintf("disks: %s must be in the instance's project and zone, and not have its name, which the boot disk takes", path))
		}
	}
	return flaws
}

func readBootDiskSize(s *situation) (value, error) {
	size, err := gigabytes.readValue(s.live.Get("disks.#(boot==true).diskSizeGb"))
	if err == nil && (size.empty() || bootDiskOf(s) == "") {
		err = errors.New("it is not there")
	}
	return size, err
}

func bootDiskOf(s *situation) string {
	return gcloud.ResourcePath(s.live.Get("disks.#(boot==true).source").Str)
}

func readDataDisks(s *situation) (value, error) {
	if disks := s.live.Get("disks"); disks.Exists() && !disks.IsArray() {
		return value{}, errors.New("it is not a list")
	}
	return set(slices.DeleteFunc(s.linksIn("disks.#.source"), func(path string) bool { return path == bootDiskOf(s) })...), nil
}

const ephemeral = "(ephemeral)"

func readExternalIP(s *situation) (value, error) {
	switch {
	case !s.live.Get("networkInterfaces.0").IsObject():
		return value{}, errors.New("it has no network interface")
	case !s.live.Get("networkInterfaces.0.accessConfigs.0").Exists():
		return one(none), nil
	case !s.live.Get(externalIP).Exists():
		return one(ephemeral), nil // a stop takes such an IP away
	}
	return ipAddress.readValue(s.live.Get(externalIP))
}

func exportExternalIP(s *situation, ip value) value {
	if ip.text() == none {
		return ip
	}
	return reservation(s, ip)
}

// exportInstancePower declares what is, so that the first up starts and stops nothing.
func exportInstancePower(s *situation, _ value) value {
	switch s.status() {
	case statusRunning, "PROVISIONING", "STAGING", "PENDING":
		return value{}
	case statusTerminated, "STOPPING", "PENDING_STOP":
		return one(string(powerStopped))
	}
	return one(string(powerAny))
}

func unlessSubnetSaysIt(s *situation, network value) value {
	if s.live.Get("networkInterfaces.0.subnetwork").Exists() {
		return value{}
	}
	return network
}

func unlessSpot(s *situation, v value) value {
	if s.liveValue("provisioning-model").text() == spot {
		return value{}
	}
	return v
}

func readInstanceAccount(s *situation) (value, error) {
	if accounts := s.live.Get("serviceAccounts"); !accounts.Exists() || accounts.IsArray() && len(accounts.Array()) == 0 {
		return one(none), nil
	}
	email, err := account.readItem(s.live.Get("serviceAccounts.0.email"))
	return one(email), err
}

// exportInstanceAccount leaves the default account out only where gcloud would attach it.
func exportInstanceAccount(s *situation, v value) value {
	if s.liveValue("scopes").empty() {
		return v
	}
	return exportAccount(s, v)
}

func madeByAGroup(s *situation) string {
	switch {
	case hasGKELabel(s):
		return "GKE"
	case strings.Contains(s.liveValue("metadata").pairs["created-by"], "/instanceGroupManagers/"):
		return "a managed instance group"
	}
	return ""
}
