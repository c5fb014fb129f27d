package sandbox_test

import (
	"fmt"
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
	inProject = "projects/demo"
	inGlobal  = inProject + "/global"
	inRegion  = inProject + "/regions/europe-west1"
	inZone    = inProject + "/zones/europe-west1-b"
	vmsPath   = inZone + "/instances"
	googleURL = "https://www.googleapis.com/compute/v1/"
)

// restClient talks plain HTTP to a sandbox of its own.
type restClient struct {
	*sandbox.Server
	t testing.TB
}

func newRESTClient(t testing.TB, options sandbox.Options) restClient {
	server, err := sandbox.Start(options)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, server.Close()) })
	return restClient{server, t}
}

func (c restClient) newRequest(method, target, body string) *http.Request {
	if strings.HasPrefix(target, "projects/") {
		target = "/compute/v1/" + target
	}
	request, err := http.NewRequest(method, c.URL()+target, strings.NewReader(body))
	require.NoError(c.t, err)
	return request
}

func (c restClient) send(method, target, body string) (int, gjson.Result) {
	c.t.Helper()
	response, err := http.DefaultClient.Do(c.newRequest(method, target, body))
	require.NoError(c.t, err)
	data, err := io.ReadAll(response.Body)
	require.NoError(c.t, err)
	require.NoError(c.t, response.Body.Close())
	require.True(c.t, gjson.ValidBytes(data), "%s", data)
	return response.StatusCode, gjson.ParseBytes(data)
}

func (c restClient) status(method, target, body string) int {
	c.t.Helper()
	status, _ := c.send(method, target, body)
	return status
}

// outcome is send, with the error of a Compute operation that has ended taken as the reply's.
func (c restClient) outcome(method, target, body string) (int, gjson.Result) {
	c.t.Helper()
	status, answer := c.send(method, target, body)
	if answer.Get("kind").Str == "compute#operation" {
		_, answer = c.send("GET", strings.TrimPrefix(answer.Get("selfLink").Str, googleURL), "")
		status = max(status, int(answer.Get("httpErrorStatusCode").Int()))
	}
	return status, answer
}

func (c restClient) ok(method, target, body string) gjson.Result {
	c.t.Helper()
	status, answer := c.outcome(method, target, body)
	require.Equal(c.t, http.StatusOK, status, "%s %s: %s", method, target, answer.Raw)
	return answer
}

func (c restClient) refused(method, target, body string, wantStatus int, wantText string) {
	c.t.Helper()
	status, answer := c.outcome(method, target, body)
	assert.Equal(c.t, wantStatus, status, "%s %s %s", method, target, body)
	assert.Contains(c.t, answer.Get("error").Raw, wantText)
}

func (c restClient) field(target, path string) string {
	c.t.Helper()
	return c.ok("GET", target, "").Get(path).String()
}

func (c restClient) fault(fault sandbox.Fault) { require.NoError(c.t, c.AddFault(fault)) }

// vmJSON is the least that makes an instance. A member in more replaces the one of its name.
func vmJSON(name string, more ...string) string {
	members := append([]string{fmt.Sprintf(`"name":%q`, name)}, more...)
	for key, value := range map[string]string{
		"machineType":       `"zones/europe-west1-b/machineTypes/n1-standard-1"`,
		"disks":             "[" + bootDiskJSON + "]",
		"networkInterfaces": `[{"accessConfigs":[{}]}]`,
	} {
		if !gjson.Get("{"+strings.Join(more, ",")+"}", key).Exists() {
			members = append(members, fmt.Sprintf("%q:%s", key, value))
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

const bootDiskJSON = `{"boot":true,"autoDelete":true,"initializeParams":{"sourceImage":"projects/debian-cloud/global/images/family/debian-12"}}`

func (c restClient) addVM(name string, more ...string) string {
	c.t.Helper()
	c.ok("POST", vmsPath, vmJSON(name, more...))
	return vmsPath + "/" + name
}

// addVPC makes the network "vpc" with the subnet "sub".
func (c restClient) addVPC(cidr string) (network, subnet string) {
	c.t.Helper()
	c.ok("POST", inGlobal+"/networks", `{"name":"vpc","autoCreateSubnetworks":false}`)
	c.ok("POST", inRegion+"/subnetworks", `{"name":"sub","network":"global/networks/vpc","ipCidrRange":"`+cidr+`"}`)
	return inGlobal + "/networks/vpc", inRegion + "/subnetworks/sub"
}

const inSubnet = `"networkInterfaces":[{"subnetwork":"` + inRegion + `/subnetworks/sub"}]`
