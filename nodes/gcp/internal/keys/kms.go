package keys

import (
	"strings"

	"salmon/nodes/gcp/gcloud"
	"salmon/nodes/gcp/internal/kind"
)

var KMSKey = func() kind.Type {
	t := kind.Matching("KMS key", `projects/[-.:a-z0-9]+/locations/[-a-z0-9]+/keyRings/[-\w]+/cryptoKeys/[-\w]+`,
		"write projects/PROJECT/locations/LOCATION/keyRings/RING/cryptoKeys/KEY")
	t.FromJSON = func(link string) (string, error) {
		// GCP may add the version that it used
		key, _, _ := strings.Cut(gcloud.ResourcePath(link), "/cryptoKeyVersions/")
		return key, nil
	}
	return t
}()
