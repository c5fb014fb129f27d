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
	asPath := t.Parse
	t.Refers = []string{"kms-key"}
	t.Parse = func(d kind.Declared, text string) (string, error) {
		if declared := d.Stack().Named("kms-key", text); len(declared) == 1 {
			return declared[0].Path(), nil
		}
		return asPath(d, text)
	}
	// Whoever may name a key need not be let list its ring.
	t.Lacks = func(kind.Observed, string, string) kind.Objection { return kind.Objection{} }
	t.FromJSON = func(link string) (string, error) {
		// GCP may add the version that it used.
		key, _, _ := strings.Cut(gcloud.ResourcePath(link), "/cryptoKeyVersions/")
		return key, nil
	}
	return t
}()

// LacksKMSKey objects to a key that Cloud KMS says is not there. One that the caller may not see is taken to exist.
func LacksKMSKey(o kind.Observed, key string) kind.Objection {
	path := o.Text(key)
	if path == "" || o.Stack().Declares(path) {
		return kind.Objection{}
	}
	read := o.Peek(kind.NewQuery("kms keys describe", "", []string{"name"}, path))
	if failure, failed := errors.AsType[*engine.Failure](read.Err); failed && failure.Reason == gcloud.NotFound {
		return kind.Objection{Reason: gcloud.NotFound,
			Message: key + ": " + path + " does not exist: mend the name, or declare it"}
	}
	return kind.Objection{}
}
