package apitest

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"salmon/internal/sandbox/core"
)

// A Recording names a conversation with GCP: a file of exchanges under $SALMON_RECORDED/traffic.
type Recording struct {
	// Name is the file's, without ".jsonl".
	Name string
	// Only is a regular expression that picks, by "METHOD URL", the exchanges to replay. Empty is all.
	Only string
	// Ignore is a regular expression for the fields that need not agree, by a path such as "items.0.acl".
	Ignore string
}

const (
	recordedProject = "demo-project"
	recordedNumber  = "123456789012"
)

// varying matches the fields whose values differ from run to run. They need only be there.
var varying = regexp.MustCompile(`(^|\.)(id|uid|etag|generation|updated|timeCreated)$|` +
	`(Id|Time|Timestamp|[fF]ingerprint)$`)

// Replay sends a recording's requests to the sandbox. Each must fail or succeed as it did, and its reply
// must have every field of the recorded one, with the same value. Operations are not compared, but what
// they lead to is. The test is skipped without SALMON_RECORDED.
func (c Client) Replay(recording Recording) {
	c.T.Helper()
	root := os.Getenv("SALMON_RECORDED")
	if root == "" {
		c.T.Skip("SALMON_RECORDED names no folder of real replies")
	}
	data, err := os.ReadFile(filepath.Join(root, "traffic", recording.Name+".jsonl"))
	require.NoError(c.T, err)
	number := c.MustDo("GET", "/cloudresourcemanager/v1/projects/"+recordedProject, "").Get("projectNumber").Str
	only, ignored := regexp.MustCompile(recording.Only), regexp.MustCompile(cmp.Or(recording.Ignore, "^$"))

	replayed, written := 0, false
	for line := range strings.Lines(strings.ReplaceAll(string(data), recordedNumber, number)) {
		exchange := gjson.Parse(line)
		method, target := exchange.Get("method").Str, exchange.Get("url").Str
		if !only.MatchString(method+" "+target) || strings.Contains(target, "/operations/") {
			continue
		}
		replayed++
		want, reply := int(exchange.Get("status").Int()), exchange.Get("response")
		if written = written || method != http.MethodGet; !written && reply.Get("creationTimestamp").Exists() {
			require.NoError(c.T, c.LoadJSON([]byte(reply.Raw)), "it was there before the recording began")
			continue
		}
		status, answer := c.exchange(method, target, exchange.Get("request"))
		if want == http.StatusNoContent {
			want = http.StatusOK
		}
		if assert.Equal(c.T, want, status, "%s %s: %s", method, target, answer) && want == http.StatusOK && !isOperation(reply) {
			assert.Empty(c.T, differences("", reply, gjson.Parse(answer), ignored), "%s %s", method, target)
		}
	}
	require.NotZero(c.T, replayed, "nothing in %s matches %q", recording.Name, recording.Only)
}

func (c Client) exchange(method, target string, request gjson.Result) (status int, answer string) {
	answer, err := c.Do(method, target, c.withLiveFingerprints(target, request))
	if refusal, ok := errors.AsType[*core.Error](err); ok {
		return refusal.Code, refusal.Message
	}
	require.NoError(c.T, err)
	return http.StatusOK, answer
}

// withLiveFingerprints gives a request's body with the fingerprints of the sandbox's own resource.
func (c Client) withLiveFingerprints(target string, request gjson.Result) string {
	if !request.IsObject() {
		return ""
	}
	at, _, _ := strings.Cut(core.Relative(target), "?")
	live, found := c.Resource(at)
	if !found {
		live, _ = c.Resource(path.Dir(at)) // The target ends in a verb.
	}
	body := request.Raw
	for _, field := range []string{"fingerprint", "labelFingerprint", "etag"} {
		if sent, own := request.Get(field), gjson.Get(live, field); sent.Exists() && own.Exists() {
			body = strings.ReplaceAll(body, sent.Raw, own.Raw)
		}
	}
	return body
}

func isOperation(reply gjson.Result) bool {
	return strings.HasSuffix(reply.Get("kind").Str, "#operation") || reply.Get("operationType").Exists() ||
		strings.Contains(reply.Get("name").Str, "operations/")
}

func differences(at string, want, got gjson.Result, ignored *regexp.Regexp) []string {
	switch {
	case !want.Exists() || want.Type == gjson.Null || at != "" && ignored.MatchString(at):
		return nil
	case want.IsObject() || want.IsArray():
		var all []string
		want.ForEach(func(key, value gjson.Result) bool {
			inner := strings.TrimPrefix(at+"."+key.String(), ".")
			all = append(all, differences(inner, value, got.Get(gjson.Escape(key.String())), ignored)...)
			return true
		})
		return all
	case !got.Exists() || !varying.MatchString(at) && !same(want, got):
		return []string{fmt.Sprintf("%s is %s, not %s", at, cmp.Or(got.Raw, "missing"), want.Raw)}
	}
	return nil
}

// same lets a link be recorded in its short form.
func same(want, got gjson.Result) bool {
	return want.Value() == got.Value() || strings.HasPrefix(want.Str, "projects/") && want.Str == core.Relative(got.Str)
}
