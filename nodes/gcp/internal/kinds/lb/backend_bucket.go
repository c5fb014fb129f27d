package lb

import (
	"cmp"
	"strings"

	"salmon/nodes"
	"salmon/nodes/gcp/internal/kind"
)

var backendBucketKind = &kind.Kind{
	Name: "backend-bucket", Doc: "A Cloud Storage bucket as the backend of a global load balancer.",
	Example: `- kind: backend-bucket
  name: assets
  gcs-bucket-name: shop-assets
  enable-cdn: true
`,
	Notes: []string{"Its objects must be public: grant allUsers roles/storage.objectViewer on the bucket."},
	Roles: roles,
	API:   kind.ComputeAPI, Command: "compute backend-buckets", Collection: "backendBuckets", Scope: kind.Global,
	Merges: []string{"delete"},
	Owner:  kind.Owner{Mark: kind.InDescription},
	Delete: kind.Delete{Data: kind.NoData, Guarded: true},
	Fields: []kind.Field{
		{Key: "gcs-bucket-name", Path: "bucketName", Type: bucketName, Change: kind.Live, Required: true,
			Loose: true, Relation: kind.InFront,
			Doc: "The bucket that it serves."},
		enableCDNField("enableCdn"), cacheModeField, defaultTTLField,
		headersField("custom-response-header", "customResponseHeaders", "Headers to add to each response."),
		kind.DescriptionField(kind.Live),
	},
	Outputs: selfLink,
	Unsaid:  append([]string{"compressionMode=DISABLED", "edgeSecurityPolicy", "loadBalancingScheme"}, unsaidOfCDN...),
	Locator: kind.Compute{}, Behavior: backendBucket{},
}

// bucketName is a bare name, since buckets have one namespace across all projects.
var bucketName = kind.Type{
	Name: "bucket", Form: nodes.FormText, Refers: []string{"bucket"},
	Parse: func(d kind.Declared, text string) (string, error) {
		name := strings.TrimPrefix(strings.TrimSuffix(strings.TrimPrefix(text, "gs://"), "/"), "bucket/")
		return name, d.Stack().Kind("bucket").NameError(name)
	},
	Targets: func(d kind.Declared, name string) []string {
		bucket := cmp.Or(d.Stack().Named("bucket", name)...)
		return []string{cmp.Or(bucket, d.Stack().At("bucket", d.Place(), name)).Path()}
	},
}

type backendBucket struct{ part }

func (backendBucket) Validate(d kind.Declared) []kind.Flaw { return checkCDN(d) }
