package artifactregistry_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/internal/sandbox"
	"salmon/internal/sandbox/apitest"
)

func start(t *testing.T) apitest.Client {
	return apitest.New(t, "/artifactregistry/v1/projects/demo/locations/", sandbox.Options{})
}

func TestRecordingsReplay(t *testing.T) {
	start(t).Replay(apitest.Recording{Name: "artifact-repository"})
}

func TestARepositoryGoesWithItsPackages(t *testing.T) {
	c := start(t)
	c.Refused("GET", "mars/repositories", "", 400, "not a valid location")
	c.Refused("POST", "us/repositories?repositoryId=npm", `{"format":"NPM","dockerConfig":{"immutableTags":true}}`, 400,
		"Docker")
	c.OK("POST", "us/repositories?repositoryId=npm", `{"format":"NPM"}`)
	c.Refused("POST", "us/repositories?repository_id=npm", `{"format":"NPM"}`, 409, "already exists")
	c.Refused("PATCH", "us/repositories/npm?updateMask=format", `{"format":"GO"}`, 400, "cannot be updated")
	require.NoError(t, c.LoadJSON([]byte(`{"name":"projects/demo/locations/us/repositories/npm/packages/left-pad"}`)))
	assert.Len(t, c.Get("us/repositories/npm/packages", "packages").Array(), 1)
	c.OK("DELETE", "us/repositories/npm", "")
	assert.Empty(t, c.Resources())
}
