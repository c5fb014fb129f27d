package gke_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"salmon/internal/sandbox"
	"salmon/internal/sandbox/apitest"
)

const (
	gkeClusters    = "projects/demo/locations/europe-west1/clusters"
	gkeProd        = gkeClusters + "/prod"
	gkePools       = gkeProd + "/nodePools"
	gkeDefaultPool = gkePools + "/default-pool"
	gkeSubnet      = "projects/demo/regions/europe-west1/subnetworks/default"
)

// clusterBody asks for the cluster prod, with one node per zone and any further fields.
func clusterBody(fields ...string) string {
	return `{"cluster":{` + strings.Join(append(fields, `"name":"prod","initialNodeCount":1`), ",") + `}}`
}

func newGKE(t *testing.T, options sandbox.Options) apitest.Client {
	return apitest.New(t, "/container/v1/", options)
}

func newGKEWithCluster(t *testing.T, fields ...string) apitest.Client {
	gke := newGKE(t, sandbox.Options{})
	gke.OK("POST", gkeClusters, clusterBody(fields...))
	return gke
}

func nodeVMs(c apitest.Client) gjson.Result {
	return c.MustDo("GET", "projects/demo/zones/europe-west1-b/instances", "").Get("items")
}

func groupSizes(c apitest.Client, pool string) []int64 {
	var sizes []int64
	for _, url := range c.Get(pool, "instanceGroupUrls").Array() {
		manager, ok := c.Resource(url.Str)
		require.True(c.T, ok, url.Str)
		sizes = append(sizes, gjson.Get(manager, "targetSize").Int())
	}
	return sizes
}

func rolls(c apitest.Client, pool string) int {
	count, err := c.PoolRolls(pool)
	require.NoError(c.T, err)
	return count
}
