package compute

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/nodes"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

var diskKind = &kind.Kind{
	Name: "disk", Doc: "A persistent disk in one zone, or mirrored in two. " +
		"It outlives the instances that it is attached to.",
	Example: `- kind: disk
  name: data
  size: 50GB
  type: pd-balanced
  lifecycle: keep
`,
	Roles: []string{"roles/compute.storageAdmin"},
	API:   kind.ComputeAPI, Command: "compute disks", Collection: "disks", Scope: kind.ZonalOrRegional,
	Merges: []string{"create", "delete"},
	Owner:  kind.Owner{Mark: kind.InLabels},
	Delete: kind.Delete{Loses: "all data on it", UsersAt: "users"},
	Fields: slices.Concat([]kind.Field{
		{Key: "size", Path: "sizeGb", Type: kind.Gigabytes, Change: kind.Live, WhyNot: kind.OnlyGrows,
			Mend: func(o kind.Observed, c kind.Change) []kind.Call {
				return []kind.Call{resizeDisk(o.Place(), o.Name(), c.Declared)}
			},
			Reset: kind.NotReset,
			Doc:   "Its size. It can only grow. With none, and no image or snapshot, gcloud makes it 100 GB or more."},
		{Key: "type", Path: "type", Type: kind.CatalogName("disk type", "pd-balanced"), Change: kind.Fixed,
			Reset: kind.NotReset,
			Doc:   "Its type."},
		kind.LabelsField,
		{Key: "source-snapshot", Type: keys.ImageName, Change: kind.AtCreate, Doc: "The snapshot that it starts from."},
	}, keys.ImageFields, kind.Added(
		kind.Field{Key: "replica-zones", Path: "replicaZones", Type: zoneSet, Change: kind.Fixed,
			Reset: kind.ResetElsewhere,
			Doc:   "Two zones, which make it a regional disk."},
		kind.Field{Key: "provisioned-iops", Path: "provisionedIops", Type: kind.Number(1, 1_000_000), Change: kind.Live,
			Group: "speed",
			Reset: kind.NotReset,
			Doc: "The operations per second of a Hyperdisk or an extreme disk. " +
				"GCP takes one change every few hours."},
		kind.Field{Key: "provisioned-throughput", Path: "provisionedThroughput", Type: kind.Number(1, 10_000_000),
			Change: kind.Live, Group: "speed", Reset: kind.NotReset,
			Doc: "The MB per second of a Hyperdisk."},
		policiesField(kind.NotReset, "Its snapshot schedules."),
		kind.Field{Key: "description", Type: kind.FreeText, Change: kind.AtCreate, Doc: "Free text."},
	)),
	AlsoReads: []string{"status"},
	Unsaid: []string{
		"diskEncryptionKey.kmsKeyName", "accessMode=READ_WRITE_SINGLE", "storagePool", "enableConfidentialCompute",
		"asyncPrimaryDisk.disk", "multiWriter",
	},
	Numerous: true,
	Locator:  diskLocator{}, Behavior: disk{},
}

var zoneSet = kind.SetOf(kind.Normalised("zone", kind.ParseZone))

type diskLocator struct{ kind.Compute }

// Identify makes a disk regional by its replica-zones alone: a region may only have been meant to go with the zone.
func (diskLocator) Identify(d kind.Draft) kind.Ref {
	ref := d.Ref()
	if _, mirrored := d.Written()["replica-zones"]; mirrored {
		ref.Place = ref.Within(kind.Regional)
	} else if ref.Zone == "" && ref.Region != "" {
		d.Report().Addf(nodes.Pos{},
			"it has no zone: set zone: on this node or at the top of the recipe, or pass --zone")
	}
	return ref
}

// checkZones is the flaw of a key whose zones are not all in the node's region.
func checkZones(d kind.Declared, key string) []kind.Flaw {
	for _, zone := range d.Value(key).Items {
		if kind.RegionOf(zone) != d.Place().Region {
			return []kind.Flaw{{Key: key,
				Message: fmt.Sprintf("%s: %s is not in %s: set region: on this node", key, zone, d.Place().Region)}}
		}
	}
	return nil
}

type disk struct{ kind.Default }

func (disk) Validate(d kind.Declared) []kind.Flaw {
	flaws := slices.Concat(kind.Exclusive(d, "image", "image-family", "source-snapshot"), keys.CheckImageProject(d),
		checkZones(d, "replica-zones"))
	if d.Has("replica-zones") && !d.Waits("replica-zones") && len(d.Value("replica-zones").Items) != 2 {
		flaws = append(flaws,
			kind.Flaw{Key: "replica-zones", Message: "replica-zones: a regional disk is in two zones: name two"})
	}
	return flaws
}

