package tpu

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"salmon/engine"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

const noSuchTPUFlag = "gcloud has no flag for IP forwarding or several network interfaces on a TPU VM: remove it"

var tpuKind = &kind.Kind{
	Name: "tpu", Doc: "A TPU VM, or a slice of several workers.",
	Example: `- kind: tpu
  name: train
  zone: us-central1-b
  accelerator-type: v2-8
  spot: true
  may: [revive]
`,
	Notes: []string{
		"A preempted or terminated TPU cannot start again, and still holds quota. With may: " +
			"[revive] it is deleted and created anew, " +
			"so serve keeps a Spot TPU alive through preemptions and stockouts. revive never touches a healthy one.",
		"boot-disk-kms-key, a change of data-disks, and a type newer than v4 need gcloud's alpha component. " +
			"import does not see boot-disk-kms-key.",
		"A data disk is attached with no permission. To detach one from a running TPU, or change its mode, " +
			"needs may: [stop-to-reconfigure] or [replace]; the TPU is neither stopped nor replaced.",
		"GCP cannot stop one that has several workers, so that takes no running-hours or power: stopped.",
		"Metadata values are never shown, and keys that the recipe does not name are left alone.",
	},
	Roles: []string{"roles/tpu.admin", "roles/iam.serviceAccountUser", "roles/compute.viewer"},
	API:   "tpu.googleapis.com", Command: "compute tpus tpu-vm", Collection: "nodes", Scope: kind.Zonal,
	Roams:  true,
	Owner:  kind.Owner{Mark: kind.InLabels},
	Delete: kind.Delete{Loses: "its workers' boot disks", Data: kind.NoData},
	Fields: []kind.Field{
		keys.PowerField.Exporting(exportTPUPower), keys.HoursField, keys.ZonesField,
		{Key: "description", Path: "description", Type: kind.FreeText, Change: kind.Live, Reset: kind.ResetTo(),
			Doc: "Free text."},
		kind.LabelsField,
		{Key: "metadata", Path: "metadata", Type: keys.Metadata, Change: kind.Live,
			UpdateFlags: func(_ kind.Observed, c kind.Change) []string {
				return kind.OptionalFlag("--remove-metadata", strings.Join(c.Declared.Unset, ","))
			},
			Doc: "Metadata, such as startup-script. null removes a key."},
		keys.MetadataFromFile,
		{Key: "tags", Path: "tags", Type: kind.SetOf(kind.ResourceName), Change: kind.Live,
			UpdateFlags: tpuTagFlags,
			Reset:       kind.ResetTo(),
			Doc:         "Network tags, by which firewall rules find it."},
		{Key: "internal-ips", Path: "networkConfig", Type: kind.Boolean, Change: kind.Live, Absent: "false",
			Read: readInternalIPs,
			Doc:  "Gives it no external addresses. Its subnet then needs Private Google Access."},

		{Key: "version", Path: "runtimeVersion",
			Type: kind.CatalogName("runtime version", "tpu-ubuntu2204-base"), Change: kind.Fixed,
			Initial: "tpu-ubuntu2204-base",
			Doc:     "Its runtime image."},
		{Key: "accelerator-type", Path: "acceleratorType", Type: kind.CatalogName("accelerator type", "v2-8"),
			Change: kind.Fixed, Initial: "v2-8", CreateFlags: acceleratorTypeFlags,
			Reset: kind.ResetTo("v2-8").Unless("type"),
			Doc:   "Its generation and size. type and topology say the same in another way."},
		{Key: "type", Path: "acceleratorConfig.type", Type: tpuType, Change: kind.Fixed,
			Export: kind.NotExported,
			Reset:  kind.ResetElsewhere,
			Doc:    "Its generation, with topology."},
		{Key: "topology", Path: "acceleratorConfig.topology", Type: topology, Change: kind.Fixed,
			Export: kind.NotExported,
			Reset:  kind.ResetElsewhere,
			Doc:    "How its chips are laid out, such as 2x2x2."},
		{Key: "range", Path: "cidrBlock", Type: kind.CIDR, Change: kind.Fixed, Export: onlyOwnRange,
			Reset: kind.NotReset,
			Doc:   "A /29 for its addresses; else they come from its subnet."},
		{Key: "network", Path: "networkConfig.network", Type: kind.RefTo("network"), Change: kind.Fixed,
			Read:  nameOrLinkIn("network"),
			Reset: keys.ResetNetwork,
			Doc:   "Its network; else that of its subnetwork."},
		{Key: "subnetwork", Path: "networkConfig.subnetwork", Type: kind.RefTo("subnet"), Change: kind.Fixed,
			Read: nameOrLinkIn("subnetwork"), Aliases: []kind.Alias{{Name: "subnet"}}, Reset: kind.NotReset,
			Doc: "Its subnet."},
		{Key: "queue-count", Path: "networkConfig.queueCount", Type: kind.Number(1, 128), Change: kind.Fixed,
			Reset: kind.ResetTo(),
			Doc:   "The queues of its network interface."},
		{Key: "service-account", Path: "serviceAccount.email", Type: keys.AccountOr(keys.DefaultAccount),
			Change: kind.Fixed, Absent: keys.DefaultAccount, Same: keys.SameAccount,
			CreateFlags: keys.UnlessDefaultAccount, Export: keys.ExportAccount,
			Doc: "The account that it runs as."},
		{Key: "scopes", Path: "serviceAccount.scope", Type: keys.Scopes, Change: kind.Fixed,
			Reason: "scopes-mismatch", Same: keys.ScopesAnd("pubsub"), Export: keys.ExportScopes,
			Reset: kind.NotReset,
			Doc:   "What that account's token may be used for. GCP adds pubsub."},
		{Key: "data-disks", Flag: "data-disk", Path: "dataDisks", Type: dataDisks, Change: kind.Live,
			OrReplace: true, Aliases: []kind.Alias{{Name: "data-disk"}}, Reset: kind.NotReset,
			Doc: "Disks to attach, as source=NAME,mode=read-only. They outlive it. The mode read-write, " +
				"the default, takes a single worker."},
		{Key: "spot", Path: "schedulingConfig.spot", Type: kind.Boolean, Change: kind.Fixed, Absent: "false",
			Doc: "Makes it cheaper, and lets GCP take it away at any time."},
		{Key: "preemptible", Path: "schedulingConfig.preemptible", Type: kind.Boolean, Change: kind.Fixed,
			Absent: "false", Export: unlessSpotTPU,
			Doc: "The older sort of Spot, which runs for a day at most."},
		{Key: "reserved", Path: "schedulingConfig.reserved", Type: kind.Boolean, Change: kind.Fixed,
			Absent: "false",
			Doc:    "Takes it from a reservation."},
		{Key: "shielded-secure-boot", Path: "shieldedInstanceConfig.enableSecureBoot", Type: kind.Boolean,
			Change: kind.Fixed, Absent: "false",
			Doc: "Boots only signed software."},
		{Key: "boot-disk-kms-key", Path: "bootDiskConfig.customerEncryptionKey.kmsKeyName", Type: keys.KMSKey,
			Change: kind.Fixed,
			CreateFlags: func(_ kind.Observed, key kind.Value) []string {
				return []string{"--boot-disk=kms-key=" + key.Text()}
			},
			Reset: kind.NotReset,
			Doc:   "The key that encrypts its boot disks."},
	},
	Outputs: []kind.Output{
		{Name: "ip", Path: "networkEndpoints.0.accessConfig.externalIp", Lapses: ipLapses,
			Doc: "The external IP of its first worker, while it runs."},
		{Name: "internal-ip", Path: "networkEndpoints.0.ipAddress", Doc: "The internal IP of its first worker."},
		{Name: "ips", Path: "networkEndpoints.#.accessConfig.externalIp", Lapses: ipLapses,
			Doc: "The external IP of each worker, with commas between."},
		{Name: "internal-ips", Path: "networkEndpoints.#.ipAddress",
			Doc: "The internal IP of each worker, with commas between."},
		keys.ZoneOutput,
	},
	AlsoReads: []string{"state", "health", "healthDescription", "queuedResource"},
	Reserved:  []string{"boot-disk"},
	Rejected: map[string]string{
		"can-ip-forward": noSuchTPUFlag, "network-interface": noSuchTPUFlag, "network-configs": noSuchTPUFlag,
	},
	Unsaid: []string{
		"networkConfigs", "networkConfig.canIpForward",
	},
	Locator: tpuLocator{kind.Listed{LocationFlag: "--zone", AllLocations: "-"}}, Behavior: tpu{},
}

