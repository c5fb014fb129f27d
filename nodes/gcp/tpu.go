package gcp

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"salmon/engine"
)

const noSuchTPUFlag = "gcloud has no flag for IP forwarding or several network interfaces on a TPU VM: remove it"

var tpu = kind{
	name: "tpu", doc: "A TPU VM, or a slice of several workers.",
	example: "- kind: tpu\n  name: train\n  zone: us-central1-b\n  accelerator-type: v2-8\n  spot: true\n  may: [revive]\n",
	notes: []string{
		"A preempted or terminated TPU cannot start again, and still holds quota. With may: [revive] it is deleted and created anew, " +
			"so serve keeps a Spot TPU alive through preemptions and stockouts. revive never touches a healthy one.",
		"boot-disk-kms-key, a change of data-disks, and a type newer than v4 need gcloud's alpha component. import does not see boot-disk-kms-key.",
		"A data disk is attached with no permission. To detach one from a running TPU, or change its mode, needs may: [stop-to-reconfigure] or [replace]; the TPU is neither stopped nor replaced.",
		"Metadata values are never shown, and keys that the recipe does not name are left alone.",
	},
	roles: []string{"roles/tpu.admin", "roles/iam.serviceAccountUser", "roles/compute.viewer"},
	api:   "tpu.googleapis.com", command: "compute tpus tpu-vm", collection: "nodes", scope: zonal,
	mark: inLabels, loses: "its workers' boot disks",
	fields: []field{
		powerField.exporting(exportTPUPower),
		{key: "description", path: "description", value: freeText, change: live, doc: "Free text."},
		labelsField,
		{key: "metadata", path: "metadata", value: metadata, change: live, doc: "Metadata, such as startup-script. null removes a key.",
			updateFlags: func(_ *situation, c change) []string {
				return optionalFlag("--remove-metadata", strings.Join(c.declared.unset, ","))
			}},
		metadataFromFile,
		{key: "tags", path: "tags", value: setOf(resourceName), change: live, updateFlags: tpuTagFlags, doc: "Network tags, by which firewall rules find it."},
		{key: "internal-ips", path: "networkConfig", value: boolean, change: live, absent: "false", read: readInternalIPs,
			doc: "Gives it no external addresses. Its subnet then needs Private Google Access."},

		{key: "version", path: "runtimeVersion", value: catalogName("runtime version", "tpu-ubuntu2204-base"), change: fixed, initial: "tpu-ubuntu2204-base", doc: "Its runtime image."},
		{key: "accelerator-type", path: "acceleratorType", value: catalogName("accelerator type", "v2-8"), change: fixed, initial: "v2-8", createFlags: acceleratorTypeFlags,
			doc: "Its generation and size. type and topology say the same in another way."},
		{key: "type", path: "acceleratorConfig.type", value: tpuType, change: fixed, export: saidByAcceleratorType, doc: "Its generation, with topology."},
		{key: "topology", path: "acceleratorConfig.topology", value: topology, change: fixed, export: saidByAcceleratorType, doc: "How its chips are laid out, such as 2x2x2."},
		{key: "range", path: "cidrBlock", value: cidr, change: fixed, export: onlyOwnRange, doc: "A /29 for its addresses; else they come from its subnet."},
		{key: "network", path: "networkConfig.network", value: refTo("network"), change: fixed, read: nameOrLinkIn("network"),
			doc: "Its network; else that of its subnetwork."},
		{key: "subnetwork", path: "networkConfig.subnetwork", value: refTo("subnet"), change: fixed, read: nameOrLinkIn("subnetwork"),
			aliases: []alias{{name: "subnet"}}, doc: "Its subnet."},
		{key: "queue-count", path: "networkConfig.queueCount", value: number(1, 128), change: fixed, doc: "The queues of its network interface."},
		{key: "service-account", path: "serviceAccount.email", value: accountOr(defaultAccount), change: fixed, absent: defaultAccount,
			same: sameAccount, createFlags: unlessDefaultAccount, export: exportAccount, doc: "The account that it runs as."},
		{key: "scopes", path: "serviceAccount.scope", value: scopes, change: fixed, reason: "scopes-mismatch", same: scopesAnd("pubsub"),
			export: exportScopes, doc: "What that account's token may be used for. GCP adds pubsub."},
		{key: "data-disks", flag: "data-disk", path: "dataDisks", value: dataDisks, change: live, orReplace: true, aliases: []alias{{name: "data-disk"}},
			doc: "Disks to attach, as source=NAME,mode=read-only. They outlive it. The mode read-write, the default, takes a single worker."},
		{key: "spot", path: "schedulingConfig.spot", value: boolean, change: fixed, absent: "false", doc: "Makes it cheaper, and lets GCP take it away at any time."},
		{key: "preemptible", path: "schedulingConfig.preemptible", value: boolean, change: fixed, absent: "false", export: unlessSpotTPU,
			doc: "The older sort of Spot, which runs for a day at most."},
		{key: "reserved", path: "schedulingConfig.reserved", value: boolean, change: fixed, absent: "false", doc: "Takes it from a reservation."},
		{key: "shielded-secure-boot", path: "shieldedInstanceConfig.enableSecureBoot", value: boolean, change: fixed, absent: "false", doc: "Boots only signed software."},
		{key: "boot-disk-kms-key", path: "bootDiskConfig.customerEncryptionKey.kmsKeyName", value: kmsKey, change: fixed,
			createFlags: func(_ *situation, key value) []string { return []string{"--boot-disk=kms-key=" + key.text()} }, doc: "The key that encrypts its boot disks."},
	},
	outputs: []output{
		{name: "ip", path: "networkEndpoints.0.accessConfig.externalIp", doc: "The external IP of its first worker, while it runs."},
		{name: "internal-ip", path: "networkEndpoints.0.ipAddress", doc: "The internal IP of its first worker."},
		{name: "ips", path: "networkEndpoints.#.accessConfig.externalIp", doc: "The external IP of each worker, with commas between."},
		{name: "internal-ips", path: "networkEndpoints.#.ipAddress", doc: "The internal IP of each worker, with commas between."},
	},
	alsoReads:  []string{"state", "health", "healthDescription", "queuedResource"},
	reserved:   []string{"boot-disk"},
	rejected:   map[string]string{"can-ip-forward": noSuchTPUFlag, "network-interface": noSuchTPUFlag, "network-configs": noSuchTPUFlag},
	prepare:    readMetadataFiles,
	validate:   validateTPU,
	needs:      dataDisksOf,
	alsoRefers: []string{"disk"},

	query:        func(n *node) engine.Query { return tpuQuery(n, "list", "name") },
	find:         findTPU,
	state:        tpuState,
	create:       createTPU,
	mend:         planTPU,
	whyNotCreate: tpuDoesNotFit,
	unavailable:  func(s *situation) bool { return s.power() == powerRunning && s.live.Get("state").Str != tpuReady },
	survey:       everyTPU,
	everywhere:   tpusEverywhere,
	preflight:    tpuCannotBe,
	madeByOthers: func(s *situation) string {
		if s.live.Get("queuedResource").Str != "" {
			return "a queued resource"
		}
		return ""
	},
}