func (disk) State(o kind.Observed) kind.State {
	if status := o.Get("status").Str; status == "FAILED" || status == "UNAVAILABLE" {
		return kind.State{Verdict: engine.Refused, Reason: "in-error",
			Message: "it is " + status + ": look at it, and delete it or restore it from a snapshot"}
	}
	return kind.StateBy(o, "status", []string{"READY"}, []string{"CREATING", "RESTORING", "DELETING"})
}

func (disk) Status(o kind.Observed) kind.Status {
	return kind.Status{Status: engine.Status{
		State: o.Get("status").Str, Size: o.Get("sizeGb").String() + "GB",
		Link: kind.ConsoleLink(o, "compute/disksDetail", strings.TrimPrefix(o.Path(), "projects/"+o.Project()+"/")),
	}}
}

func (disk) Preflight(o kind.Observed, _ kind.Upheaval) kind.Objection {
	image, lacksImage := keys.DeclaredImage(o)
	zones := slices.Concat(kind.One(o.Place().Zone).Items, o.Value("replica-zones").Items)
	objection := cmp.Or(keys.DiskTypes.Lacks(o, "type", o.Text("type"), zones), lacksImage,
		keys.HoldsSource(o, "size", image))
	objection = cmp.Or(objection, noSuchDisk(o, "type", "size"))
	written := o.Text("source-snapshot")
	if written == "" {
		return objection
	}
	project := cmp.Or(kind.ProjectIn(written), o.Project())
	snapshot, valid := kind.ListIfValid(o,
		kind.NewQuery("compute snapshots describe", "", []string{"name", "diskSizeGb"}, kind.BaseName(written),
			"--project="+project))
	if !valid {
		offered := o.Peek(kind.NewQuery("compute snapshots list", "name", nil, "--project="+project)).Items
		return cmp.Or(objection,
			kind.NotOffered("source-snapshot",
				fmt.Sprintf("the project %s has no snapshot %s", project, kind.BaseName(written)),
				kind.BaseName(written), slices.Collect(maps.Keys(offered)),
				"gcloud compute snapshots list shows those that it has"))
	}
	return cmp.Or(objection, keys.HoldsSource(o, "size", gjson.Parse(snapshot[""])))
}

// noSuchDisk objects to a type and a size that a zone's list of types does not rule out.
func noSuchDisk(o kind.Observed, typeKey, sizeKey string) kind.Objection {
	const largest = 64 << 10
	least := map[string]int{
		"pd-balanced": 10, "pd-ssd": 10, "pd-extreme": 500, "hyperdisk-balanced": 4, "hyperdisk-extreme": 64,
		"hyperdisk-throughput": 2048,
	}[o.Text(typeKey)]
	switch size := o.Value(sizeKey).Number(); {
	case o.Text(typeKey) == "local-ssd":
		return kind.Objection{Reason: "incompatible",
			Message: typeKey + ": a local SSD is no disk of its own: declare local-ssd on the instance"}
	case size > largest || size > 0 && size < least:
		return kind.Objection{Reason: "incompatible",
			Message: fmt.Sprintf("%s: such a disk has %dGB to 64TB: declare a size within that", sizeKey,
				max(least, 1))}
	}
	return kind.Objection{}
}

func resizeDisk(p kind.Place, name string, size kind.Value) kind.Call {
	return kind.NewCall("compute disks", "resize", name,
		append([]string{"--size=" + size.Text() + "GB"}, p.Flags()...)...)
}

func hasGKELabel(o kind.Observed) bool {
	for key := range o.Live("labels").Pairs {
		if strings.HasPrefix(key, "goog-gke-") || strings.HasPrefix(key, "goog-k8s-") {
			return true
		}
	}
	return false
}

// MadeBy knows GKE's disks, and boot disks, which are part of their instance.
func (disk) MadeBy(o kind.Observed) kind.Maker {
	if hasGKELabel(o) {
		return keys.GKE
	}
	for _, user := range kind.LinksIn(o, "users") {
		if instance := o.Stack().Of("instance", user); instance != nil && o.Claim().Owner == "" &&
			bootDiskOf(o.Of(instance)) == o.Path() {
			return kind.Maker{Name: "an instance, as its boot disk"}
		}
	}
	return kind.Maker{}
}
