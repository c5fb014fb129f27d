package scheduler_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"salmon/internal/sandbox"
	"salmon/internal/sandbox/apitest"
)

func start(t *testing.T) apitest.Client {
	return apitest.New(t, "/cloudscheduler/v1/projects/demo/locations/us-east1/", sandbox.Options{})
}

func job(schedule, rest string) string {
	return `{"name":"projects/demo/locations/us-east1/jobs/tick","schedule":"` + schedule + `",` + rest + `}`
}

func TestAJobIsCompletedAndStaysPaused(t *testing.T) {
	const target = `"httpTarget":{"uri":"https://example.com","body":"YQ==",
		"oidcToken":{"serviceAccountEmail":"a@other.iam.gserviceaccount.com"}}`
	c := start(t)
	c.Refused("POST", "jobs", job("61 * * * *", target), 400, "schedule or timezone")
	c.Refused("POST", "jobs", job("* * * * *", target+`,"timeZone":"Mars/Base"`), 400, "schedule or timezone")
	c.Refused("POST", "jobs", job("* * * * *", `"pubsubTarget":{"topicName":"projects/demo/topics/t"}`), 400,
		"non-empty")
	created := c.OK("POST", "jobs", job("30 4 * * *", target))
	assert.Contains(t, created.Get("scheduleTime").Str, "T04:30:00Z")
	assert.Equal(t, `["https://example.com/","https://example.com/","POST","application/octet-stream"]`,
		created.Get("httpTarget.[uri,oidcToken.audience,httpMethod,headers.Content-Type]").Raw)

	c.OK("POST", "jobs/tick:pause", "")
	assert.Equal(t, "PAUSED", c.OK("PATCH", "jobs/tick", job("0 0 * * 7", target)).Get("state").Str)
	c.Refused("PATCH", "jobs/tick?updateMask=httpTarget.httpMethod", `{"httpTarget":{"httpMethod":"GET"}}`, 400, "body")
}
