package compute

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

var diskKind = &kind.Kind{
	Name: "disk", Doc: "A persistent disk in one zone. It outlives the instances that it is attached to.",
	Example: `- kind: disk
  name: data
  size: 50GB
  type: pd-balanced
  lifecycle: keep
`,
	Roles: []string{"roles/compute.storageAdmin"},
	API:   kind.ComputeAPI, Command: "compute disks", Collection: "disks", Scope: kind.Zonal,
	Mark: kind.InLabels, Merges: []string{"create", "delete"}, Loses: "all data on it",
	Fields: append([]kind.Field{
		{Key: "size", Path: "sizeGb", Type: kind.Gigabytes, Change: kind.Live, WhyNot: kind.OnlyGrows,
			Mend: func(o kind.Observed, c kind.Change) []kind.Call {
				return []kind.Call{resizeDisk(o.Place(), o.Name(), c.Declared)}
			},
			Doc: "Its size. It can only grow. With none, and no image or snapshot, gcloud makes it 100 GB or more."},
		{Key: "type", Path: "type", Type: kind.CatalogName("disk type", "pd-balanced"), Change: kind.Fixed,
			Doc: "Its type."},
		kind.LabelsField,
		{Key: "source-snapshot", Type: keys.ImageName, Change: kind.AtCreate, Doc: "The snapshot that it starts from."},
	}, keys.ImageFields...),
	AlsoReads: []string{"status"}, UsersAt: "users",
	Numerous: true,
	Locator:  kind.Compute{}, Behavior: disk{},
}

type disk struct{ kind.Default }

func (disk) Validate(d kind.Declared) []kind.Flaw {
	return append(kind.Exclusive(d, "image", "image-family", "source-snapshot"), keys.CheckImageProject(d)...)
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
		Link: kind.ConsoleLink(o, "compute/disksDetail/zones", o.Place().Zone, "disks", o.Name()),
	}}
}

func (disk) Preflight(o kind.Observed, _ kind.Upheaval) kind.Objection {
	image, lacksImage := keys.DeclaredImage(o)
	objection := cmp.Or(keys.DiskTypes.Lacks(o, "type", o.Text("type"), []string{o.Place().Zone}), lacksImage,
		keys.HoldsSource(o, "size", image))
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