type tpu struct{ kind.Default }

func (tpu) Prepare(d kind.Draft) { keys.ReadMetadataFiles(d) }

func (tpu) MadeBy(o kind.Observed) kind.Maker {
	if o.Get("queuedResource").Str != "" {
		return kind.Maker{Name: "a queued resource"}
	}
	return kind.Maker{}
}

func (tpu) Status(o kind.Observed) kind.Status {
	state, shouldRun := o.Get("state").Str, keys.PowerOf(o) == keys.PowerRunning
	off := !shouldRun && state == tpuStopped || keys.PowerOf(o) == keys.PowerStopped
	return kind.Status{Off: off, Unavailable: shouldRun && state != tpuReady,
		Status: engine.Status{
			State: state, Size: o.Get("acceleratorType").Str,
			Link: kind.ConsoleLink(o, "compute/tpus/details", o.Place().Zone, o.Name()),
		}}
}

var (
	// gaTPUTypes are those that gcloud takes without alpha.
	gaTPUTypes = []string{"v2", "v3", "v4"}
	tpuType    = kind.OneOf(append(slices.Clone(gaTPUTypes), "v5litepod", "v5p", "v6e")...)
)

var topology = func() kind.Type {
	check := kind.CheckBy("topology", `\d{1,3}(x\d{1,3}){1,2}`, "write one such as 2x4 or 2x2x2")
	return kind.Scalar("topology", func(text string) (string, error) {
		return strings.ToLower(text), check(strings.ToLower(text))
	})
}()

