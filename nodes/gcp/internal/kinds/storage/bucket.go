package storage

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

var bucketKind = &kind.Kind{
	Name: "bucket", Doc: "A Cloud Storage bucket. Its name must be free in all of Google Cloud.",
	Example: `- kind: bucket
  name: shop-uploads
  versioning: true
  lifecycle-file:
    - {action: {type: Delete}, condition: {numNewerVersions: 3}}
`,
	Notes: []string{
		"One that holds any object, even a noncurrent one, is deleted only with delete-data. " +
			"Anyone may take the name of a deleted bucket.",
		"gcloud cannot create a bucket with labels. Until the update that follows, a lifecycle rule that does " +
			"nothing marks it as the stack's.",
		"salmon never locks a retention period.",
	},
	Roles: []string{"roles/storage.admin"},
	API:   "storage.googleapis.com", Command: "storage buckets", Collection: "buckets", Scope: kind.OfProject,
	CheckName: checkName, OutlivesAPI: true,
	Owner:  kind.Owner{Mark: mark{kind.InLabels}},
	Delete: kind.Delete{Loses: "its objects, and its name", Data: objectsIn},
	Fields: []kind.Field{
		{Key: "location", Path: "location", Type: location, Change: kind.Fixed, CreateFlags: kind.NoFlags,
			Reset: kind.NotReset,
			Doc:   "A region, a dual-region, or us, eu or asia. A new one is in the recipe's region, or else in us."},
		{Key: "placement", Path: "customPlacementConfig.dataLocations", Type: kind.SetOf(location),
			Change: kind.Fixed,
			Reset:  kind.NotReset,
			Doc:    "The two regions of a dual-region of your own, within the multi-region that is its location."},
		{Key: "default-storage-class", Path: "storageClass", Change: kind.Live, Absent: "STANDARD",
			Type: kind.OneOf("STANDARD", "NEARLINE", "COLDLINE", "ARCHIVE"),
			Doc:  "The class of new objects."},
		{Key: "uniform-bucket-level-access", Path: "iamConfiguration.uniformBucketLevelAccess.enabled",
			Type: kind.Boolean, Change: kind.Live, Absent: "false", Reset: kind.ResetTo("false").If(mayHaveACLs),
			Doc: "Only IAM grants access, and no ACL does."},
		{Key: "public-access-prevention", Path: "iamConfiguration.publicAccessPrevention", Type: enforced,
			Change: kind.Live, Absent: "false",
			Doc: "Nothing in it can be made public."},
		{Key: "versioning", Path: "versioning.enabled", Type: kind.Boolean, Change: kind.Live, Absent: "false",
			CreateFlags: kind.NoFlags,
			Reset:       kind.NotReset,
			Doc:         "An object that is overwritten or deleted stays, as a noncurrent version."},
		{Key: "soft-delete-duration", Path: "softDeletePolicy.retentionDurationSeconds",
			Type: kind.Duration(0, 90*kind.Day), Change: kind.Live, Absent: "0s", Export: kind.Unless("7d"),
			Reset: kind.NotReset,
			Doc:   "How long a deleted object can be restored: 7d to 90d, or 0."},
		{Key: "retention-period", Path: "retentionPolicy.retentionPeriod", Change: kind.Live, Absent: kind.None,
			Type: kind.Duration(time.Second, 36500*kind.Day, kind.None), WhyNot: retentionIsLocked,
			CreateFlags: kind.FlagsOrNone("--retention-period"),
			UpdateFlags: kind.AtUpdate(kind.FlagsOrNone("--retention-period", "--clear-retention-period")),
			Reset:       kind.NotReset,
			Doc:         "How long an object cannot be deleted or overwritten."},
		{Key: "lifecycle-file", Path: "lifecycle.rule", Type: lifecycleRules, Change: kind.Live, Absent: noRules,
			Read: readOwnRules, CreateFlags: kind.NoFlags,
			Doc: "All its lifecycle rules: the path of gcloud's file, or the list itself."},
		{Key: "cors-file", Path: "cors", Type: corsRules, Change: kind.Live, Absent: noRules,
			CreateFlags: kind.NoFlags,
			Doc:         "All its CORS rules: the path of gcloud's file, or the list itself."},
		kind.LabelsField.SetAfterCreate(),
	},
	Outputs:   []kind.Output{{Name: "url", Known: urlOf, Doc: "Its gs:// address."}},
	AlsoReads: []string{"defaultObjectAcl"},
	Reserved:  []string{"pap", "lock-retention-period"},
	Unsaid: []string{
		"encryption.defaultKmsKeyName", "website", "logging", "billing.requesterPays", "autoclass.enabled",
		"defaultEventBasedHold", "hierarchicalNamespace.enabled", "rpo=DEFAULT",
	},
	Locator: locator{kind.Listed{ListFlags: []string{"--raw"}, Complete: true}}, Behavior: bucket{},
}

var checkName = kind.CheckBy("bucket name", `[a-z0-9][-_.a-z0-9]{1,220}[a-z0-9]`,
	"use 3 to 63 lower-case letters, digits, hyphens, underscores and dots, with no gs://")

var location = kind.CatalogName("location", "europe-west1 or eu")

// enforced is a switch that also takes the API's words.
var enforced = func() kind.Type {
	words := strings.NewReplacer("enforced", "true", "inherited", "false", "unspecified", "false")
	t := kind.Normalised(kind.Boolean.Name, func(text string) (string, error) {
		return kind.Boolean.FromJSON(words.Replace(strings.ToLower(text)))
	})
	t.Form = kind.Boolean.Form
	return t
}()

func urlOf(d kind.Declared) string { return "gs://" + d.Name() }

// mayHaveACLs reports whether uniform access can still be turned off. GCP locks it after 90 days.
func mayHaveACLs(o kind.Observed) bool {
	locked := o.Get("iamConfiguration.uniformBucketLevelAccess.lockedTime")
	return !locked.Exists() || o.Now().Before(locked.Time())
}

func retentionIsLocked(o kind.Observed, _ kind.Change) string {
	if o.Get("retentionPolicy.isLocked").Bool() {
		return "its retention period is locked, so that no change to it could be undone: declare the live value"
	}
	return ""
}

type locator struct{ kind.Listed }

func (locator) Identify(d kind.Draft) kind.Ref { return kind.RegionApart(d) }

func (l locator) Call(d kind.Declared, verb string) kind.Call {
	call := l.Listed.Call(d, verb)
	call.Name = urlOf(d)
	return call
}

// Exposures implements [kind.Exposed]. The bucket's own ACL shows in its policy, but not the one for new objects.
func (bucket) Exposures(o kind.Observed) (all []kind.Exposure) {
	isOn := func(key string) bool { return kind.Expected(o, key).Text() == "true" }
	if isOn("uniform-bucket-level-access") || isOn("public-access-prevention") || o.Ignores(kind.Grants) {
		return nil
	}
	for _, who := range kind.TextsAt(o.Get("defaultObjectAcl"), "#.entity") {
		if slices.Contains(keys.Everyone, who) &&
			!keys.IsDeclaredPublic(o, who, "roles/storage.objectViewer", "roles/storage.legacyObjectReader") {
			all = append(all, kind.Exposure{
				How: "its default ACL gives each new object to " + who,
				Declare: fmt.Sprintf("{kind: iam-binding, bucket: %s, role: roles/storage.objectViewer, member: %s}",
					o.Name(), who),
				Close: []kind.Call{o.Call("update", "--remove-default-object-acl-grant="+who)},
			})
		}
	}
	return all
}
