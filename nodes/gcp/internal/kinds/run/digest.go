package run

import (
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"salmon/nodes/gcp/internal/kind"
)

// sameImage treats a digest as equal to the tag that it came from. gcloud replaces the tag with a digest whenever
// someone updates a service without naming an image.
func sameImage(o kind.Observed, live, declared kind.Value) bool {
	pinned := strings.Contains(live.Text(), "@") && !strings.Contains(declared.Text(), "@")
	return live.Equal(declared) ||
		pinned && o.Kind().Name == "run-service" && lastDigestOf(o, declared.Text()) == live.Text()
}

// lastDigestOf returns what a tag pointed to when the service last deployed it, or "" if no revision tells.
func lastDigestOf(o kind.Observed, tag string) (digest string) {
	q := kind.NewQuery("run revisions list", "metadata.name",
		[]string{"metadata.creationTimestamp", "spec.containers", "status.imageDigest"},
		append(o.Place().Flags(), "--service="+o.Name())...)
	var newest time.Time
	var name string
	for key, item := range o.Peek(q).Items {
		found := gjson.Parse(item)
		made := found.Get("metadata.creationTimestamp").Time()
		if found.Get("spec.containers.0.image").Str == tag && (made.After(newest) || made.Equal(newest) && key > name) {
			newest, name, digest = made, key, found.Get("status.imageDigest").Str
		}
	}
	return digest
}