var dataDisks = kind.SubKeys(
	kind.SubKey{Key: "source", Path: "sourceDisk", Type: kind.RefTo("disk"), Required: true},
	kind.SubKey{Key: "mode", Path: "mode", Type: kind.OneOf("read-write", "read-only"), Absent: "read-write"},
)

func dataDisksOf(d kind.Declared) (disks []kind.Declared) {
	for _, item := range d.Value("data-disks").Items {
		if disk := d.Stack().Of("disk", kind.SubKeyOf(item, "source")); disk != nil {
			disks = append(disks, disk)
		}
	}
	return disks
}

const tpuRangeBits = 29

func (tpu) Validate(d kind.Declared) []kind.Flaw {
	flaws := slices.Concat(keys.CheckSubnet(d), keys.CheckHours(d), kind.Exclusive(d, "accelerator-type", "type"),
		kind.Together(d, "type", "topology"), kind.AtMostOneTrue(d, "spot", "preemptible", "reserved"))
	fail := func(key, message string) { flaws = append(flaws, kind.Flaw{Key: key, Message: key + ": " + message}) }
	if block := d.Value("range").Prefix(); block.IsValid() && block.Bits() != tpuRangeBits {
		fail("range", "a TPU takes a /29: write one such as 10.240.0.0/29")
	}
	if d.Has("scopes") && !d.Waits("scopes") && d.Value("scopes").Empty() {
		fail("scopes", "a TPU with none is given GCP's default ones: name one, or remove the key")
	}
	for _, disk := range dataDisksOf(d) {
		if disk.Place().Zone != d.Place().Zone {
			fail("data-disks",
				fmt.Sprintf("%s is not in the TPU's zone: use a disk in %s", disk.Path(), d.Place().Zone))
		}
	}
	return flaws
}

// nameOrLinkIn reads a reference that the TPU API gives back as it was sent, which may be a bare name.
func nameOrLinkIn(key string) func(kind.Observed) (kind.Value, error) {
	return func(o kind.Observed) (kind.Value, error) {
		f := o.Kind().Field(key)
		v, err := f.Type.ReadValue(o.Get(f.Path))
		if k := o.Stack().Kind(f.Type.Refers[0]); !v.Empty() && !strings.Contains(v.Text(), "/") {
			v = kind.One(k.PathOf(o.Place().Within(k.Scope), v.Text()))
		}
		return v, err
	}
}

func readInternalIPs(o kind.Observed) (kind.Value, error) {
	external, err := kind.TrueAt("networkConfig.enableExternalIps")(o)
	return kind.One(strconv.FormatBool(external.Text() == "false")), err
}

func tpuTagFlags(_ kind.Observed, c kind.Change) []string {
	return append(kind.OptionalFlag("--add-tags", kind.Set(c.Declared.Minus(c.Live)...).Text()),
		kind.OptionalFlag("--remove-tags", kind.Set(c.Live.Minus(c.Declared)...).Text())...)
}

func acceleratorTypeFlags(o kind.Observed, v kind.Value) []string {
	if o.Has("type") {
		return nil
	}
	return []string{"--accelerator-type=" + v.Text()}
}

func exportTPUPower(o kind.Observed, _ kind.Value) kind.Value {
	if o.Get("state").Str == tpuStopped {
		return kind.One(string(keys.PowerStopped))
	}
	return kind.Value{}
}

// onlyOwnRange leaves out the subnet's range, which GCP gives for a TPU that has none.
func onlyOwnRange(_ kind.Observed, block kind.Value) kind.Value {
	if block.Prefix().Bits() != tpuRangeBits {
		return kind.Value{}
	}
	return block
}

func unlessSpotTPU(o kind.Observed, v kind.Value) kind.Value {
	if o.Live("spot").Text() == "true" {
		return kind.Value{}
	}
	return v
}

func ipLapses(d kind.Declared) string { return keys.IPLapses(d, "take its internal-ip instead") }
