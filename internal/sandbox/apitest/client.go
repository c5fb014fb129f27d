// Package apitest tests the sandbox's own APIs over HTTP, without gcloud.
package apitest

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

// A Client talks plain HTTP to a sandbox of its own.
type Client struct {
	*sandbox.Server
	T    testing.TB
	base string
}

// New starts a sandbox that ends with the test. A target that does not start with a slash is taken
// to be under base, such as "/tpu/v2/".
func New(t testing.TB, base string, options sandbox.Options) Client {
	server, err := sandbox.Start(options)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, server.Close()) })
	return Client{server, t, base}
}

func (c Client) NewRequest(method, target, body string) *http.Request {
	if target != "" && !strings.HasPrefix(target, "/") {
		target = c.base + target
	}
	request, err := http.NewRequest(method, c.URL()+target, strings.NewReader(body))
	require.NoError(c.T, err)
	return request
}

func (c Client) Send(method, target, body string) (int, gjson.Result) {
	c.T.Helper()
	response, err := http.DefaultClient.Do(c.NewRequest(method, target, body))
	require.NoError(c.T, err)
	data, err := io.ReadAll(response.Body)
	require.NoError(c.T, err)
	require.NoError(c.T, response.Body.Close())
	require.True(c.T, len(data) == 0 || gjson.ValidBytes(data), "%s", data)
	return response.StatusCode, gjson.ParseBytes(data)
}

func (c Client) Status(method, target, body string) int {
	c.T.Helper()
	status, _ := c.Send(method, target, body)
	return status
}

// Outcome is Send, with the error of a Compute operation that has ended taken as the reply's.
func (c Client) Outcome(method, target, body string) (int, gjson.Result) {
	c.T.Helper()
	status, answer := c.Send(method, target, body)
	if answer.Get("kind").Str == "compute#operation" {
		_, answer = c.Send("GET", strings.TrimPrefix(answer.Get("selfLink").Str, "https://www.googleapis.com"), "")
		status = max(status, int(answer.Get("httpErrorStatusCode").Int()))
	}
	return status, answer
}

func (c Client) OK(method, target, body string) gjson.Result {
	c.T.Helper()
	status, answer := c.Outcome(method, target, body)
	require.Less(c.T, status, http.StatusMultipleChoices, "%s %s: %s", method, target, answer.Raw)
	return answer
}

func (c Client) Refused(method, target, body string, wantStatus int, wantText string) {
	c.T.Helper()
	status, answer := c.Outcome(method, target, body)
	assert.Equal(c.T, wantStatus, status, "%s %s %s", method, target, body)
	assert.Contains(c.T, answer.Get("error.message").Str+answer.Get("error").Raw, wantText)
}

func (c Client) Field(target, path string) string {
	c.T.Helper()
	return c.OK("GET", target, "").Get(path).String()
}

func (c Client) Get(target, path string) gjson.Result {
	c.T.Helper()
	return c.OK("GET", target, "").Get(path)
}

// MustDo is Server.Do, required to succeed.
func (c Client) MustDo(method, target, body string) gjson.Result {
	c.T.Helper()
	answer, err := c.Do(method, target, body)
	require.NoError(c.T, err)
	return gjson.Parse(answer)
}

func (c Client) MustAddFault(fault sandbox.Fault) { require.NoError(c.T, c.AddFault(fault)) }