var (
	// gaTPUTypes are those that gcloud takes without alpha.
	gaTPUTypes = []string{"v2", "v3", "v4"}
	tpuType    = oneOf(append(slices.Clone(gaTPUTypes), "v5litepod", "v5p", "v6e")...)
)

var topology = func() valueType {
	check := checkBy("topology", `\d{1,3}(x\d{1,3}){1,2}`, "write one such as 2x4 or 2x2x2")
	return scalar("topology", func(text string) (string, error) { return strings.ToLower(text), check(strings.ToLower(text)) })
}()

var dataDisks = subKeys(
	subKey{key: "source", path: "sourceDisk", value: refTo("disk"), required: true},
	subKey{key: "mode", path: "mode", value: oneOf("read-write", "read-only"), absent: "read-write"},
)

func dataDisksOf(n *node) (disks []*node) {
	for _, item := range n.values["data-disks"].items {
		if disk := n.stack.nodeOf("disk", subKeyOf(item, "source")); disk != nil {
			disks = append(disks, disk)
		}
	}
	return disks
}

const tpuRangeBits = 29

func validateTPU(n *node) []flaw {
	flaws := slices.Concat(checkSubnet(n), n.exclusive("accelerator-type", "type"), n.together("type", "topology"), n.atMostOneTrue("spot", "preemptible", "reserved"))
	fail := func(key, message string) { flaws = append(flaws, flaw{key, key + ": " + message}) }
	if block := n.values["range"].prefix(); block.IsValid() && block.Bits() != tpuRangeBits {
		fail("range", "a TPU takes a /29: write one such as 10.240.0.0/29")
	}
	if _, deferred := n.deferred["scopes"]; n.has("scopes") && !deferred && n.values["scopes"].empty() {
		fail("scopes", "a TPU with none is given GCP's default ones: name one, or remove the key")
	}
	for _, disk := range dataDisksOf(n) {
		if disk.zone != n.zone {
			fail("data-disks", fmt.Sprintf("%s is not in the TPU's zone: use a disk in %s", disk.path, n.zone))
		}
	}
	return flaws
}

// nameOrLinkIn reads a reference that the TPU API gives back as it was sent, which may be a bare name.
func nameOrLinkIn(key string) func(*situation) (value, error) {
	return func(s *situation) (value, error) {
		f := s.kind.field(key)
		v, err := f.value.readValue(s.live.Get(f.path))
		if k := kindsByName[f.value.refers]; !v.empty() && !strings.Contains(v.text(), "/") {
			v = one(k.pathOf(s.within(k.scope), v.text()))
		}
		return v, err
	}
}

func readInternalIPs(s *situation) (value, error) {
	external, err := trueAt("networkConfig.enableExternalIps")(s)
	return one(strconv.FormatBool(external.text() == "false")), err
}

func tpuTagFlags(_ *situation, c change) []string {
	return append(optionalFlag("--add-tags", set(c.declared.minus(c.live)...).text()), optionalFlag("--remove-tags", set(c.live.minus(c.declared)...).text())...)
}

func acceleratorTypeFlags(s *situation, v value) []string {
	if s.has("type") {
		return nil
	}
	return []string{"--accelerator-type=" + v.text()}
}

func exportTPUPower(s *situation, _ value) value {
	if s.live.Get("state").Str == tpuStopped {
		return one(string(powerStopped))
	}
	return value{}
}

func saidByAcceleratorType(*situation, value) value { return value{} }

// onlyOwnRange leaves out the subnet's range, which GCP gives for a TPU that has none.
func onlyOwnRange(_ *situation, block value) value {
	if block.prefix().Bits() != tpuRangeBits {
		return value{}
	}
	return block
}

func unlessSpotTPU(s *situation, v value) value {
	if s.liveValue("spot").text() == "true" {
		return value{}
	}
	return v
}
