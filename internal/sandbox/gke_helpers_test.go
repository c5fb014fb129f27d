package sandbox_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"salmon/internal/sandbox"
)

const (
	gkeClusters    = "projects/demo/locations/europe-west1/clusters"
	gkeProd        = gkeClusters + "/prod"
	gkePools       = gkeProd + "/nodePools"
	gkeDefaultPool = gkePools + "/default-pool"
	gkeSubnet      = "projects/demo/regions/europe-west1/subnetworks/default"
)

// An rpcClient calls one of the newer APIs of its own sandbox over HTTP.
type rpcClient struct {
	*sandbox.Server
	t    *testing.T
	base string
}

func newRPCClient(t *testing.T, base string, options sandbox.Options) rpcClient {
	server, err := sandbox.Start(options)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, server.Close()) })
	return rpcClient{server, t, base}
}

func (c rpcClient) send(method, path, body string) (int, gjson.Result) {
	c.t.Helper()
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.URL()+c.base+path, strings.NewReader(body))
	require.NoError(c.t, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(c.t, err)
	answer, err := io.ReadAll(response.Body)
	require.NoError(c.t, err)
	require.NoError(c.t, response.Body.Close())
	return response.StatusCode, gjson.ParseBytes(answer)
}

func (c rpcClient) call(method, path, body string) gjson.Result {
	c.t.Helper()
	status, answer := c.send(method, path, body)
	require.Equal(c.t, http.StatusOK, status, answer.Raw)
	return answer
}

func (c rpcClient) get(path, field string) gjson.Result {
	c.t.Helper()
	return c.call("GET", path, "").Get(field)
}

func (c rpcClient) refused(method, path, body string, status int, message string) {
	c.t.Helper()
	got, answer := c.send(method, path, body)
	assert.Equal(c.t, status, got, answer.Raw)
	assert.Contains(c.t, answer.Get("error.message").Str, message)
}

func (c rpcClient) compute(method, path, body string) gjson.Result {
	c.t.Helper()
	answer, err := c.Do(method, path, body)
	require.NoError(c.t, err)
	return gjson.Parse(answer)
}

// clusterBody asks for the cluster prod, with one node per zone and any further fields.
func clusterBody(fields ...string) string {
	return `{"cluster":{` + strings.Join(append(fields, `"name":"prod","initialNodeCount":1`), ",") + `}}`
}

func newGKE(t *testing.T, options sandbox.Options) rpcClient {
	return newRPCClient(t, "/container/v1/", options)
}

func newGKEWithCluster(t *testing.T, fields ...string) rpcClient {
	gke := newGKE(t, sandbox.Options{})
	gke.call("POST", gkeClusters, clusterBody(fields...))
	return gke
}

func (c rpcClient) nodeVMs() gjson.Result {
	return c.compute("GET", "projects/demo/zones/europe-west1-b/instances", "").Get("items")
}

func (c rpcClient) groupSizes(pool string) []int64 {
	var sizes []int64
	for _, url := range c.get(pool, "instanceGroupUrls").Array() {
		manager, ok := c.Resource(url.Str)
		require.True(c.t, ok, url.Str)
		sizes = append(sizes, gjson.Get(manager, "targetSize").Int())
	}
	return sizes
}

func (c rpcClient) rolls(pool string) int {
	rolls, err := c.PoolRolls(pool)
	require.NoError(c.t, err)
	return rolls
}
