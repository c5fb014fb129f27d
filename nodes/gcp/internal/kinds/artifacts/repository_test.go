package artifacts_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
	"salmon/nodes/gcp/gcloud"
	"salmon/nodes/gcp/internal/kindtest"
)

func TestConformanceOfRepositories(t *testing.T) {
	kindtest.Conformance{
		Kinds: []string{"artifact-repository"},
		Unkeyed: map[string]string{"projects/demo-project/locations/europe/repositories/images": `{
			"cleanupPolicyDryRun":true,"cleanupPolicies":{"old":{"id":"old","action":"DELETE"}},
			"vulnerabilityScanningConfig":{"enablementConfig":"DISABLED"}}`},
		Prepare: func(w *kindtest.World) {
			const rings = "/cloudkms/v1/projects/demo-project/locations/europe-west1/keyRings"
			w.MustDo("POST", rings+"?keyRingId=ring", "")
			w.MustDo("POST", rings+"/ring/cryptoKeys?cryptoKeyId=one", `{"purpose":"ENCRYPT_DECRYPT"}`)
			w.MustDo("POST", "/serviceusage/v1beta1/projects/demo-project/services/"+
				"artifactregistry.googleapis.com:generateServiceIdentity", "")
		},
		Recipe: `
  - kind: artifact-repository
    name: images
    location: europe
    repository-format: docker
    immutable-tags: <true|false>
    description: <one|two>
    labels: {team: <a|b>}
  - kind: artifact-repository
    name: packages
    repository-format: <npm!python>
    mode: <standard-repository!virtual-repository>
    kms-key: ` + kindtest.SomeKMSKey + `<one!two>
`,
		AfterUp: func(w *kindtest.World, o kindtest.Outcome) {
			assert.Equal(w.T,
				w.MustGet("projects/demo-project/locations/europe/repositories/images").Get("registryUri").Str,
				o.Of("artifact-repository/images").Plan.Outputs["url"])
		},
	}.Run(t)
}

func TestARepositoryKeepsItsArtifacts(t *testing.T) {
	const recipe, id = "  - {kind: artifact-repository, name: images, repository-format: docker}",
		"artifact-repository/images"
	const path = "projects/demo-project/locations/europe-west1/repositories/images"
	w := kindtest.NewWorld(t)
	require.NoError(t, w.LoadJSON([]byte(`[{"name":"`+path+`","format":"DOCKER","mode":"STANDARD_REPOSITORY",
		"labels":{"salmon-stack":"shop"}}, {"name":"`+path+`/packages/app"}]`)))
	w.Down(recipe).WroteNothing().Is(id, engine.Refused, "holds-data")
	w.May("delete-data")
	w.Down(recipe).Clean()
	assert.Empty(t, w.Resources())
}

func TestAListThatFailsAndExitsZeroIsNoAbsence(t *testing.T) {
	q := engine.Query{Index: "name"}
	listing := gcloud.Interpret(q, "[]", "WARNING: Failed to list repositories for project projects/p/locations/us", 0)
	require.ErrorContains(t, listing.Err, "Failed to list")
}
