package keys

import (
	"errors"
	"strings"

	"salmon/engine"
	"salmon/nodes/gcp/gcloud"
	"salmon/nodes/gcp/internal/kind"
)

// KMSKey is the type of a key's whole path, or of the name of one that the recipe declares.
var KMSKey = func() kind.Type {
	t := kind.Matching("KMS key", `projects/[-.:a-z0-9]+/locations/[-a-z0-9]+/keyRings/[-\w]+/cryptoKeys/[-\w]+`,
		"write projects/PROJECT/locations/LOCATION/keyRings/RING/cryptoKeys/KEY, or the name of a kms-key")
	asPath := t.ParseText
	t.Refers = []string{"kms-key"}
	t = t.ParsedBy(func(d kind.Declared, text string) (string, error) {
		if declared := d.Stack().Named("kms-key", text); len(declared) == 1 {
			return declared[0].Path(), nil
		}
		return asPath(d, text)
	})
	// A caller who may use a key may still lack permission to list its ring.
	t.Missing = kind.Unchecked
	return t.ReadBy(func(link string) (string, error) {
		// GCP may add the version that it used.
		key, _, _ := strings.Cut(gcloud.ResourcePath(link), "/cryptoKeyVersions/")
		return key, nil
	})
}()

// LacksKMSKey refuses a key that Cloud KMS says does not exist. One that the caller may not see is assumed to exist.
func LacksKMSKey(o kind.Observed, key string) kind.Refusal {
	path := o.Value(key).Text()
	if path == "" || o.Stack().Declares(path) {
		return kind.Refusal{}
	}
	read := o.Peek(kind.NewQuery("kms keys describe", "", []string{"name"}, path))
	if failure, failed := errors.AsType[*engine.Failure](read.Err); failed && failure.Reason == gcloud.NotFound {
		return kind.Refusal{Reason: gcloud.NotFound,
			Message: key + ": " + path + " does not exist: fix the name, or declare it"}
	}
	return kind.Refusal{}
}
